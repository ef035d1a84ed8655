"""Cards as text, for the demo and for a service without Slack."""

from collections.abc import Sequence
from itertools import count

from slack_bot.blocks import Block, card_payload, message_payload
from triage.messages import Card, Item, Message
from triage.summaries.text import as_typed, inert

_LONGEST_LINE, _REMEMBERED = 600, 200


def _line(text: str, typed: bool = False) -> str:
    text = text.replace("\n", " ")
    return as_typed(text) if typed else inert(text, _LONGEST_LINE)


def _message_lines(message: Message) -> list[str]:
    lines = [_line(line, item.typed) for item in message.items if item.text for line in item.text.split("\n")]
    return [_line(message.title), *lines]


def _card_lines(card: Card) -> list[str]:
    lines = card.headline, *card.lines
    return [*map(_line, lines), *([_line(card.note, typed=True)] if card.note else []), *map(_line, card.status)]


def _framed(lines: list[str], thread: Sequence[str] = ()) -> str:
    def part(corner: str, texts: Sequence[str]) -> list[str]:
        return [f"{'│' if number else corner} {text}" for number, text in enumerate(texts)]

    return "\n".join([*part("┌", lines), *part("├", thread), "└"])


def as_text(content: Card | Message, thread: bool = False) -> str:
    """For reading in a terminal, where buttons and mentions would be of no use."""
    if isinstance(content, Message):
        return _framed(_message_lines(content))
    return _framed(_card_lines(content), _message_lines(content.details) if thread else ())


def as_sent(card: Card) -> str:
    """The texts and links that Slack would show for the card and in its thread, read from the payloads themselves."""
    payloads = card_payload(card, clicks=True), message_payload(card.details, clicks=True)
    lines, thread = ("\n".join(map(_text_of, payload["blocks"])).split("\n") for payload in payloads)
    return _framed(lines, thread)


def _text_of(part: Block) -> str:
    match part["type"]:
        case "button":
            return f"[{part['text']['text']}] {part.get('url', '')}".strip()
        case "static_select":
            return "[…]"
        case "header" | "section":
            return "\n".join(_text_of(part[key]) for key in ("text", "accessory") if key in part)
        case "actions":
            return " ".join(map(_text_of, part["elements"]))
        case "context" | "rich_text":
            return "\n".join(map(_text_of, part["elements"]))
    return str(part.get("text") or "".join(map(_text_of, part["elements"])))


class Terminal:
    """Stands where the Slack client would."""

    def __init__(self) -> None:
        self._numbers = count(1)
        # The lines already printed of the latest messages, some of which grow by edits.
        self._printed: dict[str, set[Item]] = {}

    def post(self, channel: str, content: Card | Message, thread: str = "", broadcast: bool = False) -> tuple[str, str]:
        print(as_text(content, thread=True), flush=True)
        ts = str(next(self._numbers))
        if isinstance(content, Message):
            self._remember(ts, content)
        return "", ts

    def update(self, channel: str, ts: str, content: Card | Message) -> None:
        """What is printed cannot be edited. A message's new lines are printed; a card's new counts would drown it."""
        if isinstance(content, Message):
            if new := tuple(item for item in content.items if item not in self._printed.get(ts, ())):
                print(as_text(Message(content.title, new)), flush=True)
            self._remember(ts, content)

    def _remember(self, ts: str, message: Message) -> None:
        self._printed[ts] = self._printed.pop(ts, set()) | set(message.items)
        if len(self._printed) > _REMEMBERED:
            del self._printed[next(iter(self._printed))]
