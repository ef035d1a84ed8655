# Staying on a machine or in a domain: services, tasks, start-up entries, accounts and rights.
---
title: Service that runs a shell
id: service-that-runs-a-shell
level: high
says: installed a service that runs a shell or script
next_step: Check what it runs and who installed it. If no rollout explains it, isolate the host.
tags: [attack.persistence, attack.t1543.003, attack.t1569.002]
logsource: {product: wazuh-triage}
detection:
  event_7045:
    Operation: ['7045', '4697']
  command:
    Command|re|expand:
      - '^(\S*/)?(cmd|\x25comspec\x25|mshta|regsvr32)%end%|[ ]//\./pipe/|^//[\w.-]+/(admin|c)\$/|%drop_folder%'
      - '\b(powershell%then% -(e|ec|en\w*|c|command|nop|w\w*)[ ]|rundll32%then%(%user_folder%|\.dll[,]a /p:))'
  sc_create:
    Command|re|expand: '\b(sc( //\S+)? (create|config)|new-service)%then% (binpath ?=|-binarypathname) ?(\S*/)?(cmd|\x25comspec\x25|powershell|mshta|regsvr32|rundll32)%end%'
  setting_services_imagepath:
    Setting|re: '/services/[^/]+/(imagepath|failurecommand) = (\S*/)?(cmd|%comspec%|powershell|mshta)'
  condition:
    - event_7045 and command
    - sc_create
    - setting_services_imagepath
---
title: Service from an unusual folder
id: service-from-an-unusual-folder
level: medium
says: installed a service from an unusual folder
next_step: Check what it runs and who installed it. If no rollout explains it, isolate the host.
tags: [attack.persistence, attack.t1543.003]
logsource: {product: wazuh-triage}
detection:
  event_7045:
    Operation: ['7045', '4697']
  command:
    Command|re|expand:
      - '%user_folder%|/users/|^(\x25systemroot\x25|\x25windir\x25|\w:/windows)/[^/]+$|^\w:/(programdata/)?[^/]+$|^//'
      - '\b%interpreter%'
      - '\b(%script_host%|powershell)\b'
      - '\.(bat|cmd|ps1|vbs)\b'
  command_2:
    Command|re|expand:
      - '\b(sc( //\S+)? (create|config)%then% binpath|new-service)\b'
      - '\bsc( //\S+)? failure%then% command ?='
  setting_services_imagepath:
    Setting|re|expand: '/services/.+/(imagepath|servicedll) = [^;]*(%user_folder%|/users/)'
  condition:
    - event_7045 and command
    - command_2
    - setting_services_imagepath
---
title: Task or start-up entry that fetches or hides code
id: task-or-start-up-entry-that-fetches-or-hides-code
level: high
says: set hidden or downloaded code to run by itself
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1053, attack.t1547.001]
logsource: {product: wazuh-triage}
detection:
  schtasks_create:
    Command|re|expand: '\b(schtasks%then% [/-](create|change)|new-scheduledtaskaction)\b'
  command:
    Command|re|expand:
      - '\b((powershell|pwsh)%then% -e(c|n\w*)?[ ]|javascript:)'
      - '\b(iex|downloadstring|frombase64string|mshta|scrobj|%ip_url%|certutil%then%-urlcache)\b'
      - '%drop_folder%'
  filter_event_4104:
    Operation: ['4104', '4103']
  event_4698:
    Operation: ['4698', '4702']
  command_2:
    Command|re|expand:
      - '\b((powershell|pwsh)\b.*[ >]-e(c|n\w*)?[ ]|javascript:)'
      - '\b(iex|downloadstring|frombase64string|mshta|scrobj)\b'
      - '%drop_folder%'
  setting_currentversion_policies:
    Setting|re|expand: '/currentversion/(policies/explorer/)?run\w*/[^;]* = [^;]*(powershell[^;]* -(e|ec|en\w*|w\w* (hidden|1))[ ]|iex\b|downloadstring|mshta|javascript:|scrobj|%drop_folder%)'
  condition:
    - schtasks_create and command and not filter_event_4104
    - event_4698 and command_2
    - setting_currentversion_policies
---
title: Task that runs a shell or a user's file
id: task-that-runs-a-shell-or-a-user-file
level: medium
says: scheduled a task that runs a shell or script
next_step: Check what it runs and who installed it. If no rollout explains it, isolate the host.
tags: [attack.persistence, attack.t1053.005]
logsource: {product: wazuh-triage}
detection:
  schtasks_create:
    Command|re|expand: '\bschtasks%then% [/-](create|change)\b'
  command:
    Command|re|expand:
      - '\b(%windows_shell%|%lolbin%)\b'
      - '%user_folder%'
      - '(\.%script%|[/-]ru (nt authority/)?system|[/-]sc (minute|onlogon|onstart|once)|[/-]xml)\b'
  event_4698:
    Operation: '4698'
  command_2:
    Command|re|expand:
      - '\b(%windows_shell%|%lolbin%)\b'
      - '%user_folder%'
      - '\.%script%\b'
  command_3:
    Command|re|expand:
      - '\bregister-scheduledtask\b'
      - '%start%at (//\S+ )?\d+:\d\d\b'
      - '\breg delete%then%/taskcache/tree/'
  condition:
    - schtasks_create and command
    - event_4698 and command_2
    - command_3
---
title: Start-up entry for a script or a user's file
id: start-up-entry-for-a-script-or-a-user-file
level: medium
says: set a script or user's file to start at logon
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1547.001]
logsource: {product: wazuh-triage}
detection:
  setting_currentversion_policies:
    Setting|re|expand: '/currentversion/(policies/explorer/)?run\w*/[^;]* = [^;]*(\b%windows_shell%\b|\b%lolbin%\b|\.%script%\b|/temp/|/users/|/programdata/)'
  filter_setting:
    Setting|re:
      - '\bonedrive\w*\b'
      - '/microsoft/teams/|/package cache/'
  reg_add:
    Command|re|expand:
      - '\breg add%then%/currentversion/(policies/explorer/)?run\w*\b'
      - '\b(copy|move|copy-item|echo|out-file|createshortcut)%then%/programs/startup\b'
  object_programs_startup:
    Object|re|expand: '/programs/startup/[^/]+\.(%script%|exe|scr|dll|url)$'
  condition:
    - setting_currentversion_policies and not filter_setting
    - reg_add
    - object_programs_startup
---
title: Backdoor on the logon screen
id: backdoor-on-the-logon-screen
level: high
says: put a backdoor on the logon screen
next_step: Isolate the host, and find out how this got there.
tags: [attack.persistence, attack.t1546.008]
logsource: {product: wazuh-triage}
detection:
  setting_image_file:
    Setting|re|expand: '/image file execution options/%accessibility%(\.exe)?/debugger\b'
  copy_move:
    Command|re|expand: '\b(copy|move|copy-item|mklink|takeown|icacls|ren|rename)%then%\b%accessibility%(\.bak)?%end%'
  system32:
    Command|re: '\b(system32|cmd)\b'
  program_accessibility:
    ProgramName|re|expand: '^%accessibility%$'
  by_original:
    OriginalName: [cmd, powershell, taskmgr, explorer]
  parent_winlogon:
    ParentName: winlogon
  cmd_powershell:
    Command|re|expand: '\b(cmd|powershell) \S*%accessibility%\b'
  parent:
    ParentName: [sethc, utilman, osk, magnify, narrator, displayswitch]
  program:
    ProgramName|re|expand: '^(%windows_shell%|whoami|net)$'
  event:
    Operation: '11'
  object_system32_accessibility:
    Object|re|expand: '/system32/%accessibility%\.exe$'
  program_2:
    ProgramName|re|expand: '^(%windows_shell%|explorer|xcopy)$'
  condition:
    - setting_image_file
    - copy_move and system32
    - program_accessibility and by_original
    - parent_winlogon and cmd_powershell
    - parent and program
    - event and object_system32_accessibility and program_2
---
title: Code hooked into logon or other programs
id: code-hooked-into-logon-or-other-programs
level: high
says: hooked code into logon or into other programs
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1546, attack.t1547.004]
logsource: {product: wazuh-triage}
detection:
  selection:
    Setting|re|expand:
      - '/environment/userinitmprlogonscript = \S|/appcertdlls/'
      - '/winlogon/(shell|userinit) = [^;]*(\b%windows_shell%\b|%user_folder%)'
      - '/appinit_dlls = [^;]*(%user_folder%|/users/)'
      - '/image file execution options/[^;]+/debugger = [^;]*(\b%windows_shell%\b|%user_folder%)'
      - '/telemetrycontroller/[^;]+/command = [^;]*(\bcmd\b|%user_folder%)'
      - '(/silentprocessexit/[^;]+/monitorprocess|/office test/special/perf)\b'
      - '/winlogon/(shell|userinit) = (explorer|\S*userinit)(\.exe)?[,] ?\w\b'
      - '(/dns/parameters/serverlevelplugindll|/runonceex/[^;]+/depend)\b'
  condition: selection
---
title: Rarely used start-up place changed
id: rarely-used-start-up-place-changed
level: medium
says: set code to start from a rarely used place
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1546, attack.t1547, attack.t1137]
logsource: {product: wazuh-triage}
detection:
  setting:
    Setting|re|expand:
      - '/image file execution options/[^;]+/(debugger|globalflag|verifierdlls)\b'
      - '(/winlogon/(shell|userinit|notify|taskman)|/print/monitors/[^;]+/driver)\b'
      - '(/print processors/[^;]+/driver|/timeproviders/[^;]+/dllname|/command processor/autorun)\b'
      - '(/session manager/bootexecute|/cor_profiler(_path)?|/(user )?shell folders/(common )?startup)\b'
      - '(/(txt|exe|bat|htm|html)file/shell/open/command|/aedebug/debugger)\b'
      - '/appinit_dlls = \S|/scrnsave(\.exe)? = [^;]*(/users/|/temp/)|/microsoft/netsh/'
      - '/windows/(load|run) = \S'
      - '/(inprocserver32|localserver32|treatas|scriptleturl)[^;]* = [^;]*(/temp/|/users/public/|scrobj|https?:)'
      - '/outlook/webview/|/installed components/[^;]+/stubpath = [^;]*(/users/|\b%windows_shell%\b)'
      - '/appcompatflags/(custom|installedsdb)/'
      - '/(clxdllpath|hangs/debugger|telemetrycontroller/[^;]+/command|terminal server client/default/addins/[^;]+|services/[^;]+/security/security|provisioning/commands/[^;]+) ='
  object:
    Object|re:
      - '/(xlstart|word/startup|microsoft/addins)/[^/~]+\.(xl[al]m?|wll|dotm)$|/vbaproject\.otm$'
      - '/apppatch/custom/'
      - '\bpowershell/(v1\.0/)?(microsoft\.powershell_)?profile\.ps1$'
  sdbinst_sdb:
    Command|re: '\b(sdbinst( -\w)* \S+\.sdb|(add-content|out-file|>>) ?(-path )?\$profile)\b'
  condition:
    - setting
    - object
    - sdbinst_sdb
---
title: WMI subscription that runs a command
id: wmi-subscription-that-runs-a-command
level: high
says: made WMI run a command by itself
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1546.003]
logsource: {product: wazuh-triage}
detection:
  commandline_activescript:
    Command|re: '\b(commandline|activescript)eventconsumer\b'
  command:
    Command|re: '\b(set-wmiinstance|new-ciminstance|create|createinstance|put)\b'
  filter_remove_wmiobject:
    Command|re: '\b(remove-wmiobject|remove-ciminstance)\b'
  event:
    Operation: '20'
  command_2:
    Command|re|expand:
      - '\b(%windows_shell%|%lolbin%|createobject|activexobject)\b'
      - '%user_folder%'
  mofcomp_drop_folder:
    Command|re|expand: '\bmofcomp%then%%drop_folder%'
  condition:
    - commandline_activescript and command and not filter_remove_wmiobject
    - event and command_2
    - mofcomp_drop_folder
---
title: WMI subscription registered
id: wmi-subscription-registered
level: medium
says: registered a WMI subscription
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1546.003]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['19', '20', '21']
  tags_sysmon:
    Tags|re: '\bsysmon\w*\b'
  event_5861:
    Operation: '5861'
  parent_scrcons:
    ParentName: scrcons
  mofcomp:
    Command|re: '\bmofcomp \S+'
  filter_wbem_mo:
    Command|re: '(/wbem/\S+\.mo?fl?|/program files)\b'
  condition:
    - event and tags_sysmon
    - event_5861
    - parent_scrcons
    - mofcomp and not filter_wbem_mo
---
title: Account added to the administrators by a command
id: account-added-to-the-administrators-by-a-command
level: medium
says: created an account or made one an administrator
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098, attack.t1136]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(net1? (user|group|localgroup)%then% /add?|net1? user%then% /active:y\w*|new-localuser)\b'
      - '\badd-(ad|local)groupmember%then%\b%admins%\b'
      - '\b(usermod|gpasswd|adduser|useradd)%then%[ ,](sudo|wheel|root|docker)%end%'
  condition: selection
---
title: Member added to a group that controls the domain
id: member-added-to-a-group-that-controls-the-domain
level: high
says: added a member to a group that controls the domain
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098.007]
logsource: {product: windows, service: security}
detection:
  added:
    EventID: [4728, 4756]
  controls_the_domain:
    - TargetSid|re: '^S-1-5-21-[\d-]+-(512|518|519)$'
    - TargetUserName: [Domain Admins, Enterprise Admins, Schema Admins]
  condition: added and controls_the_domain
---
title: Member added to a privileged group
id: member-added-to-a-privileged-group
level: medium
says: added a member to a privileged group
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098.007]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['4728', '4732', '4756']
  object:
    Object|re|expand:
      - '\b(%admins%|group policy creator owners|(print|hyper-v) (operators|administrators))\b'
      - '\b(remote management users|organization management)\b'
      - '\b(exchange (trusted subsystem|windows permissions|servers)|key admins|s-1-5-32-(548|549|551))\b'
  condition: event and object
---
title: Backdoor in the directory
id: backdoor-in-the-directory
level: high
says: changed the directory in a way that grants lasting control
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098, attack.t1134.005, attack.t1484]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['4765', '4766', '4794']
  event_5136:
    Operation: '5136'
  object:
    Object|re: '(^msds-allowedtoactonbehalfofotheridentity|^sidhistory|^ntsecuritydescriptor of cn=adminsdholder)\b'
  filter_account:
    Account|re: '^(.*\$|system)$'
  ntdsutil_set:
    Command|re|expand: '\b(ntdsutil%then% set dsrm password|add-addbsidhistory)\b'
  condition:
    - event
    - event_5136 and object and not filter_account
    - ntdsutil_set
---
title: Account or directory object weakened
id: account-or-directory-object-weakened
level: medium
says: weakened an account or changed who controls it
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098, attack.t1484]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation|re: '^(change account:.*|4865|4706|4704|4713|4717)$'
  event_5136:
    Operation: '5136'
  object_msds_keycredentiallink:
    Object|re:
      - '^(msds-keycredentiallink|msds-allowedtodelegateto|serviceprincipalname|scriptpath|gpcmachineextensionnames|gpcfilesyspath|altsecurityidentities|mspki-\S+)'
      - '^ntsecuritydescriptor\b'
  filter_account:
    Account|re: '^(.*\$|system|msol_.*)$'
  set_ad:
    Command|re|expand:
      - '\bset-ad\w+%then% -(trustedfordelegation|trustedtoauthfordelegation|principalsallowedtodelegatetoaccount|allowreversiblepasswordencryption|doesnotrequirepreauth)\b'
      - '\bsetspn%then% [/-][as][ ]'
  event_5136_2:
    Operation: ['5136', '5137']
  object:
    Object|re:
      - '^ntsecuritydescriptor of dc=\w+\b'
      - '\b(cn=extended-rights|cn=servers[,]\S*cn=sites)\b'
  filter_account_2:
    Account: system
  event_4722:
    Operation: '4722'
  object_guest_gast:
    Object|re: '^(guest|gast|invit\S+|defaultaccount)$'
  condition:
    - event
    - event_5136 and object_msds_keycredentiallink and not filter_account
    - set_ad
    - event_5136_2 and object and not filter_account_2
    - event_4722 and object_guest_gast
---
title: Second root account
id: second-root-account
level: high
says: created a second root account
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1136.001]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(useradd|usermod|adduser)%then% (-o?u|--uid)[ =]?0%end%'
      - '\b((echo|printf)%then%:0:0:.*(>>|tee -a) ?/etc/passwd|passwd -d root)\b'
  condition: selection
---
title: Job that fetches code or opens a shell
id: job-that-fetches-code-or-opens-a-shell
level: high
says: scheduled a job that fetches code or opens a shell
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1053.003]
logsource: {product: wazuh-triage}
detection:
  crontab:
    Command|re:
      - '\| ?crontab\b'
      - '(>|tee( -a)?) ?(/etc/cron|/var/spool/cron|/etc/rc\.local|/etc/systemd/system/|/etc/profile|\S*/\.(bashrc|profile|bash_profile))\S*'
  command:
    Command|re|expand:
      - '/dev/(tcp|udp|shm)/'
      - '\b((curl|wget)%then%\| ?%unix_shell%|base64 -d|nc%then% -e)\b'
      - '/tmp/\.\w+\b'
  filter_event_4104:
    Operation: '4104'
  condition: crontab and command and not filter_event_4104
---
title: Linux start-up file or key written by a command
id: linux-start-up-file-or-key-written-by-a-command
level: medium
says: added a key, job or start-up entry by a command
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1053.003, attack.t1098.004, attack.t1543.002]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '(>|tee( -a)?|(cp|mv|install) \S+) ?\S*(authorized_keys2?|/etc/cron\S*|/spool/cron\S*|/rc\.local|/etc/profile\S*|/\.(bashrc|bash_profile|zshrc)|/etc/update-motd\.d/\S+|/etc/init\.d/\S+|/etc/systemd/system/\S+|/etc/udev/rules\.d/\S+|/\.config/autostart/\S+)%end%'
      - '>> ?\S*/\.(profile|shrc|bash_logout)%end%'
      - '(\| ?crontab|%start%insmod|\| ?at now|(>|tee) ?\S*(site|user)customize\.py)\b'
      - '\b(crontab /(tmp|dev/shm)/\S+|trap%then% debug$)'
      - '\b((sed -i|echo)%then%permit(rootlogin|emptypasswords) yes|systemd-run%then% --on-\w+)\b'
  condition: selection
---
title: Module added to the web or mail server
id: module-added-to-the-web-or-mail-server
level: medium
says: added a module to the web or mail server
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.persistence, attack.t1505.004, attack.t1505.002]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re: '\b(appcmd (install|add) module|new-webglobalmodule|install-transportagent)\b'
  condition: selection
---
title: Service with a random name in the Windows folder
id: service-with-a-random-name-in-the-windows-folder
level: high
says: installed a service with a random name, as remote shells do
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: windows}
detection:
  installed:
    EventID: [7045, 4697]
  in_the_windows_folder:
    - ImagePath|re|i: &eight_letters '^%systemroot%\\[a-z]{8}\.exe$'
    - ServiceFileName|re|i: *eight_letters
  random_name:
    ServiceName|re: '^([A-Za-z]{4}|[A-Za-z]{16})$'
  condition: installed and in_the_windows_folder and random_name
---
title: Plug-in loaded by the DNS or print server
id: plug-in-loaded-by-the-dns-or-print-server
level: medium
says: made the DNS or print server load a plug-in
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.persistence, attack.t1574, attack.t1547.012]
logsource: {product: wazuh-triage}
detection:
  channel_dns_server:
    Channel: 'dns server'
  event:
    Operation: ['150', '770', '771']
  channel_microsoft_windows:
    Channel|re: '^microsoft-windows-printservice/.*$'
  event_354:
    Operation: ['354', '808']
  condition:
    - channel_dns_server and event
    - channel_microsoft_windows and event_354
