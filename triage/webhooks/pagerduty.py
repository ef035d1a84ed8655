"""An incident's event in the form of PagerDuty's Events API v2."""

from typing import Any

import msgspec

from triage.incidents.life_cycle import State
from triage.summaries.text import inert
from triage.webhooks.events import Event, EventType, IncidentSummary

URL = "https://events.pagerduty.com/v2/enqueue"
_LONGEST_SUMMARY, _LONGEST_SOURCE = 1024, 255


def _actions(event: Event) -> tuple[str, ...]:
    state = event.incident.state
    if not state.is_open:
        return ("resolve",)
    # PagerDuty notifies nobody of a trigger while it has the incident open, whoever acknowledged it and wherever.
    # After a resolve, the same key opens a new one.
    if event.type is EventType.ESCALATED or (event.type is EventType.CHANGED and state is State.NEW):
        return ("resolve", "trigger")
    if event.type is EventType.CHANGED:
        return ("acknowledge",)
    # Only an analyst's own click shows that somebody is looking. A missed threat opens as confirmed, and pages.
    return ("trigger", "acknowledge") if event.by and state in (State.TAKEN, State.SNOOZED) else ("trigger",)


def _details(incident: IncidentSummary) -> dict[str, Any]:
    alert = incident.alert
    # PagerDuty passes these on by text message, mail and chat, all of which make links of addresses.
    facts = {
        name: inert(str(value), 300)
        for name, value in msgspec.structs.asdict(alert).items()
        if value and not isinstance(value, tuple)
    }
    headline = incident.headline or f"{incident.title} on {alert.host}"
    payload = {
        "summary": inert(f"Incident {incident.id}: {headline}", _LONGEST_SUMMARY),
        "source": inert(alert.host, _LONGEST_SOURCE),
        "severity": "critical" if incident.urgent else "warning",
        "timestamp": incident.first_seen,
        "class": incident.kind or "other",
        "custom_details": {
            "incident": incident.id,
            "reason": incident.reason,
            "findings": incident.findings,
            "credits": [inert(credit, 300) for credit in incident.credits],
            "assets": incident.assets,
            "alert": facts,
        },
    }
    links = {"links": [{"href": incident.url, "text": "Open in Wazuh"}]} if incident.url else {}
    return {"payload": payload, "client": "wazuh-triage", **links}


def requests_for(event: Event, routing_key: str) -> list[bytes]:
    """The bodies to post, in order."""
    common = {"routing_key": routing_key, "dedup_key": event.incident.key}
    return [
        msgspec.json.encode(
            common | {"event_action": action} | (_details(event.incident) if action == "trigger" else {})
        )
        for action in _actions(event)
    ]
