"""One incident in full: its card, its whole story, everything that was done about it, and all its notes."""

import json

from slack_bot.cards import Cards, note_line, notes_among
from slack_bot.handlers.queue_views import page_buttons
from slack_bot.memory import card_url
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.life_cycle import owner_named_by, snooze_end
from triage.messages import Button, Item, Message
from triage.phrases import VERDICT_NAMES, counted, minute, one_line, person
from triage.records import Action, Incident
from triage.store import Store
from triage.store.queue import Queue
from triage.summaries.related import MOST_IN_A_STORY

_LATEST_ACTIONS = 10
# Notes are never shortened here, so a page holds as many as fit into one Slack message.
_PAGE_BYTES, _NOTES_A_PAGE = 6000, 20
_DEEDS = {
    **{kind: f"gave the verdict {name}" for kind, name in VERDICT_NAMES.items()},
    "undo": "withdrew their verdict",
    "take": "took it",
    "release": "released it",
    "wake": "woke it from its snooze",
    "resolve": "resolved it",
    "note": "added a note",
}


class IncidentView:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._store, self._zone, self._cards = store, config.zone, Cards(config, store, site)

    def details(self, incident: Incident, whole: bool = False) -> Message:
        """With `whole`, for the shell, it has every action and note rather than the latest."""
        card = self._cards.draw(incident, most_related=MOST_IN_A_STORY)
        actions = self._store.actions.about(incident.id)
        shown = actions if whole else actions[-_LATEST_ACTIONS:]
        history = "History" if len(shown) == len(actions) else f"History, the last {len(shown)} of {len(actions)}"
        lists = (*card.lists, *([(history, tuple(map(self._deed, shown)))] if actions else []))
        url = card_url(self._store, incident.id)
        items = (
            Item("\n".join([card.summary, *(f"{label}: {one_line(value)}" for label, value in card.fields)])),
            *(Item("\n• ".join([heading, *map(one_line, lines)])) for heading, lines in lists),
            *([Item(f"Next: {card.next_step}")] if card.next_step else []),
            *(Item(note, typed=True) for note in (map(note_line, notes_among(actions)) if whole else card.notes)),
            *([Item("\n".join(card.status))] if card.status else []),
            Item("", card.buttons),
            Item("", (*card.more_buttons, *([Button("Go to the card", "card_link", url=url)] if url else []))),
        )
        return Message(f"Incident {incident.id}: {one_line(card.title)}", items)

    def notes(self, incident: Incident, page: int = 0) -> Message:
        notes = notes_among(self._store.actions.about(incident.id))
        pages: list[list[Item]] = [[]]
        size = 0
        for note in notes:
            text = f"{minute(note.time, self._zone)}. {note_line(note)}"
            # Escaping makes up to five characters of one.
            weight = len(json.dumps(text)) + 4 * sum(map(text.count, "&<>")) + 100
            if pages[-1] and (size + weight > _PAGE_BYTES or len(pages[-1]) == _NOTES_A_PAGE):
                pages, size = [*pages, []], 0
            pages[-1].append(Item(text, typed=True))
            size += weight
        page = min(page, len(pages) - 1)
        buttons = page_buttons(f"notes {incident.id}", page, page + 1 < len(pages))
        position = (Item(f"Page {page + 1} of {len(pages)}", buttons),) if buttons else ()
        return Message(f"Incident {incident.id} has {counted(len(notes), 'note')}", (*pages[page], *position))

    def _deed(self, action: Action) -> str:
        if action.kind == "assign":
            deed = f"assigned it to {person(Queue(self._store).name_of(owner_named_by(action)))}"
        elif action.kind == "snooze":
            deed = f"snoozed it until {minute(snooze_end(action), self._zone)}"
        else:
            deed = _DEEDS.get(action.kind, action.kind)
        return f"{minute(action.time, self._zone)}: {person(action.name)} {deed}"
