"""What a card's thread says about the alerts of its incident: their fields, and its steps in order."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone, tzinfo

from triage.phrases import counted, shortened, some
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.words import MASK
from triage.records import Finding, Incident
from triage.summaries.deeds import deed_of
from triage.summaries.evidence import evidence, is_description_telling, object_label, with_port
from triage.summaries.findings import findings_in, has_strong_finding, ranked_steps
from triage.summaries.headline import deed_in, sentence

_MOST_STEPS, _MOST_LESSER_STEPS, _MOST_NAMES, _LONGEST_PART, _LONGEST_DEED = 10, 30, 10, 140, 70


def fields(incident: Incident, shown: RedactedAlert) -> Iterator[tuple[str, str]]:
    """Of the alert that names the card, with the hosts, accounts and addresses of the others."""
    if incident.host_count == 1:
        yield "Host", shown.where
    else:
        yield counted(incident.host_count, "host"), some(list(incident.hosts.values()), incident.host_count, 30)
    assets = sorted(incident.assets, key=lambda name: not incident.assets[name])
    source = with_port(shown.source, shown.source_port) + (f" ({shown.country})" if shown.country else "")
    optional = [
        ("Asset", some([f"{name} (core)" if incident.assets[name] else name for name in assets])),
        ("Account", _with_others(shown.account, shown.account, incident.accounts)),
        ("Source", _with_others(source.strip(), shown.source, incident.sources)),
        (
            "Destination",
            _with_others(with_port(shown.destination, shown.destination_port), shown.destination, incident.targets),
        ),
        (object_label(shown), "" if shown.object == MASK else shown.object),
        ("Member", shown.member),
        ("Command", "" if shown.command == MASK else shown.command),
        ("Decoded", shown.decoded),
        ("Change", shown.change),
        ("Vendor's warning", shown.warning),
        ("Outside domain", shown.domain),
        ("Parent's command", "" if shown.parent_command == MASK else shown.parent_command),
        ("Details", ", ".join(f"{name} {value}" for name, value in _details(shown))),
        ("Hashes", ", ".join(shown.hashes)),
        # The kind is a guess from Wazuh's tags, which a strong finding knows better than.
        ("Likely", "" if shown.kind == "other" or has_strong_finding(incident) else shown.kind),
        ("Wazuh's description", shown.description),
        ("Rule", f"{shown.rule_id}, level {shown.level}" + (f", from {shown.device}" if shown.device else "")),
        ("MITRE", ", ".join(shown.tactics + shown.techniques)),
        ("Alert id", shown.id),
    ]
    yield from ((label, value) for label, value in optional if value)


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


def step_line(shown: RedactedAlert, findings: Sequence[Finding], count: int, zone: tzinfo, known: str = "") -> str:
    """`known` is a host and source, as `Deed.place` gives them, that need not be said again."""
    said = sentence(shown, findings)
    short = said.replace(known, "", 1) if known and deed_of(shown, findings).place(shown.host) == known else said
    parts = [f"{datetime.fromtimestamp(shown.time, zone):%H:%M} {short}" + (f", {count:,} times" if count > 1 else "")]
    parts += [shortened(line, _LONGEST_PART) for line in evidence(shown, said)[:2]]
    if is_description_telling(shown) and shown.description[:40].rstrip(". ") not in said:
        parts.append(shortened(shown.description.rstrip(". "), _LONGEST_PART))
    return " · ".join(parts)


def timeline(incident: Incident, zone: tzinfo = timezone.utc) -> tuple[str, ...]:
    """The gravest steps, in order. Show `rule_credits` with them."""
    if len(incident.steps) == 1:
        return ()
    steps = ranked_steps(incident)
    known = deed_in(steps[0]).place(steps[0].shown.host) if incident.host_count == 1 else ""
    chosen = sorted(steps[:_MOST_STEPS], key=lambda step: step.seq)
    return tuple(step_line(step.shown, findings_in(step), step.count, zone, known) for step in chosen)


def lesser_steps(incident: Incident) -> tuple[str, ...]:
    """What was done in the steps that `timeline` has no room for."""
    steps = ranked_steps(incident)
    told = {deed_in(step).what for step in steps[:_MOST_STEPS]}
    deeds = [what for step in steps[_MOST_STEPS:] if (what := deed_in(step).what) not in told]
    return tuple(shortened(what, _LONGEST_DEED) for what in dict.fromkeys(deeds))[:_MOST_LESSER_STEPS]


def source_address(shown: RedactedAlert) -> str:
    """Incidents that release 0.1 stored have the port after the address."""
    return shown.source.partition(" ")[0]
