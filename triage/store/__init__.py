"""The service's state. All SQL is in this package."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from foundation.errors import InputError
from triage.store.actions import Actions
from triage.store.alerts import Alerts
from triage.store.audit import Audit
from triage.store.database import Database
from triage.store.feeds import Feeds
from triage.store.history import StoredHistory
from triage.store.incidents import Incidents
from triage.store.marks import BASELINE_KEY
from triage.store.models import Models
from triage.store.outbox import Outbox
from triage.store.retention import Retention
from triage.store.statistics import Statistics
from triage.store.tuning import Tuning

FILE = "triage.db"
TOTALS = ("forwarded", "suppressed", "rejected", "duplicates")


class Store(Database):
    def __init__(self, folder: Path, durable: bool = True, migrate: bool = True) -> None:
        try:
            folder.mkdir(0o710, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder}: {error.strerror}. Set `state_dir` to a folder that this user can write."
            ) from None
        super().__init__(folder / FILE, durable, migrate)
        self.history = StoredHistory(self)
        self.alerts, self.incidents, self.outbox = Alerts(self, self.history.load), Incidents(self), Outbox(self)
        self.actions, self.tuning, self.audit = Actions(self), Tuning(self), Audit(self)
        self.models, self.feeds, self.statistics = Models(self), Feeds(self), Statistics(self, self.alerts)
        self.retention = Retention(self, self.alerts)
        self.load_history, self.save_history = self.history.load, self.history.save

    def totals(self) -> dict[str, int]:
        """In one statement, so that they agree with one another while the service writes."""
        sql = f"SELECT name, value FROM marks WHERE name IN {TOTALS} UNION ALL SELECT 'pending', count(*) FROM outbox"
        return dict.fromkeys(TOTALS, 0) | dict(self.run(sql).fetchall())


@contextmanager
def scratch_store(baseline_key: bytes = b"") -> Iterator[Store]:
    """A blank state for one use. With a site's key, alerts get the dedup keys that its model knows."""
    with TemporaryDirectory(prefix="wazuh-triage-") as folder:
        store = Store(Path(folder), durable=False)
        try:
            if baseline_key:
                BASELINE_KEY.write(store, baseline_key.hex())
            yield store
        finally:
            store.close()
