"""Finds the rules of one log source that match an event, with work that hardly grows with their number.

Each field is searched once for all checks. Only the rules that a passed check triggers are then evaluated. Both steps
are remembered: the first by the field's text, and the second by the checks that passed, which many texts share.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from rules.sigma.compiled import Check, CompiledRule, Condition, Kind, Match
from rules.sigma.search import FieldSearch

# Gives the ways to read a field's text: as it was written, and then, if that differs, as it is once decoded.
Readings = Callable[[str], Sequence[str]]
_Holds = Callable[[frozenset[int]], bool]
_NOTHING: frozenset[int] = frozenset()
_REMEMBERED_CHARACTERS, _ENTRY_CHARACTERS = 1 << 20, 150


class Passed:
    """The checks that a value passes. Equal ones are shared, so they can be compared by identity, which is quick."""

    __slots__ = ("decoded", "written")

    def __init__(self, written: tuple[int, ...], decoded: tuple[int, ...]) -> None:
        self.written, self.decoded = written, decoded


_shared = lru_cache(maxsize=8192)(Passed)


class Column(dict[Any, Passed]):
    """`column[value]` is what one field's value passes. That is text, a tuple of texts, or None if it is absent."""

    def __init__(self, checks: list[tuple[int, Check]], readings: Readings, left_out: Sequence[str]) -> None:
        """An absent field counts as equal to the values in `left_out`, which Wazuh drops from an alert."""
        self._checks, self._readings = checks, readings
        self._room = _REMEMBERED_CHARACTERS
        absent = tuple(
            number
            for number, check in checks
            if check.kind in (Kind.EQUALS, Kind.CONTAINS) and any(value in check.values for value in left_out)
        )
        self._absent = self[None] = _shared(absent, absent)

    @cached_property
    def _search(self) -> FieldSearch:
        return FieldSearch(self._checks)

    def __missing__(self, value: str | tuple[str, ...] | None) -> Passed:
        if value is None:
            return self._absent
        if isinstance(value, tuple):
            return _joined([self[text] for text in value])
        passed = self.read(value)
        self._room -= len(value) + _ENTRY_CHARACTERS
        if self._room < 0:
            self.clear()
            self._room = _REMEMBERED_CHARACTERS
        self[value] = passed
        return passed

    def read(self, text: str) -> Passed:
        """The same without remembering, for a text that will not come again."""
        readings = self._readings(text)
        written = tuple(sorted(self._search.passed_by(readings[0])))
        return _shared(written, tuple(sorted(self._search.passed_by(readings[1]))) if len(readings) > 1 else written)


def _joined(all_passed: Sequence[Passed]) -> Passed:
    written, decoded = _written(all_passed), _decoded(all_passed)
    return _shared(tuple(sorted(written)), tuple(sorted(decoded)))


def _written(all_passed: Sequence[Passed]) -> frozenset[int]:
    return _NOTHING.union(*[each.written for each in all_passed])


def _decoded(all_passed: Sequence[Passed]) -> frozenset[int]:
    return _NOTHING.union(*[each.decoded for each in all_passed])


class Index:
    def __init__(
        self, rules: Sequence[CompiledRule], readings: Callable[[str], Readings], left_out: Sequence[str] = ()
    ) -> None:
        """`readings` gives those of a field, by its name."""
        self._rules = rules
        numbers: dict[Check, int] = {}
        # Rules that make the same check share its number.
        self._numbers = [[numbers.setdefault(check, len(numbers)) for check in rule.checks] for rule in rules]
        self._triggered: dict[int, list[int]] = defaultdict(list)
        self._untriggered = [position for position, rule in enumerate(rules) if not rule.triggers]
        for position, rule in enumerate(rules):
            for check_position in rule.triggers:
                self._triggered[self._numbers[position][check_position]].append(position)
        self._conditions: dict[int, _Holds] = {}

        by_field: dict[str, list[tuple[int, Check]]] = defaultdict(list)
        # Checks that compare two fields, each with what its passing adds.
        self.references: list[tuple[Check, Passed]] = []
        for check, number in numbers.items():
            if check.kind is Kind.FIELD:
                self.references.append((check, _shared((number,), (number,))))
            else:
                by_field[check.field].append((number, check))
        self.columns = {field: Column(checks, readings(field), left_out) for field, checks in by_field.items()}
        self.matches: Callable[..., tuple[Match, ...]] = lru_cache(maxsize=4096)(self._matches)

    def _matches(self, *all_passed: Passed) -> tuple[Match, ...]:
        """A rule is tried on the event as written and as decoded, so that what is decoded cannot switch it off."""
        found = self._matching(_written(all_passed))
        if any(each.decoded != each.written for each in all_passed):
            found |= self._matching(_decoded(all_passed))
        return tuple(self._rules[position].match for position in sorted(found))

    def _matching(self, passed: frozenset[int]) -> set[int]:
        triggered, conditions = self._triggered, self._conditions
        candidates = set(self._untriggered).union(*[triggered[number] for number in passed if number in triggered])
        for position in candidates.difference(conditions):
            conditions[position] = _evaluator(self._rules[position].condition, self._numbers[position])
        return {position for position in candidates if conditions[position](passed)}


def _evaluator(condition: Condition, numbers: list[int]) -> _Holds:
    checks = frozenset(numbers[position] for position in condition.checks)
    parts = [_evaluator(part, numbers) for part in condition.parts]

    def results(passed: frozenset[int]) -> Iterable[bool]:
        return (part(passed) for part in parts)

    if condition.needs == "all":
        return (lambda passed: checks <= passed and all(results(passed))) if parts else checks.issubset
    if condition.needs == "none":
        return (lambda passed: checks.isdisjoint(passed) and not any(results(passed))) if parts else checks.isdisjoint
    return lambda passed: not checks.isdisjoint(passed) or (bool(parts) and any(results(passed)))
