"""Takes the buttons off one row of a message that is already in Slack, and leaves the rest as it is."""

from slack_bot.blocks import Block
from triage.messages import Request
from triage.summaries.text import inert

_REMEMBERED = 100


def _was_clicked(block: Block, request: Request) -> bool:
    buttons = (*block.get("elements", ()), block.get("accessory", {}))
    return any((each.get("action_id"), each.get("value", "")) == (request.action, request.value) for each in buttons)


def _answered(block: Block, note: str) -> Block:
    """One block for one, so that the message stays within Slack's limit on blocks."""
    text = {"type": "plain_text", "text": inert(note, 150), "emoji": False}
    if "accessory" not in block:
        return {"type": "context", "elements": [text]}
    return {key: value for key, value in block.items() if key != "accessory"} | {"fields": [text]}


class ClickedMessages:
    """A click carries the message as its user saw it, which may be from before another click's edit.

    The latest edits are remembered, so that two quick answers do not bring back each other's buttons.
    """

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], list[Block]] = {}

    def without_buttons(self, request: Request, note: str) -> list[Block] | None:
        """None if the message is not known, or no longer has the button."""
        blocks = self._latest.get((request.channel, request.message_ts), list(request.blocks))
        edited = [_answered(block, note) if _was_clicked(block, request) else block for block in blocks]
        return None if edited == blocks else edited

    def remember(self, request: Request, blocks: list[Block]) -> None:
        self._latest[request.channel, request.message_ts] = blocks
        if len(self._latest) > _REMEMBERED:
            del self._latest[next(iter(self._latest))]

    def forget(self, request: Request) -> None:
        self._latest.pop((request.channel, request.message_ts), None)
