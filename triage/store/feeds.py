"""When the whole feed, each syslog device and each core host was last heard."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from triage.store.database import Database


class FeedState(IntEnum):
    """The values are stored."""

    FLOWING = 0
    REPORTED_SILENT = 1
    # Heard again after its silence was reported, and nobody has been told of that yet.
    BACK = 2


class Feed(NamedTuple):
    key: str
    name: str
    first: float
    last: float
    longest_gap: float
    state: FeedState


class Feeds:
    def __init__(self, database: Database) -> None:
        self._db = database

    def heard(self, names: Mapping[str, str], now: float, listening_since: float) -> None:
        """A gap in which nobody listened, or that was reported as an outage, says nothing of the feed's pace."""
        self._db.write_many(
            f"""INSERT INTO feeds (key, name, first, last) VALUES (?1, ?2, ?3, ?3) ON CONFLICT (key) DO UPDATE SET
                longest_gap = max(longest_gap, (silent = {FeedState.FLOWING:d}) * (?3 - max(last, ?4))),
                last = ?3, silent = {FeedState.BACK:d} * (silent != {FeedState.FLOWING:d})""",
            [(key, name, now, listening_since) for key, name in names.items()],
        )

    def restart(self, now: float) -> None:
        """After an outage of the whole feed, each gets its usual time to be heard again."""
        self._db.write("UPDATE feeds SET last = ? WHERE silent = ?", now, FeedState.FLOWING)

    def forget_future_times(self, now: float) -> None:
        """They come from a clock that was ahead, and would keep the feed from ever counting as silent."""
        self._db.write("UPDATE feeds SET last = ?1 WHERE last > ?1", now)

    def all(self) -> list[Feed]:
        rows = self._db.run("SELECT key, name, first, last, longest_gap, silent FROM feeds").fetchall()
        return [Feed(key, name, first, last, gap, FeedState(state)) for key, name, first, last, gap, state in rows]

    def set_state(self, key: str, state: FeedState) -> None:
        self._db.write("UPDATE feeds SET silent = ? WHERE key = ?", state, key)
