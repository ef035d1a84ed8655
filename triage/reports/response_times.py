"""How long cards waited for an analyst. A card that is still waiting counts for as long as it has waited."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from triage.records import VERDICTS
from triage.reports.cases import Case
from triage.store import Store

# A verdict without a Take shows just as well that somebody has the card.
TAKING = ("take", "assign", *VERDICTS)


class Wait(NamedTuple):
    seconds: float
    answered: bool


class Waits:
    """The Kaplan-Meier estimate. Leaving out the unanswered cards would make a neglected queue look fast."""

    def __init__(self, waits: Sequence[Wait]) -> None:
        self.cards, self.unanswered = len(waits), sum(not wait.answered for wait in waits)
        # After each time at which a card was answered, the share of cards that are answered by then.
        self._curve: list[tuple[float, float]] = []
        waiting, share_waiting = len(waits), 1.0
        for seconds, group in groupby(sorted(waits), key=lambda wait: wait.seconds):
            ended = [wait.answered for wait in group]
            if any(ended):
                share_waiting *= 1 - sum(ended) / waiting
                self._curve.append((seconds, round(1 - share_waiting, 9)))
            waiting -= len(ended)

    def share_within(self, seconds: float) -> float:
        return max((share for time, share in self._curve if time <= seconds), default=0)

    def time_for(self, share: float) -> float | None:
        """The time by which that share of cards was answered. None if too many are still waiting to say."""
        return next((time for time, reached in self._curve if reached >= share), None)


def waits_for(kinds: Collection[str], store: Store, cases: Iterable[Case], now: float) -> Waits:
    """From the posting of each card to the first action of one of those kinds."""
    waits = []
    for case in cases:
        posted = store.incidents.first_posted(case.id)
        answered = next((action.time for action in case.actions if action.kind in kinds), None)
        # A card that a Missed threat opened had its verdict before it was posted, and never waited.
        if posted is not None and case.notified is not None and (answered is None or answered >= posted):
            waits.append(Wait(max((now if answered is None else answered) - posted, 0), answered is not None))
    return Waits(waits)
