# Hiding from people and from security products: disguised commands, trusted programs that run other code, false names,
# and weakened settings. Clearing logs and switching protection off are in tampering.yaml.
---
title: Obfuscated PowerShell
id: obfuscated-powershell
level: high
says: ran PowerShell that is disguised to evade detection
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.defense-evasion, attack.t1027.010]
logsource: {product: wazuh-triage}
detection:
  raw_command:
    RawCommand|re:
      - '\$(shellid|pshome|env:comspec|env:public)\[ ?\d+ ?[\],]|\*mdr\*\W{1,3}name\['
      - '(\{\d\d?\}){3,}["\x27] ?-f ?\(?["\x27]'
      - '[.&] ?\( ?["\x27][a-z-]{1,8}["\x27] ?\+ ?["\x27][a-z-]{1,8}["\x27]'
      - '[a-z]`[a-z-]{1,3}`[c-eg-mo-qsu-z][a-z-]{0,2}`[a-z]'
      - '[.&] ?\( ?(gal|gcm|get-alias|get-command) ["\x27]?[a-z-]*[*?][a-z*?-]*["\x27]? ?\)'
      - '(\[char\] ?\(?(0x)?\d+\)? ?\+ ?){6}'
      - '\bverbosepreference\S{0,14}\[1[,] ?3\]'
      - '([.&] ?\( ?["\x27](\{\d\}){2,}["\x27] ?-f|(^|[ |;(])(i`e`?x|ie`x))\b'
  iex:
    Command|re: '\b(iex|invoke-expression)\b'
  raw_command_2:
    RawCommand|re:
      - '(\d{2,3}[,] ?){12}.*\[char\]|\[char\[\]\] ?\(? ?(\d{2,3}[,] ?){8}'
      - '(["\x27][a-z.(-]{1,5}["\x27] ?\+ ?){4}'
      - '\bsecurestringto(bstr|globalalloc\w+)[^;]*-ke?y?[ ]'
  command:
    Command|re:
      - '(\[char\][^;]*\| ?(iex|invoke-expression)|[=(] ?(i\+ex|ie\+x|i\+e\+x))\b'
      - '\b(iex|invoke-expression)[ (]+[^;]*(-join|::join)[^;]*\[char\]'
      - '\b(iex|invoke-expression)[ (]+[^;]*\[char\][^;]*-join\b'
      - '\b(sal|set-alias|new-alias|nal) (-name )?\w+ (-value )?(iex|invoke-expression)\b'
  condition:
    - raw_command
    - iex and raw_command_2
    - command
---
title: Obfuscated batch command
id: obfuscated-batch-command
level: high
says: ran a command that is disguised to evade detection
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.defense-evasion, attack.t1027.010]
logsource: {product: wazuh-triage}
detection:
  selection:
    RawCommand|re:
      - '[a-z]\^[a-z]{1,2}\^[a-z]{1,2}\^[a-z]|(%\w+:~ ?-?\d+[,] ?1%.{0,3}){3}|!\w+:~%+\w[,]1!'
      - '\b(cmd(\.exe)?[ ,;]*[,;]{2}[ ,;]*/[ck]|(set \w{1,4}=[^&]{1,12}&&? ?){3}.*(call|cmd)\b.*%\w+%%\w+%)'
  condition: selection
---
title: Encoded code run at once
id: encoded-code-run-at-once
level: high
says: decoded hidden code and ran it
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.defense-evasion, attack.t1027, attack.t1140]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(iex|invoke-expression)\b[^;]*\bfrombase64string\b'
      - '\bfrombase64string\b[^;]*\| ?(iex|invoke-expression)\b'
      - '\b(scriptblock\]::create\([^;]*(gzip|deflate)stream|frombase64string\(h4si\w*)\b'
      - '\bassembly\]::load\([^;]*frombase64string\b'
  filter_ansible:
    Command|re: '\b(ansible\w*|exec_wrapper)\b'
  base64_decode:
    Command|re|expand:
      - '\b(base64 (-d|--decode)|xxd -r( -p)?|openssl (enc )?-?base64 -d)[^;|&]*\| ?(sudo )?(\S*/)?(%unix_shell%|%interpreter%)%end%'
      - '\b(exec|eval)\([^;]*(b64decode|base64_decode|gzinflate|fromhex)\('
  filter_command:
    Command|re|expand: '\b(ansible\w*|ansiballz\w*|(grep|sed)%then%\beval)\b'
  condition:
    - command and not filter_ansible
    - base64_decode and not filter_command
---
title: Hidden and encoded command
id: hidden-and-encoded-command
level: medium
says: ran a command that is encoded and hidden
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.defense-evasion, attack.t1027, attack.t1564.003]
logsource: {product: wazuh-triage}
detection:
  raw_powershell_pwsh:
    RawCommand|re: '\b(powershell|pwsh)\b.* [/-]e[a-z]* ["\x27]?[a-z0-9+/]{16}'
  hidden_hid:
    Command|re: ' -w\w* (hidden|hid|h|1)\b'
  iex:
    Command|re: '\b(iex|invoke-expression)\b'
  command:
    Command|re:
      - ' -bxor\b'
      - '\[array\]::reverse\b'
      - '\brighttoleft\b'
      - '\[-1\.\. ?-'
  raw:
    RawCommand|re: '\[char\[\]\] ?\(? ?(\d{2,3}[,] ?){6}|%\w+:~-?\d+[,]1%[a-z]'
  iex_invoke:
    Command|re: '\b(iex|invoke-expression)[ (][^;]*(\.replace\(|-c?replace|-join)'
  condition:
    - raw_powershell_pwsh and hidden_hid
    - iex and command
    - raw
    - iex_invoke
---
title: Script run from the registry, a variable or a stream
id: script-run-from-the-registry-a-variable-or-a-stream
level: high
says: ran code that was stored out of sight
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.defense-evasion, attack.t1027.011]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(iex|invoke-expression)[ (]+(gp|get-itemproperty\w*|gi|get-item) (-path )?hk(cu|lm)\b'
      - '\b(iex|invoke-expression)[ (]+(get-content|gc|cat)%then% -stream\b'
      - '\b(iex|invoke-expression)[ (]+(get-clipboard|\S*clipboard\]::gettext|resolve-dnsname|nslookup)\b'
      - '\b(wscript|cscript|rundll32|regsvr32|mshta|process call create|start) \S*\w\.\w{3}:\w+\.(vbs|js|dll|hta|bat)\b'
  program:
    Program|re: '\.\w{3}:[^/]+$'
  condition:
    - command
    - program
---
title: File decoded or hidden with a system program
id: file-decoded-or-hidden-with-a-system-program
level: medium
says: decoded or hid a file with a system program
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1140, attack.t1564]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(certutil%then% [/-](decode|decodehex|encode)|(set|add)-content%then% -stream)\b'
      - '\b(attrib%then% \+h%then% \+s|attrib%then% \+s%then% \+h|copy /b%then%\+%then%\.(dll|jpg|png))\b'
      - '\b(type|echo|esentutl|extrac32|findstr|makecab|expand)%then%\w\.\w{3}:\w+(\.\w+)?%end%'
  condition: selection
---
title: Script scanning or tracing defeated
id: script-scanning-or-tracing-defeated
level: high
finding: protection_off
says: blinded the scanning or logging of scripts
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1562.001, attack.t1562.006]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re:
      - '\b(amsiinitfailed|automation\.amsiutils|amsi(context|session)[,] ?nonpublic)\b'
      - '\b(psetwlogprovider\b.*\bm_enabled|cachedgrouppolicysettings\b.*\bscriptblocklogging)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  amsiscanbuffer:
    Command|re: '\b(amsiscanbuffer|etweventwrite)\b'
  virtualprotect:
    Command|re: '\bvirtualprotect\b'
  reg_delete:
    Command|re|expand: '\b(reg delete|remove-item)%then%/amsi/providers\b'
  setting:
    Setting|re: '(/\.netframework/etwenabled = 0|/complus_etwenabled = 0|/windows script/settings/amsienable = 0)\b'
  condition:
    - command and not filter_only_looks
    - amsiscanbuffer and virtualprotect and not filter_only_looks
    - reg_delete and not filter_only_looks
    - setting and not filter_only_looks
---
title: Script run through a trusted program
id: script-run-through-a-trusted-program
level: high
says: ran a script through a trusted Windows program
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1218]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b((mshta|rundll32)%then%(javascript|vbscript|about):|regsvr32%then% [/-]i:\S*(https?:|ftp:|//|\.sct))'
      - '\bmshta (https?|ftp)://\S*(\d+\.\d+\.\d+\.\d+|\.(txt|sct|php|png|jpg|mp\d))\S*'
      - '\b(wmic%then% [/-]format: ?(https?:|//|\S+\.xsl\b)|script:https?:|msxsl%then%https?://)'
      - '\b(cmstp%then% [/-](s|ni|au)%then%(%user_folder%|https?:)|syncappvpublishingserver(\.vbs)? \S*;)'
      - '\b(msdt%then%(it_browseforfile|pcwdiagnostic%then%\$\()|hh https?://)'
      - '\b(runhtmlapplication|regsvr32%then% [/-]i\S*%then%\bscrobj)\b'
  filter_wbem_xsl:
    Command|re: '/wbem/\S+\.xsl\b'
  mshta_https:
    Command|re|expand: '\bmshta%then%https?://'
  outside:
    Outside|re: '.'
  condition:
    - command and not filter_wbem_xsl
    - mshta_https and outside
---
title: Library loaded in a way that only hides it
id: library-loaded-in-a-way-that-only-hides-it
level: high
says: loaded disguised code through a trusted Windows program
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1218.011, attack.t1218.010]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(rundll32|regsvr32)( [/-]\w+)* \S+\.(txt|png|jpe?g|gif|log|pdf|docx?|mp[34])([ ,]|$)'
      - '\bodbcconf%then%\{regsvr \S*%user_folder%'
      - '\bwuauclt%then% /updatedeploymentprovider \S*(%user_folder%|/programdata/|/users/)'
      - '\binstallutil%then% /logtoconsole=false /u \S*%user_folder%'
      - '\b(rundll32|regsvr32)( [/-]\w+)* \S*(%drop_folder%|davwwwroot/|@ssl/)\S*\.(dll|dat|bin|ocx)\b'
      - '\bmavinject(32|64)? \d+ /injectrunning\b'
  filter_parent_appvclient:
    ParentName: appvclient
  condition: command and not filter_parent_appvclient
---
title: Code run through a trusted program
id: code-run-through-a-trusted-program
level: medium
says: ran other code through a trusted Windows program
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1218, attack.t1127, attack.t1216, attack.t1202]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\brundll32%then%\b(shellexec_rundll\w*|launchinfsection\w*|registerocx|routethecall|launchapplication|openurla?|fileprotocolhandler|installhinfsection|installscreensaver|setupinfobjectinstallaction)\b'
      - '\b(rundll32 -sta|(installutil|regasm|regsvcs)%then% [/-]u|msbuild%then%\.(xml|txt|tmp))\b'
      - '\b(pcalua%then% -a|odbcconf%then%(regsvr|\.rsp)|scriptrunner -appvscript)\b'
      - '\b(conhost (--headless )?(cmd|powershell|calc|\S+\.bat)|wlrmdr%then% -a 11|diskshadow%then%\.txt)\b'
      - '\b(tracker /d|dnscmd%then%/serverlevelplugindll|netsh add helper|pubprn\.vbs|manage-bde\.wsf)\b'
      - '\b(winrm\.vbs%then%format:pretty|cl_(invocation|loadassembly|mutexverifiers)\.ps1)\b'
      - '\b(ssh%then%(proxy|local)command=?(cmd|powershell)|cmd%then%/\.\./\.\./\S*system32|hh \S+\.chm)\b'
      - '\bregister-cimprovider -path\b'
      - '\brundll32%then%[ ,]#\d+'
      - '\b(rundll32|regsvr32|control|regasm|regsvcs|installutil|msbuild)%then%%user_folder%'
      - '\b(forfiles%then% [/-]c%then%(calc|powershell|mshta|%user_folder%)|msiexec%then% [/-][yz][ ])'
      - '\b(pester\.bat%then%;|ftp%then% -s:|workflow\.compiler \S+|explorer /root[,]\S+)'
  program:
    ProgramName:
      [mshta, cmstp, msxsl, mavinject, infdefaultinstall, ieexec, presentationhost, xwizard, csi, rcsi, dnx, dxcap,
       bginfo, ttdinject, appvlp, runscripthelper, sqltoolsps, jsc, ilasm]
  parent:
    Parent|re: '.'
  command_2:
    Command|re|expand:
      - '%start%(msxsl|infdefaultinstall|cmstp|mavinject) \S+|%start%cmd( /\w)* ?< ?\S+'
      - '%start%gpscript /(logon|startup)\b'
      - '\b(wuauclt%then% /updatedeploymentprovider \S*/\S*|(cor_profiler_path|dotnet_startup_hooks) ?=)'
      - '\breflection\.assembly\]::load\('
      - '\b((control|control_rundll) \w:/(\S*/)?[^/ ]+\.(cpl|dll)|hh -decompile)\b'
  filter_command:
    Command|re:
      - '\b(control|control_rundll) \w:/windows/sys\w+/'
      - '\b(wuaueng\.dll|updatedeploymentprovider\.dll)\b'
  condition:
    - command
    - program and parent
    - command_2 and not filter_command
---
title: Trusted program started as an empty shell
id: trusted-program-started-as-an-empty-shell
level: medium
says: started a system program with no arguments, as injection does
next_step: Check the origin of the program that did it. If unknown, capture memory and isolate the host.
tags: [attack.defense-evasion, attack.t1055.012]
logsource: {product: wazuh-triage}
detection:
  rundll32_regsvr32:
    Command|re: '^(\S*/)?(rundll32|regsvr32|regasm|regsvcs|dllhost|werfault|svchost|gpupdate|msbuild|searchprotocolhost)$'
  raw:
    RawCommand|re: '.'
  parent:
    Parent|re: '.'
  filter_parent:
    ParentName: [services, msmpeng, explorer, cmd]
  condition: rundll32_regsvr32 and raw and parent and not filter_parent
---
title: Code injected into another process
id: code-injected-into-another-process
level: medium
says: injected code into another process
next_step: Check the origin of the program that did it. If unknown, capture memory and isolate the host.
tags: [attack.defense-evasion, attack.t1055]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['8', '25']
  program:
    Program|re|expand: '%user_folder%|/users/|/%windows_shell%$|/%lolbin%$|/%office%$'
  command:
    Command|re|expand:
      - '%start%ld_preload=\S*/(tmp|shm|home)/'
      - '\b(createremotethread|writeprocessmemory)\b'
  condition:
    - event and program
    - command
---
title: Renamed system program
id: renamed-system-program
level: high
says: ran a system program under a false name
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1036.003]
logsource: {product: wazuh-triage}
detection:
  by_original:
    OriginalName:
      [cmd, powershell, mshta, wscript, cscript, rundll32, regsvr32, certutil, bitsadmin, wmic, cmstp, msbuild,
       installutil, whoami, net, net1, nltest, ntdsutil, schtasks, vssadmin, wevtutil, reg, adfind, rclone, ngrok]
  filter_program_program_files:
    Program|re: '/program files\b'
  has_original_procdump:
    OriginalName: procdump
  filter_program_procdump:
    ProgramName: 'procdump*'
  has_original_psexec:
    OriginalName: psexec.c
  filter_program_psexec:
    ProgramName: 'psexec*'
  condition:
    - by_original and not filter_program_program_files
    - has_original_procdump and not filter_program_procdump
    - has_original_psexec and not filter_program_psexec
---
title: Program that poses as part of the system
id: program-that-poses-as-part-of-the-system
level: high
says: ran a program that poses as part of the system
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1036.005]
logsource: {product: wazuh-triage}
detection:
  program:
    ProgramName:
      [svchost, lsass, csrss, smss, winlogon, wininit, services, spoolsv, taskhostw, taskhost, dllhost, conhost,
       lsm, dwm, sihost, runtimebroker, wmiprvse, explorer, rundll32]
  program_2:
    Program|re|expand:
      - '^\w:/(users|programdata|temp|tmp|perflogs|windows/temp)/|%drop_folder%|^\w:/[^/]+$'
      - '^\w:/windows/(svchost|lsass|csrss|smss|winlogon|services)$'
  filter_program_system32_syswow64:
    Program|re: '/(system32|syswow64|winsxs)/'
  program_3:
    ProgramName:
      [svch0st, scvhost, svhost, svchosts, svchost32, lsas, lsasss, '1sass', isass, csrs, cssrs, expl0rer, rundl132,
       winlogin]
  program_4:
    Program|re:
      - "\\.(pdf|docx?|xlsx?|pptx?|jpe?g|png|txt|rtf) *(\\.(scr|com|pif))?$|\u202e|/windows +/system32/"
      - '/(tmp|shm)/(\S*/)?\[?(kworker|kthreadd|ksoftirqd|kswapd)\w*'
  parent:
    Parent|re: '.'
  condition:
    - program and program_2 and not filter_program_system32_syswow64
    - program_3
    - program_4 and parent
---
title: System program copied or file disguised
id: system-program-copied-or-file-disguised
level: medium
says: copied a system program or disguised a file
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1036]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(copy|xcopy|cp|copy-item)%then%(system32/(cmd|rundll32|certutil|[wc]script|mshta|regsvr32)|v1\.0/powershell) \S+'
      - '\bexec -a \S+'
      - '%start%cp (/usr)?/bin/%unix_shell% \S+'
  object:
    Object|re:
      - "\\.(pdf|docx?|xlsx?|jpe?g|png|txt) *\\.(exe|scr|js|vbs|hta|bat|com|pif)$|\u202e"
      - '/windows +/system32\b'
  kind:
    ObjectKind: file
  program:
    ProgramName: [lsass, svchost, services, smss, csrss, wininit, winlogon, spoolsv]
  parent:
    ParentName|re|expand: '^(%windows_shell%|%lolbin%|explorer)$'
  condition:
    - command
    - object and kind
    - program and parent
---
title: Account hidden from the logon screen
id: account-hidden-from-the-logon-screen
level: high
says: hid an account from view
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.defense-evasion, attack.t1564.002]
logsource: {product: wazuh-triage}
detection:
  net1_user:
    Command|re|expand: '\bnet1? user \S+\$ \S*%then% ?/add\b'
  event_4720:
    Operation: '4720'
  object:
    Object|re: '\$$'
  condition:
    - net1_user
    - event_4720 and object
---
title: Shell history or traces removed
id: shell-history-or-traces-removed
level: medium
says: removed the traces of their commands
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070.003, attack.t1070.006]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(history -c|unset histfile|histfile=/dev/null|hist(file)?size=0|set \+o history)\b'
      - '\b(historysavestyle savenothing|(%erase%|ln -\w+ /dev/null)%then%(_history|historysavepath))\b'
      - '\b(fsutil usn deletejournal|%erase%%then%/inetpub/logs)\b'
      - '\b(reg delete%then%(runmru|terminal server client)|ping%then%&&? ?del /\w|chattr \+i)\b'
      - '\b(addtohistoryhandler \{ ?return \$false|timestomp)\b'
      - '(> ?\S*_history|> ?/var/(spool/)?mail/\w+)\b'
      - '\b(%erase%%then%/prefetch/|touch%then% -[amc]*[rtd] |sed -i%then%/var/log/|dd%then% of=/var/log/\S+)'
      - '\.(creation|lastwrite)time(utc)? ?= ?\S|\.lastaccesstime ?= ?\S'
  condition: selection
---
title: Security setting weakened
id: security-setting-weakened
level: medium
says: weakened a security setting
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562, attack.t1112]
logsource: {product: wazuh-triage}
detection:
  setting:
    Setting|re:
      - '/(enablelua|consentpromptbehavioradmin|promptonsecuredesktop|userauthentication|enablesmartscreen|enablemodulelogging|enabletranscripting|enablevirtualizationbasedsecurity|vulnerabledriverblocklistenable|spynetreporting) = 0\b'
      - '/(localaccounttokenfilterpolicy|vbawarnings|accessvbom|disable\w+inpv|alwaysinstallelevated|disabletaskmgr|disableregistrytools|disablesr|allowtgtsessionkey) = 1\b'
      - '(/winevt/channels/.+/enabled = 0|/wmi/autologger/.+/(start|enabled) = 0)\b'
      - '(/services/eventlog/\w+/(file|maxsize|customsd)|/eventlog/[^;]+/channelaccess)\b'
      - '/audit/processcreationincludecmdline_enabled = 0\b'
      - '/specialaccounts/userlist/|/safeboot/(minimal|network)/'
      - '/(disablecmd|disable(enhanced)?notifications|uacdisablenotify|hidescahealth|enablebdewithnotpm) = [12]'
  command:
    Command|re|expand:
      - '\b(bcdedit%then%(testsigning on|nointegritychecks on|safeboot)|logman (stop|delete|update)%then%-ets)\b'
      - '\bset-mppreference%then% -(disable\w+ (\$?true|1)|\w+defaultaction (allow|6)|mapsreporting (0|disabled))\b'
      - '\b(nft flush ruleset|selinux=(disabled|permissive)|randomize_va_space=0|sc sdset)\b'
      - '\b(appcmd%then%dontlog:true|(uninstall|disable)-windows(optional)?feature%then%defender)\b'
      - '\b(dism%then%/disable-feature%then%defender|product where%then%call uninstall)\b'
      - '\bcertutil%then% -addstore%then% root\b'
      - '\bschtasks%then% /(delete|change)%then%(windows defender|systemrestore|windowsbackup)\b'
      - '\b(fsutil behavior set symlinkevaluation r2\w|dontlog -value \$?true|ufw logging off)\b'
      - '\b(powershell%then% -v\w* 2(\.0)?%end%|ip6?tables (-f|--flush)$|wevtutil sl%then% /ms:\d{1,6}%end%)'
      - '\b(sysmon(64)? -c --|(icacls|cacls)%then% everyone:\S*f\S*)'
      - '\bsed -i%then%(/etc/audit/|/etc/audisp/|journald\.conf|/etc/pam\.d/)'
  setting_hypervisorenforcedcodein:
    Setting|re|expand: '/(hypervisorenforcedcodeintegrity/enabled|zonemap/protocoldefaults/https?|outlook/security/level) = [01]%end%'
  filter_setting_enabled:
    Setting|re: '/enabled = 1\b'
  condition:
    - setting
    - command
    - setting_hypervisorenforcedcodein and not filter_setting_enabled
---
title: Driver that attackers abuse
id: driver-that-attackers-abuse
level: medium
says: loaded a driver that attackers use against security products
next_step: Isolate the host, and find out how this got there.
tags: [attack.privilege-escalation, attack.t1068, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  selection:
    - Command|re: &selection '/(rtcore64|gdrv|dbutil_2_3|mhyprot2|kprocesshacker|zam(guard)?64|truesight|aswarpot|iqvw64e|capcom|winring0x64|procexp)\.sys\b'
    - Object|re: *selection
  condition: selection
---
title: Library loaded from a user's folder by a system program
id: library-loaded-from-a-user-folder-by-a-system-program
level: medium
says: made a system program load a library from elsewhere
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1574.002]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: '7'
  program_windows_system32:
    Program|re: '/windows/(system32|syswow64)/'
  object_user_folder:
    Object|re|expand: '%user_folder%'
  filter_program_dismhost:
    ProgramName: [dismhost, msiexec]
  object_system_management:
    Object|re: '/system\.management\.automation(\.ni)?\.dll$'
  program:
    Program|re|expand: '%user_folder%|/%lolbin%$|/notepad$'
  object_system32_wbem:
    Object|re:
      - '/system32/(wbem/)?(wlbsctrl|tsmsisrv|tsvipsrv|wow64log|ualapi|phoneinfo|windowscoredeviceinfo|oci|wptsextensions|sprintcsp)\.dll$'
      - '/spool/drivers/x64/\d/(old|new)/\d+/'
  condition:
    - event and program_windows_system32 and object_user_folder and not filter_program_dismhost
    - event and object_system_management and program
    - object_system32_wbem
---
title: Process hidden on Linux
id: process-hidden-on-linux
level: high
says: hid a process or loaded a hidden module
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1564, attack.t1014]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(mount%then% /proc/\d+%end%|insmod \S*/(tmp|shm)/)'
      - '(>|tee( -a)?) ?/etc/ld\.so\.preload\b'
  object_etc_ld:
    Object|re: '^/etc/ld\.so\.preload$'
  event_added:
    Operation: [added, modified]
  condition:
    - command
    - object_etc_ld and event_added
---
title: Security product cut off from the network
id: security-product-cut-off-from-the-network
level: high
says: cut a security product off from the network
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.004, attack.t1562.006]
logsource: {product: wazuh-triage}
detection:
  new_netqospolicy:
    Command|re|expand:
      - '\b(new-netqospolicy|add-dnsclientnrptrule)%then%\b(mssense|msmpeng|endpoint\.security\.microsoft\.com|wazuh-agent)\b'
      - '\b(new-netfirewallrule|firewall add rule)%then%\b(mssense|msmpeng|senseir|csfalconservice|sentinelagent|wazuh-agent|sysmon)\b'
  command:
    Command|re:
      - '\bblock\b'
      - ' (-throttlerate\w*|-nameservers)\b'
  condition: new_netqospolicy and command
