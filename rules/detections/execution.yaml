# Running code: odd parents, downloads, and exploits in requests.
---
title: Document started a command
id: document-started-a-command
level: high
says: opened a document that started a command
next_step: Isolate the workstation, then find the document and who else received it.
tags: [attack.execution, attack.t1204.002, attack.t1566.001]
logsource: {product: wazuh-triage}
detection:
  parent_office:
    ParentName|re|expand: '^%office%$'
  program:
    ProgramName:
      [powershell, pwsh, mshta, wscript, cscript, regsvr32, certutil, bitsadmin, wmic, schtasks, msbuild,
       installutil, regasm, msdt, cmstp, forfiles, scriptrunner, whoami, curl, bash]
  parent_eqnedt32:
    ParentName: eqnedt32
  filter_program:
    ProgramName: [werfault, dw20, dwwin]
  program_cmd:
    ProgramName: [cmd, rundll32]
  command:
    Command|re|expand:
      - '\b(powershell|mshta|certutil|bitsadmin|regsvr32|curl)\b'
      - '[wc]script\b'
      - '\b(https?://|rundll32%then%/(temp|appdata)/\S+[ ,]#?\w+$)'
      - '%drop_folder%'
  filter_command:
    Command|re: '\b(shell32\.dll|photoviewer\.dll|shimgvw\.dll|url\.dll)\b'
  condition:
    - parent_office and program
    - parent_eqnedt32 and not filter_program
    - parent_office and program_cmd and command and not filter_command
---
title: Document started a shell or a new program
id: document-started-a-shell-or-a-new-program
level: medium
says: opened a document that started another program
next_step: Isolate the workstation, then find the document and who else received it.
tags: [attack.execution, attack.t1204.002]
logsource: {product: wazuh-triage}
detection:
  parent_office:
    ParentName|re|expand: '^%office%$'
  program:
    Program|re|expand: '/(cmd|rundll32|control|msiexec|explorer|reg|sc|net1?)$|%user_folder%|/programdata/[^/]+$'
  condition: parent_office and program
---
title: Web server surveyed or fetched like an intruder
id: web-server-surveyed-or-fetched-like-an-intruder
level: high
says: ran an intruder's command through the web server
next_step: Read the web server's log for this minute, and look for new scripts in its folders.
tags: [attack.persistence, attack.t1505.003, attack.t1190]
logsource: {product: wazuh-triage}
detection:
  parent_web_server:
    ParentName|re|expand: '^%web_server%$'
  command:
    Command|re|expand:
      - '%start%(whoami|nltest|systeminfo|quser|tasklist|ipconfig|netstat|certutil|bitsadmin|nc|ncat)%end%'
      - '%start%(id|uname -a|ifconfig)$|/dev/tcp/'
      - '\b(net1? (user|group|localgroup|view)|%cradle%|(curl|wget)%then%%ip_url%)\b'
      - '/etc/(passwd|shadow)\b'
      - '\b(powershell%then% -e(nc?\w*|c)?[ ]|echo \[s\])'
  condition: parent_web_server and command
---
title: Server program started a shell
id: server-program-started-a-shell
level: medium
says: started a shell from a server program
next_step: Read the web server's log for this minute, and look for new scripts in its folders.
tags: [attack.persistence, attack.t1505.003, attack.t1190]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName|re|expand: '^(%web_server%|javaw?|sqlservr|mysqld|postgres|redis-server|node)$'
  program:
    ProgramName|re|expand: '^(%shell%|%lolbin%|%survey%|curl|wget)$'
  account:
    Account|re|expand: '^%web_account%$'
  command:
    Command|re|expand:
      - '%start%%survey%%end%|%start%(curl|wget|nc|sudo|su|chmod|python[0-9.]*)%end%'
      - '/etc/passwd\b'
  condition:
    - parent and program
    - account and command
---
title: Database told to run commands
id: database-told-to-run-commands
level: high
says: ran a system command through the database
next_step: Find which login sent it and from where. Switch xp_cmdshell off, and isolate the host if unexplained.
tags: [attack.execution, attack.t1505.001]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName: [sqlservr, mysqld, postgres]
  command:
    Command|re|expand:
      - '%start%(whoami|nltest|systeminfo|quser|certutil|bitsadmin|mshta)%end%|/dev/tcp/'
      - '\b(net1? (user|group|localgroup)|%cradle%)\b'
      - '\bpowershell%then% -e(nc?\w*|c)?[ ]'
  sp_configure_xp_cmdshell:
    Command|re: '\bsp_configure xp_cmdshell[,] ?1\b'
  condition:
    - parent and command
    - sp_configure_xp_cmdshell
---
title: Database's command features used
id: database-command-features-used
level: medium
says: used the database's means of running commands
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.execution, attack.t1505.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand: '\b(xp_cmdshell|sp_oacreate|sp_procoption|copy%then% (from|to) program)\b'
  event_15457:
    Operation: '15457'
  object:
    Object|re: '\b(xp_cmdshell|ole automation\w*|clr enabled)\b'
  condition:
    - command
    - event_15457 and object
---
title: System process started a shell
id: system-process-started-a-shell
level: high
says: started a shell from a system process that never does
next_step: Isolate the host, and find out how this got there.
tags: [attack.privilege-escalation, attack.t1055, attack.t1068]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName:
      [lsass, csrss, smss, lsm, dwm, searchindexer, searchprotocolhost, dns, notepad, calc, mspaint, audiodg,
       fontdrvhost, logonui, consent, werfault]
  program:
    ProgramName|re|expand: '^(%windows_shell%|mshta|wscript|cscript|whoami|certutil|bitsadmin)$'
  parent_spoolsv:
    ParentName: spoolsv
  program_2:
    ProgramName: [powershell, pwsh, mshta, whoami, certutil, bitsadmin, nltest]
  condition:
    - parent and program
    - parent_spoolsv and program_2
---
# Windows and monitoring agents run their own scripts with cscript, as the computer.
title: Script host started a shell
id: script-host-started-a-shell
level: medium
says: started a shell from a script or trusted program
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.execution, attack.t1059]
logsource: {product: wazuh-triage}
detection:
  parent_cscript:
    ParentName: cscript
  program:
    ProgramName|re|expand: '^(%windows_shell%|%lolbin%|%survey%|schtasks)$'
  filter_account:
    Account|re: '^(.*\$|(.*\\)?system)$'
  filter_parent_system32_gathernetworkinf:
    ParentCommand|re: '(/system32/|[ ])gathernetworkinfo\.vbs\b'
  parent:
    ParentName:
      [wscript, mshta, rundll32, regsvr32, msbuild, installutil, regasm, regsvcs, wmic, scrcons, odbcconf, forfiles,
       pcalua, ftp, spoolsv, winlogon, dllhost, control, werfault, sdiagnhost, wab]
  program_2:
    ProgramName|re|expand: '^(%windows_shell%|%lolbin%|%survey%|schtasks|calc)$'
  parent_2:
    ParentName: [chrome, msedge, firefox, iexplore, winrar, '7zfm', '7zg', teams]
  program_3:
    ProgramName|re|expand: '^(powershell|pwsh|%lolbin%)$'
  parent_script_host:
    ParentName|re|expand: '^(%script_host%|%office%)$'
  program_user_folder:
    Program|re|expand: '%user_folder%'
  parent_desktop_downloads:
    Parent|re|expand: '/(desktop|downloads)/[^/]+$|%drop_folder%'
  program_4:
    ProgramName|re|expand: '^(%windows_shell%|%survey%|wmic)$'
  condition:
    - parent_cscript and program and not filter_account and not filter_parent_system32_gathernetworkinf
    - parent and program_2
    - parent_2 and program_3
    - parent_script_host and program_user_folder
    - parent_desktop_downloads and program_4
---
title: HTML application or help file started PowerShell
id: html-application-or-help-file-started-powershell
level: high
says: started PowerShell from an HTML application or help file
next_step: Isolate the host, and find out how this got there.
tags: [attack.defense-evasion, attack.t1218.005, attack.t1218.001]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName: [hh, regsvr32, cmstp, msxsl]
  program:
    ProgramName|re|expand: '^(%windows_shell%|mshta|wscript|cscript|certutil|bitsadmin)$'
  parent_mshta:
    ParentName: mshta
  program_windows_shell:
    ProgramName|re|expand: '^(%windows_shell%|%lolbin%)$'
  command:
    Command|re|expand:
      - ' -e(nc?\w*|c)?[ ]'
      - '\b(%cradle%|iex)\b'
      - ' -w\w* (hidden|1)\b'
      - '\bhttps?://'
  condition:
    - parent and program
    - parent_mshta and program_windows_shell and command
---
# Installers are also piped from the web, but by name, and in plain sight.
title: Code downloaded and run in memory
id: code-downloaded-and-run-in-memory
level: high
says: downloaded code and ran it in memory
next_step: Check the address and the file. If they are unknown, block the address and isolate the host.
tags: [attack.execution, attack.t1059.001, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b((iex|invoke-expression)\b[^;]*\b%cradle%|%cradle%\b[^;]*\| ?(iex|invoke-expression))\b'
      - '\bassembly\]::load\([^;]*\b%cradle%\b'
  command_2:
    Command|re|expand:
      - '\b(%ip_url%|%share_site%|(raw|gist)\.githubusercontent\.com)\b'
      - ' -w\w* (hidden|hid|h|1)\b'
      - '[ ][/-]e(c|n\w*)?[ ]'
      - '\bassembly\]::load\('
  iex:
    Command|re: '\b(iex|invoke-expression)\b'
  downloadstring_downloaddata:
    Command|re|expand: '\b(downloadstring|downloaddata)\( ?%ip_url%\b'
  condition:
    - command and command_2
    - iex and downloadstring_downloaddata
---
title: Download piped into a shell from a bare address
id: download-piped-into-a-shell-from-a-bare-address
level: high
says: downloaded a script from an outside address and ran it
next_step: Check the address and the file. If they are unknown, block the address and isolate the host.
tags: [attack.execution, attack.t1059.004, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  curl_wget:
    Command|re|expand:
      - '\b(curl|wget)%then%(\d+\.\d+\.\d+\.\d+|%share_site%)[^;|&]*\| ?(sudo )?(\S*/)?(%unix_shell%|%interpreter%)%end%'
      - '\b(curl|wget)%then%\d+\.\d+\.\d+\.\d+.*chmod (\+x|[au]\+x|7\d\d)\b'
  outside:
    Outside|re: '.'
  condition: curl_wget and outside
---
title: Code downloaded and run
id: code-downloaded-and-run
level: medium
says: downloaded code and ran it
next_step: Check the address and the file. If they are unknown, block the address and isolate the host.
tags: [attack.execution, attack.t1059, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  iex:
    Command|re: '\b(iex|invoke-expression)\b'
  cradle:
    Command|re|expand: '\b%cradle%\b'
  command:
    Command|re|expand:
      - '\b(%fetch%%then%\| ?(sudo )?(\S*/)?(%shell%|%interpreter%)%end%|msiexec%then%https?://)'
      - '\b(%unix_shell% (-c )?[<$]\(%fetch%|%fetch%\b.*(chmod (\+x|[au]\+x|7\d\d)|start-process))\b'
      - '\b(exec|eval)\([^;]*(urlopen|requests\.get)\b'
  condition:
    - iex and cradle
    - command
---
title: System program used to download
id: system-program-used-to-download
level: high
says: downloaded a file with a program that is not meant to
next_step: Check the address and the file. If they are unknown, block the address and isolate the host.
tags: [attack.command-and-control, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  certutil_urlcache:
    Command|re|expand: '\bcertutil%then% [/-](urlcache|verifyctl)%then%(https?|ftp)://'
  filter_command:
    Command|re|expand:
      - '\.(crl|crt|cer|p7b)%end%|[ ]delete$'
      - '/ocsp\b'
  command:
    Command|re|expand:
      - '\b(mpcmdrun%then% -downloadfile|desktopimgdownldr%then%/lockscreenurl:http\w*)\b'
      - '\bbitsadmin%then% [/-]setnotifycmdline\b'
      - '\bcertreq%then% -post%then% https?://'
      - '\b(imewdbld|certoc|configsecuritypolicy|gfxdownloadwrapper|xwizard|presentationhost|ieexec|cmdl32|esentutl|extrac32|makecab|expand)( [/-]\w+)* https?://'
      - '\bbitsadmin%then% [/-](transfer|addfile)%then%(%ip_url%|%share_site%|%drop_folder%)'
      - '%start%finger \S+@\S+ ?\|'
  condition:
    - certutil_urlcache and not filter_command
    - command
---
title: Program or script downloaded by a command
id: program-or-script-downloaded-by-a-command
level: medium
says: downloaded a program or script by a command
next_step: Check the address and the file. If they are unknown, block the address and isolate the host.
tags: [attack.command-and-control, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(bitsadmin%then% [/-](transfer|addfile)|start-bitstransfer|msxml2\.\w*xmlhttp|winhttprequest)\b'
      - '\b(chrome|msedge)%then% --headless%then%(--dump-dom|%share_site%)\b'
      - '\b(download(file|data|string)\w*|xmldocument\b.*\.load\(https?:|sqlcmd%then% -i https?:)'
      - '\bprintbrm%then% -d //\S+'
  fetch:
    Command|re|expand: '\b%fetch%\b'
  command_2:
    Command|re|expand:
      - '\b(%ip_url%|%share_site%|raw\.githubusercontent\.com)\b'
      - '%drop_folder%'
      - '(-o\w*|>) \S+\.(exe|dll|hta|vbs|bat|ps1|scr)\b'
  object_share_site:
    Object|re|expand: '\b%share_site%\b'
  kind:
    ObjectKind: url
  program:
    ProgramName|re|expand: '^(%shell%|%lolbin%|curl|wget)$'
  condition:
    - command
    - fetch and command_2
    - object_share_site and kind and program
---
title: Shellcode loaded by a script
id: shellcode-loaded-by-a-script
level: high
says: loaded machine code into memory from a script
next_step: Check the origin of the program that did it. If unknown, capture memory and isolate the host.
tags: [attack.defense-evasion, attack.t1055, attack.t1620]
logsource: {product: wazuh-triage}
detection:
  virtualalloc_ex:
    Command|re: '\b(virtualalloc(ex)?|ntallocatevirtualmemory)\b'
  command:
    Command|re: '\b(create(remote)?thread(ex)?|queueuserapc|getdelegateforfunctionpointer|ntcreatethreadex)\b'
  xfc_e8:
    Command|re: '\b0xfc[,] ?0x(e8|48)[,] ?0x(8[239]|83)\b'
  condition:
    - virtualalloc_ex and command
    - xfc_e8
---
title: Script run from a download or mail
id: script-run-from-a-download-or-mail
level: medium
says: ran a script from a temporary or download folder
next_step: Read the decoded command and check what started it. If nobody explains it, isolate the host.
tags: [attack.execution, attack.t1059.005, attack.t1059.007]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(wscript|cscript|mshta)%then%%user_folder%'
      - '[wc]script%then% /+e:(jscript|vbscript)\b'
      - '[wc]script%then%\.(jse|vbe|txt|dat|tmp|log)%end%'
  program_content_outlook:
    Program|re: '/content\.outlook/|/temp/(temp\d+_|rar\$|7z[a-z0-9]+/)'
  condition:
    - command
    - program_content_outlook
---
title: Program run from a public or hidden folder
id: program-run-from-a-public-or-hidden-folder
level: medium
says: ran a program from a folder where none belongs
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.defense-evasion, attack.t1036]
logsource: {product: wazuh-triage}
detection:
  program:
    Program|re|expand:
      - '%drop_folder%|/windows/(debug|fonts|help|cursors|media)/|^/(var/)?tmp/(\S*/)?\.[^/]+|^/?memfd:'
      - '^\w:/programdata/[^/]+$|/appdata/(roaming|local)/[^/]+$|^\w:/windows/temp/[^/]+$'
      - '^//(tsclient|[^/]+@)'
  shell_lolbin:
    Command|re|expand: '\b(%shell%|%lolbin%)%then%%drop_folder%'
  condition:
    - program
    - shell_lolbin
---
title: Trusted program connected to the internet
id: trusted-program-connected-to-the-internet
level: medium
says: connected out from a program that seldom does
next_step: Block the other end, isolate the host, and find what started the connection.
tags: [attack.command-and-control, attack.t1071]
logsource: {product: wazuh-triage}
detection:
  event_5156:
    Operation: ['3', '5156']
  program:
    ProgramName|re|expand: '^(%script_host%|notepad|calc|certutil|wmic|eqnedt32|msdt)$'
  condition: event_5156 and program
---
# Scanners on the internet send such requests all day, so only one from inside that succeeded counts.
title: Web shell's request answered
id: web-shell-request-answered
level: high
says: sent a command to a script on the web server
next_step: Read the web server's log for this minute, and look for new scripts in its folders.
tags: [attack.persistence, attack.t1505.003]
logsource: {product: wazuh-triage}
detection:
  kind:
    ObjectKind: url
  object_php_phtml:
    Object|re: '\.(php\d?|phtml|jspx?|aspx?|ashx|cfm)\?(\S*&)?\w+=(whoami|id$|uname|ipconfig|net(\+|%20)user|cat(\+|%20)(/|%2f)etc)'
  outcome:
    Outcome: success
  by_origin:
    Origin: inside
  condition: kind and object_php_phtml and outcome and by_origin
---
title: Exploit in a request that was answered
id: exploit-in-a-request-that-was-answered
level: medium
says: sent an exploit that the web server answered
next_step: Check whether the request got through. If so, review the application's logs and patch level.
tags: [attack.initial-access, attack.t1190]
logsource: {product: wazuh-triage}
detection:
  kind:
    ObjectKind: url
  object:
    Object|re:
      - '\b(union(\+| |%20)+(all(\+| |%20))?select|xp_cmdshell|php://(input|filter)|class\.module\.classloader)\b'
      - '((\$\{|%7b)jndi|[=.](/|%2f)etc(/|%2f)(passwd|shadow)|[?&](cmd|exec|command)=\w+)\b'
      - '((;|%3b|\||%7c)(wget|curl|bash|whoami)|/autodiscover\.json\S*(powershell|mapi))\b'
  outcome:
    Outcome: success
  condition: kind and object and outcome
---
title: Script written by the web server
id: script-written-by-the-web-server
level: high
says: wrote a script into a web folder that holds none
next_step: Copy the file and take it off the server. Read the access log for who called it.
tags: [attack.persistence, attack.t1505.003]
logsource: {product: wazuh-triage}
detection:
  object_aspx_ashx:
    Object|re: '\.(aspx?|ashx|asmx|jspx?)$'
  program:
    ProgramName: [w3wp, umworkerprocess, msexchangemailboxreplication, sqlservr, certutil]
  filter_object_temporary_asp:
    Object|re: '/temporary asp\.net files/|/temp/'
  filter_kind:
    ObjectKind: url
  filter_event:
    Operation: [deleted, '23', '26']
  object_uploads_aspnet_client:
    Object|re: '/(uploads?|aspnet_client)/\S*\.(php\d?|phtml|jspx?|aspx?|ashx)$'
  filter_object:
    Object|re: '/index\.php$|/cache/|/vendor/|/plugins/|/src/'
  echo_printf:
    Command|re: '\b(echo|printf|set-content)\b.*(<\?php|<%|<script)\b.*\b(eval|system|shell_exec|passthru)\(.*(\$_(get|post|request)|request)\b'
  condition:
    - object_aspx_ashx and program and not filter_object_temporary_asp and not filter_kind and not filter_event
    - object_uploads_aspnet_client and not filter_object and not filter_kind and not filter_event
    - echo_printf and not filter_kind and not filter_event
---
title: Document wrote a program or script
id: document-wrote-a-program-or-script
level: high
says: opened a document that wrote a program or script
next_step: Isolate the workstation, then find the document and who else received it.
tags: [attack.execution, attack.t1204.002, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  program:
    ProgramName: [winword, excel, powerpnt, mspub, eqnedt32, acrord32]
  event:
    Operation: '11'
  object_exe_scr:
    Object|re: '\.(exe|scr|hta|vbs|vbe|jse|wsf|ps1|bat|cmd|sct|cpl)$'
  filter_object_psscriptpolicytest:
    Object|re:
      - '__psscriptpolicytest\w*\b'
      - '/inetcache/'
  condition: program and event and object_exe_scr and not filter_object_psscriptpolicytest
---
title: Program written by a script host or into a public folder
id: program-written-by-a-script-host-or-into-a-public-folder
level: medium
says: wrote a program with a script or into a public folder
next_step: Check the file that it loaded and where that came from. If unknown, isolate the host.
tags: [attack.command-and-control, attack.t1105]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation: ['11', '15']
  object_exe_dll:
    Object|re: '\.(exe|dll|scr|hta|vbs|vbe|jse|ps1|bat|sct|sys)$'
  program:
    ProgramName:
      [mshta, wscript, certutil, regsvr32, wmic, hh, esentutl, finger, wmiprvse, sqlservr, w3wp, lsass, mstsc]
  filter_object_psscriptpolicytest:
    Object|re:
      - '__psscriptpolicytest\w*\b'
      - '/temporary asp\.net files/'
  event_2:
    Operation: ['11', '15', added]
  object_drop_folder:
    Object|re|expand: '%drop_folder%'
  condition:
    - event and object_exe_dll and program and not filter_object_psscriptpolicytest
    - event_2 and object_exe_dll and object_drop_folder
---
title: Service started a shell
id: service-started-a-shell
level: high
says: ran a shell or script as a service
next_step: Check what it runs and who installed it. If no rollout explains it, isolate the host.
tags: [attack.execution, attack.t1569.002]
logsource: {product: wazuh-triage}
detection:
  parent_services:
    ParentName: services
  program:
    ProgramName|re|expand: '^(%windows_shell%|mshta|regsvr32|wscript)$'
  condition: parent_services and program
