from types import SimpleNamespace

from benchmarks.contributions import Contributions, excuse_rows, finding_rows
from model.training.scenarios import FALSE_ALARM, THREAT
from triage.records import Excuse, Finding, Grantor, Strength


def decided(*findings, notified=False):
    return SimpleNamespace(findings=findings, notified=notified, forwarded=any(each.weight for each in findings))


def serious(name, grantor=None):
    return Finding(name, Strength.SERIOUS, name, excuse=None if grantor is None else Excuse(grantor))


def test_a_finding_is_credited_alone_only_where_no_other_calls_for_a_person():
    network = Contributions()
    network.add(decided(serious("score"), notified=True), THREAT, "one")
    network.add(decided(serious("sigma")), THREAT, "one")
    network.add(decided(serious("sigma"), serious("score", Grantor.HISTORY), notified=True), THREAT, "two")
    network.add(decided(serious("score"), notified=True), FALSE_ALARM, "")
    network.add(decided(serious("score"), serious("sigma"), notified=True), FALSE_ALARM, "")
    assert list(finding_rows([network])) == [["score", 1, 0, 2, 1], ["sigma", 2, 1, 1, 0]]


def test_an_excuse_is_credited_with_what_it_kept_quiet_and_charged_with_threats():
    network = Contributions()
    for _ in range(3):
        network.add(decided(serious("score", Grantor.HISTORY)), FALSE_ALARM, "")
    network.add(decided(serious("score", Grantor.HISTORY)), THREAT, "one")
    network.add(decided(serious("sigma")), FALSE_ALARM, "")
    assert list(excuse_rows([network])) == [["history", "3", "3", "1", "1"], ["receipt", "-", "1", "-", "-"]]
