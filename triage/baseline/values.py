"""On how many days, and on which hosts, each value of a field was seen; and whether the field churns.

Only keyed hashes are kept. Time is the site's age, in seconds.
"""

from enum import IntEnum
from functools import lru_cache
from itertools import starmap
from math import log2
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from foundation.history import DAY, HOUR, History

# The earlier days that make a value routine.
ROUTINE_DAYS = 3
# A day runs from a first sighting, so midnight adds none. It is short, so that a daily job may start a little early.
DAY_S = 21 * HOUR
FORGOTTEN_AFTER_S = 45 * DAY
# A field's values are spread over buckets of a fixed size, which bounds the baseline for each pattern.
BUCKETS, _BUCKET_SIZE = 256, 16
MOST_WITNESSES = 8
# A field churns only once it has brought this many new values after its first day, on this many days.
_LEAST_FRESH, _LEAST_FRESH_DAYS = 6, 2
# The share of new values is averaged over about this many days.
_AVERAGED_DAYS = 7
# The stability of a field that brings a new value less often than once in eight days.
STABLE = 96
# New values are expected of a field where a few have made up this share of its values, or this many come in a day.
_LEAST_EXPECTED, _EXPECTED_SHARE, _EXPECTED_IN_A_DAY = 3, 0.25, 3


class Novelty(IntEnum):
    """How new a value is. The numbers are inputs of the network."""

    ROUTINE = 0
    # New, in a field that brings new values all the time.
    CHURN = 20
    # Seen on enough days, but only on one or two other hosts.
    ELSEWHERE = 50
    TWO_DAYS = 80
    ONE_DAY = 120
    TODAY = 200
    NEVER = 255


_BY_DAYS = (Novelty.TODAY, Novelty.ONE_DAY, Novelty.TWO_DAYS)
# Looking up a member of an enum is slow.
_NEVER, _ELSEWHERE = Novelty.NEVER, Novelty.ELSEWHERE


class Value(Struct, array_like=True, gc=False):
    # When its latest day began, and how many came before that one.
    began: float
    days: int = 0
    # The hosts that vouch for it, each with its earlier days there and the start of the latest. At most one new host
    # counts per day, so a worm cannot baseline itself.
    witnesses: dict[int, tuple[int, float]] = {}
    admitted_today: bool = False
    # Its finer forms: how many were seen today and how many of those were new, and the same for its earlier days.
    seen_today: int = 0
    fresh_today: int = 0
    seen: int = 0
    fresh: int = 0
    # The daily share of new finer forms. Each day weighs the same.
    fresh_share: float = 0
    # The earlier days that brought new finer forms. One flood is one day, so it cannot make a field churn.
    fresh_days: int = 0
    # When it was first seen.
    first: float = 0
    # For a whole field: the values that it has brought after its first day, however deep in its folders.
    fresh_values: int = 0

    def start_day(self, age: float) -> None:
        # On the first day every finer form is new, which says nothing.
        if self.days:
            self.seen, self.fresh = self.seen + self.seen_today, self.fresh + self.fresh_today
            self.fresh_days += bool(self.fresh_today)
            share = min(self.fresh_today / (self.seen_today or 1), 1) if self.fresh_today else 0.0
            self.fresh_share += (share - self.fresh_share) / min(self.days, _AVERAGED_DAYS)
        self.began, self.days, self.admitted_today, self.seen_today, self.fresh_today = age, self.days + 1, False, 0, 0

    def days_on(self, host: int) -> int:
        return self.witnesses[host][0] if host in self.witnesses else 0

    @property
    def hosts(self) -> int:
        """How many hosts vouched for it on earlier days."""
        return len(self.witnesses) - self.admitted_today


UNSEEN = Value(0)
_days, _fresh_and_seen = attrgetter("days"), attrgetter("fresh", "seen")
_fresh_and_days = attrgetter("fresh", "fresh_values", "days")


@lru_cache(maxsize=4096)
def _surprise(fresh: int, seen: int) -> int:
    """The information, in 32nds of a bit, in a finer form that was never seen: a Good-Turing estimate."""
    return min(int(-32 * log2(min((fresh + 0.5) / (seen + 1), 1))), 255)


@lru_cache(maxsize=4096)
def _stability(fresh: int, fresh_values: int, days: int) -> int:
    """The days for each new finer form, as 32 times their logarithm to base 2."""
    return min(int(32 * log2(max((days - 1) / (max(fresh, fresh_values) + 0.5), 1))), 255)


class _Bucket(Struct, array_like=True, gc=False):
    values: dict[int, Value] = {}

    def add(self, key: int, age: float) -> Value:
        """A flood of new values pushes out only its own kind, and what is forgotten."""
        held = self.values
        if len(held) >= _BUCKET_SIZE and key not in held:
            ranks = [(each.days if age - each.began <= FORGOTTEN_AFTER_S else 0, each.began) for each in held.values()]
            del held[list(held)[ranks.index(min(ranks))]]
        value = held[key] = Value(age, first=age)
        return value


class Field(Struct, frozen=True, gc=False, cache_hash=True):
    """One field of one alert: the field itself and then the value's forms, coarsest first, as bucket and hash."""

    path: tuple[tuple[str, int], ...]
    # From which step of the path on, and at which share of new values, it may be found to churn.
    churns_from: int
    churn_share: float
    # Whether days on any host will do.
    anywhere: bool = False
    # The step of the path that stands for the field, where the steps before it only say whose field it is.
    own_from: int = 0


class Reading(NamedTuple):
    novelty: int
    surprise: int = 0
    # The share of the value's forms that were never seen on an earlier day, from 0 to 255.
    reach: int = 0
    # How seldom its field brings a new value: see `_stability`.
    stability: int = 0


USUAL, _CHURNING = Reading(Novelty.ROUTINE), Reading(Novelty.CHURN)
_reading = lru_cache(maxsize=4096)(Reading)


class Values:
    def __init__(self, history: History) -> None:
        self._table = history.table("baseline", _Bucket)
        self._buckets = self._table.read

    def find(self, step: tuple[str, int]) -> Value | None:
        return self._buckets[step[0]].values.get(step[1])

    def observe(self, field: Field, host: int, age: float, learn: bool) -> Reading:
        # Nearly every alert repeats a value that is routine and was already counted today.
        bucket, key = field.path[-1]
        value = self._buckets[bucket].values.get(key)
        if value is not None and value.days >= ROUTINE_DAYS and age - value.began < DAY_S:
            if value.began - age > DAY_S and age - value.first < ROUTINE_DAYS * DAY_S:
                # Alerts that were dated ahead earned those days, and the site's time has since gone back.
                return Reading(Novelty.TODAY)
            witnesses = value.witnesses
            if host in witnesses:
                days, began = witnesses[host]
                if age - began < DAY_S and (days >= ROUTINE_DAYS or _is_routine(value, field, host)):
                    return USUAL
            elif (value.admitted_today or len(witnesses) == MOST_WITNESSES) and _is_routine(value, field, host):
                return USUAL
        if not learn:
            found = [self.find(step) for step in field.path]
            return _read(field, host, [value or Value(age) for value in found], found[-1] is None)
        values, fresh = self._learn(field, host, age)
        reading = _read(field, host, values, fresh)
        if fresh and len(values) > 2 and values[0].days and not field.own_from:
            values[0].fresh_values += 1
            self._table.save(field.path[0][0])
        return reading

    def _learn(self, field: Field, host: int, age: float) -> tuple[list[Value], bool]:
        """Count each value along the field's path. Returns them, and whether the last one is new."""
        buckets, changed = self._buckets, self._table
        values: list[Value] = []
        fresh, above = False, ""
        for name, key in field.path:
            bucket = buckets[name]
            value = bucket.values.get(key)
            fresh = False
            if value is None or age - value.began >= DAY_S:
                if value is None or age - value.began > FORGOTTEN_AFTER_S:
                    value, fresh = bucket.add(key, age), True
                else:
                    value.start_day(age)
                changed[name] = bucket
                if values:
                    values[-1].seen_today += 1
                    values[-1].fresh_today += fresh
                    changed[above] = buckets[above]
            witnesses = value.witnesses
            if host in witnesses:
                days, began = witnesses[host]
                if age - began >= DAY_S:
                    witnesses[host] = (days + 1 if age - began <= FORGOTTEN_AFTER_S else 0), age
                    changed[name] = bucket
            elif not value.admitted_today and len(witnesses) < MOST_WITNESSES:
                witnesses[host], value.admitted_today = (0, age), True
                changed[name] = bucket
            values.append(value)
            above = name
        return values, fresh

    def count(self, field: Field, host: int, age: float, learn: bool) -> Value:
        """For a field of one step, of which only the days and hosts are wanted."""
        bucket, key = field.path[0]
        value = self._buckets[bucket].values.get(key)
        if value is not None and age - value.began < DAY_S:
            witness = value.witnesses.get(host)
            if age - witness[1] < DAY_S if witness else value.admitted_today or len(value.witnesses) == MOST_WITNESSES:
                return value
        return self._learn(field, host, age)[0][0] if learn else value or UNSEEN

    def expects_new(self, field: Field) -> bool:
        """Whether the finest form of the value that the site knows brings new finer forms all the time."""
        for step in reversed(field.path[:-1]):
            if (value := self.find(step)) and value.days:
                often = value.fresh >= _LEAST_EXPECTED and value.fresh >= _EXPECTED_SHARE * value.seen
                return often or value.fresh >= _EXPECTED_IN_A_DAY * value.days
        return False


def _is_routine(value: Value, field: Field, host: int) -> bool:
    witnesses = value.witnesses
    return value.days >= ROUTINE_DAYS and (
        field.anywhere
        or len(witnesses) - value.admitted_today >= ROUTINE_DAYS
        or (host in witnesses and witnesses[host][0] >= ROUTINE_DAYS)
    )


def _read(field: Field, host: int, values: list[Value], first_time: bool) -> Reading:
    if (days := values[-1].days) >= ROUTINE_DAYS and _is_routine(values[-1], field, host):
        return USUAL
    coarser = values[:-1]
    novelty = _NEVER if first_time else _BY_DAYS[days] if days < 3 else _ELSEWHERE
    if not coarser:
        return _reading(novelty)
    for value in reversed(coarser[field.churns_from :]):
        if value.days >= ROUTINE_DAYS and _is_routine(value, field, host):
            often = value.fresh >= _LEAST_FRESH and value.fresh_days >= _LEAST_FRESH_DAYS
            if often and value.fresh_share >= field.churn_share:
                return _CHURNING
            break
    known = list(filter(_days, coarser))
    unseen = len(coarser) - len(known) - (not coarser[0].days) + (not days)
    surprise = stability = 0
    if known:
        # A new verb is as surprising as new verbs are for its program, and as new programs are if that is new too.
        surprise = max(starmap(_surprise, map(_fresh_and_seen, known[-2:]))) // (1 + days)
        # A quiet folder among busy ones is no stable field.
        if own := known[field.own_from :]:
            stability = min(starmap(_stability, map(_fresh_and_days, own)))
    return _reading(novelty, surprise, 255 * unseen // len(coarser), stability)
