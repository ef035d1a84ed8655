"""Cards as text, for the demo and for a service without Slack."""

from itertools import count

from slack_bot.blocks import Block, card_payload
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
    lines = [
        card.title,
        card.summary,
        *(f"{label}: {value}" for label, value in card.fields),
        *(f"Why: {reason}" for reason in card.reasons),
        *(f"  {step}" for step in card.steps),
        *(f"Seen before: {line}" for line in card.memory),
        *(f"Related: {line}" for line in card.story),
        *([f"Next: {card.next_step}"] if card.next_step else []),
    ]
    return [*map(_line, lines), *(_line(note, typed=True) for note in card.notes), *map(_line, card.status)]


def _framed(lines: list[str]) -> str:
    first, *rest = lines
    return "\n".join([f"┌ {first}", *(f"│ {line}" for line in rest), "└"])


def as_text(content: Card | Message) -> str:
    """For reading in a terminal, where buttons and mentions would be of no use."""
    return _framed(_message_lines(content) if isinstance(content, Message) else _card_lines(content))


def as_sent(card: Card) -> str:
    """Every text and link that Slack would get for the card, read from the payload itself."""
    payload = card_payload(card, clicks=True)
    texts = [text for block in payload["blocks"] for text in _texts_of(block)]
    return _framed([line for text in (*texts, f"Notification: {payload['text']}") for line in text.split("\n")])


def _texts_of(block: Block) -> list[str]:
    if block["type"] != "actions":
        return [part["text"] for part in block.get("fields") or block.get("elements") or [block["text"]]]
    buttons = block["elements"]
    return [" ".join(f"[{button['text']['text']}] {button.get('url', '')}".strip() for button in buttons)]


class Terminal:
    """Stands where the Slack client would."""

    def __init__(self) -> None:
        self._numbers = count(1)
        # The lines already printed of the latest messages, some of which grow by edits.
        self._printed: dict[str, set[Item]] = {}

    def post(self, channel: str, content: Card | Message, thread: str = "", broadcast: bool = False) -> tuple[str, str]:
        print(as_text(content), flush=True)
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
