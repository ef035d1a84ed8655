"""The first reply in a card's thread: fields, ids and hashes, the steps, what came before, and what people did."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from slack_bot.memory import Recalled
from triage.config import Config
from triage.engine.explain import Reasons
from triage.engine.site import Site
from triage.incidents.life_cycle import owner_named_by, snooze_end
from triage.messages import Button, Item, Message
from triage.phrases import VERDICT_NAMES, duration, minute, moment, one_line, person
from triage.reasons import plain_reason
from triage.records import Action, Incident, Step
from triage.store import Store
from triage.store.queue import Queue
from triage.summaries.context import AROUND_S, context
from triage.summaries.dashboard import incident_link
from triage.summaries.details import fields, lesser_steps, timeline
from triage.summaries.findings import findings_of, rule_credits

_LATEST_ACTIONS, _LATEST_NOTES, _MOST_OWNERS = 10, 3, 3
_DONE = {
    **{kind: f"gave the verdict {name}" for kind, name in VERDICT_NAMES.items()},
    "undo": "withdrew their verdict",
    "take": "took it",
    "release": "released it",
    "wake": "woke it from its snooze",
    "resolve": "resolved it",
    "note": "added a note",
    "urgent": "made it urgent",
}


def notes_among(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.kind in ("note", "resolve") and action.text]


def note_line(note: Action) -> str:
    return f"{'Closing note' if note.kind == 'resolve' else 'Note'} by {person(note.name)}: {note.text}"


class CardDetails:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._config, self._store, self._site, self._zone = config, store, site, config.zone
        self._reasons = Reasons(store, config.show_fields)

    def draw(
        self,
        incident: Incident,
        step: Step,
        actions: list[Action],
        recalled: Recalled,
        added: Sequence[str],
        whole: bool,
    ) -> Message:
        """`step` is the one that names the card. `added` has further lines to go with the fields."""
        latest = actions if whole else actions[-_LATEST_ACTIONS:]
        history = "History" if len(latest) == len(actions) else f"History, the last {len(latest)} of {len(actions)}"
        around = f"Also on {step.shown.host} within {duration(AROUND_S)}"
        lists = {
            "Why": self._why(step),
            "Rules that matched": rule_credits(findings_of(incident)),
            f"Steps ({datetime.fromtimestamp(incident.first, self._zone):%Z})": timeline(incident, self._zone),
            "Lesser steps": lesser_steps(incident),
            around: context(self._store, step, self._zone, self._config.show_fields),
            "Seen before": recalled.earlier,
            "Related incidents, in order": recalled.story,
            history: [self._done(action) for action in latest],
        }
        facts = [*(f"{label}: {value}" for label, value in self._fields(incident, step)), *added]
        link = incident_link(self._config.dashboard_url, self._store, incident)
        items = (
            Item("\n".join(map(one_line, facts))),
            *(Item("\n• ".join(map(one_line, [heading, *lines]))) for heading, lines in lists.items() if lines),
            *(Item(note_line(note), typed=True) for note in notes_among(actions)[0 if whole else -_LATEST_NOTES :]),
            *([Item("", (Button("Open in Wazuh", "link", url=link),))] if link else []),
        )
        return Message(f"Details of incident {incident.id}", items, links=recalled.links)

    def _fields(self, incident: Incident, step: Step) -> Iterator[tuple[str, str]]:
        yield "First alert", moment(incident.first, self._zone)
        for label, value in fields(incident, step.shown):
            yield label, value
            if label == "Asset":
                yield from self._asset_owners(incident)

    def _asset_owners(self, incident: Incident) -> Iterator[tuple[str, str]]:
        names = sorted(incident.assets, key=lambda name: not incident.assets[name])
        assets = filter(None, map(self._site.knowledge.inventory.named, names))
        for asset in [asset for asset in assets if asset.owner or asset.phone][:_MOST_OWNERS]:
            label = "Asset owner" if len(names) == 1 else f"Owner of {asset.name}"
            yield label, ", ".join(filter(None, (asset.owner, asset.phone)))

    def _why(self, step: Step) -> Sequence[str]:
        try:
            return self._reasons.of(step.seq) or (plain_reason(step.reason),)
        except Exception:  # A broken model must not hold back the card.
            return (plain_reason(step.reason),)

    def _done(self, action: Action) -> str:
        if action.kind == "assign":
            done = f"assigned it to {person(Queue(self._store).name_of(owner_named_by(action)))}"
        elif action.kind == "snooze":
            done = f"snoozed it until {minute(snooze_end(action), self._zone)}"
        else:
            done = _DONE.get(action.kind, action.kind)
        return f"{minute(action.time, self._zone)}: {person(action.name)} {done}"
