"""An incident in one line: who did what, and where."""

from triage.phrases import counted, one_line
from triage.records import Incident


def where(incident: Incident) -> str:
    return incident.primary_step.shown.host if incident.host_count == 1 else f"{incident.host_count:,} hosts"


def title(incident: Incident) -> str:
    step = incident.primary_step
    says = next((finding.says for finding in step.findings if finding.says), "")
    what = f"{step.shown.account or 'Somebody'} {says}" if says else step.shown.description.rstrip(".")
    return one_line(f"{what} on {where(incident)}")


def headline(incident: Incident) -> str:
    """For lists."""
    return f"Incident {incident.id}: {title(incident)}, {counted(incident.count, 'alert')}"
