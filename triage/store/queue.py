"""Which incidents still need somebody. The index only narrows them down: their actions decide their state."""

from typing import NamedTuple

from triage.store.database import Database
from triage.store.marks import WARM_UP_SEQ


class Queued(NamedTuple):
    id: int
    round: int
    priority: int
    first: float
    last: float
    # Whether anybody has opened it or acted on it. If not, it has no actions to look up.
    opened: bool


class Progress(NamedTuple):
    """What the actions on an incident come to. See the columns of `incident_index`."""

    waiting: bool
    finished: bool
    owned: bool
    snoozed_until: float | None
    verdict: str


class Queue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def unfinished(self) -> list[Queued]:
        """Incidents that were only listed, and those of the warm-up, are left out until somebody opens them."""
        sql = """SELECT id, round, priority, first, last, opened FROM incident_index
                 WHERE NOT finished AND (opened OR (NOT listed AND last_seq > ?)) ORDER BY id"""
        return list(map(Queued._make, self._db.run(sql, WARM_UP_SEQ.read(self._db))))

    def admit(self, incident: int) -> None:
        self._db.write("UPDATE incident_index SET opened = 1 WHERE id = ?", incident)

    def note_progress(self, incident: int, progress: Progress, now: float) -> None:
        self._db.write(
            """UPDATE incident_index SET waiting_since = CASE WHEN ?3 THEN coalesce(waiting_since, ?2) END,
               opened = 1, finished = ?4, owned = ?5, snoozed_until = ?6, verdict = ?7 WHERE id = ?1""",
            incident,
            now,
            *progress,
        )
        if not progress.waiting:
            # It was answered. If it comes to wait again, it gets another reminder.
            self._db.write("UPDATE cards SET escalated = 0 WHERE incident = ?", incident)

    def snoozes_ended(self, now: float) -> list[int]:
        sql = "SELECT id FROM incident_index WHERE snoozed_until <= ?"
        return [number for (number,) in self._db.run(sql, now).fetchall()]

    def finished_since(self, time: float) -> list[int]:
        """Incidents that are closed or resolved, and were last acted on after that time. The latest first."""
        sql = """SELECT incident FROM actions JOIN incident_index ON incident_index.id = incident
                 WHERE time >= ? AND finished GROUP BY incident ORDER BY max(time) DESC"""
        return [number for (number,) in self._db.run(sql, time).fetchall()]

    def name_of(self, user: str) -> str:
        """Slack names a user only in that user's own clicks, so somebody who has never clicked goes by their id."""
        return str(self._db.value("SELECT name FROM actions WHERE user = ? ORDER BY id DESC LIMIT 1", user) or user)
