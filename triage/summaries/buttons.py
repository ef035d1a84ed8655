"""The buttons that act on incidents and on single alerts, and the values that they carry."""

from triage.incidents.actions import Origin
from triage.incidents.life_cycle import State, Status
from triage.messages import Button
from triage.records import Incident


def seen_value(incident: Incident) -> str:
    """What the card shows goes along, so that a click never covers a stage that the analyst has not seen."""
    return f"{incident.id} {incident.round} {incident.last_seq}"


def verdict_buttons(incident: Incident, has_verdict: bool) -> tuple[Button, ...]:
    seen = seen_value(incident)
    return (
        Button("Threat", "threat", seen, "danger"),
        Button("False alarm", "false_alarm", seen),
        Button("Expected activity", "expected", seen),
        *([Button("Undo", "undo", seen)] if has_verdict else []),
    )


def work_buttons(incident: Incident, status: Status) -> tuple[Button, ...]:
    """Only those that make sense in the incident's state."""
    state, seen = status.state, seen_value(incident)
    offered = {
        ("Take", "take"): state is not State.CLOSED,
        ("Assign", "assign"): state.is_open,
        ("Release", "release"): state.is_open and bool(status.owner),
        ("Snooze", "snooze"): state.is_open and state is not State.CONFIRMED,
        ("Resolve", "resolve"): state.is_open and state is not State.NEW,
        ("Add a note", "note"): True,
    }
    return tuple(Button(label, action, seen) for (label, action), wanted in offered.items() if wanted)


def missed_threat_button(seq: int, origin: Origin) -> Button:
    return Button("Missed threat", "missed", f"{seq} {origin.value}", "danger")


def sample_buttons(seq: int) -> tuple[Button, ...]:
    """For a suppressed alert that the digest drew."""
    return Button("Harmless", "harmless", f"{seq} {Origin.SAMPLE.value}"), missed_threat_button(seq, Origin.SAMPLE)


def evidence_button(incident: int) -> Button:
    return Button("Evidence", "evidence", str(incident))


def details_button(incident: int) -> Button:
    return Button("Details", "details", str(incident))
