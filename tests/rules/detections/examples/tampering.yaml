security-log-cleared:
  matches:
    - id: '1102'
  misses:
    - id: '1102'
      channel: Microsoft-Windows-TerminalServices-RDPClient/Operational
event-log-cleared:
  matches:
    - id: '104'
      channel: System
      provider: Microsoft-Windows-Eventlog
  misses:
    - id: '104'
      channel: System
      provider: Microsoft-Windows-Time-Service
command-that-clears-an-event-log:
  matches:
    - w^evtutil clear-log System
    - cmd /c del C:\Windows\System32\winevt\Logs\Security.evtx
  misses:
    - wevtutil el
    - CmdletsToExport = 'Clear-EventLog', 'Get-EventLog'
command-that-clears-a-system-log:
  matches:
    - shred -u /var/log/secure
  misses:
    - rm /var/log/auth.log.4.gz
    - journalctl --vacuum-time=30d
wazuh-rule-that-says-a-log-was-cleared:
  matches:
    - description: The appliance's log was cleared
  misses:
    - description: The alarm was cleared
message-that-says-a-log-was-cleared:
  matches:
    - family: cloud
      action: AuditLogCleared
  misses:
    - family: cloud
      action: AuditLogViewed
command-that-stops-a-security-service:
  matches:
    - sc config WinDefend start= disabled
    - fltmc.exe unload SysmonDrv
  misses:
    - systemctl stop nginx; systemctl status auditd
    - net stop eventlogforwarder
command-that-switches-off-auditing:
  matches:
    - auditctl -e 0
    - auditpol /clear /y
  misses:
    - auditctl -l
command-that-switches-off-a-firewall-or-selinux:
  matches:
    - Set-NetFirewallProfile -All -Enabled False
  misses:
    - netsh advfirewall set allprofiles state on
command-that-switches-off-the-antivirus:
  matches:
    - Set-MpPreference -DisableIOAVProtection 1
  misses:
    - Set-MpPreference -DisableRealtimeMonitoring $false
antivirus-exclusion-added:
  matches:
    - reg add "HKLM\SOFTWARE\Microsoft\Windows Defender\Exclusions\Paths" /v C:\x /d 0
  misses:
    - Remove-MpPreference -ExclusionPath C:\x
protection-or-logging-switched-off-in-the-registry:
  matches:
    - Set-ItemProperty -Path HKLM:\SYSTEM\CurrentControlSet\Services\Sense -Name Start -Value 4
  misses:
    - reg add HKLM\SYSTEM\CurrentControlSet\Services\Sense /v Start /d 2
security-service-disabled:
  matches:
    - id: '7040'
      channel: System
      param3: disabled
      param4: Sysmon64
  misses:
    - id: '7040'
      channel: System
      param3: disabled
      param4: BITS
audit-policy-reduced-by-a-person:
  matches:
    - id: '4719'
      subjectUserName: ann
      auditPolicyChanges: Failure removed
  misses:
    - id: '4719'
      subjectUserName: PC-1$
      auditPolicyChanges: Failure removed
windows-firewall-switched-off:
  matches:
    - id: '2003'
      channel: Microsoft-Windows-Windows Firewall With Advanced Security/Firewall
      settingType: '1'
      settingValue: '00000000'
  misses:
    - id: '2003'
      channel: Microsoft-Windows-Windows Firewall With Advanced Security/Firewall
      settingType: '1'
      settingValue: '01000000'
defender-reports-that-it-is-off:
  matches:
    - family: antivirus
      action: '5001'
  misses:
    - family: antivirus
      action: '5000'
selinux-or-linux-auditing-switched-off:
  matches:
    - audit: type=MAC_STATUS enforcing=0 auid=0
    - audit: type=CONFIG_CHANGE audit_enabled=0 auid=1000
  misses:
    - audit: type=CONFIG_CHANGE audit_enabled=0 auid=4294967295
cloud-logging-or-detection-switched-off:
  matches:
    - family: cloud
      action: DeleteTrail
    - family: cloud
      action: Set-Mailbox
      parameters: audit=off
  misses:
    - family: cloud
      action: DeleteTrail
      outcome: failure
wazuh-rule-that-says-protection-is-off:
  matches:
    - description: 'Acme: real-time protection was turned off'
  misses:
    - description: 'Acme: real-time protection was not disabled'
message-that-says-protection-is-off:
  matches:
    - family: antivirus
      action: TamperProtectionDisabled
  misses:
    - family: antivirus
      action: TamperProtectionEnabled
