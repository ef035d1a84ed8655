mimikatz:
  matches:
    - m.exe "privilege::debug" "sekurlsa::logonpasswords" exit
    - id: '1'
      image: C:\x\a.exe
      parentImage: C:\Windows\explorer.exe
      commandLine: a.exe
      originalFileName: mimikatz.exe
  misses:
    - dir C:\Users\katz\Documents
    - grep -ri mimikatz /var/ossec/ruleset
rubeus:
  matches:
    - r.exe asktgt /user:ann /rc4:00 /ptt
  misses:
    - labexport.exe ptt /since:today
    - net user rubeus /domain
kerberoasting-tool:
  matches:
    - Invoke-Kerberoast -OutputFormat Hashcat
  misses:
    - setspn -L sql01
password-dumping-tool:
  matches:
    - C:\Temp\lazagne.exe all
  misses:
    - pg_dump -U app -f app.sql app
password-recovery-tool:
  matches:
    - WebBrowserPassView.exe /stext out.txt
  misses:
    - passwd --status ann
bloodhound-collector:
  matches:
    - s.exe --CollectionMethods All --zipfilename a
  misses:
    - type C:\Notes\bloodhounds.txt
impacket-or-a-tool-built-on-it:
  matches:
    - python3 secretsdump.py corp/ann@dc1
  misses:
    - psexec \\pc1 ipconfig
remote-command-in-the-manner-of-impacket:
  matches:
    - cmd.exe /Q /c whoami 1> \\127.0.0.1\ADMIN$\__1700000000.12 2>&1
  misses:
    - cmd.exe /Q /c backup.bat 1> C:\Logs\backup.log 2>&1
powershell-attack-framework:
  matches:
    - powershell -c "Import-Module .\p.ps1; Invoke-AllChecks"
  misses:
    - Get-NetAdapter | Get-NetIPAddress
    - Invoke-Command -ComputerName pc1 { Get-Service }
command-and-control-framework:
  matches:
    - powershell -noP -sta -w 1 -enc SQBGACgAJABQAFMA
  misses:
    - npm run grunt
    - powershell -NoProfile -NonInteractive -File inventory.ps1
named-pipe-of-an-attack-tool:
  matches:
    - id: '17'
      pipeName: \postex_1a2b
      image: C:\Windows\System32\rundll32.exe
  misses:
    - id: '17'
      pipeName: \srvsvc
      image: C:\Windows\System32\svchost.exe
privilege-escalation-tool:
  matches:
    - C:\Users\Public\PrintSpoofer64.exe -i -c cmd
  misses:
    - notepad C:\Menus\sweet potato.txt
tool-for-relaying-or-forcing-authentication:
  matches:
    - python3 Responder.py -I eth0
  misses:
    - systemctl restart ocsp-responder
tool-for-attacking-active-directory:
  matches:
    - Certify.exe find /vulnerable
  misses:
    - certutil -template
tool-that-blinds-security-products:
  matches:
    - EDRSilencer.exe blockedr
  misses:
    - powercfg /list
cryptocurrency-miner:
  matches:
    - ./k -o stratum+tcp://pool.example:3333 -u 4A
  misses:
    - chronyc sources stratum
password-cracker:
  matches:
    - hydra -l root -P words.txt ssh://10.0.0.5
  misses:
    - ls /home/john --format long
file-of-a-known-attack-tool:
  matches:
    - object: C:\Users\ann\Downloads\Rubeus.exe
      object_kind: file
  misses:
    - object: /files/mimikatz.exe
      object_kind: url
attack-tool-named-by-the-antivirus:
  matches:
    - family: antivirus
      action: HackTool:Win64/Mimikatz.A
    - family: cloud
      warning: 'low: Mimikatz hacktool was detected'
  misses:
    - family: cloud
      warning: 'low: Adware was prevented'
    - family: antivirus
      action: PUA:Win32/Toolbar
    - family: ids
      action: ET SCAN Meterpreter probe
traffic-of-an-attack-tool-from-inside:
  matches:
    - {family: ids, action: Beacon of Cobalt Strike seen, source: 10.0.0.5}
    - {family: firewall, action: Backdoor.Cobalt.Strike, source: 10.0.0.5}
  misses:
    - {family: ids, action: Beacon of Cobalt Strike seen, source: 203.0.113.9}
    - {family: ids, action: Scan for Cobalt Strike servers, source: 10.0.0.5}
