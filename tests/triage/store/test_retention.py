import os
import time

import pytest

from tests.full_site import full_site, rows_by_table
from tests.support import T0, WEB, novel, pc, separate_incidents, trifle
from triage.incidents.labels import labelled_incidents
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store import retention
from triage.store.draws import Draws
from triage.store.retention import RECORDS_KEPT

DAY, YEAR = 86400, 365 * 86400


def test_retention_bounds_the_disk_and_keeps_verdicts(bench):
    def logon(n):
        return raised(alerts.windows_logon(f"user{n % 50}", f"10.1.{n % 200}.7", 3), pc(n % 50), T0 + n)

    empty = bench.store.retention.used_bytes()
    bench.feed([*separate_incidents(1), *separate_incidents(1, T0 + 1), *map(logon, range(3998))], 100)
    bench.judge(1, "threat")
    assert bench.store.retention.used_bytes() - empty < 4000 * 1000
    bench.store.retention.prune(T0 + 8 * DAY, 7, 90, 1e9)
    assert bench.store.alerts.raw_line(1) is None
    assert bench.store.retention.used_bytes() - empty < 4000 * 600
    assert bench.store.alerts.get(1).forwarded

    samples = len(labelled_incidents(bench.store)[0].samples)
    bench.store.retention.prune(T0 + 200 * DAY, 7, 90, 1e9)
    assert bench.store.alerts.get(1) is None
    assert len(labelled_incidents(bench.store)[0].samples) == samples > 1
    assert bench.card(1).status[-1].startswith("Threat")
    assert bench.one(novel(1), time=time.time()).seq == 4001


def test_no_table_keeps_anything_for_good_but_what_people_decided_and_what_is_owed(tmp_path, slack):
    site = full_site(tmp_path, slack)
    store, now = site.store, site.clock()
    before = rows_by_table(store)
    assert not [table for table, rows in before.items() if not rows], "`full_site` must fill a new table too"
    store.retention.prune(now + DAY, 7, 90, 1e9)
    assert rows_by_table(store) | {"marks": []} == before | {"marks": []}

    store.history.merge(now)
    store.retention.prune(now + 200 * DAY, 7, 90, 1e9)
    after = rows_by_table(store)
    decided = {"actions", "samples", "missed_threats", "drafts", "rule_hits", "silences", "routines", "audit"}
    decided |= {"orders", "questions"}
    owed, bounded = {"outbox", "changes", "webhook_events"}, {"marks", "models", "records", "agents", "sign_ins"}
    by_incident = {"incidents", "incident_index", "incident_keys", "cards", "card_details", "webhook_states"}
    assert {table for table, rows in after.items() if rows} == decided | owed | bounded | by_incident | {
        "openings",
        "draws",
    }
    assert all(after[table] == before[table] for table in decided | owed)
    assert not [table for table in by_incident if {row[0] for row in after[table]} & {4, 5}]
    assert [row[1] for row in after["openings"]] == [1, 2, 3, 6]
    assert list(Draws(store).weights().values()) == [10]


@pytest.fixture
def crowded(bench, monkeypatch):
    """Alerts 1 and 2 open incidents, of which the second is closed. The other 998 are listed or suppressed."""
    monkeypatch.setattr(retention, "_LATEST_KEPT", 50)
    others = (raised(trifle(1) | {"full_log": os.urandom(500).hex()}, WEB, T0 + n) for n in range(998))
    bench.judge(bench.feed([*separate_incidents(2), *others], 100)[1].incident, "false_alarm")
    return bench.store


def held(store):
    return [seq for seq in range(1, 1001) if store.alerts.raw_line(seq)]


@pytest.mark.parametrize("share", [0.9, 0.7])
def test_the_size_limit_removes_the_oldest_first_and_spares_open_incidents(crowded, share):
    limit = crowded.retention.used_bytes() * share
    removed = crowded.retention.prune(T0, 7, 90, limit)
    assert limit * 0.9 < crowded.retention.used_bytes() <= limit
    left = [1, *range(removed.decisions + 2, 1001)]
    assert held(crowded) == [decision.seq for decision in crowded.alerts.from_seq(0)] == left
    assert crowded.alerts.whole(crowded.alerts.get(1)).alert.description == "Unheard-of event a"
    assert (removed.whole_alerts, removed.evidence, removed.still_over) == (removed.decisions, False, False)


def test_old_decisions_that_alone_pass_the_limit_cost_no_fresh_alert(crowded):
    crowded.write("DELETE FROM raws WHERE last_seq <= 900")
    removed = crowded.retention.limit_size(crowded.retention.used_bytes() - 50_000)
    assert (held(crowded), removed.whole_alerts) == (list(range(901, 1001)), 0)
    assert 100 < removed.decisions < 900


def test_evidence_goes_too_if_nothing_else_is_left(crowded):
    removed = crowded.retention.limit_size(1000)
    assert (held(crowded), removed.evidence, removed.still_over) == ([], True, True)
    assert [decision.seq for decision in crowded.alerts.from_seq(0)] == list(range(951, 1001))


@pytest.mark.parametrize("size", [3000, 30_000])
def test_an_alert_within_wazuhs_size_limit_is_kept_whole_though_it_comes_alone(bench, size):
    line = raised(alerts.sudo("eve", f"/bin/echo {os.urandom(size // 2).hex()} && curl evil.invalid"), WEB, T0)
    (decision,) = bench.feed([line])
    assert bench.store.alerts.raw_line(decision.seq) == line.strip()
    assert bench.store.alerts.whole(bench.store.alerts.get(decision.seq)).alert.event == decision.alert.event


def test_rules_and_hosts_go_with_their_last_alert(bench):
    bench.feed([raised(novel(n), pc(n), T0) for n in range(50)])
    bench.clock.now += 100 * DAY
    bench.one(novel(1), pc(1), T0 + 1)
    RECORDS_KEPT.write(bench.store, 1)
    bench.store.retention.prune(bench.clock.now, 7, 90, 1e9)
    assert bench.store.value("SELECT count(*) FROM records") == 3
    assert bench.store.alerts.get(bench.one(novel(2), pc(2), T0 + 2).seq).alert.host.name == "pc-2"


@pytest.mark.parametrize("error", [YEAR, -YEAR, -6.99 * DAY, -89.99 * DAY, -99.99 * DAY])
def test_what_was_stored_under_a_wrong_clock_is_kept_for_the_usual_time(bench, error):
    store = bench.store
    for first, offset in ((0, 0), (3, error), (6, 60)):
        bench.clock.now = T0 + offset
        bench.feed([*separate_incidents(3, first=first), b"not an alert"])
        store.history.merge(bench.clock.now)

    def rows():
        tables = "alerts", "raws", "incidents", "rejected", "history"
        return [store.value(f"SELECT count(*) FROM {table}") for table in tables]

    before = rows()
    store.write("DELETE FROM outbox")
    for days in (0.001, 6):
        store.retention.prune(T0 + days * DAY, 7, 90, 1e9)
        assert rows() == before
    assert (store.alerts.first_seq_since(T0), store.alerts.first_seq_since(T0 + 1)) == (1, 7)
    store.retention.prune(T0 + 8 * DAY, 7, 90, 1e9)
    assert rows() == [before[0], 0, *before[2:]]
    store.retention.prune(T0 + 101 * DAY, 7, 90, 1e9)
    assert rows() == [0] * 5
