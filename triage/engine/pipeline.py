"""The path of an alert. The service, replay, warm-up and evaluation all go through it.

hook or follower -> `process` -> outbox -> `slack_bot.delivery.worker` -> card
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import islice

from foundation.history import History
from model.features import POSITION
from model.scorer import Score, Scorer
from model.site_model import Case
from triage.config import Config
from triage.engine.batch import Batch, Recorder
from triage.engine.correlation import Tracker
from triage.engine.decision import Ruling, decide
from triage.engine.evidence import Evidence, Gatherer
from triage.engine.missed_threats import open_missed_threats
from triage.engine.preparation import Prepared, Preparer
from triage.engine.second_process import SecondProcess, collect_garbage_seldom
from triage.engine.site import Site
from triage.engine.suspicion import Suspicions
from triage.reasons import Reason
from triage.records import Circumstances, Decision, Incident, Priority
from triage.store import Store
from triage.store.marks import LAST_SEQ, baseline_key

# A batch writes the history of each host in it once, so a large one is cheap for a large estate.
BATCH = 6144
_BATCH_BYTES = 16 * 1024 * 1024
# While one share of a batch is scored on another thread, the evidence for the next few is gathered.
_SHARE, _SHARES_AHEAD = 256, 2
# On a card that notified, an alert with this share of the threshold is held like the attack that it came with.
_HELD_BY_ASSOCIATION = 1 / 3
_SIGN_OVERALL = POSITION["sign overall"]
_AS_IF_SCORED = (
    Reason.WEAK_SIGNS,
    Reason.SENSITIVE_OBJECT,
    Reason.STABLE_FIELD,
    Reason.ATTACK_SIGN,
    Reason.REMOTE_FROM_OUTSIDE,
)
_circumstances = lru_cache(maxsize=4096)(Circumstances)


class Pipeline:
    """If `process` raises, memory is ahead of the store: make a new pipeline and give it the same lines."""

    def process(self, lines: Sequence[bytes], positions: Mapping[str, str] | None = None) -> Batch:
        """Decide the alerts. One transaction stores the decisions, what is owed to Slack and the read positions."""
        batch = Batch()
        self._catch_up()
        gathered = (
            self._gather(prepared, self._knowledge, self._rulebook, self._feedback, self._scorer)
            for prepared in self._new_alerts(lines, batch)
        )
        for evidence, score in self._scored(gathered, batch):
            batch.decisions.append(self._conclude(evidence, score, batch))
        self._recorder.commit(batch, self._tracker, self._history, positions or {})
        return batch

    def _conclude(self, evidence: Evidence, score: Score | None, batch: Batch) -> Decision:
        self._last_seq += 1
        ruling = decide(evidence, self._suspicions.about(evidence, self._feedback), score, self._threshold)
        incident = news = None
        if ruling.priority is not None:
            incident, news = self._tracker.add(self._last_seq, evidence, ruling, self._feedback)
        self._remember(evidence, score, ruling, incident, batch)
        enriched = evidence.enriched
        assets = tuple(asset.name for asset in enriched.assets) if enriched.assets else ()
        return Decision(
            seq=self._last_seq,
            alert=enriched.alert,
            circumstances=_circumstances(self._model, self._threshold, assets, enriched.core, enriched.kind),
            features=evidence.features,
            days=evidence.history_days,
            forwarded=incident is not None,
            reason=ruling.code,
            score=ruling.score,
            incident=incident.id if incident else None,
            pattern=evidence.details.pattern,
            habit=evidence.details.habit,
            notified=news is not None,
            listed=incident is not None and incident.listed,
        )

    def _remember(
        self, evidence: Evidence, score: Score | None, ruling: Ruling, incident: Incident | None, batch: Batch
    ) -> None:
        """Keep what this ruling means for later alerts."""
        suspicions, reason = self._suspicions, ruling.reason
        if reason is Reason.CONTEXT:
            suspicions.count_context(evidence)
        elif score is None or reason is Reason.FORWARD_RULE:
            return
        elif ruling.priority is Priority.UNFAMILIAR or reason is Reason.SUPPRESS_RULE:
            suspicions.add_weak_sign(evidence, min(ruling.score, self._threshold))
        if incident is None or incident.listed or score is None or reason is Reason.CONTEXT:
            return
        if ruling.calls_a_person and not score.taught_as_harmless:
            suspicions.watch(evidence)
        # Everyday alerts score higher in an attack's wake, so one is held with it only if it has a sign of its own.
        associated = ruling.score >= self._threshold * _HELD_BY_ASSOCIATION and evidence.features[_SIGN_OVERALL] > 0
        scored = ruling.high_score or associated or reason in _AS_IF_SCORED
        if scored and score.trusted and not (evidence.covered or evidence.cleared):
            suspicions.hold(evidence, self._feedback, incident.steps)

    def __init__(
        self,
        config: Config,
        store: Store,
        site: Site,
        scorer: Scorer,
        *,
        posts: bool = False,
        keeps_raw: bool = True,
        counts: bool = True,
        wall_clock: Callable[[], float] = time.time,
        second_process: SecondProcess | None = None,
    ) -> None:
        self._config, self._store, self._site, self._wall_clock = config, store, site, wall_clock
        store.alerts.forget_cached_ids()
        store.alerts.read_with(lambda: site.parser)
        self._preparer, self._second_process = Preparer(site.parser, baseline_key(store)), second_process
        self._history = History(store.load_history, store.history.is_blank())
        self._gather = Gatherer(self._history).gather
        self._suspicions, self._tracker = Suspicions(self._history), Tracker(config, store, self._history)
        self._second_core = ThreadPoolExecutor(1, "scoring")
        self._recorder = Recorder(
            config, store, self._second_core, wall_clock, posts=posts, keeps_raw=keeps_raw, counts=counts
        )
        self._last_seq, self._model = LAST_SEQ.read(store), ""
        self.use(scorer)

    def use(self, scorer: Scorer) -> None:
        """Takes effect with the next batch."""
        if scorer.bundle.name != self._model:
            self._store.models.add(scorer.bundle.name, scorer.bundle.files, "base model", self._wall_clock())
        self._scorer, self._model = scorer, scorer.bundle.name
        self._threshold = self._config.threshold or scorer.bundle.manifest.threshold

    def reject(self, line: bytes, cause: str, positions: Mapping[str, str] | None = None) -> Batch:
        """Set aside an alert that `process` fails on."""
        batch = Batch(rejected=[(cause, line)])
        self._recorder.commit(batch, self._tracker, self._history, positions or {})
        return batch

    def _catch_up(self) -> None:
        """Take up the verdicts, rules and files that have changed since the last batch."""
        self._knowledge = self._site.knowledge
        for incident in open_missed_threats(self._config, self._store, self._knowledge, self._wall_clock()):
            self._tracker.grouping.adopt(incident)
        self._rulebook, self._feedback = self._site.in_force(self._store)

    def _new_alerts(self, lines: Sequence[bytes], batch: Batch) -> Iterator[Prepared]:
        """Parses the lines, and notes on the batch those that are no alerts or were decided before."""
        second, preparer = self._second_process, self._preparer
        results = second.prepare_all(preparer, lines) if second else preparer.prepare_all(lines)
        for line, prepared in zip(lines, results, strict=True):
            if isinstance(prepared, str):
                batch.rejected.append((prepared, line))
            elif prepared.identity in batch.lines or self._recorder.holds(prepared.identity):
                batch.duplicates += 1
            else:
                batch.lines[prepared.identity] = line
                yield prepared

    def _scored(self, gathered: Iterator[Evidence], batch: Batch) -> Iterator[tuple[Evidence, Score | None]]:
        waiting: deque[tuple[list[Evidence], Future[list[Score]]]] = deque()
        while (share := list(islice(gathered, _SHARE))) or waiting:
            if share:
                waiting.append((share, self._second_core.submit(self._score, share)))
            if not share or len(waiting) > _SHARES_AHEAD:
                oldest, scoring = waiting.popleft()
                yield from zip(oldest, _scores(scoring, len(oldest), batch), strict=True)

    def _score(self, share: list[Evidence]) -> list[Score]:
        scorer = self._scorer
        cases = map(_case, share) if scorer.site_model else ()
        return scorer.judge([evidence.window for evidence in share], list(cases), self._threshold)


def _scores(scoring: Future[list[Score]], count: int, batch: Batch) -> Sequence[Score | None]:
    try:
        return scoring.result()
    except Exception as error:  # Whatever broke, the alerts must still reach a person.
        batch.model_error = type(error).__name__
        return [None] * count


def _case(evidence: Evidence) -> Case:
    alert = evidence.enriched.alert
    return Case(evidence.details.habit, alert.subject, alert.time, evidence.features, evidence.coarse_habit)


def batches(lines: Iterable[bytes], size: int = BATCH) -> Iterator[list[bytes]]:
    remaining = iter(lines)
    while True:
        batch, weight = [], 0
        for line in islice(remaining, size):
            batch.append(line)
            if (weight := weight + len(line)) > _BATCH_BYTES:
                break
        if not batch:
            return
        yield batch


def tune_interpreter() -> None:
    """Call once in a process that runs the pipeline. Together these are worth about a third of its speed."""
    collect_garbage_seldom()
    # The scoring thread needs the interpreter for an instant between two runs of the network.
    sys.setswitchinterval(0.0005)
