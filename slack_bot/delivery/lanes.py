"""What posts and edits share: Slack's pauses, each entry's retries, and results that could not be stored yet."""

import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol

from foundation.clocks import Pause, back_off
from slack_bot.client import SlackError
from slack_bot.delivery.retries import Retries
from triage.messages import Card, Message
from triage.store import Store
from triage.store.marks import Mark
from triage.store.outbox import Entry

log = logging.getLogger(__name__)
DISK_TROUBLE = (OSError, sqlite3.OperationalError)


class Poster(Protocol):
    def post(
        self, channel: str, content: Card | Message, thread: str = "", broadcast: bool = False
    ) -> tuple[str, str]: ...

    def update(self, channel: str, ts: str, content: Card | Message) -> None: ...


@contextmanager
def drawing() -> Iterator[None]:
    """Whatever breaks while one entry is drawn counts as a refusal of that entry. Trouble with the state does not."""
    try:
        yield
    except (SlackError, sqlite3.DatabaseError):
        raise
    except Exception as error:
        log.exception("A message could not be drawn")
        raise SlackError("refused", f"not drawn, {type(error).__name__}") from None


class Receipts:
    """Stores that Slack has taken something. On a full disk that is remembered instead, so it is not sent again."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unstored: list[Callable[[], None]] = []
        # The ids of the entries that those are about.
        self.sent: set[int] = set()

    def add(self, entries: Sequence[Entry], write: Callable[[], None]) -> None:
        self._unstored.append(write)
        self.sent.update(entry.id for entry in entries)
        self.flush()

    def flush(self) -> None:
        if self._unstored:
            with suppress(*DISK_TROUBLE):
                with self._store.transaction():
                    for write in self._unstored:
                        write()
                self._unstored, self.sent = [], set()


class Method:
    """One method of Slack's API. A rate limit or a bad token stops all of its calls; other failures stop one entry."""

    def __init__(self, name: str, store: Store, receipts: Receipts) -> None:
        self._store, self._receipts = store, receipts
        self._began, self._ends = Mark(f"paused {name} since", 0.0), Mark(f"paused {name}", 0.0)
        began = self._began.read(store)
        self.pause = Pause(began, self._ends.read(store) - began if began else 0)
        self.retries = Retries()
        self._stops = 0
        self._problem: dict[str, str] = {}

    def ready(self, fetch: Callable[[int], list[Entry]], most: int, now: float) -> list[Entry]:
        """The first entries of `fetch` that are neither sent already nor waiting for another try."""
        sent = self._receipts.sent
        entries = fetch(most + len(self.retries) + len(sent))
        return [each for each in entries if each.id not in sent and not self.retries.of(each).pause.left(now)][:most]

    def failed(
        self, entries: Sequence[Entry], lane: str, error: SlackError, now: float, threaded: bool = False
    ) -> None:
        if error.trouble not in ("rate", "credentials"):
            self.retries.failed(entries, lane, error, now, threaded)
            return
        self._stops, self._problem = self._stops + 1, {lane: str(error)}
        self.pause = Pause(now, error.wait or back_off(self._stops))
        if error.trouble == "rate":
            # Slack's limit outlasts a restart.
            with suppress(*DISK_TROUBLE), self._store.transaction():
                self._began.write(self._store, now)
                self._ends.write(self._store, now + self.pause.seconds)

    def succeeded(self, entries: Sequence[Entry], lane: str) -> None:
        self._stops, self._problem = 0, {}
        self.retries.succeeded(entries, lane)

    def problems(self) -> dict[str, str]:
        """By lane. An entry that has left the outbox is no longer a problem."""
        if self.retries or self._problem:
            owed = self._store.outbox.ids()
            self.retries.keep_only(owed)
            self._problem = self._problem if owed else {}
        return self.retries.problems() | self._problem
