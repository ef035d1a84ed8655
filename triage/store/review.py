"""The incidents that nobody has answered, and the answers that were given to many at once."""

from typing import NamedTuple

from triage.records import Priority
from triage.store.database import Database

_UNANSWERED = "FROM incident_index WHERE NOT finished AND NOT owned AND snoozed_until IS NULL AND verdict != 'threat'"


class BulkAnswer(NamedTuple):
    id: str
    kind: str
    time: float
    incidents: int


def bulk_click(answer_id: str, incident: int, undo: bool = False) -> str:
    """The `click` of an action, which is all that ties the actions of one bulk answer together."""
    return f"{'unbulk' if undo else 'bulk'} {answer_id} {incident}"


class Review:
    def __init__(self, database: Database) -> None:
        self._db = database

    def count(self) -> int:
        return int(self._db.value(f"SELECT count(*) {_UNANSWERED}"))

    def unanswered(self, most: int) -> list[int]:
        """So many each of the urgent ones, the others that called for a person, and the listed. The newest first."""
        urgent = f"priority >= {Priority.URGENT:d}"
        return [
            number
            for kind in (f"NOT listed AND {urgent}", f"NOT listed AND NOT {urgent}", "listed")
            for (number,) in self._db.run(
                f"SELECT id {_UNANSWERED} AND {kind} ORDER BY id DESC LIMIT ?", most
            ).fetchall()
        ]

    def is_unanswered(self, incident: int) -> bool:
        return bool(self._db.value(f"SELECT 1 {_UNANSWERED} AND id = ?", incident))

    def answered_in(self, answer_id: str) -> list[int]:
        sql = "SELECT incident FROM actions WHERE click > 'bulk ' || ?1 || ' ' AND click < 'bulk ' || ?1 || '!'"
        return [number for (number,) in self._db.run(sql, answer_id).fetchall()]

    def latest_answer(self, user: str) -> BulkAnswer | None:
        """That user's latest bulk answer that has not been undone."""
        row = self._db.run(
            """SELECT click, kind, time FROM actions AS verdict WHERE user = ? AND +click GLOB 'bulk *'
               AND NOT EXISTS (SELECT 1 FROM actions AS later WHERE later.incident = verdict.incident
                   AND later.id > verdict.id AND later.user = verdict.user
                   AND later.kind IN ('undo', 'threat', 'false_alarm', 'expected'))
               AND id > (SELECT max(id) FROM actions) - 20000 ORDER BY id DESC LIMIT 1""",
            user,
        ).fetchone()
        return row and BulkAnswer(answer_id := row[0].split()[1], row[1], row[2], len(self.answered_in(answer_id)))
