"""The resident service: puts its parts together, and runs each worker on a thread of its own."""

import logging
import threading
import time
from functools import partial
from pathlib import Path

from foundation.errors import InputError
from slack_bot.cards import Cards
from slack_bot.client import Slack
from slack_bot.delivery.worker import Delivery
from slack_bot.handlers.dispatch import Handlers
from slack_bot.handlers.roles import Roles
from slack_bot.listener import Listener
from slack_bot.terminal import Terminal
from triage.config import Config, Secrets
from triage.console.parts import Parts
from triage.console.service import ServiceConsole
from triage.engine.batch import Batch
from triage.engine.site import Site
from triage.service.health import Health
from triage.service.heartbeat import Heartbeat
from triage.service.intake import Intake, Worker, open_sources
from triage.service.jobs import PeriodicJobs
from triage.service.monitoring import Endpoint, Metrics, notify_systemd
from triage.service.outlets import Outlets
from triage.service.rejections import Rejections
from triage.service.response_workers import response_workers
from triage.service.upgrading import upgraded_store
from triage.store.integrity import DamagedState, is_damage
from triage.store.marks import CLICKS

log = logging.getLogger(__name__)
_JOBS_EVERY_S, _LONGEST_STOP_S = 1.0, 20


def slack_client(config: Config, secrets: Secrets) -> Slack:
    slack = config.slack
    return Slack(secrets.bot_token, slack.api_url, slack.proxy, slack.ca_file, clicks=bool(secrets.app_token))


class Service:
    def __init__(self, config: Config, secrets: Secrets, config_file: Path | None = None) -> None:
        if secrets.bot_token and not config.slack.channel:
            raise InputError(
                f"{config_file}: `slack.channel` is missing, but a bot token is set. Add the channel's id."
            )
        self.stop, self._died = threading.Event(), False
        site = Site(config)
        slack = slack_client(config, secrets) if config.slack.channel else None
        self._store = store = upgraded_store(config, slack)
        self._health = health = Health(store, self.stop)
        metrics = Metrics(store, health.problems)

        self._sources, self._workers = open_sources(config, secrets, store, health)
        self._intake = Intake(config, store, site, self._sources, health, metrics, self._decided)
        self._jobs, self._rejections = PeriodicJobs(config, config_file, store, site, time.time()), Rejections(store)
        health.watch(lambda: [*self._jobs.problems, self._rejections.problem])

        delivery = Delivery(config, store, Cards(config, store, site), slack or Terminal())
        self._outlets = Outlets(config, secrets, store, delivery, health)
        self._workers |= self._outlets.workers
        if slack and not secrets.bot_token:
            health.set("token", "SLACK_BOT_TOKEN is not set, so cards stay pending.")
        elif slack and secrets.app_token:
            handlers = Handlers(config, store, site, slack, self._outlets.wake)
            listener = Listener(slack, secrets.app_token, handlers.handle)
            self._workers["listener"] = listener.run
            health.watch(lambda: [listener.problem])
        self._workers |= response_workers(config, secrets, store, health, slack)
        roles = Roles(config.slack, slack) if slack else None
        console = ServiceConsole(Parts(config, store, site, secrets, roles, self._outlets.wake, slack=slack))
        self._workers["console"] = console.run
        health.watch(lambda: [console.problem])
        if config.heartbeat:
            heartbeat = Heartbeat(config.heartbeat, secrets, health.problems, self._intake.quiet_for)
            self._workers["heartbeat"] = heartbeat.run
            health.watch(lambda: [heartbeat.problem])
        if config.metrics_port:
            endpoint = Endpoint(config.metrics_listen, config.metrics_port, health.problems, metrics.registry)
            self._workers["metrics"] = endpoint.run

    def run(self) -> bool:
        """Until `stop` is set. Returns False if a worker died, so that the process ends and is restarted."""
        workers = {**self._workers, "jobs": self._run_jobs, "health": self._health.run}
        threads = [
            threading.Thread(target=self._work, args=each, name=each[0], daemon=True) for each in workers.items()
        ]
        for thread in threads:
            thread.start()
        self._work("intake", partial(self._intake.run, ready=self._say_ready))
        notify_systemd("STOPPING=1")
        self._outlets.wake()
        deadline = time.monotonic() + _LONGEST_STOP_S
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        self._jobs.stop()
        self._store.close()
        return not self._died

    def _say_ready(self) -> None:
        notify_systemd("READY=1")
        log.info("Ready. Reading the %s", " and the ".join(self._sources))

    def _work(self, name: str, worker: Worker) -> None:
        try:
            worker(self.stop)
        except Exception as error:
            self._died = True
            if is_damage(error):
                log.error(
                    "%s", error if isinstance(error, DamagedState) else DamagedState(self._store.path, str(error))
                )
            else:
                log.exception("The %s worker died", name)
        finally:
            self.stop.set()

    def _decided(self, batch: Batch) -> None:
        self._jobs.silence.heard(batch.decisions)
        if batch.incidents:
            self._outlets.wake()

    def _run_jobs(self, stop: threading.Event) -> None:
        clicks = int("listener" in self._workers)
        while not stop.is_set():
            with self._health.surviving_the_disk("jobs"):
                if CLICKS.read(self._store) != clicks:
                    CLICKS.write(self._store, clicks)
                self._intake.swap_model()
                self._rejections.report(time.time())
                self._jobs.run_due(time.time())
                if self._store.outbox.pending():
                    self._outlets.wake()
            stop.wait(_JOBS_EVERY_S)
