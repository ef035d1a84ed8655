"""The buttons that act on incidents and on single alerts, and the values that they carry."""

from triage.incidents.actions import Origin
from triage.incidents.life_cycle import State, Status
from triage.messages import Button
from triage.records import Incident


def seen_value(incident: Incident) -> str:
    """What the card shows goes along, so that a click never covers news that the analyst has not seen."""
    return f"{incident.id} {incident.round} {incident.last_seq}"


def answers(incident: Incident, status: Status, has_verdict: bool) -> tuple[tuple[Button, ...], tuple[Button, ...]]:
    """A card's four buttons, and the entries of its menu. Only what makes sense in the incident's state is offered."""
    state, seen = status.state, seen_value(incident)
    # The first that is offered is the fourth button.
    offered = {
        ("Resolve", "resolve"): state is State.CONFIRMED,
        ("Undo", "undo"): has_verdict and state is State.CLOSED,
        ("Take", "take"): state is not State.CLOSED and not status.owner,
        ("Expected activity", "expected"): True,
    }
    later = {
        ("Take", "take"): state is not State.CLOSED,
        ("Assign", "assign"): state.is_open,
        ("Release", "release"): state.is_open and bool(status.owner),
        ("Snooze", "snooze"): state.is_open and state is not State.CONFIRMED,
        ("Resolve", "resolve"): state.is_open and state is not State.NEW,
        ("Add a note", "note"): True,
        ("Undo", "undo"): has_verdict,
    }
    names = dict.fromkeys(name for name, wanted in (*offered.items(), *later.items()) if wanted)
    fourth, *menu = (Button(label, action, seen) for label, action in names)
    verdicts = Button("Threat", "threat", seen, "danger"), Button("False alarm", "false_alarm", seen)
    return (*verdicts, evidence_button(incident.id), fourth), tuple(menu)


def missed_threat_button(seq: int, origin: Origin) -> Button:
    return Button("Missed threat", "missed", f"{seq} {origin.value}", "danger")


def sample_buttons(seq: int) -> tuple[Button, ...]:
    """For a suppressed alert that the digest drew."""
    return Button("Harmless", "harmless", f"{seq} {Origin.SAMPLE.value}"), missed_threat_button(seq, Origin.SAMPLE)


def evidence_button(incident: int) -> Button:
    return Button("Evidence", "evidence", str(incident))


def details_button(incident: int) -> Button:
    return Button("Details", "details", str(incident))
