"""Compiles the `detection` of one rule, through pySigma's parse tree. Only the compiler's process imports this."""

import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Literal

import re2
from msgspec.structs import replace
from sigma import types
from sigma.conditions import ConditionAND, ConditionNOT, ConditionOR
from sigma.exceptions import SigmaError
from sigma.rule import SigmaDetections

from foundation.errors import InputError
from rules.sigma import regexes
from rules.sigma.clues import clues
from rules.sigma.compiled import KEYWORDS, Check, Condition, Kind

Placeholders = Mapping[str, Sequence[str]]
_Needs = Literal["all", "any", "none"]

_LONGEST_CONDITION, _MOST_MODIFIERS, _MOST_VALUES = 4000, 5, 50_000
_LARGEST_REGEXES, _MOST_CHECKS = 50_000, 2000
# An ordinary expression takes 2 nanoseconds for a byte, and a slow one 500 or more.
_PROBE_PIECES, _SLOW_S_PER_BYTE = 2000, 150e-9
_PLACEHOLDER = re.compile(r"(?<!\\)%(\w+)%")
_TIME_PARTS = frozenset(("minute", "hour", "day", "week", "month", "year"))
_COMPARISONS = frozenset(("lt", "lte", "gt", "gte"))
# By whether anything may come before the value, and after it.
_KIND_BY_OPEN_ENDS = {
    (False, False): Kind.EQUALS,
    (False, True): Kind.STARTS,
    (True, False): Kind.ENDS,
    (True, True): Kind.CONTAINS,
}


class Detection:
    """Raises `InputError` for a rule that is wrong or too costly."""

    def __init__(self, detection: dict[str, Any], placeholders: Placeholders) -> None:
        self._positions: dict[Check, int] = {}
        self._values_seen = 0
        written = detection.get("condition")
        conditions: list[Any] = written if isinstance(written, list) else [written]
        if not conditions or not all(isinstance(each, str) for each in conditions):
            raise InputError("`detection` has no `condition`. Add one, such as `condition: selection`")
        if sum(map(len, conditions)) > _LONGEST_CONDITION:
            raise InputError(f"its condition is longer than {_LONGEST_CONDITION} characters. Use `1 of` or `all of`")
        selections = {name: _typed(each, placeholders) for name, each in detection.items() if name != "condition"}
        try:
            parsed = SigmaDetections.from_dict({**selections, "condition": conditions}).parsed_condition
            self.condition = self._group("any", [each.parsed for each in parsed])
        except SigmaError as error:
            raise InputError(f"pySigma cannot read its detection: {error}") from None
        if len(self._positions) > _MOST_CHECKS:
            raise InputError(f"it makes more than {_MOST_CHECKS} separate comparisons. Split it")
        expressions = {text for each in self._positions if each.kind is Kind.REGEX for text in each.values}
        self.regex_size = sum(map(_program_size, expressions))
        if self.regex_size > _LARGEST_REGEXES:
            raise InputError("its regular expressions are too large. Shorten counted repeats, such as {500}")
        self.slow_regexes = sum(map(_is_slow, expressions))
        self.checks = tuple(
            replace(each, clues=tuple(map(clues, each.values))) if each.kind is Kind.REGEX else each
            for each in self._positions
        )
        self.text_size = sum(
            len(text) for each in self.checks for texts in (each.values, *each.clues) for text in texts
        )

    def triggers(self) -> tuple[int, ...]:
        return tuple(sorted(self._required(self.condition, lambda check: True) or ()))

    def event_ids(self) -> tuple[str, ...]:
        required = self._required(self.condition, lambda check: (check.field, check.kind) == ("EventID", Kind.EQUALS))
        return tuple(sorted({value for position in required or () for value in self.checks[position].values}))

    def _required(self, condition: Condition, eligible: Callable[[Check], bool]) -> set[int] | None:
        """Eligible checks of which one must pass for the condition to hold. Of several such sets, the least likely."""
        if condition.needs == "none":
            return None
        choices = [{each} if eligible(self.checks[each]) else None for each in condition.checks]
        choices += [self._required(part, eligible) for part in condition.parts]
        known = [choice for choice in choices if choice]
        if condition.needs == "any":
            return set().union(*known) if len(known) == len(choices) else None
        return min(known, key=lambda choice: sum(_likelihood(self.checks[each]) for each in choice), default=None)

    def _group(self, needs: _Needs, nodes: list[Any]) -> Condition:
        """Where any value will do, all values of one field and kind become one check."""
        alternatives: dict[tuple[str, Kind], list[str]] = defaultdict(list)
        checks: list[Check] = []
        parts: list[Condition] = []
        for node in self._flattened(nodes, ConditionAND if needs == "all" else ConditionOR):
            if isinstance(node, ConditionAND | ConditionOR | ConditionNOT):
                inner: _Needs = "all" if isinstance(node, ConditionAND) else "any"
                parts.append(self._group("none" if isinstance(node, ConditionNOT) else inner, node.args))
                continue
            field, value = getattr(node, "field", KEYWORDS), node.value
            if isinstance(value, types.SigmaNull) or (isinstance(value, types.SigmaExists) and not value.exists):
                parts.append(Condition("none", self._placed([Check(field, Kind.EXISTS)])))
            elif isinstance(value, types.SigmaExpansion) and needs == "all":
                parts.append(self._group("any", [node]))
            else:
                for each in value.values if isinstance(value, types.SigmaExpansion) else [value]:
                    self._count()
                    kind, text = _comparison(each, is_keyword=field == KEYWORDS)
                    if needs == "all" or kind is Kind.FIELD:
                        checks.append(Check(field, kind, (text,)))
                    else:
                        alternatives[field, kind].append(text)
        checks += [Check(field, kind, tuple(sorted(set(texts)))) for (field, kind), texts in alternatives.items()]
        # A part that is only one check is that check.
        lone = [part for part in parts if part.needs != "none" and len(part.checks) == 1 and not part.parts]
        positions = {*self._placed(checks), *(part.checks[0] for part in lone)}
        parts = [part for part in dict.fromkeys(parts) if part not in lone]
        if needs != "none" and len(parts) == 1 and not positions:
            return parts[0]
        return Condition(needs, tuple(sorted(positions)), tuple(parts))

    def _flattened(self, nodes: list[Any], same: type[ConditionAND | ConditionOR]) -> Iterator[Any]:
        for node in nodes:
            self._count()
            if isinstance(node, same):
                yield from self._flattened(node.args, same)
            else:
                yield node

    def _count(self) -> None:
        self._values_seen += 1
        if self._values_seen > 2 * _MOST_VALUES:
            raise InputError(f"its condition stands for more than {_MOST_VALUES:,} values. Split it")

    def _placed(self, checks: list[Check]) -> tuple[int, ...]:
        return tuple(self._positions.setdefault(check, len(self._positions)) for check in checks)


def _typed(selection: Any, placeholders: Placeholders) -> Any:
    """Values are read as text, so that `0x10` and `no` stay as typed. Some modifiers need a number or a truth value."""
    if isinstance(selection, list):
        return [_typed(each, placeholders) for each in selection]
    if not isinstance(selection, dict):
        return selection
    typed = {}
    for key, written in selection.items():
        field, *modifiers = (part.strip() for part in str(key).split("|"))
        values = written if isinstance(written, list) else [written]
        if len(modifiers) > _MOST_MODIFIERS:
            raise InputError(f"`{field}` has more than {_MOST_MODIFIERS} modifiers")
        if not _TIME_PARTS.isdisjoint(modifiers):
            raise InputError(f"`{key}` compares a part of a time, which is not supported")
        if any(isinstance(value, dict | list) for value in values):
            raise InputError(f"`{key}` must have a value or a list of values. Check the indentation and the quotes")
        if "expand" in modifiers:
            modifiers.remove("expand")
            values = [text for value in values for text in _expanded(str(value), placeholders, "re" in modifiers)]
        if "exists" in modifiers:
            values = [{"true": True, "false": False}.get(str(value).lower(), value) for value in values]
        elif not _COMPARISONS.isdisjoint(modifiers):
            values = [_number(key, value) for value in values]
        elif "re" in modifiers:
            for value in values:
                _program_size(str(value))
        name = "|".join((field, *modifiers))
        if name in typed:
            raise InputError(f"`{name}` appears twice in one selection. Put the two in separate selections")
        typed[name] = values
    return typed


def _number(key: str, value: str | None) -> float:
    try:
        return float(value or "")
    except ValueError:
        raise InputError(f"`{key}` must be a number") from None


def _expanded(value: str, placeholders: Placeholders, is_regex: bool) -> Iterator[str]:
    pieces: list[Sequence[str]] = []
    for position, piece in enumerate(_PLACEHOLDER.split(value)):
        if position % 2 == 0:
            pieces.append([piece])
        elif not placeholders.get(piece):
            raise InputError(f"the placeholder %{piece}% has no values. List them in placeholders.yml")
        else:
            pieces.append([f"(?:{'|'.join(placeholders[piece])})"] if is_regex else placeholders[piece])
    return map("".join, product(*pieces))


def _comparison(value: Any, is_keyword: bool) -> tuple[Kind, str]:
    if isinstance(value, types.SigmaString):
        return _text_comparison(value, is_keyword)
    if isinstance(value, types.SigmaRegularExpression):
        flags = "".join(sorted(value.sigma_to_re_flag[flag] for flag in value.flags))
        return Kind.REGEX, f"(?{flags}){value.regexp}" if flags else str(value.regexp)
    if isinstance(value, types.SigmaCIDRExpression):
        return Kind.NETWORK, str(value.network)
    if isinstance(value, types.SigmaCompareExpression):
        return Kind.COMPARES, f"{value.op.name.lower()} {value.number.number}"
    if isinstance(value, types.SigmaFieldReference):
        return Kind.FIELD, f"{_KIND_BY_OPEN_ENDS[value.ends_with, value.starts_with].value} {value.field}"
    if isinstance(value, types.SigmaExists):
        return Kind.EXISTS, ""
    raise InputError(f"a value of the type {type(value).__name__} is not supported")


def _text_comparison(value: types.SigmaString, is_keyword: bool) -> tuple[Kind, str]:
    any_text = types.SpecialChars.WILDCARD_MULTI
    parts: list[Any] = [part for part in value.s if part != ""]
    open_start = is_keyword or parts[:1] == [any_text]
    open_end = is_keyword or parts[-1:] == [any_text]
    while parts[:1] == [any_text]:
        del parts[0]
    while parts[-1:] == [any_text]:
        del parts[-1]
    if open_start and not parts:
        return Kind.EXISTS, ""
    is_cased = isinstance(value, types.SigmaCasedString)
    if not is_cased and all(isinstance(part, str) for part in parts):
        return _KIND_BY_OPEN_ENDS[open_start, open_end], "".join(parts).lower()
    inner = "".join(re2.escape(part) if isinstance(part, str) else ".*" if part is any_text else "." for part in parts)
    return Kind.REGEX, f"(?s{'' if is_cased else 'i'}){'' if open_start else '^'}{inner}{'' if open_end else '$'}"


def _likelihood(check: Check) -> float:
    """A rough guess at how often a check passes: short values are found more often than long ones."""
    if check.kind in (Kind.EXISTS, Kind.COMPARES, Kind.NETWORK) or check.field == "EventID":
        return 10
    return sum(1 / (1 + min(len(value), 30)) ** 2 for value in check.values)


def _program_size(expression: str) -> int:
    try:
        return int(re2.compile(expression, regexes.options()).programsize)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        fix = "Write it in RE2's syntax, which has no lookaround, back-reference or repeat above 1000"
        raise InputError(f"the regular expression `{expression[:80]}` is not usable ({cause[:80]}). {fix}") from None


def _is_slow(expression: str) -> bool:
    """RE2 never backtracks, but a few expressions make it build a new state for nearly every character."""
    search, rng = regexes.searcher(expression), random.Random(0)
    # The probe is made of the expression's own words and characters. The first run also builds the usual states.
    pieces = [piece.encode() for piece in re.findall(r"(?<!\\)[A-Za-z]+|.", expression)] or [b"a"]
    for _ in range(3):
        text = b"".join(rng.choices(pieces, k=_PROBE_PIECES))
        # The process's own clock moves only in ticks while a limit on its time is set.
        started = time.thread_time()
        search(text)
        if time.thread_time() - started < _SLOW_S_PER_BYTE * len(text):
            return False
    return True
