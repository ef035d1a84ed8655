# Which field of which vendor fills which role. The README.md beside this file explains every key.
#
# Every source that recognises an alert applies, from top to bottom, and the first field that holds a value fills a role.
# A source's variants come before the source itself. Case and punctuation in a field's name do not matter.

# Agents that carry other machines' logs. Behind them, the host is the one that the log names.
relays: ["*relay*", "*loghost*", "*syslog*", "*collector*", "*logserver*", "*forwarder*", "wec", "wec[-0-9]*", "wef[-0-9]*"]

# The logs in which a machine writes about itself. A different host name there is only another name of the agent.
own_logs: [journald, macos, /var/log/syslog, /var/log/messages, /var/log/secure, /var/log/auth.log, /var/log/authlog,
           /var/log/kern.log, /var/log/daemon.log, /var/log/user.log, /var/log/cron, /var/log/cron.log, /var/log/maillog,
           /var/log/mail.*, /var/log/system.log, /var/log/sudo.log, /var/log/dovecot.log, /var/log/ufw.log, /var/adm/*]

sources:
  # ---- Posture. Only the rule's groups may say so, since a field could be planted in any JSON log. ----
  - name: vulnerabilities and configuration checks
    groups: [vulnerability-detector, sca, oscap-result, oscap-report, ciscat]
    last: yes
    posture: [vulnerability.cve, vulnerability.id, sca.check.title, sca.policy, oscap.check.title, oscap.scan.profile.title,
              cis.rule_title, cis.benchmark, =unnamed result]
    response: [vulnerability.status, sca.check.result, sca.type, oscap.check.result, cis.result]

  # ---- Wazuh's own modules ----
  - name: the country that the indexer, or a manager built with GeoIP, adds
    has: [GeoLocation, srcgeoip]
    country: [GeoLocation.country_name]
    patterns: {srcgeoip: ['^(?P<country>\w+)']}

  - name: file and registry integrity
    has: [syscheck]
    under: [syscheck]
    family: integrity
    accounts: staff
    logon: no
    last: yes
    actor: [audit.login_user.name, audit.user.name, audit.effective_user.name]
    action: [event]
    program: [audit.process.name]
    parent: [audit.process.parent_name]
    object: {file: [path]}
    variants:
      - groups: [syscheck_registry]
        has: [value_name, arch]
        object: {registry: ['{path}\{value_name}', path]}

  - name: rootcheck
    groups: [rootcheck]
    family: integrity
    logon: no
    last: yes
    threat: [title, full_log]
    object: {file: [file]}
    patterns:
      full_log: ['(?i)(?:file|directory|dir|inside|kit):? ''(?P<file>(?:/|[a-z]:\\)[^\n]*?)''(?:[ .]|$)', 'Port ''(?P<port>\d+)''']

  - name: agent status
    groups: [ossec, wazuh]
    patterns:
      full_log: ['^(?:ossec|wazuh): (?P<action>Agent (?:started|stopped|disconnected|removed)): (?:\[\d+\] \(|'')(?P<resource>[^''\n]+?)(?:->|\)|-any|'')']

  - name: VirusTotal
    has: [virustotal]
    family: antivirus
    last: yes
    object: {file: [virustotal.source.file]}

  - name: osquery
    has: [osquery]
    under: [osquery.columns]
    accounts: staff
    logon: no
    action: [data.osquery.name]
    actor: [username, user]
    origin: [remote_address, host]
    command: [cmdline, command]
    object: {file: [target_path, path], port: [port]}

  - name: Wazuh API
    groups: [wazuh_api]
    family: web
    accounts: staff
    actor: [dstuser]
    action: [method]
    result: [http_status_code]

  - name: Wazuh 5 findings from an operating system
    groups: [wazuh5_system]
    accounts: staff
    actor: [user.name]
    event_id: [event.code]
    service: [service.name]
    program: [process.executable, process.name]
    parent: [process.parent.executable, process.parent.name]
    variants:
      - groups: [windows]
        family: windows

  # ---- Windows ----
  - name: Windows
    has: [win.system, win.eventdata]
    under: [win.eventdata, win.logFileCleared, win.ruleAndFileData, win.eventInfo, win.eventXML, win.loadPluginFailed]
    family: windows
    accounts: staff
    escaped: yes
    last: yes
    event_id: [data.win.system.eventID]
    actor: [subjectUserName, user, sourceUser, userName, userContext, modifyingUser, detection User]
    origin: [ipAddress, sourceIp, sourceAddress, clientAddress, clientIP, address]
    origin_port: [ipPort, sourcePort]
    destination: [destinationIp, destAddress]
    destination_port: [destinationPort, destPort]
    logon_type: [logonType]
    threat: [threat Name]
    risk: [severity Name]
    result: [data.win.system.severityValue]
    service: [serviceName, taskName]
    program: [image, newProcessName, sourceImage, processName, application, modifyingApplication, fullFilePath, callerProcessName]
    parent: [parentImage, parentProcessName]
    command: [commandLine, scriptBlockText, imagePath, serviceFileName, hostApplication]
    object:
      registry: [targetObject]
      process: [targetImage]
      file: [targetFilename, imageLoaded, pluginDllName, '{shareName}\{relativeTargetName}', objectName, filePath]
      service: [serviceName, taskName]
      url: [queryName, url]
      port: [destinationPort, destPort]
      setting: [privilegeList]
      resource: [shareName, pipeName, objectDN, deviceDescription, device]
    labels: [data.win.system.providerName, data.win.system.providerGuid, data.win.system.eventSourceName, data.win.system.channel,
             data.win.system.version, data.win.system.level, data.win.system.task, data.win.system.opcode,
             data.win.system.keywords, data.win.system.systemTime, data.win.system.eventRecordID, data.win.system.processID,
             data.win.system.threadID, company, product, originalFileName, category, subcategory, authenticationPackageName, logonProcessName,
             packageName, objectServer, objectType, objectClass, integrityLevel, eventType, protocol, destinationPortName]
    variants:
      - name: the account exists, so its name is no mistyped password
        where: {subStatus: ["0xc000006a", "0xc0000234", "0xc0000072", "0xc0000071", "0xc0000193", "0xc000006f", "0xc0000070"]}
        accounts: verified
      - name: the same, for credential validation and Kerberos
        where: {status: ["0xc000006a", "0xc0000234", "0xc0000072", "0xc0000071", "0xc000015b", "0x18", "0x12", "0x17"]}
        accounts: verified
      - name: administrators make SQL Server's logins
        where: {data.win.system.eventID: [18452, 18453, 18454, 18456]}
        accounts: staff
      - name: an application's own log
        where: {data.win.system.channel: [Application]}
        accounts: private
      - name: a process that the system started for a person
        where: {data.win.system.eventID: [4688]}
        person: [targetUserName]
      - name: a person's process started it
        has: [parentUser]
        person: [parentUser]
      - name: the domain controller issued the ticket, so the realm is the site's
        where: {data.win.system.eventID: [4768, 4769, 4770], status: ["0x0"]}
        vouched: yes
      - name: logon
        where: {data.win.system.eventID: [528, 540, 4624, 4778]}
        logon: yes
        outcome: success
        actor: [targetUserName, accountName]
      - name: failed logon
        where: {data.win.system.eventID: [529, 530, 531, 532, 533, 534, 535, 536, 537, 539, 4625, 4771, 4825]}
        logon: yes
        outcome: failure
        actor: [targetUserName, accountName]
      - name: Kerberos ticket or credential validation
        where: {data.win.system.eventID: [4768, 4776]}
        logon: yes
        actor: [targetUserName]
        error: [status]
      - name: service ticket, logoff or disconnection
        where: {data.win.system.eventID: [538, 4634, 4647, 4769, 4770, 4779, 4800, 4801]}
        logon: no
        actor: [targetUserName, accountName]
        error: [status]
      - name: the network policy server also lets guests onto the Wi-Fi
        where: {data.win.system.eventID: [6272, 6275, 6276, 6277, 6278, 6279, 6280]}
        accounts: mixed
      - name: the audit of NTLM and the SMB server log a name as it was typed, whether or not there is such an account
        where: {data.win.system.eventID: [551, 8001, 8002, 8003, 8004]}
        has: [userName]
        accounts: mixed
      - name: network policy server
        where: {data.win.system.eventID: [6272, 6278]}
        logon: yes
        outcome: success
        origin: [callingStationID]
      - name: network policy server's refusal
        where: {data.win.system.eventID: [6273, 6274]}
        logon: yes
        outcome: failure
        origin: [callingStationID]
      - name: remote desktop connection
        has: [data.win.eventXML.param3]
        where: {data.win.system.eventID: [1149]}
        logon: yes
        outcome: success
        actor: [param1]
        origin: [param3]
      - name: SQL Server logon
        where: {data.win.system.eventID: [18452, 18453, 18454, 18456]}
        logon: yes
        patterns: {data: ['^(?P<actor>[^,]+),', '\[CLIENT: (?P<origin>[^\]]+)\]']}
      - name: SQL Server's refusal
        where: {data.win.system.eventID: [18452, 18456]}
        outcome: failure
      - name: a setting of SQL Server
        where: {data.win.system.eventID: [15457]}
        patterns: {data: ['^(?P<setting>[^,]+)']}
      - name: group membership or settings
        where:
          data.win.system.eventID: [4727, 4728, 4729, 4730, 4731, 4732, 4733, 4734, 4735, 4737, 4744, 4745, 4746, 4747, 4748, 4749,
                                    4750, 4751, 4752, 4753, 4754, 4755, 4756, 4757, 4758, 4759, 4760, 4761, 4762, 4763, 4764, 4799]
        logon: no
        object: {group: [targetUserName, targetSid]}
        member: [memberName, memberSid]
        labels: [targetUserName, samAccountName]
      - name: account management, or another account's credentials
        where:
          data.win.system.eventID: [4648, 4720, 4722, 4723, 4724, 4725, 4726, 4738, 4740, 4741, 4742, 4743, 4765, 4766, 4767, 4781,
                                    4794, 4798]
        logon: no
        object: {account: [targetUserName, newTargetUserName, targetSid]}
      - name: a flag that weakens an account
        where: {data.win.system.eventID: [4738, 4742]}
        patterns: {userAccountControl: ['(?P<action>%%20(?:82|91|93|95|96|98))']}
      - name: special privileges
        where: {data.win.system.eventID: [4672]}
        logon: no
      - name: audit policy
        where: {data.win.system.eventID: [4719, 4912]}
        object:
          setting: ["{subcategory}: {auditPolicyChanges}", "{subcategoryId}: {auditPolicyChangesId}",
                    "{subcategoryGuid}: {auditPolicyChanges}", subcategory]
      - name: directory change
        has: [attributeLDAPDisplayName]
        object: {setting: ["{attributeLDAPDisplayName} of {objectDN}", attributeLDAPDisplayName]}
      - name: directory access
        where: {data.win.system.eventID: [4662]}
        object: {resource: [properties, objectName]}
      - name: registry access
        where: {objectType: [Key]}
        object: {registry: [objectName]}
      - name: registry value
        has: [objectValueName]
        object: {registry: ['{objectName}\{objectValueName}']}
      - name: process access
        where: {objectType: [Process]}
        object: {process: [objectName]}
      - name: a registry value that starts a program
        has: [details]
        patterns: {details: ['(?is)^(?P<command>.*\.(?:exe|dll|bat|cmd|ps1|vbs|js|hta|scr)\b.*)']}
      - name: scheduled task
        has: [taskContent, taskContentNew]
        patterns:
          taskContent: &task
            - '<Command>"?(?P<program>[^<"]+)'
            - '<Command>(?P<command>[^<]+(?:</Command>[^<]*<Arguments>[^<]+)?)'
            - '<Arguments>(?P<command>[^<]+)'
          taskContentNew: *task
      - name: PowerShell pipeline
        has: [contextInfo]
        patterns: {contextInfo: ['\sUser = (?P<person>\S+)']}
        command: [payload]
      - name: WMI consumer
        where: {eventType: [WmiConsumerEvent]}
        command: [destination]
        object: {resource: [name]}
      - name: a service's start type
        where: {data.win.system.eventID: [7040]}
        service: [param4, param1]
        parameter: ["start_type={param2} to {param3}"]
        object: {service: [param4, param1]}
      - name: a service failed or changed state
        where: {data.win.system.eventID: [7000, 7001, 7022, 7023, 7024, 7030, 7031, 7034, 7036]}
        object: {service: [param1]}
      - name: a service timed out
        where: {data.win.system.eventID: [7009, 7011]}
        object: {service: [param2]}
      - name: shutdown
        where: {data.win.system.eventID: [1074]}
        actor: [param7]
      - name: a log was cleared
        has: [data.win.logFileCleared]
        object: {resource: [channel]}
      - name: firewall rule or setting
        has: [modifyingApplication]
        object: {setting: [ruleName, "setting {settingType}: {settingValueString}"]}
      - name: filtering platform or AppLocker blocked it
        has: [filterRTID, policyName, profiles]
        where: {data.win.system.eventID: [5031, 5152, 5157, 8004, 8007, 8022]}
        outcome: blocked
      - name: Defender
        groups: [windows_defender]
        has: [threat Name, product Name]
        family: antivirus
        response: [action Name]
        patterns:
          new Value: &setting ['(?s)^(?P<registry>.+?)(?: = .*)?$']
          old Value: *setting
          path: ['^(?:\w+:_)?(?P<file>[^;]+)']

  - name: Sysmon in the old text format
    has: [sysmon]
    under: [sysmon]
    family: windows
    accounts: staff
    actor: [data.srcuser, data.dstuser]
    program: [image]
    parent: [parentImage]
    command: [commandLine]

  # ---- Containers ----
  - name: Docker
    has: [docker.Action, docker.status]
    under: [docker]
    family: container
    logon: no
    last: yes
    object: {resource: [Actor.Attributes.name, Actor.ID]}
    labels: [Type, Actor.Attributes.type, Actor.Attributes.driver, scope, data.integration]
    patterns:
      Action: &docker ['(?s)^(?P<action>exec_\w+): (?P<command>.+)', '^(?P<action>[\w-]+)']
      status: *docker

  - name: Kubernetes audit
    has: [objectRef.resource, auditID]
    family: container
    accounts: staff
    logon: no
    actor: [user.username]
    origin: [sourceIPs]
    action: ["{verb} {objectRef.resource}/{objectRef.subresource}", "{verb} {objectRef.resource}", verb]
    result: [responseStatus.code]
    member: [requestObject.subjects.name]
    request: [requestObject]
    object:
      group: [requestObject.roleRef.name]
      resource: ["{objectRef.namespace}/{objectRef.name}", objectRef.name, objectRef.namespace]
      url: [requestURI]
    patterns: {requestURI: ['/exec\?(?P<command>command=.+)']}
    variants:
      - name: the cluster let this caller in
        where: {responseStatus.code: [101, 200, 201]}
        vouched: yes

  - name: Falco
    has: [output_fields]
    under: [output_fields]
    family: container
    accounts: staff
    threat: [data.rule]
    risk: [data.priority]
    actor: [user.name]
    program: [proc.exepath, proc.name]
    parent: [proc.pname]
    command: [proc.cmdline]
    object: {file: [fd.name], resource: [container.name]}

  # ---- Cloud services and identity providers ----
  - name: AWS
    groups: [aws, amazon]
    has: [aws.source, aws.eventName, aws.log_info]
    under: [aws]
    family: cloud
    accounts: mixed
    tenant: ["AWS {aws_account_id}", "AWS {recipientAccountId}", "AWS {accountId}", "AWS {account_id}",
             "AWS {finding.AwsAccountId}", =AWS]
    actor: [userIdentity.userName, userIdentity.sessionContext.sessionIssuer.userName, userIdentity.arn, userIdentity.invokedBy,
            resource.kubernetesDetails.kubernetesUserDetails.username, resource.accessKeyDetails.userName, requester,
            userIdentity.principalId]
    origin: [sourceIPAddress, source_ip_address, srcaddr, client_ip, remote_ip, httpRequest.clientIp,
             service.action.networkConnectionAction.remoteIpDetails.ipAddressV4,
             service.action.awsApiCallAction.remoteIpDetails.ipAddressV4,
             service.action.kubernetesApiCallAction.remoteIpDetails.ipAddressV4,
             service.action.rdsLoginAttemptAction.remoteIpDetails.ipAddressV4,
             service.action.portProbeAction.portProbeDetails.remoteIpDetails.ipAddressV4]
    destination: [dstaddr]
    country: [httpRequest.country, service.action.networkConnectionAction.remoteIpDetails.country.countryName,
              service.action.awsApiCallAction.remoteIpDetails.country.countryName,
              service.action.kubernetesApiCallAction.remoteIpDetails.country.countryName,
              service.action.portProbeAction.portProbeDetails.remoteIpDetails.country.countryName]
    action: [eventName, operation, service.action.awsApiCallAction.api]
    service: [eventSource]
    response: [action]
    result: [responseElements.ConsoleLogin, http_status, elb_status_code]
    error: [errorCode, error_code]
    request: [requestParameters]
    object:
      group: [requestParameters.groupName]
      setting: [requestParameters.policyArn, requestParameters.policyName]
      account: [requestParameters.userName, requestParameters.roleName, requestParameters.roleArn]
      resource: [requestParameters.bucketName, requestParameters.name, requestParameters.groupId, requestParameters.secretId,
                 requestParameters.keyId, requestParameters.functionName, requestParameters.instanceId, resources.ARN,
                 resource.instanceDetails.instanceId, resource.eksClusterDetails.name, finding.Resources.Id, bucket]
      url: [httpRequest.uri, request_uri]
      service: [eventSource]
    labels: [source, eventSource, userIdentity.type, service.action.actionType, awsRegion, finding.Compliance.Status, finding.ProductName,
             finding.CompanyName, data.integration]
    variants:
      - name: Identity Center names its sessions after the person, where many people share each role
        where: {userIdentity.type: [AssumedRole]}
        patterns:
          userIdentity.arn: ['assumed-role/AWSReservedSSO_[^/]+/(?P<actor>.+)', 'assumed-role/AWSReservedSSO_[^/]+/(?P<staff_domain>.+@.+)']
      - name: an application's users, who may be patients
        where: {userIdentity.type: [WebIdentityUser, SAMLUser, FederatedUser, Unknown, Directory]}
        accounts: mixed
      - where: {resource.accessKeyDetails.userType: [WebIdentityUser, SAMLUser, FederatedUser, Unknown, Directory]}
        accounts: mixed
      - name: a user, role or service, unlike the name of a session, which an application may take from its user
        has: [userIdentity.userName, userIdentity.sessionContext, userIdentity.arn, userIdentity.invokedBy, resource]
        accounts: staff
      - name: only an administrator makes these users
        where: {userIdentity.type: [IAMUser]}
        vouched: yes
      - name: single sign-on asks for the second factor itself, and logs that none was used
        where: {eventName: [ConsoleLogin], userIdentity.type: [IAMUser, Root], responseElements.ConsoleLogin: [Success]}
        request: [additionalEventData]
      - name: an assumed role is named in its ARN
        where: {userIdentity.type: [AssumedRole]}
        actor: [userIdentity.sessionContext.sessionIssuer.userName]
        patterns: {userIdentity.arn: ['assumed-role/(?P<actor>[^/]+)']}
      - where: {userIdentity.type: [Root]}
        actor: [=root]
      - where: {eventName: [AddUserToGroup, RemoveUserFromGroup, AttachUserPolicy, DetachUserPolicy, PutUserPolicy]}
        member: [requestParameters.userName]
      - name: GuardDuty
        has: [service.action, service.detectorId]
        threat: [type]
        risk_score: [severity]
      - name: a check of the configuration warns of no attack
        has: [finding.Compliance.Status]
        risk: [=cleared]
      - name: Security Hub
        has: [finding]
        threat: [finding.Compliance.SecurityControlId, finding.Types]
        risk: [finding.Severity.Label]

  - name: Amazon Security Lake and other OCSF sources
    groups: [amazon_security_lake]
    has: [class_uid]
    family: cloud
    accounts: mixed
    tenant: ["{cloud.provider} {cloud.account_uid}", "{cloud.provider} {cloud.account.uid}",
             "{cloud.provider} {identity.user.account_uid}", cloud.provider]
    actor: [identity.user.name, actor.user.name, actor.session.issuer, identity.session.issuer, identity.invoked_by, user.name]
    origin: [src_endpoint.ip]
    origin_port: [src_endpoint.port]
    destination: [dst_endpoint.ip]
    destination_port: [dst_endpoint.port]
    action: [api.operation, activity_name]
    service: [api.service.name]
    error: [api.response.error]
    object: {resource: [resources.uid], url: [query.hostname]}
    labels: [api.service.name, metadata.product.name, metadata.product.vendor_name, cloud.provider, class_name, query.type, rcode]
    request: [api.request.data]
    variants:
      - where: {identity.user.type: &made_by_administrators [IAMUser, Root, AssumedRole, AWSService, Admin, System]}
        accounts: staff
      - where: {actor.user.type: *made_by_administrators}
        accounts: staff
      - name: a detection finding
        where: {class_uid: [2004]}
        warning: [finding_info.title, finding_info.types]
        risk: [severity]

  - name: Microsoft 365
    groups: [office365]
    has: [office365.Operation]
    under: [office365]
    family: cloud
    accounts: mixed
    tenant: ["Microsoft 365 {OrganizationId}", =Microsoft 365]
    actor: [UserId]
    origin: [ClientIP, ActorIpAddress, ClientIPAddress]
    action: [Operation]
    result: [ResultStatus]
    error: [LogonError, ErrorNumber]
    threat: [VirusInfo]
    object: {resource: ["Parameters[Name=Identity].Value", MailboxOwnerUPN, ObjectId]}
    request: [Parameters, ModifiedProperties, OperationProperties, TargetUserOrGroupName, TargetUserOrGroupType, SharingLinkScope]
    staff_domain: [MailboxOwnerUPN]
    labels: [Workload, data.integration]
    variants:
      - name: Exchange Online's own housekeeping
        where: {Workload: [Exchange], RecordType: [1]}
        patterns: {UserId: ['^NT (?:AUTHORITY|SERVICE)\\+(?P<housekeeping>(?P<actor>\w+) \(.+\))$']}
      - name: an alert, whose UserId is only the service that raised it
        where: {Operation: [AlertTriggered, AlertEntityGenerated, AlertUpdated]}
        threat: [Name]
        risk: [Severity]
        patterns:
          Data: ['"f3u\\*": ?\\*"(?P<actor>[^"\\]+)', '"(?:suid|trc)\\*": ?\\*"(?P<actor>[^"\\,]+)']
          AlertEntityId: ['^(?P<actor>[^@\s]+@[^@\s]+)$']
        variants:
          - where: {Status: [Dismissed, Resolved]}
            risk: [=cleared]
      - name: the password was right, and the user was only asked whether to stay signed in
        where: {ErrorNumber: [50140]}
        logon: yes
        outcome: success
      - name: a sign-in that was interrupted for a second factor, a device or a fresh session is no wrong guess
        where: {ErrorNumber: &interrupted [16000, 50058, 50072, 50074, 50076, 50079, 50097, 50125, 50133, 70043, 70044, 700082]}
        logon: no
        outcome: blocked
      - name: a datacenter account, the system, an application, a service principal or a policy
        where: {UserType: [3, 4, 5, 6, 7, 8]}
        accounts: staff
      - name: an administrator
        where: {UserType: [2]}
        accounts: staff
        staff_domain: [UserId]
      - name: the sender of any mail that a policy against data loss matched, or the recipient of encrypted mail
        where: {RecordType: [13, 154]}
        outsider: [=yes]
      - name: guests have no mailbox
        where: {Workload: [Exchange], UserType: [0]}
        staff_domain: [MailboxOwnerUPN, UserId]
      - name: nor can they run Exchange's commands
        where: {Workload: [Exchange]}
        patterns: {Operation: ['^(?P<administrator>(?:New|Set|Add|Remove|Enable|Disable)-\w+)$']}
      - name: the actor is at home in this tenant
        where: {ActorContextId: ["{OrganizationId}"], UserType: [0]}
        staff_domain: [UserId]
      - name: a device that the site manages
        where: {IsManagedDevice: ["true"], UserType: [0]}
        staff_domain: [UserId]
      - name: Defender for Office 365 found something in a message or file
        where: {Workload: [ThreatIntelligence]}
        warning: [Verdict, FileData.MalwareFamily, Operation]
      - where: {Operation: [AnonymousLinkCreated, AnonymousLinkUpdated]}
        parameter: [=public=true]
      - has: [SourceFileName]
        object: {file: [ObjectId, SourceFileName]}
      - where: {Operation: [Add member to role., Add member to group., Remove member from role., Remove member from group.]}
        object: {group: ["ModifiedProperties[Name=Role.DisplayName].NewValue", "ModifiedProperties[Name=Group.DisplayName].NewValue",
                         "ModifiedProperties[Name=Role.DisplayName].OldValue", "ModifiedProperties[Name=Group.DisplayName].OldValue"]}
        member: [ObjectId]

  - name: Microsoft Graph
    has: [ms-graph]
    family: cloud
    tenant: [=Microsoft Graph]
    variants:
      - name: security alerts and incidents
        under: [ms-graph]
        accounts: staff
        risk: [severity]
        host: [evidence.deviceDnsName, evidence.hostName, hostStates.fqdn, deviceName]
        actor: [evidence.userAccount.userPrincipalName, evidence.userAccount.accountName, userStates.userPrincipalName]
        origin: [evidence.ipAddress]
        threat: [threatDisplayName, title]
        program: [evidence.imageFile.fileName]
        parent: [evidence.parentProcessImageFile.fileName]
        command: [evidence.processCommandLine]
        object: {file: ['{evidence.fileDetails.filePath}\{evidence.fileDetails.fileName}', evidence.fileDetails.fileName]}
        labels: [category, serviceSource, detectionSource, productName]
        variants:
          - where: {classification: [falsePositive, informationalExpectedActivity]}
            risk: [=cleared]

  - name: Microsoft Defender XDR's stream, whose operationName is always "Publish"
    has: [properties.ActionType, properties.AlertId]
    under: [properties]
    family: cloud
    accounts: mixed
    last: yes
    tenant: [=Microsoft Defender]
    host: [DeviceName]
    actor: [AccountName, AccountUpn, InitiatingProcessAccountName, RequestAccountName, AccountDisplayName]
    origin: [IPAddress, RequestSourceIP]
    destination: [RemoteIP]
    destination_port: [RemotePort]
    country: [CountryCode]
    action: [ActionType]
    program: [InitiatingProcessFolderPath, InitiatingProcessFileName]
    parent: [InitiatingProcessParentFileName]
    command: [ProcessCommandLine, InitiatingProcessCommandLine]
    request: [RawEventData]
    object:
      registry: ['{RegistryKey}\{RegistryValueName}', RegistryKey]
      file: [FolderPath, FileName]
      url: [RemoteUrl, Url]
      account: [TargetAccountUpn]
      resource: [ObjectName]
    labels: [data.category, data.operationName]
    variants:
      - has: [DeviceId]
        accounts: staff
      - where: {ActionType: [ProcessCreated]}
        program: [FolderPath, FileName]
        parent: [InitiatingProcessFolderPath, InitiatingProcessFileName]
      - where: {ActionType: [LogonSuccess, LogonFailed]}
        logon: yes
        origin: [RemoteIP]
      - where: {ActionType: [AntivirusDetection]}
        patterns: {AdditionalFields: ['"ThreatName\\*": ?\\*"(?P<threat>[^"\\]+)']}
        threat: [AdditionalFields.ThreatName]
      - has: [AlertId]
        threat: [Title]
        risk: [Severity]

  - name: Azure and Entra ID, also through Microsoft Graph
    groups: [azure]
    has: [data.azure_tag, data.azure_aad_tag, data.azure_storage_tag, data.ms-graph]
    under: [data, properties, ms-graph]
    family: cloud
    accounts: mixed
    tenant: [=Azure]
    actor: [initiatedBy.user.userPrincipalName, initiatedBy.app.displayName, userPrincipalName, Caller, actor.userPrincipalName,
            identity.claim.upn, "identity.claim.http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn",
            "identity.claims.http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn",
            "identity.claims.http://schemas.xmlsoap.org/ws/2005/05/identity/claims/name", identity.claim.unique_name,
            identity.requester.upn, identity_claim_upn_s, servicePrincipalName, identity, identity.claims.name,
            identity.claim.appid, identity.claims.appid]
    origin: [initiatedBy.user.ipAddress, ipAddress, callerIpAddress, httpRequest.clientIpAddress]
    country: [location.countryOrRegion, LocationDetails.countryOrRegion]
    action: [activityDisplayName, OperationNameValue, operationName.value, operationName]
    threat: [riskEventType, AlertDisplayName]
    risk: [riskLevelDuringSignIn, riskLevel, riskLevelAggregated, AlertSeverity, severity]
    request: [targetResources.modifiedProperties, requestbody, authenticationProtocol]
    result: [result, ActivityStatusValue, ActivityStatus, status.value, resultType]
    error: [status.errorCode]
    object:
      group: ["targetResources.modifiedProperties[displayName=Role.DisplayName].newValue",
              "targetResources.modifiedProperties[displayName=Group.DisplayName].newValue"]
      account: [targetResources.userPrincipalName]
      resource: [targetResources.displayName, appDisplayName, resourceDisplayName, resourceId]
    labels: [category, category.value, loggedByService]
    variants:
      - where: {riskState: [dismissed, confirmedSafe]}
        risk: [=cleared]
      - where: {riskLevelDuringSignIn: &risky [low, medium, high]}
        warning: [riskEventTypes_v2, riskEventTypes, =risky sign-in]
      - where: {riskLevelAggregated: *risky}
        warning: [riskEventTypes_v2, riskEventTypes, =risky sign-in]
      - where: {riskLevel: *risky}
        warning: [riskEventType, =risky user]
      - {where: {status.errorCode: [50140]}, logon: yes, outcome: success}
      - {where: {resultType: [50140]}, logon: yes, outcome: success}
      - {where: {status.errorCode: *interrupted}, logon: no, outcome: blocked}
      - {where: {resultType: *interrupted}, logon: no, outcome: blocked}
      - name: a guest, or a member of another tenant
        where: {crossTenantAccessType: [b2bCollaboration, b2bDirectConnect, passthrough, serviceProvider, microsoftSupport]}
        outsider: [=yes]
      - name: the customers of a portal
        where: {loggedByService: [B2C]}
        outsider: [=yes]
      - name: their sign-ins, in which they count as members
        where: {resourceDisplayName: &b2c [CPIM Service, IdentityExperienceFramework, ProxyIdentityExperienceFramework]}
        outsider: [=yes]
      - where: {appDisplayName: *b2c}
        outsider: [=yes]
      - where: {userType: [guest]}
        outsider: [=yes]
      - where: {userType: [member]}
        staff_domain: [userPrincipalName]
      - where: {homeTenantId: ["{resourceTenantId}"]}
        staff_domain: [userPrincipalName]
      - name: an application
        has: [initiatedBy.app.displayName, servicePrincipalName]
        accounts: staff
      - name: only administrators manage roles, resources and keys
        where: {category: [RoleManagement, DirectoryManagement, Administrative, AuditEvent]}
        vouched: yes
      - has: [OperationNameValue, operationName.value]
        vouched: yes
      - name: Key Vault names the secret or key
        has: [identity.claim]
        object: {resource: [id]}
      - name: sign-in
        has: [status.errorCode, riskLevelDuringSignIn, conditionalAccessStatus, clientAppUsed]
        logon: yes
        action: [=Sign-in]
        error: [status.errorCode, resultType]
      - where: {activityDisplayName: [Add member to role, Add member to group, Remove member from role, Remove member from group,
                                      Add eligible member to role, Add owner to group]}
        member: [targetResources.userPrincipalName]

  - name: Google Cloud
    groups: [gcp]
    has: [gcp.logName, gcp.insertId]
    under: [gcp]
    family: cloud
    accounts: mixed
    tenant: ["Google Cloud {resource.labels.project_id}", =Google Cloud]
    actor: [protoPayload.authenticationInfo.principalEmail, protoPayload.authenticationInfo.principalSubject,
            jsonPayload.actor.user]
    origin: [protoPayload.requestMetadata.callerIp, httpRequest.remoteIp, jsonPayload.connection.src_ip, jsonPayload.sourceIP]
    country: [jsonPayload.remote_location.country, jsonPayload.src_location.country]
    action: [protoPayload.methodName, jsonPayload.event_subtype]
    threat: [finding.category]
    risk: [finding.severity]
    request: [protoPayload.request]
    service: [protoPayload.serviceName]
    response: [jsonPayload.disposition]
    result: [httpRequest.status]
    error: [protoPayload.status.code]
    member: [protoPayload.serviceData.policyDelta.bindingDeltas.member]
    object:
      group: [protoPayload.serviceData.policyDelta.bindingDeltas.role]
      resource: [protoPayload.resourceName]
      url: [httpRequest.requestUrl, jsonPayload.queryName]
    labels: [protoPayload.serviceName, resource.type, severity, data.integration]
    patterns: {logName: ['(?P<administrator>cloudaudit\.googleapis\.com(?:%2F|/)activity)$']}
    variants:
      - name: the request repeats the whole policy, and this is what changed
        has: [protoPayload.serviceData.policyDelta]
        request: [protoPayload.serviceData.policyDelta]
      - where: {finding.findingClass: [MISCONFIGURATION, VULNERABILITY, OBSERVATION, POSTURE_VIOLATION]}
        risk: [=cleared]

  - name: Google Workspace
    groups: [gworkspace, google_workspace, gsuite]
    has: [id.applicationName, data.gworkspace, data.google_workspace]
    under: [data, gworkspace, google_workspace]
    family: cloud
    accounts: mixed
    tenant: [=Google Workspace]
    actor: [actor.email, user]
    origin: [ipAddress, srcip]
    country: [networkInfo.regionCode]
    action: [events.name, eventname, name]
    object:
      group: ["events.parameters[name=GROUP_EMAIL].value", "events.parameters[name=ROLE_NAME].value",
              parameters.GROUP_EMAIL, parameters.ROLE_NAME]
      account: ["events.parameters[name=USER_EMAIL].value", parameters.USER_EMAIL]
      file: ["events.parameters[name=doc_title].value", parameters.doc_title]
    request: [events.parameters, parameters]
    staff_domain: [ownerDomain]
    labels: [id.applicationName, events.type, application]
    variants:
      - name: only the site's own users appear in these logs, unlike those of Drive, Calendar, Meet and Chat
        where: {id.applicationName: [admin, login, token, saml, user_accounts, mobile, takeout]}
        staff_domain: [actor.email]
      - name: Google is the actor of its warnings, and names the user apart
        has: [parameters.affected_email_address, events.parameters]
        object: {account: ["events.parameters[name=affected_email_address].value", parameters.affected_email_address]}
      - where: {parameters.is_suspicious: ["true"]}
        warning: [=suspicious sign-in]
      - where: {parameters.message_info.is_spam: ["true"], parameters.event_info.mail_event_type: [15, 16, 17, 18, 19]}
        warning: [=a link or attachment of spam was opened]
      - has: [parameters.message_info.attachment.malware_family]
        warning: [=malware in an attachment]

  - name: GitHub
    groups: [github]
    has: [github.action]
    under: [github]
    family: cloud
    accounts: staff
    tenant: ["GitHub {org}", "GitHub {business}", =GitHub]
    actor: [actor]
    origin: [actor_ip]
    country: [actor_location.country_code]
    action: [action]
    object: {group: [team], resource: [repo, repository], account: [user]}
    request: [visibility, permission, new_repo_permission]
    labels: [data.integration]
    variants:
      - where: {action: [team.add_member, team.remove_member, org.add_member, org.remove_member, repo.add_member]}
        member: [user]

  - name: Okta
    groups: [okta]
    has: [actor.alternateId]
    under: [data, okta]
    family: cloud
    accounts: mixed
    tenant: [=Okta]
    actor: [actor.alternateId]
    origin: [client.ipAddress, client.ip, request.ipChain.ip]
    country: [client.geographicalContext.country]
    action: [eventType]
    result: [outcome.result]
    object:
      group: ["target[type=UserGroup].displayName"]
      account: ["target[type=User].alternateId"]
      resource: [target.displayName]
    request: [debugContext.debugData.privilegeGranted]
    labels: [displayMessage, outcome.reason]
    patterns:
      # Okta rates every new device or address as a medium risk.
      debugContext.debugData.risk: &okta_risk ['(?:level=|"level\\*": ?\\*")(?P<risk>HIGH)']
      debugContext.debugData.logOnlySecurityData: *okta_risk
      debugContext.debugData.threatDetections: ['(?P<risk>HIGH)', '(?P<risk>MEDIUM)']
      outcome.reason: ['(?i)(?P<warning>phishing attempt)']
      eventType: ['^(?P<administrator>(?:system|policy|zone|application\.lifecycle|group)\.(?:\w+\.)*(?:create|update|delete|activate|deactivate|add|remove|revoke)|user\.account\.privilege\.\w+|user\.session\.access_admin_app)$']
    variants:
      - where: {debugContext.debugData.threatSuspected: ["true"]}
        warning: [=threat suspected]
      - where: {actor.type: [SystemPrincipal, PublicClientApp]}
        accounts: staff
      - where: {eventType: [group.user_membership.add, group.user_membership.remove]}
        member: ["target[type=User].alternateId"]
      - where: {eventType: [user.session.start, user.authentication.auth_via_mfa, user.mfa.okta_verify.deny_push]}
        logon: yes

  - name: Duo
    groups: [duo]
    has: [access_device, auth_device, isotimestamp]
    under: [data, duo]
    family: cloud
    accounts: staff
    tenant: [=Duo]
    actor: [user.name, username, actor.name]
    origin: [access_device.ip, access_device.ip.address, ip]
    country: [access_device.location.country, location.country]
    action: [action, action.name, event_type]
    result: [result]
    request: [description]
    object: {resource: [application.name, object, target.name]}
    labels: [factor, reason]
    patterns: {description: ['"ip_address\\*": ?\\*"(?P<origin>[^"\\]+)', '(?P<warning>reported as fraudulent)']}
    variants:
      - where: {result: [fraud]}
        warning: [=reported as fraudulent]
        risk: [=high]
      - name: the administrators' log
        has: [action]
        vouched: yes
        variants:
          - where: {action: [user_create, user_update, user_delete, admin_create, admin_update, admin_delete, bypass_create]}
            object: {account: [object]}
      - has: [factor, auth_device, access_device.ip]
        logon: yes

  - name: Cloudflare
    has: [RayID, EdgeResponseStatus]
    family: web
    origin: [ClientIP]
    country: [ClientCountry]
    threat: [WAFRuleMessage]
    action: [ClientRequestMethod]
    response: [WAFAction, FirewallMatchesActions, SecurityAction, Action]
    result: [EdgeResponseStatus]
    object: {url: [ClientRequestURI, ClientRequestPath]}

  # ---- Antivirus and endpoint detection ----
  - name: CrowdStrike
    groups: [crowdstrike]
    has: [event.DetectName, event.FalconHostLink, metadata.customerIDString]
    under: [event, data, crowdstrike.event, crowdstrike]
    family: antivirus
    accounts: staff
    host: [ComputerName, Hostname, device.hostname]
    actor: [UserName, UserId]
    origin: [UserIp]
    threat: [DetectName, Name, Technique]
    risk: [SeverityName]
    action: [OperationName]
    result: [Success]
    program: ['{FilePath}\{FileName}', FileName]
    parent: [ParentImageFileName]
    command: [CommandLine, cmdline]
    labels: [Tactic, Technique, SeverityName, DetectDescription]

  - name: SentinelOne
    has: [threatInfo]
    family: antivirus
    accounts: staff
    host: [agentRealtimeInfo.agentComputerName]
    actor: [threatInfo.processUser]
    threat: [threatInfo.classification]
    risk: [threatInfo.confidenceLevel]
    response: [threatInfo.mitigationStatus]
    parent: [threatInfo.originatorProcess]
    command: [threatInfo.maliciousProcessArguments]
    object: {file: [threatInfo.filePath, threatInfo.threatName]}

  - name: ESET
    groups: [eset]
    family: antivirus
    accounts: staff
    host: [hostname]
    actor: [username, account, user, dstuser]
    origin: [source_address]
    destination: [target_address]
    destination_port: [target_port]
    threat: [threat_name, event, rulename]
    response: [action_taken, action]
    program: [processname, process_name, application]
    object: {file: [object_uri]}

  - name: McAfee and Trellix
    groups: [mcafee_epo, mcafee]
    family: antivirus
    accounts: staff
    host: [machine_name, TargetHostName]
    actor: [SourceUserName, username]
    origin: [SourceIPV4]
    threat: [ThreatName]
    response: [ThreatActionTaken]
    program: [SourceProcessName]
    object: {file: [TargetFileName]}

  - name: Panda
    groups: [paps]
    family: antivirus
    accounts: staff
    host: [HostName, identHostName]
    actor: [usrName]
    action: [Op, EventID]
    response: [Action]
    program: [ChildPath, Path]
    parent: [ParentPath]
    command: [Params]
    object: {registry: [RegKey], file: [TargetPath]}
    labels: [Cat, Vendor]

  - name: ClamAV
    groups: [clamd, freshclam]
    family: antivirus
    patterns: {full_log: ['(?:^|: )(?P<file>/.*): (?P<threat>[\w./-]+)(?:\(\S*\))? FOUND']}

  - name: Sophos Central
    where: {endpoint_type: [computer, server]}
    family: antivirus
    accounts: staff
    host: [dhost, location]
    actor: [suser]
    threat: [threat]
    risk: [severity]
    action: [type]
    object: {file: [filePath]}

  - name: other antivirus products
    groups: [sophos, symantec, virus, antivirus, cylance, kaspersky, mse, ms_defender, fireeye, trend_micro, ocse, yara,
             trendmicro, bitdefender, malwarebytes, withsecure, f-secure, avast, carbonblack, cortex_xdr, cybereason]
    has: [malware_name, malware_family]
    family: antivirus
    host: [computer_name, endpoint_name, machine_name]
    object: {file: [infected_file_path, yara_scanned_file]}
    threat: [yara_rule, virus_name, virus]

  # ---- Intrusion detection ----
  - name: Suricata
    groups: [suricata]
    has: [alert.signature_id]
    family: ids
    origin: [src_ip]
    origin_port: [src_port]
    destination: [dest_ip]
    destination_port: [dest_port]
    signature: [alert.signature]
    severity: [alert.severity]
    response: [alert.action]
    object: {url: [http.hostname, tls.sni, dns.rrname, dns.query.rrname, dns.queries.rrname], port: [dest_port]}
    labels: [alert.category, event_type, proto, app_proto]
    variants:
      - has: [alert.signature]
        logon: no
        last: yes

  - name: Zeek
    groups: [zeek, bro]
    has: [id.orig_h]
    family: ids
    origin: [id.orig_h, src]
    origin_port: [id.orig_p]
    destination: [id.resp_h, dst]
    destination_port: [id.resp_p]
    threat: [note]
    result: [auth_success, success, status_code]
    object: {url: [query, server_name, uri], port: [id.resp_p]}
    variants:
      - has: [auth_success]
        logon: yes

  # ---- Firewalls and VPNs ----
  - name: FortiGate
    groups: [fortigate]
    has: [devid]
    family: firewall
    origin: [srcip, remip]
    signature: [attack, virus]
    country: [srccountry]
    object: {setting: [cfgpath], file: [filename], url: [hostname, url]}
    labels: [logdesc, type, subtype, eventtype]
    patterns: {ui: ['\((?P<origin>[0-9a-fA-F.:]+)\)']}
    variants:
      - has: [attack, virus]
        groups: [attack]
        severity: [severity, crlevel]
      - name: only a real FortiGate's users are in a directory
        groups: [fortigate]
        has: [logid, devid]
        accounts: mixed
        actor: [dstuser, srcuser, user, xauthuser]
        variants:
          - name: administrators and the VPN, unlike the captive portal, the Wi-Fi and the traffic of either
            where: {subtype: [system, vpn, admin]}
            accounts: staff
          - has: [ui, cfgpath, tunneltype]
            accounts: staff
          - where: {action: [tunnel-up, tunnel-down, ssl-login-fail]}
            accounts: staff
      - where: {action: [tunnel-up, ssl-login-fail, login, auth-logon]}
        logon: yes

  - name: Palo Alto
    groups: [paloalto, panos, globalprotect]
    family: firewall
    accounts: mixed
    host: [device_name]
    actor: [source_user, srcuser, admin, dstuser]
    origin: [source_address, public_ip]
    destination: [destination_address]
    country: [source_location, source_country, source_region, srcregion]
    action: [event_id, eventid, command]
    object: {url: [url_filename], setting: [configuration_path]}
    labels: [type, threat_content_type, content_type, content_threat_type]
    variants:
      - name: the captive portal logs its guests here too
        where: {event_id: [auth-success]}
        accounts: mixed
      - where: {type: [SYSTEM, CONFIG, GLOBALPROTECT, HIPMATCH]}
        accounts: staff
      - groups: [globalprotect]
        has: [admin]
        accounts: staff
      - has: [threat_id, threat_name, threat_content_name]
        signature: [threat_name, threat_content_name, threat_id]
        severity: [severity]
      - where: {event_id: [auth-fail, auth-success]}
        patterns: {description: ['user ''(?P<actor>[^'']+)''', 'From: (?P<origin>[0-9a-fA-F.:]*[0-9a-fA-F])']}

  - name: Check Point
    groups: [checkpoint-smart1, checkpoint]
    family: firewall
    accounts: mixed
    actor: [src_user_name, user, administrator]
    origin: [src, client_ip]
    origin_port: [s_port]
    destination_port: [service]
    response: [fw_action, action]
    variants:
      - has: [administrator, tunnel_protocol]
        accounts: staff
      - has: [protection_name, attack]
        signature: [protection_name, attack]
        patterns: {severity: ['^(?P<severity>[A-Za-z]+)$']}

  - name: Sophos Firewall
    groups: [sophos-fw]
    has: [log_component]
    family: firewall
    accounts: mixed
    host: [device_name]
    actor: [user_name]
    country: [src_country_code, src_country]
    signature: [signature_msg, virus]
    response: [sophos_fw_status_msg, log_subtype, status]
    labels: [log_type, log_component]
    variants:
      - where: {log_component: [GUI, CLI, SSL VPN, SSL VPN Authentication, VPN Authentication, IPSec]}
        accounts: staff
      - where: {log_subtype: [Authentication]}
        logon: yes

  - name: Cisco ASA, FTD and PIX
    groups: [cisco-asa, cisco-ftd, pix]
    family: firewall
    # Its traffic logs, and its logons through the cut-through proxy, name guests too.
    accounts: mixed
    # The stock decoder sometimes leaves the interface in the address's field, and the address in the port's.
    origin: [srcip, src_ip, src, src_port, origin]
    destination: [dstip, dst_ip, dst, dst_port]
    actor: [username, dstuser, srcuser]
    event_id: [event.id]
    command: [command]
    labels: [product.name]
    patterns:
      full_log:
        - '%(?:ASA|FTD|PIX)-\d-(?P<event_id>\d{6})'
        - '(?i)\b(?:user IP =|IP =|IP <|from|src \w+:|SrcIP:) ?(?P<origin>\d+\.\d+\.\d+\.\d+)'
        - '(?i)\b(?:user(?:name)? (?:= |<|'')|for user "|Uname: )(?P<actor>[^\s,>"'']+)'
        # The classes of messages about commands, the device's own accounts, its administrators and the VPN.
        - &cisco_staff '(?P<insider>\b\d-(?:111|113|502|605|611|713|716|722|734)\d{3})\b'
      id: [*cisco_staff]

  - name: SonicWall
    groups: [sonicwall]
    family: firewall
    accounts: mixed
    actor: [usr, dstuser, srcuser]
    origin: [srcip]
    patterns:
      full_log: ['(?i)msg="[^"]*(?P<administrator>administrator|vpn|configuration)', '\bsrc=(?P<origin>\d+\.\d+\.\d+\.\d+)', '\busr="(?P<actor>[^"]+)"']

  - name: Juniper
    groups: [junos, junos-ids, netscreenfw]
    family: firewall
    accounts: staff
    host: [firewall_name]
    actor: [username, dstuser]
    signature: [attack.name]
    action: [subcat, sub_cat]

  - name: OpenVPN
    groups: [openvpn]
    accounts: staff
    actor: [dstuser, srcuser, ldap_data.Username, common_name]
    patterns:
      full_log: ['(?P<origin>\d+\.\d+\.\d+\.\d+):(?P<origin_port>\d+)', '\[(?P<actor>[^\]]+)\] Peer Connection Initiated']

  - name: other VPNs, directories and network devices
    groups: [vpn, fortiauth, fortimail, cisco_ios, pulse_secure, ivanti, netscaler, radius, freeradius, openldap, freeipa]
    accounts: staff
    actor: [dstuser, srcuser, user, username]
    action: [cisco.mnemonic]
    variants:
      - name: these also let guests onto the Wi-Fi
        groups: [fortiauth, radius, freeradius]
        accounts: mixed
      - groups: [fortimail]
        patterns: {full_log: ['\b(?:ui=\w+\(|src=|client_name="[^"\[]*\[)(?P<origin>[0-9a-fA-F.:]+)']}
      - name: a switch or wireless controller also logs the guests whom it lets in
        groups: [cisco_ios]
        accounts: mixed
        patterns:
          full_log: ['\[user: (?P<actor>[^\]]+)\] \[Source: (?P<origin>[^\]]+)\]',
                     '(?P<insider>%(?:SEC_LOGIN|SYS|PARSER|SSH)-\d-)']

  - name: every firewall
    groups: [firewall, firewall_drop, fortigate, paloalto, panos, pfsense, opnsense, sonicwall, cisco-asa, cisco-ftd, pix,
             checkpoint-smart1, checkpoint, sophos-fw, junos, netscreenfw, huawei_usg, watchguard, meraki, barracuda, stormshield,
             mikrotik, arbor, iptables, ufw]
    has: [devid]
    family: firewall
    response: [action, actn, act]
    signature: [attack, virus, threat_name]
    object: {url: [url], port: [dstport, dst_port, destination_port, dpt]}
    variants:
      - has: [attack, virus, threat_name]
        severity: [severity, crlevel]
      - groups: [firewall_drop]
        outcome: blocked

  - name: Snort's and Suricata's fast log, and other intrusion detection
    groups: [ids, snort, ips]
    family: ids
    signature: [signature, attack, alert.signature]
    object: {port: [dstport]}
    patterns:
      full_log:
        - '\[\d+:\d+:\d+\] "?(?P<signature>.+?)"? ?(?:\[\*\*\]|\[Classification:|\[Priority:|\{\w+\})'
        - '%IPS-\d-SIGNATURE: .*Sev:\d+ (?P<signature>[^\[]+)'
        - '\[Priority: (?P<severity>\d)\]'
        - '\[(?P<response>Drop|drop|block|Blocked)\] +\[\*\*\]'
        - '\} (?P<origin>\S+):(?P<origin_port>\d+) -> (?P<destination>\S+):(?P<destination_port>\d+)'
        - '\} (?P<origin>\S+) -> (?P<destination>\S+)'
        - '\} \S+ -> \S+:(?P<port>\d+)\s*$'

  - name: any rule that calls its alert an attack
    groups: [attack, attacks, malware, exploit_attempt, edr]
    threat: [signature, attack, virus, detection]

  # ---- Web ----
  - name: web access logs
    groups: [accesslog]
    family: web
    last: yes
    origin: [srcip, srcip2]
    origin_port: [srcport]
    destination: [dstip]
    actor: [dstuser, srcuser]
    # The stock decoders put the method in `protocol` or `action`, and the status code in `id`.
    result: [id]
    object: {url: [url]}

  - name: W3C logs, such as those of IIS
    has: [cs-uri-stem]
    family: web
    origin: [c-ip]
    actor: [cs-username]
    result: [sc-status]
    object: {url: ["{cs-uri-stem}?{cs-uri-query}", cs-uri-stem]}

  - name: other web servers, proxies and web application firewalls
    groups: [web, apache, nginx, iis, squid, modsecurity, appsec, wordpress, f5-bigip, nextcloud, owncloud, gitlab_v.12, WAF]
    family: web
    threat: [transaction.messages.message]
    variants:
      - groups: [web, squid]
        has: [url]
        result: [id]
      - groups: [apache, nginx]
        patterns: {full_log: ['\bclient:? (?P<origin>[0-9a-fA-F.:]+)[\],]']}
      - groups: [nextcloud, owncloud]
        patterns: {message: ['^Login \w+: ''(?P<actor>[^'']+)''']}

  # ---- Linux and macOS ----
  - name: auditd
    has: [audit.auid, audit.exe, audit.pid, audit.res, audit.syscall]
    under: [audit]
    family: linux
    accounts: staff
    last: yes
    actor: [acct, auid, uid]
    origin: [data.srcip, addr]
    patterns: {full_log: ['\bunit=(?P<service>[\w@.-]+)']}
    action: [type]
    result: [res, success]
    program: [exe]
    arguments: [execve]
    object: {file: [file.name, directory.name], service: [unit]}
    labels: [key, op]
    variants:
      - where: {type: [USER_LOGIN, USER_AUTH]}
        logon: yes
      - name: the name may be one that was only typed
        where: {res: [failed]}
        accounts: mixed
      - name: the file of an execution is the program itself
        has: [execve]
        object: {process: [exe]}

  - name: sudo, su and doas
    groups: [sudo, su, doas]
    family: linux
    accounts: verified
    actor: [srcuser]
    command: [command]
    object: {account: [dstuser]}

  - name: accounts and groups
    groups: [adduser]
    family: linux
    logon: no
    last: yes
    object: {account: [dstuser]}
    patterns:
      full_log: ['new group: name=(?P<group>[^,]+)', 'delete user [''`](?P<account>[^'']+)''']

  - name: group membership
    groups: [syslog]
    where: {program_name: [usermod, gpasswd]}
    family: linux
    accounts: staff
    patterns:
      full_log: ['(?:add|delete) ''(?P<member>[^'']+)'' (?:to|from) (?:shadow )?group ''(?P<group>[^'']+)''',
                 'user (?P<member>\S+) (?:added|removed) by (?P<actor>\S+) (?:to|from) group (?P<group>\S+)']

  - name: sshd
    groups: [sshd]
    family: linux
    accounts: verified
    actor: [dstuser, srcuser]
    origin: [srcip]
    patterns: {full_log: ['.*(?:from|by|with|rhost=) ?(?P<origin>\d+\.\d+\.\d+\.\d+)']}
    variants:
      - name: sshd puts a name that does not exist in srcuser
        groups: [invalid_login]
        has: [srcuser]
        accounts: private

  - name: PAM and macOS
    groups: [pam, macOS]
    family: linux
    accounts: staff
    actor: [dstuser, srcuser, userID]
    variants:
      - name: an application's permissions
        groups: [macOS]
        has: [service]
        program: [application]
        patterns: {service: ['^k?(?P<setting>.+)']}

  - name: packages
    groups: [dpkg, yum]
    family: linux
    object: {resource: [package]}
    patterns: {full_log: ['(?:Installed|Updated|Erased): (?:\d+:)?(?P<resource>\S+?)(?:-\d\S*)?$']}

  - name: FTP servers
    groups: [ftpd, proftpd, vsftpd, pure-ftpd, telnetd]
    family: linux
    origin: [srcip]
    patterns: {full_log: ['from (?P<origin>\d+\.\d+\.\d+\.\d+)']}

  - name: other system logs
    groups: [syslog, systemd, cron, linuxkernel, apparmor, firewalld, usb, dovecot, postfix, exim]
    family: linux

  - name: any logon whose decoder left the address in the log line
    groups: [authentication_success, authentication_failed, authentication_failures, invalid_login]
    patterns:
      full_log: ['(?i)\b(?:from|src|source|client|rhost|rip|ip|ui=\w+)\W{1,3}(?P<origin>\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:]+)']

  # ---- Our own rules ----
  - name: DICOM audit
    has: [dicom.event]
    last: yes
    event_id: [dicom.event]
    error: [dicom.outcome]
    origin: [srcip]

# Names that mean the same in most logs: Wazuh's static fields, ECS, CEF, LEEF, and what programmers tend to choose.
# They match the end of a field's path at any depth, and fill what no source above has filled.
common:
  actor: [srcuser, dstuser, initiated_by.email, initiated_by.username, created_by.login, created_by.email,
          actor.email, actor.name, actor.login, actor.username, actor, source.user.name, src_user, source_user,
          suser, user.name, user.login, user.email, user_principal_name, upn, usr_name, login_name, account_name, account.name, user,
          login, principal, principal.name, subject_user_name, performed_by, initiated_by, initiator, operator, author_name, caller,
          account, usr, acct, admin, duser, db_user, database_user, user_id, email]
  origin: [srcip, source.ip, src_addr, src_address, source_address, source_ip_address, client.ip, client_ip_address, client_address,
           client_addr, remote_ip, remote_addr, remote_address, remote_ip_address, remip, c_ip, caller_ip, actor_ip, user_ip,
           ip_client, ip_src, ip_source, sender_ip, orig_ip,
           origin_ip, from_ip, peer_ip, peer_address, public_ip, attacker_ip, request_ip, src, rhost, remote_host, ip_address, ip_addr,
           ip, srcip2, x_forwarded_for, client, remote, source, addr]
  origin_port: [srcport, source.port, spt, sport, client_port, remote_port]
  destination: [dstip, dest_ip, destination.ip, dst_addr, dest_addr, destination_address, target_ip, server_ip, dst, dest]
  destination_port: [dstport, dest_port, destination.port, dpt, dport, target_port]
  country: [src_country, source_country, source.geo.country_name, source.geo.country_iso_code, client_country, country_name, country,
            country_code, country_iso_code, country_or_region, country.name, country.iso_code]
  threat: [threat_name, malware_name, detection_name, detect_name, signature_name, attack_name, threat, malware, exploit_name,
           malware_family]
  possible_threat: [signature, attack, virus, virus_name, finding, detection, alert_name, rule_name, rule.name,
                    signature_msg, sig_name, sig, attack_type, threat_type, threat_content_name, detection_type, finding_type,
                    alert_type, alert_title, classification, violation]
  action: [event.action, event_name, operation_name, operation, action, event_type, activity, activity_type, act, event, verb, op, type]
  category: [event.category, event_type, event_category, category, subcategory, subtype, log_type, type]
  result: [event.outcome, outcome.result, outcome, auth_result, login_result, auth_status, login_status, result, success, succeeded,
           successful, is_success, authenticated, result_status, status, http_status, status_code, http_status_code, response_code,
           disposition, decision, verdict]
  error: [error_code, failure_reason, fail_reason, logon_error, login_error, auth_error, failed]
  program: [process.executable, process_path, executable, exe, image_path, process.name, sproc]
  parent: [process.parent.executable, process.parent.name, parent_image, parent_process, parent_process_name, parent_path]
  command: [command_line, cmdline, process_command_line, command, cmd, script_text, statement, sql_text, sql, query_text]
  arguments: [process.args]
  risk: [risk_level, risk.level, risk, threat_level]
  request: [parameters, params, request_parameters, request_body, changes, new_values, settings, details]
  member: [member, member_name]
  object:
    registry: [registry.path, registry.key, reg_key]
    group: [group.name, target_group]
    file: [file.path, target_filename, file.name, fname, file, document_name, doc_title]
    url: [url, url.original, url.full, url.path, request_url, request_uri, uri, request, dns.question.name]
    account: [target_user, target_user_name, user.target.name, target_account, new_user, removed_user]
    service: [service.name]
    resource: [resource, resource_name, resource_id, object_name, object, object_id, target, target.name, target_details, path]
    port: [dstport, dest_port, destination.port, dpt]
