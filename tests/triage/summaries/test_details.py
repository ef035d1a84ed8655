from zoneinfo import ZoneInfo

import pytest

from tests.support import T0, WEB, Bench
from triage.privacy.disclosure import disclose
from triage.records import Incident, Priority, Step
from triage.scenarios import alerts
from triage.scenarios.alerts import event, raised
from triage.summaries.details import fields, timeline
from wazuh_integration.parser import parse


def incident_of(*bodies, **known):
    shown = [disclose(parse(raised(body, WEB, T0))) for body in bodies]
    steps = [Step("", "", "", n, "score", 1, Priority.SCORED, one) for n, one in enumerate(shown)]
    return Incident(1, T0, T0, host_count=1, steps=steps, **known)


def fields_of(body, **known):
    incident = incident_of(body, **known)
    return dict(fields(incident, incident.primary_step.shown))


ADDED = alerts.windows(
    1, 12, "Group changed", 4728, subjectUserName="ann", targetUserName="Ward-Admins", memberName="CN=temp7,DC=example"
)
ROLE = {"eventName": "AddUserToGroup", "eventSource": "iam.amazonaws.com", "userIdentity": {"userName": "ann"}}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (ADDED, {"Account": "ann", "Group": "Ward-Admins", "Member": "temp7"}),
        (alerts.file_changed("/etc/sudoers"), {"File": "/etc/sudoers"}),
        (alerts.sudo("ann", "/usr/bin/systemctl stop auditd"), {"Command": "/usr/bin/systemctl stop auditd"}),
        (
            event(2, 5, "VPN logon", "fortigate", devname="fw", remip="203.0.113.9", srccountry="Brazil"),
            {"Source": "203.0.113.9 (Brazil)"},
        ),
        (
            event(3, 5, "AWS", "aws", aws=ROLE | {"requestParameters": {"groupName": "Admins", "userName": "temp7"}}),
            {"Account": "ann", "Group": "Admins", "Member": "temp7"},
        ),
    ],
)
def test_a_card_shows_the_detail_that_decides(body, expected):
    assert expected.items() <= fields_of(body).items()


def test_a_guest_of_a_cloud_tenant_is_not_named():
    guest = {"Operation": "Add member to group.", "UserId": "ann@example.org", "ObjectId": "zorvek_x.org#EXT#@example"}
    assert "Member" not in fields_of(event(1, 5, "Group changed", "office365", office365=guest))


def test_a_card_names_every_account_and_target():
    scan = event(1, 5, "Scan", "ids", srcip="10.1.1.1", dstip="10.2.0.2", dstport="445")
    shown = fields_of(scan, targets=["10.2.0.2", "10.2.0.3"], accounts=["ann", "bob"])
    assert (shown["Destination"], shown["Account"]) == ("10.2.0.2 port 445, 10.2.0.3", "ann, bob")


def test_each_line_of_the_timeline_names_its_command_or_object_in_the_sites_time():
    incident = incident_of(ADDED, alerts.sudo("ann", "/bin/cat /etc/shadow"))
    first, second = timeline(incident, ZoneInfo("Europe/Vienna"))
    assert first == "01:00 ann added temp7 to the group Ward-Admins · Group changed"
    assert "/bin/cat /etc/shadow" in second


def test_a_card_says_which_port_was_opened(tmp_path):
    def listening(*ports):
        rows = "".join(f"\ntcp 0.0.0.0:{port} 0.0.0.0:* 801/sshd" for port in ports)
        return f"ossec: output: 'netstat listening ports':{rows}"

    site = Bench(tmp_path)
    logs = {"location": "netstat listening ports", "full_log": listening(22, 4444), "previous_log": listening(22)}
    card = site.card(site.one(event(533, 12, "Listened ports changed", "ossec") | logs).incident)
    assert card.evidence[0] == "Port: tcp 0.0.0.0:4444"
