"""From the days or dates that somebody typed to a period."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from foundation.errors import InputError
from foundation.history import DAY
from rules.schedule import end_of, parse_date
from triage.phrases import counted
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.statistics import Period

_DAYS_AGO = {"today": 0, "yesterday": 1}
# Times outside these years overflow in some zone or other. No alert is accepted with one.
_EARLIEST, _LATEST = date(2, 1, 1), date(9997, 12, 31)


def last_days(days: float, now: float) -> Period:
    # Arrival is stored in whole seconds, and the present second counts too.
    return Period(now - days * DAY, now + 1, by_arrival=True)


def choose_period(first: str | None, last: str | None, days: float, zone: ZoneInfo, now: float) -> Period:
    """From the start of the day `first` to the end of the day `last`. Without `first`, it is `days` long."""
    if first is None and last is None:
        return last_days(days, now)
    today = datetime.fromtimestamp(now, zone).date()
    last_day = today if last is None else _day(last, "--to", today)
    if first is None:
        first_day = date.fromordinal(max(last_day.toordinal() + 1 - max(round(days), 1), _EARLIEST.toordinal()))
    else:
        first_day = _day(first, "--from", today)
    if first_day > last_day:
        raise InputError(f"The period would start on {first_day}, after its end on {last_day}. Check both dates.")
    return Period(end_of(first_day - timedelta(days=1), zone), end_of(last_day, zone))


def last_dates(store: Store, days: int, zone: ZoneInfo, now: float) -> tuple[date, date]:
    """The first and last of so many days. They end with the latest alert, so a state that lies idle shows its own."""
    latest = store.alerts.get(LAST_SEQ.read(store))
    last = datetime.fromtimestamp(min(max(latest.alert.time, 0), now) if latest else now, zone).date()
    return last - timedelta(days=days - 1), last


def describe(period: Period, zone: ZoneInfo) -> str:
    if period.by_arrival:
        days = round((period.end - period.start) / DAY, 2)
        return "the last 24 hours" if days == 1 else f"the last {days:,g} days"
    first, last = (datetime.fromtimestamp(time, zone).date() for time in (period.start, period.end - 1))
    return str(first) if first == last else f"{first} to {last} ({counted((last - first).days + 1, 'day')})"


def _day(text: str, option: str, today: date) -> date:
    if (ago := _DAYS_AGO.get(text.strip().lower())) is not None:
        return today - timedelta(days=ago)
    try:
        return min(max(parse_date(text, option), _EARLIEST), _LATEST)
    except ValueError as error:
        raise InputError(f"{error}.") from None
