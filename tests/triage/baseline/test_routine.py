"""What becomes routine, and what an intruder cannot hide behind it. Every alert here scores low."""

import pytest

from tests.support import WEB, pc, trifle
from tests.triage.engine.scripted import CORE, DAY, HIGH, HOUR, Scripted, remote_desktop, rule, run, word
from triage.scenarios import alerts

ESTATE = [pc(n) for n in range(4)]
PROGRAMS = r"C:\Windows\System32\svchost.exe", r"C:\Windows\Tools\svchost.exe"


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


def test_three_earlier_days_make_routine(site):
    site.daily(trifle(2), days=range(3))
    assert [each.reason for each in site.daily(trifle(1), days=range(3, 8))] == ["unfamiliar"] * 3 + ["routine"] * 2


def test_neither_count_nor_spread_nor_midnight_earns_a_day(site):
    decisions = site.all([(trifle(1), pc(n % 50), 0.9 * DAY + n * 400) for n in range(540)])
    assert all(decision.forwarded for decision in decisions)


def test_one_hosts_routine_stays_there_and_that_of_three_holds_everywhere(site):
    hosts = [(trifle(1), pc(0)), *((trifle(2), host) for host in ESTATE)]
    site.all([(body, host, day * DAY) for day in range(6) for body, host in hosts])
    assert [site.see(trifle(n), pc(20 + n), 6 * DAY).reason for n in (1, 2)] == ["unfamiliar", "routine"]


def test_many_hosts_on_one_day_vouch_as_one(site):
    site.daily(trifle(1), ESTATE, [0])
    site.daily(trifle(1), ESTATE[:1], range(1, 6))
    assert site.see(trifle(1), pc(9), 6 * DAY).reason == "unfamiliar"


@pytest.mark.parametrize(
    "new",
    [run("net use", "intruder"), run("net view"), run("other use")],
    ids=["account", "command", "program"],
)
def test_a_new_detail_of_a_routine_rule_is_forwarded(site, new):
    assert not site.daily(run("net use"), ESTATE)[-1].forwarded
    assert site.see(new, pc(0), 8 * DAY).forwarded


def test_a_new_program_is_forwarded_where_the_log_has_no_command_line(site):
    usual, new = (alerts.windows(67027, 3, "A process was created.", 4688, newProcessName=name) for name in PROGRAMS)
    assert not site.daily(usual)[-1].forwarded
    assert site.see(new, at=8 * DAY).forwarded


def test_a_new_account_is_forwarded_in_what_the_network_knows_as_noise(site):
    assert {each.reason for each in site.daily(alerts.session_opened("ann"))} == {"low_score"}
    assert site.see(alerts.session_opened("intruder"), at=8 * DAY).forwarded


def test_a_new_value_in_an_unknown_vendors_stable_field_is_forwarded(site):
    site.all([(trifle(1, finding="diff", job_id=word(day)), WEB, day * DAY) for day in range(8)])
    later = [site.see(trifle(1, finding=name, job_id="other"), at=8 * DAY) for name in ("diff", "rootkit")]
    assert [each.forwarded for each in later] == [False, True]


@pytest.mark.parametrize(("hosts", "reason"), [(3, "unfamiliar"), (5, "routine")])
def test_a_remote_logon_to_a_new_host_is_routine_only_for_an_account_that_roams(site, hosts, reason):
    assert site.daily(remote_desktop("admin"), [pc(n) for n in range(hosts)])[-1].reason == "routine"
    assert site.see(remote_desktop("admin"), pc(9), 8 * DAY).reason == reason
    assert site.see(remote_desktop("admin", "10.1.0.6"), pc(0), 8 * DAY + 60).forwarded


def test_staff_may_visit_a_console_where_that_is_common_but_not_a_share_or_as_a_stranger(site):
    for day in range(9):
        for n in range(12):
            logons = [(alerts.windows_logon(f"user{n}"), pc(n))]
            logons += [(alerts.windows_logon(f"user{n}", pc(n).ip, 3), pc(40 + n % 4))]
            logons += [(alerts.windows_logon(f"user{n}"), pc(20 + day))] * (n == day)
            site.all([(body, host, day * DAY + 3000 * n) for body, host in logons])
    cases = [("user11",), ("stranger",), ("user11", pc(11).ip, 3)]
    decisions = site.all([(alerts.windows_logon(*case), pc(n), 9 * DAY) for n, case in enumerate(cases)])
    assert [each.forwarded for each in decisions] == [False, True, True]


def test_a_core_asset_needs_its_own_days(tmp_path):
    site = Scripted(tmp_path, **CORE)
    site.daily(trifle(1), ESTATE)
    assert [each.forwarded for each in site.daily(trifle(1), days=range(8, 12))] == [True, True, True, False]


def test_routine_ends_at_a_flood_on_one_host_or_over_many(site):
    site.daily(trifle(1), ESTATE)
    on_one = site.all([(trifle(1), pc(0), 8 * DAY + n) for n in range(30)])
    on_many = site.all([(trifle(1), pc(10 + n), 9 * DAY + n) for n in range(40)])
    assert [(flood[0].reason, flood[-1].reason) for flood in (on_one, on_many)] == [("routine", "unusual_rate")] * 2
    assert site.all([(trifle(1), pc(0), 10 * DAY + n) for n in range(30)])[-1].reason == "unusual_rate"


def test_routine_lapses_after_45_days_unseen(site):
    site.daily(trifle(1))
    site.daily(trifle(2), days=range(8, 56))
    assert site.see(trifle(1), at=56 * DAY).reason == "unfamiliar"


def test_nothing_becomes_routine_behind_a_site_rule(tmp_path):
    site = Scripted(tmp_path, **rule("lab", host=[host.name for host in ESTATE], rule_id=110001))
    assert {each.reason for each in site.daily(trifle(1), ESTATE)} == {"suppress_rule:lab"}
    assert site.see(trifle(1), pc(9), 8 * DAY).reason == "unfamiliar"


def changes(folders, days=range(8), each_day=4):
    names = [(day, f"{folder}/{word(100 * day + n)}") for day in days for folder in folders for n in range(each_day)]
    return [(alerts.file_changed(name), WEB, day * DAY + HOUR) for day, name in names]


def test_a_churning_field_falls_back_on_its_folder(site):
    site.all(changes(["/srv/scans/in"]))
    later = [site.see(alerts.file_changed(path), at=8 * DAY) for path in ("/srv/scans/in/new", "/srv/app/lib/new")]
    assert [each.forwarded for each in later] == [False, True]


@pytest.mark.parametrize("path", ["/etc/sudoers", "/etc/shadow"])
def test_a_sensitive_object_notifies_among_churn(site, path):
    assert site.all(changes(["/etc"]))[-1].reason == "routine"
    change = site.see(alerts.file_changed(path), at=8 * DAY)
    assert (change.reason, change.notified) == ("sensitive_object", True)


def test_what_was_a_threat_never_becomes_routine_on_that_host(site):
    site.judge(site.see(trifle(1), score=HIGH).incident, "threat")
    assert all(each.forwarded for each in site.daily(trifle(1), days=range(1, 12)))


def test_the_stored_history_holds_no_plain_value_but_the_accounts_of_staff(site):
    bodies = [
        run("viewer Pellworth.dcm", "quennell"),
        alerts.file_changed("/srv/Pellworth/scan.pdf"),
        remote_desktop("quennell", "203.0.113.77"),
        *[alerts.ssh_brute_force("203.0.113.77")] * 13,
        *[alerts.ssh_brute_force("10.77.77.77")] * 13,
        trifle(1, patient="Pellworth"),
    ]
    site.all([(body, WEB, day * DAY) for day in range(5) for body in bodies], HIGH)
    site.store.history.merge(0)
    rows = site.store.run("SELECT kind, key, record FROM history").fetchall()
    assert {"baseline", "held", "incident link", "failed logons"} <= {kind for kind, _, _ in rows}
    values = "pellworth", "quennell", "203.0.113", "10.77.77", "viewer", "guest"
    plain = [(kind, key) for kind, key, record in rows if any(value in f"{key} {record}".lower() for value in values)]
    assert plain == [("known", "account quennell")], "its logon has shown it to be staff's, so cards name it too"
