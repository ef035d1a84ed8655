# Cloud services and identity providers: the vendor's own warning, the parameter that decides, and operations that give
# lasting access or take a safeguard away. Switching off audit logs is in tampering.yaml, and forwarding mail in
# records_leaving.yaml. Administrators do most of this too, so it notifies when it is new, and not every time.
---
title: Vendor's own warning
id: vendor-own-warning
level: high
finding: vendor_warning
says: set off the vendor's own security warning
next_step: Open the warning in the vendor's console, and confirm the activity with the account's owner.
logsource: {product: wazuh-triage}
detection:
  selection:
    Warning|re: '^(critical|high|medium|unrated):'
  condition: selection
---
title: Vendor's own mild warning
id: vendor-own-mild-warning
level: medium
says: set off a mild security warning
logsource: {product: wazuh-triage}
detection:
  selection:
    Warning|re: '^low:'
  condition: selection
---
title: Resource opened to everybody
id: resource-opened-to-everybody
level: high
says: opened a resource to the whole internet
next_step: Make it private unless this was approved, and read its access log since the change.
tags: [attack.exfiltration, attack.t1530, attack.t1537]
logsource: {product: wazuh-triage}
detection:
  parameter_public_true:
    Parameters|contains: 'public=true'
  filter_outcome:
    Outcome: [failure, blocked]
  condition: parameter_public_true and not filter_outcome
---
title: Administration opened to everybody
id: administration-opened-to-everybody
level: high
says: opened remote administration or a database to the whole internet
next_step: Close the port unless this was approved, and read the logons of what stands behind it.
tags: [attack.initial-access, attack.t1562.007, attack.t1133]
logsource: {product: wazuh-triage}
detection:
  parameter_public_true:
    Parameters|contains: 'public=true'
  parameter_admin_port_true:
    Parameters|contains: 'admin_port=true'
  filter_outcome:
    Outcome: [failure, blocked]
  condition: parameter_public_true and parameter_admin_port_true and not filter_outcome
---
title: Protocol without a second factor switched on
id: protocol-without-a-second-factor-switched-on
level: high
says: switched on a mail protocol that needs no second factor
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.credential-access, attack.t1556.006, attack.t1114.002]
logsource: {product: wazuh-triage}
detection:
  parameter_legacy_protocol_on:
    Parameters|contains: 'legacy_protocol=on'
  filter_outcome:
    Outcome: [failure, blocked]
  condition: parameter_legacy_protocol_on and not filter_outcome
---
title: Resource shared outside
id: resource-shared-outside
level: medium
says: shared a resource with somebody outside
next_step: Make it private unless this was approved, and read its access log since the change.
tags: [attack.exfiltration, attack.t1537]
logsource: {product: wazuh-triage}
detection:
  parameter_shared_outside_true:
    Parameters|contains: 'shared_outside=true'
  event:
    Operation|re:
      - '^(modify(db(cluster)?)?snapshotattribute|modifyimageattribute|putbucketreplication|startexporttask)$'
      - '^(create(instance|store)(export|image)task|anonymouslinkcreated|\S*/begingetaccess/action)$'
      - '^(repo\.transfer\w*|cloudsql\.instances\.export|create_data_transfer_request)$'
      - '^customer_takeout_created$'
  condition:
    - parameter_shared_outside_true
    - event
---
# People file and delete mail by rules too. Intruders leave the rule without a real name.
title: Mail hidden by a rule
id: mail-hidden-by-a-rule
level: high
says: made a rule that hides incoming mail
next_step: Ask the mailbox's owner by phone. If they did not set it, remove it and end their sessions.
tags: [attack.defense-evasion, attack.t1564.008]
logsource: {product: wazuh-triage}
detection:
  parameter_hides_mail_true:
    Parameters|contains: 'hides_mail=true'
  object:
    Object|re: '(^|/)[.,;_ -]{1,4}$'
  condition: parameter_hides_mail_true and object
---
title: Mail flow or mailbox access changed
id: mail-flow-or-mailbox-access-changed
level: medium
says: changed who gets or reads mail
next_step: Ask the mailbox's owner by phone. If they did not set it, remove it and end their sessions.
tags: [attack.collection, attack.t1114, attack.t1098.002]
logsource: {product: wazuh-triage}
detection:
  parameter_hides_mail_true:
    Parameters|contains: ['hides_mail=true', 'forward_to=']
  event:
    Operation|re:
      - '^((new|set)-transportrule|add-(mailbox|mailboxfolder|recipient)permission)$'
      - '^((new|set)-(in|out)boundconnector|new-journalrule|new-mailboxexportrequest|new-compliancesearch\w*)$'
      - '^(search(exported|exportdownloaded)|email_forwarding_out_of_domain|create_email_monitor)$'
      - '^create_gmail_setting$'
  condition:
    - parameter_hides_mail_true
    - event
---
title: Administrator rights granted
id: administrator-rights-granted
level: medium
says: granted administrator rights
next_step: Check the change against a request. If there is none, undo it and reset the accounts involved.
tags: [attack.privilege-escalation, attack.t1098.003]
logsource: {product: wazuh-triage}
detection:
  parameter_privileged_true:
    Parameters|contains: 'privileged=true'
  action:
    Action|re:
      - '\b(add (eligible )?member to role|add owner to (application|service principal)|add-rolegroupmember)\b'
      - '\b(new-managementroleassignment|elevate ?access|(user|group)\.(account\.)?privilege\.grant)\b'
      - '\b(iam\.resourceset\.bindings\.add|(grant|assign)_(delegated_)?(admin_privilege|role)s?|admin_create)\b'
      - '\b((org|business)\.(add_admin|update_member|add_billing_manager)|promote\w*|sitecollectionadminadded)\b'
      - '\b(updateassumerolepolicy|(create|setdefault)policyversion|delete(user|role)permissionsboundary)\b'
      - '\b(create (cluster)?rolebindings|roleassignments/write)\b'
  condition:
    - parameter_privileged_true
    - action
---
title: New credentials for an account or application
id: new-credentials-for-an-account-or-application
level: medium
says: created new credentials for an account or application
next_step: Confirm it with the account's owner. If nobody asked for it, revoke the new credential.
tags: [attack.persistence, attack.t1098.001]
logsource: {product: wazuh-triage}
detection:
  event:
    Operation|re:
      - '^(create(accesskey|loginprofile|servicespecificcredential|trustanchor|apikey)|updateloginprofile)$'
      - '^(importkeypair|uploadsshpublickey|getfederationtoken|\S*(create|upload)serviceaccountkey)$'
      - '^(storage\.hmackeys\.create|system\.api_token\.create|bypass_create|integration_create)$'
      - '^(public_key\.create|\S*deploy_key\S*create|personal_access_token\.access_granted|create_api_key)$'
      - '^authorize_api_client_access$'
  action:
    Action|re:
      - '\b(add service principal credentials|certificates and secrets management|temporary access pass)\b'
      - '\b(admin registered security info|federatedidentitycredentials/write)\b'
  condition:
    - event
    - action
---
title: Application given access to data
id: application-given-access-to-data
level: medium
says: gave an application access to data
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.persistence, attack.t1528, attack.t1098]
logsource: {product: wazuh-triage}
detection:
  selection:
    Action|re:
      - '\b(consent to application|add (delegated permission|oauth2permission) ?grant)\b'
      - '\b(add app role assignment to service principal|app\.oauth2\.admin\.consent\.grant)\b'
      - '\b(integration_installation\.create|oauth_app_access_approved|add_to_trusted_oauth2_apps)\b'
  condition: selection
---
title: Second factor removed or weakened
id: second-factor-removed-or-weakened
level: medium
says: removed or weakened a second factor
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.credential-access, attack.t1556.006]
logsource: {product: wazuh-triage}
detection:
  parameter_mfa_off:
    Parameters|contains: 'mfa=off'
  action:
    Action|re|expand: '\b(%remove%|reset\w*|unenroll\w*)\b'
  action_2:
    Action|re:
      - '\b(mfa\w*|2sv|2fa|two (factor|step)|2 step|factor|strong authentication|conditional access)\b'
      - '\b(security info|saml|sso)\b'
  filter_logon:
    Logon: 'yes'
  action_3:
    Action|re:
      - '\b(update conditional access policy|policy\.(rule|lifecycle)\.(deactivate|delete))\b'
      - '\b(zone\.(deactivate|delete)|allow_strong_authentication|enforce_strong_authentication)\b'
      - '\b(update|delete)accountpasswordpolicy\b'
  condition:
    - parameter_mfa_off
    - action and action_2 and not filter_logon
    - action_3
---
title: Trust in another identity provider
id: trust-in-another-identity-provider
level: high
says: made the tenant trust another source of logons
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.persistence, attack.t1484.002]
logsource: {product: wazuh-triage}
detection:
  action:
    Action|re:
      - '\b(set domain authentication|set federation settings on domain|add-federateddomain)\b'
      - '\b(system\.idp\.lifecycle\.create|create(saml|openidconnect)provider|updatesamlprovider)\b'
      - '\b(create(workforce|workloadidentity)poolprovider|add a partner to cross.tenant access\w*)\b'
  filter_outcome:
    Outcome: [failure, blocked]
  condition: action and not filter_outcome
---
title: Safeguard of a cloud service removed
id: safeguard-of-a-cloud-service-removed
level: medium
says: removed or weakened a safeguard of the service
next_step: Switch it on again, find out who changed it, and check what ran meanwhile.
tags: [attack.defense-evasion, attack.t1562]
logsource: {product: wazuh-triage}
detection:
  parameter_protection_off:
    Parameters|contains: 'protection=off'
  event:
    Operation|re:
      - '^((update|delete)(trail|detector|sink)|puteventselectors)$'
      - '^delete(flowlogs|loggroup|logstream|alarms|configrule|deliverychannel|configurationrecorder|webacl|bucketencryption|members|analyzer|eventdatastore|resolverquerylogconfig)$'
      - '^delete(bucket|account)?publicaccessblock$'
      - '^disable(macie|ebsencryptionbydefault|key|keyrotation|alarmactions|rule)$'
      - '^(disassociate\w*(master|administrator)account|create(ipset|filter)|leaveorganization)$'
      - '^putbucket(logging|versioning|lifecycle)$'
      - '^google\.logging\.\S*\.(update|delete|create)(sink|bucket|exclusion|log)$'
      - '^(remove|disable)-(antiphish|malwarefilter|safe(links|attachment)|dlp\w*|hostedcontentfilter|retention\w*)\w*$'
      - '^microsoft\.(security|securityinsights|authorization/(locks|policyassignments)|network/(networkwatchers|azurefirewalls|firewallpolicies)|insights/\w*alert\w*)\S*/delete$'
      - '^(protected_branch\.(destroy|policy_override)|repository_ruleset\.destroy)$'
      - '^\S*(secret_scanning|advanced_security|dependabot|vulnerability_alerts|ip_allow_list|oauth_app_restrictions)\S*(disable|destroy)\w*$'
      - '^(org\.disable_\w+|audit_log_streaming\.(destroy|update)|security\.threat\.configuration\.update)$'
      - '^system\.log_stream\.lifecycle\.(deactivate|delete)$'
  condition:
    - parameter_protection_off
    - event
---
title: Network opened in a cloud service
id: network-opened-in-a-cloud-service
level: medium
says: changed what a cloud network lets in
next_step: Check which traffic is now let through, and undo the change if it was not planned.
tags: [attack.defense-evasion, attack.t1562.007]
logsource: {product: wazuh-triage}
detection:
  selection:
    Operation|re:
      - '^(authorize(db)?securitygroupingress|(create|replace)networkaclentry|createtrafficmirror\w+)$'
      - '^(\S*compute\.firewalls\.(insert|patch|update|delete)|\S*compute\.packetmirrorings\.insert)$'
      - '^microsoft\.\S*/(securityrules|firewallrules)/write$'
  condition: selection
---
title: Secrets read from a cloud service
id: secrets-read-from-a-cloud-service
level: medium
says: read secrets from a cloud service
next_step: Ask the account's owner. If it was not them, change the secrets that were within reach.
tags: [attack.credential-access, attack.t1555.006]
logsource: {product: wazuh-triage}
detection:
  selection:
    Operation|re:
      - '^(getpassworddata|(batch)?getsecretvalue|get(accountauthorizationdetails|credentialreport))$'
      - '^(secret(get|list|backup)|keybackup|\S*/list(keys|credentials|secrets|clusteradmincredential)/action)$'
      - '^(\S*accesssecretversion|list secrets|read bitlocker key|recover device local administrator password)$'
      - '^(\S*generateaccesstoken|\S*sign(jwt|blob))$'
      - '^microsoft\.keyvault/vaults/(keys|secrets|certificates)/(read|getsecret|backup|export|recover|restore)(/action)?$'
      - '^\S*(bypass|secret|password)\w*[._](view|show|reveal)\w*$'
      - '^\S*[._](view|show|reveal)_?(secret|password)\w*$'
  condition: selection
---
title: Command run on a cloud machine
id: command-run-on-a-cloud-machine
level: medium
says: ran a command on a machine through the cloud service
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.execution, attack.t1651]
logsource: {product: wazuh-triage}
detection:
  selection:
    Operation|re:
      - '^(sendcommand|startsession|send(serialconsole)?sshpublickey|enableserialconsoleaccess)$'
      - '^(modifyinstanceattribute|\S*/runcommands?/(action|write)|\S*virtualmachines/extensions/write)$'
      - '^(\S*serialports/connect/action|\S*/runbooks/\S*write|\S*set(commoninstance)?metadata)$'
      - '^((create|get) pods/(exec|attach)|updatefunctioncode\w*|addpermission20\w+)$'
  condition: selection
---
title: Cloud data or keys destroyed
id: cloud-data-or-keys-destroyed
level: medium
says: destroyed data, backups or keys in a cloud service
next_step: Stop the account or program, and check whether patient care is affected.
tags: [attack.impact, attack.t1485, attack.t1490]
logsource: {product: wazuh-triage}
detection:
  selection:
    Operation|re:
      - '^(schedulekeydeletion|delete(bucket|dbinstance|dbcluster|backupvault|recoverypoint|filesystem|table))$'
      - '^closeaccount$'
      - '^microsoft\.(keyvault/vaults|recoveryservices/\S+|storage/storageaccounts|sql/servers\S*|compute/(snapshots|restorepointcollections))/delete$'
      - '^((secret|key|vault)purge|storage\.buckets\.delete|cloudsql\.(instances|backupruns)\.delete)$'
      - '^(\S*destroycryptokeyversion|repo\.destroy|sitedeleted)$'
      - '^(\S*/(resourcegroups|immutabilitypolicies|backuppolicies)/delete|\S*/clearlegalhold/action)$'
      - '^(deleteproject|deletebackup(plan|vaultlockconfiguration))$'
  condition: selection
---
title: Root account or impersonation used
id: root-account-or-impersonation-used
level: medium
says: used the root account or acted as somebody else
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.privilege-escalation, attack.t1078.004]
logsource: {product: wazuh-triage}
detection:
  family:
    Family: cloud
  account:
    Account: root
  event_user_session:
    Operation|re: '^user\.session\.impersonation\.\w+$'
  condition:
    - family and account
    - event_user_session
---
title: Cloud service attacked from a command line
id: cloud-service-attacked-from-a-command-line
level: medium
says: changed access or safeguards of a cloud service
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.defense-evasion, attack.t1562.008, attack.t1098]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\baws iam (create-(access-key|login-profile|user)|attach-\w+-policy|put-\w+-policy)\b'
      - '\b(guardduty delete-detector|s3api (put-bucket-(acl|policy)|delete-public-access-block))\b'
      - '\b(az role assignment create|az ad (app|sp) credential reset|add-iam-policy-binding)\b'
      - '\b(create clusterrolebinding|\w+-aadint\w+|roadrecon)\b'
      - '%start%pacu\b'
  condition: selection
---
# The rules above name operations. This one goes by the words of an operation, so it also serves vendors that they omit.
title: Access or safeguards changed in any service
id: access-or-safeguards-changed-in-any-service
level: medium
says: changed access rights or security settings
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.persistence, attack.t1098, attack.t1562]
logsource: {product: wazuh-triage}
detection:
  family:
    Family: [cloud, container]
  action:
    Action|re|expand: '\b(%create%|%change%|%remove%|enabl\w*|toggle\w*|transfer\w*)\b'
  action_2:
    Action|re:
      - '\b(admin\w*|owners?|privileges?|permissions?|roles?)\b'
      - '\b((iam|user|group|bucket|key|access|security|password|sign on|auth\w*|retention) polic(y|ies)|acl)\b'
      - '\b(credentials?|(access|api|account|ssh|deploy|signing) (keys?|tokens?)|mfa|2sv|sso|saml)\b'
      - '\b(identity provider|federat\w+|trust\w*|(allow|white|block) ?list\w*|audit\w*|logging|firewall)\b'
      - '\b(webhooks?|hook|encryption)\b'
  filter_action_get_list:
    Action|re:
      - '^(get|list|describe|head|lookup|search)\w*'
      - '\bservice linked role\b'
  filter_logon:
    Logon: 'yes'
  condition: family and action and action_2 and not filter_action_get_list and not filter_logon
---
title: Logon that avoids the usual checks
id: logon-that-avoids-the-usual-checks
level: medium
says: logged on in a way that avoids the usual checks
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.initial-access, attack.t1078.004, attack.t1528]
logsource: {product: wazuh-triage}
detection:
  parameter_mfa_unused:
    Parameters|contains: ['mfa=unused', 'flow=device code']
  filter_outcome:
    Outcome: [failure, blocked]
  event_user_authentication:
    Operation|re: '^user\.authentication\.auth_via_(idp|inbound_saml)$'
  condition:
    - parameter_mfa_unused and not filter_outcome
    - event_user_authentication and not filter_outcome
---
title: Cluster given a way in
id: cluster-given-a-way-in
level: medium
says: opened or planted something lasting in a cluster
next_step: Confirm it with the account's owner. If it was not them, undo it and end their sessions.
tags: [attack.persistence, attack.t1610, attack.t1053.007]
logsource: {product: wazuh-triage}
detection:
  family:
    Family: container
  event:
    Operation|re:
      - '^(create|patch|update) (daemonsets|cronjobs|(mutating|validating)webhookconfigurations|serviceaccounts/token|certificatesigningrequests(/approval)?|pods/(ephemeralcontainers|portforward))$'
      - '^(\w+ nodes/proxy|delete(collection)? events)$'
  account:
    Account|re: '^system:anonymous$'
  outcome:
    Outcome: success
  filter_object_healthz_livez:
    Object|re: '^/(healthz|livez|readyz|version)\b'
  condition:
    - family and event
    - family and account and outcome and not filter_object_healthz_livez
