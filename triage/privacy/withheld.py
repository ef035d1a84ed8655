"""The values of an alert that may not leave the site, indexed so that a description can be compared with them."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from operator import itemgetter

from triage.privacy.allow_lists import allow_list
from triage.privacy.words import LONGEST_WORD, Kind, folded_words, kind_of, unescaped

# Fields whose value is masked even if it is made of everyday words.
_PERSONAL_FIELD = re.compile(
    r"""patient | (?: user|account|acct|member|owner|author|sender|recipient|person|customer|client|employee
                   | command|commandline|cmd|password|passwd|secret|query )[^.]?(?:name|id)?$
      | (?:first|last|given|family|sur|middle|maiden|nick)[^.]?name$ | ^data\.name$""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES_NOBODY = re.compile("command|cmd|query", re.IGNORECASE)
BUILT_IN_ACCOUNTS = frozenset(
    {"admin", "administrator", "anonymous", "default", "guest", "root", "system", "unknown", "user"}
)
# So many letters of a withheld word are recognised inside a longer word.
HEAD = 5

Phrase = tuple[str, ...]


@lru_cache(maxsize=2048)
def _is_personal(path: str) -> bool:
    return _PERSONAL_FIELD.search(path) is not None


@lru_cache(maxsize=8192)
def _short_phrase(value: str) -> Phrase:
    return folded_words(unescaped(value))


def phrase_of(value: str) -> Phrase:
    return _short_phrase(value) if len(value) <= 128 else folded_words(unescaped(value))


class Withheld:
    """The values of an alert that may not leave, with their fields' paths. Each index is built when first needed."""

    def __init__(self, values: Sequence[tuple[str, str]]) -> None:
        self.values = values

    @cached_property
    def personal(self) -> list[tuple[str, str]]:
        return [
            (path, value)
            for path, value in compress(self.values, map(_is_personal, map(itemgetter(0), self.values)))
            if value.lower() not in BUILT_IN_ACCOUNTS
        ]

    @cached_property
    def people(self) -> set[str]:
        """The words of those values that name a person."""
        named = (value for path, value in self.personal if not _NAMES_NOBODY.search(path))
        return {word for value in named for word in phrase_of(value)}

    @cached_property
    def phrases(self) -> list[Phrase]:
        return [phrase_of(value) for _, value in self.values]

    @cached_property
    def words(self) -> set[str]:
        return set().union(*self.phrases)

    @cached_property
    def heads(self) -> set[str]:
        """The first letters of the longer words."""
        return {word[:HEAD] for word in self.words if len(word) > HEAD and may_be_a_name(word)}

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return {pair for phrase in self.phrases for pair in pairwise(phrase)}

    @cached_property
    def squeezed(self) -> str:
        """Each value without its spaces and punctuation."""
        return "\n".join(map("".join, self.phrases))


def is_telling(word: str) -> bool:
    """Whether the word alone could identify somebody: a long number, or no everyday word."""
    return len(word) >= 4 if word.isdigit() else len(word) > LONGEST_WORD or kind_of(word) is Kind.UNKNOWN


def may_be_a_name(word: str) -> bool:
    return is_telling(word) or (len(word) >= 4 and word in allow_list("also_names"))
