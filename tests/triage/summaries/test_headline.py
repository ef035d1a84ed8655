import pytest
from msgspec import structs

from tests.desk import finding, made_incident, with_step
from tests.support import T0, WEB
from triage.privacy.disclosure import disclose
from triage.records import Kind, Strength
from triage.scenarios import alerts
from triage.scenarios.alerts import event, raised
from triage.summaries.evidence import evidence
from triage.summaries.findings import next_step
from triage.summaries.headline import deed_in, different_steps, headline, sentence, title
from wazuh_integration.parser import parse


def shown(body):
    return disclose(parse(raised(body, WEB, T0)))


def windows(event_id, description="Something was logged.", level=3, **fields):
    return alerts.windows(1, level, description, event_id, **fields)


def aws(name, **more):
    call = {"eventName": name, "eventSource": "iam.amazonaws.com", "userIdentity": {"userName": "ann"}}
    return event(3, 3, "AWS Cloudtrail", "amazon aws aws_cloudtrail", aws=call | more)


SHADOWS = windows(
    4688,
    "A process was created.",
    subjectUserName="ann",
    newProcessName="C:\\Windows\\System32\\vssadmin.exe",
    parentProcessName="C:\\Windows\\System32\\cmd.exe",
    commandLine="C:\\Windows\\System32\\vssadmin.exe delete shadows /all",
)
SHELL = {"user": "ann", "image": "C:\\Windows\\System32\\cmd.exe", "commandLine": "cmd.exe"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SHADOWS, "ann ran vssadmin delete shadows on web-1"),
        (windows(1, "Office started a shell", 12, **SHELL), "ann ran cmd.exe on web-1: Office started a shell"),
        (windows(4720, subjectUserName="ann", targetUserName="temp7"), "ann created the account temp7 on web-1"),
        (
            windows(4728, subjectUserName="ann", targetUserName="Domain Admins", memberName="CN=temp7,DC=example"),
            "ann added temp7 to the group Domain Admins on web-1",
        ),
        (
            windows(
                10, sourceImage="C:\\Windows\\System32\\rundll32.exe", targetImage="C:\\Windows\\System32\\lsass.exe"
            ),
            "rundll32.exe accessed the process lsass.exe on web-1",
        ),
        (alerts.ssh_logon("deploy", "203.0.113.9"), "deploy logged on to web-1 from 203.0.113.9"),
        (alerts.file_changed("/etc/sudoers"), "The file /etc/sudoers was changed on web-1"),
        (aws("CreateAccessKey", requestParameters={"userName": "temp7"}), "ann created an access key for temp7 in "),
        (aws("DeleteDBSnapshot", errorCode="AccessDenied"), "ann failed to delete a DB snapshot in "),
        (
            aws("AttachUserPolicy", requestParameters={"policyArn": "arn:aws:iam::aws:policy/AdministratorAccess"}),
            "ann attached a privileged user policy in ",
        ),
        (aws("RunInstances"), "ann started instances in "),
        (aws("CreateUser", userIdentity={"type": "WebIdentityUser", "userName": "zed"}), "Somebody created a user in "),
        (
            event(510, 7, "Host-based anomaly.", "rootcheck", title="Trojaned version of file detected."),
            "Trojaned version of file detected on web-1",
        ),
        (
            event(2, 6, "IDS event.", "ids", signature="ET MALWARE Cobalt Strike Beacon Observed"),
            "ET MALWARE Cobalt Strike Beacon Observed on web-1",
        ),
        (event(2, 9, "Task Scheduler: ", "tasks"), "Task Scheduler on web-1"),
        (aws("LeaveOrganization"), "ann called LeaveOrganization in "),
        (event(2, 9, "Door forced open.", "doors", srcip="10.9.0.1"), "Door forced open on web-1 from 10.9.0.1"),
    ],
)
def test_the_roles_say_who_did_what_and_where(body, expected):
    said = sentence(shown(body), ())
    assert said.startswith(expected) if expected.endswith(" ") else said == expected


def test_the_evidence_is_the_parent_and_command_and_repeats_nothing_of_the_headline():
    assert evidence(shown(SHADOWS)) == ["cmd.exe > vssadmin.exe delete shadows /all"]
    changed = shown(alerts.file_changed("/etc/sudoers"))
    assert "File: /etc/sudoers" in evidence(changed)
    assert "File: /etc/sudoers" not in evidence(changed, sentence(changed, ()))
    assert not evidence(structs.replace(changed, object="[withheld]\\[withheld]", details=()))


RUBEUS = finding("known_tool", Strength.STRONG, says="ran Rubeus, a ticket thief", next_step="Isolate it.", rule_id="1")


def test_the_headline_follows_the_strongest_finding_and_not_the_level_or_the_first_alert():
    incident = made_incident(1, "pc-1", account="ann", description="User login success")
    assert (title(incident), next_step(incident)) == ("User login success on pc-1 as ann", "")
    with_step(incident, finding("high_level"), description="Noise", level=15)
    with_step(incident, RUBEUS, host="pc-2", level=3)
    with_step(incident, finding("high_score"), description="Later noise")
    assert (title(incident), next_step(incident)) == ("ann ran Rubeus, a ticket thief, on pc-2", "Isolate it.")
    with_step(incident, RUBEUS, host="pc-3")
    assert title(incident).endswith("on pc-3 and 1 other host")


def test_a_logon_that_succeeds_heads_the_failures_before_it():
    incident = made_incident(1, "vpn", account="ann", source="203.0.113.9")
    with_step(incident, finding("password_spray", kind=Kind.BURST), logon=True, outcome="failure")
    with_step(incident, finding("logon_after_failures", kind=Kind.BURST), logon=True, outcome="success")
    assert title(incident) == "ann logged on to vpn from 203.0.113.9 after many failures"


def test_a_sensors_alert_is_about_the_machine_that_sent_the_traffic():
    incident = made_incident(1, "ids-1", source="10.2.0.7", description="Beacon", hosts={"a": "10.2.0.7"})
    assert title(incident) == "Beacon on 10.2.0.7"


def test_a_line_that_rests_on_a_rule_of_others_names_the_rule_and_its_author():
    incident = made_incident(1, "pc-1")
    with_step(incident, finding("sigma", subject="Odd Copy", rule_id="2", author="A. Writer"), description="Copied")
    assert title(incident) == "Copied on pc-1: Odd Copy"
    assert headline(incident) == 'Incident 1: Copied on pc-1, 2 alerts. Sigma rule "Odd Copy" by A. Writer'


def test_a_step_of_an_older_release_is_phrased_from_its_reason():
    incident = made_incident(1, "pc-1", account="root", source="203.0.113.9")
    incident.steps[0].reason = "brute_force"
    assert title(incident) == "Many logons as root failed on pc-1 from 203.0.113.9"
    assert next_step(incident).startswith("Block the source")


def test_a_new_credential_comes_right_after_the_headline_however_much_else_was_done():
    incident = made_incident(1, "AWS", account="ann")
    for action in ("AttachRolePolicy", "DetachRolePolicy", "CreateBucket", "CreateAccessKey", "DeleteAccessKey"):
        with_step(incident, finding("high_score"), family="cloud", action=action)
    deeds = [deed_in(step).what for step in different_steps(incident)]
    assert deeds[:3] == ["attached a role policy", "created an access key", "detached a role policy"]


@pytest.mark.parametrize(
    ("action", "target", "expected"),
    [
        ("CreateUser", "temp7", "created the user temp7"),
        ("Delete application password for user.", "bob", "deleted an application password for the user bob"),
        ("Add member to role.", "bob", "added a member to a role for bob"),
        ("Remove members from group.", "", "removed members from a group"),
        ("Disable Strong Authentication.", "ann", "disabled strong authentication for their own account"),
        ("AuthorizeSecurityGroupIngress", "", "authorized security group ingress"),
    ],
)
def test_a_clouds_operation_is_a_sentence(action, target, expected):
    incident = made_incident(1, "Azure", account="ann")
    with_step(incident, finding("high_score"), family="cloud", action=action, object=target)
    assert title(incident) == f"ann {expected} in Azure"


@pytest.mark.parametrize("middle", ["-a b " * 30, "[withheld].Add(1);" * 30, "x" * 300 + " "])
def test_a_long_command_keeps_its_start_and_its_end(middle):
    end = "[withheld].DownloadData([withheld])|IEX"
    (line,) = evidence(structs.replace(shown(SHADOWS), command=f"powershell -nop {middle}{end}"))
    assert line.startswith("cmd.exe > powershell -nop") and line.endswith(end) and "… " in line
    assert len(line) <= 200 and len(line.split()) <= 20 and line.count("[") == line.count("[withheld]")


@pytest.mark.parametrize(("account", "asks"), [("ann", True), ("PC-1$", False), ("SYSTEM", False)])
def test_only_a_person_is_asked_about_a_program(account, asks):
    incident = made_incident(1, "pc-1", account=account)
    with_step(incident, finding("high_score"), action="1", program="tool.exe")
    assert next_step(incident).startswith("Ask the account's owner") == asks


def test_a_detectors_words_are_not_said_again_as_evidence():
    found = shown(event(510, 7, "Host-based anomaly.", "rootcheck", title="Rootkit detected by the file '/dev/x'."))
    assert not [line for line in evidence(found, sentence(found, ())) if "Rootkit" in line]
