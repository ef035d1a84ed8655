"""The path of an alert. The service, replay, warm-up and evaluation all go through it.

hook or follower -> `process` -> outbox -> `slack_bot.delivery.worker` -> card
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, repeat

from msgspec.structs import replace

from foundation.history import DAY, History
from model.scorer import Score, Scorer
from model.site_model import Case
from triage.config import Config
from triage.engine.batch import Batch, Recorder
from triage.engine.memory import Memory
from triage.engine.missed_threats import open_missed_threats
from triage.engine.site import Site
from triage.incidents.actions import keep_urgent
from triage.incidents.own_responses import is_own_response
from triage.incidents.tracking import Tracker
from triage.policy.decide import Ruling, decide
from triage.policy.evidence import Evidence, Gatherer
from triage.policy.findings import findings_in
from triage.privacy.known import Known
from triage.records import Circumstances, Decision
from triage.store import Store
from triage.store.marks import LAST_SEQ, baseline_key
from wazuh_integration.alert import Alert, Host
from wazuh_integration.parser import NotAnAlert
from wazuh_integration.write_back import is_our_own

# A batch writes the history of each host in it once, so a large one is cheap for a large estate.
BATCH = 6144
_BATCH_BYTES = 16 * 1024 * 1024
# This many alerts pass each step together.
_SHARE = 1024
_circumstances = lru_cache(maxsize=4096)(Circumstances)


class Pipeline:
    """If `process` raises, memory is ahead of the store: make a new pipeline and give it the same lines."""

    def process(self, lines: Sequence[bytes], positions: Mapping[str, str] | None = None) -> Batch:
        """Decide the alerts. One transaction stores the decisions, what is owed to Slack and the read positions."""
        batch = Batch()
        self._catch_up()
        alerts = self._new_alerts(lines, batch)
        while decisions := self._decide(list(islice(alerts, _SHARE)), batch):
            batch.decisions += decisions
        self._recorder.commit(batch, self._tracker, self._history, positions or {})
        return batch

    def _decide(self, share: list[Alert], batch: Batch) -> list[Decision]:
        if not share:
            return []
        gathered = self._gatherer.gather(share, list(map(self._is_our_own, share)))
        decisions = list(map(self._conclude, gathered, self._scores(gathered, batch), repeat(batch)))
        if self._shows:
            self._show(gathered, decisions)
        return decisions

    def _rule(self, evidence: Evidence, score: Score | None) -> Ruling:
        judgement = self._memory.judgement(evidence, score, self._threshold)
        findings = findings_in(evidence, judgement)
        return decide(findings, evidence, judgement, self._memory.record(findings, evidence))

    def _conclude(self, evidence: Evidence, score: Score | None, batch: Batch) -> Decision:
        self._last_seq += 1
        ruling, enriched = self._rule(evidence, score), evidence.enriched
        if ruling.priority is None:
            incident, notified = None, False
            if self._shows:
                batch.note_routine(ruling.findings[-1], enriched)
        else:
            incident, step, is_news, notified = self._tracker.add(self._last_seq, evidence, ruling)
            self._memory.hold(evidence, ruling, step, is_news)
        assets = tuple(asset.name for asset in enriched.assets) if enriched.assets else ()
        return Decision(
            seq=self._last_seq,
            alert=enriched.alert if self._returns_fields else replace(enriched.alert, fields={}),
            circumstances=_circumstances(self._model, self._threshold, assets, enriched.core, enriched.kind),
            features=evidence.features,
            days=int(evidence.age / DAY),
            forwarded=incident is not None,
            reason=ruling.reason,
            score=ruling.score,
            incident=incident.id if incident else None,
            pattern=evidence.details.pattern,
            dedup_key=evidence.details.dedup_key,
            notified=notified,
            listed=incident is not None and incident.listed,
            findings=ruling.findings,
        )

    def _show(self, gathered: list[Evidence], decisions: list[Decision]) -> None:
        """Each alert is masked with the names that were known when it came."""
        for evidence, decision in zip(gathered, decisions, strict=True):
            self._known.learn(evidence.enriched.alert)
            if decision.forwarded:
                self._tracker.show(decision.seq, evidence.enriched)

    def __init__(
        self,
        config: Config,
        store: Store,
        site: Site,
        scorer: Scorer,
        *,
        posts: bool = False,
        tells: bool = True,
        keeps_raw: bool = True,
        shows: bool = True,
        returns_fields: bool = True,
        counts: bool = True,
        wall_clock: Callable[[], float] = time.time,
    ) -> None:
        """`posts` queues messages for Slack. `tells` is false in a warm-up and in shadow mode, whose findings must be
        told again once people listen; a replay, which only imitates the service, leaves it true. `shows` is false
        where only the decisions are wanted, and the store is thrown away: it then keeps no alert and masks none.
        Without `returns_fields`, a batch's decisions lack their alerts' raw fields, which are most of its memory."""
        self._config, self._store, self._site, self._wall_clock = config, store, site, wall_clock
        store.alerts.forget_cached_ids()
        store.alerts.read_with(lambda: site.parser, config.staff_domains)
        self._history = History(store.load_history, store.history.is_blank())
        self._gatherer = Gatherer(self._history, baseline_key(store))
        self._known = Known(self._history, config.staff_domains, self._is_asset)
        self._tracker = Tracker(config, store, self._history, self._known, tells)
        self._memory = Memory(self._history, self._tracker.receipts, tells)
        self._recorder = Recorder(
            config, store, wall_clock, posts=posts, keeps_raw=keeps_raw, counts=counts, shows=shows
        )
        self._last_seq, self._model = LAST_SEQ.read(store), ""
        self._shows, self._returns_fields = shows, returns_fields
        self._made_urgent: set[int] = set()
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
        store, knowledge, now = self._store, self._site.knowledge, self._wall_clock()
        for incident in open_missed_threats(self._config, store, knowledge, now):
            self._tracker.grouping.adopt(incident)
        rulebook, feedback = self._site.in_force(store)
        # The last batch may have saved one of these over what the person's action had written.
        for number in feedback.urgent - self._made_urgent:
            keep_urgent(store, number, now)
            self._made_urgent.add(number)
        self._gatherer.use(knowledge, rulebook, feedback, self._scorer)
        self._tracker.use(feedback)
        self._memory.feedback = feedback

    def _new_alerts(self, lines: Sequence[bytes], batch: Batch) -> Iterator[Alert]:
        """Parses the lines, and notes on the batch those that are no alerts or were decided before."""
        parse = self._site.parser.parse
        for line in lines:
            try:
                alert = parse(line)
            except NotAnAlert as cause:
                batch.rejected.append((str(cause), line))
                continue
            if (identity := alert.identity) in batch.lines or self._recorder.holds(identity):
                batch.duplicates += 1
            else:
                batch.lines[identity] = line
                yield alert

    def _is_asset(self, name: str) -> bool:
        return bool(self._site.knowledge.inventory.of_host(Host(name, name)))

    def _is_our_own(self, alert: Alert) -> bool:
        return is_our_own(alert) or is_own_response(self._store, alert, self._wall_clock())

    def _scores(self, share: list[Evidence], batch: Batch) -> Sequence[Score | None]:
        scorer = self._scorer
        cases = [_case(evidence) for evidence in share] if scorer.site_model else []
        try:
            return scorer.judge([evidence.window for evidence in share], cases, self._threshold)
        except Exception as error:  # Whatever broke, the alerts must still reach a person.
            batch.model_error = type(error).__name__
            return [None] * len(share)


def _case(evidence: Evidence) -> Case:
    alert = evidence.enriched.alert
    return Case(evidence.details.dedup_key, alert.subject, alert.time, evidence.features, evidence.coarse_key)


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
