"""Groups unanswered incidents by likeness, answers many at once, and undoes such an answer as one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from triage.incidents.actions import Actor, Refusal, act_on_incident
from triage.incidents.verdicts import active_verdicts
from triage.records import Incident, Strength
from triage.store import Store
from triage.store.review import Review, bulk_click

HARMLESS = ("false_alarm", "expected")
# Decisions wait while a transaction is open, so each holds only so many incidents.
_AT_ONCE = 10


class Answered(NamedTuple):
    incidents: int
    # These have a strong finding, have something new since the list was drawn, or were answered meanwhile.
    left_out: int


def needs_own_answer(incident: Incident) -> bool:
    """Whether it has a strong finding. An older release stored no findings, so there its urgency decides."""
    findings = [finding for step in incident.steps for finding in step.findings]
    return any(finding.strength is Strength.STRONG for finding in findings) if findings else incident.is_urgent


def by_likeness(incidents: Iterable[Incident]) -> list[list[Incident]]:
    """The groups keep the order of their first incidents."""
    groups: dict[frozenset[tuple[str, str]], list[Incident]] = defaultdict(list)
    for incident in incidents:
        groups[_likeness(incident)].append(incident)
    return list(groups.values())


def _likeness(incident: Incident) -> frozenset[tuple[str, str]]:
    """Its kinds of alert. Where it called for a person, also their commands and objects, so none is cleared unseen."""
    return frozenset(
        (step.pattern, "" if incident.listed else step.content_key or step.dedup_key) for step in incident.steps
    )


def answer_all(
    store: Store, numbers: Sequence[int], kind: str, actor: Actor, seen_seq: int, now: float, for_all_until: float = 0
) -> Answered:
    """`actor.click` names the answer. `seen_seq` is the latest alert at the time when the list was drawn."""
    if kind not in HARMLESS:
        raise Refusal("Only False alarm and Expected activity can be given to many incidents at once.")
    review, numbers = Review(store), list(dict.fromkeys(numbers))

    def answer(incident: Incident) -> None:
        is_as_seen = max([incident.round, *(step.seq for step in incident.steps)]) <= seen_seq
        if is_as_seen and review.is_unanswered(incident.id) and not needs_own_answer(incident):
            click = actor._replace(click=bulk_click(actor.click, incident.id))
            act_on_incident(store, incident, kind, click, now, for_all_until=for_all_until)

    _for_each(store, numbers, answer)
    answered = len(review.answered_in(actor.click))
    return Answered(answered, len(numbers) - answered)


def undo_all(store: Store, actor: Actor, now: float) -> int:
    """Withdraws the answer that `actor.click` names, except where the same person has given a verdict since."""
    undone = []

    def undo(incident: Incident) -> None:
        rounds = active_verdicts(store.actions.about(incident.id))
        own = [verdict for verdicts in rounds.values() for verdict in verdicts if verdict.user == actor.user]
        if own and own[-1].click == bulk_click(actor.click, incident.id):
            click = actor._replace(click=bulk_click(actor.click, incident.id, undo=True))
            act_on_incident(store, incident, "undo", click, now)
            undone.append(incident.id)

    _for_each(store, Review(store).answered_in(actor.click), undo)
    return len(undone)


def _for_each(store: Store, numbers: Sequence[int], act: Callable[[Incident], None]) -> None:
    """Each incident is read in the transaction that acts on it, so it cannot gain a finding in between."""
    for start in range(0, len(numbers), _AT_ONCE):
        with store.transaction():
            for incident in filter(None, map(store.incidents.get, numbers[start : start + _AT_ONCE])):
                act(incident)
