"""Invented alerts of products that the table does not list: their roles, their cards and their tampering."""

import pytest

from tests.rules.detections.example_alerts import tampering
from tests.wazuh_integration.raw_alerts import assert_roles, line, windows
from triage.privacy.disclosure import disclose
from wazuh_integration.parser import parse

IP = "203.0.113.7"
FAILED = {"logon": True, "outcome": "failure", "origin": IP, "actor": "ann", "shown": False}
LOGGED_ON = FAILED | {"outcome": "success"}
CONNECTION = {"src_ip": IP, "dst_ip": "10.0.0.2"}


def custom(data=None, groups="local", **top):
    return line(groups, data, rule_id="100500", **top)


def syslog(message):
    return custom(full_log=f"Mar  2 00:00:00 srv-1 app[7]: {message}")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (f"login failed for ann from {IP}", FAILED),
        (f"VPN LOGIN_FAILED : User ann - Client_ip {IP}", FAILED),
        (f"Invalid password for user 'ann' from 10.0.0.1 from {IP}.", FAILED),
        (f"login ok for ann from {IP}", LOGGED_ON),
        (f"VPN LOGIN : User ann - Client_ip {IP}", LOGGED_ON),
        (f"login attempt for ann from {IP}", {"logon": False, "origin": IP}),
        (f"password change failed for ann from {IP}", {"logon": False}),
        (f"CEF:0|A|B|1|2|Logon|3|src={IP} suser=ann act=login outcome=failure", FAILED),
        ("user=ann cmd=tar -cf a.tar /etc status=ok", {"command": "tar -cf a.tar /etc"}),
    ],
)
def test_a_line_without_a_decoder_is_read(message, expected):
    assert_roles(syslog(message), expected)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (custom({"signature": "SMB.Peeking"} | CONNECTION), {"action": "SMB.Peeking"}),
        (custom({"attack": "SMB.Peeking"}, description="Acme IPS event"), {"action": "SMB.Peeking"}),
        (custom({"attack_type": "Forceful Browsing"}, "waf"), {"action": "Forceful Browsing"}),
        (custom({"signature": "Zelda Jubwix"}), {"action": ""}),
        (custom({"finding": "Fracture"} | CONNECTION), {"action": ""}),
        (custom({"type": "LOGIN_ERROR", "username": "ann", "ipAddress": IP}), FAILED),
        (custom({"resource": {"username": "bo"}, "operator": "ann"}), {"actor": "ann"}),
        (custom({"cs-uri-stem": "/a.aspx", "cs-uri-query": "cmd=dir"}), {"object": "/a.aspx?cmd=dir"}),
        (
            custom({"malware_name": "Qak", "computer_name": "lab-1", "file_path": "file:///C:/a.dll"}),
            {"family": "antivirus", "action": "Qak", "host": "lab-1", "object": "C:/a.dll"},
        ),
        (
            windows(4738, targetUserName="bo", userAccountControl="%%2048 %%2093"),
            {"action": "Change account: trusted for delegation", "object": "bo"},
        ),
        (
            windows(4698, taskContent="<Command>cmd</Command> <Arguments>/c a &amp;gt; b</Arguments>"),
            {"command": "cmd /c a > b"},
        ),
    ],
)
def test_common_fields_fill_the_roles(raw, expected):
    assert_roles(raw, expected)


@pytest.mark.parametrize(
    ("groups", "finding", "shown"),
    [
        ("local", "Trojan:Win32/Zorbot.A", "Trojan:Win32/Zorbot.A"),
        ("local", "Trojan in Jubwix letter", "Trojan in [withheld]"),
        ("virus", "Jubwix", ""),
    ],
)
def test_a_finding_from_a_doubtful_field_names_no_patient(groups, finding, shown):
    redacted = disclose(parse(custom({"finding": finding}, f"{groups} malware")))
    assert dict(redacted.details).get("operation", "").startswith(shown)
    assert "Jubwix" not in repr(redacted)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (custom({"operation": "DisableAuditLogging"}), "protection_off"),
        (custom({"name": "Real time protection disabled"}), "protection_off"),
        (syslog("remote logging was turned off by ann"), "protection_off"),
        (syslog("the audit log has been cleared"), "logs_cleared"),
        (custom({"operation": "DisableAuditLogging", "result": "failure"}), ""),
        (custom({"name": "How to disable antivirus pop-ups"}), ""),
        (custom({"name": "Data protection for disabled persons"}), ""),
        (syslog("audit logging is not disabled"), ""),
    ],
)
def test_an_operation_or_a_message_can_tell_of_tampering(raw, expected):
    assert tampering(parse(raw)) == expected
