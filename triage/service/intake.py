"""Takes alerts from the sources to the pipeline. A source forgets an alert only after its decision is stored."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from foundation.errors import InputError
from foundation.history import HOUR
from model.scorer import Scorer
from triage.config import Config, Secrets
from triage.engine.batch import Batch
from triage.engine.pipeline import BATCH, Pipeline
from triage.engine.site import Site
from triage.learning.registry import bundle_in_force
from triage.messages import Message
from triage.phrases import counted, some, utc_stamp
from triage.service.alarms import Alarm
from triage.service.crashes import GuardedRunner
from triage.service.health import Health
from triage.service.monitoring import Metrics, notify_systemd
from triage.service.pace import Pace
from triage.store import Store
from triage.store.marks import FOLLOWER_POSITION, INDEXER_POSITION
from triage.store.missed_threats import MissedThreats
from triage.store.periodic import Periodic
from wazuh_integration.sources import Source
from wazuh_integration.sources.follower import Follower
from wazuh_integration.sources.spool import Spool

log = logging.getLogger(__name__)
Worker = Callable[[threading.Event], None]
_MODEL_FAILED = "The model has failed. Everything that no rule suppresses is forwarded, rolled up."
_MODEL_FAILURE_TOLD = Periodic("model_failure_told")


def _feed_watchdog() -> None:
    notify_systemd("WATCHDOG=1")


def open_sources(
    config: Config, secrets: Secrets, store: Store, health: Health
) -> tuple[dict[str, Source], dict[str, Worker]]:
    """The sources by the name under which each keeps its position, and the workers that some of them need."""
    sources: dict[str, Source] = {"spool": Spool(config.state / "spool")}
    if config.alerts_log:
        sources[FOLLOWER_POSITION.name] = Follower(Path(config.alerts_log), FOLLOWER_POSITION.read(store))
    if not (settings := config.indexer):
        return sources, {}
    from wazuh_integration.sources.indexer import IndexerSource
    from wazuh_integration.sources.opensearch import Indexer

    too_late = Alarm("late alerts", store, config.slack.leads, every_s=0)
    health.watch(lambda: [too_late.problem])

    def missed(days: dict[int, int]) -> None:
        title = f"{counted(sum(days.values()), 'alert')} reached the indexer too late, and got no decision"
        dates = some([utc_stamp(start_ms / 1000)[:10] for start_ms in days])
        advice = f"They are dated {dates} (UTC). Look at them in Wazuh, and find out what held them up."
        with health.surviving_the_disk("jobs"):
            too_late.sound(title, advice, time.time())

    indexer = Indexer(settings.url, settings.index, settings.username, secrets.indexer_password, settings.ca_file)
    overlap_s, position = settings.overlap_minutes * 60, INDEXER_POSITION.read(store)
    source = IndexerSource(indexer, settings.poll_seconds, overlap_s, position, missed=missed)
    return sources | {INDEXER_POSITION.name: source}, {"indexer": source.run}


class Intake:
    def __init__(
        self,
        config: Config,
        store: Store,
        site: Site,
        sources: dict[str, Source],
        health: Health,
        metrics: Metrics,
        decided: Callable[[Batch], None],
    ) -> None:
        """`decided` is given each batch once it is stored."""
        self._config, self._store, self._sources = config, store, sources
        self._health, self._metrics, self._decided = health, metrics, decided
        self._promoted = store.models.promoted()
        self._scorer = self._load_model()
        build = partial(
            Pipeline, config, store, site, posts=not config.shadow, tells=not config.shadow, returns_fields=False
        )
        self._runner = GuardedRunner(lambda: build(self._scorer), config, _feed_watchdog)
        self._model_failing, self._last_alert = False, -math.inf
        health.watch(lambda: [source.problem for source in sources.values()])

    def quiet_for(self) -> float:
        """The seconds since an alert was last decided. It is infinite until the first one."""
        return time.monotonic() - self._last_alert

    def _load_model(self) -> Scorer:
        scorer = Scorer(bundle_in_force(self._config, self._store), self._config.device)
        log.info("Scoring with model %s on %s", scorer.bundle.name, scorer.provider)
        return scorer

    def swap_model(self) -> None:
        """Load a newly promoted model, on the calling thread. It takes over between two batches."""
        if (promoted := self._store.models.promoted()) != self._promoted:
            self._promoted = promoted
            try:
                self._scorer = self._load_model()
                self._health.set("promotion", "")
            except InputError as error:
                self._health.set("promotion", f"The last model stays in force. {error}")

    def run(self, stop: threading.Event, ready: Callable[[], None]) -> None:
        # Where a new source starts is stored before anything is read from it.
        self._decide([], self._positions(), stop)
        ready()
        pace, fed = Pace(), 0.0
        while not stop.is_set():
            taken = 0
            for source in self._sources.values():
                if not stop.is_set() and (lines := source.take(BATCH)) and self._decide(lines, self._positions(), stop):
                    source.forget()
                    taken += len(lines)
            # The pipeline opens the incident for a missed threat, and that must not wait for the next alert.
            if not taken and not self._config.shadow and MissedThreats(self._store).waiting():
                self._decide([], {}, stop)
            if time.monotonic() - fed > 1:
                fed = time.monotonic()
                _feed_watchdog()
            stop.wait(pace.rest(taken, time.monotonic()))

    def _positions(self) -> dict[str, str]:
        return {name: position for name, source in self._sources.items() if (position := source.position())}

    def _decide(self, lines: Sequence[bytes], positions: dict[str, str], stop: threading.Event) -> bool:
        """Returns False only if told to stop before the lines could be stored."""
        batches = None
        while batches is None and not stop.is_set():
            _feed_watchdog()
            with self._health.surviving_the_disk("intake"), self._metrics.batches.time():
                self._runner.pipeline.use(self._scorer)
                batches = self._runner.process(lines, positions)
        for batch in batches or ():
            with self._health.surviving_the_disk("intake"):
                self._after(batch)
        return batches is not None

    def _after(self, batch: Batch) -> None:
        if batch.rejected:
            log.warning("Rejected %d lines. The first: %s", len(batch.rejected), batch.rejected[0][0])
        if batch.decisions:
            self._last_alert = time.monotonic()
            self._note_model(batch.model_error)
        self._decided(batch)

    def _note_model(self, error: str) -> None:
        began, self._model_failing = error and not self._model_failing, bool(error)
        self._health.set("model", error and _MODEL_FAILED)
        if began:
            log.error("%s (%s)", _MODEL_FAILED, error)
            if _MODEL_FAILURE_TOLD.is_due(self._store, HOUR, now := time.time()):
                self._store.outbox.queue_message(Message(_MODEL_FAILED), now)
                _MODEL_FAILURE_TOLD.done(self._store, now)
