"""Incidents, and where their cards stand in Slack."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from triage.records import Incident
from triage.store.database import Database

_decode = msgspec.json.Decoder(Incident).decode


class Posted(NamedTuple):
    """`ts` is empty for an incident that was listed in a roll-up."""

    channel: str
    ts: str
    posted: float


class Incidents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, incidents: Iterable[Incident], now: float) -> None:
        rows = [(incident.id, incident.first, now, msgspec.json.encode(incident).decode()) for incident in incidents]
        self._db.write_many("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?)", rows)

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
        """Incidents and routes of the cards posted in that time that nobody has touched."""
        return self._db.run(
            """SELECT incident, route FROM cards WHERE posted BETWEEN ? AND ? AND (? OR (NOT escalated AND ts != ''))
               AND NOT EXISTS (SELECT 1 FROM actions WHERE actions.incident = cards.incident AND kind != 'note')
               ORDER BY urgent DESC, posted""",
            earliest,
            latest,
            escalated_too,
        ).fetchall()

    def mark_escalated(self, incident: int) -> None:
        self._db.write("UPDATE cards SET escalated = 1 WHERE incident = ?", incident)
