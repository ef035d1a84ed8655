"""Tells people that something has been lost or left out: in the log, in Slack and in health."""

import logging
import time
from collections.abc import Callable, Sequence

from foundation.history import HOUR
from triage.messages import Item, Message
from triage.store import Store
from triage.store.periodic import Periodic

log = logging.getLogger(__name__)
_UNHEALTHY_FOR_S = 900


class Alarm:
    """One kind of trouble. It may be raised again and again, and the leads hear of it once in `every_s`."""

    def __init__(
        self,
        name: str,
        store: Store,
        leads: Sequence[str],
        every_s: float = HOUR,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._store, self._leads, self._monotonic = store, tuple(leads), monotonic
        self._told, self._every_s = Periodic(f"alarm {name}"), every_s
        self._problem, self._until = "", 0.0

    @property
    def problem(self) -> str:
        """For health. It lasts a quarter of an hour, so that a monitor cannot miss it."""
        return self._problem if self._monotonic() < self._until else ""

    def sound(self, title: str, advice: str, now: float) -> None:
        self._problem, self._until = f"{title}. {advice}", self._monotonic() + _UNHEALTHY_FOR_S
        if self._told.is_due(self._store, self._every_s, now):
            log.warning("%s", self._problem)
            with self._store.transaction():
                self._store.outbox.queue_message(Message(title, (Item(advice),), self._leads), now)
                self._told.done(self._store, now)
