"""An incident in one line: who did what, and where."""

from collections.abc import Sequence

from triage.phrases import counted, one_line, shortened
from triage.privacy.disclosure import RedactedAlert
from triage.records import Finding, Incident, Step
from triage.summaries.deeds import Deed, deed_of, leaves_a_way_in
from triage.summaries.evidence import is_description_telling
from triage.summaries.findings import findings_in, ranked_steps, rule_credits

_LONGEST_RULE = 80


def with_other_hosts(host: str, hosts: int) -> str:
    return f"{host} and {counted(hosts - 1, 'other host')}" if hosts > 1 else host


def host_among(incident: Incident, host: str, *addresses: str) -> str:
    """An alert's host or, for one from a network sensor, the address in it that the incident is about."""
    return next((name for name in (host, *addresses) if name and name in incident.hosts.values()), host)


def host_of(incident: Incident, step: Step) -> str:
    return host_among(incident, step.shown.host, step.shown.source, step.shown.destination)


def where(incident: Incident) -> str:
    return with_other_hosts(host_of(incident, incident.primary_step), incident.host_count)


def deed_in(step: Step) -> Deed:
    return deed_of(step.shown, findings_in(step))


def sentence(shown: RedactedAlert, findings: Sequence[Finding], place: str = "") -> str:
    """A Sigma rule that has no words for the deed adds its title, so `rule_credits` must be shown with this."""
    deed = deed_of(shown, findings)
    rule = "" if any(each.says for each in findings) else next((each.subject for each in findings if each.rule_id), "")
    if not rule and deed.vague and is_description_telling(shown):
        rule = shown.description.rstrip(". ")
    line = deed.on(place or shown.host)
    if not rule and (warning := shown.warning.partition(": ")[2])[:40] not in line:
        rule = warning
    return one_line(f"{line}: {shortened(rule, _LONGEST_RULE)}" if rule else line)


def title(incident: Incident) -> str:
    """From its strongest finding. Show `rule_credits` with it."""
    step = incident.primary_step
    return sentence(step.shown, findings_in(step), _place(incident, step))


def _place(incident: Incident, step: Step) -> str:
    """The incident's other hosts count only if they may have done the same."""
    what = deed_in(step).what
    alike = [other for other in incident.steps if deed_in(other).what == what]
    hosts = incident.host_count if len(alike) == len(incident.steps) else len({host_of(incident, e) for e in alike})
    return with_other_hosts(host_of(incident, step), hosts)


def headline_parts(incident: Incident) -> list[str]:
    """For lists: a line, and then the title and author of any Sigma rule that it rests on."""
    step = incident.primary_step
    credit = rule_credits(step.findings)[:1]
    line = deed_in(step).on(_place(incident, step)) if credit else title(incident)
    return [one_line(f"Incident {incident.id}: {line}, {counted(incident.count, 'alert')}"), *credit]


def headline(incident: Incident) -> str:
    return ". ".join(headline_parts(incident))


def different_steps(incident: Incident) -> list[Step]:
    """One step for each thing that was done, the gravest first.

    Scores hardly differ within one attack. So after the headline's step come those that its clean-up must not miss.
    """
    first, *others = ranked_steps(incident)
    others.sort(key=lambda step: (step.gravity[0], leaves_a_way_in(step.shown)), reverse=True)
    steps: dict[str, Step] = {}
    for step in (first, *others):
        steps.setdefault(deed_in(step).what, step)
    return list(steps.values())
