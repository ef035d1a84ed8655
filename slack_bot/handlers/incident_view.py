"""One incident in full: its card, its whole story, everything that was done about it, and all its notes."""

import json

from slack_bot.card_details import note_line, notes_among
from slack_bot.cards import Cards
from slack_bot.handlers.queue_views import page_buttons
from slack_bot.memory import card_url
from triage.config import Config
from triage.engine.site import Site
from triage.messages import Button, Item, Message
from triage.phrases import counted, minute, one_line
from triage.records import Incident
from triage.store import Store
from triage.summaries.related import MOST_IN_A_STORY

# Notes are never shortened here, so a page holds as many as fit into one Slack message.
_PAGE_BYTES, _NOTES_A_PAGE = 6000, 20


class IncidentView:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._store, self._zone, self._cards = store, config.zone, Cards(config, store, site)

    def details(self, incident: Incident, whole: bool = False) -> Message:
        """With `whole`, for the shell, it has every action and note rather than the latest."""
        card = self._cards.draw(incident, most_related=MOST_IN_A_STORY, whole=whole)
        url = card_url(self._store, incident.id)
        menu = tuple(button for button in card.menu if button.action != "details")
        items = (
            Item("\n".join(map(one_line, (*card.lines, *card.status)))),
            *card.details.items,
            Item("", (*card.buttons, *([Button("Go to the card", "card_link", url=url)] if url else []))),
            *(Item("", row) for row in _rows(menu)),
        )
        return Message(f"Incident {incident.id}: {one_line(card.headline)}", items)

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


def _rows(buttons: tuple[Button, ...]) -> list[tuple[Button, ...]]:
    """Slack refuses a row in which two buttons have the same action, as two responses do."""
    rows: list[tuple[Button, ...]] = [()]
    for button in buttons:
        if any(other.action == button.action for other in rows[-1]):
            rows.append(())
        rows[-1] += (button,)
    return rows
