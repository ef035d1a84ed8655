# Surveying the network and moving through it, and the shells and tunnels that lead back out.
---
title: Reverse shell
id: reverse-shell
level: high
says: opened a shell that another machine controls
next_step: Block the other end, isolate the host, and find what started the connection.
tags: [attack.command-and-control, attack.t1059.004, attack.t1095]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(%unix_shell% -i\b.{0,12}/dev/(tcp|udp)/|exec \d+<> ?/dev/tcp/.*\b(%unix_shell% <&|while read))'
      - '\b(nc|ncat|telnet) \S+ \d+ ?\| ?(\S*/)?%unix_shell%%end%'
      - '(/dev/(tcp|udp)/\S+ [012]?[<>]&[012]%end%.*\b%unix_shell%|/dev/(tcp|udp)/\S+ 0>&1)\b'
      - '\b(nc|ncat|netcat)(64|\.\w+)? ([^;|&]* )?(-[a-z]*[ec]|--(sh-)?exec) (\S*/)?%shell%\b'
      - '\b(mkfifo|mknod)\b.*\b%unix_shell%\b.*\b(nc|ncat|netcat|openssl s_client|telnet)\b'
      - '\bsocat%then% (exec|system):\S*%shell%\b'
      - '/inet/tcp/0/'
  command_2:
    Command|re: '\b(socket|fsockopen|tcpsocket)\b'
  command_3:
    Command|re|expand:
      - '\b(dup2|pty\.spawn)\b'
      - '/bin/%unix_shell% -i\b'
  sockets_tcp:
    Command|re: '\bsockets\.tcp(client|listener)\b'
  getstream:
    Command|re: '\bgetstream\b'
  iex:
    Command|re: '\b(iex|invoke-expression)\b'
  condition:
    - command
    - command_2 and command_3
    - sockets_tcp and getstream and iex
---
title: Tunnelling tool
id: tunnelling-tool
level: high
says: opened a tunnel that leads around the firewall
next_step: Block the other end, isolate the host, and find what started the connection.
tags: [attack.command-and-control, attack.t1572, attack.t1090]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(ngrok (tcp|http|start|authtoken|config)|chisel (client|server)|ligolo\w*|cloudflared%then% --url)\b'
      - '\b((plink|ssh)%then% -[a-z]*r ?\S*:(3389|445|5985)|(serveo\.net|localhost\.run|pinggy\.io)|tor2web)\b'
      - '\b\w{16,}\.onion\b'
      - '\bclient \S+ r:(\S*socks|\d+:)'
      - ' (-connect \S+ -ignore-cert|-s (rssocks|ssocksd|lcx_\w+))\b'
      - '%start%(frpc|iodined?|gs-netcat|revsocks|htran|earthworm|ptunnel|regeorg\w*|neoreg\w*|rsockstun)%end%'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Port forwarded or listener opened
id: port-forwarded-or-listener-opened
level: medium
says: forwarded a port or opened a listener
next_step: Block the other end, isolate the host, and find what started the connection.
tags: [attack.command-and-control, attack.t1090, attack.t1572]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(portproxy (add|set)|socat%then%(tcp|openssl)\d?-listen|code(-insiders)? tunnel|devtunnel host)\b'
      - '\b(cloudflared (tunnel|service)|(dig|nslookup|host)%then% \$\(.*\b(base64|xxd))\b'
      - '\b(resolve-dnsname%then% -type txt|sockets\.tcpclient\b.*\bgetstream|invoke-dnsexfil\w*)\b'
      - '\bconnecta\w*='
      - '%start%((auto)?ssh|plink)%then% -[a-z]*[rd] ?\S*\d{4}'
      - '%start%(sshuttle|proxychains\d?|tor|tailscaled?|zerotier-cli)%end%'
      - '%start%(nc|ncat|netcat) -\w*l\w*\b'
      - ' -m (http\.server|simplehttpserver)\b'
  setting_portproxy_tov:
    Setting|re: '/portproxy/v\dtov\d/'
  condition:
    - command
    - setting_portproxy_tov
---
title: Remote desktop through a tunnel
id: remote-desktop-through-a-tunnel
level: high
says: logged on to remote desktop through a tunnel
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1021.001, attack.t1572]
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 4624
    LogonType: 10
    IpAddress: [127.0.0.1, '::1']
  condition: selection
---
title: Remote desktop session taken over
id: remote-desktop-session-taken-over
level: high
says: took over another person's remote desktop session
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1563.002]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\btscon \d+ /dest:rdp-\S+'
      - '\bmstsc%then% /shadow:%then% /noconsentprompt\b'
  condition: selection
---
title: Remote access switched on
id: remote-access-switched-on
level: medium
says: switched on remote access
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.lateral-movement, attack.t1021, attack.t1219]
logsource: {product: wazuh-triage}
detection:
  setting:
    Setting|re:
      - '(/fdenytsconnections = 0|/rdp-tcp/portnumber|/fsinglesessionperuser = 0)\b'
      - '/termservice/parameters/servicedll\b'
      - '/terminal services/shadow = [24]'
  command:
    Command|re|expand:
      - '\b(enable-psremoting|winrm (quickconfig|qc)|setallowtsconnections|rdpwinst)\b'
      - '\b(firewall%then% (add|set)%then%(3389|remote ?desktop)|anydesk%then% --(install|set-password))\b'
      - '\bnet1? share \S+=\w:/?%end%'
      - '%start%tscon\b'
  program:
    ProgramName:
      [anydesk, rustdesk, ateraagent, meshagent, 'ammyy*', aa_v3, rutserv, client32, screenconnect.clientsetup,
       tacticalrmm, supremo, 'ultraviewer*', dwagent]
  event_5142:
    Operation: '5142'
  object:
    Object|re: '\$$'
  filter_account:
    Account|re: '^.*\$$'
  condition:
    - setting
    - command
    - program
    - event_5142 and object and not filter_account
---
title: Command run through DCOM
id: command-run-through-dcom
level: high
says: ran a command on another machine through DCOM
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1021.003]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re: '\b(mmc20\.application|9ba05972-f6a8-11cf|c08afd90-f2a1-11d1)\b'
  executeshellcommand:
    Command|re: '\b(executeshellcommand|shellexecute)\b'
  parent_mmc:
    ParentName: mmc
  parent_embedding:
    ParentCommand|re: ' -embedding\b'
  program:
    ProgramName|re|expand: '^(%windows_shell%|%lolbin%|calc)$'
  program_mshta:
    ProgramName: mshta
  embedding:
    Command|re: ' -embedding\b'
  condition:
    - command and executeshellcommand
    - parent_mmc and parent_embedding and program
    - program_mshta and embedding
---
title: Hidden code run from another machine
id: hidden-code-run-from-another-machine
level: high
says: ran hidden or downloaded code from another machine
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1047, attack.t1021.006]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName: [wmiprvse, psexesvc, winrshost]
  command:
    Command|re|expand:
      - '\b(mshta|downloadstring|certutil%then% -(urlcache|decode))\b'
      - ' -w\w* (hidden|1)%then% -e(c|n\w*)?[ ]'
      - '%drop_folder%'
      - '\bregsvr32%then% /i:\S+'
  wmic_process:
    Command|re|expand: '\bwmic%then% process call create\b'
  command_2:
    Command|re|expand:
      - '\b(mshta|downloadstring|rundll32|regsvr32)\b'
      - ' -e(c|n\w*)[ ]'
      - '%drop_folder%'
  condition:
    - parent and command
    - wmic_process and command_2
---
title: Command run on or from another machine
id: command-run-on-or-from-another-machine
level: medium
says: ran a command on or from another machine
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.lateral-movement, attack.t1021, attack.t1047, attack.t1569.002]
logsource: {product: wazuh-triage}
detection:
  parent:
    ParentName|re: '^(wmiprvse|wsmprovhost|winrshost|psexesvc|paexec-.*|remcomsvc|winexesvc)$'
  program:
    ProgramName|re|expand: '^(%windows_shell%|%lolbin%|%survey%|calc|notepad|schtasks|reg|sc)$'
  command:
    Command|re|expand:
      - '\b(wmic%then% process call create|invoke-(wmi|cim)method%then%win32_process)\b'
      - '\b(sc //\S+ (create|config|start)|schtasks%then% /s \S+%then% /(create|run))\b'
      - '\b((invoke-command|enter-pssession)%then% -computer\w*|sshpass -p|invoke-(psexec|wmicommand))\b'
      - '\b((psexec|paexec)(64)?%then% //\S+|winrs%then% [/-]r(emote)?:)'
      - '\bschtasks%then% /(create|run)%then% /s \S+'
      - '\b(copy|xcopy|robocopy|move|copy-item)%then% //[\w.-]+/(admin|[a-z])\$'
      - '\b(net1? use%then% //[\w.-]+/(admin|c|ipc)\$|reg add //\S+|wmic%then% /node:\S+)'
      - '%start%(remcom|winexe) \S+'
  event_7045:
    Operation: ['7045', '4697']
  object:
    Object|re:
      - '\b(psexesvc|remcomsvc|winexesvc|csexecsvc)\b'
      - '\bpaexec\S*'
  condition:
    - parent and program
    - command
    - event_7045 and object
---
title: Program or service reached over an administrative share
id: program-or-service-reached-over-an-administrative-share
level: medium
says: put a program on an administrative share or used its pipes
next_step: Find the machine that it came from, isolate both, and reset the account.
tags: [attack.lateral-movement, attack.t1570, attack.t1021.002]
logsource: {product: wazuh-triage}
detection:
  event_5145:
    Operation: '5145'
  object:
    Object|re:
      - '\b((admin|c)\$/.*\.(exe|dll|bat|ps1|vbs|hta|dmp)$|admin\$/(system32/|temp/)?\w{8}\.tmp$)'
      - '\bipc\$/(svcctl|atsvc|efsrpc|protected_storage|\S+-std(in|out|err))$'
  filter_account:
    Account|re: '^.*\$$'
  condition: event_5145 and object and not filter_account
---
title: Domain surveyed
id: domain-surveyed
level: medium
says: listed the domain's administrators, trusts or computers
next_step: Ask the account's owner. If it was not them, isolate the host and watch for logons from it.
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1069.002]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(net1? (group|localgroup)%then%\b%admins%|net1? (user|group|accounts|view)%then% /do\w*)\b'
      - '\b(nltest%then% /(domain_trusts|dclist|all_trusts|trusted_domains)|adfind)\b'
      - '\b(dsquery%then% (-filter|trustedd\w+|-limit 0)|(csvde|ldifde)%then% -f|admincount=1|adsisearcher)\b'
      - '\b(get-adtrust|getalltrustrelationships|adexplorer\w*%then% -snapshot|pingcastle|adrecon)\b'
      - '\b(get-(net|domain)(user|computer|group|session|share|gpo|trust|ou|controller)|smbmap)\b'
      - '\bldapsearch%then%(objectclass=(user|computer|group|trusteddomain)|serviceprincipalname|useraccountcontrol)\b'
      - '\b(useraccountcontrol -band|directorysearcher|root/directory/ldap)\b'
      - ' -sc (trustdmp|dclist|admincountdmp)\b'
      - '\b(get-ad(user|computer)%then% -filter \*%then% -prop\w* \*|enum4linux\S*)'
  event_4661:
    Operation: '4661'
  object_500:
    Object|re: '\bs-1-5-21-[\d-]+-(500|512|519)\b'
  filter_account:
    Account|re: '^.*\$$'
  condition:
    - command
    - event_4661 and object_500 and not filter_account
---
title: Machine and its defences surveyed
id: machine-and-its-defences-surveyed
level: medium
says: surveyed the machine, its rights or its defences
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.discovery, attack.t1033, attack.t1518.001, attack.t1082]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\bwhoami [/-](all|priv|groups)\b'
      - '\b(whoami|\bid)\b.*[;&|] ?(systeminfo|uname|hostname|ipconfig|net1? user|tasklist)\b'
      - '\b(findstr|grep|select-string)%then%\b(sysmon|defender|msmpeng|falcon|sentinel|cylance|385201)\b'
      - '\b(accesschk\w*%then% -\w*w\w*|reg query%then%alwaysinstallelevated|wmic%then%antivirusproduct)\b'
      - '\b(cat|less) /etc/sudoers\b'
      - '%start%pspy\d*'
  condition: selection
---
title: Network scanned
id: network-scanned
level: medium
says: scanned the network
next_step: Check whether this is an approved scanner. If it is not, isolate the host.
tags: [attack.discovery, attack.t1046, attack.t1018]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '%start%(nmap|masscan|zmap|rustscan|naabu|fscan(64)?|nbtscan|netscan(64)?|arp-scan|advanced_(ip|port)_scanner\S*|kportscan\d*|nikto|sqlmap(\.py)?|gobuster|dirb|ffuf|wpscan|nuclei)%end%'
      - '\{1\.\.\d{3,5}\}.*/dev/tcp/'
      - '\b(1\.\.25[45]|seq 1 25[45]|\(1[,]1[,]25[45]).*\b(ping|test-\w*connection|nc|nslookup|tcpclient)\b'
      - '\binvoke-(portscan|arpscan)\b'
  condition: selection
