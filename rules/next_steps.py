"""What an analyst should do next, by MITRE technique and by what was acted on."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct

from foundation.documents import read_yaml, to_record


class Clues(Struct, frozen=True):
    """What a card shows of an alert. The advice must not give away anything that the card withholds."""

    text: str = ""
    techniques: tuple[str, ...] = ()
    object_kind: str = ""


class Advice(Struct, frozen=True):
    next_step: str
    before_kinds: bool = False
    techniques: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    object_kinds: tuple[str, ...] = ()

    def fits(self, clues: Clues) -> bool:
        return (
            shared(self.techniques, with_parents(clues.techniques))
            or mentions(clues.text, self.words)
            or clues.object_kind in self.object_kinds
        )


def with_parents(techniques: tuple[str, ...]) -> tuple[str, ...]:
    return (*techniques, *(technique.partition(".")[0] for technique in techniques))


def shared(wanted: Iterable[str], present: Iterable[str]) -> bool:
    return not {value.lower() for value in wanted}.isdisjoint(value.lower() for value in present)


def mentions(text: str, phrases: tuple[str, ...]) -> bool:
    """Whether the text holds any of the phrases as whole words, whatever their case and punctuation."""

    def spaced(words: str) -> str:
        return " " + re.sub(r"[\W_]+", " ", words.lower()) + " "

    return bool(phrases) and any(map(spaced(text).__contains__, map(spaced, phrases)))


@cache
def _shipped() -> tuple[Advice, ...]:
    path = Path(__file__).with_suffix(".yaml")
    return to_record(read_yaml(path), tuple[Advice, ...], str(path))


def advice_for(clues: Clues) -> Advice | None:
    return next((advice for advice in _shipped() if advice.fits(clues)), None)
