"""A large synthetic state, made cheaply: some alerts are decided, and their rows are copied to other hosts and days."""

import time
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import structs

from foundation.history import DAY
from tests.support import Bench
from triage.scenarios.hospital import hospital_stream
from triage.store import Store
from triage.store.marks import LAST_INCIDENT, LAST_SEQ
from triage.store.raw_words import ALERTS_A_STRETCH, RawWords
from wazuh_integration.alert import Host
from wazuh_integration.sources.files import read_lines

HOSTS, DAYS = 5000, 90
_DECIDED, _IN_A_ROW, _FIRST_CLONE = 16 * ALERTS_A_STRETCH, 8, 1_000_000


def copied_site(folder: Path, alerts: int, raw_days: float, source: Path | None = None) -> Bench:
    """It ends now. A copy's whole alerts still name the original hosts. A folder that has a state is used as it is."""
    site = Bench(folder, clock=time.time)
    if LAST_SEQ.read(site.store):
        return site
    lines = read_lines([source]) if source else (each.line for each in hospital_stream())
    decided = len(site.feed(islice(lines, _DECIDED)))
    store, copies = site.store, -(-alerts // decided)
    step_s, start = DAYS * DAY / (copies * decided), time.time() - DAYS * DAY
    for _ in RawWords(store).collect():
        pass
    with store.transaction():
        clones = _clone_hosts(store)
        incidents, last_incident = list(store.incidents.since()), LAST_INCIDENT.read(store)
        store.write("UPDATE alerts SET ms = round((?1 + seq * ?2) * 1000), received = ?1 + seq * ?2", start, step_s)
        for copy in range(1, copies):
            shift, clone = copy * decided, f"(seq / {_IN_A_ROW} * 31 + {copy * 17}) % {clones}"
            changes = {
                "seq": f"seq + {shift}",
                "ms": f"ms + {round(shift * step_s * 1000)}",
                "received": f"received + {round(shift * step_s)}",
                "host": f"{_FIRST_CLONE} + host * {clones} + {clone}",
                "account": f"CASE WHEN account = '' THEN '' ELSE account || '-' || ({clone}) END",
                "incident": f"incident + {copy * last_incident}",
            }
            _copy_rows(store, "alerts", "seq", decided, changes)
            if (copies - copy - 1) * decided * step_s < raw_days * DAY:
                moved = {"first_seq": f"first_seq + {shift}", "last_seq": f"last_seq + {shift}"}
                _copy_rows(store, "raws", "last_seq", decided, moved)
                _copy_rows(store, "raw_words", "last_seq", decided, moved)
        for copy in range(copies):
            moved_incidents = [_moved(each, copy * last_incident, copy * decided, start, step_s) for each in incidents]
            store.incidents.save(moved_incidents, time.time())
        store.write("DELETE FROM raws WHERE ?1 + last_seq * ?2 < ?3", start, step_s, time.time() - raw_days * DAY)
        store.write("DELETE FROM outbox")
        LAST_SEQ.write(store, copies * decided)
        LAST_INCIDENT.write(store, copies * last_incident)
    store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    site.restart()
    return site


def _clone_hosts(store: Store) -> int:
    """Returns how many clones each host has."""
    hosts = store.run("SELECT id, body FROM records WHERE key != ''").fetchall()
    clones = HOSTS // len(hosts)
    for number, body in hosts:
        node, host = msgspec.json.decode(body, type=tuple[str, Host])
        for n in range(clones):
            clone = structs.replace(host, key=f"{host.key}-{n}", name=f"{host.name}-{n}")
            row = _FIRST_CLONE + number * clones + n, clone.key, msgspec.json.encode((node, clone)).decode()
            store.write("INSERT INTO records VALUES (?, ?, ?)", *row)
    return clones


def _copy_rows(store: Store, table: str, key: str, last: int, changes: dict[str, str]) -> None:
    columns = [changes.get(name, name) for _, name, *_ in store.run(f"PRAGMA table_info({table})").fetchall()]
    store.write(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE {key} <= ?", last)


def _moved(incident, numbers: int, alerts: int, start: float, step_s: float):
    steps = [structs.replace(step, seq=step.seq + alerts) for step in incident.steps]
    return structs.replace(
        incident,
        id=incident.id + numbers,
        steps=steps,
        round=incident.round + alerts,
        last_seq=incident.last_seq + alerts,
        first=start + steps[0].seq * step_s,
        last=start + (incident.last_seq + alerts) * step_s,
    )
