import json

import pytest

from tests.rules.wazuh_engine import decode, deepest_rule, load
from tests.support import T0, WEB, novel
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent
from triage.webhooks.wazuh_events import page_through_wazuh, write_back
from wazuh_integration.alert import leaves

MANAGER = Agent("000", "manager", "")


def message(event, outcome=0, kind="", action="E"):
    type_code = f'<EventTypeCode codeSystemName="DCM" csd-code="{kind}"/>' * bool(kind)
    return (
        '<85>1 2026-03-02T00:00:00Z pacs app 1 IHE+RFC-3881 - <?xml version="1.0"?><AuditMessage>'
        f'<EventIdentification EventOutcomeIndicator="{outcome}" EventActionCode="{action}">'
        f'<EventID originalText="x" csd-code="{event}"/>{type_code}</EventIdentification>'
        '<ActiveParticipant UserID="archive" UserIsRequestor="false" NetworkAccessPointID="10.20.0.10"/>'
        '<ActiveParticipant NetworkAccessPointID="10.30.0.7" UserID="Musterfrau" UserIsRequestor="true"/>'
        '<ParticipantObjectIdentification ParticipantObjectID="MRN-448812">'
        "<ParticipantObjectName>Musterfrau^Erika</ParticipantObjectName>"
        "</ParticipantObjectIdentification></AuditMessage>"
    )


@pytest.mark.parametrize(
    ("line", "description"),
    [
        (message(110113, 4, "ASSOCIATION-FAILURE"), "security alert"),
        (message(110113, 0, 110131), "configuration changed"),
        (message(110113, 4, 110126), "node authentication failed"),
        (message(110114, 8, 110122), "user authentication failed"),
        (message(110114, 0, 110122), "message"),
        (message(110106, action="R"), "data exported"),
        (message(110106).replace('"', "'").replace("csd-code", "code"), "data exported"),
        (message(110105, action="D"), "study deleted"),
        (message(110103, action="R"), "message"),
    ],
    ids=range(9),
)
def test_dicom_messages_reach_their_rule_with_no_patient_field(line, description):
    fields = decode(line)
    rule = deepest_rule("wazuh-triage-dicom-rules.xml", fields)
    assert rule.findtext("description").endswith(description)
    assert rule.findtext("options") == "no_full_log"
    assert fields["srcip"] == "10.30.0.7"
    assert "Musterfrau" not in str(fields)
    assert "448812" not in str(fields)


def test_other_logs_are_left_alone_and_ids_are_in_the_custom_range():
    assert decode("sshd[1]: Failed password for AuditMessage") is None
    ids = [
        int(rule.get("id"))
        for name in ("wazuh-triage-dicom-rules.xml", "wazuh-triage-rules.xml")
        for rule in load(name).iter("rule")
    ]
    assert len(set(ids)) == len(ids)
    assert all(100_000 < number <= 120_000 for number in ids)


def test_our_events_match_our_rules_and_never_loop(bench):
    bench.judge(bench.one(alerts.web_scan("203.0.113.9")).incident, "threat")
    for _ in range(2):
        write_back(bench.store, bench.config.state)
    page_through_wazuh(bench.config.state, 3, 15)
    path, levels = bench.config.state / "wazuh-triage-events.json", []
    for line in path.read_text().splitlines():
        event = json.loads(line)
        levels.append(
            int(deepest_rule("wazuh-triage-rules.xml", dict(leaves(event)) | {"location": path}).get("level"))
        )
        returned = {"data": event, "location": str(path)}
        assert bench.one(novel(1, levels[-1]) | returned, MANAGER, T0 + 1).reason == "own_event"
        assert bench.one(novel(1, levels[-1]) | returned, WEB, T0 + 1).forwarded
    assert levels == [5, 10, 14]
