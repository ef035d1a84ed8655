"""What release 0.2.0 stored opens whole, and decides its next day as it should."""

from collections import Counter

import pytest
import yaml

from model.bundle import load_bundle
from model.scorer import Scorer
from tests.support import Bench, Clock, cli
from tests.triage import second_release as old
from triage.learning.registry import bundle_in_force
from triage.records import Kind
from triage.upgrade import upgrade


def upgraded(config_file):
    site = Bench(config_file.parent, clock=Clock(old.END), **yaml.safe_load(config_file.read_text()))
    upgrade(site.config, site.store)
    site.restart(Scorer(bundle_in_force(site.config, site.store), "cpu"))
    return site


def restored(folder):
    cli("restore", old.FORMAT_8 / "backup", "--config", folder / "config.yaml", env=old.PASSPHRASE)
    return folder / "config.yaml"


@pytest.mark.parametrize("opened", [old.unpack, restored])
def test_the_state_and_its_backup_open_whole_and_decide_the_next_day(tmp_path, opened):
    site = upgraded(opened(tmp_path))
    store = site.store
    totals = store.totals()
    assert totals | {"pending": old.TOTALS["pending"]} == old.TOTALS
    owed = {number for (number,) in store.run("SELECT incident FROM outbox")}
    assert owed >= set(old.CARDS_OWED)
    assert len(list(store.alerts.from_seq(0))) == 412
    assert all(site.card(number) for number in range(1, 48))
    kinds = Counter(kind for (kind,) in store.run("SELECT kind FROM actions"))
    assert kinds == {"false_alarm": 26, "expected": 2, "threat": 3}
    assert [(draft.rule.id, draft.state) for draft in store.tuning.drafts()] == [
        ("slack-1", "approved"),
        ("slack-2", "approved"),
    ]
    assert [each.shown.host for each in store.tuning.earned() if each.rejected] == ["files"]
    assert store.value("SELECT count(*) FROM silences WHERE ends > ?", old.END) == 1
    assert store.models.files(old.PROMOTED)
    assert len(list(store.audit.entries())) >= 40
    assert (site.config.state / "spool/1.json").read_text().count("Badge printer") == 1

    expected = old.next_day()
    decided = site.feed([each.line for each in expected])
    assert [(each.what, decision.forwarded) for each, decision in zip(expected, decided, strict=True)] == [
        # A rule now hides tampering only if it names that finding.
        (each.what, each.forwarded or "tampering, hidden by the broad" in each.what)
        for each in expected
    ]


def test_a_bundle_of_format_2_with_a_site_model_scores(tmp_path):
    old.unpack(tmp_path)
    bundle = load_bundle(tmp_path / "bundle")
    assert (bundle.name, bundle.manifest.format) == (old.PROMOTED, 2)
    site = Bench(tmp_path / "another site")
    site.restart(Scorer(bundle, "cpu"))
    expected = old.next_day()
    scores = {each.what: site.feed([each.line])[0].score for each in expected}
    assert scores["confirmed as a threat"] > bundle.manifest.threshold > scores["routine: a weekly job"]


def test_the_upgrade_names_the_rule_that_it_narrows_and_repeats_no_card(tmp_path):
    site = upgraded(old.unpack(tmp_path))
    owed = " ".join(body for (body,) in site.store.run("SELECT body FROM outbox WHERE kind = 'message'"))
    assert "The rule slack-2 has hidden such alerts" in owed
    assert "`findings: [logs_cleared]`" in owed
    assert "The rule slack-1 has hidden" not in owed
    held = [each.line for each in old.next_day() if each.what == "held: its card was never answered"]
    assert {decision.incident for decision in site.feed(held) if decision.findings[0].kind < Kind.KNOWN_BAD} <= set(
        old.UNANSWERED
    )
