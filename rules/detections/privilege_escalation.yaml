# Gaining the rights of an administrator, of SYSTEM or of root.
---
title: Registry prepared to bypass UAC
id: registry-prepared-to-bypass-uac
level: high
says: prepared a way around the prompt for administrator rights
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: wazuh-triage}
detection:
  setting_hkcu_hku:
    Setting|re:
      - '(^|; )(hkcu|hku|hkey_current_user|hkey_users|/registry/user)[^;]*(classes)/(ms-settings|mscfile|exefile|folder|launcher\.systemsettings|appx82a6gwre4fdg3bt635tn5ctqjf8msdd2)/(shell/(open|runas)/command|curver)\b'
      - '(^|; )(hkcu|hku|hkey_current_user|hkey_users)[^;]*/(environment/(windir|systemroot) =|app paths/control)'
  new_item:
    Command|re|expand: '\bnew-item%then%hkcu:?/software/classes/(ms-settings|mscfile|folder)/shell/open/command\b'
  condition:
    - setting_hkcu_hku
    - new_item
---
title: Shell started by a program that elevates itself
id: shell-started-by-a-program-that-elevates-itself
level: high
says: got around the prompt for administrator rights
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName:
      [fodhelper, computerdefaults, wsreset, sdclt, eventvwr, slui, changepk, compmgmtlauncher, sysprep, cliconfg,
       winsat, dccw, pkgmgr, iscsicpl, netplwiz]
  program:
    Program|re|expand: '/%windows_shell%$|/(mshta|[wc]script|regsvr32|calc|notepad)$|%user_folder%'
  filter_program_dismhost:
    ProgramName: dismhost
  parent_dllhost:
    ParentName: dllhost
  parent_command:
    ParentCommand|re:
      - '\b(3e5fc7f9-9a51-4367-9063-a120244fbec7|d2e7041b-2927-42fb-8e9f-7ce93b6dc937)\b'
      - '\bbdb57ff2-79b9-4205-9447-f5fe85f37312\b'
  filter_program:
    ProgramName: [werfault, cmmon32, cmdl32]
  system32_cleanmgr:
    Command|re: '/system32/cleanmgr /autoclean\b'
  program_windows_shell:
    ProgramName|re|expand: '^%windows_shell%$'
  wusa_extract:
    Command|re|expand: '\bwusa%then% /extract:\S*/system32\b'
  condition:
    - parent and program and not filter_program_dismhost
    - parent_dllhost and parent_command and not filter_program
    - system32_cleanmgr and program_windows_shell
    - wusa_extract
---
title: SYSTEM taken through a named pipe
id: system-taken-through-a-named-pipe
level: high
says: took the rights of SYSTEM through a named pipe
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1134.001]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re: '\b((cmd|comspec.) /c echo \w+ > ?/+\./pipe/\w+|rundll32 \S+\.dll[,]a /p:\w+)\b'
  condition: selection
---
title: Shell started as SYSTEM or with stolen rights
id: shell-started-as-system-or-with-stolen-rights
level: medium
says: started a shell as SYSTEM or as another account
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1134]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b((psexec|paexec)(64)?%then% [/-]s|runas%then% /(savecred|netonly))\b'
      - '\b(impersonate(loggedonuser|namedpipeclient)|duplicatetokenex|createprocesswithtoken\w*)\b'
      - '\b(nsudo|advancedrun|runascs)\w*'
  program_whoami:
    ProgramName: whoami
  account:
    Account|re: '^((.*[\\/])?(system|local service|network service)|iis apppool.*|.*\$)$'
  condition:
    - command
    - program_whoami and account
---
title: Shell escaped from a permitted program
id: shell-escaped-from-a-permitted-program
level: high
says: broke out of a permitted program into a shell
next_step: Confirm the command with the account's owner. If it was not them, lock the account.
tags: [attack.privilege-escalation, attack.t1548.003]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\bfind%then% -exec (\S*/)?%unix_shell%( -[pi])?( /?;| \+|$)'
      - '\b(vim?|view|ex|rvim)%then% (-c ?|--cmd |\+):?(!|shell|py\w* import)'
      - '\b%interpreter% -[cer]\b.*\b(exec\w*|system|spawn)[ (]+(/usr)?/bin/%unix_shell%([,)]|;?$)'
      - '\b((pager|editor|visual)=(\S*/)?%unix_shell%%end%|proxycommand=;\S*|tcpdump%then% -z \S*/(tmp|shm)/)'
      - '\b(gdb%then% -ex !\S+|sudoedit -s /)'
      - '[gmn]?awk%then%begin ?\{ ?system\((\S*/)?%unix_shell%\b'
      - ' --checkpoint-action=exec\S*'
      - '\b((zip)%then% (-tt|--unzip-command)[ =]\S*%unix_shell%|nmap%then% --interactive)\b'
      - '\b(pre-invoke::=\S*%unix_shell%|emacs%then%\(term (\S*/)?%unix_shell%|rsync -e %unix_shell% -c)\b'
      - '\b(sudo -u ?#(-1|4294967295)|%unix_shell% [01]?<&2 1?>&2)\b'
  condition: selection
---
title: Shell started through another program
id: shell-started-through-another-program
level: medium
says: started a shell through another program
next_step: Confirm the command with the account's owner. If it was not them, lock the account.
tags: [attack.privilege-escalation, attack.t1548.003]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '^(\S*/)?(env|nice|ionice|timeout \S+|stdbuf \S+|taskset \S+|flock -u \S+|xargs -a \S+|setarch \S+|strace -o \S+|ip netns exec \S+|script -q\w*|busybox|chroot \S+|unshare( -\S+)*|pkexec) (\S*/)?%unix_shell%( -[pi])?$'
      - '\b(sudo -l+$|getcap -r /)'
      - '\bfind%then% -perm [/-]?(0?[246]000|[ug]=s)\b'
  condition: selection
---
title: Web server's account became another user
id: web-server-account-became-another-user
level: high
says: used the web server's account to become another user
next_step: Read the web server's log for this minute, and look for new scripts in its folders.
tags: [attack.privilege-escalation, attack.t1548, attack.t1078.003]
logsource: {product: wazuh-triage}
detection:
  account:
    Account|re|expand: '^%web_account%$'
  tags_su:
    Tags|re: '; su ;'
  filter_outcome:
    Outcome: failure
  tags_sudo:
    Tags|re: '; sudo ;'
  unix_shell_su:
    Command|re|expand:
      - '^(\S*/)?(%unix_shell%|su|id|whoami)( -\w*)?$'
      - '/etc/(shadow|sudoers)\b'
  condition:
    - account and tags_su and not filter_outcome
    - account and tags_sudo and unix_shell_su
---
title: Shell or interpreter given lasting root rights
id: shell-or-interpreter-given-lasting-root-rights
level: high
says: gave a shell or interpreter lasting root rights
next_step: Confirm the command with the account's owner. If it was not them, lock the account.
tags: [attack.privilege-escalation, attack.t1548.001]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\bchmod( -\w+)? ([ugoa]*\+[rwx]*s\w*|0?[46][0-7]{3}) (\S*/(%unix_shell%|%interpreter%|find|vim?|env|cp)%end%|/(var/)?(tmp|dev/shm)/)'
      - '\bsetcap%then%cap_(setuid|sys_admin|dac_override)%then%(/%interpreter%|/%unix_shell%|/tmp/\S+)%end%'
      - '\bsetuid\(0\)'
  condition: selection
---
title: Sudo rules loosened by a command
id: sudo-rules-loosened-by-a-command
level: medium
says: loosened the rules for becoming root
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.privilege-escalation, attack.t1548.003]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re:
      - '\b(nopasswd: ?all|timestamp_timeout=-1|chmod( -\w+)? ([ugoa]*\+[rwx]*s\w*|0?[46][0-7]{3}))\b'
      - '\bchmod \S+ /etc/(shadow|passwd|sudoers)\b'
      - '!tty_tickets\b'
      - '(>|tee( -a)?) ?/etc/(sudoers|doas\.conf|passwd|shadow)\S*'
      - '\bsetcap \S+'
  condition: selection
---
title: Escape from a container
id: escape-from-a-container
level: high
says: broke out of a container to its host
next_step: Isolate the host, and find out how this got there.
tags: [attack.privilege-escalation, attack.t1611]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '> ?\S*/release_agent\b'
      - '\b(docker|podman) run%then% (-v|--volume)[ =]/:/\w+%then% chroot\b'
      - '> ?\S*/sys/kernel/(core_pattern|uevent_helper)\b.*/(tmp|shm)/'
  condition: selection
---
title: Container with the rights of its host
id: container-with-the-rights-of-its-host
level: medium
says: ran a container with the rights of its host
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.privilege-escalation, attack.t1611, attack.t1610]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(docker|podman) run%then% (--privileged|--pid[ =]host|-v /:/\S*|-v \S*docker\.sock\S*)'
      - '\bnsenter%then% (-t|--target) ?1\b'
  condition: selection
---
title: Service account started a shell as SYSTEM
id: service-account-started-a-shell-as-system
level: high
says: went from a service's account to a shell as SYSTEM
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1134.002]
logsource: {product: windows, category: process_creation}
detection:
  from_a_service:
    ParentUser|contains: [NETWORK SERVICE, LOCAL SERVICE, IIS APPPOOL, NT SERVICE]
  as_system:
    User|endswith: \SYSTEM
  shell:
    Image|endswith: [\cmd.exe, \powershell.exe, \pwsh.exe, \whoami.exe]
  # WMI starts programs for whoever asks it.
  for_another:
    ParentImage|endswith: [\wmiprvse.exe, \svchost.exe]
  condition: from_a_service and as_system and shell and not for_another
