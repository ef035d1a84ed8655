"""An incident in one line."""

from triage.phrases import counted, one_line
from triage.records import Incident


def where(incident: Incident) -> str:
    return incident.primary_step.shown.host if incident.host_count == 1 else f"{incident.host_count:,} hosts"


def headline(incident: Incident) -> str:
    description = incident.primary_step.shown.description.rstrip(".")
    return one_line(f"Incident {incident.id}: {description} on {where(incident)}, {counted(incident.count, 'alert')}")
