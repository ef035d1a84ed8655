"""Regular expressions, run by RE2, whose time is linear in the text whatever the expression.

Each has an automaton of its own. Hundreds in one would multiply each other's states, and be ten times as slow.
"""

from collections.abc import Callable
from functools import lru_cache

import re2

# An automaton forgets its states when they fill this much memory. The second is for one that needs more to start.
_USUAL_BYTES, _MOST_BYTES = 1 << 20, 16 << 20


def options(most_bytes: int = _MOST_BYTES) -> re2.Options:
    chosen = re2.Options()
    chosen.max_mem, chosen.never_capture, chosen.log_errors = most_bytes, True, False
    return chosen


@lru_cache(maxsize=16_384)
def searcher(expression: str) -> Callable[[bytes], object]:
    """The function's result is true if the expression is found in the UTF-8 text. Raises `re2.error`."""
    try:
        return _searcher(expression, _USUAL_BYTES)
    except re2.error:
        return _searcher(expression, _MOST_BYTES)


def _searcher(expression: str, most_bytes: int) -> Callable[[bytes], object]:
    # A set of one answers much sooner than `re2.search`, which also works out where the match is.
    automaton = re2.Set.SearchSet(options(most_bytes))
    automaton.Add(expression)
    automaton.Compile()
    search: Callable[[bytes], object] = automaton.Match
    return search
