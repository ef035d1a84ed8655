"""Makes webhook events of the incidents that have opened or changed state. docs/integrations.md has their JSON.

An event holds only what a card may show. It holds no note, because notes are free text that may name a patient.
"""

import logging
import sqlite3
from collections.abc import Sequence
from enum import Enum
from uuid import uuid4

import msgspec
from msgspec import Struct

from foundation.history import HOUR
from triage.config import Config, Webhook
from triage.incidents.life_cycle import State, Status, status_of
from triage.messages import Message
from triage.phrases import utc_stamp
from triage.records import VERDICTS, Action, Incident
from triage.store import Store
from triage.store.openings import Change
from triage.store.periodic import Periodic
from triage.store.webhooks import Told, WebhookQueue
from triage.summaries.dashboard import incident_link
from triage.summaries.details import source_address
from triage.summaries.findings import findings_of, rule_credits
from triage.summaries.headline import title

log = logging.getLogger(__name__)
_AT_A_TIME = 200


class EventType(str, Enum):
    OPENED = "incident.opened"
    CHANGED = "incident.changed"
    REOPENED = "incident.reopened"
    # It has become urgent, and is in the same state as before.
    ESCALATED = "incident.escalated"


class AlertSummary(Struct, frozen=True, kw_only=True):
    """The alert that names the incident."""

    id: str
    rule_id: str
    level: int
    host: str
    host_ip: str
    source_ip: str
    account: str
    tactics: tuple[str, ...]
    techniques: tuple[str, ...]


class IncidentSummary(Struct, frozen=True, kw_only=True):
    id: int
    key: str
    state: State
    verdict: str | None
    owner: str | None
    urgent: bool
    title: str
    kind: str
    reason: str
    first_seen: str
    last_seen: str
    alerts: int
    hosts: int
    assets: tuple[str, ...]
    alert: AlertSummary
    url: str | None
    # These have defaults, since an event that release 0.2.0 still owed has none of them.
    headline: str = ""
    # The names of the findings that stand against its alerts, and a line for the author of each Sigma rule among them.
    findings: tuple[str, ...] = ()
    credits: tuple[str, ...] = ()


class Event(Struct, frozen=True, kw_only=True):
    # The same when an event is sent again.
    id: str
    type: EventType
    timestamp: str
    previous_state: State | None
    # The analyst whose action caused it.
    by: str | None
    incident: IncidentSummary


def label(config: Config, hook: Webhook) -> str:
    """For logs and health. It leaves out the URL, which may be a secret."""
    return hook.name or f"webhooks[{config.webhooks.index(hook)}]"


def queue_events(config: Config, store: Store, now: float) -> bool:
    """One transaction takes the changes and stores their events. Returns whether there were any changes."""
    changes = store.outbox.openings.changes(_AT_A_TIME)
    if not changes:
        return False
    hooks = () if config.shadow else config.webhooks
    with store.transaction():
        for change in changes if hooks else ():
            try:
                _queue_change(config, store, change)
            except sqlite3.DatabaseError:
                raise
            except Exception:  # One incident must not hold up the events of all others.
                log.exception("No webhook event could be made for incident %d", change.incident)
                tell_of_trouble(store, f"No webhook event could be made for incident {change.incident}.", "", now)
        store.outbox.openings.forget_changes(changes[-1])
    return True


def tell_of_trouble(store: Store, text: str, subject: str, now: float, every_s: float = HOUR) -> None:
    """In the log and in Slack, at most so often for each subject."""
    told = Periodic(f"webhook loss {subject}")
    if told.is_due(store, every_s, now):
        log.error("%s", text)
        store.outbox.queue_message(Message(f"{text} Cards are not affected."), now)
        told.done(store, now)


def _queue_change(config: Config, store: Store, change: Change) -> None:
    if not (store.outbox.has_opened(change.incident) and (incident := store.incidents.get(change.incident))):
        return
    actions = store.actions.about(incident.id)[: change.actions]
    status = status_of(change.round or incident.round, actions, change.time)
    urgent, queue = incident.is_urgent, WebhookQueue(store)
    for hook in config.webhooks:
        told = queue.told(incident.id, hook.key)
        # A receiver that has heard of an incident hears the rest, even if its filter has changed.
        wanted = told or ((not hook.match or hook.key in incident.webhooks) and (urgent or not hook.urgent_only))
        for kind in _news(told, status.state, urgent) if wanted else ():
            key = told.key if told else f"wazuh-triage-{incident.id}-{int(incident.first)}"
            event = Event(
                id=str(uuid4()),
                type=kind,
                timestamp=utc_stamp(change.time),
                previous_state=State(told.state) if told else None,
                by=None if kind is EventType.ESCALATED else _analyst(actions, change),
                incident=_summary(incident, status, key, incident_link(config.dashboard_url, store, incident)),
            )
            told = Told(key, status.state.value, urgent)
            queue.add(hook.key, incident.id, told, msgspec.json.encode(event).decode())


def _news(told: Told | None, state: State, urgent: bool) -> list[EventType]:
    if told is None:
        return [EventType.OPENED] if state.is_open else []
    news = []
    if told.state != state:
        news.append(EventType.REOPENED if state.is_open and not State(told.state).is_open else EventType.CHANGED)
    # That an incident waits for somebody again says all. That somebody has taken it must not hide an escalation.
    if urgent and not told.urgent and state.is_open and not (news and state is State.NEW):
        news.append(EventType.ESCALATED)
    return news


def _analyst(actions: Sequence[Action], change: Change) -> str | None:
    caused = actions and actions[-1].time == change.time and actions[-1].kind != "wake"
    return actions[-1].name if caused else None


def _summary(incident: Incident, status: Status, key: str, link: str) -> IncidentSummary:
    step, cause = incident.primary_step, status.cause
    shown, findings = step.shown, [finding for finding in findings_of(incident) if not finding.excuse]
    return IncidentSummary(
        id=incident.id,
        key=key,
        state=status.state,
        verdict=cause.kind if cause and cause.kind in VERDICTS else None,
        owner=status.owner or None,
        urgent=incident.is_urgent,
        title=shown.description,
        kind=shown.kind,
        # What follows the colon can be an indicator, which is a value from the alert.
        reason=step.reason.partition(":")[0],
        first_seen=utc_stamp(incident.first),
        last_seen=utc_stamp(incident.last),
        alerts=incident.count,
        hosts=incident.host_count,
        assets=tuple(incident.assets),
        alert=AlertSummary(
            id=shown.id,
            rule_id=shown.rule_id,
            level=shown.level,
            host=shown.host,
            host_ip=shown.address,
            source_ip=source_address(shown),
            account=shown.account,
            tactics=shown.tactics,
            techniques=shown.techniques,
        ),
        url=link or None,
        headline=title(incident),
        findings=tuple(dict.fromkeys(finding.name for finding in findings)),
        credits=tuple(rule_credits(findings)),
    )
