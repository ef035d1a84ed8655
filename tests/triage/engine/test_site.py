"""Which rules are in force, as verdicts, approvals, files and retention change."""

import json
import sqlite3
from contextlib import closing

import msgspec
import pytest
import yaml

from rules.suppression import RuleText
from tests.rule_fixtures import (
    DC,
    added_to_domain_admins,
    enriched,
    prune_raw_alerts,
    site_with_rules,
    started,
    suppress,
)
from tests.support import T0, novel, pc
from triage.engine.site import Site
from triage.scenarios import alerts
from triage.store.database import MIGRATIONS
from triage.tuning.blocked_rules import BlockedRules

ATTACK = started("cmd /c whoami") | {"full_log": "whoami"}
ATTACK["data"]["domain"] = "bad.example"


def confirmed(tmp_path, match, exclude=()):
    """A site whose rule was written after the threat."""
    site = site_with_rules(tmp_path)
    site.judge(site.one(ATTACK, DC).incident, "threat")
    return site_with_rules(tmp_path, suppress({"rule_id": "92999"} | match, **{"except": list(exclude)}))


def approve(site, match):
    draft = site.store.tuning.propose(msgspec.convert(suppress(match), RuleText), "analyst", T0)
    site.store.tuning.move(draft.id, "proposed", "approved", T0)
    return draft.id


def deciding_rule(site, body=ATTACK):
    rules, _ = site.site.in_force(site.store)[0].consult(enriched(body))
    return rules[0].id if rules else None


@pytest.mark.parametrize(
    ("match", "exclude"),
    [
        ({"data.win.eventdata.commandLine": "cmd *"}, []),
        ({"description": "Suspicious*", "full_log": "whoami"}, []),
        ({"command": "*whoami", "family": "windows"}, []),
        ({"account": r"HOSP\\mhuber"}, []),
        ({"host": "dc-1"}, [{"command": "*backup*"}]),
        ({"host": "dc-1"}, [{"actor": "mhuber", "command": "*backup*"}]),
    ],
)
def test_a_blocked_rule_stays_blocked_when_the_raw_alerts_are_pruned(tmp_path, match, exclude):
    site = confirmed(tmp_path, match, exclude)
    assert site.site.blocked(site.store) == {"r": "incident 1"}
    prune_raw_alerts(site)
    for running_or_restarted in (site.site, Site(site.config)):
        assert "cannot be ruled out" in running_or_restarted.blocked(site.store)["r"]
        assert running_or_restarted.in_force(site.store)[0].consult(enriched(ATTACK)) == ((), None)


def test_a_rule_for_a_listed_domain_stays_blocked_too(tmp_path):
    files, rule = {"bad.txt": "bad.example\n"}, suppress({"rule_id": "92999", "indicator": "bad.example"})
    site = site_with_rules(tmp_path, files=files, indicators=["bad.txt"])
    site.judge(site.one(ATTACK, DC).incident, "threat")
    prune_raw_alerts(site)
    site = site_with_rules(tmp_path, rule, files=files, indicators=["bad.txt"])
    assert list(site.site.blocked(site.store)) == ["r"]


@pytest.mark.parametrize(
    ("match", "exclude"),
    [({"command": "*", "actor": "backup"}, []), ({"command": "*whoami"}, [{"host": "dc-1"}])],
)
def test_what_is_left_of_a_threat_can_still_rule_a_match_out(tmp_path, match, exclude):
    site = confirmed(tmp_path, match, exclude)
    prune_raw_alerts(site)
    assert not site.site.blocked(site.store)


def test_a_verdict_blocks_a_rule_and_tells_the_leads_once_and_its_undo_frees_the_rule(tmp_path):
    site = site_with_rules(tmp_path)
    first, second = (site.one(ATTACK, host, T0 + 86400 * day).incident for day, host in enumerate((DC, pc(1))))
    number, notices = approve(site, {"rule_id": "92999"}), BlockedRules(site.config, site.store, site.site)
    assert deciding_rule(site) == "slack-1"
    site.judge(first, "threat")
    site.judge(second, "threat")
    assert deciding_rule(site) is None
    owed = site.store.totals()["pending"]
    notices.report(T0)
    notices.report(T0)
    assert site.store.totals()["pending"] == owed + 1
    site.judge(first, "undo")
    assert site.site.blocked(site.store) == {"slack-1": f"incident {second}"}
    site.judge(second, "undo")
    assert deciding_rule(site) == "slack-1"
    site.store.tuning.move(number, "approved", "revoked", T0)
    assert deciding_rule(site) is None


def test_an_edit_of_the_rules_file_is_taken_up_and_checked(tmp_path):
    site = confirmed(tmp_path, {"actor": "backup"})
    approve(site, {"rule_id": "100001"})
    assert not site.site.blocked(site.store)
    rules = [suppress({"rule_id": "92999"}), suppress({"rule_id": "100002"}, "other")]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules))
    assert [change.name for _ in range(2) for change in site.site.reload()] == ["rules"]
    assert [deciding_rule(site, body) for body in (ATTACK, novel(1), novel(2))] == [None, "slack-1", "other"]


def test_a_click_is_taken_up_with_the_same_work_however_long_the_history(tmp_path):
    def work(size):
        site = site_with_rules(tmp_path / str(size))
        for n in range(size):
            site.judge(site.one(novel(n, 12), pc(n), T0 + 7200 * n).incident, "threat")
            approve(site, {"rule_id": "1", "host": f"pc-{n}"})
        incident = site.one(ATTACK, DC, T0 + 7200 * size).incident
        site.judge(incident, "threat")
        approve(site, {"rule_id": "92999"})
        steps = []
        site.store.connection.set_progress_handler(lambda: steps.append(1), 1)
        assert deciding_rule(site) is None
        return len(steps)

    assert work(30) < 1.2 * work(3)


def test_a_rule_that_the_first_release_approved_does_not_come_to_hide_what_its_account_does(tmp_path):
    rule = suppress({"rule_id": "60159", "account": "helpdesk"})
    (tmp_path / "state").mkdir()
    with closing(sqlite3.connect(tmp_path / "state/triage.db")) as first_release, first_release:
        first_release.executescript(f"{MIGRATIONS[1].read_text()}; PRAGMA user_version = 1")
        first_release.execute("INSERT INTO drafts VALUES (1, 'approved', 'analyst', 0, ?)", [json.dumps(rule)])
    site, body = site_with_rules(tmp_path), added_to_domain_admins("eve", by="helpdesk")
    assert (len(site.site.all_rules(site.store)), deciding_rule(site, body)) == (1, None)
    approve(site, rule["match"])
    assert deciding_rule(site, body) == "slack-2"


def test_a_threat_whose_actor_the_first_release_did_not_store_blocks_a_rule_for_any_actor(tmp_path):
    site = site_with_rules(tmp_path)
    site.judge(site.one(added_to_domain_admins("eve", by="helpdesk"), DC).incident, "threat")
    prune_raw_alerts(site)
    site.store.write(
        "UPDATE samples SET decision = json_set(decision, '$.habit', '', '$.alert.account', 'Domain Admins')"
    )
    site = site_with_rules(tmp_path, suppress({"rule_id": "60159", "actor": "helpdesk"}))
    assert list(site.site.blocked(site.store)) == ["r"]


def test_a_rule_with_a_former_signature_stays_blocked(tmp_path):
    site = site_with_rules(tmp_path)
    body = alerts.event(100200, 12, "Backup of volume kx-archive deleted", "custom", volume="kx-archive")
    site.judge(site.one(body, DC).incident, "threat")
    prune_raw_alerts(site)
    rules = [
        suppress({"rule_id": "100200", "signature": f"Backup of volume kx-archive {end}"}, end)
        for end in ("deleted", "made")
    ]
    site = site_with_rules(tmp_path, *rules)
    assert list(site.site.blocked(site.store)) == ["deleted"]
