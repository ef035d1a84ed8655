"""Looks after the database: removes old data, and searches the file for damage."""

import logging
import sqlite3
import threading
from collections.abc import Callable

from foundation.history import DAY
from triage.config import Config
from triage.messages import Item, Message
from triage.phrases import duration
from triage.service.alarms import Alarm
from triage.store import Store
from triage.store.integrity import DamagedState
from triage.store.marks import ALIVE, LAST_SEQ
from triage.store.periodic import Periodic
from triage.store.retention import Removed
from triage.store.state import remove_plain_leftovers
from triage.store.trusted_time import TrustedTime, doubted_difference

log = logging.getLogger(__name__)
_PRUNE_EVERY_S = 600
_CHECKED = Periodic("checked")


def clock_doubt(store: Store) -> str:
    """Empty while the clock is believed."""
    if not (difference := doubted_difference(store)):
        return ""
    cause = (
        f"The service was stopped for {duration(difference)}, or the clock jumped ahead by that much."
        if difference > 0
        else f"The clock went back by {duration(-difference)}."
    )
    return f"{cause} Old data is removed again once the clock is put right, or has run steadily for up to a day."


class Pruning:
    def __init__(self, config: Config, store: Store, monotonic: Callable[[], float]) -> None:
        self._limits, self._store, self._monotonic = config.retention, store, monotonic
        self._clock = TrustedTime(store, ALIVE.read(store) or store.alerts.received(LAST_SEQ.read(store)) or 0)
        self._last_run, self._next_pruning = monotonic(), 0.0
        # Old decisions that go early are worth a message now and then. Only worse than that makes health bad.
        self._shortened = Alarm("decisions removed early", store, config.slack.leads, 7 * DAY, monotonic)
        self._losing = Alarm("alerts removed early", store, config.slack.leads, DAY, monotonic)
        self._losing_evidence = Alarm("evidence removed early", store, config.slack.leads, DAY, monotonic)
        remove_plain_leftovers(config.state)

    @property
    def problem(self) -> str:
        return self._losing_evidence.problem or self._losing.problem

    def run(self, now: float) -> None:
        """About once a minute."""
        limits, retention = self._limits, self._store.retention
        previous, self._last_run = self._last_run, self._monotonic()
        doubted_before = doubted_difference(self._store)
        believed = self._clock.believes(now, self._last_run - previous)
        if not doubted_before and (doubt := clock_doubt(self._store)):
            log.warning("%s", doubt)
        if believed:
            retention.arrival_times.mend(now)
        if self._last_run >= self._next_pruning:
            self._next_pruning = self._last_run + _PRUNE_EVERY_S
            if believed:
                self._tell_of(retention.prune(now, limits.raw_days, limits.alert_days, limits.max_gb * 1e9), now)
            else:
                self._tell_of(retention.limit_size(limits.max_gb * 1e9), now)

    def _tell_of(self, removed: Removed, now: float) -> None:
        limits = self._limits
        if removed.decisions or removed.whole_alerts:
            log.info(
                "To keep within `retention.max_gb`, %d decisions and %d whole alerts were removed early",
                removed.decisions,
                removed.whole_alerts,
            )
        full = f"The state of wazuh-triage has reached `retention.max_gb` ({limits.max_gb:g} GB)"
        if removed.still_over:
            advice = "All alerts that can go are gone, and what is left is still larger. Raise the limit."
            self._losing_evidence.sound(full, advice, now)
        elif removed.evidence:
            advice = "The evidence of open incidents is being removed, oldest first. Raise the limit, or close them."
            self._losing_evidence.sound(full, advice, now)
        elif removed.whole_alerts:
            advice = (
                f"The oldest whole alerts are being removed before their {limits.raw_days:g} days are up. "
                "Those of open incidents are kept. Raise the limit, or lower `retention.raw_days`."
            )
            self._losing.sound(full, advice, now)
        elif removed.decisions:
            advice = (
                f"The oldest decisions are being removed before their {limits.alert_days:g} days are up, so searches "
                "and reports reach less far back. Raise the limit, or lower `retention.alert_days`."
            )
            self._shortened.sound(full, advice, now)


class DamageCheck:
    """Reads every page once a day, in a thread of its own, since that takes minutes for a large file.

    Damage in a page that scoring does not need leaves the service running: cards still matter more.
    """

    def __init__(self, config: Config, store: Store) -> None:
        self._leads, self._store = config.slack.leads, store
        self._thread: threading.Thread | None = None
        self._told = False
        self.problem = ""

    def run(self, now: float) -> None:
        store = self._store
        if self.problem and not self._told:
            message = Message("The database of wazuh-triage is damaged", (Item(self.problem),), self._leads)
            store.outbox.queue_message(message, now)
            self._told = True
        elif not (self.problem or (self._thread and self._thread.is_alive())) and _CHECKED.is_due(store, DAY, now):
            self._thread = threading.Thread(target=self._check, args=(now,), name="check", daemon=True)
            self._thread.start()

    def _check(self, now: float) -> None:
        try:
            self._store.check()
            _CHECKED.done(self._store, now)
        except DamagedState as error:
            self.problem = str(error)
        except (OSError, sqlite3.Error) as error:
            log.warning("The daily check of the database could not finish, and will be repeated: %s", error)
