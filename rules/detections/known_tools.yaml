# Tools that are made for attacks, known by their name, their maker's file name or the grammar of their arguments.
#
# These findings are strong. A name that is also a word, a surname or another product counts only as the name of a program.
# Tools that administrators use too are in the file of their tactic.
---
title: Mimikatz
id: mimikatz
level: high
finding: known_tool
says: ran Mimikatz, a tool that steals passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(\w*mimikatz\w*|(safety|better_?safety|sharp|pypy|handle|mimi_?ki)katz)\b'
      - '\b(mimi(lib|drv|spool|love|kittenz|penguin|dogz)|kekeo|gentilkiwi)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command_2:
    Command|re:
      - '\b(sekurlsa|lsadump|dpapi|kerberos)::(logonpasswords|pth|tickets|ekeys|minidump|msv|wdigest|kerberos|tspkg|credman|sam|secrets|cache|lsa|dcsync|dcshadow|trust|backupkeys|zerologon|changentlm|setntlm|masterkey|chrome|cred|golden|ptt|ptc|list|purge|ask)\b'
      - '\b(privilege::(debug|driver)|token::elevate|misc::(memssp|skeleton|printnightmare)|vault::cred)\b'
      - '\b(event::drop|ts::(multirdp|logonpasswords)|crypto::(capi|cng)|sid::(patch|add))\b'
  condition:
    - command and not filter_only_looks
    - command_2 and not filter_only_looks
---
title: Rubeus
id: rubeus
level: high
finding: known_tool
says: ran Rubeus, a tool that steals Kerberos tickets
next_step: Isolate the host, and reset the accounts whose tickets were requested.
tags: [attack.credential-access, attack.t1558]
logsource: {product: wazuh-triage}
detection:
  program_rubeus:
    - ProgramName: &program_rubeus rubeus
    - OriginalName: *program_rubeus
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command:
    Command|re:
      - '\b(invoke-rubeus|rubeus\.program)\b'
      - '\brubeus (dump|triage|klist|monitor|harvest|hash|renew|describe|brute|golden|silver|diamond)\b'
      - '\b((asktgt|asktgs|s4u|kerberoast|asreproast|tgtdeleg|createnetonly|tgssub) /\w+|ptt /ticket)\b'
      - '\brubeus (kerberoast|asreproast|tgtdeleg)\b'
      - '[ ]/impersonateuser:|[ ]/msdsspn:'
  condition:
    - program_rubeus and not filter_only_looks
    - command and not filter_only_looks
---
title: Kerberoasting tool
id: kerberoasting-tool
level: high
finding: known_tool
says: ran a tool that collects Kerberos tickets to crack
next_step: Isolate the host, and reset the accounts whose tickets were requested.
tags: [attack.credential-access, attack.t1558.003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(invoke-(kerberoast|asreproast)|get-(domainspnticket|asrephash)|request-spnticket)\b'
      - '\b(get(userspns|npusers)(\.py)?|sharproast|targetedkerberoast|tgsrepcrack|kerbrute|krbrelay\w*)\b'
      - '\bkrbrelayx\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Password dumping tool
id: password-dumping-tool
level: high
finding: known_tool
says: ran a tool that dumps passwords or their hashes
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(\w*pwdump\w*|gsecdump|fgdump|lsadump\w*|nanodump\w*|(outflank-)?dumpert|ppldump|pplblade|pplfault)\b'
      - '\b(lsassy|sharpdump|sharpsecdump|mirrordump|out-minidump|invoke-(powerdump|dcsync|ninjacopy))\b'
      - '\b(get-passhashes|lazagne|internal-?monologue|hivenightmare|ntdsdumpex|sharpdpapi|sharpchrom(e|ium))\b'
      - '\b(donpapi|dploot|keethief|keefarce|sessiongopher|get-gpp(password|autologon)|lsass-?shtinkering)\b'
      - '\b(createminidump|physmem2profit)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  program:
    - ProgramName: &program [wce, wce32, wce64, wceservice]
    - OriginalName: *program
  condition:
    - command and not filter_only_looks
    - program and not filter_only_looks
---
title: Password recovery tool
id: password-recovery-tool
level: high
finding: known_tool
says: ran a tool that reads saved passwords
next_step: Isolate the host, and reset every account that has logged on to it, administrators first.
tags: [attack.credential-access, attack.t1555]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(webbrowserpassview|mailpv|netpass(64)?|chromepass|passwordfox|iepv|rdpv|vncpassview)\b'
      - '\b(wirelesskeyview|bulletspassview|credentialsfileview|vaultpasswordview|hack-?browser-?data)\b'
      - '\bfirefox_decrypt\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: BloodHound collector
id: bloodhound-collector
level: high
finding: known_tool
says: ran BloodHound, which maps paths to the domain's administrators
next_step: Isolate the host, and find out how this got there.
tags: [attack.discovery, attack.t1087.002, attack.t1482]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b((sharp|azure|soap|rust)hound\w*|invoke-bloodhound|bloodhound(-python|\.py))\b'
      - ' --?collectionmethods? (all|dconly|session|loggedon|default|acl|group|trusts|computeronly)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  object_bloodhound_zip:
    Object|re: '_bloodhound\.zip$'
  condition:
    - command and not filter_only_looks
    - object_bloodhound_zip and not filter_only_looks
---
title: Impacket or a tool built on it
id: impacket-or-a-tool-built-on-it
level: high
finding: known_tool
says: ran Impacket, a toolkit for attacking Windows networks
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1021.002, attack.t1047]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(impacket-\w+|secretsdump|(wmi|smb|at|dcom)exec(\.py|_windows)?)\b'
      - '\b((psexec|ticketer|gettgt|getst|goldenpac|raisechild|lookupsid|samrdump|smbserver)\.py|ntlmrelayx)\b'
      - '\b(smbrelayx|crackmapexec|netexec|evil-winrm|invoke-(smbexec|wmiexec|thehash)|sharpmapexec)\b'
      - '\b(cme|nxc) (smb|winrm|ldap|mssql|rdp) \S+'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Remote command in the manner of Impacket
id: remote-command-in-the-manner-of-impacket
level: high
finding: known_tool
says: ran a command through Impacket's remote shell
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1021.002, attack.t1047]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\bcmd /q /c\b.* 1> ?//(127\.0\.0\.1|localhost)/\w+\$/__\d+'
      - '\bcmd /c\b.* > \S*(windir%|windows)/temp/[a-z]{8}\.tmp 2>&1$'
      - '/\w+\$/__output\b'
      - '\b((temp|systemroot|windows).?/execute\.bat|cmd /q /c\b.* 1> /windows/temp/[a-z]{6} 2>&1)\b'
  object:
    Object|re:
      - '^btobto$|/windows/temp/execute\.bat$|/__output$'
      - '\b((admin\$|c\$|windows)/__\d{10}\.\d+$|remcom_(communicaton|std(in|out|err))\w*)'
  condition:
    - command
    - object
---
title: PowerShell attack framework
id: powershell-attack-framework
level: high
finding: known_tool
says: ran a PowerShell attack framework
next_step: Isolate the host, and find out how this got there.
tags: [attack.execution, attack.t1059.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(powersploit|powerview\.ps1|powerupsql|powercat|nishang|winpwn|powersharppack|powerzure|powermad)\b'
      - '\bprivesccheck\b'
      - '\binvoke-(shellcode|dllinjection|reflectivepeinjection|psinject|tokenmanipulation|credentialinjection|obfuscation|cradlecrafter|phant0m|dcom|empire|allchecks|privescaudit|serviceabuse|ms16\d+|bypassuac\w*|\w+bypass|tater|powershell(tcp|udp|icmp|wmi)\w*|poshrat\w*|sharp\w+|nightmare|zerologon|userhunter|stealthuserhunter|sharefinder|filefinder|aclscanner|enumeratelocaladmin|mapdomaintrust)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command_2:
    Command|re:
      - '\bget-(keystrokes|timedscreenshot|vaultcredential|microphoneaudio|modifiableservice\w*|unquotedservice|serviceunquoted|registryalwaysinstallelevated|unattendedinstallfile|cachedgpppassword)\b'
      - '\bget-net(domaincontroller|domaintrust|foresttrust|loggedon|groupmember|localgroupmember|gpogroup|fileserver)\b'
      - '\bget-domain(gpolocalgroup|objectacl|trustmapping|foreignuser)\b'
      - '\bfind-(localadminaccess|domainshare|domainuserlocation|interestingdomain\w+|pathdllhijack|avsignature)\b'
      - '\badd-(domainobjectacl|persistence|scrnsavebackdoor|regbackdoor)\b'
      - '\b(write-(servicebinary|hijackdll|useraddmsi)|install-ssp|new-(elevated|user)persistenceoption)\b'
      - '\b(out-encodedcommand|do-exfiltration)\b'
  condition:
    - command and not filter_only_looks
    - command_2 and not filter_only_looks
---
title: Command and control framework
id: command-and-control-framework
level: high
finding: known_tool
says: ran a framework for controlling hacked machines
next_step: Isolate the host, and find out how this got there.
tags: [attack.command-and-control, attack.t1219]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(meterpreter|metasploit|msfvenom|msfconsole|metsvc|cobalt ?strike|brute ?ratel|grunt(http|smb))\b'
      - '\b(poshc2|koadic|sliver-(client|server)|gruntstager|silenttrinity|sharpshooter|quasarrat|asyncrat)\b'
      - '\b(njrat|remcos|dnscat2?|pupysh)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command_2:
    Command|re:
      - ' (-nop -sta -w 1 -enc|-nop -sta -noni -w hidden -enc)\b'
      - '\[intptr\]::size -eq 4\)\s?\{\$b=|\$doit ?= ?@'
      - '\$var_code\b'
      - '\bfunc_get_proc_address\b'
  condition:
    - command and not filter_only_looks
    - command_2 and not filter_only_looks
---
title: Named pipe of an attack tool
id: named-pipe-of-an-attack-tool
level: high
finding: known_tool
says: opened a named pipe of a known attack tool
next_step: Isolate the host, and find out how this got there.
tags: [attack.command-and-control, attack.t1055]
logsource: {product: wazuh-triage}
detection:
  object_msse_server:
    Object|re:
      - '(^|/)(msse-\d+-server|msagent_[0-9a-f]{2,4}|postex_(ssh_)?[0-9a-f]{4}|status_[0-9a-f]{2}|gruntsvc|lsadump|cachedump\w*|wceservicepipe|roguepotato|csexecsvc)$'
      - '.+/pipe/(spoolss|srvsvc|epmapper)$'
  kind:
    ObjectKind: resource
  condition: object_msse_server and kind
---
title: Privilege escalation tool
id: privilege-escalation-tool
level: high
finding: known_tool
says: ran a tool for gaining administrator rights
next_step: Check what ran next with the higher rights, and isolate the host.
tags: [attack.privilege-escalation, attack.t1068, attack.t1134]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(juicy|rotten|sweet|god|rogue|bad|efs|local|generic|coerced|remote)potato(ng)?\d*'
      - '\b(printspoofer\w*|roguewinrm|sharpup|(win|lin)peas\w*|linenum\.sh|linux-exploit-suggester)\b'
      - '\b(linux-smart-enumeration|unix-privesc-check|uacme|akagi(32|64)|sharpbypassuac|sharpprintnightmare)\b'
      - '\b(spoolfool|tokenvator|sharpimpersonation|dirty(c0w|cow|pipe\w*)|pwnkit|sam_the_admin|sharpzerologon)\b'
      - '\bzerologon_tester\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  program:
    - ProgramName: &program [seatbelt, beroot, akagi, nopac]
    - OriginalName: *program
  seatbelt_group:
    Command|re: '\bseatbelt -group\b'
  condition:
    - command and not filter_only_looks
    - program and not filter_only_looks
    - seatbelt_group and not filter_only_looks
---
title: Tool for relaying or forcing authentication
id: tool-for-relaying-or-forcing-authentication
level: high
finding: known_tool
says: ran a tool that captures or relays Windows logons
next_step: Isolate the host, and find out how this got there.
tags: [attack.credential-access, attack.t1557.001, attack.t1187]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(inveigh\w*|responder(\.py)? -i|responder\.py|petitpotam|spoolsample|printerbug|dfscoerce)\b'
      - '\b(shadowcoerce|coercer (scan|coerce)|mitm6|multirelay|adcspwn)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Tool for attacking Active Directory
id: tool-for-attacking-active-directory
level: high
finding: known_tool
says: ran a tool for attacking Active Directory
next_step: Isolate the host, and find out how this got there.
tags: [attack.credential-access, attack.t1649, attack.t1098]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(certipy(-ad)? (find|req|auth|shadow|relay|forge)|certify (find|request)|find /vulnerable|forgecert)\b'
      - '\b(passthecert|pywhisker|whisker (add|list) /target|sharpgpoabuse|sharpsccm|sharplaps|sharpersist)\b'
      - '\b(sharpwmi|sharprdp|sharpmove|sharpnopsexec|sharpshares|snaffler|standin --\w+|bloodyad)\b'
      - '\b(ldapdomaindump|adidnsdump|(domain|local)passwordspray|invoke-\w*passwordspray\w*|msolspray)\b'
      - '\b(o365spray|sprayhound|mailsniper)\b'
      - '\brequest /ca:\S+ .*/altname:\S+'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Tool that blinds security products
id: tool-that-blinds-security-products
level: high
finding: known_tool
says: ran a tool that blinds security products
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(edrsandblast|edrsilencer|edrkillshifter|sharpevtmute|evtmutehook|sysmonente|sysmonquiet)\b'
      - '\b(defendercontrol|defeat-?defender|sharpblock|pchunter(32|64)|powertool(32|64)|kdmapper|diamorphine)\b'
      - '\b(libprocesshider|reptile_cmd)\b'
      - '\bbackstab(64)?[ ]-[nkp]'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Cryptocurrency miner
id: cryptocurrency-miner
level: high
finding: known_tool
says: ran a cryptocurrency miner
next_step: Isolate the host, and find out how this got there.
tags: [attack.impact, attack.t1496]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(xmrig\w*|xmr-stak|minerd|cpuminer|kdevtmpfsi|kinsing|stratum\d?\+(tcp|ssl|tls)|cryptonight)\b'
      - '\b(minexmr|supportxmr|nanopool|moneroocean|c3pool)\.\w+\b'
      - ' --donate-level\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Password cracker
id: password-cracker
level: high
finding: known_tool
says: ran a tool that guesses or cracks passwords
next_step: Isolate the host, and find out how this got there.
tags: [attack.credential-access, attack.t1110]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(hashcat(\.bin|64)? -\w+|patator|rockyou\.txt|nlbrute|dubrute)\b'
      - '%start%john%then% --(wordlist|format|show|incremental)\b'
      - '%start%unshadow \S+|%start%(hydra|medusa|ncrack)%then% -[lpu] \S+%then% -[pm] \S+'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: File of a known attack tool
id: file-of-a-known-attack-tool
level: high
finding: known_tool
says: brought in the file of a known attack tool
next_step: Isolate the host, and find out how this got there.
tags: [attack.command-and-control, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  object:
    Object|re:
      - '/(invoke-)?(mimikatz|mimi(lib|drv|spool)|rubeus|kekeo|lazagne|sharphound|safetykatz|nanodump|\w*pwdump|gsecdump|powersploit|powerview|inveigh|winpeas|linpeas|printspoofer|(juicy|god|rogue|sweet)potato|secretsdump|xmrig)[\w.-]*\.(exe|dll|sys|ps1|py|sh|zip)$'
      - '/(mimilsa|kiwissp)\.log$|\.kirbi$|/wceaux\.dll$'
  filter_kind:
    ObjectKind: url
  filter_event:
    Operation: [deleted, '23', '26']
  object_mimidrv_mimikatz:
    Object|re: '^(mimidrv|mimikatz|wceservice|pwdump\w*|gsecdump|cachedump|metsvc|krbscm)$'
  kind:
    ObjectKind: service
  condition:
    - object and not filter_kind and not filter_event
    - object_mimidrv_mimikatz and kind and not filter_kind and not filter_event
---
title: Attack tool named by the antivirus
id: attack-tool-named-by-the-antivirus
level: high
finding: known_tool
says: was caught with an attack tool or ransomware
next_step: Isolate the host, and find out how this got there.
tags: [attack.credential-access, attack.t1003]
logsource: {product: wazuh-triage}
detection:
  family:
    Family: antivirus
  action:
    Action|re: &named_by_the_antivirus
      - '\b(\w*mimikatz\w*|rubeus|lazagne|\w*pwdump\w*|dumplsass\w*|lsassdump\w*|(sharp|blood)hound)\b'
      - '\b(meterpreter|cobalt ?strike|cobeacon|bruteratel|powersploit|impacket|kekeo)\b'
      - '(^ransom:\w+|^backdoor:(php|asp|jsp|java))\b'
  # An endpoint product's alerts also come through its cloud, which may rate a blocked tool as mild.
  warning:
    Warning|re: *named_by_the_antivirus
  condition:
    - family and action
    - warning
---
# Scanners on the internet look for these tools' servers all day. Only a machine inside that speaks like one counts.
title: Traffic of an attack tool from inside
id: traffic-of-an-attack-tool-from-inside
level: high
finding: known_tool
says: sent the traffic of a tool that controls hacked machines
next_step: Isolate the machine that sent it, and block the address that it went to.
tags: [attack.command-and-control, attack.t1071]
logsource: {product: wazuh-triage}
detection:
  from_inside:
    Family: [ids, firewall]
    Origin: inside
  tool:
    Action|re: '\b(cobalt[ .]?strike|meterpreter|brute[ .]?ratel|poshc2|koadic|sliver|powershell[ .]empire)\b'
  filter_probe:
    Action|re: '\b(scan\w*|probe|possible|hunting|info)\b'
  condition: from_inside and tool and not filter_probe
