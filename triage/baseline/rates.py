"""Counts of days, and counts of alerts that fade with time."""

from math import exp

from msgspec import Struct

from foundation.history import DAY, HOUR
from triage.baseline.values import DAY_S, FORGOTTEN_AFTER_S

_PEAKS_KEPT = 14
LEAST_SURGE = 10
# A job is a run of at least this many alerts. It has a schedule once it has kept to a few hours for this many days.
_RUN, _SCHEDULE_DAYS, _SCHEDULE_HOURS = 4, 7, 3


def faded(count: float, seconds: float, span: float) -> float:
    """What is left of a count after some seconds. A late alert fades nothing."""
    return count * exp(-seconds / span) if seconds > 0 else count


class Count(Struct, array_like=True, gc=False):
    """About how many alerts came within the last `span` seconds."""

    last: float = 0
    count: float = 0

    def add(self, now: float, span: float, amount: float = 1) -> float:
        self.last, self.count = now, amount + faded(self.count, now - self.last, span)
        return self.count


class Days(Struct, array_like=True, gc=False):
    earlier: int = 0
    began: float | None = None

    def tick(self, age: float) -> bool:
        """Whether a day begins, the first one included."""
        if self.began is not None and age - self.began < DAY_S:
            return False
        remembered = self.began is not None and age - self.began <= FORGOTTEN_AFTER_S
        self.earlier, self.began = self.earlier + 1 if remembered else 0, age
        return True


class Rate(Days):
    """An hourly count, and its peak on each of the latest days."""

    last: float = 0
    count: float = 0
    peak: float = 0
    peaks: tuple[float, ...] = ()
    # The second highest peak, so that one flood does not make floods routine.
    usual: float = 0
    # One bit for each hour of the day that had a run: today, and on earlier days. And how many days had any.
    hours_today: int = 0
    hours: int = 0
    run_days: int = 0

    def add(self, now: float, age: float, amount: float) -> None:
        if (self.began is None or age - self.began >= DAY_S) and self.tick(age):
            self.peaks = (*self.peaks, self.peak)[-min(self.earlier, _PEAKS_KEPT) :] if self.earlier else ()
            self.usual, self.peak = sorted(self.peaks)[-2] if len(self.peaks) > 1 else 0, 0
            self.run_days += bool(self.hours_today)
            self.hours, self.hours_today = self.hours | self.hours_today, 0
        self.count = count = amount + self.count * exp(-abs(now - self.last) / HOUR)
        self.last = now
        if count > self.peak:
            self.peak = count
        if count >= _RUN:
            self.hours_today |= 1 << int(now % DAY / HOUR)

    def is_off_schedule(self, now: float) -> bool:
        """Whether this is a job that has always run at another time of day. An hour either way is the same time."""
        if self.run_days < _SCHEDULE_DAYS or self.hours.bit_count() > _SCHEDULE_HOURS:
            return False
        hour = int(now % DAY / HOUR)
        return not any(self.hours >> (near % 24) & 1 for near in (hour - 1, hour, hour + 1))


def is_above(count: float, usual: float) -> bool:
    return count > 3 * usual + LEAST_SURGE
