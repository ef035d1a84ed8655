"""Rules find their fields in the alerts of each log source, and only there."""

import json

import pytest

from rules.sigma.compiled import LogSource
from rules.sigma.detections import Detections
from rules.sigma.log_sources import known_as
from tests.rules.sigma.rule_files import SYSMON, compiled_rule, is_match
from tests.wazuh_integration.raw_alerts import line, windows
from wazuh_integration.parser import parse

DEFENDER = "Microsoft-Windows-Windows Defender/Operational"
STARTED = windows(
    4688,
    newProcessName=r"C:\Windows\a.exe",
    parentProcessName=r"C:\b.exe",
    commandLine="a.exe > x",
    subjectUserSid="S-1-5-18",
    subjectUserName="PC$",
    subjectDomainName="HOSP",
    subjectLogonId="0x3e7",
    targetLogonId="0x0",
    mandatoryLabel="S-1-16-16384",
)
CLEARED = {"system": {"eventID": "104", "channel": "System", "providerName": "Log"}, "logFileCleared": {"channel": "A"}}
AUDIT = line(
    "audit",
    {
        "audit": {
            "type": "SYSCALL",
            "exe": "/usr/bin/cat",
            "command": "cat",
            "execve": {"a0": "cat", "a1": "6D792066696C65"},
        }
    },
    full_log='type=SYSCALL msg=audit(1.1:2): SYSCALL=execve type=EXECVE msg=audit(1.1:2): a0="cat" '
    'type=PATH msg=audit(1.1:2): item=0 name="/bin/cat" inode=1 '
    'type=PATH msg=audit(1.1:2): item=1 name="/lib/ld" inode=2',
    decoder={"name": "auditd"},
)
SUDO = line("syslog sudo", {"srcuser": "ann", "dstuser": "root", "command": "/bin/cat /x"}, decoder={"name": "sudo"})
WEB = line(
    "web accesslog",
    {"protocol": "GET", "id": "200", "url": "/a?b=c", "srcip": "192.0.2.1"},
    full_log='192.0.2.1 - - [1/Apr/2026:00:00:01 +0000] "GET /a?b=c HTTP/1.1" 200 5 "http://r/" "Scanner/1"',
    decoder={"name": "web-accesslog"},
)
FILE_ADDED = {"path": "/etc/cron.d/x", "event": "added", "audit": {"process": {"name": "/bin/sh"}}}
CASES = {
    "windows/process_creation/": (
        STARTED,
        {"Image": r"C:\Windows\a.exe", "ParentImage": r"C:\b.exe", "CommandLine": "a.exe > x"}
        | {"User": r"NT AUTHORITY\SYSTEM", "IntegrityLevel": "System", "LogonId": "0x3e7"},
    ),
    "windows//security": (windows(4720, targetUserName="eve"), {"EventID": "4720", "TargetUserName": "eve"}),
    "windows//system": (line("windows", {"win": CLEARED}), {"Channel": "A", "Provider_Name": "Log"}),
    "windows/registry_delete/": (windows(12, SYSMON, eventType="DeleteKey", targetObject="K"), {"TargetObject": "K"}),
    "windows/ps_script/": (
        windows(4104, "Microsoft-Windows-PowerShell/Operational", scriptBlockText='echo "a"'),
        {"ScriptBlockText": 'echo "a"'},
    ),
    "windows//windefend": (windows(5007, DEFENDER, new_Value="off"), {"NewValue": "off"}),
    "/antivirus/": (windows(1116, DEFENDER, threat_Name="Tool:X", path="p"), {"Signature": "Tool:X", "Filename": "p"}),
    "linux//auditd": (
        AUDIT,
        {"type": "EXECVE", "a1": "my file", "name": "/lib/ld", "SYSCALL": "execve", "comm": "cat"},
    ),
    "linux/process_creation/": (SUDO, {"Image": "/bin/cat", "CommandLine": "/bin/cat /x", "User": "root"}),
    "linux//sshd": (
        line("syslog sshd", full_log="sshd[1]: odd", predecoder={"program_name": "sshd"}, decoder={"name": "sshd"}),
        ["odd"],
    ),
    "linux/file_event/": (line("syscheck syscheck_file", syscheck=FILE_ADDED), {"TargetFilename": "/etc/cron.d/x"}),
    "/webserver/": (
        WEB,
        {"cs-method": "GET", "sc-status": "200", "cs-uri-query": "/a?b=c", "cs-user-agent": "Scanner/1"}
        | {"cs-referer": "http://r/"},
    ),
    "/proxy/": (
        line(
            "squid", {"url": "http://h.example/a.exe?q"}, full_log="1 2 a TCP_MISS/200 5 GET http://h.example/a.exe?q"
        ),
        {"cs-host": "h.example", "c-uri-extension": "exe", "c-uri-query": "q", "cs-method": "GET"},
    ),
    "aws//cloudtrail": (
        line(
            "amazon", {"aws": {"eventSource": "s3", "userIdentity": {"type": "Root"}, "requestParameters": {"a": True}}}
        ),
        {"eventSource": "s3", "userIdentity.type": "Root", "requestParameters.a": "true"},
    ),
    "m365//audit": (
        line(
            "office365",
            {"office365": {"Operation": "Op", "ExtendedProperties": [{"Name": "RequestType", "Value": "v"}]}},
        ),
        {"Operation": "Op", "RequestType": "v"},
    ),
    "azure//activitylogs": (
        line("azure", {"azure_tag": "t", "operationName": {"value": "Microsoft.Sql/servers/delete"}}),
        {"operationName": "MICROSOFT.SQL/SERVERS/DELETE"},
    ),
    "azure//auditlogs": (
        line(
            "azure",
            {"azure_tag": "t", "properties": {"activityDisplayName": "Add", "targetResources": [{"type": "User"}]}},
        ),
        {"properties.message": "Add", "targetResources.type": "User"},
    ),
    "azure//signinlogs": (
        line("azure", {"azure_tag": "t", "userPrincipalName": "ann", "status": {"errorCode": "0"}}),
        {"ResultType": "0", "Status": "Success"},
    ),
    "gcp//gcp.audit": (
        line("gcp", {"gcp": {"protopayload": {"serviceName": "s", "methodName": "storage.buckets.delete"}}}),
        {"gcp.audit.method_name": "storage.buckets.delete"},
    ),
    "gcp//google_workspace.admin": (
        line("custom", {"id": {"applicationName": "admin"}, "actor": {}, "kind": "k", "events": [{"name": "GRANT"}]}),
        {"eventService": "admin.googleapis.com", "eventName": "GRANT"},
    ),
    "zeek//rdp": (
        line(
            "custom", {"ts": "1", "uid": "C1", "id": {"orig_h": "192.0.2.1"}}, location="/opt/zeek/logs/current/rdp.log"
        ),
        {"id.orig_h|cidr": "192.0.2.0/24"},
    ),
    "github//audit": (line("github", {"github": {"action": "repo.destroy"}}), {"action": "repo.destroy"}),
    "okta//okta": (
        line("custom", {"eventType": "e", "published": "p", "target": [{"displayName": "a"}, {"displayName": "b"}]}),
        {"eventtype": "e", "target.displayName": "b"},
    ),
    "kubernetes/application/audit": (
        line("custom", {"auditID": "1", "verb": "create", "objectRef": {"apiGroup": "batch"}}),
        {"verb": "create", "apiGroup": "batch"},
    ),
}


def log_source(name):
    return dict(zip(("product", "category", "service"), name.split("/"), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_rule_finds_its_fields(name):
    alert, selection = CASES[name]
    assert is_match(selection, alert, log_source(name))


def test_a_rule_sees_only_the_alerts_of_its_log_source():
    always = {"s": {"NoSuchField": None}, "condition": "s"}
    detections = Detections([compiled_rule(name, always, log_source(name)) for name in CASES])
    also = {
        "windows/process_creation/": {"windows//security"},
        "/antivirus/": {"windows//windefend"},
        "linux//auditd": {"linux/process_creation/"},
    }
    for name, (alert, _) in CASES.items():
        assert {match.title for match in detections.matches(parse(alert))} == {name, *also.get(name, ())}


def test_a_file_whose_writer_is_unknown_meets_no_rule_that_would_have_excused_the_writer():
    alert = json.loads(CASES["linux/file_event/"][0])
    del alert["syscheck"]["audit"]
    assert not is_match({"TargetFilename": "*"}, json.dumps(alert).encode(), log_source("linux/file_event/"))


def test_a_log_source_is_known_by_its_category_but_not_by_its_product_alone():
    assert known_as(LogSource("windows", "dns_query", "sysmon")) == LogSource("windows", "dns_query")
    assert known_as(LogSource("apache", "webserver")) == LogSource(category="webserver")
    assert known_as(LogSource("windows", service="unheard-of")) is None
    assert known_as(LogSource("macos", "process_creation")) is None
