"""Reads 4.x alerts and 5.x findings from the Wazuh indexer, including those that are indexed late.

An alert carries the time at which it was raised, and may reach the indexer hours later, so "newer than the last one"
would miss it. Instead, time is cut into slots of ten minutes, and the source remembers how many alerts it has read in
each. One small query gives the indexer's own counts, and only a slot whose count has changed is read again.

Slots are kept for a week. For three months before that there is a count for each day, which shows that an alert came
even later, so that people can be told.
"""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from wazuh_integration.sources.opensearch import Document, Indexer, IndexerError

_SLOT_MS, _DAY_MS = 600_000, 86_400_000
# How late an alert may be: a week, since a Filebeat that stalls on a Friday may not be restarted until after a holiday.
_LATE_MS, _COUNTED_MS = 7 * _DAY_MS + 12 * _SLOT_MS, 90 * _DAY_MS
# Most polls look at the overlap only. One in so many looks at the whole week, and fewer still at the days before.
_POLLS_BETWEEN_SWEEPS, _POLLS_BETWEEN_COUNTS = 6, 60
# Time has moved on only when so many slots say so. A few could come from a clock that was wrong for a while.
_AGREEING_SLOTS = 12
# Nearly all new alerts are in the last seconds of a slot, so those are tried first.
_TAIL_MS = 60_000
_MOST_REMEMBERED = 300_000


class Position(msgspec.Struct):
    # Nothing earlier is read any more.
    floor_ms: int
    # How many alerts have been read in each slot, by the slot's start divided by its length.
    counts: dict[int, int]
    # How many alerts before the floor are accounted for, by the day's number. None until they have been counted.
    earlier: dict[int, int] | None = None


class _Slot:
    """Which alerts of a slot have been read since the start. After a restart the pipeline catches the repeats."""

    def __init__(self) -> None:
        self.read: set[int] = set()
        self.latest_ms = 0

    def unread(self, page: list[Document]) -> list[Document]:
        return [document for document in page if hash(document) not in self.read]

    def add(self, documents: list[Document]) -> None:
        self.read.update(map(hash, documents))
        self.latest_ms = max([self.latest_ms, *(document.ms for document in documents)])


class IndexerSource:
    """Polls in a thread of its own, so that a slow indexer holds up no other source."""

    def __init__(
        self,
        indexer: Indexer,
        poll_s: float,
        overlap_s: float,
        position: str = "",
        clock: Callable[[], float] = time.time,
        missed: Callable[[dict[int, int]], None] = lambda days: None,
    ) -> None:
        """Until the indexer has first answered, the position is only a time in milliseconds.

        `missed` is given the number of alerts that came too late to be read, by the start of their day.
        """
        self._missed, self._polls = missed, 0
        self._indexer, self._poll_s, self._overlap_ms, self._clock = indexer, poll_s, int(overlap_s * 1000), clock
        self._late_ms = max(_LATE_MS, self._overlap_ms)
        stored = msgspec.json.decode(position or "null", type=Position | int | None)
        self._at: Position | None = stored if isinstance(stored, Position) else None
        self._resume_ms: int | None = stored if isinstance(stored, int) else None
        self._taken_position, self._started = position or str(self._now_ms()), time.monotonic()
        self._slots: dict[int, _Slot] = {}
        self._polls_until_sweep = 0
        self._pages: queue.Queue[tuple[list[bytes], str]] = queue.Queue(4)
        self.problem = ""

    def take(self, most: int) -> list[bytes]:
        lines: list[bytes] = []
        while len(lines) < most and not self._pages.empty():
            page, self._taken_position = self._pages.get()
            lines += page
        return lines

    def position(self) -> str:
        return self._taken_position

    def forget(self) -> None:
        """The position is all that there is to keep."""

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                for page in self.poll():
                    while not stop.is_set():
                        with suppress(queue.Full):
                            self._pages.put(page, timeout=0.2)
                            break
                    if stop.is_set():
                        return
                self.problem = ""
            except IndexerError as error:
                self.problem = str(error)
            stop.wait(self._poll_s)

    def poll(self) -> Iterator[tuple[list[bytes], str]]:
        """Pages of new alerts, each with the position that holds once it is stored."""
        if self._at is None:
            self._at = self._first_position()
            yield [], _encoded(self._at)
        at, now_ms = self._at, self._now_ms()
        if not at.counts:
            # Without any alerts to go by, the floor came from the clock alone, which may have been ahead.
            at.floor_ms = min(at.floor_ms, _start_of_slot(now_ms - self._late_ms))
        # If this poll fails, the next one looks at the whole week.
        remaining, self._polls_until_sweep = self._polls_until_sweep or _POLLS_BETWEEN_SWEEPS, 0
        since_ms = at.floor_ms
        if remaining < _POLLS_BETWEEN_SWEEPS and (past := _past_slots(at, now_ms)):
            since_ms = max(since_ms, _start_of_slot(past[-1] * _SLOT_MS - self._overlap_ms))
        for start_ms, count in self._indexer.counts(since_ms, _SLOT_MS).items():
            if at.counts.get(start_ms // _SLOT_MS) != count:
                yield from self._read_slot(at, start_ms, count)
                self._forget_old_slots(at, min(now_ms, start_ms))
                yield [], _encoded(at)
        self._polls_until_sweep = remaining - 1
        self._polls += 1
        if self._polls % _POLLS_BETWEEN_COUNTS == 1:
            self._count_earlier_days(at)
            yield [], _encoded(at)

    def _count_earlier_days(self, at: Position) -> None:
        """A count never falls, so an old index that is closed and opened again is no news."""
        first_day = max(at.floor_ms - _COUNTED_MS, 0) // _DAY_MS
        counts = self._indexer.counts(first_day * _DAY_MS, _DAY_MS, at.floor_ms)
        found = {start_ms // _DAY_MS: count for start_ms, count in counts.items()}
        known = found if at.earlier is None else at.earlier
        if grown := {day: count for day, count in found.items() if count > known.get(day, 0)}:
            self._missed({day * _DAY_MS: count - known.get(day, 0) for day, count in grown.items()})
        at.earlier = {day: count for day, count in (known | grown).items() if day >= first_day}

    def _now_ms(self) -> int:
        return int(self._clock() * 1000)

    def _first_position(self) -> Position:
        """What the indexer holds already counts as read, except for the overlap before the start."""
        now_ms = self._now_ms()
        start_ms = now_ms - int((time.monotonic() - self._started) * 1000)
        start_ms = min(start_ms, self._resume_ms or start_ms) - self._overlap_ms
        # The alerts' own times keep a clock that is ahead from putting the floor in the future.
        floor_ms = _start_of_slot(min([start_ms, *(each.ms for each in self._indexer.latest())]) - self._late_ms)
        counts = {
            slot_ms // _SLOT_MS: count
            for slot_ms, count in self._indexer.counts(floor_ms, _SLOT_MS).items()
            if not _start_of_slot(start_ms) <= slot_ms <= now_ms + _SLOT_MS
        }
        self._slots[start_ms // _SLOT_MS] = first = _Slot()
        for page in self._indexer.pages(_start_of_slot(start_ms), start_ms):
            first.add(page)
        self._forget_old_slots(at := Position(floor_ms, counts), start_ms)
        return at

    def _read_slot(self, at: Position, start_ms: int, count: int) -> Iterator[tuple[list[bytes], str]]:
        number = start_ms // _SLOT_MS
        # The slot that was read last goes to the end, and is forgotten last.
        slot = self._slots[number] = self._slots.pop(number, _Slot())
        found: set[int] = set()
        for from_ms in dict.fromkeys((max(start_ms, slot.latest_ms - _TAIL_MS), start_ms)):
            for page in self._indexer.pages(from_ms, start_ms + _SLOT_MS):
                found.update(map(hash, page))
                if unread := slot.unread(page):
                    lines = self._indexer.fetch(unread)
                    slot.add(unread)
                    yield lines, _encoded(at)
            if from_ms == start_ms:
                slot.read = found
            elif len(slot.read) >= count:
                break
        # If an alert was missed, this differs from the indexer's count, and the next poll reads the slot again.
        at.counts[number] = len(slot.read)

    def _forget_old_slots(self, at: Position, read_up_to_ms: int) -> None:
        if len(past := _past_slots(at, read_up_to_ms)) >= _AGREEING_SLOTS:
            at.floor_ms = max(at.floor_ms, _start_of_slot(past[-_AGREEING_SLOTS] * _SLOT_MS - self._late_ms))
            for number in (number for number in past if number * _SLOT_MS < at.floor_ms):
                count, day = at.counts.pop(number), number * _SLOT_MS // _DAY_MS
                if at.earlier is not None:
                    at.earlier[day] = at.earlier.get(day, 0) + count
        for number in list(self._slots)[:-2]:
            if number not in at.counts or sum(len(slot.read) for slot in self._slots.values()) > _MOST_REMEMBERED:
                del self._slots[number]


def _start_of_slot(ms: int) -> int:
    return max(ms - ms % _SLOT_MS, 0)


def _past_slots(at: Position, now_ms: int) -> list[int]:
    """An alert that is dated in the future must not carry the position past those still to come."""
    return sorted(number for number in at.counts if number * _SLOT_MS <= now_ms)


def _encoded(at: Position) -> str:
    return msgspec.json.encode(at).decode()
