"""Says how far an upgrade has come, while the service's workers have not started and no alert is decided."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from foundation.errors import InputError
from slack_bot.client import Slack, SlackError
from triage.config import Config
from triage.messages import Item, Message
from triage.phrases import duration
from triage.service.monitoring import Endpoint, health_registry, notify_systemd
from triage.store import Store
from triage.store.health import note_upgrade
from triage.store.state import is_older, service_store
from triage.upgrade import upgrade

log = logging.getLogger(__name__)
_LOOK_EVERY_S, _LOG_EVERY_S = 0.5, 10
# An upgrade that is over sooner is not worth a message.
_SLACK_AFTER_S, _SLACK_EVERY_S = 5, 600
_MEANWHILE = "No alert is decided until it is done. Alerts wait meanwhile, and none is lost."


def upgraded_store(config: Config, slack: Slack | None) -> Store:
    """The service's store, brought up to date. The caller holds the state's lock."""
    report = _Report(config, slack)
    try:
        if is_older(config):
            report.progress()
        store = service_store(config)
        upgrade(config, store, report.progress)
    finally:
        report.stop()
    report.say_done(store)
    return store


class _Report:
    """It reports from threads of its own, and past the database, which the upgrade may hold in one long transaction."""

    def __init__(self, config: Config, slack: Slack | None) -> None:
        self._config, self._slack = config, slack
        self._share, self._began, self._slack_was_told = 0.0, 0.0, False
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def progress(self, share: float = 0) -> None:
        notify_systemd("WATCHDOG=1\nEXTEND_TIMEOUT_USEC=300000000")
        self._share = max(self._share, share)
        if not self._threads:
            self._begin()

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        note_upgrade(self._config.state, "")

    def say_done(self, store: Store) -> None:
        if self._threads:
            notify_systemd("STATUS=")
            text = f"The upgrade of wazuh-triage is done, after {duration(time.monotonic() - self._began)}"
            log.info("%s", text)
            if self._slack_was_told:
                store.outbox.queue_message(
                    Message(text, (Item("The alerts that waited are decided now."),)), time.time()
                )

    def _headline(self) -> str:
        return f"wazuh-triage is upgrading its state: {min(self._share, 0.99):.0%} done"

    def _problems(self) -> list[str]:
        return [f"{self._headline()}. {_MEANWHILE}"]

    def _begin(self) -> None:
        config, self._began = self._config, time.monotonic()
        workers: list[Callable[[threading.Event], None]] = [self._publish, self._tell_slack]
        # The service itself reports a port that is taken.
        with suppress(InputError):
            if port := config.metrics_port:
                workers.append(
                    Endpoint(config.metrics_listen, port, self._problems, health_registry(self._problems)).run
                )
        self._threads = [threading.Thread(target=worker, args=(self._stop,), daemon=True) for worker in workers]
        for thread in self._threads:
            thread.start()

    def _publish(self, stop: threading.Event) -> None:
        log_at = 0.0
        while True:
            (problem,) = self._problems()
            note_upgrade(self._config.state, problem)
            notify_systemd(f"STATUS={self._headline()}")
            if time.monotonic() >= log_at:
                log_at = time.monotonic() + _LOG_EVERY_S
                log.info("%s", problem)
            if stop.wait(_LOOK_EVERY_S):
                return

    def _tell_slack(self, stop: threading.Event) -> None:
        wait: float = _SLACK_AFTER_S
        while self._slack and not stop.wait(wait):
            try:
                self._slack.post(self._config.slack.channel, Message(self._headline(), (Item(_MEANWHILE),)))
                self._slack_was_told, wait = True, _SLACK_EVERY_S
            except SlackError as error:
                log.warning("Slack could not be told of the upgrade: %s", error)
                wait = _SLACK_EVERY_S / 10
