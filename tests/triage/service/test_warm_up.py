import sqlite3
from contextlib import closing

from tests.support import T0, WEB, Bench, cli, novel, pc, serious, trifle, write_config
from triage.scenarios.alerts import raised
from triage.store import FILE, Store
from triage.store.database import MIGRATIONS
from triage.store.marks import WARM_UP_SEQ


def test_the_likely_attacks_are_named_and_stay_out_of_the_queue(tmp_path):
    config = write_config(tmp_path)
    lines = [raised(serious(1), pc(1), T0), raised(novel(2, 14), WEB, T0 + 3600), raised(trifle(3), pc(3), T0 + 7200)]
    said = cli("warm-up", "-", "--config", config, input=b"\n".join(lines))
    heading, gravest = said.partition("Likely attacks: ")[2].splitlines()[:2]
    assert heading.startswith("2 incidents")
    assert gravest.startswith("  URGENT Incident 2: Somebody ran Mimikatz")
    assert "/triage incident NUMBER" in said
    assert cli("incidents", "--config", config, "--json") == ""
    assert Store(tmp_path / "state").outbox.pending() == 0


def test_the_end_of_a_warm_up_is_found_in_a_state_of_the_first_format(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as old:
        entry = """INSERT INTO audit VALUES (1, '2026-03-02', 'root', 'warm-up', '{"alerts":42}', '')"""
        old.executescript(f"{MIGRATIONS[1].read_text()}; {entry}; PRAGMA user_version = 1")
    assert WARM_UP_SEQ.read(Store(tmp_path)) == 42


def test_what_scored_as_an_attack_in_a_warm_up_is_suppressed_only_once_it_is_cleared(tmp_path):
    days = [raised(novel(1), WEB, T0 + day * 86400) for day in range(12)]
    cli("warm-up", "-", "--config", write_config(tmp_path), input=b"\n".join(days[:10]))
    site = Bench(tmp_path)
    assert site.feed(days[10:11])[0].forwarded
    site.judge(1, "false_alarm")
    assert not site.feed(days[11:])[0].forwarded
