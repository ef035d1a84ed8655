# What the description and the groups of a Wazuh rule speak of. These are inputs of the network, and detect nothing.
# Here the grades mean a hint (daily), a plain statement (unusual) and a grave one (damning).
---
title: Wording about malware (daily)
id: concept-malware-daily
level: informational
sign: malware.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(pua|pup|adware|unwanted|quarantine\w*|antivirus|eicar)\b'
  condition: selection
---
title: Wording about malware (unusual)
id: concept-malware-unusual
level: informational
sign: malware.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(virus|malware|malicious|trojan\w*|worm|infect\w+|spyware|\w*miner|threat (found|detected)|phishing)\b'
  condition: selection
---
title: Wording about malware (damning)
id: concept-malware-damning
level: informational
sign: malware.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(ransom\w*|rootkit|backdoor|trojaned|web ?shell|botnet|hack ?tool|mimikatz|cobalt ?strike)\b'
      - '\bmeterpreter\b'
  condition: selection
---
title: Wording about exploit (daily)
id: concept-exploit-daily
level: informational
sign: exploit.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(cve|vulnerab\w+|attacks?)\b'
  condition: selection
---
title: Wording about exploit (unusual)
id: concept-exploit-unusual
level: informational
sign: exploit.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(exploit\w*|inject\w+|xss|cross site|traversal|overflow|file inclusion|deseriali[sz]\w+|web attack)\b'
      - '\bsqli\b'
  condition: selection
---
title: Wording about exploit (damning)
id: concept-exploit-damning
level: informational
sign: exploit.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(shellcode|shellshock|log4\w+|(code|command) execution|rce)\b'
      - '\b(attack|exploit)\w* (succe\w+|returned code 200)\b'
  condition: selection
---
title: Wording about credential theft (daily)
id: concept-credential-theft-daily
level: informational
sign: credential_theft.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(credentials?|secrets?|ntlm|private key)\b'
  condition: selection
---
title: Wording about credential theft (unusual)
id: concept-credential-theft-unusual
level: informational
sign: credential_theft.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(lsass|sam|ntds|shadow|keylog\w+|leaked|stolen|replay|hash(es)?|token theft)\b'
  condition: selection
---
title: Wording about credential theft (damning)
id: concept-credential-theft-damning
level: informational
sign: credential_theft.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(credentials? (dump\w*|theft|access|harvest\w*)|pass the (hash|ticket)|(golden|silver) ticket)\b'
      - '\b(kerberoast\w*|dcsync)\b'
  condition: selection
---
title: Wording about failed logon (daily)
id: concept-failed-logon-daily
level: informational
sign: failed_logon.daily
logsource: {product: wazuh-triage}
detection:
  wording:
    Description|re: '\b(fail\w*|invalid|denied|wrong|bad|incorrect|unknown|missed|non existent)\b'
  wording_2:
    Description|re: '\b(log[io]n|log in|sign ?in|auth\w*|password|user)\b'
  condition: wording and wording_2
---
title: Wording about failed logon (unusual)
id: concept-failed-logon-unusual
level: informational
sign: failed_logon.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(locked( out)?|lockout|authentication failures)\b'
      - '\b(multiple|repeated|many|maximum) (\w+ ){0,3}(fail\w+|attempts)\b'
  condition: selection
---
title: Wording about failed logon (damning)
id: concept-failed-logon-damning
level: informational
sign: failed_logon.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(brute ?forc\w+|credential stuffing|failures followed by)\b'
      - '\bpassword (spray|guess)\w*'
  condition: selection
---
title: Wording about logon (daily)
id: concept-logon-daily
level: informational
sign: logon.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(log ?off|log ?out|logged (off|out)|session (closed|opened))\b'
  condition: selection
---
title: Wording about logon (unusual)
id: concept-logon-unusual
level: informational
sign: logon.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(authentication success\w*|(log[io]n|sign ?in) succe\w+)\b'
      - '\b(successful\w* (\w+ )?(log[io]n|sign ?in|auth\w+)|(logged|signed) (in|on))\b'
  condition: selection
---
title: Wording about scan (daily)
id: concept-scan-daily
level: informational
sign: scan.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(discovery|enumerat\w+|forbidden|crawler)\b'
      - '\b40[0-4]'
  condition: selection
---
title: Wording about scan (unusual)
id: concept-scan-unusual
level: informational
sign: scan.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(recon\w*|prob(e|es|ing)|port ?scan\w*|(web|network|et|vulnerability) scan\w*|scanner|sweep|nmap)\b'
      - '\bnikto\b'
  condition: selection
---
title: Wording about privilege change (daily)
id: concept-privilege-change-daily
level: informational
sign: privilege_change.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re|expand:
      - '\b(sudo|su|privileges?|privileged|admin\w*|root)\b'
      - '\b((user|account|group|member|password) (\w+ )?(%create%|%change%|%remove%|enabled)|new (user|group))\b'
      - '\badduser\b'
  condition: selection
---
title: Wording about privilege change (unusual)
id: concept-privilege-change-unusual
level: informational
sign: privilege_change.unusual
logsource: {product: wazuh-triage}
detection:
  create:
    Description|re|expand: '\b(%create%|%change%)\b'
  wording:
    Description|re: '\b(admin\w*|roles?|privileges?|permissions?|sudoers|owner)\b'
  wording_2:
    Description|re: '\b(setuid|suid|first time)\b'
  condition:
    - create and wording
    - wording_2
---
title: Wording about privilege change (damning)
id: concept-privilege-change-damning
level: informational
sign: privilege_change.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(privilege escalation|escalat\w+|uac bypass|bypass uac|not in sudoers)\b'
  condition: selection
---
title: Wording about persistence (daily)
id: concept-persistence-daily
level: informational
sign: persistence.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b((service|task) (\w+ ){0,2}(creat\w+|install\w+|chang\w+)|new (\w+ )?service|cron\w*|scheduled)\b'
      - '\bkernel module\b'
  condition: selection
---
title: Wording about persistence (unusual)
id: concept-persistence-unusual
level: informational
sign: persistence.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(persist\w+|autorun|autostart|run key|startup (folder|entry)|next logon|authorized keys)\b'
      - '\b(wmi (consumer|subscription)|shim\w*)\b'
  condition: selection
---
title: Wording about tampering (daily)
id: concept-tampering-daily
level: informational
sign: tampering.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(integrity|checksum|agent (stopped|disconnected|removed)|hidden|promiscuous)\b'
  condition: selection
---
title: Wording about tampering (unusual)
id: concept-tampering-unusual
level: informational
sign: tampering.unusual
logsource: {product: wazuh-triage}
detection:
  wording:
    Description|re: '\b(tamper\w*|evasion|masquerad\w+|obfuscat\w+|spoof\w*|base64|encoded)\b'
  remove:
    Description|re|expand: '\b%remove%\b'
  wording_2:
    Description|re: '\b(protection|antivirus|defender|firewall|audit\w*|logging|mfa|selinux|real time)\b'
  condition:
    - wording
    - remove and wording_2
---
title: Wording about tampering (damning)
id: concept-tampering-damning
level: informational
sign: tampering.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(logs? (\w+ )?(cleared|deleted|wiped)|shadow cop\w+ delet\w+|size reduced)\b'
  condition: selection
---
title: Wording about execution (daily)
id: concept-execution-daily
level: informational
sign: execution.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(process (\w+ )?creat\w+|execut\w+|command|script\w*|launched|spawn\w*)\b'
  condition: selection
---
title: Wording about execution (unusual)
id: concept-execution-unusual
level: informational
sign: execution.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(powershell|shell|macro|wmi|winrm|psexec|lateral|remote (thread|execution|service)|dropped in)\b'
  condition: selection
---
title: Wording about exfiltration (daily)
id: concept-exfiltration-daily
level: informational
sign: exfiltration.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(upload\w*|download\w*|shar(ed|ing)|export\w*|usb|removable)\b'
  condition: selection
---
title: Wording about exfiltration (unusual)
id: concept-exfiltration-unusual
level: informational
sign: exfiltration.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(exfil\w*|data (loss|leak\w*)|dlp|tunnel\w*|beacon\w*|command and control|c2|cnc|tor|reverse shell)\b'
  condition: selection
---
title: Wording about setting change (daily)
id: concept-setting-change-daily
level: informational
sign: setting_change.daily
logsource: {product: wazuh-triage}
detection:
  wording:
    Description|re|expand: '\b(%create%|%change%|%remove%)\b'
  wording_2:
    Description|re: '\b(file|registry|value|key)\b'
  condition: wording and wording_2
---
title: Wording about setting change (unusual)
id: concept-setting-change-unusual
level: informational
sign: setting_change.unusual
logsource: {product: wazuh-triage}
detection:
  wording:
    Description|re|expand: '\b(%create%|%change%|%remove%)\b'
  wording_2:
    Description|re: '\b(polic(y|ies)|config\w*|settings?|rules?)\b'
  condition: wording and wording_2
---
title: Wording about software change (unusual)
id: concept-software-change-unusual
level: informational
sign: software_change.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(install\w*|uninstall\w*|upgrad\w+|package|dpkg|yum|patch\w*)\b'
      - '\b(database|signatures?|definitions?|windows|software) updat\w+\b'
  condition: selection
---
title: Wording about health (daily)
id: concept-health-daily
level: informational
sign: health.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(warning|timeout|timed out|retry\w*|expired?|unavailable)\b'
  condition: selection
---
title: Wording about health (unusual)
id: concept-health-unusual
level: informational
sign: health.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(errors?|crash\w*|segfault\w*|disk (space|full)|out of memory|queue|flooded)\b'
      - '\b((link|interface) (is )?down|hang|unexpectedly)\b'
  condition: selection
---
title: Wording about informational (daily)
id: concept-informational-daily
level: informational
sign: informational.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(sca|cis|benchmark|compliance|vulnerability detector|summary)\b'
  condition: selection
---
title: Wording about informational (unusual)
id: concept-informational-unusual
level: informational
sign: informational.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(started|stopped|restart\w*|startup|shutdown|completed?|finished|rotated|informational|info|notice)\b'
      - '\b(heartbeat|status)\b'
  condition: selection
---
title: Wording about network (daily)
id: concept-network-daily
level: informational
sign: network.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(connect\w+|traffic|firewall|dns|tls|vpn|packet|dhcp|proxy|blocked|drop)\b'
  condition: selection
---
title: Wording about network (unusual)
id: concept-network-unusual
level: informational
sign: network.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(listen\w+|ports? (status|opened)|new port|outbound)\b'
  condition: selection
---
title: Wording about suspicion (daily)
id: concept-suspicion-daily
level: informational
sign: suspicion.daily
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\bpossibl[ey]'
      - '\b(potential\w*|may|might|attempt\w*)\b'
  condition: selection
---
title: Wording about suspicion (unusual)
id: concept-suspicion-unusual
level: informational
sign: suspicion.unusual
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re:
      - '\b(suspicious|anomal\w+|abnormal|unusual|unauthori[sz]ed|risky|rare|illegal|impossible|blacklist\w*)\b'
      - '\breputation\b'
  condition: selection
---
title: Wording about suspicion (damning)
id: concept-suspicion-damning
level: informational
sign: suspicion.damning
logsource: {product: wazuh-triage}
detection:
  selection:
    Description|re: '\b(compromis\w+|intrusion|breach\w*|critical|confirmed|high (risk|severity))\b'
  condition: selection
