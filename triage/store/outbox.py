"""The Slack calls still owed. An entry is removed only after Slack has taken it."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

import msgspec

from foundation.hashing import identity_hash
from triage.messages import Message
from triage.records import Priority
from triage.store.database import Database
from triage.store.first_seen import FirstSeen
from triage.store.openings import Openings

_FIELDS = "o.id, o.kind, o.incident, o.route, o.priority, o.created, o.revision, o.body, o.stage, o.page"
_JOINED = """outbox o LEFT JOIN cards c ON c.incident = o.incident AND c.route = o.route
             LEFT JOIN first_seen_pages p ON p.id = o.page
             LEFT JOIN card_details d ON d.incident = o.incident AND d.route = o.route"""
# The priority of what calls nobody: edits, lists, and the details in a card's thread.
_LAST = 0
# If the clock has been set back since an entry was queued, it waits no longer.
_IS_DUE = "(o.due <= ?2 OR o.created > ?2)"
# A notice waits for its card, if one is coming, and a further page of a list waits for the first.
_NEEDS_A_POST = """CASE o.kind
    WHEN 'card' THEN coalesce(c.ts, '') = ''
    WHEN 'notice' THEN coalesce(c.ts, '') != '' OR NOT EXISTS (
        SELECT 1 FROM outbox WHERE kind = 'card' AND incident = o.incident AND route = o.route)
    WHEN 'list' THEN p.ts = '' AND (p.number = 0 OR EXISTS (
        SELECT 1 FROM first_seen_pages WHERE route = p.route AND day = p.day AND number = 0 AND ts != ''))
    WHEN 'details' THEN d.ts = ''
    ELSE 1 END"""
_NEEDS_AN_EDIT = "CASE o.kind WHEN 'card' THEN c.ts != '' WHEN 'details' THEN d.ts != '' ELSE p.ts != '' END"


class Kind(str, Enum):
    """The values are stored. Cards and lists are drawn when they are sent, and edited once they are posted."""

    CARD = "card"
    # A reply in a card's thread, which is also shown in the channel.
    NOTICE = "notice"
    # A reply in a card's thread that stays there, with all that the card has no room for.
    DETAILS = "details"
    MESSAGE = "message"
    # A page of a "First seen" list.
    LIST = "list"


class Entry(NamedTuple):
    id: int
    kind: Kind
    incident: int
    route: str
    priority: int
    created: float
    revision: int
    body: str
    # For news in an incident, the `seq` of its alert. Such a notice has no body, and is drawn when it is sent.
    alert: int | None
    page: int


class Outbox:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.openings, self.first_seen = Openings(database), FirstSeen(database)

    def pending(self) -> int:
        return int(self._db.value("SELECT count(*) FROM outbox"))

    def ids(self) -> set[int]:
        return {number for (number,) in self._db.run("SELECT id FROM outbox").fetchall()}

    def has_opened(self, incident: int) -> bool:
        return self.openings.has(incident)

    def queue_cards(self, cards: Iterable[tuple[int, str, int]], now: float) -> None:
        """Each is an incident, a route and a priority. An incident's first card opens it."""
        rows = [(*card, now) for card in cards]
        with self._db.transaction():
            self._db.write_many(
                """INSERT INTO outbox (kind, incident, route, priority, created) VALUES ('card', ?, ?, ?, ?)
                   ON CONFLICT (incident, route) WHERE kind = 'card'
                   DO UPDATE SET revision = revision + 1, priority = max(priority, excluded.priority)""",
                rows,
            )
            for incident, *_ in rows:
                if self.openings.open(incident, now):
                    self.queue_pages(self.first_seen.pages_with(incident), now)

    def queue_redraws(self, incidents: Iterable[int], now: float) -> None:
        """Refresh the cards that these incidents already have in Slack."""
        sql = "SELECT route FROM cards WHERE incident = ? AND ts != ''"
        posted = [(number, route) for number in incidents for (route,) in self._db.run(sql, number).fetchall()]
        self.queue_cards([(number, route, _LAST) for number, route in posted], now)

    def queue_pages(self, pages: Iterable[int], now: float) -> None:
        self._db.write_many(
            """INSERT INTO outbox (kind, route, priority, created, page)
               SELECT 'list', route, ?, ?, id FROM first_seen_pages WHERE id = ?
               ON CONFLICT (page) WHERE kind = 'list' DO UPDATE SET revision = revision + 1""",
            [(_LAST, now, page) for page in pages],
        )

    def queue_news(self, incident: int, route: str, priority: int, alert: int, now: float, due: float = 0) -> None:
        """A notice of the alert with that `seq`. It waits until `due`, unless another on its card is sent sooner."""
        sql = """INSERT INTO outbox (kind, incident, route, priority, created, stage, due)
                 VALUES ('notice', ?, ?, ?, ?, ?, ?)"""
        self._db.write(sql, incident, route, priority, now, alert, due)

    def queue_notice(
        self, incident: int, route: str, priority: int, message: Message, now: float, alert: int | None = None
    ) -> None:
        sql = """INSERT INTO outbox (kind, incident, route, priority, created, body, stage)
                 VALUES ('notice', ?, ?, ?, ?, ?, ?)"""
        self._db.write(sql, incident, route, priority, now, msgspec.json.encode(message).decode(), alert)

    def queue_details(self, incident: int, route: str, details: Message, now: float) -> None:
        """For the thread of a card that has been posted. Nothing is queued if they have not changed."""
        body = msgspec.json.encode(details).decode()
        changed = """INSERT INTO card_details (incident, route, digest) VALUES (?, ?, ?)
                     ON CONFLICT (incident, route) DO UPDATE SET digest = excluded.digest
                     WHERE digest != excluded.digest"""
        owed = """INSERT INTO outbox (kind, incident, route, priority, created, body) VALUES ('details', ?, ?, ?, ?, ?)
                  ON CONFLICT (incident, route) WHERE kind = 'details'
                  DO UPDATE SET revision = revision + 1, body = excluded.body"""
        with self._db.transaction():
            if self._db.write(changed, incident, route, identity_hash(body)).rowcount:
                self._db.write(owed, incident, route, _LAST, now, body)

    def details_ts(self, incident: int, route: str) -> str:
        return str(self._db.value("SELECT ts FROM card_details WHERE incident = ? AND route = ?", incident, route))

    def save_details(self, incident: int, route: str, ts: str) -> None:
        """With an empty `ts`, the details that are owed are posted anew."""
        self._db.write("UPDATE card_details SET ts = ? WHERE incident = ? AND route = ?", ts, incident, route)

    def queue_message(self, message: Message, now: float, route: str = "", priority: int = Priority.AT_ONCE) -> None:
        sql = "INSERT INTO outbox (kind, route, priority, created, body) VALUES ('message', ?, ?, ?, ?)"
        self._db.write(sql, route, priority, now, msgspec.json.encode(message).decode())

    def _entries(self, where: str, *values: object) -> list[Entry]:
        rows = self._db.run(f"SELECT {_FIELDS} FROM {_JOINED} WHERE {where}", *values).fetchall()
        return [Entry(number, Kind(kind), *rest) for number, kind, *rest in rows]

    def routes(self) -> list[str]:
        """Those that are owed something, the most urgent first."""
        sql = "SELECT route FROM outbox GROUP BY route ORDER BY max(priority) DESC"
        return [route for (route,) in self._db.run(sql).fetchall()]

    def posts(self, route: str, now: float, most: int) -> list[Entry]:
        """What needs a new message, the most urgent first."""
        where = f"o.route = ?1 AND {_IS_DUE} AND {_NEEDS_A_POST}"
        return self._entries(f"{where} ORDER BY o.priority DESC, o.id LIMIT ?3", route, now, most)

    def redraws(self, most: int) -> list[Entry]:
        """What needs an edit. The result of a click comes first, and the details in threads come last."""
        order = f"o.priority = {Priority.AT_ONCE:d} DESC, o.kind = 'details', o.id"
        return self._entries(f"{_NEEDS_AN_EDIT} ORDER BY {order} LIMIT ?", most)

    def notices(self, incident: int, route: str) -> list[Entry]:
        """All that wait on one card, whether or not they are due."""
        return self._entries("o.kind = 'notice' AND o.incident = ? AND o.route = ? ORDER BY o.id", incident, route)

    def overdue_cards(self, route: str, created: float) -> int:
        sql = f"SELECT count(*) FROM {_JOINED} WHERE o.kind = 'card' AND c.ts IS NULL AND o.route = ? AND o.created < ?"
        return int(self._db.value(sql, route, created))

    def done(self, entries: Iterable[Entry]) -> None:
        """What changed while it was being sent stays owed. A card or page then goes behind the others."""
        with self._db.transaction():
            for entry in entries:
                changed = "SELECT priority FROM outbox WHERE id = ? AND revision != ?"
                priority = self._db.value(changed, entry.id, entry.revision)
                if priority is not None and entry.kind is Kind.DETAILS:
                    continue
                self._db.write("DELETE FROM outbox WHERE id = ?", entry.id)
                if priority is not None and entry.kind is Kind.LIST:
                    self.queue_pages([entry.page], entry.created)
                elif priority is not None:
                    lowered = min(priority, Priority.URGENT) if entry.priority == Priority.AT_ONCE else priority
                    self.queue_cards([(entry.incident, entry.route, lowered)], entry.created)
