"""What the scores of earlier alerts mean for this one: holds, the watch on a host, and weak signs."""

from collections.abc import Sequence

from msgspec import Struct

from foundation.history import History
from rules.watch import Watch
from rules.weak_signs import WeakSigns
from triage.baseline.holds import Holds
from triage.baseline.values import Novelty
from triage.engine.evidence import Evidence
from triage.incidents.verdicts import Feedback
from triage.records import Priority, Step


class Suspicion(Struct, frozen=True, gc=False):
    # One of its details scored as an attack before, and no analyst has cleared that.
    held: bool = False
    # Its host has notified in the last day; and the watch wants this alert on the card as context.
    host_suspected: bool = False
    wanted_as_context: bool = False
    # If it is seen for the first time, the scores of the other such alerts of its host, actor or origin.
    weak_signs: tuple[float, ...] = ()
    # What holds it was confirmed as a threat, here or on another host.
    held_as_threat: bool = False


def _keys(evidence: Evidence) -> list[str]:
    details = evidence.details
    return [key for key in (evidence.enriched.alert.subject, details.named and details.actor, details.origin) if key]


def _is_first_time(evidence: Evidence) -> bool:
    match = evidence.baseline
    return not (match.known or evidence.covered) and max(match.readings).novelty == Novelty.NEVER


class Suspicions:
    def __init__(self, history: History) -> None:
        self._holds, self._watch, self._weak_signs = Holds(history), Watch(history), WeakSigns(history)

    def about(self, evidence: Evidence, feedback: Feedback) -> Suspicion:
        alert, details, now = evidence.enriched.alert, evidence.details, evidence.now
        suspected = self._watch.is_suspected(subject := alert.subject, now)
        causes = self._holds.causes(details, evidence.baseline, subject, feedback.cleared)
        return Suspicion(
            bool(causes),
            suspected,
            suspected and self._watch.wants(alert, details.pattern, evidence.baseline, now),
            self._weak_signs.before(_keys(evidence), details.pattern, now) if _is_first_time(evidence) else (),
            bool(causes) and not feedback.barred.isdisjoint(causes),
        )

    def hold(self, evidence: Evidence, feedback: Feedback, steps: Sequence[Step] = ()) -> None:
        """One step stands for its activity on all the hosts of a card, so a verdict on that step must lift the hold."""
        details = evidence.details
        own = details.habit, evidence.enriched.alert.subject
        shown = [
            (s.habit, s.subject) for s in steps if s.activity == details.activity and s.priority > Priority.CONTEXT
        ]
        cause = own if own in shown else next((each for each in shown if each[1] != own[1]), own)
        self._holds.hold(details, evidence.baseline, cause, feedback.cleared)

    def watch(self, evidence: Evidence) -> None:
        self._watch.start(evidence.enriched.alert.subject, evidence.details.pattern, evidence.now)

    def count_context(self, evidence: Evidence) -> None:
        self._watch.count_shown(evidence.enriched.alert.subject, evidence.details.pattern)

    def add_weak_sign(self, evidence: Evidence, score: float) -> None:
        if _is_first_time(evidence):
            self._weak_signs.add(_keys(evidence), evidence.details.pattern, score, evidence.now)
