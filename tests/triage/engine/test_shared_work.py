"""Work that like alerts share, or that is left out, must change no result."""

import pytest

from foundation import history
from model.profile import Profiler
from rules.sigma.detections import Detections
from tests.rules.sigma.rule_files import compiled_rule, process
from tests.support import T0, Bench, pc, scorer
from tests.triage.engine.scripted import run
from tests.triage.engine.test_pipeline import mixed_stream, outcomes
from triage.engine.pipeline import Pipeline
from triage.scenarios.alerts import raised
from wazuh_integration.parser import parse


@pytest.mark.parametrize(
    "selection", [{"Account|startswith": "adm"}, {"account": "adm-eve"}, {"Command|fieldref|contains": "Account"}]
)
def test_a_rule_still_tells_accounts_apart_that_run_the_same_command(selection):
    rule = compiled_rule("rule", {"selection": selection, "condition": "selection"}, {"product": "wazuh-triage"})
    detections, accounts = Detections([rule]), ("anna", "ADM-eve", "bert")
    found = [detections.matches(parse(process("tool adm-eve", user=account))) for account in accounts]
    assert list(map(bool, found)) == [False, True, False]


def test_hosts_share_a_profile_unless_the_command_names_one_of_them():
    profile = Profiler(b"key").profile

    def of(command, number):
        return profile(parse(raised(run(command), pc(number), T0)))

    assert of("ping gateway", 11) is of("ping gateway", 12)
    assert of("ping pc-11", 11).details.dedup_key == of("ping pc-12", 12).details.dedup_key
    assert of("ping pc-11", 11).details.dedup_key != of("ping pc-11", 12).details.dedup_key


def test_a_pipeline_that_shows_nothing_decides_the_same(tmp_path):
    usual, bare = Bench(tmp_path / "usual"), Bench(tmp_path / "bare")
    bare.pipeline = Pipeline(bare.config, bare.store, bare.site, scorer(), shows=False, returns_fields=False)
    # The stream ends with a duplicate of an alert of an earlier batch.
    assert outcomes(bare.feed(mixed_stream(), 200)) == outcomes(usual.feed(mixed_stream()))
    assert bare.store.totals()["duplicates"] == 1
    assert all(step.shown.description for incident in usual.store.incidents.since() for step in incident.steps)


def test_saving_a_record_again_does_not_fill_the_cache_but_new_records_do(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "_CACHED_BYTES", 1000)
    site = Bench(tmp_path)
    loads = []
    load = site.store.load_history
    site.store.load_history = lambda kind, key: loads.append(kind) or load(kind, key)
    site.restart()
    for turn in range(20):
        site.one(run("net use"), pc(1), T0 + turn)
    assert "latest steps" not in loads
    for turn in range(20):
        site.one(run("net use"), pc(turn), T0 + 100 + turn)
    assert "latest steps" in loads
