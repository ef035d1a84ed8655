"""What is known of attacks in general, as inputs of the network: Sigma's matches, the text model, and lineage."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Protocol

from model.text import ODD_TEXT
from wazuh_integration.event import Event

KNOWLEDGE = (
    "own rule level",
    "own rules",
    "community rule level",
    "community rules",
    "text score",
    "vendor warning",
    "program place",
    "parent place",
)
NO_KNOWLEDGE = bytes(len(KNOWLEDGE))

_WARNINGS = {"low": 85, "unrated": 128, "medium": 170, "high": 255, "critical": 255}
# Where a program lives, from where anybody can write to where only the system does. Elsewhere it is `_UNKNOWN_PLACE`.
_PLACES = (
    (255, re.compile(r"^//|/(?:te?mp|downloads|public|desktop|perflogs|tasks|\$recycle\.bin|shm)/")),
    (200, re.compile(r"/(?:users|home|programdata|appdata)/")),
    (100, re.compile(r"^(?:[a-z]:/program files|/opt/|/usr/local/|/snap/)")),
    (50, re.compile(r"^(?:[a-z]:/windows/|/(?:usr|s?bin|lib)|[^/]*$)")),
)
_UNKNOWN_PLACE = 150


class Matched(Hashable, Protocol):
    @property
    def rank(self) -> int: ...
    @property
    def own(self) -> bool: ...
    @property
    def sign(self) -> str: ...


def knowledge(event: Event, matches: Sequence[Matched], text_score: float) -> bytes:
    """One byte for each of `KNOWLEDGE`.

    A text that is not even odd counts as no text at all, so the text model can only ever speak against an alert.
    """
    if event.knowledge:  # An exported alert, whose text is tokens.
        return event.knowledge[: len(KNOWLEDGE)].ljust(len(KNOWLEDGE), b"\0")
    text = min(int(510 * (text_score - ODD_TEXT)), 255) if text_score > ODD_TEXT else 0
    warning = _WARNINGS.get(event.warning.partition(":")[0], 0) if event.warning else 0
    levels = _levels(tuple(matches)) if matches else (0, 0, 0, 0)
    return bytes((*levels, text, warning, _place(event.program), _place(event.parent)))


@lru_cache(maxsize=1024)
def _levels(matches: tuple[Matched, ...]) -> tuple[int, ...]:
    """For our own rules and for others': the highest level, and how many matched. A sign is an input by itself."""
    own = [match.rank + 1 for match in matches if match.own and not match.sign]
    others = [match.rank + 1 for match in matches if not match.own]
    return tuple(part for ranks in (own, others) for part in (51 * max(ranks, default=0), min(51 * len(ranks), 255)))


@lru_cache(maxsize=4096)
def _place(program: str) -> int:
    path = program.lower().replace("\\", "/")
    return next((value for value, place in _PLACES if place.search(path)), _UNKNOWN_PLACE) if program else 0
