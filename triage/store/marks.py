"""Single stored values, such as totals and read positions, each with its type and default.

A mark that only one module uses is declared in that module. Names are stored, and never change.
"""

import secrets
from dataclasses import dataclass
from typing import Generic, TypeVar

from triage.store.database import Database

Value = TypeVar("Value", int, float, str)


@dataclass(frozen=True)
class Mark(Generic[Value]):
    name: str
    default: Value

    def read(self, database: Database) -> Value:
        stored = database.value("SELECT value FROM marks WHERE name = ?", self.name)
        return self.default if stored is None else type(self.default)(stored)

    def write(self, database: Database, value: Value) -> None:
        database.write("INSERT OR REPLACE INTO marks VALUES (?, ?)", self.name, value)


LAST_SEQ = Mark("last_seq", 0)
LAST_INCIDENT = Mark("last_incident", 0)
# The warm-up's last alert. An incident whose `last_seq` is no higher is history: nobody was told of it.
WARM_UP_SEQ = Mark("warm_up_seq", 0)
# Where the follower of alerts.json and the indexer source go on reading.
FOLLOWER_POSITION, INDEXER_POSITION = Mark("follower", ""), Mark("indexer", "")
# The wall clock when the service last ran, and since when Slack has taken nothing (zero while it works).
ALIVE, SLACK_FAILING_SINCE = Mark("alive", 0.0), Mark("slack_failing_since", 0.0)
# One while the service listens for clicks.
CLICKS = Mark("clicks", 0)
# What makes the service unhealthy, as a JSON list of sentences.
PROBLEMS = Mark("problems", "[]")
BASELINE_KEY = Mark("baseline_key", "")


def baseline_key(database: Database) -> bytes:
    """The site's own key for the baseline's hashes, made at first use."""
    with database.transaction():
        if not BASELINE_KEY.read(database):
            BASELINE_KEY.write(database, secrets.token_hex(16))
        return bytes.fromhex(BASELINE_KEY.read(database))
