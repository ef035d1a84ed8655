"""For a run whose stored decisions nobody will read: only enough of each alert to know it if it comes again."""

from collections.abc import Iterable

from triage.records import Decision
from triage.store import Store


class PassingAlerts:
    """Takes the place of `Store.alerts` for the pipeline. Its table lasts as long as this thread's connection."""

    def __init__(self, store: Store) -> None:
        self._store = store
        store.run("CREATE TEMP TABLE IF NOT EXISTS passed (ms, identity, PRIMARY KEY (ms, identity)) WITHOUT ROWID")

    def latest_ms(self) -> int:
        stored = self._store.alerts.latest_ms()
        return max(stored, int(self._store.value("SELECT coalesce(max(ms), ?) FROM passed", stored)))

    def holds(self, identity: tuple[int, int]) -> bool:
        has_passed = self._store.value("SELECT 1 FROM passed WHERE ms = ? AND identity = ?", *identity)
        return bool(has_passed) or self._store.alerts.holds(identity)

    def add(self, decisions: Iterable[Decision], identities: Iterable[tuple[int, int]], received: float) -> None:
        self._store.write_many("INSERT INTO passed VALUES (?, ?)", identities)
