"""Many regular expressions searched in one pass by RE2, whose time is linear in the text whatever the expression."""

import re
from collections.abc import Sequence

import re2

_AUTOMATON_BYTES = 48 << 20
# A long counted repeat, such as `.{200}`, multiplies the states of all that shares an automaton with it.
_LONG_REPEAT = re.compile(r"\{(\d*,)?\d{3}")


def options() -> re2.Options:
    chosen = re2.Options()
    chosen.max_mem, chosen.never_capture, chosen.log_errors = _AUTOMATON_BYTES, True, False
    return chosen


class RegexSet:
    def __init__(self, expressions: Sequence[str]) -> None:
        self._expressions = expressions
        self._automata: list[tuple[re2.Set, list[int]]] = []
        apart = [number for number, expression in enumerate(expressions) if _LONG_REPEAT.search(expression)]
        self._compile(apart)
        self._compile(sorted(set(range(len(expressions))).difference(apart)))

    def _compile(self, numbers: list[int]) -> None:
        if not numbers:
            return
        automaton = re2.Set.SearchSet(options())
        for number in numbers:
            automaton.Add(self._expressions[number].encode())
        try:
            automaton.Compile()
            self._automata.append((automaton, numbers))
        except re2.error:
            if len(numbers) == 1:
                raise
            # Together they need more memory than one automaton may have.
            self._compile(numbers[::2])
            self._compile(numbers[1::2])

    def found_in(self, text: bytes) -> list[int]:
        """The positions of the expressions that are found."""
        return [numbers[index] for automaton, numbers in self._automata for index in automaton.Match(text) or ()]
