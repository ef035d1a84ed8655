# A log was cleared, or logging or protection was switched off.
#
# These findings are strong, so the rules go by what happened, and leave out what happens every day: listing and querying,
# services that stop at shutdown, and settings that Windows itself applies again.
---
# Other programs, such as the remote desktop client, have an event 1102 of their own.
title: Security log cleared
id: security-log-cleared
level: high
finding: logs_cleared
says: cleared the Security log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070.001]
logsource: {product: wazuh-triage}
detection:
  event_1102:
    Operation: '1102'
  channel_security:
    Channel: security
  filter_channel:
    Channel|re: '^.+$'
  condition:
    - event_1102 and channel_security
    - event_1102 and not filter_channel
---
title: Event log cleared
id: event-log-cleared
level: high
finding: logs_cleared
says: cleared an event log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070.001]
logsource: {product: windows, service: system}
detection:
  selection:
    EventID: 104
    Provider_Name: Microsoft-Windows-Eventlog
  condition: selection
---
title: Command that clears an event log
id: command-that-clears-an-event-log
level: high
finding: logs_cleared
says: cleared an event log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(wevtutil%then% (cl|clear-log)[ ]|(clear|remove)-eventlog [\w$(-]|globalsession\.clearlog\()'
      - '\b(del|erase|remove-item)%then%/winevt/logs/(\*|security|system)%end%'
      - '\b(nteventlog\b.*\bcleareventlog|(del|erase|remove-item)%then%/winevt/logs/(\*|security|system)\.evtx)\b'
      - '\.cleareventlog\('
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Command that clears a system log
id: command-that-clears-a-system-log
level: high
finding: logs_cleared
says: erased a system log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070.002]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(rm|shred|truncate|unlink)%then% %security_log%%end%'
      - '\bjournalctl%then% --vacuum-(time|size)[= ]\d[sb]?%end%'
      - '(^|[^>])> ?%security_log%%end%'
      - '^clear logging\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Wazuh rule that says a log was cleared
id: wazuh-rule-that-says-a-log-was-cleared
level: high
finding: logs_cleared
says: cleared a log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070]
logsource: {product: wazuh-triage}
detection:
  tags:
    Tags|re:
      - '; t1070\.001 ;'
      - '(; logs_cleared\w*|; log_clearing\w*)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  description_event_logs:
    Description|re: '\b((event)?logs?\b.{0,30}\b(cleared|wiped)|clear(ed|ing|s)? .{0,30}\b(event)?logs?)\b'
  condition:
    - tags and not filter_only_looks
    - description_event_logs and not filter_only_looks
---
title: Message that says a log was cleared
id: message-that-says-a-log-was-cleared
level: high
finding: logs_cleared
says: cleared a log
next_step: Find out who cleared it. Read what this host and account did just before.
tags: [attack.defense-evasion, attack.t1070]
logsource: {product: wazuh-triage}
detection:
  message_audit_event:
    Message|re: '\b(audit|event|system|security) (logs?|trail)( (is|was|were|has been|have been))? (clear(ed)?|wiped|erased)\b'
  filter_logon:
    Logon: 'yes'
  filter_outcome:
    Outcome: [failure, blocked]
  message_clear_ed:
    Message|re: '\bclear(ed)?( the)? (audit|event|system|security) (logs?|trail)\b'
  filter_message_to_clear:
    Message|re: '\bto clear\b'
  condition:
    - message_audit_event and not filter_logon and not filter_outcome
    - message_clear_ed and not filter_message_to_clear and not filter_logon and not filter_outcome
---
title: Command that stops a security service
id: command-that-stops-a-security-service
level: high
finding: protection_off
says: stopped or removed a security service
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(systemctl|sc|net1?|launchctl)%then% (stop|disable|mask|kill|delete|unload)%then%[ =]%defences%(\.service)?%end%'
      - '\b(stop-service|remove-service|stop-process|taskkill|pkill|killall|fltmc unload)%then%[ =]%defences%(\.service)?%end%'
      - '\bkill%then%(pidof|pgrep) %defences%'
      - '\b(apt(-get)?|yum|dnf|zypper)%then% (remove|purge|erase)%then%[ =]%defences%%end%'
      - '\bsysmon(64)? [-/]u%end%'
      - '(\bservice |/init\.d/)%defences% stop\b'
      - '\b((wazuh|ossec)-control stop|(sc config|set-service)%then%[ =]%defences%( [^;|&]*)? \S*\bdisabled)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
# At boot and shutdown, auditd's own unit runs auditctl, with no user logged in.
title: Command that switches off auditing
id: command-that-switches-off-auditing
level: high
finding: protection_off
says: switched off auditing
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.002]
logsource: {product: wazuh-triage}
detection:
  auditctl:
    Command|re|expand: '\bauditctl%then% (-e ?0|-d$)%end%'
  filter_login:
    LoginId: ['4294967295', unset]
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command:
    Command|re|expand:
      - '\b(auditpol%then% /(clear|remove|(success|failure):disable)|wevtutil%then% /e(nabled)?:false)\b'
      - '\bcloudtrail (stop-logging|delete-trail)\b'
      - '^no logging (enable|on|host|trap)\b'
  condition:
    - auditctl and not filter_login and not filter_only_looks
    - command and not filter_only_looks
---
title: Command that switches off a firewall or SELinux
id: command-that-switches-off-a-firewall-or-selinux
level: high
finding: protection_off
says: switched off the firewall or SELinux
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.004]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(setenforce (0|permissive)|aa-teardown|ufw (--force )?disable)\b'
      - '\bnetsh%then%firewall set%then% (state off|opmode (mode=)?disable)\b'
      - '\bset-netfirewallprofile%then% -enabled[ :]+\$?false\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Command that switches off the antivirus
id: command-that-switches-off-the-antivirus
level: high
finding: protection_off
says: switched off the antivirus
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(add|set)-mppreference%then% -%defender_switch%[ :]+(\$?true|1)\b'
      - '\b(mpcmdrun%then% -removedefinitions -all|mdatp config real-time-protection --value disabled)\b'
      - '\bmsft_mppreference call set %defender_switch%=(\$?true|1)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Antivirus exclusion added
id: antivirus-exclusion-added
level: high
finding: protection_off
says: told the antivirus to skip something
next_step: Find out who added it. If nobody approved it, remove it and scan what it covers.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b((add|set)-mppreference%then% -exclusion\w+|mdatp exclusion \w+ add)\b'
      - '\bmsft_mppreference call (add|set) exclusion\w+\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  setting_defender_exclusions:
    Setting|re: '\bdefender/exclusions/\w+/'
  condition:
    - command and not filter_only_looks
    - setting_defender_exclusions and not filter_only_looks
---
title: Protection or logging switched off in the registry
id: protection-or-logging-switched-off-in-the-registry
level: high
finding: protection_off
says: switched off protection or logging in the registry
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.001, attack.t1112]
logsource: {product: wazuh-triage}
detection:
  selection:
    Setting|re|expand:
      - '(/%defender_switch% = (1|\$?true)|/services/%defences%/start = 4|/control/minint)\b'
      - '/(enablefirewall|enablescriptblocklogging) = 0\b'
      - '\bdefender/features/tamperprotection = [04]'
      - '\b(sysmon|powershell|defender)/operational/enabled = 0\b'
  condition: selection
---
# The service manager writes the start type in the system's language.
title: Security service disabled
id: security-service-disabled
level: high
finding: protection_off
says: disabled a security service
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: windows}
detection:
  changed:
    EventID: 7040
    param3|startswith:
      [disabled, deaktiv, desactiv, désactiv, deshabilit, desabilit, desativ, disabilit, uitgeschakeld, inaktiv, wyłącz,
       zakáz, отключ, 禁用, 無効]
  defence:
    - param4|re|i|expand: '^%defences%$'
    - param1|re|i|expand: '^%defences%$'
  condition: changed and defence
---
# Group policy removes and adds these at each refresh, as the computer's account. The baseline judges those.
# %%8448 and %%8450 are "Success removed" and "Failure removed" in every language.
title: Audit policy reduced by a person
id: audit-policy-reduced-by-a-person
level: high
finding: protection_off
says: switched off part of the audit policy
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.002]
logsource: {product: windows}
detection:
  changed:
    EventID: [4719, 4912]
  removed:
    - AuditPolicyChangesId|contains: ['%%8448', '%%8450']
    - AuditPolicyChanges|contains: ['%%8448', '%%8450', success removed, failure removed, include removed, exclude added]
  computer:
    SubjectUserName|endswith: $
  condition: changed and removed and not computer
---
title: Windows Firewall switched off
id: windows-firewall-switched-off
level: high
finding: protection_off
says: switched off Windows Firewall
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.004]
logsource: {product: windows}
detection:
  selection:
    EventID: [2003, 2082]
    SettingType: 1
    SettingValue: '00000000'
  condition: selection
---
title: Defender reports that it is off
id: defender-reports-that-it-is-off
level: high
finding: protection_off
says: switched off Defender's protection
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: wazuh-triage}
detection:
  family:
    Family: antivirus
  event:
    Operation: ['5001', '5010', '5012']
  condition: family and event
---
title: SELinux or Linux auditing switched off
id: selinux-or-linux-auditing-switched-off
level: high
finding: protection_off
says: switched off SELinux or auditing
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562.012]
logsource: {product: linux, service: auditd}
detection:
  selinux:
    type: MAC_STATUS
    enforcing: 0
  configured:
    type: CONFIG_CHANGE
  auditing_off: [audit_enabled=0]
  nobody: [auid=4294967295, auid=unset]
  condition: selinux or (configured and auditing_off and not nobody)
---
title: Cloud logging or detection switched off
id: cloud-logging-or-detection-switched-off
level: high
finding: protection_off
says: switched off audit logging or threat detection
next_step: Switch it on again, end the account's sessions, and review what it did meanwhile.
tags: [attack.defense-evasion, attack.t1562.008]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation|re:
      - '^(stoplogging|deletetrail|deletedetector|stopconfigurationrecorder|disablesecurityhub)$'
      - '^(google\.logging\.\S*\.deletesink|microsoft\.insights/diagnosticsettings/delete)$'
  filter_outcome:
    Outcome: [failure, blocked]
  parameter_audit_off:
    Parameters|contains: 'audit=off'
  condition:
    - event and not filter_outcome
    - parameter_audit_off and not filter_outcome
---
# Rules call almost any command that touches a product "tampering", even one that asks for its name.
# The event log, Windows Firewall and auditd write the excluded events at every shutdown.
title: Wazuh rule that says protection is off
id: wazuh-rule-that-says-protection-is-off
level: high
finding: protection_off
says: switched off protection or logging
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562]
logsource: {product: wazuh-triage}
detection:
  description_defence_words_off_wo:
    Description|re|expand: '\b(%defence_words%\b.{0,80}\b%off_words%|%off_words%\b.{0,40}\b%defence_words%)\b'
  filter_description_not_off_words:
    Description|re|expand: '\bnot %off_words%\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  filter_event:
    Operation: ['1100', '6006', '5025', '5034', daemon_end, service_stop]
  description_defence_words_tamper:
    Description|re|expand: '\b(%defence_words%\b.{0,80}\btamper(ing|ed)|tamper(ing|ed)\b.{0,40}\b%defence_words%)\b'
  filter_raw:
    RawCommand|re: '.'
  filter_tags_discovery:
    Tags|re: '; discovery ;'
  condition:
    - description_defence_words_off_wo and not filter_description_not_off_words and not filter_only_looks and not filter_event
    - description_defence_words_tamper and not filter_raw and not filter_tags_discovery and not filter_event
---
title: Message that says protection is off
id: message-that-says-protection-is-off
level: high
finding: protection_off
says: switched off protection or logging
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562]
logsource: {product: wazuh-triage}
detection:
  message_guard_words_is:
    Message|re|expand: '\b%guard_words%( (is|was|were|has been|have been))? (disabled?|turned off|switched off|deactivated?|uninstalled)\b'
  filter_logon:
    Logon: 'yes'
  filter_outcome:
    Outcome: [failure, blocked]
  message_disabled_turn:
    Message|re|expand: '\b(disabled?|turn(ed)? off|deactivated?)( the)? %guard_words%\b'
  filter_message_not_to:
    Message|re: '\b(not|to) (disabled?|turn(ed)? off|deactivated?)\b'
  condition:
    - message_guard_words_is and not filter_logon and not filter_outcome
    - message_disabled_turn and not filter_message_not_to and not filter_logon and not filter_outcome
