"""Finds all the checks that the value of one field passes, in one pass over its text."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

import re2
from ahocorasick_rs import BytesAhoCorasick, Implementation

from rules.sigma.compiled import ANY_CHARACTER, ANY_TEXT, Check, Kind
from rules.sigma.regexes import RegexSet, options

# No UTF-8 text holds these two bytes. With one at each end of the text, every comparison is a search for a substring.
_START, _END = b"\xfe", b"\xff"
_AROUND = {Kind.EQUALS: (_START, _END), Kind.STARTS: (_START, b""), Kind.ENDS: (b"", _END), Kind.CONTAINS: (b"", b"")}
# A longer value is indexed by its end. That bounds the automaton, and how many keys can end at one place in a text.
_LONGEST_KEY = 48
_WILDCARD = re.compile(f"([{ANY_TEXT}{ANY_CHARACTER}])")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
    "neq": operator.ne,
}


class FieldSearch:
    """Checks are known by their numbers."""

    def __init__(self, checks: Iterable[tuple[int, Check]]) -> None:
        self._always: list[int] = []
        self._networks: dict[IPv4Network | IPv6Network, list[int]] = defaultdict(list)
        self._comparisons: list[tuple[Callable[[float, float], bool], float, int]] = []
        by_regex: dict[str, list[int]] = defaultdict(list)
        # For each key, the checks that it settles, and the long values and wildcards that it makes worth trying.
        settled: dict[bytes, list[int]] = defaultdict(list)
        self._suggested: dict[bytes, list[tuple[bytes | str, int]]] = defaultdict(list)
        for number, check in checks:
            if check.kind in _AROUND:
                before, after = _AROUND[check.kind]
                for value in check.values:
                    whole = before + value.encode() + after
                    if len(whole) <= _LONGEST_KEY:
                        settled[whole].append(number)
                    else:
                        self._suggested[whole[-_LONGEST_KEY:]].append((whole, number))
            elif check.kind is Kind.WILDCARDS:
                for value in check.values:
                    longest = max(_WILDCARD.split(value)[::2], key=len)
                    self._suggested[longest.encode()[-_LONGEST_KEY:] or _START].append((value, number))
            elif check.kind is Kind.REGEX:
                for value in check.values:
                    by_regex[value].append(number)
            elif check.kind is Kind.NETWORK:
                for value in check.values:
                    self._networks[ip_network(value)].append(number)
            elif check.kind is Kind.COMPARES:
                self._comparisons += [(_COMPARISONS[op], float(n), number) for op, n in map(str.split, check.values)]
            else:
                self._always.append(number)
        keys = list(settled.keys() | self._suggested.keys())
        self._by_key = [(settled.get(key, ()), self._suggested.get(key, ())) for key in keys]
        self._keys = BytesAhoCorasick(keys, implementation=Implementation.ContiguousNFA) if keys else None
        self._by_regex = list(by_regex.values())
        self._regexes = RegexSet(list(by_regex)) if by_regex else None

    def passed_by(self, text: str) -> set[int]:
        passed = set(self._always)
        if self._keys:
            lowered = text.lower().encode(errors="replace")
            marked = _START + lowered + _END
            for key in {key for key, _, _ in self._keys.find_matches_as_indexes(marked, overlapping=True)}:
                settled, suggested = self._by_key[key]
                passed.update(settled)
                for value, number in suggested:
                    if value in marked if isinstance(value, bytes) else _wildcards(value).Match(lowered):
                        passed.add(number)
        if self._regexes:
            for position in self._regexes.found_in(text.encode(errors="replace")):
                passed.update(self._by_regex[position])
        if self._networks:
            passed.update(self._networks_around(text))
        if self._comparisons:
            with suppress(ValueError, OverflowError):
                amount = float(int(text, 16) if text.startswith("0x") else text)
                passed.update(number for holds, bound, number in self._comparisons if holds(amount, bound))
        return passed

    def _networks_around(self, text: str) -> list[int]:
        try:
            address = ip_address(text)
        except ValueError:
            return []
        # Windows writes an IPv4 client of a dual-stack socket as ::ffff:10.0.0.1.
        mapped = getattr(address, "ipv4_mapped", None) or address
        return [
            number
            for network, numbers in self._networks.items()
            if address in network or mapped in network
            for number in numbers
        ]


@cache
def _wildcards(pattern: str) -> re2.Set:
    wild = {ANY_TEXT: ".*", ANY_CHARACTER: "."}
    automaton = re2.Set.FullMatchSet(options())
    automaton.Add("(?s)" + "".join(wild.get(piece) or re2.escape(piece) for piece in _WILDCARD.split(pattern)))
    automaton.Compile()
    return automaton
