"""Calls an outside monitor while all is well. The monitor raises the alarm when the calls stop."""

import logging
import threading
import time
from collections.abc import Callable

from foundation.web import NotAccepted
from triage import config
from triage.webhooks.destination import Destination

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(
        self,
        settings: config.Heartbeat,
        secrets: config.Secrets,
        problems: Callable[[], list[str]],
        quiet_for: Callable[[], float],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`quiet_for` gives the seconds since an alert was last decided."""
        self._settings, self._problems, self._quiet_for, self._clock = settings, problems, quiet_for, clock
        self._destination = Destination(settings, secrets, "heartbeat")
        self._due = clock()
        # A call that fails is no problem for health: that would stop the calls, and the monitor notices anyway.
        self.problem = (
            f"The heartbeat needs {settings.url_env} in the environment or in `secrets_file`."
            if self._destination.missing
            else ""
        )

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(min(self._settings.every_seconds, 1)):
            self.beat_if_due()

    def beat_if_due(self) -> None:
        flowing = self._quiet_for() <= self._settings.quiet_minutes * 60
        if not self.problem and self._clock() >= self._due and flowing and not self._problems():
            self._due = self._clock() + self._settings.every_seconds
            try:
                self._destination.ping()
            except NotAccepted as error:
                log.warning("The heartbeat was not accepted: %s", error)
