"""Block Kit for cards, messages, the Home tab and forms.

Text from alerts is always `plain_text` or a piece of rich text, neither of which is read as markup. Markup is used
only for mentions, for links to cards, and for what an analyst typed, which is escaped first.
"""

import json
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from slack_bot.payloads import MENU
from triage.messages import MAX_SIZE, Button, Call, Card, Field, Form, Item, Link, Message
from triage.summaries.text import inert, mentions, notification, with_links

Block = dict[str, Any]
# A view may be far larger than a message.
_HOME_SIZE = 10_500
# The last blocks hold a card's status and buttons, or the way to a list's next page.
_KEPT = 3
_MOST_BLOCKS, _MOST_HOME_BLOCKS, _LONGEST_HEADER, _MOST_IN_A_MENU = 50, 100, 150, 25
# Slack clears the choice in a menu only if its block gets a new id.
_drawings = count(1)


def _plain(text: str, most: int) -> Block:
    return {"type": "plain_text", "text": inert(text, most), "emoji": False}


def _markup(text: str) -> Block:
    """With `verbatim`, Slack makes nothing live that is not in angle brackets."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: str, most: int) -> Block:
    return {"type": "section", "text": _plain(text, most)}


def _header(text: str) -> Block:
    return {"type": "header", "text": _plain(" ".join(text.split()), _LONGEST_HEADER)}


def _context(elements: Sequence[Block]) -> list[Block]:
    return [{"type": "context", "elements": list(elements[-10:])}] if elements else []


def _button(button: Button) -> Block:
    optional = {"value": button.value, "style": button.style, "url": button.url}
    return {"type": "button", "action_id": button.action, "text": _plain(button.label, 75)} | {
        name: value for name, value in optional.items() if value
    }


def _actions(buttons: tuple[Button, ...]) -> list[Block]:
    return [{"type": "actions", "elements": [_button(button) for button in buttons]}] if buttons else []


def _usable(buttons: tuple[Button, ...], clicks: bool) -> tuple[Button, ...]:
    return tuple(button for button in buttons if (clicks or button.url) and len(button.url) <= 3000)


def _fitted(draw: Callable[[int], list[Block]], size: int = MAX_SIZE) -> list[Block]:
    """Shortens the lines until the blocks fit. `draw` takes the longest that a line may be.

    If that is not enough, blocks are left out, but never the last few.
    """
    for most in (600, 300, 160, 80, 40):
        if len(json.dumps(blocks := draw(most))) < size:
            return blocks
    while len(json.dumps(blocks)) >= size:
        del blocks[max(len(blocks) - _KEPT - 1, 0)]
    return blocks


def _calls(calls: Sequence[Call]) -> list[Block]:
    lines = [f"{call.label}: {members}" for call in calls if (members := mentions(call.members))]
    return [{"type": "section", "text": _markup("\n".join(lines))}] if lines else []


def _links(links: Sequence[Link]) -> list[Block]:
    joined = "  ·  ".join(f"<{link.url}|{link.label}>" for link in links)
    return _context([_markup(f"Go to the card of {joined}")] if links else [])


def _typed(text: str, most: int) -> Block:
    return {"type": "section", "text": _markup(with_links(text, most))}


def _piece(text: str, most: int, end: str = "") -> Block:
    return {"type": "text", "text": inert(" ".join(text.split()), most) + end}


def _labelled(label: str, text: str, most: int) -> list[Block]:
    return [{"type": "text", "text": f"{label}: ", "style": {"bold": True}}, _piece(text, most, "\n")]


def _paragraph(kind: str, pieces: list[Block]) -> list[Block]:
    """Each line ends with a line break, which the last must lose."""
    if not pieces:
        return []
    return [{"type": kind, "elements": [*pieces[:-1], pieces[-1] | {"text": pieces[-1]["text"].rstrip()}]}]


def _body(card: Card, most: int) -> Block:
    """Every card has this block, since Slack may refuse an edit that takes rich text away."""
    # On a phone every line wraps, so each needs its full stop.
    lines = [_piece(line, most, "\n" if line.endswith((".", "…")) else ".\n") for line in card.reasons]
    lines += [piece for label, line in card.extent for piece in _labelled(label, line, most)]
    lines += _labelled("Next", card.next_step, most) if card.next_step else []
    evidence = _paragraph("rich_text_preformatted", [_piece(line, most, "\n") for line in card.evidence])
    if not (lines or evidence):
        lines = [_piece("The details are in the thread.", most)]
    return {"type": "rich_text", "elements": [*evidence, *_paragraph("rich_text_section", lines)]}


def _answers(card: Card) -> list[Block]:
    options = [
        {"text": _plain(entry.label, 75), "value": f"{card.incident} {entry.action} {entry.value}"}
        for entry in card.menu[:_MOST_IN_A_MENU]
    ]
    menu = {"type": "static_select", "action_id": MENU, "placeholder": _plain("More", 24), "options": options}
    elements = [*map(_button, card.buttons), *([menu] if options else [])]
    return [{"type": "actions", "block_id": f"answers {next(_drawings)}", "elements": elements}] if elements else []


def card_payload(card: Card, clicks: bool, plainer: bool = False) -> dict[str, Any]:
    answers = _answers(card) if clicks else []
    fits_a_header = len(inert(card.headline, 2 * _LONGEST_HEADER)) <= _LONGEST_HEADER

    def draw(most: int) -> list[Block]:
        return [
            _header(card.headline) if fits_a_header else _section(card.headline, max(most, 300)),
            *_context([_plain(card.summary, 300)]),
            _body(card, most),
            *_calls(card.calls),
            *([_typed(card.note, most)] if card.note else []),
            *_context([_plain(line, most) for line in card.status]),
            *answers,
        ]

    if plainer:
        text = "\n".join([card.headline[:300], card.summary, *card.reasons[:1], *card.status[-1:]])
        blocks = [_section(text, 1000), *_calls(card.calls), *answers]
    else:
        blocks = _fitted(draw)
    called = mentions(tuple(member for call in card.calls for member in call.members))
    return {"text": f"{notification(f'Incident {card.incident}: {card.headline}')} {called}".strip(), "blocks": blocks}


def _item(item: Item, clicks: bool, most: int) -> list[Block]:
    buttons = _usable(item.buttons, clicks)
    if item.heading:
        return [_header(item.text), *_actions(buttons)]
    if not item.text:
        return _actions(buttons)
    lines = (line if len(line) <= most else f"{line[: most - 1]}…" for line in item.text.split("\n"))
    block = _typed(item.text, most) if item.typed else _section("\n".join(lines), 3000)
    return [block | {"accessory": _button(buttons[0])}] if len(buttons) == 1 else [block, *_actions(buttons)]


def _items(message: Message, clicks: bool, most: int) -> list[Block]:
    return [block for item in message.items for block in _item(item, clicks, most)]


def message_payload(message: Message, clicks: bool, plainer: bool = False) -> dict[str, Any]:
    calls = mentions(message.mentions)

    def draw(most: int) -> list[Block]:
        called = [{"type": "section", "text": _markup(calls)}] if calls else []
        body = [*_items(message, clicks, most), *_links(message.links)]
        return [_section(message.title, max(most, 300)), *called, *body][:_MOST_BLOCKS]

    text = f"{calls} {notification(message.title)}".strip()
    if plainer:
        whole = "\n".join([text, *(notification(item.text) for item in message.items if item.text), ""])
        return {"text": whole[:3500].rpartition("\n")[0] or text}
    return {"text": text, "blocks": _fitted(draw)}


def home_view(message: Message) -> Block:
    def draw(most: int) -> list[Block]:
        return [_header(message.title), *_items(message, True, most)][:_MOST_HOME_BLOCKS]

    return {"type": "home", "blocks": _fitted(draw, _HOME_SIZE)}


def message_view(message: Message) -> Block:
    """A reply that pops up."""
    return {"type": "modal", "title": _plain("wazuh-triage", 24), "blocks": message_payload(message, True)["blocks"]}


def _element(field: Field) -> Block:
    if field.choices:
        options = {value: {"text": _plain(label, 75), "value": value} for value, label in field.choices}
        chosen = {"initial_option": options[field.value]} if field.value in options else {}
        return {"type": "static_select", "options": list(options.values())} | chosen
    if field.kind == "member":
        return {"type": "users_select"} | ({"initial_user": field.value} if field.value else {})
    if field.kind == "time":
        return {"type": "datetimepicker"} | ({"initial_date_time": int(field.value)} if field.value else {})
    size: Block = {"multiline": True, "max_length": 3000} if field.kind == "lines" else {"max_length": 500}
    return {"type": "plain_text_input"} | size | ({"initial_value": field.value} if field.value else {})


def _input(field: Field) -> Block:
    return {
        "type": "input",
        "block_id": field.name,
        "label": _plain(field.label, 200),
        "element": _element(field) | {"action_id": field.name},
        **({"optional": True} if field.optional else {}),
        **({"hint": _plain(field.hint, 300)} if field.hint else {}),
    }


def form_view(form: Form) -> Block:
    view = {
        "type": "modal",
        "callback_id": form.name,
        "private_metadata": form.value,
        "title": _plain(form.title, 24),
        "close": _plain("Close", 24),
        "blocks": [*(_section(text, 3000) for text in form.texts), *map(_input, form.fields), *_actions(form.buttons)],
    }
    return view | ({"submit": _plain(form.submit, 24)} if form.fields else {})


def form_update(view: Block) -> dict[str, Any]:
    """The answer to a submitted form that puts this view in its place."""
    return {"response_action": "update", "view": view}


def form_errors(field: str, message: str) -> dict[str, Any]:
    """The answer to a submitted form that keeps it open."""
    return {"response_action": "errors", "errors": {field: inert(message, 300)}}
