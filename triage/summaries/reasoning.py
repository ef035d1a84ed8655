"""Why an incident is odd, in the few lines that a card has room for."""

from collections.abc import Iterator

from triage.phrases import duration, shortened, some
from triage.rarity import rarity
from triage.reasons import Reason, plain_reason
from triage.records import Decision, Finding, Incident, Step, Strength
from triage.store import Store
from triage.store.incident_keys import IncidentKeys, Key, Role
from triage.store.missed_threats import MissedThreats
from triage.store.surroundings import hosts_until
from triage.summaries.deeds import detectors_words
from triage.summaries.evidence import TELLING_LEVEL, evidence, is_description_telling
from triage.summaries.findings import findings_in, rule_credits
from triage.summaries.headline import deed_in, host_of
from wazuh_integration.alert import HostKind

_MOST_FINDINGS, _LONGEST_DESCRIPTION, _MOST_COMPARED = 2, 130, 8
# The headline, Wazuh's description or the numbers say these better than their own sentences do.
_SAID_OTHERWISE = (
    Reason.HIGH_SCORE,
    Reason.HIGH_LEVEL,
    Reason.NEW_BEHAVIOUR,
    Reason.NEW_RULE,
    Reason.UNFAMILIAR,
    Reason.STABLE_FIELD,
    Reason.UNANSWERED,
    Reason.MASS_FILE_CHANGE,
    Reason.BRUTE_FORCE,
    Reason.PASSWORD_SPRAY,
    Reason.LOGON_AFTER_FAILURES,
)


def why_odd(store: Store, incident: Incident, step: Step, said: str) -> list[str]:
    """`said` is the headline."""
    findings, shown = findings_in(step), step.shown
    if MissedThreats(store).alert_of(incident.id) == step.seq:
        return ["An analyst marked it as a missed threat", f"It had been suppressed. {plain_reason(step.reason)}"]
    lines = rule_credits(findings)[:1]
    described = any(finding.says or finding.rule_id for finding in findings)
    lines += list(dict.fromkeys(_finding_lines(findings, described)))[:_MOST_FINDINGS]
    description = shown.description.rstrip(". ")
    # A rule of a low level only words again what the headline says in full.
    if not described and is_description_telling(shown) and (shown.level >= TELLING_LEVEL or deed_in(step).vague):
        new = description[:40] not in said and not detectors_words(shown)
        quoted = f": {shortened(description, _LONGEST_DESCRIPTION)}" if new else ""
        if new or any(finding.name == Reason.HIGH_LEVEL for finding in findings):
            lines.append(f"Wazuh rates it level {shown.level}{quoted}")
    if not (lines or described) and findings[0].name in (Reason.HIGH_SCORE, Reason.UNANSWERED):
        lines.append(_sentence(findings[0]))
    # That the site has no history yet takes nothing from a strong finding.
    if (decision := store.alerts.get(step.seq)) and (decision.days or findings[0].weight < Strength.STRONG):
        lines += rarity(decision, _hosts(store, decision))
    lines += _seen_elsewhere(store, incident, step)
    return lines if lines or described else [_sentence(findings[0])]


def _sentence(finding: Finding) -> str:
    return plain_reason(f"{finding.name}:{finding.subject}")


def _finding_lines(findings: tuple[Finding, ...], described: bool) -> Iterator[str]:
    for finding in findings:
        # Beside a rule that says what was done, only a strong finding or a named indicator or rule adds anything.
        adds = finding.weight == findings[0].weight and not described
        adds = adds or finding.strength is Strength.STRONG or bool(finding.subject)
        if adds and not (finding.rule_id or finding.name in _SAID_OTHERWISE):
            yield _sentence(finding)


def _hosts(store: Store, decision: Decision) -> int:
    """A cloud tenant is compared with its own history alone."""
    return 0 if decision.alert.host.kind is HostKind.TENANT else hosts_until(store, decision.seq)


def _seen_elsewhere(store: Store, incident: Incident, step: Step) -> list[str]:
    """The same deed on other hosts, in the nearest other incidents of the same kind of alert."""
    keys, key = IncidentKeys(store), Key(Role.PATTERN, step.pattern)
    outlines = [*keys.before(key, incident.id, _MOST_COMPARED), *keys.after(key, incident.id, _MOST_COMPARED)]
    wanted, own_hosts = _likeness(step), set(incident.hosts.values())
    alike = [
        (each.shown.time - step.shown.time, host_of(other, each), other.id)
        for other in filter(None, (store.incidents.get(outline.id) for outline in outlines))
        for each in other.steps
        if each.pattern == step.pattern and host_of(other, each) not in own_hosts and _likeness(each) == wanted
    ]
    if not alike:
        return []
    alike.sort(key=lambda found: abs(found[0]))
    gap, host, number = alike[0]
    when = f"{duration(abs(gap))} {'later' if gap > 0 else 'earlier'}" if abs(gap) >= 1 else "at the same time"
    others = [name for name in dict.fromkeys(name for _, name, _ in alike) if name != host]
    further = some(others, most=2) if len(others) > 2 else " and ".join(others)
    return [f"The same on {host} {when} (incident {number})" + (f", and on {further}" if others else "")]


def _likeness(step: Step) -> tuple[str, ...]:
    """That PowerShell ran elsewhere says nothing, unless it ran the same command or a rule names the same tool."""
    if step.shown.logon:
        # Everybody logs on. It is the same only from the same place.
        return deed_in(step).what, step.shown.source or step.shown.account
    named = any(finding.says and finding.strength is Strength.STRONG for finding in step.findings)
    return deed_in(step).what, *(() if named else evidence(step.shown)[:1])
