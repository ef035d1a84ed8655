"""Finds all the checks that the value of one field passes, in one pass over its text."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from ahocorasick_rs import BytesAhoCorasick

from rules.sigma.compiled import Check, Kind
from rules.sigma.regexes import searcher

# No UTF-8 text holds these two bytes. With one at each end of the text, every comparison is a search for a substring.
_START, _END = b"\xfe", b"\xff"
_AROUND = {Kind.EQUALS: (_START, _END), Kind.STARTS: (_START, b""), Kind.ENDS: (b"", _END), Kind.CONTAINS: (b"", b"")}
# A longer value is indexed by its end. That bounds the automaton, and how many keys can end at one place in a text.
_LONGEST_KEY = 48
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
        # For each key, the checks that it settles, and the long values and expressions that it makes worth trying.
        settled: dict[bytes, list[int]] = defaultdict(list)
        suggested: dict[bytes, list[bytes | str]] = defaultdict(list)
        self._settled_by: dict[bytes | str, list[int]] = defaultdict(list)
        for number, check in checks:
            if check.kind in _AROUND:
                before, after = _AROUND[check.kind]
                for value in check.values:
                    whole = before + value.encode() + after
                    if len(whole) <= _LONGEST_KEY:
                        settled[whole].append(number)
                    else:
                        suggested[whole[-_LONGEST_KEY:]].append(whole)
                        self._settled_by[whole].append(number)
            elif check.kind is Kind.REGEX:
                for value, clues in zip(check.values, check.clues, strict=True):
                    for key in [clue.encode()[-_LONGEST_KEY:] for clue in clues] or [_START]:
                        suggested[key].append(value)
                    self._settled_by[value].append(number)
            elif check.kind is Kind.NETWORK:
                for value in check.values:
                    self._networks[ip_network(value)].append(number)
            elif check.kind is Kind.COMPARES:
                self._comparisons += [(_COMPARISONS[op], float(n), number) for op, n in map(str.split, check.values)]
            else:
                self._always.append(number)
        keys = list(settled.keys() | suggested.keys())
        self._by_key = [(settled.get(key, ()), suggested.get(key, ())) for key in keys]
        self._keys = BytesAhoCorasick(keys) if keys else None

    def passed_by(self, text: str) -> set[int]:
        passed = set(self._always)
        if self._keys:
            marked = _START + text.lower().encode(errors="replace") + _END
            to_try: set[bytes | str] = set()
            for key in {key for key, _, _ in self._keys.find_matches_as_indexes(marked, overlapping=True)}:
                settled, suggested = self._by_key[key]
                passed.update(settled)
                to_try.update(suggested)
            written = text.encode(errors="replace") if to_try else b""
            for value in to_try:
                if value in marked if isinstance(value, bytes) else searcher(value)(written):
                    passed.update(self._settled_by[value])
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
