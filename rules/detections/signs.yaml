# The signs: broad classes of behaviour that are inputs of the network. Each has up to three grades: daily
# (administrators do this every day), unusual, and damning (hardly ever innocent).
#
# Trained networks know these classes, and a site's baseline keeps an alert's signs as part of what is routine. A change
# here makes routine alerts new again, so put new knowledge into the file of its tactic.
---
title: Reaching for credentials (daily)
id: sign-credential-access-daily
level: informational
sign: credential_access.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(klist|cmdkey|get-credential|ssh-add|kinit|certutil -(user )?store|procdump\w*)\b'
      - '/etc/passwd\b'
  object_lsass_exe:
    Object|re:
      - '/lsass\.exe\b'
      - '\.dmp$'
  action:
    Action|re: '\b(get secret\w*|secret get|get password\w*|decrypt|access secret)\b'
  condition:
    - command
    - object_lsass_exe
    - action
---
title: Reaching for credentials (unusual)
id: sign-credential-access-unusual
level: low
sign: credential_access.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '(/etc/g?shadow|/etc/master\.passwd|/etc/security/opasswd|\.aws/credentials|\.git-credentials)\b'
      - '(\.netrc|\.pgpass|\.docker/config\.json|\.gnupg|\.keytab|\.kdbx|/proc/\S+/(mem|environ))\b'
      - '\.azure/\S*token\w*\b'
      - '\b(getent shadow|secrets/kubernetes\.io|krb5cc\w*|security-credentials|gcore|credentials\.db)\b'
      - '\b(cmdkey [/-]list|vaultcmd|keymgr|passwordvault|key=clear|export-pfxcertificate|ntdsutil|login data)\b'
      - '\b(logins\.json|key[34]\.db|cookies\.sqlite|network/cookies|unattend\.xml|sysprep\.(xml|inf))\b'
      - '\b(microsoft/(credentials|protect|vault)|consolehost_history|getnetworkcredential|promptforcredential)\b'
      - '\b(ms-mcs-admpwd|defaultpassword|diskshadow|vssadmin create shadow|shadowcopy call create|rdrleakdiag)\b'
      - ' -exportpfx\b'
  command_2:
    CommandEnds|re: '\b(cat|cp|find|grep|tar|type|copy|dir|scp|base64)\b'
  id__rsa:
    CommandEnds|re:
      - '\bid_(rsa|dsa|ecdsa|ed25519)\b'
      - '_history\b'
  filter_pub:
    CommandEnds|re: '\.pub\b'
  command_3:
    CommandEnds|re: '\b(findstr|grep|select-string|reg query|dir)\b'
  command_4:
    CommandEnds|re: '\b(passwords?|credentials?|pass)\b'
  filter_etc_passwd:
    CommandEnds|re: '/etc/passwd\b'
  command_5:
    CommandEnds|re: '\b(tcpdump|tshark|pktmon|netsh trace)\b'
  command_6:
    CommandEnds|re:
      - '\b(port (21|23|110|143|389)|capture=yes)\b'
      - ' --etw\b'
  object_lsass_exe:
    Object|re: '/lsass\.exe\b'
  program:
    Program|re: '\b\w\b'
  filter_program:
    Program|re:
      - '/windows/|/programdata/microsoft/'
      - '/program files\b'
  object:
    Object|re:
      - '(\.kirbi|\.ccache|/ntds\.dit)\b'
      - '/config/(sam|security)$'
      - '\b1131f6a[ad]-9c07\b'
  condition:
    - command
    - command_2 and id__rsa and not filter_pub
    - command_3 and command_4 and not filter_etc_passwd
    - command_5 and command_6
    - object_lsass_exe and program and not filter_program
    - object
---
title: Reaching for credentials (damning)
id: sign-credential-access-damning
level: medium
sign: credential_access.damning
says: reached for passwords, hashes or keys
tags: [attack.credential-access]
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(sekurlsa|lsadump|kerberos::\w+|dpapi::\w+|logonpasswords|dcsync|\w*kerberoast\w*|asreproast\w*)\b'
      - '\b(hashdump|minidumpwritedump|out-minidump|unshadow|cpassword|get-gpppassword)\b'
      - '\b(kerberosrequestorsecuritytoken|getasynckeystate|get-keystrokes|get-adreplaccount|ntds\.dit)\b'
      - '\buselogoncredential\b'
  comsvcs:
    CommandEnds|re: '\bcomsvcs\b'
  minidump:
    CommandEnds|re:
      - '\bminidump\w*\b'
      - '#\+?0*24\b'
  lsass:
    CommandEnds|re: '\blsass\b'
  command_2:
    CommandEnds|re:
      - '\b(procdump\w*|\w*dump\w*|rdrleakdiag|tttracer)\b'
      - '\.dmp\b'
      - ' -ma\b'
  reg_save:
    CommandEnds|re: '\breg (save|export)\b'
  hklm_hkey_local_machine:
    CommandEnds|re:
      - '\b(hklm|hkey_local_machine)/(sam|security|system)[ ]'
      - '\b(hklm|hkey_local_machine)/security/policy\b'
  ntdsutil:
    CommandEnds|re: '\bntdsutil\b'
  command_3:
    CommandEnds|re: '\b(ifm|create full|ac i ntds)\b'
  command_4:
    CommandEnds|re:
      - '\b(esentutl|copy|xcopy|cp|copy-item)\b'
      - '\bharddiskvolumeshadowcopy\d*'
  config_sam:
    CommandEnds|re: '\bconfig/(sam|security|system)\b'
  object_lsass_dmp:
    Object|re: '\blsass\S*\.(dmp|dump|zip)\b'
  object_lsass_exe:
    Object|re: '/lsass\.exe\b'
  program:
    Program|re|expand:
      - '/%shell%$|/%script_host%$|/%scratch%/|/users/'
      - '\b(procdump\w*|taskmgr)\b'
  condition:
    - command
    - comsvcs and minidump
    - lsass and command_2
    - reg_save and hklm_hkey_local_machine
    - ntdsutil and command_3
    - command_4 and config_sam
    - object_lsass_dmp
    - object_lsass_exe and program
---
title: The name of an attack tool (daily)
id: sign-offensive-tool-daily
level: informational
sign: offensive_tool.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re: '\b(nmap|tcpdump|wireshark|tshark|psexec\w*|anydesk|teamviewer|netcat|ncat|socat)\b'
  condition: selection
---
title: The name of an attack tool (unusual)
id: sign-offensive-tool-unusual
level: low
sign: offensive_tool.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    - CommandEnds|re: &selection
        - '\b(masscan|zmap|nikto|sqlmap|gobuster|dirb|ffuf|wpscan|nuclei|hydra|hashcat|adfind|nbtscan|netscan)\b'
        - '\b(advanced_(ip|port)_scanner|nircmd|nsudo\w*|processhacker|pchunter\w*|gmer|enum4linux|smbmap)\b'
        - '\b(pingcastle|adidnsdump|adrecon|snaffler|adexplorer\w*|dsinternals|aadinternals|proxychains\d?)\b'
        - '\b(rclone|megacmd)\b'
        - '\bpspy\d*'
    - Program|re: *selection
    - Object|re: *selection
  condition: selection
---
title: The name of an attack tool (damning)
id: sign-offensive-tool-damning
level: medium
sign: offensive_tool.damning
says: used the name of an attack tool
logsource: {product: wazuh-triage}
detection:
  selection:
    - CommandEnds|re: &selection
        - '\b(\w*mimikatz\w*|mimi(lib|drv|penguin|kittenz)|\w*katz|rubeus|kekeo|lazagne)\b'
        - '\b(\w*(sharp|blood|azure|soap)hound|sharp(up|view|dump|dpapi|chrome|wmi|roast|rdp|sc|move|ersist))\b'
        - '\b(seatbelt|certipy|powersploit|powerview|powerup|powercat|nishang|winpwn|(win|lin)peas\w*)\b'
        - '\b(linenum\.sh|linux-exploit-suggester|meterpreter|metasploit|msfvenom|msfconsole|cobalt ?strike)\b'
        - '\b(brute ?ratel|poshc2|koadic|impacket|secretsdump|(wmi|smb|at|dcom)exec|ntlmrelayx|crackmapexec)\b'
        - '\b(netexec|evil-winrm|kerbrute|inveigh|responder\.py|petitpotam|printspoofer\w*)\b'
        - '\b(\w*(juicy|rotten|sweet|god|rogue)potato\w*|uacme|\w*pwdump\w*|gsecdump|fgdump|nanodump\w*)\b'
        - '\b(dumpert|xmrig|minerd|stratum\+tcp|diamorphine|webbrowserpassview)\b'
        - '\binvoke-(shellcode|dllinjection|reflectivepeinjection|ninjacopy|tokenmanipulation|obfuscation|psinject|userhunter)\b'
        - '\b(invoke-(sharefinder|allchecks|thehash|portscan|phant0m|psexec)|\w*passwordspray\w*)\b'
    - Program|re: *selection
    - Parent|re: *selection
    - Object|re: *selection
    - Action|re: *selection
  condition: selection
---
title: Malware named by a security product (daily)
id: sign-malware-daily
level: informational
sign: malware.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Action|re: '\b(pua|pup|adware|eicar|potentially unwanted|riskware|tracking cookie|heuristic|recon)\b'
  condition: selection
---
title: Malware named by a security product (unusual)
id: sign-malware-unusual
level: low
sign: malware.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Action|re:
      - '\b(trojan\w*|troj|virus|worm|malware|malicious|dropper|downloader|exploit|phish\w*|\w*miner)\b'
      - '\b(crypto currency|spyware|unauthorized access|tor|anonymi[sz]\w+|impossible travel)\b'
      - '\bleaked credentials\b'
  condition: selection
---
title: Malware named by a security product (damning)
id: sign-malware-damning
level: medium
sign: malware.damning
says: set off a malware warning
logsource: {product: wazuh-triage}
detection:
  selection:
    Action|re:
      - '\b(ransom\w*|backdoor|rootkit|trojaned|web ?shell|hack ?tool|keylogger|\w*stealer|botnet|beacon)\b'
      - '\b(command and control|c2|cnc|c&c|\w*exfiltration)\b'
  condition: selection
---
title: A download (daily)
id: sign-download-daily
level: informational
sign: download.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand: '\b(%fetch%|git clone|bitsadmin|net\.webclient|%remote%)\b'
  condition: selection
---
title: A download (unusual)
id: sign-download-unusual
level: low
sign: download.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\bdownload(file|data|string)\w*'
      - '\b(msxml2\.\w*xmlhttp|winhttprequest|urlretrieve|urlopen|internetexplorer\.application|pastebin\.com)\b'
      - '\b(raw\.githubusercontent\.com|gist\.github\w*|transfer\.sh|cdn\.discordapp\.com)\b'
      - '\.onion\b'
  bitsadmin:
    CommandEnds|re: '\bbitsadmin\b'
  transfer_addfile:
    CommandEnds|re: '[/-](transfer|addfile)\b'
  fetch:
    CommandEnds|re|expand: '\b%fetch%\b'
  command_2:
    CommandEnds|re|expand:
      - '://\d+\.\d+\.\d+\.\d+|/%scratch%/|\x25temp\x25'
      - '\benv:temp\b'
      - '\.%script%\b'
  filter_has_127:
    CommandEnds|re:
      - '://127\.0\.0\.1\b'
      - '\blocalhost\b'
  condition:
    - command
    - bitsadmin and transfer_addfile
    - fetch and command_2 and not filter_has_127
---
title: A download (damning)
id: sign-download-damning
level: medium
sign: download.damning
says: downloaded a file with a system program
tags: [attack.command-and-control]
logsource: {product: wazuh-triage}
detection:
  certutil:
    CommandEnds|re: '\bcertutil\b'
  urlcache_verifyctl:
    CommandEnds|re: '[/-](urlcache|verifyctl)\b'
  remote:
    CommandEnds|re|expand: '\b%remote%\b'
  mpcmdrun:
    CommandEnds|re: '\bmpcmdrun\b'
  downloadfile:
    CommandEnds|re: ' -downloadfile\b'
  command:
    CommandEnds|re: '\b(desktopimgdownldr|certreq|esentutl|extrac32|finger|imewdbld|makecab|replace)\b'
  https:
    CommandEnds|re:
      - '\bhttps?://'
      - '\bdavwwwroot\b'
  filter_command:
    CommandEnds|re|expand: '\b(%interpreter%|powershell|sed|curl|wget)\b'
  condition:
    - certutil and urlcache_verifyctl and remote
    - mpcmdrun and downloadfile
    - command and https and not filter_command
---
title: Downloading and running code (unusual)
id: sign-download-and-run-unusual
level: low
sign: download_and_run.unusual
logsource: {product: wazuh-triage}
detection:
  fetch:
    CommandEnds|re|expand: '\b%fetch%\b'
  command:
    CommandEnds|re|expand:
      - '(\| ?(sudo )?(/usr)?(/bin/)?%shell%|\| ?%interpreter%)\b'
      - '\b(chmod (\+x|[au]\+x|7\d\d)|start-process)\b'
  msiexec:
    CommandEnds|re: '\bmsiexec\b'
  https:
    CommandEnds|re: '\bhttps?://'
  shell_fetch:
    CommandEnds|re|expand: '\b%shell% (-c )?[<$]\(%fetch%\b'
  condition:
    - fetch and command
    - msiexec and https
    - shell_fetch
---
title: Downloading and running code (damning)
id: sign-download-and-run-damning
level: medium
sign: download_and_run.damning
says: downloaded code and ran it
tags: [attack.execution]
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re: '\b(iex|invoke-expression|assembly\]::load)\b'
  command_2:
    CommandEnds|re|expand:
      - '\bdownload(string|data)\w*'
      - '\b(%fetch%|net\.webclient|xmlhttp)\b'
  command_3:
    CommandEnds|re|expand: '\b(%script_host%|wmic|pubprn\w*|syncappvpublishingserver)\b'
  command_4:
    CommandEnds|re:
      - '\bhttps?://'
      - '\b(script:http\w*|davwwwroot)\b'
  filter_command:
    CommandEnds|re: '\b(davsetcookie|fileprotocolhandler|schemas\.microsoft\.com)\b'
  fetch:
    CommandEnds|re|expand: '\b%fetch%\b'
  scratch:
    CommandEnds|re|expand: '://\d+\.\d+\.\d+\.\d+|/%scratch%/'
  bin_shell:
    CommandEnds|re|expand:
      - '\| ?(/bin/)?%shell%\b'
      - '\bchmod (\+x|[au]\+x|7\d\d)\b'
  exec:
    CommandEnds|re: '\b(exec\(|eval\()'
  command_5:
    CommandEnds|re: '\b(urlopen|requests\.get|file_get_contents\(http)\b'
  bitsadmin:
    CommandEnds|re: '\bbitsadmin\b'
  setnotifycmdline:
    CommandEnds|re: '\bsetnotifycmdline\b'
  condition:
    - command and command_2
    - command_3 and command_4 and not filter_command
    - fetch and scratch and bin_shell
    - exec and command_5
    - bitsadmin and setnotifycmdline
---
title: An encoded or disguised command (daily)
id: sign-obfuscation-daily
level: informational
sign: obfuscation.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re: '\b(base64|tobase64string|invoke-expression|iex|eval|xxd|uudecode|openssl enc)\b'
  condition: selection
---
title: An encoded or disguised command (unusual)
id: sign-obfuscation-unusual
level: low
sign: obfuscation.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '[ ][/-]e[a-z]* [a-z0-9+/]{24}|\$\{ifs\}'
      - '\b(frombase64string|b64decode|base64_decode|base64 (-d|--decode)|xxd -r|(gzip|deflate)stream)\b'
      - '\b(certutil [/-](f [/-])?(de|en)code\w*|fromcharcode|strreverse)\b'
      - ' -bxor\b'
  raw_command:
    RawCommand|re: '[a-z0-9+]{60}[a-z0-9+/]{8}=|\[char\] ?\(?\d+.{0,4}\[char\]|(\\x[0-9a-f]{2}){6}|%\w+:~-?\d+.\d+%%'
  condition:
    - command
    - raw_command
---
title: An encoded or disguised command (damning)
id: sign-obfuscation-damning
level: medium
sign: obfuscation.damning
says: ran a disguised command
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  base64_decode:
    CommandEnds|re: '\b(base64 (-d|--decode)|xxd -r)\b'
  bin_shell:
    CommandEnds|re|expand: '(\| ?(/bin/)?%shell%|\| ?%interpreter%)\b'
  command:
    CommandEnds|re:
      - '\b(frombase64string|b64decode|base64_decode)\b'
      - ' -bxor\b'
  command_2:
    CommandEnds|re:
      - '\b(iex|invoke-expression|assembly\]::load)\b'
      - '\b(exec\(|eval\()'
  raw_command:
    RawCommand|re:
      - '[a-z]\^[a-z]{1,2}\^[a-z]{1,2}\^|[a-z]`[a-z]{1,2}`[a-z]{1,2}`|([\x27"][a-z-]{1,4}[\x27"] ?\+ ?){3}'
      - '((\{\d\d?\}){3}. ?-f|\$(shellid|pshome|env:comspec)\[\d)\b'
  powershell:
    CommandEnds|re: '\b(powershell|pwsh)\b'
  argument:
    CommandEnds|re: '[ ][/-]e[a-z]* [a-z0-9+/]{24}'
  sta:
    CommandEnds|re: ' (-w[a-z]* (h[a-z]*|1)|-sta)\b'
  condition:
    - base64_decode and bin_shell
    - command and command_2
    - raw_command
    - powershell and argument and sta
---
title: A command that hides itself (daily)
id: sign-hidden-run-daily
level: informational
sign: hidden_run.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re:
      - ' (-nop[a-z]*|-noni[a-z]*)'
      - ' (-e[a-z]* (bypass|unrestricted)|--no-check-certificate|--insecure)\b'
      - '\b(set-executionpolicy|nohup|setsid|disown|unblock-file|start /(b|min))\b'
  condition: selection
---
title: A command that hides itself (unusual)
id: sign-hidden-run-unusual
level: low
sign: hidden_run.unusual
logsource: {product: wazuh-triage}
detection:
  hidden_hid:
    CommandEnds|re: ' -w[a-z]* (hidden|hid|h|1)\b'
  command:
    CommandEnds|re: '\b(powershell|pwsh|start-process)\b'
  attrib:
    CommandEnds|re: '\battrib\b'
  argument:
    CommandEnds|re: '\+[hs]'
  powershell:
    CommandEnds|re: '\bpowershell\b'
  argument_2:
    CommandEnds|re: ' -v[a-z]* 2\b'
  command_2:
    CommandEnds|re:
      - '\b(chattr [+-][ia]|touch -[amc]*[rt])'
      - '\b(servercertificatevalidationcallback|conhost --headless|exec -a|timestomp|zone\.identifier)\b'
      - '\.(creation|lastwrite|lastaccess)time ?=|/(tmp|shm)/\.[a-w]\w*'
      - '\.(txt|log|jpg|png):\w+\.\w+\b'
  condition:
    - hidden_hid and command
    - attrib and argument
    - powershell and argument_2
    - command_2
---
title: A command that hides itself (damning)
id: sign-hidden-run-damning
level: medium
sign: hidden_run.damning
says: ran a command that hides itself
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  nop:
    CommandEnds|re: ' -nop[a-z]*'
  hidden:
    CommandEnds|re: ' -w[a-z]* (hidden|1)\b'
  command:
    CommandEnds|re:
      - ' (-e|-enc|-sta)\b'
      - '\biex\b'
  command_2:
    CommandEnds|re:
      - '\b(specialaccounts/userlist|memfd_create)\b'
      - '\bmount (-o bind|--bind|-b) \S+ /proc/\d+'
  condition:
    - nop and hidden and command
    - command_2
---
title: Code run through a trusted program (daily)
id: sign-proxy-execution-daily
level: informational
sign: proxy_execution.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand:
      - '\b(%script_host%|msiexec|forfiles|add-type|csc|wmic)\b'
      - '\b%interpreter% -[cer]'
  condition: selection
---
title: Code run through a trusted program (unusual)
id: sign-proxy-execution-unusual
level: low
sign: proxy_execution.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(mshta|cmstp|msxsl|mavinject\w*|odbcconf|pcalua|scriptrunner|presentationhost|infdefaultinstall)\b'
      - '\b(xwizard|microsoft\.workflow\.compiler|syncappvpublishingserver|register-cimprovider|ieexec)\b'
      - '\b(wuauclt /updatedeploymentprovider|process call create|xp_cmdshell|netsh add helper)\b'
      - '\breflection\.assembly\]::load\('
      - '[ ]/e:(jscript|vbscript)\b'
  rundll32:
    CommandEnds|re: '\brundll32\b'
  command_2:
    CommandEnds|re:
      - '\b(shellexec_rundll|launchinfsection|setupinfobjectinstallaction|registerocx|routethecall)\b'
      - '\b(launchapplication|openurl|fileprotocolhandler|installhinfsection)\b'
      - '[,] ?#\d+'
  script_host:
    CommandEnds|re|expand: '\b(%script_host%|control)\b'
  command_3:
    CommandEnds|re|expand: '/%scratch%/|/appdata/|/downloads/|/desktop/|\x25temp\x25|\x25appdata\x25'
  command_4:
    CommandEnds|re: '\b(installutil|regasm|regsvcs)\b'
  logtoconsole:
    CommandEnds|re:
      - '[ ]/u\b'
      - '\blogtoconsole=false\b'
  msbuild:
    CommandEnds|re: '\bmsbuild\b'
  xml_txt:
    CommandEnds|re: '\.(xml|txt|csproj)\b'
  filter_visual_studio:
    CommandEnds|re: '\bvisual studio\b'
  hh:
    CommandEnds|re: '\bhh\b'
  chm:
    CommandEnds|re: '\.chm\b'
  action_5156:
    Action|re: '^(3|5156)$'
  program_script_host:
    Program|re|expand: '/%script_host%$|/(msbuild|installutil|regasm|notepad)$'
  echo:
    CommandEnds|re: '\b(echo|printf)\b'
  bin_ba:
    CommandEnds|re: '\| ?(/bin/)?(ba)?sh$'
  rundll32_regsvr32:
    CommandEnds|re: '^\S*(rundll32|regsvr32|regasm)$'
  raw:
    RawCommand|re: '\b\w\b'
  condition:
    - command
    - rundll32 and command_2
    - script_host and command_3
    - command_4 and logtoconsole
    - msbuild and xml_txt and not filter_visual_studio
    - hh and chm
    - action_5156 and program_script_host
    - echo and bin_ba
    - rundll32_regsvr32 and raw
---
title: Code run through a trusted program (damning)
id: sign-proxy-execution-damning
level: medium
sign: proxy_execution.damning
says: ran code through a trusted system program
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  mshta:
    CommandEnds|re: '\b(mshta|rundll32)\b'
  command:
    CommandEnds|re:
      - '\b(javascript:|vbscript:)'
      - '\brunhtmlapplication\b'
  regsvr32:
    CommandEnds|re: '\bregsvr32\b'
  scrobj:
    CommandEnds|re:
      - '\bscrobj\b'
      - '\.sct\b'
  wmic:
    CommandEnds|re: '\bwmic\b'
  xsl:
    CommandEnds|re: '\.xsl\b'
  command_2:
    CommandEnds|re:
      - '\b(injectrunning|createremotethread|writeprocessmemory|virtualalloc\w*|getdelegateforfunctionpointer)\b'
      - '\bqueueuserapc\b'
  condition:
    - mshta and command
    - regsvr32 and scrobj
    - wmic and xsl
    - command_2
---
title: Something set to run again (daily)
id: sign-persistence-daily
level: informational
sign: persistence.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(schtasks|crontab|systemctl (enable|daemon-reload)|update-rc\.d|chkconfig|sc config)\b'
      - '\b(\w+-scheduledtask\w*|modprobe)\b'
  object:
    Object|re: '/currentcontrolset/services/|/system32/tasks/|/systemd/system/|/etc/init\.d/'
  action:
    Action|re: '\b(7045|4697|4698|4702)\b'
  condition:
    - command
    - object
    - action
---
title: Something set to run again (unusual)
id: sign-persistence-unusual
level: low
sign: persistence.unusual
logsource: {product: wazuh-triage}
detection:
  schtasks:
    CommandEnds|re: '\bschtasks\b'
  create_change:
    CommandEnds|re: '[ ][/-](create|change)\b'
  command:
    CommandEnds|re|expand:
      - '\b(sc (\S+ )?create|new-service|register-scheduledtask|insmod|systemd-run|crontab /\w+)\b'
      - '\b(sc (\S+ )?(failure|sdset)|sdbinst)\b'
      - '\bbinpath ?='
      - '(%run%at (\d+:\d\d|now)|\| ?crontab|@reboot)\b'
  reg_write:
    CommandEnds|re|expand: '\b%reg_write%\b'
  command_2:
    CommandEnds|re:
      - '\b(currentversion/(policies/explorer/)?run\w*|winlogon|active setup|inprocserver32|servicedll)\b'
      - '\b(imagepath|control panel/desktop|print/monitors|timeproviders|office test|shell folders)\b'
      - '\bcommand processor\b'
  file_write:
    CommandEnds|re|expand: '\b%file_write%\b'
  command_3:
    CommandEnds|re:
      - '/etc/cron\S*|/etc/profile\S*|/systemd/(system|user)/|/etc/init\.d/|/etc/pam\.d/'
      - '(/spool/cron|/rc\.local|\.(bashrc|bash_profile|profile|zshrc)|\.config/autostart)\b'
      - '\b(authorized_keys|programs/startup|profile\.ps1)\b'
  object:
    Object|re:
      - '\b(currentversion/(policies/explorer/)?run(once)?|authorized_keys2?|winlogon/(shell|userinit))\b'
      - '\bprograms/startup/'
      - '/etc/cron\S*|/spool/cron/|/etc/pam\.d/'
      - '(/rc\.local|/\.(bashrc|bash_profile))\b'
  action_5861:
    Action|re: '\b5861\b'
  condition:
    - schtasks and create_change
    - command
    - reg_write and command_2
    - file_write and command_3
    - object
    - action_5861
---
title: Something set to run again (damning)
id: sign-persistence-damning
level: medium
sign: persistence.damning
says: set something to run again by itself
tags: [attack.persistence]
logsource: {product: wazuh-triage}
detection:
  command:
    - CommandEnds|re: &command
        - '\b((commandline|activescript)eventconsumer|ld\.so\.preload|appinit_dlls|appcertdlls)\b'
        - '\b(userinitmprlogonscript|silentprocessexit)\b'
        - '(__eventfilter|__filtertoconsumerbinding)\b'
    - Object|re: *command
  image_file:
    - CommandEnds|re: &image_file '\bimage file execution options\b'
    - Object|re: *image_file
  command_2:
    - CommandEnds|re: &command_2 '\b(debugger|sethc|utilman)\b'
    - Object|re: *command_2
  command_3:
    CommandEnds|re: '\b(copy|move|takeown|icacls|mklink|copy-item)\b'
  command_4:
    CommandEnds|re: '\b(sethc|utilman|osk|narrator|magnify|displayswitch)\b'
  reg_write:
    CommandEnds|re|expand: '\b%reg_write%\b'
  security_notification:
    CommandEnds|re: '\b(security|notification|authentication) packages\b'
  command_5:
    CommandEnds|re:
      - '\b(schtasks|sc (\S+ )?(create|config)|crontab|currentversion/run\w*|new-service)\b'
      - '/etc/cron\S*'
  command_6:
    CommandEnds|re:
      - ' (-enc|-w[a-z]* hidden)\b'
      - '\b(iex|mshta|regsvr32|users/public)\b'
      - '(/dev/tcp|/dev/shm|\| ?(ba)?sh)\b'
      - '%comspec%'
  filter_query_delete:
    CommandEnds|re: '[ ]/(query|delete)\b'
  action_7045:
    Action|re: '\b(7045|4697)\b'
  command_7:
    - CommandEnds|re: &command_7
        - '%comspec%|/pipe/'
        - '\bcmd /[ckq]'
        - '\b(powershell|rundll32)\b'
    - Program|re: *command_7
  condition:
    - command
    - image_file and command_2
    - command_3 and command_4
    - reg_write and security_notification
    - command_5 and command_6 and not filter_query_delete
    - action_7045 and command_7
---
title: A change to an account or its rights (daily)
id: sign-account-change-daily
level: informational
sign: account_change.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re|expand:
      - '\b(useradd|adduser|usermod|userdel|groupadd|gpasswd|chage|chown|icacls|setfacl|visudo)\b'
      - '\b((new|set|enable|unlock)-(ad|local)(user|account\w*)|add-(ad|local)groupmember|dsadd|dsmod)\b'
      - '%run%passwd\b'
  action:
    Action|re: '\b(4720|4722|4724|4728|4732|4738|4756|4741)\b'
  action_create:
    Action|re|expand: '\b(%create%|%change%)\b'
  action_2:
    Action|re: '\b(user|member|group|password|account)\b'
  condition:
    - command
    - action
    - action_create and action_2
---
title: A change to an account or its rights (unusual)
id: sign-account-change-unusual
level: low
sign: account_change.unusual
logsource: {product: wazuh-triage}
detection:
  net1_user:
    CommandEnds|re: '\bnet1? (user|group|localgroup)\b'
  add_active:
    CommandEnds|re: '[ ]/(add?|active:y\w*|del\w*)\b'
  command:
    CommandEnds|re:
      - '\b(chpasswd|passwd (-d|root)|takeown|dsacls|net1? accounts /\w+|everyone:\S*f)\b'
      - '\bsetspn -[as]'
      - ' --password-never\w*\b'
  command_2:
    CommandEnds|re: '\b(usermod|gpasswd|adduser|useradd|add-(ad|local)groupmember)\b'
  admins:
    CommandEnds|re|expand:
      - '[ ,]%admins%\b'
      - ' -a?g (root|docker)\b'
  action:
    Action|re|expand: '\b(4728|4732|4756|%create%)\b'
  object:
    Object|re|expand: '\b(%admins%|\w*admin\w*|owner)\b'
  file_write:
    CommandEnds|re|expand: '\b%file_write%\b'
  etc_sudoers:
    CommandEnds|re: '/etc/sudoers\S*'
  action_2:
    Action|re: '\b(4765|4766|4794|4706)\b'
  condition:
    - net1_user and add_active
    - command
    - command_2 and admins
    - action and object
    - file_write and etc_sudoers
    - action_2
---
title: A change to an account or its rights (damning)
id: sign-account-change-damning
level: medium
sign: account_change.damning
says: gave an account more rights
tags: [attack.persistence]
logsource: {product: wazuh-triage}
detection:
  net1_group:
    CommandEnds|re: '\bnet1? (group|localgroup)\b'
  admins:
    CommandEnds|re|expand: '\b%admins%\b'
  add:
    CommandEnds|re: '[ ]/add?\b'
  useradd:
    CommandEnds|re: '\b(useradd|usermod)\b'
  uid:
    CommandEnds|re: ' (-(u|-uid) 0|-ou 0)\b'
  command:
    CommandEnds|re:
      - '(> ?/etc/(passwd|shadow|sudoers)|!tty_tickets)\b'
      - '\b(tee (-a )?/etc/(passwd|shadow)|nopasswd: ?all|timestamp_timeout=-1)\b'
  command_2:
    - CommandEnds|re: &command_2 '\b(sidhistory|msds-allowedtoactonbehalfofotheridentity|dsrmadminlogonbehavior|dcshadow)\b'
    - Object|re: *command_2
  condition:
    - net1_group and admins and add
    - useradd and uid
    - command
    - command_2
---
title: Reaching for higher privileges (daily)
id: sign-privilege-escalation-daily
level: informational
sign: privilege_escalation.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand:
      - '\b(runas|sudo (-[is]|su|bash)|chmod [0-7]?777|chroot)\b'
      - '%run%(su|pkexec|doas)\b'
  condition: selection
---
title: Reaching for higher privileges (unusual)
id: sign-privilege-escalation-unusual
level: low
sign: privilege_escalation.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(chmod (-r )?([ugoa]*\+[rwx]*s|[467][0-7]{3})|setcap|sudo -l|getcap -r|docker\.sock|nsenter)\b'
      - '\b(alwaysinstallelevated|sedebugprivilege|fodhelper|computerdefaults|wsreset|sdclt)\b'
      - ' (-perm [/-]?(0?[246]000|[ug]=s)|--privileged)\b'
      - '\bld_preload='
      - '([ ]/savecred|[ ]/netonly)\b'
      - ' -v /:/\w*'
  psexec:
    CommandEnds|re: '\bpsexec\w*\b'
  argument:
    CommandEnds|re: ' -s\b'
  condition:
    - command
    - psexec and argument
---
title: Reaching for higher privileges (damning)
id: sign-privilege-escalation-damning
level: medium
sign: privilege_escalation.damning
says: tried to gain higher privileges
tags: [attack.privilege-escalation]
logsource: {product: wazuh-triage}
detection:
  command:
    - CommandEnds|re: &command
        - '\b((ms-settings|mscfile|exefile|folder)/shell/(open|runas)/command|release_agent|cap_setuid)\b'
        - '\b(getsystem|\w*bypassuac\w*|\w*uacbypass\w*|sudo -u ?#-1|setuid\(0\)|pty\.spawn)\b'
        - ' --checkpoint-action=exec\b'
    - Object|re: *command
  parent_fodhelper_computerdefault:
    Parent|re: '/(fodhelper|computerdefaults|wsreset|sdclt|eventvwr|cmstp|slui|changepk)$'
  program_shell:
    Program|re|expand: '/%shell%$|/%script_host%$'
  raw:
    RawCommand|re: '.'
  account:
    Account: [www-data, apache, nginx, httpd, wwwrun, tomcat, mysql, postgres, redis, nobody, daemon]
  object_root:
    Object|re: '^root$'
  nsenter:
    CommandEnds|re: '\bnsenter\b'
  target:
    CommandEnds|re: ' (-t 1|--target 1)\b'
  chmod_shell:
    CommandEnds|re|expand:
      - '\bchmod ([ugoa]*\+[rwx]*s|[46][0-7]{3}) \S*/(%shell%|%scratch%)\b'
      - '\becho \S+ > ?//\./pipe/'
  condition:
    - command
    - parent_fodhelper_computerdefault and program_shell
    - raw and account and object_root
    - nsenter and target
    - chmod_shell
---
title: Listing accounts, trusts or security tools (daily)
id: sign-domain-discovery-daily
level: informational
sign: domain_discovery.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(net1? (user|localgroup|share|session|accounts)|get-ad(user|computer|group\w*))\b'
      - '\b(get-local(user|group\w*)|gpresult|get-smbshare|smbstatus|quser|qwinsta|query (user|session))\b'
      - '\b(ldapsearch|getent|lastlog|dsquery|nltest|get-mpcomputerstatus)\b'
  action_list_describe:
    Action|re: '\b(list|describe|get) (users|roles|buckets|secrets|caller identity|access keys)\b'
  condition:
    - command
    - action_list_describe
---
title: Listing accounts, trusts or security tools (unusual)
id: sign-domain-discovery-unusual
level: low
sign: domain_discovery.unusual
logsource: {product: wazuh-triage}
detection:
  net1_user:
    CommandEnds|re: '\bnet1? (user|group|accounts|view|time)\b'
  do:
    CommandEnds|re: '[ ]/do[a-z]*'
  net1_group:
    CommandEnds|re: '\b(net1? (group|localgroup)|get-(ad|local)groupmember)\b'
  admins:
    CommandEnds|re|expand: '\b%admins%\b'
  command:
    CommandEnds|re:
      - '\b(net1? view|whoami [/-](all|priv|groups)|adsisearcher|directorysearcher|get-ad(trust|forest))\b'
      - '\b(netdom query|csvde|ldifde|antivirusproduct|securitycenter2|wmic (useraccount|group|ntdomain)|fltmc)\b'
      - '\b(auditpol /get|(cat|less|grep) /etc/sudoers|auth can-i|get secrets)\b'
      - '\b(setspn (-t \S+ )?-[qf]|get-ad\w+ -filter \*|ldap://)'
  nltest:
    CommandEnds|re: '\bnltest\b'
  command_2:
    CommandEnds|re: '\b(domain_trusts|dclist|all_trusts|trusted_domains)\b'
  command_3:
    CommandEnds|re: '\b(findstr|grep|egrep|select-string|sc query)\b'
  command_4:
    CommandEnds|re|expand: '\b(%guard%|defender|virus)\b'
  action_get_account:
    Action|re: '\b(get account authorization details|get credential report)\b'
  condition:
    - net1_user and do
    - net1_group and admins
    - command
    - nltest and command_2
    - command_3 and command_4
    - action_get_account
---
title: Listing accounts, trusts or security tools (damning)
id: sign-domain-discovery-damning
level: medium
sign: domain_discovery.damning
says: searched the domain for accounts to attack
tags: [attack.discovery]
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re:
      - '\bget-(net|domain)(user|computer|group\w*|session|loggedon|share|gpo\w*|trust\w*|controller|spnticket)\b'
      - '\b(find-(localadminaccess|domainshare|domainuserlocation)|admincount=1|trustdmp)\b'
      - '\b1\.2\.840\.113556\.1\.4\.803:=(4194304|524288)\b'
      - '\bserviceprincipalname=\*'
  condition: selection
---
title: A survey of the machine or its network (daily)
id: sign-host-discovery-daily
level: informational
sign: host_discovery.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand:
      - '\b(whoami|hostname|systeminfo|ipconfig|ifconfig|netstat|tasklist|nslookup|nbtstat|uname|lsof|lsmod)\b'
      - '\b(lscpu|driverquery|getmac|tracert|traceroute|route print|reg query|sc query\w*|netsh \w+ show)\b'
      - '\b(ip (a|addr|route|neigh)|get-(process|service|computerinfo|nettcpconnection|wmiobject|ciminstance))\b'
      - '\bwmic (os|qfe|process|product|service|computersystem|logicaldisk)\b'
      - '(%run%(id|w|who|ps|ss|arp|env|last|ping|ver|tree)|/etc/\w+-release|/proc/version)\b'
  condition: selection
---
title: A survey of the machine or its network (unusual)
id: sign-host-discovery-unusual
level: low
sign: host_discovery.unusual
logsource: {product: wazuh-triage}
detection:
  whoami:
    CommandEnds|re|expand:
      - '\bwhoami\b'
      - '%run%id\b'
  command:
    CommandEnds|re: '\b(systeminfo|uname|hostname|ipconfig|ifconfig|netstat|tasklist|net1? user)\b'
  argument:
    CommandEnds|re: '[ ]/s\b'
  dir:
    CommandEnds|re: '\b(dir|where)\b'
  docx_xlsx:
    CommandEnds|re: '\*\.(docx?|xlsx?|pdf|pem|pfx|key|rdp)\b'
  command_2:
    CommandEnds|re:
      - '\b(nmap|masscan|arp-scan|fping|nc -\w*z\w*|ifconfig\.me|ipinfo\.io|icanhazip|ipify)\b'
      - '\b(1\.\.25[45]|seq 1 25[45])'
  program_whoami:
    Program|re: '/whoami$'
  condition:
    - whoami and command
    - argument and dir and docx_xlsx
    - command_2
    - program_whoami
---
title: A command on another machine (daily)
id: sign-remote-execution-daily
level: informational
sign: remote_execution.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re|expand:
      - '%run%(ssh|scp|sftp|mstsc)\b'
      - '\b(net1? use|enter-pssession|new-pssession|(docker|kubectl) exec|smbclient)\b'
      - '\bansible\S*'
  program_wsmprovhost_winrshost:
    - Program|re: &program_wsmprovhost_winrshost '/(wsmprovhost|winrshost)$'
    - Parent|re: *program_wsmprovhost_winrshost
  action:
    Action|re: '\b(send command|start session|run command)\b'
  condition:
    - command
    - program_wsmprovhost_winrshost
    - action
---
title: A command on another machine (unusual)
id: sign-remote-execution-unusual
level: low
sign: remote_execution.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    - CommandEnds|re: &command '\b(psexe\w+|paexec\w*|remcom\w*|winexe\w*)\b'
    - Program|re: *command
    - Parent|re: *command
    - Object|re: *command
  command_2:
    CommandEnds|re:
      - '\b(winrs|sshpass|enable-psremoting|winrm (quickconfig|qc|invoke)|fdenytsconnections)\b'
      - '\b((sc|at|reg \w+) //\w+|cmd /q /c)\b'
      - '[ ]/node:|[ ]/shadow:'
  admin_ipc:
    - CommandEnds|re: &admin_ipc '//[\w.-]+/(admin|c|ipc)\$'
    - Object|re: *admin_ipc
  invoke_command:
    CommandEnds|re: '\b(invoke-(command|wmimethod|cimmethod)|icm)\b'
  command_3:
    CommandEnds|re: ' (-computer\w*|-session|-cn)\b'
  schtasks:
    CommandEnds|re: '\bschtasks\b'
  argument:
    CommandEnds|re: '[ ]/s \S+'
  create_run:
    CommandEnds|re: '[ ]/(create|run)\b'
  condition:
    - command
    - command_2
    - admin_ipc
    - invoke_command and command_3
    - schtasks and argument and create_run
---
title: A command on another machine (damning)
id: sign-remote-execution-damning
level: medium
sign: remote_execution.damning
says: ran a command remotely
tags: [attack.lateral-movement]
logsource: {product: wazuh-triage}
detection:
  node:
    CommandEnds|re: '[ ]/node:'
  call_create:
    CommandEnds|re: '\bcall create\b'
  command:
    CommandEnds|re:
      - '\b(sc //\S+ (create|config)|mmc20\.application|executeshellcommand|9ba05972-f6a8|tscon \d+ /dest)\b'
      - '\bdisablerestrictedadmin\b'
      - '//127\.0\.0\.1/(admin|c)\$/__'
  cmd:
    CommandEnds|re: '\bcmd /q /c\b'
  argument:
    CommandEnds|re: '\b2>&1\b'
  localhost:
    CommandEnds|re: '//(127\.0\.0\.1|localhost)/'
  condition:
    - node and call_create
    - command
    - cmd and argument and localhost
---
title: A change to a security control (daily)
id: sign-defence-impairment-daily
level: informational
sign: defence_impairment.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(netsh (adv)?firewall|iptables|nft|ufw|firewall-cmd|new-netfirewallrule|taskkill)\b'
      - '\b((sc|net1?|systemctl) stop|auditctl|auditpol|set-mppreference|bcdedit)\b'
  action:
    Action|re: '\b(4719|4946|4947|4948|5007)\b'
  condition:
    - command
    - action
---
title: A change to a security control (unusual)
id: sign-defence-impairment-unusual
level: low
sign: defence_impairment.unusual
logsource: {product: wazuh-triage}
detection:
  halt:
    CommandEnds|re|expand: '\b%halt%\b'
  guard:
    CommandEnds|re|expand: '\b%guard%\b'
  filter_command:
    CommandEnds|re: '\b(grep|query|status|get-service)\b'
  command:
    CommandEnds|re:
      - '\bip6?tables (-f|--flush)$'
      - '\b(nft flush ruleset|ufw disable|setenforce 0|selinux=(disabled|permissive)|aa-(teardown|disable))\b'
      - '\b(auditpol /(set|remove|restore)|firewall add (rule|allowedprogram|portopening)|randomize_va_space)\b'
      - '\b(localaccounttokenfilterpolicy|logman (stop|delete|update)|auditctl -d)\b'
      - ' (-exclusion(path|process|extension)|-addstore (-f )?root)\b'
  reg_write:
    CommandEnds|re|expand: '\b%reg_write%\b'
  command_2:
    CommandEnds|re:
      - '\b(windows defender|enablelua|consentpromptbehavior\w*|scriptblocklogging|vbawarnings|accessvbom)\b'
      - '\b(enablefirewall|lmcompatibilitylevel|runasppl|disable\w+|userauthentication|services/eventlog)\b'
      - '\bsafeboot\b'
  object:
    Object|re:
      - '\bwindows defender/(exclusions|real-time protection/disable\w+|disable\w+)\b'
      - '(/enablelua|/minint)\b'
  command_3:
    CommandEnds|re:
      - '\b(wmi/autologger|policies/microsoft/(windows/(eventlog|powershell)|fve)|security center)\b'
      - '\b(smartscreen\w*|enablevirtualizationbasedsecurity|tamperprotection|internet settings/zonemap)\b'
      - '\b(cor_profiler|terminal server)\b'
      - '/lsa\b'
  command_4:
    CommandEnds|re: '\b(new-netqospolicy|netfirewallrule|nrptrule|drivers/etc/hosts)\b'
  guard_2:
    CommandEnds|re|expand: '\b(%guard%|security\.microsoft\.com)\b'
  command_5:
    CommandEnds|re: '\b(import-certificate|move-item|certmgr)\b'
  localmachine_currentuser:
    CommandEnds|re: '\b(localmachine|currentuser)/root\b'
  action:
    Action|re: '\b(5001|5010|5012)\b'
  condition:
    - halt and guard and not filter_command
    - command
    - reg_write and command_2
    - object
    - reg_write and command_3
    - command_4 and guard_2
    - command_5 and localmachine_currentuser
    - action
---
title: A change to a security control (damning)
id: sign-defence-impairment-damning
level: medium
sign: defence_impairment.damning
says: weakened a security control
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  set_mppreference:
    CommandEnds|re: '\bset-mppreference\b'
  disable_true:
    CommandEnds|re: ' (-disable\w+[ :](\$?true|1)|-drtm)\b'
  command:
    CommandEnds|re:
      - '\b(disableantispyware|amsiinitfailed|amsiutils|amsiscanbuffer|etweventwrite|\w*etwenabled)\b'
      - '\b(auditpol /clear|auditctl -e ?0|fltmc unload|sysmon\w* -u|opmode (mode=)?disable)\b'
      - '\b(netsh \w+ \w+ \w+ state off|testsigning on|nointegritychecks|control/minint|amsi/providers)\b'
      - ' -removedefinitions\b'
  auditpol:
    CommandEnds|re: '\bauditpol\b'
  success_failure:
    CommandEnds|re: '\b(success|failure):disable\b'
  disabled:
    CommandEnds|re: ' (-\w+ disabled?|-\w+defaultaction (allow|6))\b'
  set_netfirewallprofile:
    CommandEnds|re: '\bset-netfirewallprofile\b'
  enabled_false:
    CommandEnds|re: ' -enabled \$?false\b'
  wevtutil:
    CommandEnds|re: '\bwevtutil\b'
  nabled_false:
    CommandEnds|re: '[ ]/e(nabled)?:false\b'
  condition:
    - set_mppreference and disable_true
    - command
    - auditpol and success_failure
    - set_mppreference and disabled
    - set_netfirewallprofile and enabled_false
    - wevtutil and nabled_false
---
title: A change to system settings (daily)
id: sign-reconfiguration-daily
level: informational
sign: reconfiguration.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re|expand:
      - '\b(%reg_write%|reg (delete|load|restore)|remove-itemproperty|regedit /s|sysctl -w|setx)\b'
      - '\b(netsh \w+ (\w+ )?(set|add)|dism|enable-windowsoptionalfeature|new-smbshare|mount-diskimage|secedit)\b'
      - '\b(assoc|ftype|stop-service|set-service)\b'
  file_write:
    CommandEnds|re|expand: '\b%file_write%\b'
  etc:
    CommandEnds|re: '[ ]/etc/\w+\b'
  condition:
    - command
    - file_write and etc
---
title: A change to system settings (unusual)
id: sign-reconfiguration-unusual
level: low
sign: reconfiguration.unusual
logsource: {product: wazuh-triage}
detection:
  reg_write:
    CommandEnds|re|expand: '\b%reg_write%\b'
  command:
    CommandEnds|re:
      - '\b(currentversion/policies/(explorer|system)|office/.+/(security|addins))\b'
      - '(/shell/.+/command|/environment|/control/(session manager|securityproviders|print|networkprovider))\b'
      - '/clsid/'
  command_2:
    CommandEnds|re:
      - '> ?/etc/\w+\b'
      - '> ?\S*/rc\.d/'
      - '\bdrivers/etc/hosts\b'
  command_3:
    CommandEnds|re: '\b(echo|printf|add-content|cat)\b'
  command_4:
    CommandEnds|re:
      - '\bnet1? share \S+=\w:/?[ ]'
      - '\bcor_enable_profiling\b'
      - '/xlstart/|/word/startup/'
      - '[ ]//\./(physicaldrive\d|[a-z]:)\b'
  condition:
    - reg_write and command
    - command_2 and command_3
    - command_4
---
title: Destroying logs, backups or data (daily)
id: sign-destruction-daily
level: informational
sign: destruction.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand:
      - '\b(rm -\w*[rf]\w*|del /[fsq]|mkfs\S*)'
      - '\b(rmdir /s|remove-item|vssadmin|wbadmin|wevtutil)\b'
      - '%run%(dd|shutdown|reboot)\b'
  condition: selection
---
title: Destroying logs, backups or data (unusual)
id: sign-destruction-unusual
level: low
sign: destruction.unusual
logsource: {product: wazuh-triage}
detection:
  erase:
    CommandEnds|re|expand: '\b%erase%\b'
  command:
    CommandEnds|re:
      - '/var/log/'
      - '(\.evtx|/prefetch|\.(bak|vhdx?|bkf)|/var/(spool/)?mail)\b'
  filter_mtime:
    CommandEnds|re:
      - ' -mtime\b'
      - '\.gz\b'
  command_2:
    CommandEnds|re:
      - '\b(shred|sdelete\w*|cipher /w|history -c|resize shadowstorage|delete backup|drop database)\b'
      - '\b(manage-bde -(on|off)|of=/dev/(sd|nvme|vd)\w+|sysrq-trigger|clear-history)\b'
      - ' --vacuum-\w+\b'
      - '> ?/var/log/(syslog|messages|secure|auth\.log|[wb]tmp|lastlog|audit)\b'
  action_remove:
    Action|re|expand: '\b%remove%\b'
  action:
    Action|re: '\b(backups?|snapshots?|vault|recovery point|bucket|db (instance|cluster))\b'
  action_1102:
    Action|re: '\b(1102|schedule key deletion)\b'
  object_locked_encrypted:
    Object|re: '\.(locked|encrypted|crypt\w*)$'
  condition:
    - erase and command and not filter_mtime
    - command_2
    - action_remove and action
    - action_1102
    - object_locked_encrypted
---
title: Destroying logs, backups or data (damning)
id: sign-destruction-damning
level: medium
sign: destruction.damning
says: destroyed logs, backups or data
tags: [attack.impact]
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re:
      - '\b(wevtutil (cl|clear-log)|cleareventlog|nteventlog where \S+ cl|(clear|remove)-eventlog)\b'
      - '\b(delete shadows|shadowcopy delete|delete (catalog|systemstatebackup)|recoveryenabled no)\b'
      - '\b(ignoreallfailures|usn deletejournal|unset histfile|histfile=/dev/null|hist(file)?size=0)\b'
      - '\b(set \+o history|historysavestyle savenothing)\b'
      - ' --no-preserve-root\b'
  win32_shadowcopy:
    CommandEnds|re: '\bwin32_shadowcopy\b'
  delete:
    CommandEnds|re: '\b(delete|remove-\w+)\b'
  erase:
    CommandEnds|re|expand:
      - '\b%erase%\b'
      - '/dev/null\b'
  command_2:
    CommandEnds|re:
      - '(_history|/log/([wb]tmp|lastlog|auth\.log|secure|audit))\b'
      - '\b(consolehost_history|historysavepath)\b'
  filter_command:
    CommandEnds|re: '\b(grep|tail|find)\b'
  how__to:
    - CommandEnds|re: &how__to
        - '\b(how_?to|readme)\S{0,4}(decrypt|recover|restore)\w*'
        - '\bransom_?note\b'
    - Object|re: *how__to
  condition:
    - command
    - win32_shadowcopy and delete
    - erase and command_2 and not filter_command
    - how__to
---
title: A remote shell or tunnel (daily)
id: sign-tunnel-daily
level: informational
sign: tunnel.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    CommandEnds|re|expand:
      - '%run%(nc|ncat|netcat|socat|telnet)\b'
      - '\b(openssl s_client|port-forward)\b'
  condition: selection
---
title: A remote shell or tunnel (unusual)
id: sign-tunnel-unusual
level: low
sign: tunnel.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    - CommandEnds|re|expand: &command
        - '\b(ngrok|chisel|frpc|ligolo\w*|plink|iodine|dnscat\w*|cloudflared|sshuttle|gsocket|devtunnel)\b'
        - '%run%tor$'
    - Program|re|expand: *command
  auto_ssh:
    CommandEnds|re|expand: '%run%(auto)?ssh\b'
  argument:
    CommandEnds|re: ' -[a-z]*[rdl] ?\S*\d{4}'
  command_2:
    CommandEnds|re:
      - '\b(portproxy add|(nc|ncat|netcat) -\w*l\w*|tcp4?-listen|sockets\.tcp(client|listener)|http\.server)\b'
      - '\b(simplehttpserver|code tunnel)\b'
      - '\bconnect[ap]\w*='
      - '/dev/(tcp|udp)/'
  object_4444:
    Object|re:
      - '^(4444|1337|31337|6667|9050)$'
      - '^tcp.*:(4444|1337|31337|6667|9050)\b'
  condition:
    - command
    - auto_ssh and argument
    - command_2
    - object_4444
---
title: A remote shell or tunnel (damning)
id: sign-tunnel-damning
level: medium
sign: tunnel.damning
says: opened a remote shell
tags: [attack.command-and-control]
logsource: {product: wazuh-triage}
detection:
  dev_tcp:
    CommandEnds|re: '/dev/(tcp|udp)/'
  command:
    CommandEnds|re:
      - '\b((ba)?sh -i|0>&1)\b'
      - '<&\d\b'
      - '\bexec \d+'
  nc_ncat:
    CommandEnds|re|expand: '%run%(nc|ncat|netcat)\b'
  command_2:
    CommandEnds|re|expand:
      - ' -[ec] \S*%shell%\b'
      - '\b(mkfifo|mknod)\b'
      - '\| ?(/bin/)?%shell%\b'
  socat:
    CommandEnds|re: '\bsocat\b'
  exec:
    CommandEnds|re: '\b(exec:|system:)'
  command_3:
    CommandEnds|re: '\b(socket|fsockopen|tcpsocket)\b'
  command_4:
    CommandEnds|re:
      - '\b(dup2|subprocess\.call)\b'
      - '/bin/(ba)?sh\b'
  sockets_tcpclient:
    CommandEnds|re: '\bsockets\.tcpclient\b'
  getstream:
    CommandEnds|re: '\bgetstream\b'
  iex:
    CommandEnds|re: '\b(iex|invoke-expression)\b'
  condition:
    - dev_tcp and command
    - nc_ncat and command_2
    - socat and exec
    - command_3 and command_4
    - sockets_tcpclient and getstream and iex
---
title: Gathering or sending data (daily)
id: sign-exfiltration-daily
level: informational
sign: exfiltration.daily
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re|expand:
      - '%run%(tar|zip|7za?|rar|gzip|rsync|scp|ftp)\b'
      - '\b(compress-archive|makecab|robocopy|mysqldump|pg_dump\w*|s3 (cp|sync)|azcopy)\b'
  action:
    Action|re: '\b(download\w*|export\w*|anonymous link|sharing)\b'
  condition:
    - command
    - action
---
title: Gathering or sending data (unusual)
id: sign-exfiltration-unusual
level: low
sign: exfiltration.unusual
logsource: {product: wazuh-triage}
detection:
  rar_za:
    CommandEnds|re: '\b((rar|7za?|winrar) a|zip -\w+)\b'
  password:
    CommandEnds|re:
      - ' -h?p\S*'
      - ' --password\b'
  command:
    CommandEnds|re: '\b(tar|zip|7za?|rar|compress-archive|makecab)\b'
  command_2:
    CommandEnds|re|expand:
      - '/%scratch%/|\x25temp\x25'
      - '\benv:temp\b'
  command_3:
    CommandEnds|re: '(/home|/etc|/root|/users/\w+/doc\w+|\.ssh|\.(docx?|xlsx?|pdf|dcm))\b'
  curl:
    CommandEnds|re: '\bcurl\b'
  command_4:
    CommandEnds|re:
      - ' --upload-file\b'
      - ' (-[tf] \S*[@/]\S+|-(d|-data\S*) @)'
  command_5:
    CommandEnds|re|expand:
      - '\b(upload(file|data|string)|rclone (copy|sync|move)|copyfromscreen|get-clipboard|psr /start)\b'
      - '\b(new-mailboxexportrequest|mega\.nz|transfer\.sh|file\.io|api\.telegram\.org|webhook\.site)\b'
      - ' (--post-file|-infile)\b'
      - '%run%xwd\b'
  action:
    Action|re: '\b(modify (db )?(snapshot|image) attribute|mailbox export\w*|search export\w*|mass download|takeout)\b'
  condition:
    - rar_za and password
    - command and command_2 and command_3
    - curl and command_4
    - command_5
    - action
---
title: Gathering or sending data (damning)
id: sign-exfiltration-damning
level: medium
sign: exfiltration.damning
says: sent data over the network
tags: [attack.exfiltration]
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re: '\b(tar|cat|dd|zip|mysqldump|base64)\b'
  nc_ncat:
    CommandEnds|re:
      - '\| ?(nc|ncat|netcat)\b'
      - '> ?/dev/tcp/'
  command_2:
    CommandEnds|re: '\b(curl|wget|scp|nc)\b'
  command_3:
    CommandEnds|re:
      - '(/etc/shadow|@/etc/passwd|@\S*id_rsa|\.dmp)\b'
      - '\bntds\S*'
  condition:
    - command and nc_ncat
    - command_2 and command_3
---
title: A temporary or public folder (daily)
id: sign-writable-place-daily
level: informational
sign: writable_place.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    - CommandEnds|re|expand: &selection
        - '/%scratch%/|/appdata/|/downloads/|/programdata/|\x25temp\x25|\x25appdata\x25'
        - '\benv:temp\b'
    - Program|re|expand: *selection
    - Object|re|expand: *selection
  condition: selection
---
title: A temporary or public folder (unusual)
id: sign-writable-place-unusual
level: low
sign: writable_place.unusual
logsource: {product: wazuh-triage}
detection:
  program:
    - Program|re|expand: &program
        - '/%scratch%/|/downloads/|/desktop/|^\w:/programdata/[^/]+$|/appdata/(roaming|local)/[^/]+$'
        - '^//\w\b'
    - Parent|re|expand: *program
  raw_desktop_downloads:
    RawCommand|re: '\\(desktop|downloads|temp)\\[^\\\s]+\.(exe|dll|scr|hta|vbs|js)\b'
  filter_setup_install:
    CommandEnds|re: '\b\w*(setup|install|updat)\w*'
  users_public:
    - CommandEnds|re: &users_public '\b(users/public|perflogs|dev/shm|windows/tasks)/'
    - Object|re: *users_public
  command:
    CommandEnds|re|expand:
      - '(^|; |&& )(/var)?/tmp/\S+'
      - '\b(%shell% (/var)?/tmp/\S+|chmod \S+ (/var)?/tmp/)'
  condition:
    - program
    - raw_desktop_downloads and not filter_setup_install
    - users_public
    - command
---
title: A temporary or public folder (damning)
id: sign-writable-place-damning
level: medium
sign: writable_place.damning
says: ran a program from a public or hidden folder
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  selection:
    Program|re:
      - '/(users/public|perflogs|dev/shm|.recycle\.bin|windows/(tasks|debug|tracing|fonts|help))/|^/?memfd:'
      - '/tmp/\.\w\b'
  condition: selection
---
title: A file that poses as something else (unusual)
id: sign-masquerading-unusual
level: low
sign: masquerading.unusual
logsource: {product: wazuh-triage}
detection:
  command:
    CommandEnds|re: '\b(copy|cp|copy-item|xcopy)\b'
  command_2:
    CommandEnds|re:
      - '\b(system32/(cmd|rundll32|certutil|[wc]script|mshta)|cp /bin/(ba)?sh)\b'
      - '\bv1\.0/powershell \w:'
  rundll32_txt:
    CommandEnds|re: '\b(rundll32 \S+\.(txt|dat|tmp|png|jpg|log|bin)|regsvr32 (/\w )*\S+\.(txt|dat|tmp|png|jpg|log|bin))\b'
  raw_temp_tmp:
    RawCommand|re:
      - '\b(temp|tmp|appdata|public|programdata)\S{0,6}\\(svchost|lsass|csrss|winlogon|services)\.exe\b'
      - '\.(pdf|docx?|xlsx?|jpg)\.(exe|vbs|ps1)\b'
  program_scr:
    Program|re: '^\w:/.*/[a-z0-9]$|\.(scr|pif|txt|dat|jpg|png)$'
  object_dev_tmp:
    Object|re: '^/(dev|tmp|var/tmp|usr/s?bin|bin|lib)/\.\.?[a-w .]|/\.\.\.'
  condition:
    - command and command_2
    - rundll32_txt
    - raw_temp_tmp
    - program_scr
    - object_dev_tmp
---
title: A file that poses as something else (damning)
id: sign-masquerading-damning
level: medium
sign: masquerading.damning
says: used a file that poses as something else
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  program_system_name:
    Program|re|expand: '/%system_name%$'
  program:
    Program|re: '^\w:/'
  filter_program_windows_system32:
    Program|re:
      - '^\w:/windows/(system32|syswow64|winsxs|sysnative)/'
      - '/program files\b'
  program_2:
    - Program|re: &program_2
        - "(\\.(pdf|docx?|xlsx?|jpg|png|txt)\\.(exe|scr|js|vbs|hta|bat|com)|\u202e|/windows /system32)\\b"
        - '/(svch0st|scvhost|svhost|svchosts|lsas|lsasss|1sass|csrs|expl0rer|rundl132)\b'
    - Object|re: *program_2
  program_pdf_docx:
    Program|re: '\.(pdf|docx?|xlsx?)$|/(tmp|shm)/\S*(kworker|kthread|sshd|systemd)\w*'
  condition:
    - program_system_name and program and not filter_program_windows_system32
    - program_2
    - program_pdf_docx
---
title: A command from a program that seldom starts one (daily)
id: sign-unusual-parent-daily
level: informational
sign: unusual_parent.daily
logsource: {product: wazuh-triage}
detection:
  parent_svchost_services:
    Parent|re: '/(svchost|services|taskeng|taskhostw|msiexec|java|javaw|node|cron)$'
  program_shell:
    Program|re|expand: '/%shell%$|/%script_host%$'
  condition: parent_svchost_services and program_shell
---
title: A command from a program that seldom starts one (unusual)
id: sign-unusual-parent-unusual
level: low
sign: unusual_parent.unusual
logsource: {product: wazuh-triage}
detection:
  parent_winlogon:
    Parent|re: '/winlogon$'
  program_shell:
    Program|re|expand: '/%shell%$'
  parent_wmiprvse_wsmprovhost:
    Parent|re|expand:
      - '/(wmiprvse|wsmprovhost|winrshost|mmc|services|dllhost|scrcons|chrome|msedge|firefox|iexplore|winrar|7zfm)$'
      - '/%script_host%$'
  program_shell_2:
    Program|re|expand: '/%shell%$|/([wc]script|mshta|regsvr32|certutil|bitsadmin|whoami|net1?|schtasks)$'
  condition:
    - parent_winlogon and program_shell
    - parent_wmiprvse_wsmprovhost and program_shell_2
---
title: A command from a program that seldom starts one (damning)
id: sign-unusual-parent-damning
level: medium
sign: unusual_parent.damning
says: ran a command from an application
tags: [attack.execution]
logsource: {product: wazuh-triage}
detection:
  parent:
    Parent|re:
      - '/(winword|excel|powerpnt|outlook|onenote|msaccess|mspub|eqnedt32|acrord32|acrobat|soffice\.bin|mshta|hh)$'
      - '/(w3wp|httpd|apache2|nginx|php-?\w*[0-9.]*|tomcat\w*|sqlservr|mysqld|redis-server|umworkerprocess)$'
      - '/(spoolsv|lsass|notepad|sethc|utilman|osk)$'
  program_shell:
    Program|re|expand:
      - '/%shell%$'
      - '/([wc]script|mshta|regsvr32|certutil|bitsadmin|whoami|net1?|schtasks|wmic|curl|wget|id|nc)$'
  condition: parent and program_shell
---
title: A program or script as a file (daily)
id: sign-executable-file-daily
level: informational
sign: executable_file.daily
logsource: {product: wazuh-triage}
detection:
  object_exe_dll:
    Object|re|expand: '\.(exe|dll|sys|msi|so|jar|ko|lnk|%script%)$|^(/usr)?(/local)?/s?bin/'
  filter_object_psscriptpolicytest:
    Object|re: '__psscriptpolicytest\w*\b'
  condition: object_exe_dll and not filter_object_psscriptpolicytest
---
title: A program or script as a file (unusual)
id: sign-executable-file-unusual
level: low
sign: executable_file.unusual
logsource: {product: wazuh-triage}
detection:
  object_hta_scr:
    Object|re: '\.(hta|scr|pif|vbe|jse|wsf|sct|xll|cpl|chm|iso|docm|xlsm)$'
  object_php_phtml:
    Object|re: '\.(php\d?|phtml|jspx?|aspx?|ashx|war)$'
  object_www_wwwroot:
    Object|re: '/(www|wwwroot|htdocs|webapps|public_html|httpproxy)/'
  condition:
    - object_hta_scr
    - object_php_phtml and object_www_wwwroot
---
title: A program or script as a file (damning)
id: sign-executable-file-damning
level: medium
sign: executable_file.damning
says: touched a script that may be a web shell
tags: [attack.persistence]
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '/(uploads?|images?|img|media|aspnet_client)/\S*\.(php\d?|phtml|jspx?|aspx?|ashx)\b'
      - '/(web)?(shell|c99|r57|wso|cmd)\.(php|jsp|aspx?)\b'
  condition: selection
---
title: An exploit in a request (unusual)
id: sign-injection-unusual
level: low
sign: injection.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '\.\./\.\./|/\.(env|git/\w+)$'
      - '(%2e%2e|\.\.%2f|<script|%3cscript|%00)\b'
      - '\b(onerror=|php://)'
      - '\bor(\+| |%20)1=1\b'
  condition: selection
---
title: An exploit in a request (damning)
id: sign-injection-damning
level: medium
sign: injection.damning
says: sent a request that carries an exploit
tags: [attack.initial-access]
logsource: {product: wazuh-triage}
detection:
  selection:
    Object|re:
      - '\b(union(\+| |%20)+(all(\+| |%20))?select|information_schema|(sleep|benchmark)(\(|%28)\d|xp_cmdshell)\b'
      - '\$\{jndi:|[?&](cmd|exec|command)=|\(\) \{'
      - '(%7bjndi|[=.]/etc/(passwd|shadow)|(;|%3b|\||%7c)(wget|curl|bash|whoami))\b'
  condition: selection
---
title: A change of access or logging in a cloud service (daily)
id: sign-risky-operation-daily
level: informational
sign: risky_operation.daily
logsource: {product: wazuh-triage}
detection:
  action:
    Action|re|expand: '\b(%create%|%change%|%remove%)\b'
  action_2:
    Action|re:
      - '\b(polic(y|ies)|roles?|permissions?|keys?|tokens?|acl|security group|firewall|application)\b'
      - '\b(service principal|device|settings?|config\w*|rules?)\b'
  action_3:
    Action|re: '\b(assume role|run instances|authorize)\b'
  condition:
    - action and action_2
    - action_3
---
title: A change of access or logging in a cloud service (unusual)
id: sign-risky-operation-unusual
level: low
sign: risky_operation.unusual
logsource: {product: wazuh-triage}
detection:
  action_create:
    Action|re|expand: '\b(%create%|%change%)\b'
  action:
    Action|re:
      - '\b((access|api|account|ssh|deploy) key|api token|login profile|credentials?|secrets?|inbox rules?)\b'
      - '\b(transport rule|forward\w*|mailbox permission|(user|role|group|bucket|iam) policy|policy version)\b'
      - '\b(bucket acl|to role|role assignments?|(cluster ?)?role ?bindings?|admin\w*|owner|privileges?)\b'
      - '\b(delegat\w+|identity provider|saml)\b'
  action_2:
    Action|re: '\b(consent|impersonat\w+|elevate access|authorize security group ingress|make public|visibility)\b'
  action_change:
    Action|re|expand: '\b%change%\b'
  action_3:
    Action|re: '\b(mfa|2sv|two (factor|step)|strong authentication|conditional access|trail|audit)\b'
  command:
    CommandEnds|re:
      - '\baws iam (create|attach|put)\S*'
      - '\b(az role assignment create|add-iam-policy-binding|create clusterrolebinding|new-inboxrule)\b'
  condition:
    - action_create and action
    - action_2
    - action_change and action_3
    - command
---
title: A change of access or logging in a cloud service (damning)
id: sign-risky-operation-damning
level: medium
sign: risky_operation.damning
says: removed a safeguard of a cloud service
tags: [attack.defense-evasion]
logsource: {product: wazuh-triage}
detection:
  action_remove:
    Action|re|expand: '\b%remove%\b'
  action:
    Action|re:
      - '\b(mfa|2sv|2fa|two (factor|step)|2 step|factor|strong authentication|conditional access|trail|logging)\b'
      - '\b(audit\w*|detector|flow logs|diagnostic settings?|sink|security hub|configuration recorder)\b'
      - '\bpublic access block\b'
      - '\b(phish|malware|dlp) \w*'
  action_2:
    Action|re: '\b(federation settings|set domain authentication|leave organization)\b'
  command:
    CommandEnds|re: '\b(cloudtrail (stop-logging|delete-trail)|guardduty delete-detector|forwardingsmtpaddress)\b'
  condition:
    - action_remove and action
    - action_2
    - command
---
title: The vendor's own severity (daily)
id: sign-vendor-severity-daily
level: informational
sign: vendor_severity.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Severity|re: '\b(medium|moderate)\b'
  condition: selection
---
title: The vendor's own severity (unusual)
id: sign-vendor-severity-unusual
level: low
sign: vendor_severity.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Severity|re: '\b(high|major)\b'
  condition: selection
---
title: The vendor's own severity (damning)
id: sign-vendor-severity-damning
level: medium
sign: vendor_severity.damning
says: set off a critical warning
logsource: {product: wazuh-triage}
detection:
  selection:
    Severity|re: '\b(critical|severe|emergency|very.high)\b'
  condition: selection
