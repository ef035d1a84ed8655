# Objects that matter even where a rule's objects change all the time. The title of the first rule that fits names the
# object. Leave out what the system rewrites by itself, such as lock files, backups, counters and time stamps.
---
title: sudo rules
id: sensitive-sudo-rules
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re: '/etc/(sudoers|doas\.conf)$|/etc/sudoers\.d/.|/polkit-1/(rules\.d|localauthority)/.'
  filter_object_leftover:
    Object|re|expand: '%leftover%$'
  condition: object and not filter_object_leftover
---
title: account database
id: sensitive-account-database
level: informational
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '/etc/(passwd|shadow|group|gshadow|master\.passwd)$|/ntds\.dit$'
      - '/system32/config/(sam|security|system)$'
  condition: selection
---
title: SSH keys or settings
id: sensitive-ssh-keys-or-settings
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re:
      - '\bauthorized_keys2?$'
      - '/\.ssh/(id_\w+|config|rc)$|/ssh/(sshd?_config|sshrc|ssh_host_\w+_key)$|/sshd_config\.d/.'
      - '/\.[rs]hosts$|/etc/hosts\.equiv$'
  filter_object_leftover:
    Object|re|expand: '%leftover%$'
  condition: object and not filter_object_leftover
---
title: authentication settings
id: sensitive-authentication-settings
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re:
      - '/etc/pam\.(d/.+|conf$)\b'
      - '/security/pam_\w+\.so$|/etc/(nsswitch\.conf|sssd/sssd\.conf|krb5\.keytab|security/access\.conf)$'
  filter_object_leftover:
    Object|re|expand: '%leftover%$'
  object_2:
    Object|re:
      - '/control/lsa/(osconfig/)?((security|notification|authentication) packages|runasppl|disablerestrictedadmin)\b'
      - '/lsa/(lmcompatibilitylevel|nolmhash|dsrmadminlogonbehavior|everyoneincludesanonymous)\b'
      - '(/wdigest/uselogoncredential|/networkprovider/(order/providerorder|providerpath))\b'
      - '(/fdenytsconnections|/rdp-tcp/(userauthentication|portnumber))\b'
      - '/policies/system/(enablelua|consentpromptbehavioradmin|localaccounttokenfilterpolicy)\b'
  condition:
    - object and not filter_object_leftover
    - object_2
---
title: scheduled jobs
id: sensitive-scheduled-jobs
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re: '/etc/(ana)?crontab$|/etc/cron\.(d|hourly|daily|weekly|monthly)/.|/var/spool/(cron|at)/.'
  filter_object:
    Object|re|expand: '%leftover%$|/tmp\.\w+$|/\.seq$'
  object_system32_tasks:
    Object|re: '/system32/tasks/.'
  filter_object_2:
    Object|re:
      - '/tasks/microsoft/'
      - '\b(updat\w*|onedrive\w*|\w+updatetask\w*)\b'
  condition:
    - object and not filter_object
    - object_system32_tasks and not filter_object_2
---
title: start-up programs
id: sensitive-start-up-programs
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re:
      - '/etc/systemd/(system|user)/\S+\.(service|timer|socket|path|conf)$'
      - '/\.config/(systemd/user|autostart)/.|/etc/(rc\.d/)?rc\.local$'
      - '/etc/(init\.d|profile\.d|update-motd\.d|xdg/autostart)/.|/etc/(profile|bash\.bashrc|bashrc)$'
      - '/\.(bashrc|bash_profile|bash_login|profile|zshrc)$|/library/launch(agents|daemons)/.'
      - '/programs/startup/.'
      - '\bpowershell/(v1\.0/)?(microsoft\.powershell_)?profile\.ps1$'
  filter_object_leftover:
    Object|re|expand: '%leftover%$|/snap[.-]'
  object_2:
    Object|re:
      - '/currentversion/(policies/explorer/)?run(once|onceex|services)?$'
      - '/currentversion/(policies/explorer/)?run(once|onceex|services)?/|/print/monitors/.+/driver$'
      - '/scrnsave\.exe$'
      - '(/winlogon/(shell|userinit|taskman|notify)|/userinitmprlogonscript|/session manager/bootexecute)\b'
      - '(/active setup/installed components/.+/stubpath|/command processor/autorun)\b'
      - '/shell folders/(common )?startup\b'
  condition:
    - object and not filter_object_leftover
    - object_2
---
title: code loaded into other programs
id: sensitive-code-loaded-into-other-programs
level: informational
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '/etc/ld\.so\.(preload|conf)$|/silentprocessexit/.|/appcompatflags/(custom|installedsdb)/.'
      - '/image file execution options/.+/(debugger|globalflag|verifierdlls)$'
      - '/system32/(sethc|utilman|osk|narrator|magnify)\.exe$'
      - '(/appinit_dlls|/appcertdlls)\b'
      - '\b(ms-settings|mscfile|exefile)/shell/(open|runas)/command\b'
  condition: selection
---
title: program of a service
id: sensitive-program-of-a-service
level: informational
logsource: {product: wazuh-triage}
detection:
  object_services_imagepath:
    Object|re|expand: '/%services%/.+/(imagepath|servicedll|failurecommand)$'
  filter_object_services:
    Object|re: '/services/\w+_[0-9a-f]{4,8}/|/services/mpksl\w+/'
  condition: object_services_imagepath and not filter_object_services
---
title: name resolution
id: sensitive-name-resolution
level: informational
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re: '/etc/hosts$'
  condition: selection
---
title: script in a web root
id: sensitive-script-in-a-web-root
level: informational
logsource: {product: wazuh-triage}
detection:
  object_www_wwwroot:
    Object|re: '/(www|wwwroot|htdocs|webapps|public_html|nginx/html|httpproxy)/'
  object:
    Object|re: '\.(php\d?|phtml|phar|jspx?|aspx?|ashx|asmx|cgi|war)$|/\.htaccess$|/web\.config$'
  filter_kind:
    ObjectKind: url
  filter_object_cache:
    Object|re: '/cache/|/framework/views/'
  condition: object_www_wwwroot and object and not filter_kind and not filter_object_cache
---
title: audit or antivirus settings
id: sensitive-audit-or-antivirus-settings
level: informational
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re:
      - '/etc/audit/(auditd\.conf|audit\.rules|rules\.d/.+)$'
      - '/etc/(r?syslog\.conf|selinux/config|systemd/journald\.conf)$|/etc/rsyslog\.d/.|/ossec\.conf$'
      - '/audit\.csv$'
  filter_object_leftover:
    Object|re|expand: '%leftover%$'
  object_2:
    Object|re|expand:
      - '/windows defender/(exclusions/.+|disable\w+|real-time protection/disable\w+|features/tamperprotection$)\b'
      - '(/enablescriptblocklogging|/control/minint)\b'
      - '/amsi/providers/.|/enablefirewall$'
      - '/%services%/(eventlog|windefend|sense|sysmon\w*|wazuhsvc)/start$'
  condition:
    - object and not filter_object_leftover
    - object_2
---
title: administrator group or role
id: sensitive-administrator-group-or-role
level: informational
logsource: {product: wazuh-triage}
detection:
  kind:
    ObjectKind: [group, resource, setting]
  object:
    Object|re:
      - '\b(domain|enterprise|schema|key|dns|org|organization|super|cluster|global)[ _-]?admins?\b'
      - '\b(administrators?|administratoraccess|iamfullaccess|(account|backup|server|print) operators)\b'
      - '\b(group policy creator owners|organization management|remote (desktop|management) users)\b'
      - '\b(roles/(owner|editor)|administratoren|\w+-admins|administrateurs?|admins du domaine)\b'
      - '\b(administradore?s?|amministratori|administratorzy|beheerders|administrat\S{1,2}rer)\b'
      - '\bj\S+rjestelm\S+nvalvojat\b'
      - '^owner$|администратор\S*'
      - '\b(admins\.? del? dom\S+|rendszergazd\S+)'
  kind_2:
    ObjectKind: group
  object_sudo_wheel:
    Object|re: '^(sudo|wheel|root|admins?|docker|lxd|shadow)$'
  object_544:
    Object|re: '\b(s-1-5-32-(544|548|549|551)|s-1-5-21-[\d-]+-(512|518|519|520))\b'
  condition:
    - kind and object
    - kind_2 and object_sudo_wheel
    - object_544
---
title: directory permissions or delegation
id: sensitive-directory-permissions-or-delegation
level: informational
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '\b(ntsecuritydescriptor|msds-(allowedto\w+|keycredentiallink)|sidhistory|adminsdholder|gpcfilesyspath)\b'
      - '\b(1131f6a[ad]-9c07-11d1|89e95b76-444d-4c62|ds-replication-get-changes)\b'
      - '^scriptpath\b'
  condition: selection
---
title: credentials in memory or on disk
id: sensitive-credentials-in-memory-or-on-disk
level: informational
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '/lsass\.exe$|/\.aws/credentials$|/\.kube/config$|\.kirbi$'
      - '\blsass\S*\.dmp$'
  condition: selection
