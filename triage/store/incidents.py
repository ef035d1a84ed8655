"""Incidents, and where their cards stand in Slack."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from triage.records import Incident, Priority
from triage.store.database import Database
from triage.store.incident_keys import IncidentKeys, extent_of

_decode, _encode = msgspec.json.Decoder(Incident).decode, msgspec.json.Encoder().encode
_SAVE = """INSERT INTO incidents VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET first = excluded.first, updated = excluded.updated, body = excluded.body"""
# A new round reopens a finished incident and ends a snooze. It does not restart the wait of one that is unanswered.
_INDEX = """INSERT INTO incident_index
    (id, first, last, last_seq, round, priority, listed, recurring, host_count, extent, waiting_since)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    first = excluded.first, last = excluded.last, last_seq = excluded.last_seq, round = excluded.round,
    priority = excluded.priority, listed = excluded.listed, recurring = excluded.recurring,
    host_count = excluded.host_count, extent = excluded.extent,
    finished = finished AND round = excluded.round,
    snoozed_until = CASE WHEN round = excluded.round OR snoozed_until IS NULL THEN snoozed_until ELSE 0 END,
    waiting_since = CASE WHEN round = excluded.round OR owned THEN waiting_since
                         ELSE coalesce(waiting_since, excluded.waiting_since) END"""


class Posted(NamedTuple):
    """`ts` is empty for an incident that was listed in a roll-up."""

    channel: str
    ts: str
    posted: float


class Incidents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, incidents: Iterable[Incident], now: float) -> None:
        """This runs for every batch of alerts, so keys are written only for incidents that have gained one."""
        rows, index, grown = [], [], []
        for each in incidents:
            extent = extent_of(each)
            rows.append((each.id, each.first, now, _encode(each).decode()))
            index.append((
                each.id, each.first, each.last, each.last_seq, each.round, each.priority, each.listed, each.recurring,
                each.host_count, extent, now,
            ))  # fmt: skip
            if self._db.value("SELECT extent FROM incident_index WHERE id = ?", each.id) != extent:
                grown.append(each)
        with self._db.transaction():
            self._db.write_many(_SAVE, rows)
            self._db.write_many(_INDEX, index)
            IncidentKeys(self._db).add(grown)

    def get(self, number: int) -> Incident | None:
        body = self._db.value("SELECT body FROM incidents WHERE id = ?", number)
        return _decode(body) if body else None

    def updated(self, number: int) -> float:
        return float(self._db.value("SELECT updated FROM incidents WHERE id = ?", number))

    def since(self, updated: float = 0) -> Iterator[Incident]:
        return (
            _decode(body)
            for (body,) in self._db.run("SELECT body FROM incidents WHERE updated >= ? ORDER BY id", updated)
        )

    def card(self, incident: int, route: str) -> Posted | None:
        row = self._db.run(
            "SELECT channel, ts, posted FROM cards WHERE incident = ? AND route = ?", incident, route
        ).fetchone()
        return row and Posted(*row)

    def first_posted(self, incident: int) -> float | None:
        posted: float | None = self._db.value("SELECT min(posted) FROM cards WHERE incident = ?", incident)
        return posted

    def save_card(self, incident: int, route: str, card: Posted, urgent: bool) -> None:
        sql = """INSERT INTO cards VALUES (?, ?, ?, ?, ?, ?, 0) ON CONFLICT (incident, route)
                 DO UPDATE SET channel = excluded.channel, ts = excluded.ts,
                 posted = excluded.posted, urgent = excluded.urgent"""
        self._db.write(sql, incident, route, *card, urgent)

    def forget_card(self, incident: int, route: str) -> None:
        self._db.write("DELETE FROM cards WHERE incident = ? AND route = ?", incident, route)

    def cards_since(self, posted: float, route: str) -> int:
        sql = "SELECT count(*) FROM cards WHERE posted >= ?1 AND ts != '' AND route = ?2"
        return int(self._db.value(sql, posted, route))

    def unanswered(self, earliest: float, latest: float, escalated_too: bool) -> list[tuple[int, str]]:
        """The incidents and routes of the cards that began to wait for an answer in that time, and still do.

        A card waits from when it is posted. It waits again after it is released, wakes, or is reopened by a new stage.
        """
        return self._db.run(
            """SELECT incident, route FROM cards JOIN incident_index ON id = incident
               WHERE max(posted, waiting_since) BETWEEN ? AND ? AND NOT listed
               AND (? OR (NOT escalated AND ts != '')) ORDER BY priority >= ? DESC, max(posted, waiting_since)""",
            earliest,
            latest,
            escalated_too,
            Priority.URGENT,
        ).fetchall()

    def posted_cards(self, incident: int) -> dict[str, Posted]:
        """By route. A line in a roll-up is not a card."""
        sql = "SELECT route, channel, ts, posted FROM cards WHERE incident = ? AND ts != ''"
        return {route: Posted(*card) for route, *card in self._db.run(sql, incident).fetchall()}

    def posted_after(self, time: float) -> dict[int, float]:
        """The incidents that got a card after that time, each with the time of its latest."""
        sql = "SELECT incident, posted FROM cards WHERE posted > ? AND ts != '' ORDER BY posted"
        return dict(self._db.run(sql, time).fetchall())

    def one_alert_of_each_dedup_key(self, incident: int, last_seq: int, most: int) -> list[int]:
        """The first alert of each dedup key on each host, of which a card's steps show only some."""
        sql = """SELECT min(seq) FROM alerts WHERE incident = ? AND seq <= ?
                 GROUP BY habit, rule, account, host ORDER BY 1 LIMIT ?"""
        return [seq for (seq,) in self._db.run(sql, incident, last_seq, most).fetchall()]

    def mark_escalated(self, incident: int) -> None:
        self._db.write("UPDATE cards SET escalated = 1 WHERE incident = ?", incident)
