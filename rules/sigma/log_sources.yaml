# Which of Wazuh's alerts belong to which of Sigma's log sources, and where they hold the fields that rules name.
#
# Each entry is one format of alert. An alert belongs to the first that recognises it, by any of:
#   has        A key of `data`. Keys that are listed with a space between them must all be there.
#   groups     A group of Wazuh's rule.
#   families   The family that the field roles gave it.
# Further keys:
#   record     Where the vendor's own record is: the first of these paths that holds an object. The default is `data`.
#   beside     The record is made of the sections at that path, other than this one.
#   spelling   How its values are escaped: `windows` or `auditd`.
#   left_out   The values that Wazuh drops. An absent field counts as equal to them, so that rules' filters still work.
#   commands   The fields that are matched both as written and with their base64 decoded.
#   keywords   Where keywords are looked for. The default is all values of the record.
#   fields     Where a field is, unless the record has it under its own name. Case, spaces, _ and - do not matter.
#   sources    Its log sources. `when` gives values that fields must have, and `needs` names fields that must be there.
#              Of two entries for the same log source, the first that applies is used.
#
# A field is at the first of its places that holds a value. A place is one of:
#   a.b                     a path in the record
#   /a.b                    a path in the whole alert
#   role:command            one of the alert's roles
#   '{a}:{b}'               a template of paths
#   =text                   a constant
#   {in: PLACE, find: RE}   each match of the expression's first group
#   {in: PLACE, values: …}  a translation

- name: Windows
  has: [win]
  product: windows
  record: [data.win]
  beside: system
  spelling: windows
  left_out: ['', '-', (null)]
  commands: [CommandLine, ScriptBlockText, ImagePath, ServiceFileName, Payload, ContextInfo, Data]
  fields:
    Log: /data.win.system.channel
    EventID: /data.win.system.eventID
    # In the event that says that a log was cleared, the record's own `channel` names that log.
    Channel: [channel, /data.win.system.channel]
    Provider_Name: /data.win.system.providerName
    Computer: /data.win.system.computer
    Level: /data.win.system.level
    Keywords: /data.win.system.keywords
    Message: [message, /data.win.system.message]
  sources:
    - {}
    - {service: sysmon, when: {Log: &sysmon Microsoft-Windows-Sysmon/Operational}}
    - {category: process_creation, when: {Log: *sysmon, EventID: 1}}
    - category: process_creation
      when: {Log: Security, EventID: 4688}
      fields:
        Image: newProcessName
        ParentImage: parentProcessName
        ProcessId: newProcessId
        ParentProcessId: processId
        # Windows names a target only where the new process runs as somebody else than its parent.
        User: ['{targetDomainName}\\{targetUserName}', {in: subjectUserSid, values: &well_known {
          S-1-5-18: 'NT AUTHORITY\\SYSTEM', S-1-5-19: 'NT AUTHORITY\\LOCAL SERVICE',
          S-1-5-20: 'NT AUTHORITY\\NETWORK SERVICE'}}, '{subjectDomainName}\\{subjectUserName}']
        ParentUser: [{in: subjectUserSid, values: *well_known}, '{subjectDomainName}\\{subjectUserName}']
        LogonId: [{in: targetLogonId, find: '^0x0*[1-9a-fA-F]\w*'}, subjectLogonId]
        IntegrityLevel: {in: mandatoryLabel, values: {
          S-1-16-0: Untrusted, S-1-16-4096: Low, S-1-16-8192: Medium, S-1-16-8448: Medium, S-1-16-12288: High,
          S-1-16-16384: System}}
    - {category: file_change, when: {Log: *sysmon, EventID: 2}}
    - {category: network_connection, when: {Log: *sysmon, EventID: 3}}
    - {category: sysmon_status, when: {Log: *sysmon, EventID: [4, 16]}}
    - {category: process_termination, when: {Log: *sysmon, EventID: 5}}
    - {category: driver_load, when: {Log: *sysmon, EventID: 6}}
    - {category: image_load, when: {Log: *sysmon, EventID: 7}}
    - {category: create_remote_thread, when: {Log: *sysmon, EventID: 8}}
    - {category: raw_access_thread, when: {Log: *sysmon, EventID: 9}}
    - {category: process_access, when: {Log: *sysmon, EventID: 10}}
    - {category: file_event, when: {Log: *sysmon, EventID: 11}}
    - {category: registry_event, when: {Log: *sysmon, EventID: [12, 13, 14]}}
    - {category: registry_add, when: {Log: *sysmon, EventID: 12, eventType: [CreateKey, CreateValue]}}
    - {category: registry_delete, when: {Log: *sysmon, EventID: 12, eventType: [DeleteKey, DeleteValue]}}
    - {category: registry_set, when: {Log: *sysmon, EventID: 13}}
    - {category: registry_rename, when: {Log: *sysmon, EventID: 14}}
    - {category: create_stream_hash, when: {Log: *sysmon, EventID: 15}}
    - {category: pipe_created, when: {Log: *sysmon, EventID: [17, 18]}}
    - {category: wmi_event, when: {Log: *sysmon, EventID: [19, 20, 21]}}
    - {category: dns_query, when: {Log: *sysmon, EventID: 22}}
    - {category: file_delete, when: {Log: *sysmon, EventID: [23, 26]}}
    - {category: clipboard_capture, when: {Log: *sysmon, EventID: 24}}
    - {category: process_tampering, when: {Log: *sysmon, EventID: 25}}
    - {category: file_block_executable, when: {Log: *sysmon, EventID: 27}}
    - {category: file_block_shredding, when: {Log: *sysmon, EventID: 28}}
    - {category: file_executable_detected, when: {Log: *sysmon, EventID: 29}}
    - {category: sysmon_error, when: {Log: *sysmon, EventID: 255}}

    - {service: powershell, when: {Log: &powershell [Microsoft-Windows-PowerShell/Operational, PowerShellCore/Operational]}}
    - {category: ps_module, when: {Log: *powershell, EventID: 4103}}
    - {category: ps_script, when: {Log: *powershell, EventID: 4104}}
    - {service: powershell-classic, when: {Log: Windows PowerShell}}
    - {category: ps_classic_start, when: {Log: Windows PowerShell, EventID: 400}}
    - {category: ps_classic_provider_start, when: {Log: Windows PowerShell, EventID: 600}}
    - {category: ps_classic_script, when: {Log: Windows PowerShell, EventID: 800}}

    - {service: security, when: {Log: Security}}
    - {service: system, when: {Log: System}}
    - {service: application, when: {Log: Application}}
    - {service: windefend, when: {Log: &defender Microsoft-Windows-Windows Defender/Operational}}
    - product: ''
      category: antivirus
      when: {Log: *defender, EventID: [1006, 1007, 1008, 1015, 1116, 1117, 1118, 1119]}
      fields: {Signature: threatName, Filename: path}
    - service: applocker
      when: {Log: [Microsoft-Windows-AppLocker/EXE and DLL, Microsoft-Windows-AppLocker/MSI and Script,
                   Microsoft-Windows-AppLocker/Packaged app-Deployment, Microsoft-Windows-AppLocker/Packaged app-Execution]}
    - {service: appmodel-runtime, when: {Log: Microsoft-Windows-AppModel-Runtime/Admin}}
    - {service: appxdeployment-server, when: {Log: Microsoft-Windows-AppXDeploymentServer/Operational}}
    - {service: appxpackaging-om, when: {Log: Microsoft-Windows-AppxPackaging/Operational}}
    - {service: bitlocker, when: {Log: Microsoft-Windows-BitLocker/BitLocker Management}}
    - {service: bits-client, when: {Log: Microsoft-Windows-Bits-Client/Operational}}
    - {service: capi2, when: {Log: Microsoft-Windows-CAPI2/Operational}}
    - service: certificateservicesclient-lifecycle-system
      when: {Log: Microsoft-Windows-CertificateServicesClient-Lifecycle-System/Operational}
    - {service: codeintegrity-operational, when: {Log: Microsoft-Windows-CodeIntegrity/Operational}}
    - {service: dhcp, when: {Log: Microsoft-Windows-DHCP-Server/Operational}}
    - {service: diagnosis-scripted, when: {Log: Microsoft-Windows-Diagnosis-Scripted/Operational}}
    - {service: dns-client, when: {Log: [Microsoft-Windows-DNS-Client/Operational, Microsoft-Windows-DNS Client Events/Operational]}}
    - {service: dns-server, when: {Log: DNS Server}}
    - {service: driver-framework, when: {Log: Microsoft-Windows-DriverFrameworks-UserMode/Operational}}
    - {service: firewall-as, when: {Log: Microsoft-Windows-Windows Firewall With Advanced Security/Firewall}}
    - {service: iis-configuration, when: {Log: Microsoft-IIS-Configuration/Operational}}
    - {service: ldap, when: {Log: Microsoft-Windows-LDAP-Client/Debug}}
    - {service: lsa-server, when: {Log: Microsoft-Windows-LSA/Operational}}
    - {service: microsoft-servicebus-client, when: {Log: [Microsoft-ServiceBus-Client/Admin, Microsoft-ServiceBus-Client/Operational]}}
    - {service: msexchange-management, when: {Log: MSExchange Management}}
    - {service: ntlm, when: {Log: Microsoft-Windows-NTLM/Operational}}
    - {service: openssh, when: {Log: OpenSSH/Operational}}
    - {service: printservice-admin, when: {Log: Microsoft-Windows-PrintService/Admin}}
    - {service: printservice-operational, when: {Log: Microsoft-Windows-PrintService/Operational}}
    - service: security-mitigations
      when: {Log: [Microsoft-Windows-Security-Mitigations/KernelMode, Microsoft-Windows-Security-Mitigations/UserMode,
                   Microsoft-Windows-Security-Mitigations/Kernel Mode, Microsoft-Windows-Security-Mitigations/User Mode]}
    - {service: shell-core, when: {Log: Microsoft-Windows-Shell-Core/Operational}}
    - {service: smbclient-connectivity, when: {Log: Microsoft-Windows-SmbClient/Connectivity}}
    - {service: smbclient-security, when: {Log: Microsoft-Windows-SmbClient/Security}}
    - {service: smbserver-connectivity, when: {Log: Microsoft-Windows-SMBServer/Connectivity}}
    - {service: taskscheduler, when: {Log: Microsoft-Windows-TaskScheduler/Operational}}
    - service: terminalservices-localsessionmanager
      when: {Log: Microsoft-Windows-TerminalServices-LocalSessionManager/Operational}
    - {service: wmi, when: {Log: Microsoft-Windows-WMI-Activity/Operational}}

# Sysmon in Wazuh's old text format, and the findings of Wazuh 5.
- name: Windows in another format
  families: [windows]
  product: windows
  commands: [CommandLine]
  fields: &process {Image: 'role:program', ParentImage: 'role:parent', CommandLine: 'role:command', User: 'role:account'}
  sources:
    - {category: process_creation, needs: [Image, ParentImage]}

# Most rules on files excuse the programs that may write them, so they apply only where who-data names the program.
- name: File integrity monitoring
  groups: [syscheck_file]
  record: [syscheck]
  fields:
    TargetFilename: path
    Image: audit.process.name
    ParentImage: audit.process.parent_name
    User: audit.user.name
    OnWindows: {in: path, find: '^[A-Za-z]:'}
    OnLinux: {in: path, find: '^/'}
  sources:
    - {product: windows, category: file_event, when: {event: added}, needs: [OnWindows, Image]}
    - {product: windows, category: file_delete, when: {event: deleted}, needs: [OnWindows, Image]}
    - {product: linux, category: file_event, when: {event: added}, needs: [OnLinux, Image]}

# Wazuh joins the records of one event, so `type` and `name` have several values.
- name: auditd
  has: [audit]
  product: linux
  record: [data.audit]
  spelling: auditd
  commands: [CommandLine]
  keywords: /full_log
  fields:
    type: [{in: /full_log, find: '\btype=(\w+) msg=audit'}, type]
    name: [{in: /full_log, find: ' item=\d+ name="?((?<=")[^"]*|\w+)'}, file.name]
    nametype: {in: /full_log, find: ' (?:nametype|objtype)=([A-Z]+)'}
    SYSCALL: [{in: /full_log, find: ' SYSCALL=(\w+)'}, syscall]
    unit: {in: /full_log, find: '\bunit=([\w@.-]+)'}
    comm: command
    ses: session
    a0: execve.a0
    a1: execve.a1
    a2: execve.a2
    a3: execve.a3
    a4: execve.a4
    a5: execve.a5
    a6: execve.a6
    a7: execve.a7
  sources:
    - {}
    - {service: auditd}
    - category: process_creation
      needs: [a0]
      fields: {Image: exe, CommandLine: 'role:command', CurrentDirectory: cwd, User: 'role:account', LogonId: auid}

- name: sudo
  groups: [sudo]
  product: linux
  commands: [CommandLine]
  keywords: /full_log
  sources:
    - {}
    - {service: sudo}
    - {service: auth}
    - {service: syslog}
    - category: process_creation
      needs: [command]
      fields:
        Image: {in: command, find: '^\S+'}
        CommandLine: command
        ParentImage: =/usr/bin/sudo
        CurrentDirectory: pwd
        User: dstuser
        ParentUser: srcuser

- name: AWS CloudTrail
  has: [aws]
  product: aws
  record: [data.aws]
  sources:
    - {service: cloudtrail, needs: [eventSource]}

- name: Microsoft 365
  has: [office365]
  product: m365
  record: [data.office365]
  fields:
    eventSource: Workload
    eventName: Operation
    status: {in: ResultStatus, values: {Success: success, Succeeded: success, 'True': success, Failed: failure, 'False': failure}}
    RequestType: [RequestType, ExtendedProperties.RequestType]
  sources:
    - {service: audit}
    - {service: exchange, when: {Workload: Exchange}}
    - {service: threat_management, when: {Workload: SecurityComplianceCenter}, fields: &policy_alert {
        eventName: [Name, Operation], Payload: Data}}
    - {service: threat_detection, when: {Workload: SecurityComplianceCenter}, fields: *policy_alert}

# The same record comes from storage accounts (under `properties`), Log Analytics and Microsoft Graph.
- name: Azure and Entra ID
  has: [azure_tag, ms-graph]
  product: azure
  record: [data.ms-graph, data]
  fields:
    operationName: &operation [operationName.value, OperationNameValue, operationName, activityDisplayName]
    OperationNameValue: *operation
    riskEventType: [riskEventType, properties.riskEventType]
    SignIn: [userPrincipalName, properties.userPrincipalName, properties.servicePrincipalId]
    Directory: [activityDisplayName, properties.activityDisplayName]
    ResourceOperation: [{in: operationName, find: /}, operationName.value, OperationNameValue]
  sources:
    - service: activitylogs
      needs: [ResourceOperation]
      fields:
        CategoryValue: [CategoryValue, category.value, category]
        ResourceProviderValue: [ResourceProviderValue, resourceProviderName.value, {in: operationName, find: '^[^/]+'}]
    - service: auditlogs
      needs: [Directory]
      fields:
        properties.message: &activity [activityDisplayName, properties.activityDisplayName]
        ActivityDisplayName: *activity
        activityType: *activity
        Category: [properties.category, category]
        LoggedByService: [loggedByService, properties.loggedByService]
        Status: &result [result, properties.result]
        properties.result: *result
        failure_status_reason: [resultReason, properties.resultReason]
        InitiatedBy: [initiatedBy, properties.initiatedBy]
        TargetResources: &targets [targetResources, properties.targetResources]
        properties.targetResources: *targets
        Target: *targets
        TargetResources.type: [targetResources.type, properties.targetResources.type]
        TargetResources.modifiedProperties: [targetResources.modifiedProperties, properties.targetResources.modifiedProperties]
        TargetResources.modifiedProperties.newValue:
          [targetResources.modifiedProperties.newValue, properties.targetResources.modifiedProperties.newValue]
        TargetResources.modifiedProperties.displayName:
          [targetResources.modifiedProperties.displayName, properties.targetResources.modifiedProperties.displayName]
        additionalDetails.additionalInfo: [additionalDetails.additionalInfo, properties.additionalDetails.additionalInfo]
    - {service: riskdetection, needs: [riskEventType]}
    - {service: pim, needs: [riskEventType]}
    - service: signinlogs
      needs: [SignIn]
      fields:
        ResultType: [resultType, status.errorCode, properties.status.errorCode]
        ResultDescription: [resultDescription, status.failureReason, properties.status.failureReason]
        Status: [{in: resultType, values: &signed_in {0: Success}}, {in: status.errorCode, values: *signed_in},
                 properties.status, status]
        Username: [userPrincipalName, properties.userPrincipalName]
        ClientApp: [clientAppUsed, properties.clientAppUsed]
        AuthenticationRequirement: [authenticationRequirement, properties.authenticationRequirement]
        userAgent: [userAgent, properties.userAgent]
        ResourceDisplayName: [resourceDisplayName, properties.resourceDisplayName]
        conditionalAccessStatus: [conditionalAccessStatus, properties.conditionalAccessStatus]
        RiskState: [riskState, properties.riskState]
        NetworkLocationDetails: [networkLocationDetails, properties.networkLocationDetails]
        DeviceDetail.deviceId: [deviceDetail.deviceId, properties.deviceDetail.deviceId]
        DeviceDetail.trustType: [deviceDetail.trustType, properties.deviceDetail.trustType]
        DeviceDetail.isCompliant: [deviceDetail.isCompliant, properties.deviceDetail.isCompliant]

- name: Google Cloud
  has: [gcp]
  product: gcp
  record: [data.gcp]
  fields:
    gcp.audit.method_name: protoPayload.methodName
    gcp.audit.service_name: protoPayload.serviceName
    data.protoPayload.methodName: protoPayload.methodName
    data.protoPayload.serviceName: protoPayload.serviceName
    data.protoPayload.logName: logName
    data.protoPayload.resource.type: resource.type
    data.protoPayload.authorizationInfo.permission: protoPayload.authorizationInfo.permission
    data.protoPayload.authorizationInfo.granted: protoPayload.authorizationInfo.granted
    eventService: protoPayload.serviceName
    eventName: protoPayload.metadata.event.eventName
    setting_name: protoPayload.metadata.event.parameter.setting_name
    new_value: protoPayload.metadata.event.parameter.new_value
  sources:
    - {service: gcp.audit, needs: [eventService]}
    - {service: google_workspace.admin, when: {eventService: admin.googleapis.com}}
    - {service: google_workspace.login, when: {eventService: login.googleapis.com}}

- name: Google Workspace
  has: [gworkspace, google_workspace, id actor kind]
  groups: [gworkspace, google_workspace]
  product: gcp
  record: [data.gworkspace, data.google_workspace, data]
  fields:
    Application: [id.applicationName, application]
    eventName: &event_name [events.name, name, eventName]
    protoPayload.metadata.event.eventName: *event_name
    eventService: =admin.googleapis.com
    protoPayload.serviceName: =login.googleapis.com
    setting_name: [parameters.setting_name, events.parameters.setting_name]
    new_value: [parameters.new_value, events.parameters.new_value]
  sources:
    - {service: google_workspace.admin, when: {Application: admin}}
    - {service: google_workspace.login, when: {Application: login}}

- {name: GitHub, has: [github], product: github, record: [data.github], sources: [{service: audit}]}
- {name: Okta, has: [okta, eventType published], groups: [okta], product: okta, record: [data.okta, data], sources: [{service: okta}]}
- {name: Duo, has: [duo, txid factor], groups: [duo], product: cisco, record: [data.duo, data], sources: [{service: duo}]}
- {name: OneLogin, has: [event_type_id actor_user_id], groups: [onelogin], product: onelogin, sources: [{service: onelogin.events}]}

- name: Kubernetes audit
  has: [auditID]
  product: kubernetes
  fields:
    apiGroup: objectRef.apiGroup
    hostPath: requestObject.spec.volumes.hostPath.path
    capabilities: requestObject.spec.containers.securityContext.capabilities
  sources: [{service: audit}]

- name: Zeek
  has: [ts uid id.orig_h, ts uid id]
  groups: [zeek, bro]
  product: zeek
  fields:
    Log: [_path, {in: /location, find: '(\w+)\.log$'}]
    c-uri: uri
    c-useragent: user_agent
  sources:
    - {service: dce_rpc, when: {Log: dce_rpc}}
    - {service: dns, when: {Log: dns}}
    - {service: http, when: {Log: http}}
    - {service: kerberos, when: {Log: kerberos}}
    - {service: rdp, when: {Log: rdp}}
    - {service: smb_files, when: {Log: smb_files}}
    - {product: '', category: dns, when: {Log: dns}, fields: {record_type: qtype_name, answer: answers}}

- name: Squid
  groups: [squid]
  keywords: /full_log
  fields:
    c-uri: &url url
    cs-uri: *url
    cs-host: {in: url, find: '^(?:\w+://)?([^/:?]+)'}
    c-uri-query: {in: url, find: '\?(.*)'}
    c-uri-extension: {in: url, find: '^\w+://[^/?]+/[^?]*\.(\w{1,12})(?:\?|$)'}
    cs-method: {in: /full_log, find: '/\d{3} \d+ ([A-Z]+) '}
    sc-status: id
    src_ip: srcip
  sources: [{category: proxy, needs: [url]}]

- name: Apache's error log
  groups: [apache]
  keywords: /full_log
  sources: [{service: apache}, {product: apache}]

- name: nginx's error log
  groups: [nginx]
  keywords: /full_log
  sources: [{service: nginx}, {product: nginx}]

# Wazuh's decoder calls the method `protocol` and the status `id`.
- name: Web access logs
  families: [web]
  keywords: /full_log
  fields:
    cs-method: [cs-method, protocol, action]
    sc-status: [sc-status, id]
    c-ip: srcip
    c-uri: *url
    cs-uri: *url
    # Rules expect the path in this field too.
    cs-uri-query: [url, cs-uri-query]
    cs-uri-stem: [cs-uri-stem, {in: url, find: '^[^?]*'}]
    cs-referer: [cs-referer, {in: /full_log, find: '" \d{3} [\d-]+ "([^"]*)"'}]
    cs-user-agent: &agent [user_agent, {in: /full_log, find: '" \d{3} [\d-]+ "[^"]*" "([^"]*)"'}]
    c-useragent: *agent
  sources: [{category: webserver, needs: [cs-uri-query]}]

- name: Antivirus
  families: [antivirus]
  keywords: /full_log
  fields: {Signature: 'role:action', Filename: 'role:object', Program: /predecoder.program_name}
  sources:
    - {category: antivirus, needs: [Signature]}
    - {product: linux, service: clamav, when: {Program: [clamd, clamav, clamonacc, freshclam]}}

- {name: FortiGate, groups: [fortigate], product: fortigate, sources: [{service: event, when: {type: event}}]}
- {name: Cisco IOS, groups: [cisco_ios], product: cisco, keywords: /full_log, sources: [{service: bgp}, {service: ldp}]}

- name: Linux system logs
  families: [linux]
  product: linux
  commands: [CommandLine]
  keywords: /full_log
  fields: {Program: /predecoder.program_name, Image: 'role:program', CommandLine: 'role:command'}
  sources:
    - {}
    - {service: syslog}
    - {service: auth}
    - {service: sshd, when: {Program: [sshd, sshd-session]}}
    - {service: cron, when: {Program: [cron, crond, crontab]}}
    - {service: vsftpd, when: {Program: vsftpd}}
    - {service: guacamole, when: {Program: guacd}}
    - {category: process_creation, needs: [Image, CommandLine], fields: *process}
