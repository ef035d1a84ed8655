"""The whole path, with the shipped network."""

import random
from functools import cache

import pytest

from tests.support import T0, WEB, Bench, novel, pc, separate_incidents, trifle
from tests.triage.engine.scripted import CORE, DAY, Scripted, cloud, portal_logon, remote_desktop, run, word
from triage.engine.runner import Runner
from triage.records import Outcome
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store.marks import Mark


@cache
def mixed_stream():
    """Eight days of noise, habits, churn and attacks, with bursts, late and future alerts, and a duplicate."""
    rng, time, lines = random.Random(0), T0, []
    everyday = [alerts.antivirus_update(), alerts.web_error("10.20.0.1"), trifle(1), run("net use")]
    attacks = [novel(1), novel(2, 13), alerts.sudo("a", "/bin/sh"), remote_desktop("ann", "203.0.113.9")]
    for n in range(700):
        time += rng.choice([0, 0.2, 5, 60, 5000])
        varied = [
            alerts.file_changed(f"/srv/scans/in/{word(n)}"),
            run(f"net {word(n % 9)}", word(n % 4)),
            portal_logon("10.7.7.7", n % 11 == 0),
            cloud(word(n % 3), "GetObject"),
            trifle(n % 40),
        ]
        body = rng.choice(rng.choices([everyday, varied, attacks], [10, 9, 1])[0])
        off = 400 * DAY if n in (400, 401) else rng.choice([0] * 30 + [-500, -2 * DAY])
        lines.append(raised(body, pc(rng.randrange(4)), time + off))
    return [*lines, lines[300]]


def outcomes(decisions):
    return [(d.alert.id, d.outcome, d.reason, d.score, d.incident, d.notified, d.features) for d in decisions]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("reference")).feed(mixed_stream())


def test_the_stream_has_something_of_everything(reference):
    assert {each.outcome for each in reference} == set(Outcome)
    assert {
        "high_score",
        "known_tool",
        "low_score",
        "routine",
        "unfamiliar",
    } <= {d.reason for d in reference}


@pytest.mark.parametrize("size", [1, 7, 300])
def test_batch_size_changes_nothing(bench, reference, size):
    assert outcomes(bench.feed(mixed_stream(), size)) == outcomes(reference)


def test_later_alerts_change_nothing(bench, reference):
    assert outcomes(bench.feed(mixed_stream()[:411])) == outcomes(reference[:411])


def test_restarts_change_nothing(tmp_path, reference):
    parts = (Bench(tmp_path).feed(mixed_stream()[start : start + 67]) for start in range(0, 701, 67))
    assert outcomes(decision for part in parts for decision in part) == outcomes(reference)


def test_a_restart_after_every_alert_changes_nothing_where_much_is_held(tmp_path):
    whole, parts = Scripted(tmp_path / "whole"), Scripted(tmp_path / "parts")
    found = {whole: [], parts: []}
    for site, decisions in found.items():
        for n, line in enumerate(mixed_stream()[:450]):
            site.scorer.score = [0.01, 0.3, 0.01, 0.5, 0.01, 0.01, 0.9][n % 7]
            decisions += site.feed([line])
            if site is parts:
                site.restart()
    assert {"unanswered"} <= {each.reason for each in found[whole]}
    assert outcomes(found[parts]) == outcomes(found[whole])


@pytest.mark.parametrize("match", ["pc-1", "10.20.0.0/16"])
def test_an_inventory_hides_nothing_that_notified(tmp_path, reference, match):
    site = Bench(tmp_path, {"assets.csv": CORE["files"]["assets.csv"].replace("web-1", match)}, assets="assets.csv")
    pairs = list(zip(reference, site.feed(mixed_stream()), strict=True))
    assert all(after.forwarded for before, after in pairs if before.notified)
    assert any(after.score > before.score for before, after in pairs)


def test_the_network_scores_a_plain_attack_high_and_a_trifle_low(bench):
    assert [bench.one(body, pc(n)).outcome for n, body in enumerate([novel(1), trifle(1)])] == [
        Outcome.NOTIFY,
        Outcome.LIST,
    ]


def test_two_alerts_that_share_an_id_are_both_kept(bench):
    assert len(bench.feed([raised(novel(n) | {"id": "1.1"}, WEB, T0) for n in (1, 2, 2)])) == 2


def test_an_alert_that_breaks_the_pipeline_is_set_aside_and_reported(bench, monkeypatch):
    parse = bench.site.parser.parse
    monkeypatch.setattr(bench.site.parser, "parse", lambda line: 1 / 0 if b"pc-3" in line else parse(line))
    Runner(lambda: bench.restart() or bench.pipeline).process(separate_incidents(8), {"follower": "end"})
    totals = bench.store.totals()
    assert (totals["forwarded"], totals["suppressed"], totals["rejected"]) == (7, 0, 1)
    assert Mark("follower", "").read(bench.store) == "end"


def test_when_the_model_fails_even_routine_notifies(tmp_path, monkeypatch):
    site = Scripted(tmp_path)
    assert site.daily(trifle(1))[-1].reason == "routine"
    monkeypatch.setattr(site.scorer, "judge", lambda *_: 1 / 0)
    decision = site.see(trifle(1), at=8 * DAY)
    assert (decision.reason, decision.notified) == ("model_failed", True)
