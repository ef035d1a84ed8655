"""Incidents as a lead looks at them: whether they had a card, what became of them, and whom they put at risk."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from triage.incidents.life_cycle import State, Status, status_of
from triage.incidents.verdicts import active_verdicts, all_active_verdicts
from triage.phrases import VERDICT_NAMES, minute
from triage.privacy.summary import deciding_detail
from triage.reasons import plain_reason
from triage.records import Action, Incident, Step
from triage.store import Store
from triage.store.statistics import Counts
from triage.summaries.headline import headline


@dataclass(frozen=True, kw_only=True)
class Case:
    store: Store
    id: int
    listed: bool
    actions: list[Action]
    status: Status
    # The latest Threat verdict that has not been undone.
    threat: Action | None
    # When it first notified in the period. None if it was only listed, or only added to an older card.
    notified: float | None

    @cached_property
    def stored(self) -> Incident | None:
        """A report on a month has thousands of cases, and only counts many of them, so it is read on demand."""
        return self.store.incidents.get(self.id)

    @property
    def incident(self) -> Incident:
        """Only for the cases that `cases_of` and `threats_since` return."""
        assert self.stored
        return self.stored

    @cached_property
    def step(self) -> Step:
        return self.incident.primary_step

    @property
    def is_urgent(self) -> bool:
        return self.incident.is_urgent

    @property
    def tier(self) -> int:
        """Threats come first, and what analysts have cleared comes last."""
        return 0 if self.threat else 2 if self.status.state is State.CLOSED else 1

    @property
    def gravity(self) -> tuple[float, ...]:
        """Sorts the gravest first."""
        step = self.step
        return self.tier, -self.incident.priority, -step.score, -step.shown.level, -self.incident.first

    @property
    def state(self) -> str:
        state, cause = self.status.state, self.status.cause
        if state is State.CLOSED and cause:
            return VERDICT_NAMES[cause.kind]
        if self.threat and state in (State.CONFIRMED, State.RESOLVED):
            return "Threat, resolved" if state is State.RESOLVED else "Threat, not resolved"
        return "Listed" if self.incident.listed and state is State.NEW else state.value.capitalize()

    def line(self, zone: ZoneInfo) -> str:
        when = minute(self.incident.first if self.notified is None else self.notified, zone)
        step = self.step
        line = f"{'URGENT ' * self.is_urgent}{headline(self.incident)}, {when}. {plain_reason(step.reason)}"
        return f"{line} ({detail})" if (detail := deciding_detail(step.shown)) else line


class Exposure(NamedTuple):
    """The incidents of one host or account that nobody has cleared."""

    name: str
    threats: int
    urgent: int
    cards: int
    listed: int


def cases_of(store: Store, counts: Counts, now: float) -> list[Case]:
    """The incidents that got alerts in the period, the gravest first."""
    return _gravest_first(unread_cases(store, counts.incidents(), now))


def threats_since(store: Store, since: float, now: float) -> list[Case]:
    """Those that were confirmed or resolved since then, and older ones that are still not resolved."""
    numbers = [
        number
        for (number, _), rounds in all_active_verdicts(store).items()
        if number and any(verdict.kind == "threat" for verdicts in rounds.values() for verdict in verdicts)
    ]
    return [
        case
        for case in _gravest_first(unread_cases(store, dict.fromkeys(numbers), now))
        if case.status.state is State.CONFIRMED
        or any(action and action.time >= since for action in (case.threat, case.status.cause))
    ]


def unread_cases(store: Store, notified: dict[int, float | None], now: float) -> list[Case]:
    """For counting. `notified` has the number of each incident, with the time at which it notified."""
    cases = []
    for number, current_round, listed, opened in store.statistics.rounds_of(list(notified)):
        actions = store.actions.about(number) if opened else []
        threats = [each for verdicts in active_verdicts(actions).values() for each in verdicts if each.kind == "threat"]
        cases.append(
            Case(
                store=store,
                id=number,
                listed=bool(listed),
                actions=actions,
                status=status_of(current_round, actions, now),
                threat=threats[-1] if threats else None,
                notified=notified[number],
            )
        )
    return cases


def _gravest_first(cases: list[Case]) -> list[Case]:
    """Each pattern has its turn before any has a second, so that one noisy rule cannot push an intrusion off a list."""
    turns: Counter[str] = Counter()
    ranked = []
    for case in sorted((case for case in cases if case.stored), key=lambda case: case.gravity):
        pattern = case.step.pattern
        ranked.append(((case.tier, 0 if case.threat else turns[pattern]), case))
        turns[pattern] += 1
    return [case for _, case in sorted(ranked, key=lambda pair: pair[0])]


def most_at_risk(cases: Iterable[Case], names_in: Callable[[Incident], Iterable[str]]) -> list[Exposure]:
    """By confirmed threats, then urgent cards, other cards and listed incidents."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        incident = case.incident
        # A recurring card collects routine from all over the estate, and says little about any one host.
        if not case.threat and (case.status.state is State.CLOSED or incident.recurring):
            continue
        column = "threats" if case.threat else "listed" if incident.listed else "urgent" if case.is_urgent else "cards"
        for name in set(names_in(incident)):
            counts[name][column] += 1
    exposures = [
        Exposure(name, count["threats"], count["urgent"], count["cards"], count["listed"])
        for name, count in sorted(counts.items())
    ]
    return sorted(exposures, key=lambda exposure: exposure[1:], reverse=True)
