"""Invented alerts of every vendor with one account in them, as each logs its guests and as it logs staff."""

from triage.scenarios.alerts import event

STAFF = "mhuber@hospital.example"


def _log(groups, **data):
    return event(1, 12, "", groups, **data)


def _windows(event_id, **details):
    system = {"eventID": str(event_id), "computer": "dc1.hospital.example"}
    return _log("windows", win={"system": system, "eventdata": details})


def _aws(**identity):
    return _log("aws", aws={"eventName": "GetObject", "userIdentity": identity})


def _microsoft(**fields):
    return _log("office365", office365={"Operation": "FileAccessed", "OrganizationId": "org-1"} | fields)


def _entra(**fields):
    return _log("azure", azure_tag="a", status={"errorCode": "0"}, **fields)


def _google(application, who, **fields):
    return _log("gworkspace", id={"applicationName": application}, name="view", actor={"email": who}, **fields)


def _gcp(log, who, **payload):
    payload = {"methodName": "storage.objects.get", "authenticationInfo": {"principalEmail": who}} | payload
    return _log("gcp", gcp={"logName": f"projects/a/logs/cloudaudit.googleapis.com%2F{log}", "protoPayload": payload})


def _okta(operation, who, **fields):
    return _log("okta", eventType=operation, actor={"alternateId": who}, outcome={"result": "SUCCESS"}, **fields)


def _fortigate(subtype, who):
    return _log("fortigate", devname="fw", logid="1", subtype=subtype, action="login", status="success", dstuser=who)


def with_an_outsider(address):
    name, _, domain = address.partition("@")
    guest = f"{name}_{domain}#EXT#@hospital.example"
    admin = {"UserId": STAFF, "UserType": "2"}
    return {
        "Entra guest": _entra(userPrincipalName=address, userType="Guest"),
        "Entra sign-in without a type": _entra(userPrincipalName=address),
        "Entra member elsewhere": _entra(
            userPrincipalName=address, userType="member", crossTenantAccessType="b2bCollaboration"
        ),
        "Entra other home": _entra(userPrincipalName=address, homeTenantId="a", resourceTenantId="b"),
        "Entra without tenants": _entra(userPrincipalName=address, homeTenantId="", resourceTenantId=""),
        "Entra invitation": _log(
            "azure",
            activityDisplayName="Add member to group",
            category="RoleManagement",
            initiatedBy={"user": {"userPrincipalName": STAFF}},
            targetResources=[{"userPrincipalName": address, "displayName": name}],
        ),
        "Microsoft 365 guest": _microsoft(UserId=guest, UserType="0"),
        "Microsoft 365 viewer": _microsoft(UserId=address, UserType="0", Workload="SharePoint"),
        "Microsoft 365 link": _microsoft(UserId=f"urn:spo:guest#{address}"),
        "Microsoft 365 logon": _microsoft(Operation="UserLoggedIn", UserId=address, UserType="0", ActorContextId="b"),
        "Microsoft 365 typo": _microsoft(
            Operation="UserLoginFailed", UserId=address, UserType="0", ActorContextId="org-1"
        ),
        "Microsoft 365 member": _microsoft(Operation="Add member to group.", ObjectId=guest, **admin),
        "Microsoft 365 share": _microsoft(Operation="SharingSet", TargetUserOrGroupName=address, **admin),
        "Microsoft 365 forward": _microsoft(
            Operation="Set-Mailbox", Parameters=[{"Name": "ForwardingSmtpAddress", "Value": address}], **admin
        ),
        "Microsoft 365 alert": _microsoft(Operation="AlertTriggered", Name="Malware", Data=f'{{"f3u":"{address}"}}'),
        "Microsoft 365 sender": _microsoft(UserId=address, UserType="0", Workload="Exchange", RecordType="13"),
        "Graph alert": _log(
            "ms-graph", **{"ms-graph": {"title": "Malware", "userStates": [{"userPrincipalName": address}]}}
        ),
        "Defender stream": _log("local", properties={"ActionType": "FileAccessed", "AccountUpn": address}),
        "AWS web identity": _aws(type="WebIdentityUser", userName=address),
        "AWS SAML user": _aws(type="SAMLUser", userName=name),
        "AWS federated user": _aws(type="FederatedUser", arn=f"arn:aws:sts::1:federated-user/{name}"),
        "AWS session": _aws(principalId=f"AROA:{address}"),
        "S3 access": _log("aws", aws={"source": "s3", "requester": f"arn:aws:sts::1:assumed-role/portal/{name}"}),
        "Security Lake": _log("amazon_security_lake", class_uid="3002", actor={"user": {"name": name}}),
        "Drive viewer": _google("drive", address, ownerDomain="hospital.example"),
        "Meet caller": _google("meet", address),
        "Workspace group": _google("admin", STAFF, parameters={"USER_EMAIL": address}),
        "Google Cloud reader": _gcp("data_access", address),
        "Google Cloud denial": _gcp("activity", address, status={"code": "7"}),
        "Google Cloud member": _gcp(
            "activity", STAFF, serviceData={"policyDelta": {"bindingDeltas": [{"member": f"user:{address}"}]}}
        ),
        "GitHub invitation": _log("github", github={"action": "org.add_member", "actor": "mhuber", "user": address}),
        "Okta customer": _okta("user.session.start", address),
        "Okta customer's name": _okta("user.session.start", name),
        "Okta target": _okta("group.user_membership.add", STAFF, target=[{"type": "User", "alternateId": name}]),
        "Duo": _log("duo", user={"name": address}, factor="push", result="success"),
        "Kubernetes": _log("local", auditID="1", verb="get", user={"username": address}),
        "FortiGate portal": _fortigate("user", name),
        "FortiGate VPN": _fortigate("vpn", address),
        "Palo Alto": _log("paloalto", type="TRAFFIC", source_user=name),
        "Check Point": _log("checkpoint", src_user_name=name),
        "Sophos": _log("sophos-fw", log_component="Firewall Authentication", user_name=name, status="Successful"),
        "SonicWall": _log("sonicwall", usr=name),
        "Cisco": _log("cisco-asa", username=address),
        "Cisco's proxy": _log("cisco-asa authentication_success", id="6-109005", username=name),
        "Cisco's Wi-Fi": _log("cisco_ios", dstuser=name),
        "Entra B2C": _entra(userPrincipalName=address, userType="member", resourceDisplayName="CPIM Service"),
        "Juniper": _log("junos", username=address),
        "OpenVPN": _log("openvpn", dstuser=address),
        "RADIUS": _log("freeradius authentication_success", dstuser=name),
        "LDAP": _log("openldap", dstuser=address),
        "sshd": _log("sshd authentication_success", dstuser=address),
        "PAM": _log("pam", dstuser=address),
        "su": _log("su authentication_failed", srcuser="mhuber", dstuser=name),
        "CrowdStrike": _log("crowdstrike", event={"DetectName": "Malware", "UserName": address}),
        "ESET": _log("eset", username=address),
        "Windows Wi-Fi": _windows(6272, subjectUserName=address),
        "Windows Wi-Fi name": _windows(6272, subjectUserName=name),
        "Windows logon": _windows(4624, targetUserName=address),
        "Windows credentials": _windows(4648, subjectUserName="mhuber", targetUserName=address),
        "Windows typed name": _windows(4648, subjectUserName="PC1$", targetUserName=name),
        "Windows lockout on the Wi-Fi": _windows(6279, subjectUserName=name),
        "Windows name typed for NTLM": _windows(8004, userName=name),
        "Windows name typed for a share": _windows(551, userName=name),
        "Windows contact": _windows(4728, subjectUserName="mhuber", memberName=f"CN={address},OU=Guests,DC=hosp"),
        "auditd": _log("audit", audit={"type": "USER_ERR", "acct": name, "res": "failed"}),
        "encrypted mail's reader": _microsoft(UserId=address, UserType="0", Workload="Exchange", RecordType="154"),
        "AWS session's name": _aws(principalId=f"AROA:{name}"),
        "Okta self-service": _okta("application.user_membership.add", address),
        "unknown vendor": _log("local", user={"email": address}),
    }


WITH_STAFF = {
    "Entra member": _entra(userPrincipalName=STAFF, userType="Member"),
    "Entra at home": _entra(userPrincipalName=STAFF, homeTenantId="a", resourceTenantId="a"),
    "Azure administrator": _log("azure", caller=STAFF, operationName={"value": "Microsoft.Compute/disks/delete"}),
    "Microsoft 365 administrator": _microsoft(UserId=STAFF, UserType="2"),
    "Microsoft 365 mailbox": _microsoft(UserId=STAFF, UserType="0", Workload="Exchange"),
    "Microsoft 365 logon": _microsoft(Operation="UserLoggedIn", UserId=STAFF, UserType="0", ActorContextId="org-1"),
    "AWS user": _aws(type="IAMUser", userName="mhuber"),
    "AWS single sign-on": _aws(type="AssumedRole", arn=f"arn:aws:sts::1:assumed-role/AWSReservedSSO_Ops_1a/{STAFF}"),
    "Workspace login": _google("login", STAFF),
    "Drive owner": _google("drive", STAFF, ownerDomain="hospital.example"),
    "Google Cloud administrator": _gcp("activity", STAFF),
    "Okta administrator": _okta("user.account.privilege.grant", STAFF),
    "Duo": _log("duo", user={"name": "mhuber"}, factor="push", result="success"),
    "FortiGate VPN": _fortigate("vpn", "mhuber"),
    "FortiGate VPN without a header": _log("fortigate authentication_success", action="tunnel-up", dstuser="mhuber"),
    "Cisco's VPN": _log("cisco-asa authentication_success", id="6-113004", username="mhuber"),
    "Cisco's console": _log("cisco_ios authentication_success")
    | {"full_log": "%SEC_LOGIN-5-LOGIN_SUCCESS: Login Success [user: mhuber] [Source: 10.0.0.9]"},
    "Exchange's command": _microsoft(UserId=STAFF, Workload="Exchange", Operation="New-InboxRule"),
    "SQL Server": _log(
        "windows authentication_success",
        win={"system": {"eventID": "18454", "channel": "Application"}, "eventdata": {"data": "mhuber, "}},
    ),
    "sshd": _log("sshd authentication_success", dstuser="mhuber"),
    "Windows logon": _windows(4624, targetUserName="mhuber"),
    "Windows logon by address": _windows(4624, targetUserName=STAFF),
    "Kerberos ticket": _windows(4769, targetUserName="mhuber@HOSP.LOCAL", status="0x0"),
}
