"""What came of a batch of alerts, and the one transaction that stores it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from foundation.history import History
from rules.enrichment import EnrichedAlert
from triage.baseline.values import ROUTINE_DAYS
from triage.config import Config
from triage.engine.announcements import announce
from triage.incidents.tracking import Notice, Tracker
from triage.privacy.disclosure import RedactedAlert, disclose
from triage.reasons import Reason, read_reason
from triage.records import Decision, Excuse, Finding, Grantor, Incident
from triage.store import TOTALS, Store, raw_alerts
from triage.store.marks import LAST_INCIDENT, LAST_SEQ, Mark
from triage.store.passing_alerts import PassingAlerts

# Raw alerts are compressed together in runs of this many, so that reading one of them is quick.
_RAW_RUN = 256
_HISTORY = Grantor.HISTORY


@dataclass
class Batch:
    decisions: list[Decision] = field(default_factory=list)
    # The line of each decided alert, by its identity.
    lines: dict[tuple[int, int], bytes] = field(default_factory=dict)
    # Each line that was no alert, after its cause.
    rejected: list[tuple[str, bytes]] = field(default_factory=list)
    duplicates: int = 0
    incidents: list[Incident] = field(default_factory=list)
    # Those of `incidents` that have notified for the first time.
    opened: list[Incident] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    # The first alert that each routine excused, by its key and its host, which is empty for the whole estate.
    routines: dict[tuple[str, str], EnrichedAlert] = field(default_factory=dict)
    model_error: str = ""

    def note_routine(self, finding: Finding, enriched: EnrichedAlert) -> None:
        if (excuse := finding.excuse) and excuse.grantor is _HISTORY:
            self.routines.setdefault(routine_of(excuse, enriched.alert.subject), enriched)


def routine_of(excuse: Excuse, subject: str) -> tuple[str, str]:
    """The key and the host of the routine behind an excuse of history."""
    return excuse.who, "" if excuse.hosts >= ROUTINE_DAYS else subject


class Recorder:
    def __init__(
        self,
        config: Config,
        store: Store,
        wall_clock: Callable[[], float],
        *,
        posts: bool,
        keeps_raw: bool,
        counts: bool,
        shows: bool,
    ) -> None:
        self._config, self._store, self._wall_clock = config, store, wall_clock
        self._posts, self._keeps_raw, self._counts = posts, keeps_raw, counts
        self._alerts = store.alerts if shows else PassingAlerts(store)
        self._latest_ms = self._alerts.latest_ms()

    def holds(self, identity: tuple[int, int]) -> bool:
        """Whether an earlier batch has stored this alert."""
        return identity[0] <= self._latest_ms and self._alerts.holds(identity)

    def new_routines(self, batch: Batch) -> list[tuple[str, str, RedactedAlert]]:
        return [
            (*key, disclose(enriched.alert, self._config.show_fields, enriched.kind))
            for key, enriched in batch.routines.items()
            if self._store.tuning.routine_number(*key) is None
        ]

    def commit(self, batch: Batch, tracker: Tracker, history: History, positions: Mapping[str, str]) -> None:
        store, now, decisions = self._store, self._wall_clock(), batch.decisions
        lines = [*batch.lines.values()] if self._keeps_raw else []
        runs = [lines[start : start + _RAW_RUN] for start in range(0, len(lines), _RAW_RUN)]
        packed = [raw_alerts.pack(run) for run in runs]
        routines = self.new_routines(batch)
        batch.incidents, batch.opened, batch.notices = tracker.drain()
        with store.transaction():
            self._alerts.add(decisions, batch.lines, now)
            store.alerts.add_rejected(batch.rejected, now)
            store.save_history(history.drain(), now)
            store.incidents.save(batch.incidents, now)
            store.tuning.add_earned(routines, now)
            for number, (run, body) in enumerate(zip(runs, packed, strict=True)):
                first = decisions[number * _RAW_RUN].seq
                store.alerts.add_raw(first, first + len(run) - 1, now, body)
            if self._posts:
                announce(self._config, store, batch.incidents, batch.opened, batch.notices, now)
            if self._counts:
                forwarded = sum(decision.forwarded for decision in decisions)
                totals = forwarded, len(decisions) - forwarded, len(batch.rejected), batch.duplicates
                store.add_to_marks(dict(zip(TOTALS, totals, strict=True)))
                store.tuning.count_hits(_rule_hits(decisions))
            for source, position in positions.items():
                Mark(source, "").write(store, position)
            if decisions:
                LAST_SEQ.write(store, decisions[-1].seq)
                LAST_INCIDENT.write(store, tracker.grouping.last_id)
        self._latest_ms = max(self._latest_ms, max(batch.lines, default=(self._latest_ms,))[0])


def _rule_hits(decisions: Iterable[Decision]) -> dict[str, tuple[int, float]]:
    """For each site rule, its hits and the time of the last."""
    hits: dict[str, tuple[int, float]] = {}
    for decision in decisions:
        if decision.reason.startswith((Reason.SUPPRESS_RULE.code, Reason.FORWARD_RULE.code)):
            name = read_reason(decision.reason)[1]
            hits[name] = hits.get(name, (0, 0))[0] + 1, decision.alert.time
    return hits
