"""Which incident an alert joins, and whether that tells anybody."""

import pytest

from tests.support import T0, WEB, pc, trifle
from tests.triage.engine.scripted import (
    CORE,
    DAY,
    HIGH,
    HOUR,
    LOW,
    Scripted,
    ScriptedScorer,
    cloud,
    portal_logon,
    remote_desktop,
    rule,
    run,
    word,
)
from triage.engine.pipeline import Pipeline
from triage.incidents.actions import Actor, Origin, act_on_alert, act_on_incident, make_urgent
from triage.incidents.life_cycle import state_of
from triage.records import Outcome
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised

MANAGER = Agent("000", "manager", "127.0.0.1")
GRAVE = alerts.file_dropped(r"C:\Windows\System32\powershell.exe", r"C:\Users\a\AppData\Local\Temp\x.ps1")


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


def test_a_second_account_reopens_a_closed_card_and_reaches_slack(posting, slack):
    site, scripted = posting(threshold=0.6), ScriptedScorer()
    site.restart(scripted)
    scripted.score = HIGH
    card = site.one(remote_desktop("helpdesk")).incident
    site.judge(card, "false_alarm")
    site.deliver()
    before = len(slack.messages)
    assert site.one(remote_desktop("intruder"), time=T0 + 600).incident == card
    site.deliver()
    assert "intruder" in str(list(slack.messages.values())[before:])


def member_added(member):
    fields = {"subjectUserName": "admin", "targetUserName": "Domain Admins", "memberName": f"CN={member},OU=Staff"}
    return alerts.windows(60159, 5, "Group changed", 4728, "group_changed", **fields)


@pytest.mark.parametrize(
    ("first", "second", "host"),
    [
        (trifle(1), trifle(2), WEB),
        (trifle(1), trifle(1), pc(1)),
        (run("net use"), run("net view"), WEB),
        (remote_desktop("helpdesk"), remote_desktop("helpdesk", "10.7.7.7"), WEB),
        (member_added("ann"), member_added("mallory"), WEB),
    ],
    ids=["kind", "host", "command", "origin", "member"],
)
@pytest.mark.parametrize("score", [HIGH, LOW])
def test_what_a_verdict_did_not_cover_reopens_the_card_or_is_listed(site, first, second, host, score):
    card = site.see(first, score=HIGH).incident
    site.judge(card, "false_alarm")
    assert not site.see(first, at=60, score=HIGH).forwarded
    other = site.see(second, host, 120, score)
    assert other.notified and other.incident == card if score == HIGH else other.outcome >= Outcome.LIST


def test_a_listed_incident_with_a_verdict_takes_in_no_other_host(site):
    line = site.see(run("net use"), pc(0)).incident
    assert site.see(run("net use"), pc(1), HOUR).incident == line
    site.judge(line, "false_alarm")
    later = site.see(run("net use"), pc(2), 2 * HOUR)
    assert (later.outcome, later.incident) == (Outcome.LIST, line + 1)


def test_protection_switched_off_on_a_core_server_notifies_after_pcs_made_it_common(tmp_path):
    site = Scripted(tmp_path, **CORE)
    on_pcs = site.daily(alerts.protection_off(), [pc(n) for n in range(8)])
    assert all(decision.notified for decision in on_pcs[::8])
    on_core = site.see(alerts.protection_off(), WEB, 7 * DAY + 60)
    assert (on_core.reason, on_core.notified) == ("protection_off", True)


def test_thirty_hosts_in_a_minute_are_a_card_and_one_notice_that_names_them(site):
    batch = site.pipeline.process([raised(alerts.protection_off(), pc(n), T0 + n) for n in range(30)])
    assert [decision.notified for decision in batch.decisions] == [True, True] + [False] * 28
    assert [notice.seq for notice in batch.notices] == list(range(2, 31))
    assert {notice.delay + notice.seq - 1 for notice in batch.notices} == {60}
    site.judge(1, "expected")
    assert site.see(alerts.protection_off(), pc(30), 40).notified


def test_after_ten_messages_further_hosts_share_one_an_hour_but_a_core_asset_does_not_wait(tmp_path):
    site = Scripted(tmp_path, **CORE)
    batch = site.pipeline.process([raised(alerts.log_cleared("ann"), pc(n), T0 + 600 * n) for n in range(22)])
    assert [number for number, decision in enumerate(batch.decisions) if decision.notified] == [*range(11), 15, 21]
    assert len(batch.notices) == 21
    (notice,) = site.pipeline.process([raised(alerts.log_cleared("ann"), WEB, T0 + 13_000)]).notices
    assert notice.delay == 0


def test_a_known_tool_on_one_more_host_each_day_is_told_every_time(site):
    tool = run("mimikatz sekurlsa::logonpasswords")
    assert all(site.see(tool, pc(day), day * DAY).notified for day in range(12))


@pytest.mark.parametrize(
    ("command", "score", "told"), [("tool work", HIGH, False), ("tool work", 0.995, True), ("whoami /all", HIGH, True)]
)
def test_a_program_with_more_than_a_high_score_against_it_is_news_on_a_further_host(site, command, score, told):
    seen = site.all([(run(command), pc(n), at) for n, at in enumerate((0, 600, 2 * HOUR))], score)
    assert [each.notified for each in seen] == [True, False, told]


def test_alerts_from_a_late_node_beside_live_ones_are_no_flood(site):
    times = [10 * DAY + 20 * n - 26 * HOUR * (n % 2) for n in range(60)]
    for body in (trifle(1), alerts.log_cleared("ann")):
        assert sum(each.notified for each in site.all([(body, WEB, at) for at in times], HIGH)) <= 3


def test_a_shared_sensor_does_not_make_two_machines_one_incident(site):
    beacon = site.see(alerts.suricata("ET MALWARE Beacon", "10.20.4.37", "203.0.113.9", 1), score=HIGH)
    noise = site.see(alerts.suricata("ET INFO Connection test", "10.20.4.40", "198.51.100.7", 3), at=60)
    assert noise.incident != beacon.incident
    assert list(site.store.incidents.get(beacon.incident).hosts) == ["10.20.4.37"]


def test_resolving_lapses_a_receipt(site):
    card = site.see(run("tool dump"), score=HIGH).incident
    assert not site.see(run("tool dump"), at=DAY, score=HIGH).notified
    site.judge(card, "resolve")
    assert site.see(run("tool dump"), at=2 * DAY, score=HIGH).notified


def test_a_verdict_for_all_hosts_expires_and_covers_no_strong_finding(site):
    tool = run("mimikatz sekurlsa::logonpasswords")
    (card,) = {each.incident for each in site.all([(trifle(1), WEB, 0), (tool, WEB, 1)], HIGH)}
    incident, lead = site.store.incidents.get(card), Actor("U1", "lead", "click")
    act_on_incident(site.store, incident, "expected", lead, T0, for_all_until=T0 + DAY)
    reasons = [site.see(body, pc(1), at, HIGH).reason for at, body in ((60, trifle(1)), (70, tool), (DAY, trifle(1)))]
    assert reasons == ["cleared", "known_tool", "high_score"]
    assert site.see(tool, WEB, DAY).reason == "cleared"


def test_the_everyday_alerts_of_a_grave_rule_share_one_listed_incident(site):
    days = site.daily(GRAVE, [pc(n) for n in range(4)], range(12))
    assert days[0].notified
    assert not any(each.notified for each in days[4:])
    further = site.all([(GRAVE, pc(n), 12 * DAY) for n in range(4, 8)])
    assert {(each.reason, each.outcome, each.incident) for each in further} == {("high_level", Outcome.LIST, 2)}


def test_a_grave_everyday_alert_notifies_when_it_is_new_to_a_core_asset(tmp_path):
    site = Scripted(tmp_path, **CORE)
    site.daily(GRAVE, [pc(n) for n in range(4)])
    assert [site.see(GRAVE, host, 8 * DAY).notified for host in (pc(9), WEB)] == [False, True]


def test_a_grave_everyday_alert_on_a_confirmed_host_goes_to_the_threats_card(site):
    site.daily(GRAVE)
    threat = site.see(trifle(1), at=7 * DAY + HOUR, score=HIGH).incident
    site.judge(threat, "threat")
    assert site.see(GRAVE, at=7 * DAY + 3 * HOUR).incident == threat


@pytest.mark.parametrize(
    ("body", "settings"),
    [
        (alerts.log_cleared("ann"), {}),
        (alerts.protection_off(), {}),
        (alerts.web_error("203.0.113.5"), {"files": {"list": "203.0.113.5\n"}, "indicators": ["list"]}),
        (run("net use"), rule("tell-me", "forward", rule_id=67027)),
    ],
    ids=["logs cleared", "protection off", "indicator", "forward rule"],
)
def test_what_is_told_every_time_is_never_recurring_or_a_quiet_repeat(tmp_path, body, settings):
    site = Scripted(tmp_path, **settings)
    for day in range(8):
        decision = site.see(body, at=day * DAY)
        assert (decision.notified, decision.incident) == (True, day + 1)
        # A verdict would excuse that very indicator on that host.
        site.judge(decision.incident, "resolve" if "indicators" in settings else "false_alarm")


@pytest.mark.parametrize("body", [run("tool dump"), GRAVE], ids=["scored", "level 15"])
def test_a_confirmed_threat_that_returns_notifies_each_time(site, body):
    site.judge(site.see(body, score=HIGH).incident, "threat")
    assert all(decision.notified for decision in site.daily(body, days=range(2, 9), score=HIGH))


def test_a_confirmed_source_is_no_repeat_of_an_earlier_card_on_another_host(site):
    probe = alerts.web_error("203.0.113.9", "/a?id=1' union select 1--")
    site.judge(site.see(probe, pc(1), score=HIGH).incident, "false_alarm")
    site.judge(site.see(alerts.web_scan("203.0.113.9"), at=2 * HOUR, score=HIGH).incident, "threat")
    again = site.see(probe, pc(1), 4 * HOUR)
    assert (again.reason, again.notified) == ("confirmed_source", True)


def test_what_was_on_a_threats_card_does_not_return_to_it_unseen(site):
    threat = site.see(run("tool dump"), score=HIGH).incident
    assert site.see(run("net view"), at=60).incident == threat
    site.judge(threat, "threat")
    site.daily(trifle(1), [pc(1)], [1, 2])
    line = site.daily(run("net view"), days=[2, 3])[-1]
    assert (line.reason, line.outcome) == ("never_routine", Outcome.LIST)
    site.judge(line.incident, "threat")
    assert site.daily(run("net view"), days=[5, 6])[-1].incident > line.incident


def test_a_finding_is_no_repeat_of_a_card_that_did_not_have_it(site):
    def intrusion(severity):
        return alerts.suricata("ET POLICY Usual", "203.0.113.1", "10.0.0.2", severity)

    site.judge(site.daily(intrusion(3), score=HIGH, days=range(3))[0].incident, "false_alarm")
    site.daily(intrusion(3), days=range(3, 6))
    grave = site.see(intrusion(1), at=6 * DAY)
    assert (grave.reason, grave.notified) == ("unblocked_ips", True)


def test_brute_force_from_another_address_is_no_repeat(site):
    guesses = [
        alerts.event(120003, 5, "Logon failed", "web accesslog authentication_failed", srcip=source, url="/in")
        for source in ("10.1.0.5", "10.1.0.6")
    ]
    site.all([(guess, WEB, 0) for guess in guesses])
    for hours, guess in zip((2, 4), guesses, strict=True):
        burst = site.all([(guess, WEB, hours * HOUR + n) for n in range(13)])
        assert [each.reason for each in burst if each.notified] == ["brute_force"]
        site.judge(burst[-1].incident, "false_alarm")


def test_news_on_a_card_is_batched_and_never_dropped(site):
    site.scorer.score = HIGH
    times = [0, 100, 400, 500, 2000]
    batch = site.pipeline.process([raised(trifle(n), WEB, T0 + at) for n, at in enumerate(times)])
    assert [each.notified for each in batch.decisions] == [True, False, True, False, True]
    assert [(notice.seq, notice.delay) for notice in batch.notices] == [(3, 500), (4, 400), (5, 0)]
    assert [step.seq for step in site.store.incidents.get(1).steps] == [1, 2, 3, 4, 5]


def test_an_attack_soon_after_a_faint_card_gets_a_notice_of_its_own(site):
    card = site.see(trifle(1, 12)).incident
    assert not site.see(trifle(2, 12), at=60).notified
    attack = site.see(run("tool dump"), at=90, score=HIGH)
    assert (attack.incident, attack.notified) == (card, True)


def test_a_strong_finding_keeps_its_step_however_many_come_after(site):
    site.all([(trifle(0), WEB, 0), (alerts.log_cleared("ann"), WEB, 1)], HIGH)
    site.all([(trifle(n), WEB, n) for n in range(2, 90)], HIGH)
    assert [step.reason for step in site.store.incidents.get(1).steps[:2]] == ["high_score", "logs_cleared"]


def test_cloud_incidents_go_by_actor_and_not_by_the_manager(site):
    calls = [("ann", "GetObject", 1), ("bob", "ListBuckets", 2), ("ann", "PutObject", 3)]
    entries = [(cloud(user, call, f"198.51.100.{n}"), MANAGER, n) for user, call, n in calls]
    assert [decision.incident for decision in site.all(entries, HIGH)] == [1, 2, 1]


def test_a_second_cloud_actor_reopens_a_closed_card(site):
    site.judge(site.see(cloud("ann", "GetObject"), MANAGER, score=HIGH).incident, "false_alarm")
    assert site.see(cloud("mallory", "GetObject"), MANAGER, 600, HIGH).notified


def test_one_source_on_twelve_hosts_is_one_card(site):
    kinds = [alerts.ssh_brute_force("203.0.113.9"), alerts.web_scan("203.0.113.9")]
    decisions = site.all([(kinds[n % 2], pc(n % 12), n) for n in range(500)], HIGH)
    assert {decision.incident for decision in decisions} == {1}
    assert (site.store.incidents.get(1).count, site.store.incidents.get(1).host_count) == (500, 12)


def test_a_rollout_is_one_card_and_a_patch_day_is_none(site):
    bodies = alerts.vulnerability("CVE-2026-1"), alerts.new_service("Agent", r"C:\\Program Files\\A\\a.exe")
    decisions = site.all([(body, pc(n), n) for n in range(1500) for body in bodies], HIGH)
    assert {decision.incident for decision in decisions} == {None, 1}
    assert sum(decision.notified for decision in decisions) == 1
    assert site.store.incidents.get(1).host_count == 1500


def test_an_incident_ends_after_thirty_quiet_minutes_or_twelve_hours(site):
    times = [0, 9000, 10800, 12601, *(12602 + 1500 * n for n in range(30))]
    incidents = [each.incident for each in site.all([(trifle(n), WEB, at) for n, at in enumerate(times)], HIGH)]
    assert incidents == [1, 2, 2, *[3] * 30, 4]


def test_a_firewalls_incidents_go_by_endpoint(site):
    attacks = [(alerts.firewall(f"203.0.113.{n}", f"10.0.0.{n}", f"Attack.{'AB'[n]}"), WEB, 0) for n in (0, 1)]
    assert [decision.incident for decision in site.all(attacks, HIGH)] == [1, 2]


def test_an_attack_from_the_warm_up_gets_its_card_when_it_comes_again(site):
    site.scorer.score = HIGH
    warm_up = Pipeline(site.config, site.store, site.site, site.scorer, tells=False, wall_clock=site.clock)
    warm_up.process([raised(run("tool dump"), WEB, T0 + day * DAY) for day in range(8)])
    assert not site.store.outbox.pending()
    site.restart()
    again = site.daily(run("tool dump"), days=[8, 9])
    assert [(each.reason, each.notified, each.incident) for each in again] == [
        ("unanswered", True, 2),
        ("unanswered", False, 2),
    ]
    assert site.store.outbox.pending()


def test_a_logon_after_failures_joins_the_card_of_the_failures(site):
    decisions = site.all([(portal_logon("203.0.113.9", n == 15), WEB, n) for n in range(16)])
    told = [(each.reason, each.incident) for each in decisions if each.notified]
    assert told[-2:] == [("brute_force", 1), ("logon_after_failures", 1)]


def test_a_missed_threat_from_its_own_host_does_not_confirm_that_address(site):
    logons = [(alerts.windows_logon("ann", WEB.ip, 3), host) for host in (WEB, pc(1))]
    last_day = site.all([(body, host, day * DAY) for day in range(8) for body, host in logons])[-2:]
    assert not last_day[0].forwarded
    act_on_alert(site.store, last_day[0], "threat", Actor("U1", "ann", "click"), T0, Origin.SEARCH)
    assert [site.see(body, host, 7 * DAY + 60).reason for body, host in logons] == ["never_routine", "routine"]


def test_an_incident_that_a_person_makes_urgent_reopens_and_stays_urgent(site):
    card = site.see(trifle(1), score=HIGH).incident
    site.judge(card, "false_alarm")
    stale = site.store.incidents.get(card)
    make_urgent(site.store, stale, Actor("U9", "bob", "click"), T0)
    # A batch that had read the incident before saves it afterwards.
    site.store.incidents.save([stale], T0)
    site.feed([raised(trifle(2), pc(1), T0 + 60)])
    incident = site.store.incidents.get(card)
    assert incident.is_urgent
    assert state_of(incident, site.store.actions.about(card), T0).is_open


def test_a_verdict_on_one_machine_behind_a_sensor_covers_no_other(tmp_path):
    site = Scripted(tmp_path, {"list": "203.0.113.9\n"}, indicators=["list"])
    first, second = (alerts.suricata("ET INFO Test", source, "203.0.113.9", 3) for source in ("10.1.0.5", "10.2.0.77"))
    site.judge(site.see(first).incident, "false_alarm")
    assert not site.see(first, at=DAY).notified
    assert all(each.notified for each in site.daily(second, days=range(2, 5)))


@pytest.mark.parametrize(("verdict", "pause"), [("threat", 2 * HOUR), ("false_alarm", 10 * DAY)])
def test_a_wave_on_many_hosts_does_not_speak_for_a_later_host(site, verdict, pause):
    site.judge(site.all([(trifle(1), pc(n), n) for n in range(12)], HIGH)[0].incident, verdict)
    assert site.see(trifle(1), pc(20), pause, HIGH).notified


def test_a_harmless_burst_does_not_speak_for_one_that_comes_weeks_later(site):
    def change(day):
        files = [alerts.file_changed(f"/srv/docs/{word(100 * day + n)}.docx") for n in range(70)]
        return [
            each for each in site.all([(file, WEB, day * DAY + n) for n, file in enumerate(files)]) if each.notified
        ]

    site.judge(change(0)[-1].incident, "false_alarm")
    assert "mass_file_change" not in [each.reason for each in change(1)]
    assert "mass_file_change" in [each.reason for each in change(20)]


def test_a_threat_on_a_listed_line_notifies_when_it_returns_or_spreads_whatever_the_rules(tmp_path):
    site, command = Scripted(tmp_path, **rule("lab", host="pc-2")), run("helper collect")
    site.judge(site.see(command, pc(1)).incident, "threat")
    site.daily(trifle(1), days=range(1, 4))
    assert [(each.reason, each.notified) for each in site.daily(command, [pc(1), pc(2)], [3])] == [
        ("never_routine", True)
    ] * 2


def test_a_hold_outlasts_the_pruning_of_idle_history(site):
    site.see(run("tool dump"), score=HIGH)
    site.clock.now += 90 * DAY
    site.daily(run("tool dump"), days=range(1, 6))
    site.store.history.merge(site.clock.now)
    assert site.store.value("SELECT min(touched) FROM history WHERE kind = 'held'") == site.clock.now


def test_a_busy_card_and_a_failed_model_are_no_floods(tmp_path):
    site = Scripted(tmp_path, **CORE)
    assert sum(each.notified for each in site.all([(trifle(n), WEB, 120 * n) for n in range(60)], HIGH)) <= 12
    site.scorer.judge = lambda *_: 1 / 0
    outage = site.all([(run("job", word(n)), pc(n), DAY + 60 * n) for n in range(40)])
    assert (sum(each.notified for each in outage), all(each.forwarded for each in outage)) == (1, True)


def test_a_day_full_of_faint_findings_is_a_dozen_messages_and_holds_up_no_attack(site):
    site.scorer.score = LOW
    batch = site.pipeline.process([raised(trifle(n, 12), pc(n), T0 + 1800 * n) for n in range(47)])
    assert sum(each.notified for each in batch.decisions) == 13
    (shared,) = {each.incident for each in batch.decisions[8:]}
    assert {notice.seq for notice in batch.notices} == set(range(10, 48))
    attack = site.see(trifle(99), pc(20), DAY - 60, HIGH)
    assert (attack.notified, attack.incident) == (True, shared + 1)


def test_a_break_in_is_one_card_without_the_typo_of_hours_ago(site):
    typo = site.see(portal_logon("10.3.0.7", succeeds=False), pc(1))
    guesses = [(portal_logon("198.51.100.7", succeeds=n == 8), pc(2), 3 * HOUR + n) for n in range(9)]
    attack = site.all(guesses[:4]) + site.all(guesses[4:], HIGH)
    assert attack[-1].reason == "logon_after_failures"
    assert {each.incident for each in attack} == {typo.incident + 1}
