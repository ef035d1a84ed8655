# Stealing passwords, hashes, tickets and keys. Dumping them counts as a known tool, whichever program does it.
---
title: LSASS dumped by a command
id: lsass-dumped-by-a-command
level: high
finding: known_tool
says: dumped LSASS, the memory that holds passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(procdump\w*|createdump|sqldumper|rdrleakdiag|tttracer|dumpminitool|dump64|adplus|avdump|werfault(secure)?|cdb|ntsd)%then%\blsass\b'
      - '\blsass\w*\.(dmp|dump)\b'
      - '\b(pidof|get-process|gps|ps) (-name )?lsass\b.*\b(minidump\w*|procdump\w*|rdrleakdiag|createdump)\b'
      - ' -(ma|mm|mp)%then% lsass\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command_2:
    Command|re|expand:
      - '\b(comsvcs(\.dll)?[ ,]+(minidump\w*|#[+-]?\d+)|rundll32%then%[ ,]#\+?0*24 \d+ \S+ full)\b'
      - '\b(rdrleakdiag%then% [/-]fullmemdmp|sqldumper \d+ 0 0x0?1100\w*)\b'
  minidumpwritedump:
    Command|re: '\bminidumpwritedump\b'
  lsass:
    Command|re: '\blsass\b'
  condition:
    - command and not filter_only_looks
    - command_2 and not filter_only_looks
    - minidumpwritedump and lsass and not filter_only_looks
---
# Windows Error Reporting keeps a dump when LSASS crashes.
title: Dump file of LSASS
id: dump-file-of-lsass
level: high
finding: known_tool
says: wrote a dump of LSASS, the memory that holds passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: wazuh-triage}
detection:
  object_lsass_dmp:
    Object|re: '/lsass[^/]*\.(dmp|dump|zip|rar|7z|bin)$'
  filter_object_wer:
    Object|re: '/wer/|/crashdumps/'
  filter_event:
    Operation: [deleted, '23', '26']
  condition: object_lsass_dmp and not filter_object_wer and not filter_event
---
title: LSASS read by a script or dumping program
id: lsass-read-by-a-script-or-dumping-program
level: high
finding: known_tool
says: read the memory of LSASS, which holds passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: process_access}
detection:
  lsass:
    TargetImage|endswith: \lsass.exe
  # The right to read memory is bit 0x10.
  reads:
    GrantedAccess|re|i: '[13579bdf].$'
  dumps:
    CallTrace|contains: [dbgcore.dll, dbghelp.dll]
  script_or_dumper:
    SourceImage|re|i: '\\(rundll32|regsvr32|mshta|wscript|msbuild|installutil|procdump\w*|winword|excel)\.exe$'
  public_folder:
    SourceImage|re|i: '\\(users\\public|perflogs|windows\\tasks)\\'
  crash_report:
    SourceImage|endswith: \system32\werfault.exe
  condition: lsass and reads and (dumps or script_or_dumper or public_folder) and not crash_report
---
title: LSASS opened by an unusual program
id: lsass-opened-by-an-unusual-program
level: medium
says: opened LSASS, the process that holds passwords
next_step: Check the origin of the program that did it. If unknown, capture memory and isolate the host.
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: wazuh-triage}
detection:
  object_lsass_exe:
    Object|re: '/lsass\.exe$'
  event:
    Operation: ['10', '4656', '4663']
  program:
    Program|re|expand: '%user_folder%|/%windows_shell%$|/%lolbin%$|/taskmgr$|/users/'
  findstr_find:
    Command|re|expand:
      - '\b(findstr|find|get-process|gps|tasklist|pslist)%then%\blsass\b'
      - '\bprocdump\w*%then% -ma \d+'
  condition:
    - object_lsass_exe and event and program
    - findstr_find
---
title: Thread started in LSASS
id: thread-started-in-lsass
level: high
finding: known_tool
says: injected code into LSASS, which holds passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.001, attack.t1055]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: '8'
  object_lsass_exe:
    Object|re: '/lsass\.exe$'
  filter_program:
    Program|re:
      - '/program files\b'
      - '/programdata/microsoft/|/system32/(csrss|wininit|services|svchost|werfault)$'
  condition: event and object_lsass_exe and not filter_program
---
title: Domain database copied
id: domain-database-copied
level: high
finding: known_tool
says: copied ntds.dit, which holds every password of the domain
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(copy|xcopy|robocopy|cp|cpi|copy-item|move|type|esentutl%then% [/-](y|vss)|%archiver%|rawcopy\w*|ntfscopy)%then%\bntds\.dit\b'
      - '\bharddiskvolumeshadowcopy\d+/\S*ntds\.dit\b'
      - '\b(ntdsutil\b.* (ifm|i|create|cr?) (create )?(sysvol )?fu(ll)?|get-addbaccount|get-adreplaccount)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Domain database outside its folder
id: domain-database-outside-its-folder
level: high
finding: known_tool
says: put ntds.dit, which holds every password, in another folder
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: wazuh-triage}
detection:
  object_ntds_dit:
    Object|re: '/ntds\.dit$'
  object:
    Object|re|expand: '%user_folder%|/users/|/programdata/|/active directory/'
  filter_event:
    Operation: [deleted, '23', '26']
  condition: object_ntds_dit and object and not filter_event
---
# Backups attach the database inside a shadow copy, which is left out.
title: Database engine wrote a copy of the domain database
id: database-engine-wrote-a-copy-of-the-domain-database
level: high
finding: known_tool
says: put ntds.dit, which holds every password, in another folder
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: windows, service: application}
detection:
  engine:
    Provider_Name: ESENT
    EventID: [216, 325, 326, 327]
  copy:
    Data|re|i: '\\(users|temp|tmp|perflogs|programdata|active directory)\\[^,]*ntds\.dit'
  condition: engine and copy
---
title: Registry hives with password hashes copied
id: registry-hives-with-password-hashes-copied
level: high
finding: known_tool
says: copied the registry hives that hold password hashes
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\breg (save|export) (hklm|hkey_local_machine)/(sam|security)(/sam\S*|/policy\S*|/cache|/)?%end%'
      - '\bregedit%then% [/-]e%then% hkey_local_machine/(sam|security)%end%'
      - '\b(esentutl|copy|xcopy|robocopy|cp|copy-item|type|rawcopy\w*)%then%/config/(regback/)?(sam|security)%end%'
      - '\bharddiskvolumeshadowcopy\S*/config/(sam|security|system)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Copy of the account hives
id: copy-of-the-account-hives
level: medium
says: touched a copy of the hives that hold password hashes
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.002]
logsource: {product: wazuh-triage}
detection:
  object_sam_security:
    Object|re: '/(sam|security|system)(\.(save|hiv|hive|bak|dmp))?$'
  object_user_folder:
    Object|re|expand:
      - '%user_folder%'
      - '\bshadowcopy\d+'
  kind:
    ObjectKind: file
  reg_save:
    Command|re|expand: '\breg save (hklm|hkey_local_machine)/system%end%'
  condition:
    - object_sam_security and object_user_folder and kind
    - reg_save
---
# Entra Connect replicates hashes by design, as MSOL_, AAD_ or Sync_ and a number.
title: Password replication by an account that is no domain controller
id: password-replication-by-an-account-that-is-no-domain-controller
level: high
says: asked a domain controller for password hashes (DCSync)
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.credential-access, attack.t1003.006]
logsource: {product: wazuh-triage}
detection:
  event_4662:
    Operation: '4662'
  object_f6ad_c07:
    Object|re: '\b(1131f6ad-9c07-11d1|replicating directory changes all)\b'
  filter_account:
    Account|re: '^(.*\$|(.*\\)?(msol|aad|sync|adsync)_.*|(.*\\)?system)$'
  condition: event_4662 and object_f6ad_c07 and not filter_account
---
title: Right to replicate passwords granted
id: right-to-replicate-passwords-granted
level: high
says: granted the right to replicate the domain's passwords
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.persistence, attack.t1098]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\bdsacls%then% /g .*replicating directory changes\b'
      - ' -rights dcsync\b'
  condition: selection
---
# Every computer renews its password through Netlogon, which can be logged as anonymous. A domain controller does so
# with another one, so only a change to the account of the very host that logs it is sure to be odd.
title: Domain controller's own account changed anonymously
id: domain-controller-own-account-changed-anonymously
level: high
says: changed a domain controller's own account anonymously, as Zerologon does
next_step: Treat the domain as taken. Find the source in the logons, and restore the account's password.
tags: [attack.privilege-escalation, attack.t1068, attack.t1210]
logsource: {product: wazuh-triage}
detection:
  event_4742:
    Operation: ['4742', '4724']
  account:
    Account|re: '^anonym.*$'
  own_account:
    ObjectIsHost: 'yes'
  condition: event_4742 and account and own_account
---
title: Account changed or replicated by an odd caller
id: account-changed-or-replicated-by-an-odd-caller
level: medium
says: changed an account anonymously or replicated the directory
next_step: Find the source in the logons just before. If it is no known server, isolate it.
tags: [attack.privilege-escalation, attack.t1068, attack.t1003.006]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['4742', '4724', '4738']
  account:
    Account|re: '^anonym.*$'
  event_4662:
    Operation: '4662'
  object:
    Object|re: '\b(1131f6aa-9c07-11d1|89e95b76-444d-4c62|9923a32a-3607-11d2)\b'
  filter_account:
    Account|re: '^(.*\$|(.*\\)?(msol|aad|sync|adsync)_.*|(.*\\)?system)$'
  condition:
    - event and account
    - event_4662 and object and not filter_account
---
title: Netlogon refused or allowed a weak channel
id: netlogon-refused-or-allowed-a-weak-channel
level: medium
says: opened a weak Netlogon channel to a domain controller
next_step: Find the machine that it came from, and check the domain controller for changed computer accounts.
tags: [attack.privilege-escalation, attack.t1210]
logsource: {product: windows, service: system}
detection:
  selection:
    Provider_Name: NETLOGON
    EventID: [5805, 5827, 5828, 5829]
  condition: selection
---
title: Computer account renamed to pose as another
id: computer-account-renamed-to-pose-as-another
level: high
says: renamed a computer account so that it can pose as another
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.privilege-escalation, attack.t1036, attack.t1078.002]
logsource: {product: windows, service: security}
detection:
  renamed:
    EventID: 4781
    OldTargetUserName|endswith: $
  still_a_computer:
    NewTargetUserName|endswith: $
  condition: renamed and not still_a_computer
---
title: Computer registered as a domain controller
id: computer-registered-as-a-domain-controller
level: medium
says: registered a computer as a domain controller
next_step: Check that a domain controller was being promoted. If not, treat the domain as taken.
tags: [attack.defense-evasion, attack.t1207]
logsource: {product: windows, service: security}
detection:
  replication_name:
    EventID: 4742
    ServicePrincipalNames|contains: [E3514235-4B06-11D1-AB04-00C04FC2DCD2, GC/]
  by_a_computer:
    SubjectUserName|endswith: $
  condition: replication_name and not by_a_computer
---
title: Kerberos ticket with weak encryption
id: kerberos-ticket-with-weak-encryption
level: medium
says: asked for a Kerberos ticket that is easy to crack
next_step: Isolate the host, and reset the accounts whose tickets were requested.
tags: [attack.credential-access, attack.t1558.003, attack.t1558.004]
logsource: {product: windows, service: security}
detection:
  service_ticket:
    EventID: 4769
    TicketEncryptionType: ['0x17', '0x1', '0x3']
  of_a_computer:
    ServiceName|endswith: [$, krbtgt]
  no_preauthentication:
    EventID: 4768
    PreAuthType: 0
    TicketEncryptionType: '0x17'
  condition: (service_ticket and not of_a_computer) or no_preauthentication
---
title: Kerberos tickets requested or exported by a script
id: kerberos-tickets-requested-or-exported-by-a-script
level: medium
says: requested Kerberos tickets from a script
next_step: Isolate the host, and reset the accounts whose tickets were requested.
tags: [attack.credential-access, attack.t1558]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(kerberosrequestorsecuritytoken|doesnotrequirepreauth (\$true|-eq))\b'
      - '\b(cp|cat|scp|tar)%then%(krb5cc_\w+|\.keytab)\b'
      - '\b(setspn%then% [/-]q \*/\*|serviceprincipalname=\*)'
      - ':=4194304\b'
  condition: selection
---
title: Logon with borrowed credentials
id: logon-with-borrowed-credentials
level: medium
says: started a session with another account's password or hash
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.lateral-movement, attack.t1550.002]
logsource: {product: windows, service: security}
detection:
  new_credentials:
    EventID: 4624
    LogonType: 9
    LogonProcessName|startswith: seclogo
  replay:
    EventID: 4649
  condition: new_credentials or replay
---
title: Logon process of an attack tool
id: logon-process-of-an-attack-tool
level: high
finding: known_tool
says: registered Rubeus with the system that handles logons
next_step: Isolate the host, and reset the accounts whose tickets were requested.
tags: [attack.credential-access, attack.t1558]
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 4611
    LogonProcessName: User32LogonProcesss
  condition: selection
---
title: Windows told to keep or hand over passwords
id: windows-told-to-keep-or-hand-over-passwords
level: high
says: made Windows keep passwords where they can be stolen
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003.001, attack.t1556]
logsource: {product: wazuh-triage}
detection:
  selection:
    Setting|re:
      - '(/wdigest/uselogoncredential = 1|/silentprocessexit/lsass)\b'
      - '(/image file execution options/lsass(\.exe)?/(globalflag|debugger)|/localdumps/lsass)\b'
      - '(/lsa/dsrmadminlogonbehavior = 2|/ntds/(lsadbextpt|directoryserviceextpt))\b'
  condition: selection
---
title: Module added to the system that handles logons
id: module-added-to-the-system-that-handles-logons
level: medium
says: added a module to the system that handles logons
next_step: Check what the entry starts and who wrote it. Remove it unless an installation explains it.
tags: [attack.credential-access, attack.t1547.005, attack.t1556.002]
logsource: {product: wazuh-triage}
detection:
  setting:
    Setting|re:
      - '(/lsa/(osconfig/)?(security|notification|authentication) packages|/networkprovider/providerpath)\b'
      - '(/lsa/(runasppl|lsacfgflags|nolmhash) = 0|/lsa/disablerestrictedadmin = 0)\b'
      - '/lsa/lmcompatibilitylevel = [012]'
  object_security_pam:
    Object|re: '/security/pam_\w+\.so$'
  program:
    Program|re: '.'
  filter_program:
    ProgramName: [dpkg, rpm, yum, dnf, 'python*']
  cp_mv:
    Command|re|expand:
      - '\b(cp|mv|install)%then%/security/pam_\w+\.so\b'
      - '\bpam_(exec|permit)\.so\b.*/etc/pam\.d/'
  condition:
    - setting
    - object_security_pam and program and not filter_program
    - cp_mv
---
title: Domain's backup key read
id: domain-backup-key-read
level: high
says: read the key that unlocks all saved passwords of the domain
next_step: Treat the domain as taken. Isolate the source, then reset krbtgt twice and all administrators.
tags: [attack.credential-access, attack.t1003.004]
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 4662
    ObjectType: SecretObject
    ObjectName|contains: BCKUPKEY
  by_a_computer:
    SubjectUserName|endswith: $
  condition: selection and not by_a_computer
---
title: Passwords searched for in group policy
id: passwords-searched-for-in-group-policy
level: high
says: searched group policy for stored passwords
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1552.006]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand: '\b(findstr|select-string|grep|sls)%then%\bcpassword\b'
  condition: selection
---
title: Saved passwords of a browser copied
id: saved-passwords-of-a-browser-copied
level: high
says: copied a browser's saved passwords
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1555.003]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand: '\b(copy|xcopy|cp|cpi|copy-item|esentutl|type|get-content|sqlite3?|%archiver%)%then%(/login data|/logins\.json|/key[34]\.db|/network/cookies|/cookies\.sqlite|/signons\.sqlite)\b'
  condition: selection
---
title: Stored secrets searched for or listed
id: stored-secrets-searched-for-or-listed
level: medium
says: searched for stored passwords or keys
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1552, attack.t1555]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(cmdkey [/-]l(ist)?|vaultcmd%then% [/-]list\w*|krshowkeymgr|passwordvault|wlan%then% key=clear)\b'
      - '\breg query%then%(defaultpassword|putty/sessions|winvnc|realvnc|tightvnc|/winscp)\b'
      - '\b((findstr%then% /si?|grep -\w*r\w*|select-string)%then% \S*passw\w*|aspnet_regiis%then% -pdf?)\b'
      - '\b(ms-mcs-admpwd|security (dump-keychain|find-\w+-password))\b'
      - '\b(chrome|msedge|brave)%then% --remote-debugging-port\b'
      - '\b((dir|get-childitem|gci)%then%/microsoft/(credentials|protect|vault)|(cat|grep)%then%/\.\w*_history)\b'
      - '\b(find|cat|cp)%then%(msal_token_cache|accesstokens\.json|access_tokens\.db|credentials\.db|\.gnupg|/serviceaccount/token)\b'
      - '\b(reg query%then% /f \S*(pass|pwd)\w*|appcmd%then% (/text:\S*password|list apppool%then% /text:\*))'
      - '\b(type|cat|get-content|copy)%then%(unattend\.xml|consolehost_history\.txt|\.aws/credentials|\.git-credentials|/id_(rsa|ed25519|ecdsa)%end%)'
      - '\b(find|dir|locate|get-childitem|gci)%then%(id_rsa|\.kdbx|\.pfx|\.ppk|\.netrc|credentials)%end%'
      - '\b(copy|xcopy|robocopy|cp|copy-item)%then%(/firefox/profiles|/user data/default)/?%end%'
      - '\[credentials\]'
      - '/iam/security-credentials\b'
  condition: selection
---
title: Private key exported
id: private-key-exported
level: medium
says: exported a certificate with its private key
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1649, attack.t1552.004]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand: '\b(export-pfxcertificate|certutil%then% [/-](exportpfx|backupkey)|backup-caroleservice)\b'
  condition: selection
---
title: Shadow file read
id: shadow-file-read
level: medium
says: read the file that holds the password hashes
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1003.008]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(cat|cp|less|more|head|tail|base64|xxd|strings|awk|dd|tar|nl|tac|od|scp)%then%[ =]/etc/(g?shadow-?|master\.passwd)%end%'
      - '\bgetent shadow$'
  condition: selection
---
title: Memory of another process read on Linux
id: memory-of-another-process-read-on-linux
level: medium
says: read the memory of another process
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1003.007]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b((dd|cat|strings|grep)%then%/proc/\S+/mem|strace%then% -p%then%\bsshd)\b'
      - '\bgdb%then% (-p|--pid)%then%dump\b'
      - '%start%gcore\b'
  condition: selection
---
title: Keystrokes or a false password prompt
id: keystrokes-or-a-false-password-prompt
level: medium
says: recorded keystrokes or showed a false password prompt
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1056]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(getasynckeystate|setwindowshookex\w*|pam_tty_audit)\b'
      - '%start%logkeys\b'
  promptforcredential:
    Command|re: '\b(promptforcredential|creduipromptfor\w+)\b'
  getnetworkcredential:
    Command|re: '\bgetnetworkcredential\b'
  condition:
    - command
    - promptforcredential and getnetworkcredential
---
title: Network traffic captured
id: network-traffic-captured
level: medium
says: captured network traffic
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.credential-access, attack.t1040]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(netsh trace start%then%capture=yes|pktmon start)\b'
      - '\b(tcpdump|tshark|dumpcap)%then% port (21|23|110|143|389|104|2575)\b'
  condition: selection
---
title: Shadow copy made or opened by hand
id: shadow-copy-made-or-opened-by-hand
level: medium
says: made or opened a shadow copy of a disk
next_step: Ask whether a backup explains it. If not, check which locked files were copied from it.
tags: [attack.credential-access, attack.t1003.003, attack.t1006]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(vssadmin create shadow|shadowcopy call create|win32_shadowcopy\)?\.create|diskshadow [/-]s)\b'
      - '\b(esentutl%then% [/-]vss|ntdsutil%then% snapshot)\b'
      - '\b(mklink%then%harddiskvolumeshadowcopy\d*|filestream\W+//\./[a-z]:)'
  program:
    ProgramName: [ntdsutil, diskshadow, dsdbutil]
  parent:
    Parent|re: '.'
  condition:
    - command
    - program and parent
---
title: Logon forced or passwords tried by a command
id: logon-forced-or-passwords-tried-by-a-command
level: medium
says: forced a logon or tried passwords from a script
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.credential-access, attack.t1187, attack.t1110.003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\brpcping%then% [/-]u ntlm\b'
      - '\b(davsetcookie \S+ http://\d+\.\d+\.\d+\.\d+\S*|for\b.*\bnet use%then%ipc\$%then% /u(ser)?:)'
  event_5145:
    Operation: '5145'
  object_ipc_spoolss:
    Object|re: '\bipc\$/(spoolss|netdfs|fssagentrpc)$'
  account:
    Account|re: '^anonym.*$'
  condition:
    - command
    - event_5145 and object_ipc_spoolss and account
