"""Plays the held raw alerts through the pipeline's own stages, for the baseline and its holds.

Nothing is decided again: no decision, incident or post comes of it.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from foundation.history import DAY
from model.features import POSITION, WIDTH
from model.rhythm import RHYTHM
from model.scorer import Score, Scorer
from rules.coarse_keys import is_coarse
from triage.config import Config
from triage.engine.batch import Batch
from triage.engine.pipeline import BATCH, Pipeline
from triage.engine.site import Site
from triage.policy.evidence import Evidence
from triage.reasons import Reason
from triage.records import Decision, Sample
from triage.store import Store
from triage.store.rule_history import RuleHistory
from triage.store.upgrade import RELEARNT_SEQ, FirstRelease
from wazuh_integration.event import Event
from wazuh_integration.parser import NotAnAlert
from wazuh_integration.write_back import is_our_own

log = logging.getLogger(__name__)
_RHYTHM = slice(POSITION[RHYTHM[0]], POSITION[RHYTHM[-1]] + 1)


class Relearning(Pipeline):
    def __init__(self, config: Config, store: Store, site: Site, scorer: Scorer) -> None:
        # What only this release would have called a person for was never told.
        super().__init__(config, store, site, scorer, tells=False)
        self._stored, self._samples = FirstRelease(store), _Samples(store)
        self._incident = lru_cache(maxsize=1024)(store.incidents.get)
        rulebook, feedback = site.in_force(store)
        # A verdict forwards its hosts for the day after it, and not in the week before.
        self._memory.feedback = replace(feedback, confirmed={})
        self._gatherer.use(site.knowledge, rulebook, self._memory.feedback, scorer)

    def learn_next_batch(self) -> bool:
        """False when no raw alert is left."""
        store, batch = self._store, Batch()
        lines, received = self._stored.raw_lines_after(RELEARNT_SEQ.read(store), BATCH)
        if not lines:
            return False
        alerts = list(self._observed(lines))
        for (stored, evidence), score in zip(alerts, self._scores([each for _, each in alerts], batch), strict=True):
            self._learn(stored, evidence, score, batch)
        with store.transaction():
            self._stored.rewrite_details(_with_details(stored, evidence) for stored, evidence in alerts)
            self._stored.rewrite_samples(self._samples.completed_by(alerts))
            store.tuning.add_earned(self._recorder.new_routines(batch), received)
            store.save_history(self._history.drain(), self._wall_clock())
            RELEARNT_SEQ.write(store, max(lines))
        return True

    def _observed(self, lines: Mapping[int, bytes]) -> Iterator[tuple[Decision, Evidence]]:
        for stored in self._store.alerts.between(min(lines), max(lines)):
            try:
                alert = self._site.parser.parse(lines.get(stored.seq, b""))
                yield stored, self._gatherer.gather([alert], [is_our_own(alert)])[0]
            except NotAnAlert:  # It was cut too hard for storage.
                continue
            except Exception as error:  # One alert must not keep the service from ever starting.
                log.warning("The upgrade skips alert %d (%s)", stored.seq, type(error).__name__)

    def _learn(self, stored: Decision, evidence: Evidence, score: Score | None, batch: Batch) -> None:
        # What the former network took for an attack is held too, whatever this one makes of it.
        ruling = self._rule(evidence, Score(1.0, 1.0) if stored.reason == Reason.HIGH_SCORE else score)
        if ruling.priority is None:
            batch.note_routine(ruling.findings[-1], evidence.enriched)
        self._memory.hold(evidence, ruling, None, is_news=False)
        if stored.incident and (incident := self._incident(stored.incident)):
            # The first release counted all commands of a program in one step, and its card showed only the first.
            shown = any(step.dedup_key == evidence.details.dedup_key for step in incident.steps)
            self._tracker.resume(incident, evidence, told=shown and not incident.listed)


def _with_details(stored: Decision, evidence: Evidence) -> Decision:
    """The features that the former network read are kept, so that its score can still be explained."""
    features = stored.features[: _RHYTHM.stop] + evidence.features[_RHYTHM.stop : WIDTH] + stored.features[WIDTH:]
    details, alert = evidence.details, structs.replace(stored.alert, account=evidence.enriched.alert.account)
    return structs.replace(
        stored,
        alert=alert,
        pattern=details.pattern,
        dedup_key=details.dedup_key,
        features=features,
        days=int(evidence.age / DAY),
    )


class _Samples:
    """Gives the samples of verdicts today's dedup keys and features, so that a site model can be trained on them."""

    def __init__(self, store: Store) -> None:
        stored = FirstRelease(store)
        first_held = RuleHistory(store).first_raw_seq() or 0
        self._held: dict[int, Sample] = {}
        # Those whose raw alerts are gone, by their coarse key and host.
        self._older: dict[tuple[str, str], list[Sample]] = {}
        for sample in (each for target in stored.sample_targets() for each in store.actions.samples(*target)):
            decision = sample.decision
            if decision.seq >= first_held:
                self._held[decision.seq] = sample
            elif is_coarse(decision.dedup_key):
                self._older.setdefault((decision.dedup_key, decision.alert.subject), []).append(sample)

    def completed_by(self, alerts: Iterable[tuple[Decision, Evidence]]) -> Iterator[Sample]:
        for stored, evidence in alerts:
            if sample := self._held.pop(stored.seq, None):
                alert = structs.replace(evidence.enriched.alert, description="", fields={}, event=Event())
                decision = structs.replace(_with_details(sample.decision, evidence), alert=alert)
                yield Sample(decision, evidence.window, sample.context)
            # An alert without a telling detail can stand in for the older ones of its kind.
            for older in self._older.pop((evidence.coarse_key, stored.alert.subject), ()):
                yield _like(older, evidence)


def _like(sample: Sample, twin: Evidence) -> Sample:
    """The sample keeps its own rates. Its steps of the twin's kind get the twin's details."""
    details, meaning = twin.features[_RHYTHM.stop : WIDTH], sample.decision.features[: _RHYTHM.start]
    steps = (sample.window[start : start + WIDTH + 1] for start in range(0, len(sample.window), WIDTH + 1))
    window = b"".join(
        step[: _RHYTHM.stop] + details + step[WIDTH:] if step.startswith(meaning) else step for step in steps
    )
    return Sample(_with_details(sample.decision, twin), window, sample.context)
