import time

import pytest

from tests.slack_stand_in import ANALYST, text_of
from tests.support import WEB
from tests.triage.responses.responding import PC
from tests.wazuh_api_stand_in import report_of
from triage.incidents.own_responses import is_own_response
from triage.scenarios.alerts import raised
from wazuh_integration.parser import parse


@pytest.fixture
def desk(site):
    made = site()
    made.send(made.opened())
    made.request = made.api.passed_on[0][1]
    return made


def is_ours(desk, body, agent=WEB):
    return is_own_response(desk.store, parse(raised(body, agent, time.time())), time.time())


def test_wazuh_s_alerts_move_the_card_on_and_open_no_incident(desk):
    for command, rule, said in (("add", 651, "started on the agent, for 10 minutes"), ("delete", 652, "ended by")):
        assert desk.opened(report_of(desk.request, command, rule)) is None
        assert said in text_of(desk.shown())
    assert [entry.what for entry in desk.audit("response")][2:] == ["response started", "response undone"]
    assert not desk.later(7200)


def test_without_such_an_alert_the_sender_is_told_once_and_a_late_one_still_counts(desk):
    assert not desk.later(100)
    (notice,) = desk.later(130)
    assert all(part in text_of(notice) for part in ("not heard of", f"<@{ANALYST}>"))
    assert not desk.later(7200)
    assert is_ours(desk, report_of(desk.request))
    assert "started on the agent" in text_of(desk.shown())


def test_nothing_else_can_hide_behind_a_response(desk):
    ours = desk.request["alert"]
    assert not is_ours(desk, report_of(desk.request), PC)
    assert not is_ours(desk, report_of({"alert": ours | {"id": "wazuh-triage-0"}}))
    assert not is_ours(desk, report_of({"alert": ours | {"data": {"srcip": "10.0.0.1"}}}))
    assert not is_ours(desk, report_of(desk.request, "anything"))
    assert "not yet reported" in text_of(desk.shown())

    first = parse(raised(report_of(desk.request), WEB, time.time()))
    assert is_own_response(desk.store, first, time.time())
    assert not is_ours(desk, report_of(desk.request))
    assert is_own_response(desk.store, first, time.time())
    assert not is_ours(desk, report_of(desk.request, "delete", rule=100200, level=12))


@pytest.mark.parametrize("parameters", ["text", [], {"alert": []}, {"alert": {"id": {}}}, {"alert": {"id": "\ud7ff"}}])
def test_odd_fields_are_no_response(bench, parameters):
    body = report_of({"alert": {}})
    assert not is_ours(bench, body | {"data": body["data"] | {"parameters": parameters}})
