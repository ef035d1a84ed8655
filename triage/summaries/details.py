"""What a card says about the alerts of its incident: the fields, the timeline and the next step."""

from collections.abc import Iterator
from datetime import timezone, tzinfo

from rules.attack_kinds import AttackKinds
from rules.next_steps import Clues
from triage.phrases import counted, some
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.summary import alert_line
from triage.privacy.words import MASK
from triage.records import Incident

_MOST_STEPS = 8
_MOST_NAMES = 10
_OBJECT_LABELS = {
    "file": "File",
    "registry": "Registry key",
    "group": "Group",
    "account": "Affected account",
    "url": "URL",
    "port": "Port",
    "service": "Service",
    "process": "Affected process",
    "setting": "Setting",
    "resource": "Resource",
}


def fields(incident: Incident, shown: RedactedAlert) -> Iterator[tuple[str, str]]:
    """Where, who and what come first, as they decide the verdict."""
    if incident.host_count == 1:
        yield "Host", shown.where
    else:
        yield counted(incident.host_count, "host"), some(list(incident.hosts.values()), incident.host_count)
    assets = sorted(incident.assets, key=lambda name: not incident.assets[name])
    source = _with_port(shown.source, shown.source_port) + (f" ({shown.country})" if shown.country else "")
    optional = [
        ("Asset", some([f"{name} (core)" if incident.assets[name] else name for name in assets])),
        ("Account", _with_others(shown.account, shown.account, incident.accounts)),
        ("Source", _with_others(source.strip(), shown.source, incident.sources)),
        (
            "Destination",
            _with_others(_with_port(shown.destination, shown.destination_port), shown.destination, incident.targets),
        ),
        (_OBJECT_LABELS.get(shown.object_kind, "Object"), "" if shown.object == MASK else shown.object),
        ("Member", shown.member),
        ("Command", "" if shown.command == MASK else shown.command),
        ("Details", ", ".join(f"{name} {value}" for name, value in _details(shown))),
        ("Likely", "" if shown.kind == "other" else shown.kind),
        ("Rule", f"{shown.rule_id}, level {shown.level}" + (f", from {shown.device}" if shown.device else "")),
        ("MITRE", ", ".join(shown.tactics + shown.techniques)),
        ("Alert id", shown.id),
    ]
    yield from ((label, value) for label, value in optional if value)


def _with_port(address: str, port: str) -> str:
    return f"{address} port {port}" if address and port else address


def _with_others(text: str, name: str, everyone: list[str]) -> str:
    """`text` describes `name`, which is the one in the alert that names the card."""
    # Incidents that were stored by the first release have the port after the address.
    others = [other for other in everyone if other not in (name, name.partition(" port ")[0])]
    return some([text, *others] if text else others, most=_MOST_NAMES)


def _details(shown: RedactedAlert) -> Iterator[tuple[str, str]]:
    """Leaves out what another field of the card says already."""
    if shown.action and shown.action not in dict(shown.details).values():
        yield "event", shown.action
    yield from ((name, value) for name, value in shown.details if value != shown.object or name != "service")
    if shown.outcome:
        yield "outcome", shown.outcome
    if shown.destination_port and not shown.destination and shown.destination_port != shown.object:
        yield "port", shown.destination_port
    if shown.reporter:
        yield "reported by", shown.reporter


def timeline(incident: Incident, zone: tzinfo = timezone.utc) -> tuple[str, ...]:
    if len(incident.steps) == 1:
        return ()
    chosen = sorted(incident.steps, key=lambda step: (-step.priority, -step.shown.level, -step.seq))[:_MOST_STEPS]
    lines = [alert_line(step.shown, step.count, zone) for step in sorted(chosen, key=lambda step: step.seq)]
    left_out = len(incident.steps) - len(chosen)
    return (*lines, f"and {left_out} more") if left_out else tuple(lines)


def next_step(kinds: AttackKinds, shown: RedactedAlert) -> str:
    text = " ".join((shown.description, shown.action, shown.object, shown.command, *dict(shown.details).values()))
    # The advice for a port is about a listener, not about a connection to one.
    object_kind = "" if shown.object_kind == "port" and shown.destination else shown.object_kind
    return kinds.next_step(shown.kind, Clues(text, shown.tactics, shown.techniques, object_kind))


def source_address(shown: RedactedAlert) -> str:
    """Incidents that release 0.1 stored have the port after the address."""
    return shown.source.partition(" ")[0]
