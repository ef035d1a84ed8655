"""Verdicts as labels. An incident counts once, however many alerts it holds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from model.features import padded
from model.settings import LONGEST_WINDOW
from rules.coarse_keys import coarse_key
from triage.incidents.verdicts import all_active_verdicts, is_disputed, overall
from triage.records import Action, Decision, Incident, Sample
from triage.store import Store

Item = TypeVar("Item")
MOST_SAMPLES = 12
_CONTEXT_KEPT = 11


class LabelledIncident(NamedTuple):
    verdict: str
    analyst: str
    samples: list[Sample]
    # It came from `labels import`, and not from a card.
    imported: bool = False

    @property
    def time(self) -> float:
        return self.samples[0].decision.alert.time


def is_imported(incident: int | None) -> bool:
    """Imported labels are stored under numbers below zero, so that they never clash with an incident's or alert's."""
    return incident is not None and incident < 0


def window_of(alerts: Sequence[Decision], length: int) -> bytes:
    """What the network saw, from a host's latest decisions."""
    return padded(b"".join(decision.features for decision in alerts), length)


def sample_of(store: Store, decision: Decision) -> Sample:
    alerts = store.alerts.window_of(decision, LONGEST_WINDOW)
    return Sample(decision, window_of(alerts, len(alerts)), [each.alert for each in alerts[-_CONTEXT_KEPT - 1 : -1]])


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly, from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[n * (len(items) - 1) // max(most - 1, 1)] for n in range(most)]


def samples_under(store: Store, incident: Incident, last_seq: int) -> list[Sample]:
    """The first alert of each step, then others."""
    steps = sorted(
        (s for s in incident.steps if s.seq <= last_seq),
        key=lambda s: (-s.priority, -s.seq),
    )
    firsts = [decision for step in steps[:MOST_SAMPLES] if (decision := store.alerts.get(step.seq))]
    telling = {step.pattern for step in steps} | {decision.pattern for decision in firsts}
    others = [
        d for d in store.alerts.of_incident(incident.id, 0, last_seq, 500) if d.pattern in telling and d not in firsts
    ]
    return [sample_of(store, decision) for decision in firsts + spread(others, MOST_SAMPLES - len(firsts))]


def labelled_incidents(store: Store, with_context: bool = False) -> list[LabelledIncident]:
    """Oldest first. Undone and disputed verdicts teach nothing."""
    return sorted(_labelled_incidents(store, with_context), key=lambda labelled: labelled.time)


def _labelled_incidents(store: Store, with_context: bool) -> Iterator[LabelledIncident]:
    for (incident, alert), rounds in all_active_verdicts(store).items():
        if any(map(is_disputed, rounds.values())):
            continue
        verdict = overall(rounds)
        samples = [
            s for s in store.actions.samples(incident, alert, with_context) if s.decision.seq <= verdict.last_seq
        ]
        if verdict.kind != "threat":
            samples = _cleared_by([each for verdicts in rounds.values() for each in verdicts], samples)
        if samples:
            yield LabelledIncident(verdict.kind, verdict.user, samples, is_imported(incident))


def _cleared_by(verdicts: Sequence[Action], samples: list[Sample]) -> list[Sample]:
    """A clearing is about what the card showed. Other commands of the same program may have joined it unseen."""
    shown = {dedup_key for verdict in verdicts for dedup_key, _ in verdict.scope.dedup_keys}
    if not shown:  # Imported labels have no card.
        return samples
    return [each for each in samples if each.decision.dedup_key in shown or coarse_key(each.decision.alert) in shown]
