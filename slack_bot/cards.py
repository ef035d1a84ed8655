"""An incident as an analyst sees it."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime
from importlib import import_module

from slack_bot.memory import ON_A_CARD, Memory
from triage.config import Config
from triage.engine.explain import Reasons
from triage.engine.site import Site
from triage.incidents.life_cycle import State, Status, status_of
from triage.incidents.on_call import on_call
from triage.incidents.verdicts import active_verdicts, current, is_disputed
from triage.messages import Additions, Button, Call, Card
from triage.phrases import VERDICT_NAMES, counted, duration, minute, moment, person, some
from triage.reasons import plain_reason
from triage.records import Action, Incident
from triage.store import Store
from triage.store.missed_threats import MissedThreats
from triage.store.queue import Queue
from triage.summaries.buttons import evidence_button, verdict_buttons, work_buttons
from triage.summaries.dashboard import incident_link
from triage.summaries.details import fields, next_step, timeline

LATE_S = 900
_NOTES_ON_A_CARD, _MOST_OWNERS = 3, 3


def notes_among(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.kind in ("note", "resolve") and action.text]


def note_line(note: Action) -> str:
    return f"{'Closing note' if note.kind == 'resolve' else 'Note'} by {person(note.name)}: {note.text}"


def _urgency(incident: Incident) -> str:
    if not incident.is_urgent:
        return ""
    core = [name for name, is_core in incident.assets.items() if is_core]
    return f"URGENT, core asset {some(core, most=2)[:80]}" if core else "URGENT"


class Cards:
    def __init__(self, config: Config, store: Store, site: Site, clock: Callable[[], float] = time.time) -> None:
        self._config, self._store, self._site, self._clock = config, store, site, clock
        self._zone = config.zone
        self._reasons, self._memory = Reasons(store, config.show_fields), Memory(store, self._zone)

    def draw(self, incident: Incident, posted: float | None = None, most_related: int = ON_A_CARD) -> Card:
        shown, now = incident.primary_step.shown, self._clock()
        actions = self._store.actions.about(incident.id)
        status = status_of(incident.round, actions, now)
        memory, story, links = self._memory.recall(incident, now, most_related)
        notes = notes_among(actions)
        all_notes = Button(f"All {len(notes)} notes", "notes", str(incident.id))
        link = incident_link(self._config.dashboard_url, self._store, incident)
        added = self._additions(incident, now)
        return Card(
            incident=incident.id,
            title=shown.description,
            urgency=_urgency(incident),
            summary=" · ".join(self._summary(incident, status)),
            calls=tuple(self._calls(incident, status)),
            fields=tuple(self._fields(incident)),
            reasons=self._why(incident),
            steps=timeline(incident, self._zone),
            zone=f"{datetime.fromtimestamp(incident.first, self._zone):%Z}",
            memory=memory,
            story=(*story, *added.thread),
            links=links,
            next_step=next_step(self._site.knowledge.kinds, shown) if status.state.is_open else "",
            notes=tuple(map(note_line, notes[-_NOTES_ON_A_CARD:])),
            status=(*self._warnings(incident, posted), *self._progress(incident, actions, status), *added.status),
            buttons=(
                *verdict_buttons(incident, has_verdict=bool(active_verdicts(actions))),
                evidence_button(incident.id),
                *([Button("Open in Wazuh", "link", url=link)] if link else []),
            ),
            more_buttons=(*work_buttons(incident, status), *([all_notes] if len(notes) > 1 else []), *added.menu),
        )

    def _additions(self, incident: Incident, now: float) -> Additions:
        try:
            module = import_module("triage.responses.cards")
        except ModuleNotFoundError:
            return Additions()
        added: Additions = module.additions(self._config, self._store, self._site, incident, now)
        return added

    def _summary(self, incident: Incident, status: Status) -> Iterator[str]:
        yield f"Incident {incident.id}"
        if incident.is_urgent:
            yield "URGENT"
        elif incident.recurring:
            yield "routine here, so it keeps one card"
        if status.state is not State.NEW:
            yield "confirmed threat" if status.state is State.CONFIRMED else status.state.value
        yield counted(incident.count, "alert")
        span = incident.last - incident.first
        yield moment(incident.first, self._zone) + (f" for {duration(span)}" if span >= 1 else "")

    def _calls(self, incident: Incident, status: Status) -> Iterator[Call]:
        if status.state is State.CONFIRMED or (status.state.is_open and incident.is_urgent):
            yield Call("On call", on_call(self._config))
        if status.state.is_open and status.ownership and status.ownership.kind == "assign":
            yield Call("Assigned to", (status.owner,))

    def _fields(self, incident: Incident) -> Iterator[tuple[str, str]]:
        for label, value in fields(incident, incident.primary_step.shown):
            yield label, value
            if label == "Asset":
                yield from self._asset_owners(incident)

    def _asset_owners(self, incident: Incident) -> Iterator[tuple[str, str]]:
        names = sorted(incident.assets, key=lambda name: not incident.assets[name])
        assets = filter(None, map(self._site.knowledge.inventory.named, names))
        for asset in [asset for asset in assets if asset.owner or asset.phone][:_MOST_OWNERS]:
            label = "Asset owner" if len(names) == 1 else f"Owner of {asset.name}"
            yield label, ", ".join(filter(None, (asset.owner, asset.phone)))

    def _why(self, incident: Incident) -> tuple[str, ...]:
        step = incident.primary_step
        if MissedThreats(self._store).alert_of(incident.id) == step.seq:
            return "An analyst marked it as a missed threat", f"It had been suppressed. {plain_reason(step.reason)}"
        try:
            return self._reasons.of(step.seq) or (plain_reason(step.reason),)
        except Exception:  # A broken model must not hold back the card.
            return (plain_reason(step.reason),)

    def _warnings(self, incident: Incident, posted: float | None) -> Iterator[str]:
        if posted and posted - incident.first > LATE_S:
            yield f"Late: posted {duration(posted - incident.first)} after the first alert"
        for rule in incident.lapsed_rules[:2]:
            yield f"The rule {rule} would have suppressed this, but it has expired"

    def _progress(self, incident: Incident, actions: list[Action], status: Status) -> Iterator[str]:
        if (ownership := status.ownership) and ownership.kind == "assign":
            yield f"Assigned to {person(Queue(self._store).name_of(status.owner))} {self._by(ownership)}"
        elif ownership:
            yield f"Taken {self._by(ownership)}"
        if status.cause and status.snoozed_until:
            yield f"Snoozed until {minute(status.snoozed_until, self._zone)}, by {person(status.cause.name)}"
        if status.cause and status.state is State.CONFIRMED and status.cause.round != max(active_verdicts(actions)):
            yield f"An earlier stage was a threat, {self._by(status.cause)}"
        for number, verdicts in list(active_verdicts(actions).items())[-1:]:
            verdict = current(verdicts)
            line = f"{VERDICT_NAMES[verdict.kind]}, {self._by(verdict)}"
            if is_disputed(verdicts):
                line += f". Disputed by {some([person(other.name) for other in verdicts if other.kind != 'threat'])}"
            if number != incident.round and status.state is not State.RESOLVED:
                line = f"Open again. Before the latest stage: {line}"
            elif later := incident.count - verdict.count:
                line += f". {counted(later, 'alert')} since"
            yield line
        for resolution in [action for action in actions if action.kind == "resolve"][-1:]:
            earlier = "" if status.state is State.RESOLVED else "Open again. "
            yield f"{earlier}Resolved {self._by(resolution)}"

    def _by(self, action: Action) -> str:
        return f"by {person(action.name)}, {minute(action.time, self._zone)}"
