"""The daily "First seen" lists: which incident is on which page, and where each page stands in Slack.

Page 0 holds the day's gravest lines. The others overflow onto further pages and stay there, so that a new line changes
two pages at most, however long the list is.
"""

from collections.abc import Iterable
from typing import NamedTuple

from triage.store.database import Database

LINES_A_PAGE = 15
_PAGE_TODAY = """SELECT page FROM first_seen f JOIN first_seen_pages p ON p.id = page
                 WHERE incident = ? AND f.route = ? AND day = ?"""

_LAST_SEQ = "(SELECT last_seq FROM incident_index WHERE id = ?1)"


class Line(NamedTuple):
    incident: int
    # Higher is graver.
    rank: float


class Page(NamedTuple):
    """`ts` is empty until the page is posted."""

    id: int
    route: str
    day: str
    number: int
    channel: str
    ts: str


class FirstSeen:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, route: str, day: str, lines: Iterable[Line]) -> list[int]:
        """Puts on that day's list the incidents that have gained an alert unlike their earlier ones.

        Their alerts must be stored first. Returns the pages that must be drawn again.
        """
        db = self._db
        news = [line for line in lines if self._has_news(line.incident, route, day)]
        if not news:
            return []
        head = self._page_id(route, day, 0)
        left = [db.value(_PAGE_TODAY, line.incident, route, day) for line in news]
        sql = f"INSERT OR REPLACE INTO first_seen VALUES (?1, ?2, ?3, ?4, {_LAST_SEQ})"
        db.write_many(sql, [(line.incident, route, head, line.rank) for line in news])
        return list(dict.fromkeys([head, *filter(None, left), *self._overflow(route, day, head)]))

    def _has_news(self, incident: int, route: str, day: str) -> bool:
        """A line's `version` is the latest alert that has been looked at."""
        db = self._db
        read = db.value("SELECT version FROM first_seen WHERE incident = ? AND route = ?", incident, route)
        unread = incident, int(read or 0)
        db.write(
            """INSERT OR IGNORE INTO first_seen_alerts SELECT incident, habit, host, reason, seq, ?3 FROM alerts
               WHERE incident = ?1 AND seq > ?2 ORDER BY seq""",
            *unread,
            day,
        )
        db.write(f"UPDATE first_seen SET version = {_LAST_SEQ} WHERE incident = ?1 AND route = ?2", incident, route)
        return read is None or bool(db.value("SELECT 1 FROM first_seen_alerts WHERE incident = ? AND seq > ?", *unread))

    def new_alerts(self, incident: int, day: str) -> list[int]:
        """The alerts for which the incident is on that day's list, oldest first."""
        sql = "SELECT seq FROM first_seen_alerts WHERE incident = ? AND day = ? ORDER BY seq"
        return [seq for (seq,) in self._db.run(sql, incident, day).fetchall()]

    def _overflow(self, route: str, day: str, head: int) -> Iterable[int]:
        extra = self.incidents_on(head)[LINES_A_PAGE:]
        last = self._db.value("SELECT max(number) FROM first_seen_pages WHERE route = ? AND day = ?", route, day)
        number = max(last, 1)
        while extra:
            page = self._page_id(route, day, number)
            if room := LINES_A_PAGE - len(self.incidents_on(page)):
                moved = [(page, incident, route) for incident in extra[:room]]
                self._db.write_many("UPDATE first_seen SET page = ? WHERE incident = ? AND route = ?", moved)
                yield page
            extra, number = extra[room:], number + 1

    def _page_id(self, route: str, day: str, number: int) -> int:
        found = self._db.value(
            "SELECT id FROM first_seen_pages WHERE route = ? AND day = ? AND number = ?", route, day, number
        )
        new = "INSERT INTO first_seen_pages (route, day, number) VALUES (?, ?, ?)"
        return int(found or self._db.write(new, route, day, number).lastrowid or 0)

    def incidents_on(self, page: int) -> list[int]:
        """The gravest first."""
        sql = "SELECT incident FROM first_seen WHERE page = ? ORDER BY rank DESC, incident"
        return [incident for (incident,) in self._db.run(sql, page).fetchall()]

    def pages_with(self, incident: int) -> list[int]:
        return [page for (page,) in self._db.run("SELECT page FROM first_seen WHERE incident = ?", incident).fetchall()]

    def page(self, page: int) -> Page:
        return Page(*self._db.run("SELECT * FROM first_seen_pages WHERE id = ?", page).fetchone())

    def pages_of_its_day(self, page: Page) -> list[Page]:
        sql = "SELECT * FROM first_seen_pages WHERE route = ? AND day = ? ORDER BY number"
        return [Page(*row) for row in self._db.run(sql, page.route, page.day).fetchall()]

    def lines_on_its_day(self, page: Page) -> int:
        sql = "SELECT count(*) FROM first_seen JOIN first_seen_pages p ON p.id = page WHERE p.route = ? AND day = ?"
        return int(self._db.value(sql, page.route, page.day))

    def save(self, page: int, channel: str, ts: str) -> None:
        self._db.write("UPDATE first_seen_pages SET channel = ?, ts = ? WHERE id = ?", channel, ts, page)
