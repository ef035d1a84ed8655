"""Silence is no approval."""

import pytest

from tests.support import WEB, pc
from tests.triage.engine.scripted import DAY, HIGH, HOUR, Scripted, run
from triage.records import Outcome
from triage.scenarios import alerts

ATTACK, SHADOWS = run("tool dump"), run("vssadmin delete shadows /all")


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("hosts", [1, 4])
def test_an_unanswered_attack_is_never_suppressed_though_its_score_fades(site, every, hosts):
    estate = [pc(n) for n in range(hosts)]
    first = site.daily(ATTACK, estate, [0], HIGH)
    repeats = site.daily(ATTACK, estate, range(every, 30, every))
    assert {(each.reason, each.outcome, each.incident) for each in repeats} == {
        ("unanswered", Outcome.JOIN, first[0].incident)
    }


def test_an_exact_repeat_stays_on_its_card_until_it_has_been_quiet_for_thirty_days(site):
    days = site.daily(ATTACK, days=[*range(33), 64], score=HIGH)
    assert [each.incident for each in days if each.notified] == [1, 2]
    assert [each.incident for each in days] == [1] * 33 + [2]


@pytest.mark.parametrize(("body", "host"), [(SHADOWS, pc(1)), (run("vssadmin resize shadowstorage"), WEB)])
def test_another_host_or_command_is_no_repeat(site, body, host):
    site.daily(SHADOWS, score=HIGH)
    assert site.see(body, host, 8 * DAY, HIGH).notified


@pytest.mark.parametrize("verdict", ["false_alarm", "expected"])
def test_clearing_releases_a_hold_and_an_undo_restores_it(site, verdict):
    card = site.daily(ATTACK, score=HIGH)[0].incident
    site.judge(card, verdict)
    assert site.see(ATTACK, at=8 * DAY, score=HIGH).reason == "routine"
    site.judge(card, "undo")
    assert site.see(ATTACK, at=9 * DAY).reason == "unanswered"


def test_clearing_one_command_does_not_clear_its_program(site):
    cleared, other = run("net use"), run("net view")
    site.judge(site.see(cleared, score=HIGH).incident, "false_alarm")
    assert site.see(other, at=2 * HOUR, score=HIGH).notified
    later = site.all([(body, WEB, day * DAY) for day in range(1, 8) for body in (cleared, other)])
    assert [each.reason for each in later[-2:]] == ["routine", "unanswered"]


def test_a_held_command_does_not_keep_its_program_from_fading(site):
    site.see(run("net view"), score=HIGH)
    assert site.daily(run("net use"), days=range(1, 8))[-1].reason == "routine"


def test_an_attack_that_differs_a_little_each_day_does_not_hide_in_its_own_churn(site):
    attacks = [(run(f"tool dump {day}"), WEB, day * DAY) for day in range(30)]
    site.all(attacks[:4], HIGH)
    assert all(each.forwarded for each in site.all(attacks[4:]))


def test_one_verdict_releases_all_the_hosts_of_its_card(site):
    estate = [pc(n) for n in range(4)]
    service = alerts.file_dropped(r"C:\Tools\a.exe", r"C:\Data\x.dll")
    (card,) = {each.incident for each in site.daily(service, estate, [0])}
    site.judge(card, "false_alarm")
    assert {each.reason for each in site.daily(service, estate, range(1, 8))} == {"cleared"}


def test_a_confirmed_threat_that_returns_notifies_though_its_score_has_faded(site):
    site.judge(site.see(ATTACK, score=HIGH).incident, "threat")
    returned = site.daily(ATTACK, days=range(2, 9))[-1]
    assert (returned.reason, returned.notified) == ("never_routine", True)


def test_a_confirmed_threat_is_news_on_each_further_host(site):
    for day in range(8):
        spread = site.see(ATTACK, pc(day), 2 * day * DAY, HIGH)
        assert spread.notified
        site.judge(spread.incident, "threat")


def test_an_unanswered_attack_notifies_on_a_second_host_though_it_is_no_longer_new(site):
    change = alerts.file_changed("/etc/sudoers")
    assert [site.see(change, pc(n), n * 7 * HOUR).notified for n in range(2)] == [True, True]


def test_a_confirmed_threats_command_does_not_become_routine_on_another_host(tmp_path):
    site = Scripted(tmp_path)
    site.judge(site.see(run("net use"), pc(0)).incident, "threat")
    elsewhere = site.daily(run("net use"), days=range(2, 12))
    assert {each.reason for each in elsewhere} == {"never_routine"}
