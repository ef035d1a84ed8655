"""The workers that get things out of the service: one for Slack, and one for each webhook."""

import threading
import time
from functools import partial

from foundation.history import HOUR
from slack_bot.delivery.worker import Delivery
from triage.config import Config, Secrets
from triage.messages import Message
from triage.service.health import Health
from triage.service.intake import Worker
from triage.store import Store
from triage.store.health import cannot_write
from triage.store.webhooks import WebhookQueue
from triage.webhooks.events import queue_events
from triage.webhooks.receivers import IDLE_S, Sender, receivers

# A write that fails for less than this is not worth a message.
_DISK_TOLD_AFTER_S = 10


class Outlets:
    def __init__(self, config: Config, secrets: Secrets, store: Store, delivery: Delivery, health: Health) -> None:
        self._config, self._store, self._delivery, self._health = config, store, delivery, health
        self._owed = threading.Event()
        self._last_written, self._disk_told = time.monotonic(), -2.0 * HOUR
        senders = {receiver.label: Sender(receiver, store) for receiver in receivers(config, secrets)}
        health.watch(lambda: [*delivery.problems.values(), *(sender.problem for sender in senders.values())])
        self.workers: dict[str, Worker] = {"delivery": self._deliver, "events": self._make_events}
        self.workers |= {f"webhook {name}": partial(self._send, name, sender) for name, sender in senders.items()}

    def wake(self) -> None:
        """Something may have been queued for Slack."""
        self._owed.set()

    def _deliver(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self._owed.clear()
            with self._health.surviving_the_disk("delivery"):
                self._tell_of_the_disk()
                wait = self._delivery.step()
                self._health.set_writing("receipts", not self._delivery.cannot_write)
                self._owed.wait(wait)

    def _tell_of_the_disk(self) -> None:
        now = time.monotonic()
        if not self._health.cannot_write:
            self._last_written = now
        elif now - self._last_written > _DISK_TOLD_AFTER_S and now - self._disk_told > HOUR:
            self._disk_told = now
            self._delivery.say(Message(f"wazuh-triage is deciding no alerts. {cannot_write(self._config.state)}"))

    def _make_events(self, stop: threading.Event) -> None:
        with self._health.surviving_the_disk("events"):
            WebhookQueue(self._store).keep_only([hook.key for hook in self._config.webhooks])
        while not stop.is_set():
            with self._health.surviving_the_disk("events"):
                if not queue_events(self._config, self._store, time.time()):
                    stop.wait(IDLE_S)

    def _send(self, name: str, sender: Sender, stop: threading.Event) -> None:
        while not stop.is_set():
            with self._health.surviving_the_disk(f"webhook {name}"):
                # A short wait, so that a jump of the clock is noticed.
                stop.wait(min(sender.step(), IDLE_S))
