import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing

import pytest

from model.bundle import DEFAULT_BUNDLE, MANIFEST, load_bundle, read_bundle
from rules.suppression import RuleText
from tests.slack_stand_in import text_of
from tests.support import T0, WEB, Bench, cli, pc, separate_incidents, serious, trifle, write_config
from triage.learning.registry import promote, signed
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store import FILE
from triage.store.database import MIGRATIONS
from triage.store.private_copy import private_copy


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where temporary files go."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def from_state(config_file, lines, *options):
    out = config_file.with_name("decisions.json")
    said = cli(
        "replay", "-", "--config", config_file, "--from-state", "--decisions", out, *options, input=b"\n".join(lines)
    )
    return said, [json.loads(line) for line in out.read_text().splitlines()]


def files_in(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def approve(site, match):
    rule = RuleText("", "suppress", match, owner="o", reason="r", expires="2099-01-01")
    site.store.tuning.move(site.store.tuning.propose(rule, "U1", T0).id, "proposed", "approved", T0)


def test_it_decides_as_the_service_would_with_its_baseline_rules_and_verdicts(bench):
    def day(number):
        return [raised(alerts.event(100500, 5, "Nightly job ran", "custom"), pc(9), T0 + number * 86400)]

    bench.feed([line for number in range(12) for line in day(number)])
    bench.judge(bench.one(serious(1), WEB, T0 + 12 * 86400).incident, "threat")
    approve(bench, {"rule_id": "100002"})
    lines = [*day(12), *(raised(serious(n), agent, T0 + 12 * 86400) for n, agent in ((2, pc(2)), (3, WEB)))]
    reasons = [line["reason"] for line in from_state(bench.config_file, lines)[1]]
    assert reasons == [decision.reason for decision in bench.feed(lines)]
    assert reasons[1:] == ["suppress_rule:slack-1", "confirmed_host"]


def test_a_later_alert_joins_the_card_that_is_open_in_the_state(bench):
    bench.one(serious(1))
    said, (line,) = from_state(bench.config_file, [raised(serious(1), WEB, T0 + 60)])
    assert (line["incident"], line["notified"]) == (1, False)
    assert "0 called for an analyst" in said


def test_a_promoted_model_decides_unless_another_is_named(bench):
    shipped = load_bundle()
    manifest = json.dumps(json.loads(shipped.files[MANIFEST]) | {"threshold": 0.123}).encode()
    ours = signed(read_bundle(shipped.files | {MANIFEST: manifest}, "ours"), bench.config)
    bench.store.models.add(ours.name, ours.files, "", T0)
    promote(bench.config, bench.store, ours.name, "lead", T0, "")
    assert ours.name != shipped.name
    assert ours.name in from_state(bench.config_file, separate_incidents(1))[0]
    assert shipped.name in from_state(bench.config_file, separate_incidents(1), "--model", DEFAULT_BUNDLE)[0]


def test_only_the_rule_that_covers_a_threats_raw_field_is_blocked(bench):
    bodies = {tool: alerts.event(100700, 13, "Tool ran", "custom", tool=tool) for tool in ("dumper", "backup")}
    bench.judge(bench.one(bodies["dumper"]).incident, "threat")
    for tool in bodies:
        approve(bench, {"rule_id": "100700", "data.tool": tool})
    decisions = from_state(bench.config_file, [raised(body, pc(1), T0 + 9) for body in bodies.values()])[1]
    assert [line["verdict"] for line in decisions] == ["forward", "suppress"]


def test_alerts_that_the_state_holds_are_decided_again_and_only_they_are_covered(bench, tmp_path):
    bench.feed(lines := separate_incidents(3))
    outputs = tmp_path / "cards.txt", tmp_path / "report.html"
    said, decisions = from_state(bench.config_file, lines[1:2], "--cards", outputs[0], "--report", outputs[1])
    assert "1 forwarded in 1 incident, 0 suppressed, 0 rejected, 0 duplicates" in said
    assert [line["notified"] for line in decisions] == [True]
    for output in outputs:
        assert re.findall(r"pc-[02]\b", output.read_text()) == []
        assert "pc-1" in output.read_text()


@pytest.mark.parametrize("service", ["stopped", "killed"])
def test_no_file_of_the_state_changes_and_no_copy_is_left(tmp_path, scratch, service):
    site = Bench(tmp_path / "site")
    approve(site, {"rule_id": "100001"})
    if service == "stopped":
        site.store.close()
    shutil.copytree(site.folder, folder := tmp_path / "wie kopiert? 100%")
    before = files_in(folder / "state")
    assert (f"{FILE}-wal" in before) == (service == "killed")
    assert from_state(folder / "config.yaml", [raised(serious(1), WEB, T0)])[1][0]["reason"] == "suppress_rule:slack-1"
    assert files_in(folder / "state") == before
    with private_copy(folder / "state"):
        assert not list(scratch.iterdir())


def test_a_state_of_the_first_format_is_not_migrated(tmp_path):
    (state := tmp_path / "state").mkdir()
    with closing(sqlite3.connect(state / FILE)) as old:
        old.executescript(f"PRAGMA journal_mode = WAL; {MIGRATIONS[1].read_text()}; PRAGMA user_version = 1")
    before = files_in(state)
    assert from_state(write_config(tmp_path), separate_incidents(1))[1][0]["notified"]
    assert files_in(state) == before


def test_the_large_tables_are_left_behind(bench):
    bench.feed(separate_incidents(3))
    with private_copy(bench.config.state) as copy:
        for table in ("alerts", "raws", "outbox"):
            assert [bool(store.value(f"SELECT count(*) FROM {table}")) for store in (bench.store, copy)] == [
                True,
                False,
            ]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "holds no state yet"), (b"", "damaged"), (b"x" * 9000, "damaged")]
)
def test_a_missing_or_damaged_state_is_named(tmp_path, scratch, content, cause):
    if content is not None:
        (tmp_path / "state").mkdir()
        (tmp_path / "state" / FILE).write_bytes(content)
    said = cli("replay", "-", "--config", write_config(tmp_path), "--from-state", input=b"", fails=True)
    assert cause in said
    assert str(tmp_path / "state") in said
    assert (tmp_path / "state").exists() == (content is not None)
    assert not list(scratch.iterdir())


def test_cards_holds_every_line_that_slack_gets(posting, slack, tmp_path):
    site = posting(dashboard_url="https://wazuh.example.org")
    site.feed(lines := [raised(alerts.event(100700, 13, "A long title " * 20, "custom"), WEB, T0)])
    site.deliver()
    cli("replay", "-", "--config", site.config_file, "--cards", out := tmp_path / "cards.txt", input=lines[0])
    card, thread = out.read_text().split("├")
    # The last block of a card holds its buttons and its menu.
    for blocks, written in ((slack.posts[0]["blocks"][:-1], card), (slack.details[0]["blocks"], thread)):
        assert [line for line in text_of(blocks).splitlines() if line not in written] == []


def test_a_listed_incident_has_its_text_in_cards_and_is_not_counted_as_a_card(tmp_path):
    said = cli("replay", "-", "--cards", out := tmp_path / "cards.txt", input=raised(trifle(1), WEB, T0))
    assert "0 called for an analyst, 1 only listed" in said
    assert "Incident 1" in out.read_text()
