"""What an incident's findings say about the next step, and whose rules they rest on."""

from collections.abc import Iterable

from triage.phrases import one_line
from triage.records import Finding, Incident


def findings_of(incident: Incident) -> list[Finding]:
    """Those of the step that names the incident come first."""
    first = incident.primary_step
    return [*first.findings, *(finding for step in incident.steps if step is not first for finding in step.findings)]


def rule_credits(findings: Iterable[Finding]) -> list[str]:
    """A line for each Sigma rule that has an author. The community's licence asks for it wherever a match is shown."""
    lines = (f'Sigma rule "{each.subject}" by {each.author}' for each in findings if each.author)
    return list(dict.fromkeys(map(one_line, lines)))


def next_step(incident: Incident) -> str:
    """Empty if nothing fits."""
    return next((finding.next_step for finding in incident.primary_step.findings if finding.next_step), "")
