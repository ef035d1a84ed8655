"""Tells people of lines that got no decision. Any of them may have been an attack."""

import time
from collections.abc import Callable

from foundation.history import HOUR
from triage.messages import Item, Message
from triage.phrases import counted
from triage.store import Store
from triage.store.marks import Mark
from triage.store.periodic import Periodic

_ADVICE = "See why with `wazuh-triage rejected`, and look for the alerts in Wazuh."
# How many rejected lines Slack has been told of, and when it last was.
_COUNT_TOLD, _TOLD = Mark("rejections_told", 0), Periodic("rejections_told_at")
_UNHEALTHY_FOR_S = 900


class Rejections:
    """It goes by the stored total, so a line that was rejected just before a crash is still reported."""

    def __init__(self, store: Store, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._store, self._monotonic = store, monotonic
        self._seen = _COUNT_TOLD.read(store)
        self._unhealthy_until = monotonic()

    @property
    def problem(self) -> str:
        recent = self._monotonic() < self._unhealthy_until
        return f"Alerts were rejected in the last {_UNHEALTHY_FOR_S // 60} minutes. {_ADVICE}" if recent else ""

    def report(self, now: float) -> None:
        """Slack is told at once, and then at most once an hour."""
        store = self._store
        total = Mark("rejected", 0).read(store)
        if total > self._seen:
            self._seen, self._unhealthy_until = total, self._monotonic() + _UNHEALTHY_FOR_S
        untold = total - _COUNT_TOLD.read(store)
        if untold > 0 and _TOLD.is_due(store, HOUR, now):
            title = f"wazuh-triage rejected {counted(untold, 'alert')} that it could not read or decide"
            with store.transaction():
                store.outbox.queue_message(Message(title, (Item(_ADVICE),)), now)
                _COUNT_TOLD.write(store, total)
                _TOLD.done(store, now)
