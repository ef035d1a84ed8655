"""What notifies although the network scores it low, each beside its nearest case that does not."""

import pytest

from tests.support import WEB, pc, trifle
from tests.triage.engine.scripted import DAY, HIGH, Scripted, cloud, remote_desktop, run, word
from triage.records import Outcome
from triage.scenarios import alerts


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


def told(decision):
    return decision.reason if decision.notified else decision.outcome


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (alerts.file_changed("/etc/sudoers"), "sensitive_object"),
        (run("mimikatz sekurlsa::logonpasswords"), "known_tool"),
        (run("net localgroup administrators eve /add"), "attack_sign"),
        (run("net use"), Outcome.LIST),
        (trifle(1, action="suspicious_activity"), "vendor_warning"),
        (remote_desktop("ann", "203.0.113.9"), "remote_from_outside"),
        (remote_desktop("ann", "10.1.0.5"), Outcome.LIST),
        (alerts.event(120006, 3, "Trojan found", "custom"), "new_rule"),
        (alerts.event(120007, 7, "Something odd", "custom"), "new_rule"),
        (alerts.event(120008, 6, "Something odd", "custom"), Outcome.LIST),
    ],
)
def test_on_a_blank_history(site, body, expected):
    assert told(site.see(body)) == expected


def test_a_rule_is_new_only_for_its_first_alerts(site):
    odd = alerts.event(120007, 7, "Something odd", "custom")
    reasons = [each.reason for each in site.all([(odd, pc(n), n) for n in range(10)])]
    assert (reasons[0], reasons[-1]) == ("new_rule", "unanswered")


@pytest.mark.parametrize(
    ("usual", "new", "expected"),
    [
        (alerts.file_changed("/srv/app/a"), alerts.file_changed("/srv/app/b"), "stable_field"),
        (trifle(1, finding="diff"), trifle(1, finding="other"), "stable_field"),
        (run("net use"), run("net use", "intruder"), "stable_field"),
        (run("net use"), run("net time"), Outcome.LIST),
        (alerts.windows_logon("ann", "10.1.0.5", 3), alerts.windows_logon("ann", "203.0.113.9", 3), "stable_field"),
        (alerts.windows_logon("ann", "10.1.0.5", 3), alerts.windows_logon("ann", "10.7.7.7", 3), Outcome.LIST),
        (remote_desktop("ann", "10.1.0.5"), remote_desktop("ann", "10.1.0.77"), "stable_field"),
        (cloud("ann", "GetObject"), cloud("ann", "ListBuckets"), "stable_field"),
        (alerts.file_dropped("update.exe", "a.tmp"), alerts.file_dropped("viewer.exe", "a.tmp"), "new_behaviour"),
    ],
    ids=["file", "unknown field", "account", "command", "outside", "inside", "remote desktop", "operation", "program"],
)
def test_a_new_value_in_a_stable_field(site, usual, new, expected):
    site.daily(usual, days=range(10))
    assert told(site.see(new, at=10 * DAY)) == expected


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        ("A component had an error", {}, Outcome.LIST),
        ("A component had an error", {"subjectUserName": "ann"}, "stable_field"),
        ("A component's setting was changed after an error", {}, "stable_field"),
    ],
)
def test_a_new_name_in_one_of_windows_own_error_reports_is_only_listed(site, text, more, expected):
    usual, new = (alerts.windows(61900, 5, text, 9001, component=name, **more) for name in ("fax", "audio"))
    site.daily(usual, days=range(10))
    assert told(site.see(new, at=10 * DAY)) == expected


def test_a_field_that_changes_every_few_days_is_not_stable(site):
    site.all([(alerts.file_changed(f"/srv/app/{word(day // 3)}"), WEB, day * DAY) for day in range(10)])
    assert told(site.see(alerts.file_changed("/srv/app/new"), at=10 * DAY)) == Outcome.LIST


def test_a_burst_notifies_once_and_only_if_it_is_hostile_or_moves_data(site):
    probe = alerts.event(120009, 3, "Closed door tried", "custom", ["Reconnaissance"])
    export = alerts.event(120010, 3, "Report exported", "custom")
    for host, (body, expected) in enumerate([(probe, ["burst"]), (export, ["burst"]), (trifle(1), [])]):
        decisions = site.all([(body, pc(host), n) for n in range(40)])
        assert [each.reason for each in decisions if each.notified] == expected


def test_what_notified_as_a_surprise_is_held(site):
    assert site.daily(alerts.file_changed("/etc/sudoers"), days=range(10))[-1].reason == "unanswered"


@pytest.mark.parametrize(
    ("account", "source", "expected"),
    [("dora", "10.1.0.9", Outcome.LIST), ("dora", "10.7.7.7", "stable_field"), ("admin", "10.1.0.9", "stable_field")],
    ids=["colleague", "unknown network", "built-in account"],
)
def test_a_new_colleague_calls_nobody(site, account, source, expected):
    staff = [alerts.windows_logon(name, "10.1.0.5", 3) for name in ("ann", "bob", "cyd")]
    site.all([(logon, WEB, day * DAY + n) for day in range(12) for n, logon in enumerate(staff)])
    assert told(site.see(alerts.windows_logon(account, source, 3), at=12 * DAY)) == expected


def test_daily_probes_from_the_internet_fade_to_the_list_but_a_scan_notifies(site):
    def probe(number, source="203.0.113.{}"):
        return alerts.web_error(source.format(number % 250), f"/{word(number)}")

    days = [site.all([(probe(5 * day + n), WEB, day * DAY + 9000 * n) for n in range(5)], HIGH) for day in range(8)]
    assert [sum(each.notified for each in day) for day in days] == [1] + [0] * 7
    assert days[-1][-1].outcome is Outcome.LIST
    assert any(each.notified for each in site.all([(probe(99), WEB, 8 * DAY + n) for n in range(40)], HIGH))
    assert site.see(probe(7, "10.7.7.{}"), pc(1), 9 * DAY, HIGH).notified
