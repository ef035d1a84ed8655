"""Reads and rewrites what older releases stored. `triage.upgrade` decides what becomes of it."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec

from triage.privacy.disclosure import RedactedAlert
from triage.records import Decision, Incident, Sample, Scope
from triage.store.alerts import short_features
from triage.store.database import Database
from triage.store.incident_keys import IncidentKeys, Role
from triage.store.marks import Mark
from triage.store.tuning import next_revision


class Stage(IntEnum):
    """What the upgrade has to do next. The numbers are stored, and migrations set the first one."""

    DONE = 0
    VERDICTS = 1
    OLDER_ROUTINE = 2
    RAW_ALERTS = 3
    # A state of release 0.2.0 has only this to do.
    HISTORY = 4


STAGE = Mark("upgrade_stage", 0)
# The last alert that the baseline has learnt again.
RELEARNT_SEQ = Mark("upgrade_seq", 0)
_ROWS_AT_ONCE = 50_000
_FORMAT_WITH_STAGE = 8


def awaits_upgrade(connection: sqlite3.Connection, schema: str) -> bool:
    """Whether its alerts must be learnt again. For a file that is only attached, and so has not been migrated."""
    (version,) = connection.execute(f"PRAGMA {schema}.user_version").fetchone()
    sql = f"SELECT 1 FROM {schema}.marks WHERE name = ? AND value NOT IN (?, ?)"
    stage = connection.execute(sql, (STAGE.name, Stage.DONE, Stage.HISTORY)).fetchone()
    return version < _FORMAT_WITH_STAGE or stage is not None


class Outline(NamedTuple):
    """A stored alert, as far as is needed to tell whether another is the same. Rule and host are record numbers."""

    seq: int
    ms: int
    reason: str
    facts: bytes
    rule: int
    host: int
    account: str
    source: str
    destination: str


class FirstRelease:
    def __init__(self, database: Database) -> None:
        self._db = database

    def forget_history(self) -> None:
        """Only the links from hosts and sources to their open incidents still mean what they did."""
        self._db.write(
            """DELETE FROM history WHERE kind != 'incident link'
               OR NOT (key GLOB 'host *' OR key GLOB 'source *' OR key GLOB 'member *')"""
        )

    def incident_numbers(self) -> list[int]:
        return [number for (number,) in self._db.run("SELECT id FROM incidents ORDER BY id").fetchall()]

    def rewrite_incident(self, incident: Incident) -> None:
        """It keeps the time of its last change, which decides when it is pruned."""
        self._db.write(
            "UPDATE incidents SET body = ? WHERE id = ?", msgspec.json.encode(incident).decode(), incident.id
        )
        keys = Role.PATTERN.value, Role.DEDUP_KEY.value
        self._db.write("DELETE FROM incident_keys WHERE incident = ? AND role IN (?, ?)", incident.id, *keys)
        IncidentKeys(self._db).add([incident])

    def judged_alerts(self) -> list[int]:
        sql = "SELECT DISTINCT alert FROM actions WHERE incident IS NULL ORDER BY alert"
        return [seq for (seq,) in self._db.run(sql).fetchall()]

    def rewrite_scope(self, click: str, scope: Scope) -> None:
        self._db.write("UPDATE actions SET scope = ? WHERE click = ?", msgspec.json.encode(scope).decode(), click)

    def routines(self) -> list[tuple[int, str, RedactedAlert]]:
        """The number and dedup key of each, and the alert with which it became routine."""
        rows = self._db.run("SELECT id, habit, shown FROM routines").fetchall()
        return [
            (number, dedup_key, msgspec.json.decode(shown, type=RedactedAlert)) for number, dedup_key, shown in rows
        ]

    def rewrite_routine(self, number: int, dedup_key: str) -> None:
        self._db.write("UPDATE routines SET habit = ? WHERE id = ?", dedup_key, number)
        next_revision(self._db)

    def sample_targets(self) -> list[tuple[int | None, int | None]]:
        """The incident, or else the alert, of everything that has samples."""
        return self._db.run("SELECT DISTINCT incident, CASE WHEN incident IS NULL THEN seq END FROM samples").fetchall()

    def rewrite_samples(self, samples: Iterable[Sample]) -> None:
        rows = [(msgspec.json.encode(each.decision).decode(), each.window, each.decision.seq) for each in samples]
        self._db.write_many("UPDATE samples SET decision = ?, window = ? WHERE seq = ?", rows)

    def rewrite_details(self, decisions: Iterable[Decision]) -> None:
        """Only each alert's actor, and what the baseline says of it. What was decided stays as it was."""
        self._db.write_many(
            "UPDATE alerts SET account = ?, pattern = ?, habit = ?, features = ?, days = ? WHERE seq = ?",
            [(d.alert.account, d.pattern, d.dedup_key, short_features(d.features), d.days, d.seq) for d in decisions],
        )

    def raw_lines_after(self, seq: int, most: int) -> tuple[dict[int, bytes], int]:
        """Whole chunks, until there are `most` lines, by their `seq`; and when the last of them arrived."""
        lines: dict[int, bytes] = {}
        sql = "SELECT first_seq, last_seq, received, body FROM raws WHERE last_seq > ? ORDER BY last_seq LIMIT 1"
        received = 0
        while len(lines) < most and (chunk := self._db.run(sql, seq).fetchone()):
            first, seq, received, body = chunk
            lines.update(enumerate(zlib.decompress(body).split(b"\n"), first))
        return lines, received

    def outlines(self, first_seq: int, last_seq: int) -> Iterator[list[Outline]]:
        """In order, a page at a time."""
        sql = f"SELECT {', '.join(Outline._fields)} FROM alerts WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT ?"
        while page := list(map(Outline._make, self._db.run(sql, first_seq, last_seq, _ROWS_AT_ONCE))):
            yield page
            first_seq = page[-1].seq + 1


class SecondRelease:
    def __init__(self, database: Database) -> None:
        self._db = database

    def history(self, kind: str) -> Iterator[tuple[str, list[Any]]]:
        """Each key with its record's fields. The log of recent changes must have been merged."""
        rows = self._db.run("SELECT key, record FROM history WHERE kind = ?", kind)
        return ((key, msgspec.msgpack.decode(record)) for key, record in rows)

    def forget_history(self, *kinds: str) -> None:
        self._db.write_many("DELETE FROM history WHERE kind = ?", [(kind,) for kind in kinds])

    def told_incidents(self) -> dict[int, tuple[int, float]]:
        """Those that have had a card, each with its round and the time of its last alert."""
        sql = "SELECT i.id, i.round, i.last FROM incident_index i JOIN openings o ON o.incident = i.id WHERE NOT listed"
        return {number: (latest, last) for number, latest, last in self._db.run(sql)}

    def hidden_by_rules(self, first_seq: int, most: int) -> list[tuple[int, str]]:
        """The latest alert and the reason for each dedup key that a rule has suppressed, in the order of the alerts."""
        sql = """SELECT max(seq), reason FROM alerts WHERE seq >= ? AND reason GLOB 'suppress_rule:*'
                 GROUP BY reason, habit ORDER BY 1 DESC LIMIT ?"""
        return self._db.run(sql, first_seq, most).fetchall()[::-1]
