"""Cards as text, for the demo and for a service without Slack."""

from itertools import count

from slack_bot.records import Card, Message
from slack_bot.text import inert


def as_text(content: Card | Message) -> str:
    if isinstance(content, Message):
        lines = [content.title, *(line for item in content.items for line in item.text.split("\n"))]
    else:
        lines = [
            content.title,
            content.summary,
            *(f"{label}: {value}" for label, value in content.fields),
            *(f"Why: {reason}" for reason in content.reasons),
            *(f"  {step}" for step in content.steps),
            *([f"Next: {content.next_step}"] if content.next_step else []),
            *content.status,
        ]
    first, *rest = (inert(line.replace("\n", " "), 400) for line in lines)
    return "\n".join([f"┌ {first}", *(f"│ {line}" for line in rest), "└"])


class Terminal:
    """Stands where the Slack client would."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def post(self, channel: str, content: Card | Message, thread: str = "", broadcast: bool = False) -> tuple[str, str]:
        print(as_text(content), flush=True)
        return "", str(next(self._numbers))

    def update(self, channel: str, ts: str, card: Card) -> None:
        """What is printed cannot be edited, and printing each new count would drown the cards."""
