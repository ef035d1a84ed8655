"""The events still owed to each webhook receiver, and what it was last told about each incident."""

from collections.abc import Collection
from typing import NamedTuple

from triage.store.database import Database


class Told(NamedTuple):
    # Names the incident to the receiver, also among those of other installations.
    key: str
    state: str
    urgent: bool


class Owed(NamedTuple):
    id: int
    incident: int
    body: str


def _places(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


class WebhookQueue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def told(self, incident: int, receiver: str) -> Told | None:
        sql = "SELECT key, state, urgent FROM webhook_states WHERE incident = ? AND receiver = ?"
        row = self._db.run(sql, incident, receiver).fetchone()
        return row and Told(row[0], row[1], bool(row[2]))

    def add(self, receiver: str, incident: int, told: Told, body: str) -> None:
        with self._db.transaction():
            self._db.write("INSERT OR REPLACE INTO webhook_states VALUES (?, ?, ?, ?, ?)", incident, receiver, *told)
            self._db.write(
                "INSERT INTO webhook_events (receiver, incident, body) VALUES (?, ?, ?)", receiver, incident, body
            )

    def oldest(self, receiver: str, other_than: Collection[int] = ()) -> Owed | None:
        """The first event that is about none of these incidents."""
        sql = f"""SELECT id, incident, body FROM webhook_events
                  WHERE receiver = ? AND incident NOT IN ({_places(other_than)}) ORDER BY id LIMIT 1"""
        row = self._db.run(sql, receiver, *other_than).fetchone()
        return row and Owed(*row)

    def remove(self, event: int) -> None:
        self._db.write("DELETE FROM webhook_events WHERE id = ?", event)

    def holds_more_than(self, receiver: str, count: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM webhook_events WHERE receiver = ? LIMIT 1 OFFSET ?", receiver, count))

    def pending(self) -> int:
        return int(self._db.value("SELECT count(*) FROM webhook_events"))

    def keep_only(self, receivers: Collection[str]) -> None:
        """Drop the events of receivers that are not among these."""
        self._db.write(f"DELETE FROM webhook_events WHERE receiver NOT IN ({_places(receivers)})", *receivers)
