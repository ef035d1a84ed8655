"""When the whole feed, each syslog device and each core host was last heard."""

from collections.abc import Mapping
from typing import NamedTuple

from triage.store.database import Database


class Feed(NamedTuple):
    key: str
    name: str
    first: float
    last: float
    longest_gap: float
    # 1 once its silence has been reported, and 2 once it has been heard again.
    silent: int


class Feeds:
    def __init__(self, database: Database) -> None:
        self._db = database

    def heard(self, names: Mapping[str, str], now: float, listening_since: float) -> None:
        """A gap in which nobody listened, or that was reported as an outage, says nothing about the feed's habits."""
        self._db.write_many(
            """INSERT INTO feeds (key, name, first, last) VALUES (?1, ?2, ?3, ?3) ON CONFLICT (key) DO UPDATE SET
               longest_gap = max(longest_gap, (silent = 0) * (?3 - max(last, ?4))),
               last = ?3, silent = 2 * (silent > 0)""",
            [(key, name, now, listening_since) for key, name in names.items()],
        )

    def restart(self, now: float) -> None:
        """After an outage of the whole feed, each gets its usual time to be heard again."""
        self._db.write("UPDATE feeds SET last = ? WHERE NOT silent", now)

    def all(self) -> list[Feed]:
        return [Feed(*row) for row in self._db.run("SELECT * FROM feeds").fetchall()]

    def set_silent(self, key: str, silent: bool) -> None:
        self._db.write("UPDATE feeds SET silent = ? WHERE key = ?", silent, key)
