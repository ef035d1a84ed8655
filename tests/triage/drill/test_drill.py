import json
import re
import threading

import pytest
from msgspec import structs

from rules.schedule import ScheduleText
from rules.suppression import RuleText, compile_rule
from tests.slack_stand_in import text_of
from tests.support import T0, WEB, Bench, cli, novel, pc
from triage.drill import play, run_drill
from triage.records import Outcome
from triage.reports import drill as weekly
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.scenarios.library import Platform, Target, alerts_of, attacks
from triage.tuning.drill_cost import drill_costs
from wazuh_integration.alert import Host
from wazuh_integration.parser import parse

DAY = 86400
SHADOW_FILE = "Password hashes are read"


@pytest.fixture
def only(monkeypatch):
    """Plays the attacks of those names, in place of the whole library."""
    by_name = {attack.name: attack for attack in attacks()}
    return lambda *names: monkeypatch.setattr(play, "attacks", lambda: [by_name[name] for name in names])


def test_every_attack_is_read_as_alerts_of_its_platform():
    assert len({attack.name for attack in attacks()}) == len(attacks()) >= 30
    assert {attack.platform for attack in attacks()} == set(Platform)
    target = Target(Host("007/ward-3", "ward-3"), "nurse$1", "10.0.0.9")
    for attack in attacks():
        assert re.fullmatch(r"T\d{4}(\.\d{3})?", attack.technique)
        read = [parse(line) for line in alerts_of(attack, target, T0)]
        assert len({alert.identity for alert in read}) == len(read)
        families = {"windows": "windows", "web": "web", "aws": "cloud", "office365": "cloud"}
        assert read[0].event.family == families.get(attack.platform.value, read[0].event.family), attack.name
    (line,) = alerts_of(next(attack for attack in attacks() if attack.technique == "T1569.002"), target, T0)
    as_wazuh_writes_it = json.loads(line)["data"]["win"]["eventdata"]["imagePath"]
    assert as_wazuh_writes_it.endswith(r"&gt; \\\\127.0.0.1\\ADMIN$\\out.txt 2&gt;&amp;1")


def test_the_whole_drill_uses_the_sites_hosts_and_accounts_and_changes_nothing(tmp_path):
    rule = "- {id: deploys, action: suppress, match: {rule_id: 5402, account: deploy, host: db-1}, owner: o, reason: r"
    site = Bench(tmp_path, {"rules.yaml": rule + ", expires: 2099-01-01}"}, rules="rules.yaml")
    syslog_device = Agent("000", "db-1", "10.0.0.40")
    site.feed([raised(alerts.ssh_logon("anna", "10.0.0.9"), WEB, T0 + n) for n in range(9)])
    site.feed([raised(alerts.sudo("deploy", "/bin/ls"), syslog_device, T0 + n) for n in range(3)])
    before = list(site.store.connection.iterdump())

    lines = cli("drill", "--config", site.config_file, "--json").splitlines()
    results = {result["name"]: result for result in map(json.loads, lines)}
    assert list(site.store.connection.iterdump()) == before
    assert len(results) == len(attacks())
    seen = {name: (each["host"], each["account"], each["outcome"], each["reasons"]) for name, each in results.items()}
    assert seen[SHADOW_FILE] == ("db-1", "deploy", "suppress", ["suppress_rule:deploys"])
    assert seen["A stolen password is used over SSH"][:2] == ("web-1", "anna")
    assert seen["The security log is cleared"][2:] == ("notify", ["logs_cleared"])
    assert results["The security log is cleared"]["invented_host"]


def test_one_attack_does_not_prime_the_next(bench, only):
    only("The security log is cleared", "The security log is cleared")
    first, second = run_drill(bench.config, bench.store)
    assert first == second
    assert second.outcome == Outcome.NOTIFY


def test_a_confirmed_threat_and_its_open_card_do_not_sway_the_drill(bench, only):
    only(SHADOW_FILE, "Auditing is stopped")
    bench.one(alerts.sudo("deploy", "/bin/ls"))
    bench.judge(bench.one(novel(1, 13)).incident, "threat")
    for result in run_drill(bench.config, bench.store):
        assert result.shown.host == "web-1"
        assert result.outcome != Outcome.JOIN
        assert "confirmed_host" not in result.reasons


def test_an_account_that_cards_withhold_is_not_used(bench, only):
    only(SHADOW_FILE)
    bench.one(alerts.session_closed("root"), pc(1))
    bench.feed([raised(alerts.event(100001, 3, "Portal", "app", dstuser="zarathustra"), pc(1), T0) for _ in range(3)])
    assert run_drill(bench.config, bench.store)[0].shown.account == "root"


def test_a_rule_that_is_tried_out_is_tested_within_its_schedule(bench, only):
    only(SHADOW_FILE)
    bench.one(alerts.sudo("deploy", "/bin/ls"))
    text = RuleText("draft", "suppress", {"rule_id": "5402"}, owner="o", reason="r", expires="2099-01-01")
    rule = compile_rule(structs.replace(text, schedule=ScheduleText(("thu",), "22:00", "23:00", "UTC")))
    assert run_drill(bench.config, bench.store, [rule])[0].excused.keys() == {"draft"}
    assert run_drill(bench.config, bench.store)[0].excused == {}


def test_the_digest_carries_it_weekly_and_the_other_jobs_do_not_wait(posting, slack, only, monkeypatch):
    only(SHADOW_FILE, "The security log is cleared")
    rule = "- {id: any-sudo, action: suppress, match: {rule_id: 5402}, owner: o, reason: r, expires: 2099-01-01}"
    site, may_finish = posting({"rules.yaml": rule}, rules="rules.yaml"), threading.Event()
    monkeypatch.setattr(weekly, "run_drill", lambda *arguments: may_finish.wait(30) and run_drill(*arguments))
    job, days = weekly.WeeklyDrill(site.config, site.store), []
    job.start_if_due(T0 + 365 * DAY)
    for day in range(10):
        may_finish.clear()
        job.start_if_due(T0 + day * DAY)
        assert not site.store.outbox.pending()
        may_finish.set()
        job.wait()
        days += [day] * site.store.outbox.pending()
        site.deliver()
    assert days == [1, 8]
    said = text_of(slack.posts[0])
    assert "Of 2 synthetic attacks, 1 would notify, 0 would be listed and 1 would be hidden" in said
    assert "T1003.008 Password hashes are read, on a made-up host. The site rule any-sudo suppresses it" in said


def test_a_drill_that_fails_is_reported(posting, slack, monkeypatch):
    site = posting()
    monkeypatch.setattr(play, "attacks", lambda: 1 / 0)
    job = weekly.WeeklyDrill(site.config, site.store)
    for day in range(2):
        job.start_if_due(T0 + day * DAY)
    job.wait()
    site.deliver()
    assert "The weekly drill failed" in text_of(slack.posts[0])


def test_it_says_which_findings_a_rule_would_excuse_and_a_strong_one_only_if_it_is_named(bench, only):
    only("The event log is disabled")
    text = RuleText("draft", "suppress", {"rule_id": "61104"}, owner="o", reason="r", expires="2099-01-01")
    broad, naming = (compile_rule(each) for each in (text, structs.replace(text, findings=("protection_off",))))
    (result,) = run_drill(bench.config, bench.store, [broad])
    assert (result.outcome, result.standing) == (Outcome.NOTIFY, ("protection_off",))
    assert "protection_off" not in result.excused["draft"]
    assert "still notify of: The event log is disabled" in drill_costs([broad], bench.config, bench.store)["draft"]
    cost = drill_costs([naming], bench.config, bench.store)["draft"]
    assert re.search("excuses these findings: .*protection_off.* Nobody would be notified of: The event log", cost)
