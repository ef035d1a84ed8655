"""The state of an incident, worked out from what people did about it.

    new -> taken -> confirmed -> resolved        A Threat verdict stands until somebody resolves the incident.
    new or taken -> snoozed -> new or taken      It wakes at its time, or at news.
    new, taken or snoozed -> closed              False alarm or Expected activity.

An incident gets a new round each time it calls for attention again. Closing, resolving and snoozing hold for the
round that the analyst saw, and no longer.
"""

from collections.abc import Sequence
from enum import Enum

from msgspec import Struct

from triage.incidents.verdicts import active_verdicts, current
from triage.records import VERDICTS, Action, Incident


class State(str, Enum):
    NEW = "new"
    TAKEN = "taken"
    SNOOZED = "snoozed"
    CONFIRMED = "confirmed"
    RESOLVED = "resolved"
    CLOSED = "closed"

    @property
    def is_open(self) -> bool:
        return self not in (State.RESOLVED, State.CLOSED)


class Status(Struct, frozen=True):
    state: State
    # The `take` or `assign` that gave the incident its owner.
    ownership: Action | None = None
    # The snooze, verdict or `resolve` that the state rests on.
    cause: Action | None = None

    @property
    def owner(self) -> str:
        """The owner's Slack id, or "" if the incident has no owner."""
        return owner_named_by(self.ownership) if self.ownership else ""

    @property
    def snoozed_until(self) -> float | None:
        return snooze_end(self.cause) if self.cause and self.state is State.SNOOZED else None


def owner_named_by(action: Action) -> str:
    """An `assign` holds the new owner's Slack id as its text. Whoever takes an incident owns it."""
    return action.text if action.kind == "assign" else action.user


def snooze_end(snooze: Action) -> float:
    """A `snooze` holds its end as its text, in seconds since 1970."""
    return float(snooze.text)


def state_of(incident: Incident, actions: Sequence[Action], now: float) -> State:
    return status_of(incident.round, actions, now).state


def status_of(current_round: int, actions: Sequence[Action], now: float) -> Status:
    """`actions` are all those about one incident, oldest first."""
    rounds = active_verdicts(actions)
    in_force = [verdict for verdicts in rounds.values() for verdict in verdicts]
    ownership = threat = resolution = None
    for action in actions:
        if action.kind in ("take", "assign"):
            ownership, resolution = action, None
        elif action.kind == "release":
            ownership = None
        elif action.kind == "resolve":
            threat, resolution = None, action
        elif action.kind == "threat" and action in in_force:
            threat, resolution = action, None
        # Whoever finished with an earlier round does not own the new one.
        finished = action.kind == "resolve" or (action in in_force and threat is None)
        if finished and action.round != current_round:
            ownership = None

    if threat:
        return Status(State.CONFIRMED, ownership, threat)
    if resolution and resolution.round == current_round:
        return Status(State.RESOLVED, ownership, resolution)
    if current_round in rounds and (verdict := current(rounds[current_round])).kind != "threat":
        return Status(State.CLOSED, ownership, verdict)
    snooze = last_snooze(actions)
    if snooze and snooze.round == current_round and now < snooze_end(snooze):
        return Status(State.SNOOZED, ownership, snooze)
    return Status(State.TAKEN if ownership else State.NEW, ownership)


def last_snooze(actions: Sequence[Action]) -> Action | None:
    """The latest snooze, unless a later action has ended it."""
    ends_a_snooze = ("snooze", "wake", "take", "assign", "release", "resolve", *VERDICTS)
    last = next((action for action in reversed(actions) if action.kind in ends_a_snooze), None)
    return last if last and last.kind == "snooze" else None
