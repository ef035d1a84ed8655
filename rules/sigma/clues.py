"""Finds pieces of plain text of which a regular expression cannot match without one, so that it is seldom run."""

import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

# RE2 does not give out its parse tree. Python's parser reads nearly all of RE2's syntax the same way.
_parser: Any = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_READ_OTHERWISE = ("[:", "{,")
_MOST_SPELLINGS, _LARGEST_CLASS = 64, 4
_Items = Iterable[tuple[Any, Any]]


def clues(expression: str) -> tuple[str, ...]:
    """In lower case. There are none for an expression such as `\\d+`."""
    if any(mark in expression for mark in _READ_OTHERWISE):
        return ()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = _parser.parse(expression)
    except _parser.error:
        return ()
    return tuple(sorted(_required(tree)))


def _required(sequence: _Items) -> set[str]:
    """Each item of a sequence must match, so the clues of any will do. These are the least likely to be found."""
    choices, run = [], {""}
    for item in sequence:
        spellings = _spellings([item])
        if spellings and len(spellings) * len(run) <= _MOST_SPELLINGS:
            run = {start + end for start in run for end in spellings}
        else:
            choices += [run, set() if spellings else _required_inside(*item)]
            run = spellings or {""}
    usable = [choice for choice in (*choices, run) if choice and "" not in choice]
    return min(usable, key=lambda choice: sum(4.0 ** -min(len(clue), 8) for clue in choice), default=set())


def _required_inside(operator: Any, argument: Any) -> set[str]:
    if operator is _parser.SUBPATTERN:
        return _required(argument[3])
    if operator is _parser.BRANCH:
        return _any_of([_required(branch) for branch in argument[1]])
    if operator in (_parser.MAX_REPEAT, _parser.MIN_REPEAT) and argument[0]:
        return _required(argument[2])
    return set()


def _spellings(sequence: _Items) -> set[str]:
    """All the texts that it can match, or none if there are many."""
    run = {""}
    for operator, argument in sequence:
        endings: set[str] = set()
        # Outside ASCII, RE2 and `str.lower` do not agree on every letter's case.
        if operator is _parser.LITERAL and argument < 128:
            endings = {chr(argument).lower()}
        elif operator is _parser.AT:
            endings = {""}
        elif operator is _parser.SUBPATTERN:
            endings = _spellings(argument[3])
        elif operator is _parser.BRANCH:
            endings = _any_of([_spellings(branch) for branch in argument[1]])
        elif operator is _parser.IN and len(argument) <= _LARGEST_CLASS:
            endings = _any_of([_spellings([member]) for member in argument])
        elif operator is _parser.MAX_REPEAT and argument[:2] == (0, 1):
            endings = _any_of([{""}, _spellings(argument[2])])
        if not 0 < len(endings) * len(run) <= _MOST_SPELLINGS:
            return set()
        run = {start + end for start in run for end in endings}
    return run


def _any_of(alternatives: list[set[str]]) -> set[str]:
    """Where nothing is known of one alternative, nothing is known of them all."""
    return set().union(*alternatives) if all(alternatives) else set()
