"""An incident as an analyst sees it."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone
from urllib.parse import quote

from slack_bot.records import Button, Card
from triage.config import Config
from triage.disclosure import Shown
from triage.phrases import VERDICT_NAMES, counted, duration, moment, some, step_line
from triage.reasons import Reasons, plain_reason
from triage.records import Action, Incident, Step
from triage.site import Site
from triage.store import Store
from triage.store.outbox import URGENT
from triage.verdicts import current, is_disputed, standing

LATE_S = 900
_MOST_STEPS = 8
_DISCOVER = (
    "/app/data-explorer/discover#?_a=(metadata:(indexPattern:'wazuh-alerts-*',view:discover))"
    "&_g=(time:(from:'{from}',to:'{to}'))&_q=(query:(language:kuery,query:'id:%22{id}%22'))"
)


def dashboard_link(template: str, shown: Shown, first: float, last: float) -> str:
    """A template with no placeholder is taken for the dashboard's address."""
    if template and "{" not in template:
        template = template.rstrip("/") + _DISCOVER

    def stamp(time: float) -> str:
        return f"{datetime.fromtimestamp(time, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"

    values = {"id": shown.id, "rule_id": shown.rule_id, "host": shown.host, "node": shown.node}
    values |= {"from": stamp(min(first, shown.time) - LATE_S), "to": stamp(max(last, shown.time) + LATE_S)}
    # A value may land inside a query inside Rison. Leaving out what either would read is safer than escaping twice.
    safe = {name: quote(re.sub(r"[^\w .:@-]", "", value), safe="") for name, value in values.items()}
    return re.sub(r"\{(\w+)\}", lambda name: safe.get(name[1], name[0]), template)


def headline(incident: Incident) -> str:
    lead = incident.lead.shown
    where = lead.host if incident.host_count == 1 else counted(incident.host_count, "host")
    return f"Incident {incident.id}: {lead.description.rstrip('.')} on {where}, {counted(incident.count, 'alert')}"


class Cards:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._config, self._store, self._site = config, store, site
        self._reasons = Reasons(store, config.show_fields)

    def draw(self, incident: Incident, posted: float | None = None) -> Card:
        lead = incident.lead
        summary = [
            f"Incident {incident.id}",
            *(
                ["URGENT"]
                if incident.priority >= URGENT
                else ["routine here, so it keeps one card"]
                if incident.standing
                else []
            ),
            counted(incident.count, "alert"),
            moment(incident.first)
            + (f" for {duration(span)}" if (span := incident.last - incident.first) >= 1 else ""),
        ]
        actions = self._store.actions.about(incident.id)
        status = list(self._status(incident, actions))
        if posted and posted - incident.first > LATE_S:
            status.insert(0, f"Late: posted {duration(posted - incident.first)} after the first alert")
        return Card(
            incident.id,
            lead.shown.description,
            " · ".join(summary),
            tuple(_fields(incident, lead.shown)),
            self._why(lead),
            _steps(incident),
            self._site.knowledge.kinds.next_step(lead.shown.kind),
            tuple(status),
            self._buttons(incident, has_verdict=bool(standing(actions))),
        )

    def _why(self, step: Step) -> tuple[str, ...]:
        try:
            return self._reasons.of(step.seq) or (plain_reason(step.reason),)
        except Exception:  # A broken model must not hold back the card.
            return (plain_reason(step.reason),)

    def _status(self, incident: Incident, actions: list[Action]) -> Iterator[str]:
        for rule in incident.lapsed_rules[:2]:
            yield f"The rule {rule} would have suppressed this, but it has expired"
        for note in [action for action in actions if action.kind == "note"][-3:]:
            yield f"Note by {note.name}: {note.text}"
        for taken in [action for action in actions if action.kind == "take"][-1:]:
            yield f"Taken by {taken.name}, {moment(taken.time)}"
        for number, verdicts in list(standing(actions).items())[-1:]:
            verdict = current(verdicts)
            line = f"{VERDICT_NAMES[verdict.kind]}, by {verdict.name}, {moment(verdict.time)}"
            if is_disputed(verdicts):
                line += f". Disputed by {some([other.name for other in verdicts if other.kind != 'threat'])}"
            if number != incident.round:
                line = f"Open again. Before the latest stage: {line}"
            elif later := incident.count - verdict.count:
                line += f". {counted(later, 'alert')} since"
            yield line

    def _buttons(self, incident: Incident, has_verdict: bool) -> tuple[Button, ...]:
        # What the card shows goes along, so that a click never covers a stage that the analyst has not seen.
        seen = f"{incident.id} {incident.round} {incident.last_seq}"
        link = dashboard_link(self._config.dashboard_url, incident.lead.shown, incident.first, incident.last)
        return (
            Button("Threat", "threat", seen, "danger"),
            Button("False alarm", "false_alarm", seen),
            Button("Expected activity", "expected", seen),
            Button("Take", "take", seen),
            Button("Add a note", "note", seen),
            *([Button("Undo", "undo", seen)] if has_verdict else []),
            *([Button("Open in Wazuh", "link", url=link)] if link else []),
        )


def _fields(incident: Incident, shown: Shown) -> Iterator[tuple[str, str]]:
    if incident.host_count == 1:
        yield "Host", shown.where
    else:
        yield counted(incident.host_count, "host"), some(list(incident.hosts.values()), incident.host_count)
    assets = sorted(incident.assets, key=lambda name: not incident.assets[name])
    optional = {
        "Asset": some([f"{name} (core)" if incident.assets[name] else name for name in assets]),
        "Likely": "" if shown.kind == "other" else shown.kind,
        "Rule": f"{shown.rule_id}, level {shown.level}" + (f", from {shown.device}" if shown.device else ""),
        "Source": some(incident.sources, most=3) if len(incident.sources) > bool(shown.source) else shown.source,
        "Destination": shown.destination,
        "Account": shown.account,
        "Details": ", ".join(f"{name} {value}" for name, value in shown.details),
        "MITRE": ", ".join(shown.tactics + shown.techniques),
        "Alert id": shown.id,
    }
    yield from ((label, value) for label, value in optional.items() if value)


def _steps(incident: Incident) -> tuple[str, ...]:
    if len(incident.steps) == 1:
        return ()
    chosen = sorted(incident.steps, key=lambda step: (-step.priority, -step.shown.level, -step.seq))[:_MOST_STEPS]
    lines = [step_line(step) for step in sorted(chosen, key=lambda step: step.seq)]
    left_out = len(incident.steps) - len(chosen)
    return (*lines, f"and {left_out} more") if left_out else tuple(lines)
