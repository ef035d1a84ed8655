"""Vendors' own warnings, the parameters that decide, and the fields of cloud logs that name who did what."""

import json

import pytest

from tests.wazuh_integration.raw_alerts import assert_roles, line, roles, windows
from wazuh_integration.roles.spelling import unescaped

ANN = "ann@hospital.example"


def aws(operation="", **fields):
    return line("aws", {"aws": {"eventName": operation, "aws_account_id": "111122223333"} | fields})


def microsoft(operation, **fields):
    return line("office365", {"office365": {"Operation": operation, "UserId": ANN} | fields})


def exchange(operation, **parameters):
    return microsoft(operation, Parameters=[{"Name": name, "Value": value} for name, value in parameters.items()])


def azure(**fields):
    return line("azure", fields)


def guard_duty(severity, **fields):
    return aws(type="Discovery:Kubernetes/TorIPCaller", severity=severity, **{"service": {"detectorId": "1"}} | fields)


def policy(**statement):
    return aws("PutBucketPolicy", requestParameters={"policy": json.dumps({"Statement": [statement]})})


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            azure(
                operationName="SecretGet", identity={"claim": {"upn": ANN}}, properties={"id": "https://v/secrets/a"}
            ),
            {"actor": ANN, "action": "SecretGet", "object": "https://v/secrets/a"},
        ),
        (
            azure(operationName={"value": "Microsoft.Sql/servers/delete"}, status={"value": "Failed"}, caller=ANN),
            {"actor": ANN, "action": "Microsoft.Sql/servers/delete", "outcome": "failure"},
        ),
        (
            azure(
                operationName="Publish",
                properties={
                    "ActionType": "ProcessCreated",
                    "DeviceName": "pc7",
                    "AccountName": "ann",
                    "FileName": "net.exe",
                    "InitiatingProcessFileName": "cmd.exe",
                },
            ),
            {"action": "ProcessCreated", "host": "pc7", "actor": "ann", "program": "net.exe", "parent": "cmd.exe"},
        ),
        (
            microsoft("AlertTriggered", UserId="SecurityComplianceAlerts", Data=json.dumps({"f3u": ANN})),
            {"actor": ANN},
        ),
        (
            aws(
                userIdentity={
                    "type": "AssumedRole",
                    "arn": f"arn:aws:sts::1:assumed-role/AWSReservedSSO_Ops_1a/{ANN}",
                    "sessionContext": {"sessionIssuer": {"userName": "AWSReservedSSO_Ops_1a"}},
                }
            ),
            {"actor": ANN},
        ),
        (
            line("duo", {"eventtype": "administrator", "action": "bypass_create", "username": "Ann", "object": "bob"}),
            {"action": "bypass_create", "actor": "Ann", "object": "bob", "logon": False},
        ),
        (
            guard_duty(
                "5",
                resource={"kubernetesDetails": {"kubernetesUserDetails": {"username": "system:anonymous"}}},
                service={"action": {"kubernetesApiCallAction": {"remoteIpDetails": {"ipAddressV4": "203.0.113.9"}}}},
            ),
            {"actor": "system:anonymous", "origin": "203.0.113.9"},
        ),
        (microsoft("UserLoginFailed", ErrorNumber="50140"), {"logon": True, "outcome": "success"}),
        (azure(status={"errorCode": "50140"}), {"logon": True, "outcome": "success"}),
        (azure(status={"errorCode": "50074"}), {"logon": False}),
        (azure(status={"errorCode": "50126"}), {"logon": True, "outcome": "failure"}),
    ],
)
def test_who_did_what_is_read(raw, expected):
    assert_roles(raw, expected)


def test_exchanges_housekeeping_reads_the_same_every_day_and_an_administrators_work_does_not():
    def work(user, mailbox):
        return roles(microsoft("Set-Mailbox", UserId=user, Workload="Exchange", RecordType="1", ObjectId=mailbox))

    system = "NT AUTHORITY\\SYSTEM (Microsoft.Exchange.ServiceHost)"
    assert work(system, "a") == work(system, "b")
    assert work(system, "a")["housekeeping"]
    assert work(ANN, "a") != work(ANN, "b")


@pytest.mark.parametrize(
    ("raw", "warning"),
    [
        (azure(riskLevelDuringSignIn="high", riskEventTypes_v2=["unlikelyTravel"]), "high: unlikelyTravel"),
        (azure(riskLevelDuringSignIn="none"), ""),
        (azure(riskLevelDuringSignIn="hidden"), ""),
        (azure(riskLevelDuringSignIn="high", riskState="confirmedSafe"), ""),
        (guard_duty("8.000000"), "high: Discovery:Kubernetes/TorIPCaller"),
        (guard_duty("2"), "low: Discovery:Kubernetes/TorIPCaller"),
        (aws(finding={"Compliance": {"Status": "PASSED", "SecurityControlId": "S3.1"}}), ""),
        (microsoft("AlertTriggered", Name="Mass download", Severity="Medium"), "medium: Mass download"),
        (line("okta", {"debugContext": {"debugData": {"threatSuspected": "true"}}}), "unrated: threat suspected"),
        (line("okta", {"debugContext": {"debugData": {"threatSuspected": "false"}}}), ""),
        (line("duo", {"result": "fraud"}), "high: reported as fraudulent"),
        (line("gworkspace", {"name": "suspicious_login"}), "unrated: suspicious_login"),
        (microsoft("Set-MalwareFilterPolicy"), ""),
        (windows(1116, threat_Name="Trojan:Win32/Test", severity_Name="Severe"), "critical: Trojan:Win32/Test"),
        (line(data={"action": "login", "risk_level": "high"}), "high: risky logon"),
        (line(data={"action": "update", "risk_level": "high"}), ""),
    ],
)
def test_a_vendors_warning_has_its_severity_and_is_empty_when_all_is_well(raw, warning):
    assert roles(raw)["warning"] == warning


@pytest.mark.parametrize(
    ("raw", "parameters"),
    [
        (aws("AuthorizeSecurityGroupIngress", requestParameters={"cidrIp": "0.0.0.0/0"}), "public=true"),
        (aws("AuthorizeSecurityGroupIngress", requestParameters={"cidrIp": "10.0.0.0/8"}), ""),
        (aws("RevokeSecurityGroupIngress", requestParameters={"cidrIp": "0.0.0.0/0"}), ""),
        (policy(Effect="Allow", Principal="*"), "public=true"),
        (policy(Effect="Deny", Principal="*"), ""),
        (policy(Principal={"AWS": "arn:aws:iam::111122223333:root"}), "shared_with=111122223333"),
        (policy(Principal={"AWS": "444455556666"}), "shared_outside=true\nshared_with=444455556666"),
        (
            aws("AttachUserPolicy", requestParameters={"policyArn": "arn:aws:iam::aws:policy/AdministratorAccess"}),
            "privileged=true\npolicy=administratoraccess",
        ),
        (aws("ModifyDBInstance", requestParameters={"deletionProtection": False}), "protection=off"),
        (aws("CreateDBInstance", requestParameters={"deletionProtection": False}), ""),
        (exchange("Set-Mailbox", ForwardingSmtpAddress="smtp:x@a.net"), "forward_outside=true\nforward_to=x@a.net"),
        (exchange("New-InboxRule", ForwardTo="bob@hospital.example"), "forward_to=bob@hospital.example"),
        (exchange("Set-Mailbox", ForwardingSmtpAddress="", AuditEnabled="True"), ""),
        (microsoft("Set-AdminAuditLogConfig", Parameters='-UnifiedAuditLogIngestionEnabled "False"'), "audit=off"),
        (
            microsoft(
                "Add member to role.",
                ModifiedProperties=[{"Name": "Role.DisplayName", "NewValue": "Global Administrator", "OldValue": ""}],
            ),
            "privileged=true\nrole=global administrator",
        ),
        (line(data={"action": "update_settings", "changes": {"two_factor_required": False}}), "mfa=off"),
        (windows(7040, param2="demand start", param3="auto start"), "start_type=manual to automatic"),
    ],
)
def test_the_deciding_parameter_has_one_name_for_every_vendor(raw, parameters):
    assert roles(raw)["parameters"] == parameters


def test_a_long_list_of_recipients_does_not_push_out_the_outside_one():
    inside = [{"Name": "ForwardTo", "Value": f"a{number}@hospital.example"} for number in range(100)]
    raw = microsoft("New-InboxRule", Parameters=[*inside, {"Name": "RedirectTo", "Value": "z@a.net"}])
    assert "forward_outside=true" in roles(raw)["parameters"]
    in_one_value = ";".join([*(each["Value"] for each in inside), "z@a.net"])
    assert "forward_outside=true" in roles(exchange("New-InboxRule", ForwardTo=in_one_value))["parameters"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [(r"cmd.exe\t/c C:\\Temp\\a.bat", "cmd.exe\t/c C:\\Temp\\a.bat"), (r"\\server\temp",) * 2, (r"C:\temp\run",) * 2],
)
def test_an_escaped_tab_does_not_keep_a_command_escaped(written, meant):
    assert unescaped(written) == meant
