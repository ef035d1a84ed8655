"""What the first release stored, from synthetic alerts. Never make these files anew: add a folder for a new format."""

import json
import re
from pathlib import Path

import pytest

from model.bundle import NETWORK, read_bundle
from model.scorer import Scorer
from tests.support import T0, Bench, cli, novel, pc, scorer, trifle, write_config
from tests.triage.audit.test_backup import PASSPHRASE
from tests.triage.learning.networks import network
from tests.triage.learning.test_learning import HOUR, forwards, link_checker
from triage.audit.restore import restore
from triage.engine.explain import Reasons
from triage.incidents.labels import labelled_incidents
from triage.learning.registry import bundle_in_force, signed
from triage.store import Store
from triage.upgrade import upgrade

FORMAT_1 = Path(__file__).with_name("format_1")


def test_an_audit_export_of_format_1_verifies():
    assert "Intact: 27 entries" in cli("audit", "verify", FORMAT_1 / "audit.jsonl")


def test_state_verdicts_rules_and_model_of_format_1_open_and_still_decide(tmp_path):
    cli("restore", FORMAT_1 / "backup", "--config", tmp_path / "config.yaml", env=PASSPHRASE)
    site = Bench(tmp_path)
    assert site.store.totals()["forwarded"] == 167
    assert [labelled.verdict for labelled in labelled_incidents(site.store)] == ["false_alarm"] * 24 + ["threat"]
    assert site.card(25).status[-1].startswith("Threat, by u1")
    site.restart(Scorer(bundle_in_force(site.config, site.store), "cpu"))
    # The rule still covers it, but hides a known tool only if it names that finding.
    covered = site.one(novel(2), pc(4), T0 + 151 * HOUR)
    assert covered.reason == "known_tool"
    assert "slack-1" in str([finding.excuse for finding in covered.findings])
    assert site.one(trifle(3), pc(3), T0 + 151 * HOUR).reason == "confirmed_host"
    assert {decision.reason for decision in site.feed(link_checker(pc(0), T0 + 168 * HOUR))} == {"low_score"}
    assert bundle_in_force(site.config, site.store).files[NETWORK] == scorer().bundle.files[NETWORK]
    scored = next(decision for decision in site.store.alerts.from_seq(0) if decision.reason == "high_score")
    assert any("reaches the threshold" in reason for reason in Reasons(site.store).of(scored.seq))


def restored(folder):
    """Not upgraded yet."""
    return Store(restore(FORMAT_1 / "backup", folder / "config.yaml", *PASSPHRASE.values()).state, durable=False)


@pytest.mark.parametrize("raw_alerts", ["all", "the last", "none"])
def test_what_verdicts_had_quietened_stays_quiet_on_a_network_that_would_forward_it(tmp_path, raw_alerts):
    store = restored(tmp_path)
    if raw_alerts != "all":
        last_lesson = [each for each in labelled_incidents(store) if each.verdict != "threat"][-2].samples[0].decision
        store.write("DELETE FROM raws WHERE last_seq < ?", last_lesson.seq if raw_alerts == "the last" else 10**9)
    site = Bench(tmp_path, model="model")
    signed(network(), site.config).save(tmp_path / "model")
    upgrade(site.config, site.store)
    assert bundle_in_force(site.config, site.store).files[NETWORK] == network().files[NETWORK]
    assert not forwards(site, link_checker(pc(0), T0 + 168 * HOUR))
    assert forwards(site, link_checker(pc(7), T0 + 170 * HOUR))


def test_bundles_of_format_1_score_and_can_be_promoted_rolled_back_and_retrained(tmp_path):
    store = restored(tmp_path)
    (promoted,) = store.models.promoted()
    base = read_bundle(store.models.files(next(name for name, *_ in store.models.all() if name != promoted)), "base")
    site = Bench(tmp_path, model="first")
    signed(base, site.config).save(tmp_path / "first")
    upgrade(site.config, site.store)
    assert bundle_in_force(site.config, site.store).manifest.format == 1
    assert not forwards(site, link_checker(pc(0), T0 + 168 * HOUR)), "its site model was trained again"
    assert "is not used" in cli("models", "promote", promoted, "--config", site.config_file)
    assert f"* {promoted}" in cli("models", "list", "--config", site.config_file)
    site.restart(Scorer(bundle_in_force(site.config, site.store), "cpu"))
    scored = site.feed(link_checker(pc(1), T0 + 174 * HOUR))[-1]
    assert (scored.circumstances.model, 0 < scored.score < 1) == (promoted, True)
    assert f"in place of {promoted}" in cli("models", "rollback", "--config", site.config_file)
    tuned = re.findall(r"Model (\w+) is", cli("retrain", "--fine-tune", "--config", site.config_file))[0]
    assert site.store.models.files(tuned)[NETWORK] != base.files[NETWORK]


def test_exported_labels_of_format_1_import_and_evaluate(tmp_path):
    labels = FORMAT_1.with_name("format_1_weeks") / "labels"
    assert "Added 4 incidents" in cli("labels", "import", labels, "--config", write_config(tmp_path))
    assert json.loads(cli("evaluate", labels, "--json"))["steps"] == 3
