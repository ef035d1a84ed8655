"""Lays out lists as Slack messages. What does not fit into one message goes into the next, and is not cut."""

import json
from collections.abc import Iterable, Iterator

from triage.messages import MAX_SIZE, Item, Message
from triage.phrases import one_line

_LONGEST_LINE, _LONGEST_SECTION = 400, 2000
# What Slack's blocks add to the text of an item and of a button, and what is kept free for the title and defanging.
_ITEM_SIZE, _BUTTON_SIZE, _RESERVE = 100, 200, 1500


def section(heading: str, lines: Iterable[str]) -> Iterator[Item]:
    """A heading with a bullet for each line. Without lines, nothing."""
    text, is_empty = heading, True
    for line in lines:
        words = one_line(line)
        bullet = f"• {words if len(words) <= _LONGEST_LINE else words[: _LONGEST_LINE - 1] + '…'}"
        if not is_empty and len(json.dumps(text + bullet)) > _LONGEST_SECTION:
            yield Item(text)
            text = bullet
        else:
            text += f"\n{bullet}"
        is_empty = False
    if not is_empty:
        yield Item(text)


def first_few(lines: list[str], most: int, where: str = "") -> list[str]:
    """`where` says how to see the others."""
    more = f"and {len(lines) - most:,} more{where and f': {where}'}"
    return lines if len(lines) <= most else [*lines[:most], more]


def pages(title: str, items: Iterable[Item]) -> list[Message]:
    """Without items, no message."""
    groups: list[list[Item]] = []
    room = 0
    for item in items:
        size = len(json.dumps(item.text)) + _ITEM_SIZE + _BUTTON_SIZE * len(item.buttons)
        if size > room:
            groups.append([])
            room = MAX_SIZE - _RESERVE
        groups[-1].append(item)
        room -= size
    return [Message(f"{title}, continued" if n else title, tuple(group)) for n, group in enumerate(groups)]
