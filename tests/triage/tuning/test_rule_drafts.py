import random
import time

import msgspec
import pytest

from rules.suppression import RuleText, compile_rule
from tests.rule_fixtures import (
    DC,
    added_to_domain_admins,
    enriched,
    prune_raw_alerts,
    site_with_rules,
    started,
    suppress,
)
from tests.support import T0, Bench, cli, novel, pc
from triage.scenarios import alerts
from triage.tuning import backtest
from triage.tuning.rule_drafts import as_yaml, draft_for, narrowest_match

NAMED = "cmd /c type C:\\\\Scans\\\\Quirinella_Oxborough.txt"


def rule_of(match):
    return compile_rule(msgspec.convert(suppress(match), RuleText), "key")


def drafted(*bodies, hosts=None):
    pairs = zip(bodies, hosts or [DC] * len(bodies), strict=True)
    return narrowest_match([enriched(*pair).alert for pair in pairs], "key")


def test_a_draft_for_domain_admins_hides_nobody_elses_addition():
    cases = [("ann", "helpdesk"), ("eve", "helpdesk"), ("ann", "intruder")]
    bodies = [added_to_domain_admins(*case) for case in cases]
    match, notes = drafted(*bodies)
    assert (match["actor"], match["object"]) == ("helpdesk", "Domain Admins")
    assert [rule_of(match).covers(enriched(body)) for body in bodies] == [True, False, False]
    assert "It leaves out 2 similar alerts" in notes[0]


@pytest.mark.parametrize(
    ("key", "make"),
    [
        ("command", lambda name: started(f"cmd /c type C:\\\\Scans\\\\{name}.txt")),
        ("object", lambda name: alerts.file_changed(f"/srv/scans/{name}.dcm")),
        ("object", lambda name: alerts.web_error("10.0.0.5", f"/patients/{name}")),
        ("service", lambda name: alerts.new_service(f"Export for {name}", "C:\\\\Windows\\\\a.exe")),
        ("actor", lambda name: alerts.event(100300, 5, "Portal logon", "portal", srcuser=name)),
    ],
)
def test_a_withheld_value_is_not_named_and_the_draft_is_no_wider_for_it(key, make):
    match, notes = drafted(make("Quirinella Oxborough"))
    assert "oxborough" not in as_yaml(match).lower()
    assert list(match[key]) == ["hash"]
    assert "`hash`" in notes[-1]
    covered = [rule_of(match).covers(enriched(make(name))) for name in ("Quirinella Oxborough", "Tobiah Wendlebury")]
    assert covered == [True, False]


def test_a_draft_says_what_it_leaves_open():
    service = alerts.new_service("BackupAgent", "C:\\\\Program Files\\\\Backup\\\\agent.exe")
    match, notes = drafted(*[service] * 6, hosts=[pc(n) for n in range(6)])
    assert "host_id" not in match
    assert "It covers all hosts, as the alerts had 6." in notes


def test_nothing_is_drafted_from_an_alert_whose_command_is_no_longer_known(bench):
    long = bench.one(started(f"cmd /c {random.Random(0).randbytes(4000).hex()}"), DC)
    old = bench.one(started("cmd /c dir"), pc(1), T0 + 86400)
    assert draft_for(bench.store, bench.site, long.incident, long.seq, long.seq)
    assert draft_for(bench.store, bench.site, old.incident, old.seq, old.seq)
    prune_raw_alerts(bench)
    assert draft_for(bench.store, bench.site, old.incident, old.seq, old.seq) is None


def test_a_back_test_counts_findings_and_what_it_cannot_check(bench):
    bench.one(started("cmd /c dir"), DC)
    prune_raw_alerts(bench)
    for body in (started("cmd /c dir"), started("cmd /c whoami"), novel(1)):
        bench.one(body, DC, T0 + 60)
    tested = backtest.test_on_history(rule_of({"rule_id": "92999", "command": "*dir"}), bench.site, bench.store)
    assert (tested.matched, tested.unchecked) == (1, 1)
    assert "high_level:" in tested.lines()[-1].partition("it would excuse findings that call for a person.")[2]


def test_a_back_test_says_which_strong_findings_a_rule_excuses_and_which_stand(bench):
    for body in (alerts.log_cleared("ann"), alerts.protection_off()):
        bench.one(body, DC)
    text = msgspec.structs.replace(rule_of({"host": DC.name}).text, findings=("logs_cleared",))
    tested = backtest.test_on_history(compile_rule(text), bench.site, bench.store)
    assert ("logs_cleared" in tested.excused, dict(tested.standing)) == (True, {"protection_off": 1})
    assert tested.lines()[-1].endswith("which stand: protection_off (1).")


def test_a_back_test_tells_apart_two_hosts_of_one_name(bench):
    for agent in (pc(1), pc(1), pc(2)._replace(name="pc-1")):
        bench.one(started("cmd /c dir"), agent)
    tested = backtest.test_on_history(rule_of({"rule_id": "92999"}), bench.site, bench.store)
    assert "Hosts: pc-1 (2), pc-1 (1)" in tested.lines()


def cleared_three_times(folder, body):
    """On three hosts. Repeats on one host would share an incident."""
    site, start = site_with_rules(folder), time.time() - 12 * 86400
    for n in range(3):
        site.judge(site.one(body, pc(n), start + n * 4 * 86400).incident, "false_alarm")
    return site


def test_a_suggested_rule_with_a_hash_works_in_the_sites_file_and_is_not_suggested_again(tmp_path):
    site = cleared_three_times(tmp_path, started(NAMED))
    suggested = cli("rules", "suggest", "--config", site.config_file)
    assert "Oxborough" not in suggested
    (tmp_path / "rules.yaml").write_text(suggested)
    assert "1 rule, no mistakes" in cli("rules", "check", tmp_path / "rules.yaml")
    site = Bench(tmp_path, rules="rules.yaml")
    cases = [(NAMED, pc(0)), (NAMED, pc(3)), ("cmd /c whoami", pc(0))]
    assert [site.one(started(line), host, time.time()).forwarded for line, host in cases] == [False, True, True]
    assert cli("rules", "suggest", "--config", site.config_file).startswith("# Nothing was cleared")


@pytest.mark.parametrize(("state", "suggests"), [("proposed", False), ("approved", False), ("declined", True)])
def test_suggest_does_not_repeat_a_rule_from_slack_that_is_written_differently(tmp_path, state, suggests):
    site = cleared_three_times(tmp_path, started("cmd /c dir"))
    rule = msgspec.convert(suppress({"rule_id": ["92999"], "host": "pc-*"}), RuleText)
    site.store.tuning.move(site.store.tuning.propose(rule, "analyst", T0).id, "proposed", state, T0)
    assert ("action: suppress" in cli("rules", "suggest", "--config", site.config_file)) == suggests


def test_suggest_leaves_out_what_was_once_a_threat(tmp_path):
    site = cleared_three_times(tmp_path, started("cmd /c dir"))
    site.judge(site.one(started("cmd /c dir"), DC, time.time()).incident, "threat")
    assert cli("rules", "suggest", "--config", site.config_file).startswith("# Nothing was cleared")


def test_an_asterisk_in_an_alert_is_no_wildcard():
    match, _ = drafted(alerts.suricata("ET POLICY Odd *thing*", "10.0.0.5", "10.0.0.1"))
    others = [("ET POLICY Odd *thing*", "10.0.0.5"), ("ET POLICY Odd other thing", "10.0.0.5")]
    assert [rule_of(match).covers(enriched(alerts.suricata(*case, "10.0.0.1"))) for case in others] == [True, False]


def test_an_alert_that_was_cut_for_storage_is_drafted_from_if_its_roles_are_whole(bench):
    body = started("cmd /c dir")
    body["data"]["win"]["system"]["message"] = random.Random(0).randbytes(4000).hex()
    decision = bench.one(body, DC)
    draft = draft_for(bench.store, bench.site, decision.incident, decision.seq, decision.seq)
    assert rule_of(draft.drafted.match).covers(enriched(body))
    assert draft.drafted.match["command"] == "cmd /c dir"
