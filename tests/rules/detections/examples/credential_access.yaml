lsass-dumped-by-a-command:
  matches:
    - procdump64.exe -accepteula -ma lsass.exe C:\x.dmp
    - rundll32.exe C:\Windows\System32\comsvcs.dll, MiniDump 624 C:\t.bin full
  misses:
    - procdump -ma w3wp.exe C:\Dumps
    - tasklist /fi "imagename eq lsass.exe"
dump-file-of-lsass:
  matches:
    - object: C:\Users\ann\AppData\Local\Temp\lsass.DMP
  misses:
    - object: C:\ProgramData\Microsoft\Windows\WER\ReportQueue\a\lsass.exe.dmp
lsass-read-by-a-script-or-dumping-program:
  matches:
    - id: '10'
      sourceImage: C:\Windows\System32\rundll32.exe
      targetImage: C:\Windows\system32\lsass.exe
      grantedAccess: '0x1010'
  misses:
    - id: '10'
      sourceImage: C:\Windows\System32\rundll32.exe
      targetImage: C:\Windows\system32\lsass.exe
      grantedAccess: '0x1000'
    - id: '10'
      sourceImage: C:\Program Files\Agent\agent.exe
      targetImage: C:\Windows\system32\lsass.exe
      grantedAccess: '0x1410'
lsass-opened-by-an-unusual-program:
  matches:
    - action: '4656'
      object: \Device\HarddiskVolume2\Windows\System32\lsass.exe
      program: C:\Users\ann\a.exe
  misses:
    - action: '10'
      object: C:\Windows\System32\lsass.exe
      program: C:\Windows\System32\svchost.exe
thread-started-in-lsass:
  matches:
    - action: '8'
      object: C:\Windows\System32\lsass.exe
      program: C:\x\a.exe
  misses:
    - action: '8'
      object: C:\Windows\System32\lsass.exe
      program: C:\Windows\System32\csrss.exe
domain-database-copied:
  matches:
    - ntdsutil "ac i ntds" ifm "create full C:\t" q q
    - cmd /c copy \\?\GLOBALROOT\Device\HarddiskVolumeShadowCopy1\Windows\NTDS\ntds.dit C:\a
  misses:
    - esentutl /g C:\Windows\NTDS\ntds.dit
domain-database-outside-its-folder:
  matches:
    - object: C:\Users\ann\Documents\ntds.dit
  misses:
    - object: D:\NTDS\ntds.dit
database-engine-wrote-a-copy-of-the-domain-database:
  matches:
    - id: '325'
      channel: Application
      provider: ESENT
      data: NTDS, 12, C:\Temp\x\Active Directory\ntds.dit
  misses:
    - id: '326'
      channel: Application
      provider: ESENT
      data: lsass, 12, C:\Windows\NTDS\ntds.dit
registry-hives-with-password-hashes-copied:
  matches:
    - reg.exe save HKLM\SAM C:\t\s.hiv
  misses:
    - reg export HKLM\Software\Viewer viewer.reg
copy-of-the-account-hives:
  matches:
    - object: C:\Windows\Temp\sam.save
      object_kind: file
  misses:
    - object: C:\Users\sam
      object_kind: file
password-replication-by-an-account-that-is-no-domain-controller:
  matches:
    - id: '4662'
      subjectUserName: ann
      properties: '%%7688 {1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}'
  misses:
    - id: '4662'
      subjectUserName: DC2$
      properties: '%%7688 {1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}'
    - id: '4662'
      subjectUserName: MSOL_0a1b
      properties: '%%7688 {1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}'
right-to-replicate-passwords-granted:
  matches:
    - dsacls "DC=corp,DC=example" /G "eve:CA;Replicating Directory Changes All"
  misses:
    - dsacls "OU=Wards,DC=corp,DC=example"
domain-controller-own-account-changed-anonymously:
  matches:
    - id: '4742'
      subjectUserName: ANONYMOUS LOGON
      targetUserName: SRV-1$
  misses:
    - id: '4742'
      subjectUserName: ANONYMOUS LOGON
      targetUserName: PC1$
    - id: '4742'
      subjectUserName: ann
      targetUserName: SRV-1$
account-changed-or-replicated-by-an-odd-caller:
  matches:
    - id: '4742'
      subjectUserName: ANONYMOUS LOGON
      targetUserName: PC1$
  misses:
    - id: '4742'
      subjectUserName: ann
      targetUserName: PC1$
netlogon-refused-or-allowed-a-weak-channel:
  matches:
    - id: '5829'
      channel: System
      provider: NETLOGON
  misses:
    - id: '5719'
      channel: System
      provider: NETLOGON
computer-account-renamed-to-pose-as-another:
  matches:
    - id: '4781'
      oldTargetUserName: PC9$
      newTargetUserName: DC1
  misses:
    - id: '4781'
      oldTargetUserName: PC9$
      newTargetUserName: PC10$
computer-registered-as-a-domain-controller:
  matches:
    - id: '4742'
      subjectUserName: ann
      servicePrincipalNames: GC/pc1.corp.example/corp.example
  misses:
    - id: '4742'
      subjectUserName: ann
      servicePrincipalNames: HOST/pc1
kerberos-ticket-with-weak-encryption:
  matches:
    - id: '4769'
      serviceName: svc_sql
      ticketEncryptionType: '0x17'
  misses:
    - id: '4769'
      serviceName: svc_sql
      ticketEncryptionType: '0x12'
kerberos-tickets-requested-or-exported-by-a-script:
  matches:
    - New-Object System.IdentityModel.Tokens.KerberosRequestorSecurityToken -ArgumentList MSSQLSvc/db
  misses:
    - klist purge
logon-with-borrowed-credentials:
  matches:
    - id: '4624'
      logonType: '9'
      logonProcessName: seclogo
  misses:
    - id: '4624'
      logonType: '2'
      logonProcessName: User32
logon-process-of-an-attack-tool:
  matches:
    - id: '4611'
      logonProcessName: User32LogonProcesss
  misses:
    - id: '4611'
      logonProcessName: Winlogon
windows-told-to-keep-or-hand-over-passwords:
  matches:
    - reg add HKLM\SYSTEM\CurrentControlSet\Control\SecurityProviders\WDigest /v UseLogonCredential /t REG_DWORD /d 1
  misses:
    - reg add HKLM\SYSTEM\CurrentControlSet\Control\SecurityProviders\WDigest /v UseLogonCredential /d 0
module-added-to-the-system-that-handles-logons:
  matches:
    - reg add HKLM\SYSTEM\CurrentControlSet\Control\Lsa /v "Security Packages" /d evil /f
  misses:
    - reg query HKLM\SYSTEM\CurrentControlSet\Control\Lsa
domain-backup-key-read:
  matches:
    - id: '4662'
      subjectUserName: ann
      objectType: SecretObject
      objectName: Policy\Secrets\G$BCKUPKEY_PREFERRED
  misses:
    - id: '4662'
      subjectUserName: DC1$
      objectType: SecretObject
      objectName: Policy\Secrets\G$BCKUPKEY_PREFERRED
passwords-searched-for-in-group-policy:
  matches:
    - findstr /S /I cpassword \\corp\sysvol\*.xml
  misses:
    - findstr /S /I printer \\corp\sysvol\*.xml
saved-passwords-of-a-browser-copied:
  matches:
    - copy "C:\Users\ann\AppData\Local\Google\Chrome\User Data\Default\Login Data" C:\t
  misses:
    - copy "C:\Users\ann\AppData\Local\Google\Chrome\User Data\Default\Bookmarks" H:\
stored-secrets-searched-for-or-listed:
  matches:
    - reg query HKLM /f password /t REG_SZ /s
  misses:
    - cat /home/ann/.ssh/id_rsa.pub
private-key-exported:
  matches:
    - certutil -p x -exportPFX my 1a2b c.pfx
  misses:
    - certutil -store my
shadow-file-read:
  matches:
    - /usr/bin/cat /etc/shadow
  misses:
    - ls -l /etc/shadow
memory-of-another-process-read-on-linux:
  matches:
    - dd if=/proc/811/mem of=/tmp/m bs=1 skip=4096
  misses:
    - cat /proc/811/status
keystrokes-or-a-false-password-prompt:
  matches:
    - powershell "$c = $host.ui.PromptForCredential('a','b','',''); $c.GetNetworkCredential().Password"
  misses:
    - powershell Get-Credential
network-traffic-captured:
  matches:
    - netsh trace start capture=yes tracefile=C:\t.etl
  misses:
    - netsh trace show status
shadow-copy-made-or-opened-by-hand:
  matches:
    - 'vssadmin create shadow /for=C:'
  misses:
    - vssadmin list shadows
logon-forced-or-passwords-tried-by-a-command:
  matches:
    - rpcping -s 10.0.0.9 -e 1234 -a privacy -u NTLM
  misses:
    - rpcping -s dc1
