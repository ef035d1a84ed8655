"""Finds stored alerts by time, host, account, rule and any of their text. Only the console may show the results."""

import html
import re
import time
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from msgspec import Struct

from triage.records import Outcome
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.raw_words import RawWords, Stretch, fragments_of, slices
from wazuh_integration.alert import leaves
from wazuh_integration.parser import decode_fields

# The index `alerts_by_account` has a part for each block of this many bits of an alert's number.
_BLOCK_BITS = 12
_ALERTS_A_QUERY = 65_536
_FAR_MS = 2**60
# JSON and Wazuh write these as they are.
_LITERAL = re.compile(rb"[a-z0-9 ._,:;()=+*$@|-]+")
_BACKSLASHES = re.compile(r"\\+")


class Query(Struct, frozen=True, kw_only=True):
    """An alert must fit every part that is given."""

    # Each must be somewhere in the alert, in any case.
    words: tuple[str, ...] = ()
    # The numbers under which alerts refer to hosts and rules: see `host_records` and `rule_records`.
    hosts: tuple[int, ...] | None = None
    other_than_hosts: tuple[int, ...] = ()
    rules: tuple[int, ...] | None = None
    account: str = ""
    incident: int | None = None
    outcomes: tuple[Outcome, ...] = ()
    start: float = -inf
    end: float = inf
    # For a further page of results: only alerts up to this number.
    last_seq: int | None = None


class Matches(NamedTuple):
    # The numbers of the alerts, the newest first.
    numbers: list[int]
    # Where the search would go on, if it stopped at its limit of results or of time.
    next_seq: int | None


def host_records(store: Store, *, key: str = "", name: str = "") -> tuple[int, ...]:
    """Those of the host with that key, or of all hosts that have that text in their name or address."""
    if key:
        return _numbers(store, "SELECT id FROM records WHERE key = ?", key)
    sql = """SELECT id FROM records WHERE key > '' AND (instr(lower(json_extract(body, '$[1].name')), lower(?1))
             OR json_extract(body, '$[1].address') = ?1)"""
    return _numbers(store, sql, name)


def rule_records(store: Store, rule_id: str) -> tuple[int, ...]:
    return _numbers(store, "SELECT id FROM records WHERE key = '' AND json_extract(body, '$.id') = ?", rule_id)


def _numbers(store: Store, sql: str, *values: object) -> tuple[int, ...]:
    return tuple(number for (number,) in store.run(sql, *values).fetchall())


def _listed(numbers: Sequence[int]) -> str:
    return f"({', '.join(f'{number:d}' for number in numbers)})"


def _as_typed(text: str) -> str:
    """Wazuh doubles the backslashes of Windows events, and escapes their quotes and angle brackets."""
    return _BACKSLASHES.sub(r"\\", html.unescape(text)).replace('\\"', '"').casefold()


class UnmaskedSearch:
    def __init__(self, store: Store, query: Query) -> None:
        self._store, self._query, self._raw = store, query, RawWords(store)
        self._words = [_as_typed(word) for word in query.words]
        self._fragments = fragments_of(self._words)
        self._literals = sorted(_LITERAL.findall("\n".join(self._words).encode()), key=len, reverse=True)
        self._conditions, self._values = self._column_conditions()

    def newest(self, most: int, seconds: float = inf) -> Matches:
        """`seconds` limits the processor's time, so a busy machine finds the same as an idle one."""
        deadline, numbers = time.thread_time() + seconds, list[int]()
        for searched, (stretch, found) in enumerate(self._by_stretch(most + 1)):
            if searched and time.thread_time() > deadline:
                return Matches(numbers, stretch.last_seq)
            for seq in found:
                if len(numbers) == most:
                    return Matches(numbers, seq)
                numbers.append(seq)
        return Matches(numbers, None)

    def oldest_first(self) -> Iterator[int]:
        """All matches of a query without words."""
        for stretch in reversed(list(slices(*self._bounds(), _ALERTS_A_QUERY))):
            yield from self._rows(stretch, -1, order="ASC")

    def around(self, seq: int, most: int) -> list[int]:
        """So many matches up to that alert and as many after it, among those that arrived near it. Without words."""
        before, after = Stretch(max(seq - _ALERTS_A_QUERY, 0), seq), Stretch(seq + 1, seq + _ALERTS_A_QUERY)
        return [*self._rows(before, most), *self._rows(after, most, order="ASC")]

    def _by_stretch(self, most: int) -> Iterator[tuple[Stretch, Iterator[int]]]:
        """A stretch is searched only when its matches are asked for."""
        first_seq, last_seq = self._bounds()
        first_raw = max(self._raw.first_raw_seq(), first_seq) if self._words else last_seq + 1
        for stretch in self._raw.stretches(self._fragments, first_raw, last_seq):
            yield stretch, self._in_whole_alerts(stretch)
        in_columns = self._words_in_columns()
        for stretch in slices(first_seq, min(first_raw - 1, last_seq), _ALERTS_A_QUERY):
            yield stretch, self._rows(stretch, most, *in_columns)

    def _bounds(self) -> tuple[int, int]:
        query, store = self._query, self._store
        if (query.start, query.end) == (-inf, inf):
            first, last = store.value("SELECT min(seq) FROM alerts"), LAST_SEQ.read(store)
        else:
            first, last = store.run(f"SELECT min(+seq), max(+seq) FROM alerts WHERE {self._in_time('ms')}").fetchone()
        return (1, 0) if first is None else (first, last if query.last_seq is None else min(last, query.last_seq))

    def _in_time(self, column: str) -> str:
        start, end = (round(min(max(each * 1000, -_FAR_MS), _FAR_MS)) for each in (self._query.start, self._query.end))
        return f"{column} >= {start:d} AND {column} < {end:d}"

    def _column_conditions(self) -> tuple[list[str], list[object]]:
        query, conditions = self._query, list[str]()
        for test, numbers in (
            ("host IN", query.hosts),
            ("+host NOT IN", query.other_than_hosts or None),
            ("+rule IN", query.rules),
            ("incident IN", None if query.incident is None else (query.incident,)),
            (f"coalesce(outcome, forwarded * {Outcome.NOTIFY:d}) IN", query.outcomes or None),
        ):
            if numbers is not None:
                conditions.append(f"{test} {_listed(numbers)}")
        if (query.start, query.end) != (-inf, inf):
            conditions.append(self._in_time("+ms"))
        if query.account:
            return [*conditions, "account = ? COLLATE NOCASE AND account != ''"], [query.account]
        return conditions, []

    def _words_in_columns(self) -> tuple[list[str], list[object]]:
        """Once a whole alert is gone, only its id, addresses, account, programs, rule and host can be searched."""
        conditions, values = [], list[object]()
        for word in self._query.words:
            like = "%" + re.sub(r"[%_!]", r"!\g<0>", word) + "%"
            # Each test costs a tenth of a second for a million alerts, so only those that can succeed are made.
            tests: dict[str, object] = {"account LIKE ? ESCAPE '!'": like, "instr(facts, ?)": word.lower().encode()}
            if re.fullmatch(r"[0-9a-fA-F.:]+", word):
                tests |= dict.fromkeys(("instr(source, ?)", "instr(destination, ?)"), word.lower())
            by_number = [
                f"+{column} IN {_listed(numbers)}"
                for column, sql, value in (
                    ("rule", "SELECT id FROM records WHERE key = '' AND body LIKE ? ESCAPE '!'", like),
                    ("host", "SELECT id FROM records WHERE key > '' AND body LIKE ? ESCAPE '!'", like),
                    ("seq", "SELECT seq FROM alerts WHERE id = ?", word),
                )
                if (numbers := _numbers(self._store, sql, value))
            ]
            conditions.append(f"({' OR '.join([*tests, *by_number])})")
            values += tests.values()
        return conditions, values

    def _rows(
        self,
        stretch: Stretch,
        most: int,
        conditions: Sequence[str] = (),
        values: Sequence[object] = (),
        order: str = "DESC",
    ) -> Iterator[int]:
        first, last, _ = stretch
        table, where = "alerts", [f"seq BETWEEN {first:d} AND {last:d}", *self._conditions, *conditions]
        if self._query.account:
            table = "alerts INDEXED BY alerts_by_account"
            where.append(f"seq >> {_BLOCK_BITS} IN {_listed(range(first >> _BLOCK_BITS, (last >> _BLOCK_BITS) + 1))}")
        sql = f"SELECT seq FROM {table} WHERE {' AND '.join(where)} ORDER BY seq {order} LIMIT {most:d}"
        yield from _numbers(self._store, sql, *self._values, *values)

    def _in_whole_alerts(self, stretch: Stretch) -> Iterator[int]:
        if not stretch.may_match or not (fitting := set(self._rows(stretch, -1))):
            return
        for seq, line in self._raw.lines(min(fitting), max(fitting)):
            if line and seq in fitting and all(map(line.lower().__contains__, self._literals)):
                text = _as_typed("\n".join(value for _, value in leaves(decode_fields(line))))
                if all(word in text for word in self._words):
                    yield seq
