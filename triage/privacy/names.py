"""Names of programs, services, tasks, groups and operations.

No list can hold every one of them, and an analyst needs to see them. So they are shown unless they are built like
the name or number of a person. The less a place is under an administrator's control, the less is let through.
"""

import re
from collections.abc import Set
from difflib import get_close_matches
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from triage.privacy.allow_lists import allow_list
from triage.privacy.paths import is_well_known, split_extension
from triage.privacy.words import Kind, Word, with_masks, words_in

_LONGEST = 256
_OFTEN_IMITATED = ("svchost", "lsass", "csrss", "winlogon", "explorer", "rundll32", "taskhost", "spoolsv", "conhost")


class Leeway(Enum):
    """What a name may hold besides everyday words."""

    NOTHING = 0
    # One word that nobody is called, such as `smrs` or `scvhost`. For what any user can name.
    ONE_WORD_THAT_IS_NO_NAME = 1
    # Any one word, where only an administrator or a vendor chooses the name.
    ONE_WORD = 2


def redact_name(name: str, leeway: Leeway, people: Set[str] = frozenset()) -> str:
    """`people` holds the words of the alert's withheld names, which no leeway covers."""
    shown, allowed, masked = _redacted(name[:_LONGEST], leeway)
    return masked if allowed and allowed in people else shown


@lru_cache(maxsize=4096)
def _redacted(name: str, leeway: Leeway) -> tuple[str, str, str]:
    """What may be shown; and if that holds a word that only the leeway allows, that word and the name without it."""
    stem, extensions = split_extension(name)
    if is_well_known(stem) or (leeway is not Leeway.NOTHING and _imitates_the_system(stem.lower())):
        return stem + extensions, "", ""
    words = words_in(stem)
    doubtful = _doubtful(
        stem, words, most_digits=2 if leeway is Leeway.NOTHING else 3 if _has_a_strange_word(words) else 4
    )
    # Beside a masked name, a short number or a word such as "Do" may be the rest of it.
    hidden = [
        word in doubtful or bool(doubtful and len(word.folded) <= 2 and word.kind is not Kind.EVERYDAY)
        for word in words
    ]
    masked, spellings = with_masks(stem, words, hidden) + extensions, {word.folded for word in doubtful}
    if len(spellings) == 1 and all(_is_allowed(stem, word, leeway) for word in doubtful):
        return stem + extensions, spellings.pop(), masked
    return masked, "", ""


def _has_a_strange_word(words: list[Word]) -> bool:
    """Beside such a word, four digits may be a year of birth."""
    return any(word.kind in (Kind.UNKNOWN, Kind.ALSO_NAME) for word in words)


def _imitates_the_system(stem: str) -> bool:
    """Malware takes the name of a program of Windows, with a letter or two changed."""
    return 5 <= len(stem) <= 12 and bool(get_close_matches(stem, _OFTEN_IMITATED, 1, 0.82))


def _doubtful(text: str, words: list[Word], most_digits: int) -> set[Word]:
    numbers = [word for word in words if word.kind is Kind.NUMBER]
    doubtful = {word for word in words if word.kind is Kind.UNKNOWN}
    # A date or a record number may be split into short numbers.
    if sum(len(word.folded) for word in numbers) > (most_digits if len(numbers) == 1 else min(most_digits, 3)):
        doubtful.update(numbers)
    for pair in pairwise(words):
        first, second = pair
        if {first.kind, second.kind} <= {Kind.UNKNOWN, Kind.ALSO_NAME}:
            # "SmartCard" and "Click-to-Run" are products, where "Smart Card" and "ZeldaPage" may be people.
            is_spaced_alike = first.end < second.start and text[first.start].isupper() == text[second.start].isupper()
            if is_spaced_alike or not doubtful.isdisjoint(pair):
                doubtful.update(pair)
    return doubtful


def _is_allowed(text: str, word: Word, leeway: Leeway) -> bool:
    written = text[word.start : word.end]
    if word.kind is not Kind.UNKNOWN or not written.isascii():
        return False
    if leeway is Leeway.ONE_WORD_THAT_IS_NO_NAME:
        return len(written) >= 3 and not re.search("[aeiouy]", word.folded)
    return leeway is Leeway.ONE_WORD


def shown_country(country: str) -> str:
    if not country:
        return ""
    words = words_in(country[:_LONGEST])
    is_code = re.fullmatch("[A-Z]{2}", country)
    return country if is_code or (words and all(word.folded in allow_list("countries") for word in words)) else ""
