"""Incidents, verdicts and trouble as events for Wazuh. They hold only what a card may show."""

from pathlib import Path
from typing import Any

from triage.records import VERDICTS, Incident
from triage.store import Store
from triage.store.marks import Mark
from triage.summaries.details import source_address
from wazuh_integration.write_back import append_events

_AT_A_TIME = 1000
# The latest opening and the latest action that Wazuh has been told of.
_WRITTEN_OPENING, _WRITTEN_ACTION = Mark("written_opening", 0), Mark("written_action", 0)


def _about(incident: Incident) -> dict[str, Any]:
    shown = incident.primary_step.shown
    # No description: Wazuh's generic rules match on words such as "failed", and would fire on ours.
    return {
        "incident": incident.id,
        "urgent": incident.is_urgent,
        "alerts": incident.count,
        "kind": shown.kind,
        "rule_id": shown.rule_id,
        "alert_id": shown.id,
        "host": shown.host,
        "host_ip": shown.address,
        "source_ip": source_address(shown),
        "assets": list(incident.assets),
    }


def write_back(store: Store, folder: Path) -> None:
    """The marks move after the write, so a crash repeats an event and loses none."""
    openings = store.outbox.openings.after(_WRITTEN_OPENING.read(store), _AT_A_TIME)
    actions = store.actions.after(acted := _WRITTEN_ACTION.read(store))
    if not openings and not actions:
        return
    opened = filter(None, (store.incidents.get(incident) for _, incident in openings))
    events = [{"event": "incident", **_about(incident)} for incident in opened]
    for action in actions:
        incident = store.incidents.get(action.incident) if action.incident else None
        decision = store.alerts.get(action.alert) if action.alert else None
        about = (
            _about(incident)
            if incident
            else decision and {"alert_id": decision.alert.id, "host": decision.alert.host.name}
        )
        if about and action.kind in (*VERDICTS, "undo"):
            events.append({"event": "verdict", "verdict": action.kind, "analyst": action.name, **about})
    append_events(folder, events)
    with store.transaction():
        if openings:
            _WRITTEN_OPENING.write(store, openings[-1][0])
        _WRITTEN_ACTION.write(store, acted + len(actions))


def skip_write_back(store: Store) -> None:
    """For shadow mode. Otherwise its verdicts would start Wazuh's active responses weeks later, when it ends."""
    for mark, latest in ((_WRITTEN_OPENING, store.outbox.openings.latest()), (_WRITTEN_ACTION, store.actions.count())):
        if mark.read(store) < latest:
            mark.write(store, latest)


def page_through_wazuh(folder: Path, pending: int, minutes: int) -> None:
    append_events(folder, [{"event": "slack_down", "pending": pending, "minutes": minutes}])
