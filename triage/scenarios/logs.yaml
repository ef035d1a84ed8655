# The kinds of log that the attacks appear in. Each has the alert that Wazuh writes for it, and the stock
# rules that the attacks trip. `$name` is filled from an attack's `with`, from `defaults`, or from the site:
# $host, $account, $inside (one of the site's addresses), $outside, $time, $syslog_time and $number.
# An alert with an `image` also has its process's $pid, $guid and $sha256, and one that starts it has the parent's.
# Windows values are written plainly here. They get the engine's doubled backslashes when they are played.

sysmon_process:
  groups: [sysmon, sysmon_eid1_detections, windows]
  starts_process: true
  defaults: {image: 'C:\Windows\System32\cmd.exe', original: Cmd.Exe, parent: 'C:\Windows\System32\cmd.exe'}
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Sysmon, eventID: "1", channel: Microsoft-Windows-Sysmon/Operational,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        eventdata: {processGuid: $guid, processId: $pid, image: $image, originalFileName: $original, commandLine: $command,
                    currentDirectory: 'C:\Windows\system32\', user: '$host\$account', integrityLevel: High,
                    hashes: SHA256=$sha256, parentProcessGuid: $parent_guid, parentProcessId: $parent_pid,
                    parentImage: $parent, parentCommandLine: $parent_line}
  rules:
    # Level 0 in the stock rules. Many sites raise it, to see every process.
    "61603": {level: 3, description: "Sysmon - Event 1: Process creation"}
    "92000": {level: 4, description: Scripting interpreter spawned a new process,
              techniques: [T1059.005], tactics: [Execution]}
    "92004": {level: 4, description: Powershell process spawned Windows command shell instance,
              techniques: [T1059.003], tactics: [Execution]}
    "92026": {level: 14, description: Reg.exe used to dump SAM hive,
              techniques: [T1003.002], tactics: [Credential Access]}
    "92032": {level: 3, description: Suspicious Windows cmd shell execution,
              techniques: [T1087, T1059.003], tactics: [Discovery, Execution]}
    "92052": {level: 4, description: Windows command prompt started by an abnormal process,
              techniques: [T1059.003], tactics: [Execution]}

sysmon_file:
  groups: [sysmon, sysmon_eid11_detections, windows]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Sysmon, eventID: "11", channel: Microsoft-Windows-Sysmon/Operational,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        eventdata: {processGuid: $guid, processId: $pid, image: $image, targetFilename: $path, user: '$host\$account'}
  rules:
    "92213": {level: 15, description: Executable file dropped in folder commonly used by malware,
              techniques: [T1105], tactics: [Command and Control]}

sysmon_registry:
  groups: [sysmon, sysmon_eid13_detections, windows]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Sysmon, eventID: "13", channel: Microsoft-Windows-Sysmon/Operational,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        eventdata: {eventType: SetValue, processId: $number, image: 'C:\Windows\system32\reg.exe', targetObject: $key,
                    details: $value, user: '$host\$account'}
  rules:
    "92302": {level: 6, techniques: [T1547.001], tactics: [Persistence, Privilege Escalation],
              description: Registry entry to be executed on next logon was modified using command line application reg.exe}

windows_service:
  groups: [windows, windows_system]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Service Control Manager, eventID: "7045", channel: System, systemTime: $time,
                 eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        eventdata: {serviceName: $service, imagePath: $command, serviceType: user mode service,
                    startType: demand start, accountName: LocalSystem}
  rules:
    "61138": {level: 5, description: New Windows Service Created,
              techniques: [T1543.003], tactics: [Persistence, Privilege Escalation]}

windows_service_change:
  groups: [windows, windows_system, policy_changed]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Service Control Manager, eventID: "7040", channel: System, systemTime: $time,
                 eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        eventdata: {param1: $title, param2: auto start, param3: disabled, param4: $service}
  rules:
    "61104": {level: 3, description: Service startup type was changed}

windows_task:
  groups: [windows, windows_security, ipsec]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Security-Auditing, eventID: "4698", channel: Security,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: AUDIT_SUCCESS}
        eventdata:
          subjectUserName: $account
          taskName: $task
          taskContent: <Task><Actions><Exec><Command>$program</Command><Arguments>$arguments</Arguments></Exec></Actions></Task>
  rules:
    "60228": {level: 4, description: A scheduled task was created,
              techniques: [T1053], tactics: [Execution, Persistence, Privilege Escalation]}

windows_group:
  groups: [windows, windows_security, group_changed, win_group_changed]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Security-Auditing, eventID: "4728", channel: Security,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: AUDIT_SUCCESS}
        eventdata: {memberName: "CN=$member,CN=Users,DC=example,DC=org", memberSid: S-1-5-21-11-22-33-4107,
                    targetUserName: $group, targetSid: S-1-5-21-11-22-33-$rid, subjectUserName: $account}
  rules:
    "60141": {level: 5, description: Security Enabled Global Group Member Added S-1-5-21-11-22-33-4107,
              techniques: [T1484], tactics: [Defense Evasion, Privilege Escalation]}
    "60159": {level: 12, description: Domain Admins Group Changed,
              techniques: [T1484], tactics: [Defense Evasion, Privilege Escalation]}

windows_logon:
  groups: [windows, windows_security, authentication_success]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Security-Auditing, eventID: "4624", channel: Security,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: AUDIT_SUCCESS}
        eventdata: {subjectUserSid: S-1-0-0, targetUserName: $account, logonType: $type, logonProcessName: User32,
                    authenticationPackageName: Negotiate, ipAddress: $source, ipPort: $number}
  rules:
    "60106": {level: 3, description: Windows Logon Success,
              techniques: [T1078], tactics: [Defense Evasion, Persistence, Privilege Escalation, Initial Access]}
    "92657": {level: 6, description: "Successful remote logon, possible pass-the-hash attack",
              techniques: [T1550.002, T1021.001], tactics: [Defense Evasion, Lateral Movement]}

windows_failed_logon:
  groups: [windows, windows_security, authentication_failed]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Security-Auditing, eventID: "4625", channel: Security,
                 systemTime: $time, eventRecordID: $number, computer: $host, severityValue: AUDIT_FAILURE}
        eventdata: {subjectUserSid: S-1-0-0, targetUserName: $user, status: "0xc000006d", subStatus: "0xc000006a",
                    logonType: "3", authenticationPackageName: NTLM, ipAddress: $inside, ipPort: $number}
  rules:
    "60122": {level: 5, description: Logon Failure - Unknown user or bad password,
              techniques: [T1531], tactics: [Impact]}

windows_log_cleared:
  groups: [windows, windows_logs, log_clearing_auditlog]
  alert:
    location: EventChannel
    decoder: {name: windows_eventchannel}
    data:
      win:
        system: {providerName: Microsoft-Windows-Eventlog, eventID: "1102", channel: Security, systemTime: $time,
                 eventRecordID: $number, computer: $host, severityValue: INFORMATION}
        logFileCleared: {subjectUserName: $account}
  rules:
    "63103": {level: 5, description: The audit log was cleared, techniques: [T1070], tactics: [Defense Evasion]}

sudo:
  groups: [syslog, sudo]
  alert:
    location: /var/log/auth.log
    predecoder: {program_name: sudo, timestamp: $syslog_time, hostname: $host}
    decoder: {parent: sudo, name: sudo}
    full_log: "$syslog_time $host sudo: $account : TTY=pts/1 ; PWD=/home/$account ; USER=root ; COMMAND=$command"
    data: {srcuser: $account, dstuser: root, tty: pts/1, pwd: /home/$account, command: $command}
  rules:
    "5402": {level: 3, description: Successful sudo to ROOT executed.,
             techniques: [T1548.003], tactics: [Privilege Escalation, Defense Evasion]}

su:
  groups: [syslog, su, authentication_success]
  alert:
    location: /var/log/auth.log
    predecoder: {program_name: su, timestamp: $syslog_time, hostname: $host}
    decoder: {parent: su, name: su}
    full_log: "$syslog_time $host su[$number]: + /dev/pts/1 $user:$account"
    data: {srcuser: $user, dstuser: $account}
  rules:
    "5304": {level: 3, description: User successfully changed UID.,
             techniques: [T1078], tactics: [Defense Evasion, Persistence, Privilege Escalation, Initial Access]}

ssh:
  groups: [syslog, sshd]
  alert:
    location: /var/log/auth.log
    predecoder: {program_name: sshd, timestamp: $syslog_time, hostname: $host}
    decoder: {parent: sshd, name: sshd}
    full_log: "$syslog_time $host sshd[$number]: $result password for $account from $source port $number ssh2"
    data: {srcip: $source, srcport: $number, dstuser: $account}
  rules:
    "5715": {level: 3, description: "sshd: authentication success.", groups: [authentication_success],
             techniques: [T1078, T1021],
             tactics: [Defense Evasion, Persistence, Privilege Escalation, Initial Access, Lateral Movement]}
    "5760": {level: 5, description: "sshd: authentication failed.", groups: [authentication_failed],
             techniques: [T1110.001, T1021.004], tactics: [Credential Access, Lateral Movement]}

file_integrity:
  groups: [ossec, syscheck, syscheck_file]
  alert:
    location: syscheck
    decoder: {name: $decoder}
    full_log: "File '$path' $event\nMode: realtime\n"
    syscheck: {path: $path, event: $event, mode: realtime, size_after: $number, uname_after: root, perm_after: rw-r--r--}
  rules:
    "550": {level: 7, description: Integrity checksum changed., groups: [syscheck_entry_modified],
            techniques: [T1565.001], tactics: [Impact]}
    "554": {level: 5, description: File added to the system., groups: [syscheck_entry_added]}

web_access:
  groups: [web]
  defaults: {source: $outside, status: "200"}
  alert:
    location: /var/log/nginx/access.log
    decoder: {name: web-accesslog}
    full_log: '$source - - [$syslog_time] "GET $url HTTP/1.1" $status 1204 "-" "Mozilla/5.0"'
    data: {protocol: GET, srcip: $source, id: $status, url: $url}
  rules:
    "31101": {level: 5, description: Web server 400 error code., groups: [accesslog, attack]}
    "31106": {level: 6, description: A web attack returned code 200 (success)., groups: [accesslog, attack],
              techniques: [T1190], tactics: [Initial Access]}
    "31151": {level: 10, description: Multiple web server 400 error codes from same source ip.,
              groups: [accesslog, web_scan, recon], techniques: [T1595.002], tactics: [Reconnaissance]}
    "31514": {level: 6, description: Simple shell.php command execution., groups: [appsec, attack],
              techniques: [T1505.003, T1203], tactics: [Persistence, Execution]}

suricata:
  groups: [ids, suricata]
  alert:
    location: /var/log/suricata/eve.json
    decoder: {name: json}
    data: {event_type: alert, src_ip: $outside, src_port: $number, dest_ip: $inside, dest_port: "443", proto: TCP,
           alert: {action: allowed, signature: $signature, severity: "2"}}
  rules:
    "86601": {level: 3, description: "Suricata: Alert - $signature"}

fortigate:
  groups: [fortigate, syslog]
  alert:
    location: /var/log/fortigate.log
    decoder: {name: fortigate-firewall-v6}
    data: {devname: $host, srcip: $outside, dstip: $inside, dstport: $n, action: detected, attack: $attack, severity: high}
  rules:
    "81628": {level: 11, description: Fortigate attack detected., groups: [attack]}

# An invented device, with a rule such as a site would write for it.
storage_gateway:
  groups: [cloud_storage]
  alert:
    location: /var/log/storage-gateway.log
    decoder: {name: json}
    data: {srcip: $inside}
  rules:
    "100311": {level: 8, description: "Storage gateway: sync to an unapproved account",
               techniques: [T1567.002], tactics: [Exfiltration]}

cloudtrail:
  groups: [amazon, aws, aws_cloudtrail]
  alert:
    location: Wazuh-AWS
    decoder: {name: json}
    data:
      integration: aws
      aws: {source: cloudtrail, eventSource: $service, eventName: $operation, eventTime: $time, eventType: AwsApiCall,
            awsRegion: eu-central-1, sourceIPAddress: 198.51.100.23, source_ip_address: 198.51.100.23,
            aws_account_id: $host, recipientAccountId: $host, requestParameters: {$parameter: $value},
            userIdentity: {type: IAMUser, userName: $account, accountId: $host}}
  rules:
    "80202": {level: 3, description: "AWS Cloudtrail: $service - $operation."}

office365:
  groups: [office365]
  defaults: {source: 198.51.100.23}
  alert:
    location: office365
    decoder: {name: json}
    data:
      integration: office365
      office365: {CreationTime: $time, OrganizationId: $host, UserId: $account, ClientIP: $source, Workload: $workload,
                  RecordType: $record, Operation: $operation, ObjectId: $object, ResultStatus: Success}
  rules:
    "91533": {level: 3, description: "Office 365: Events from the Exchange admin audit log.", groups: [ExchangeAdmin]}
    "91539": {level: 3, description: "Office 365: Azure Active Directory events.", groups: [AzureActiveDirectory]}

dicom:
  groups: [dicom]
  defaults: {source: $inside, outcome: "0"}
  alert:
    location: /var/log/dicom-audit.log
    decoder: {name: dicom-audit}
    data:
      srcip: $source
      dicom: {event: $event, outcome: $outcome, action: $action}
  rules:
    "119002": {level: 10, description: "DICOM audit: configuration changed",
               groups: [dicom_config_changed, config_changed]}
    "119004": {level: 5, description: "DICOM audit: data exported", groups: [dicom_export]}
    "119005": {level: 5, description: "DICOM audit: study deleted", groups: [dicom_deletion]}
    "119006": {level: 5, description: "DICOM audit: user authentication failed", groups: [authentication_failed]}
