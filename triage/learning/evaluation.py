"""How well decisions fit labels. docs/accuracy.md defines each measure."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any

from foundation.history import DAY, HOUR
from model.scorer import Scorer
from model.training.scenarios import FALSE_ALARM, THREAT, UNKNOWN
from triage.config import Config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.site import Site
from triage.learning.datasets import Labels, alerts_file
from triage.records import Decision
from triage.store import scratch_store
from wazuh_integration.sources.files import read_lines

# An alert counts as notified if an attack's alert has notified on its incident within this time.
_NOTICE_S = HOUR
_EPISODE_QUIET_S, _EPISODE_LONGEST_S = HOUR / 2, 4 * HOUR


@dataclass
class _Step:
    began: float
    alerts: int = 0
    forwarded: int = 0
    delay: float | None = None
    notified: bool = False


@dataclass
class _Episode:
    began: float
    last: float
    labels: set[int] = field(default_factory=set)


class Tally:
    """One network. False alarms in its first `settle_days` are not held against it."""

    def __init__(self, settle_days: float = 0) -> None:
        self._settle_days = settle_days
        self._first: float | None = None
        self._latest: dict[str, _Episode] = {}
        self._episodes: deque[_Episode] = deque()
        self.outcomes: Counter[tuple[int, bool]] = Counter()
        self.steps: dict[str, _Step] = {}
        self.days = 0.0
        self.false_notifications = self.list_lines = 0
        self._last_incident = 0
        self._raised: dict[int | None, float] = {}

    def add_decision(self, decision: Decision, label: int, step: str) -> None:
        time, incident = decision.alert.time, decision.incident
        self.add(time, decision.alert.host.key, label, step, decision.forwarded)
        settled = not self.days < 0 < self._settle_days
        if incident and incident > self._last_incident:
            self._last_incident = incident
            self.list_lines += settled and decision.listed
        if decision.notified and label == FALSE_ALARM:
            self.false_notifications += settled
        elif decision.notified:
            self._raised[incident] = time
        if label == THREAT and incident in self._raised and time - self._raised[incident] <= _NOTICE_S:
            self.steps[step].notified = True

    def add(self, time: float, host: str, label: int, step: str, forwarded: bool) -> None:
        """For a method that only forwards or suppresses."""
        if self._first is None:
            self._first = time
        self.days = (time - self._first) / DAY - self._settle_days
        if label == FALSE_ALARM and self.days < 0 < self._settle_days:
            label = UNKNOWN
        self.outcomes[label, forwarded] += 1
        if label == THREAT:
            seen = self.steps.get(step) or self.steps.setdefault(step, _Step(time))
            seen.alerts, seen.forwarded = seen.alerts + 1, seen.forwarded + forwarded
            if forwarded and seen.delay is None:
                seen.delay = time - seen.began
        if forwarded:
            episode = self._latest.get(host)
            if not episode or time - episode.last > _EPISODE_QUIET_S or time - episode.began > _EPISODE_LONGEST_S:
                episode = self._latest[host] = _Episode(time, time)
                self._episodes.append(episode)
            episode.last = time
            episode.labels.add(label)

    @property
    def false_episodes(self) -> int:
        return sum(FALSE_ALARM in episode.labels and THREAT not in episode.labels for episode in self._episodes)


def measures(tallies: dict[str, Tally], without: Collection[str] = ()) -> dict[str, Any]:
    """Counts are pooled before dividing. The steps in `without` are listed, but left out of the step measures."""
    outcomes = sum((tally.outcomes for tally in tallies.values()), Counter[tuple[int, bool]]())
    hits, misses = outcomes[THREAT, True], outcomes[THREAT, False]
    noise, quiet = outcomes[FALSE_ALARM, True], outcomes[FALSE_ALARM, False]
    every = [
        (f"{network}/{name}", name, step) for network, t in tallies.items() for name, step in sorted(t.steps.items())
    ]
    steps = [step for _, name, step in every if name not in without]
    delays = [step.delay for step in steps if step.delay is not None]

    days = sum(tally.days for tally in tallies.values())

    def share(part: float, whole: float) -> float | None:
        return part / whole if whole > 0 else None

    return {
        "steps": len(steps),
        "steps_surfaced": len(delays),
        "step_recall": mean(step.forwarded / step.alerts for step in steps) if steps else None,
        "far": share(noise, noise + quiet),
        "false_episodes_per_day": share(sum(t.false_episodes for t in tallies.values()), days),
        "steps_notified": sum(step.notified for step in steps),
        "false_notifications_per_day": share(sum(t.false_notifications for t in tallies.values()), days),
        "list_lines_per_day": share(sum(t.list_lines for t in tallies.values()), days),
        "accuracy": share(hits + quiet, hits + misses + noise + quiet),
        "precision": share(hits, hits + noise),
        "recall": share(hits, hits + misses),
        "f1": share(2 * hits, 2 * hits + misses + noise),
        "median_delay_s": median(delays) if delays else None,
        "longest_delay_s": max(delays, default=None),
        "by_step": {
            key: {"alerts": s.alerts, "recall": s.forwarded / s.alerts, "delay_s": s.delay, "notified": s.notified}
            for key, _, s in every
        },
    }


def decisions(lines: Iterable[bytes], config: Config, scorer: Scorer) -> Iterator[Decision]:
    """From a blank history."""
    with scratch_store() as store:
        pipeline = Pipeline(config, store, Site(config), scorer, keeps_raw=False, shows=False)
        for batch in batches(lines):
            yield from pipeline.process(batch).decisions


def evaluate(folder: Path, config: Config, scorer: Scorer, settle_days: float = 0) -> Tally:
    labels, tally = Labels(folder), Tally(settle_days)
    for decision in decisions(read_lines([alerts_file(folder)]), config, scorer):
        tally.add_decision(decision, *labels.take(decision.alert.id))
    labels.check_all_taken()
    return tally
