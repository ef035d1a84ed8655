from pathlib import Path

import pytest

from rules.sigma.shipped import shipped_detections
from tests.rules.detections.example_alerts import EXAMPLES, alert_of
from tests.wazuh_integration.raw_alerts import line
from wazuh_integration.parser import parse

RULES = {rule_id: match for rule_id, match in shipped_detections().by_id.items() if not match.sign}


def matched(example):
    return {match.id for match in shipped_detections().matches(alert_of(example))}


@pytest.mark.parametrize("rule_id", RULES)
def test_a_rule_matches_its_examples_and_not_its_near_misses(rule_id):
    hits, misses = EXAMPLES[rule_id]["matches"], EXAMPLES[rule_id]["misses"]
    assert [example for example in hits if rule_id not in matched(example)] == []
    assert [example for example in misses if rule_id in matched(example)] == []


def test_no_two_rules_share_an_id_and_no_example_is_left_over():
    assert len(shipped_detections().by_id) == len(shipped_detections().rules)
    assert EXAMPLES.keys() == RULES.keys()


def test_what_a_rule_says_fits_on_a_card():
    for match in shipped_detections().by_id.values():
        assert match.says or match.level in ("informational", "low"), match.id
        assert len(match.says.split()) <= 11, match.id
        assert len(match.next_step.split()) <= 18, match.id


def test_ordinary_work_matches_no_rule_that_notifies():
    lines = (Path(__file__).with_name("examples") / "ordinary_work.txt").read_text().splitlines()
    commands = [line for line in lines if not line.startswith("#")]
    loud = {rule_id for rule_id, match in RULES.items() if match.finding or match.level in ("high", "critical")}
    assert {command: found for command in commands if (found := matched(command) & loud)} == {}


@pytest.mark.parametrize(("port", "expected"), [("3389", True), ("443", False)])
def test_opening_an_administration_port_is_told_from_opening_a_web_port(port, expected):
    request = {"groupId": "sg-1", "cidrIp": "0.0.0.0/0", "fromPort": port}
    alert = parse(line("aws", {"aws": {"eventName": "AuthorizeSecurityGroupIngress", "requestParameters": request}}))
    found = {match.id for match in shipped_detections().matches(alert)}
    assert "resource-opened-to-everybody" in found
    assert ("administration-opened-to-everybody" in found) == expected
