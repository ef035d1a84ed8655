"""What was suppressed, by pattern, host, level and reason: as lines, as a Slack message and as CSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from types import SimpleNamespace
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from triage.config import Config
from triage.messages import Message
from triage.phrases import counted, moment
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.summary import deciding_detail
from triage.reasons import Reason, plain_reason
from triage.reports.pages import pages, section
from triage.reports.periods import choose_period, describe, last_days
from triage.store import Store
from triage.store.sorting import sorted_on_disk
from triage.store.statistics import Period, Suppressed

_MOST_IN_SLACK = 10
_UNJUDGED = (Reason.POSTURE.code, Reason.OWN_EVENT.code)
_COLUMNS = (
    "level",
    "rule_id",
    "description",
    "host",
    "core",
    "reason",
    "explanation",
    "alerts",
    "first",
    "last",
    "top_score",
    "pattern",
    "latest_alert_id",
    "latest_detail",
)
# Where a spreadsheet could see the start of a formula: at the start of a cell, or after a mark at which another
# locale would split it. Full-width signs count in some locales too.
_FORMULA = re.compile('(^|[;,])(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")


class HiddenRow(Struct, frozen=True, kw_only=True):
    group: Suppressed
    # The group's latest alert.
    shown: RedactedAlert
    pattern: str
    core: bool

    def line(self) -> str:
        shown = self.shown
        return (
            f"Level {shown.level}: {shown.description.rstrip('.')} (rule {shown.rule_id}) on {shown.host}"
            f"{' (core)' * self.core}, {counted(self.group.alerts, 'alert')}. {plain_reason(self.group.reason)}"
        )


class Gravest(NamedTuple):
    groups: list[Suppressed]
    # These count all groups, and not only the gravest.
    alerts: int
    group_count: int


class Hidden:
    """There may be nearly as many groups as alerts, so they are never all held in memory."""

    def __init__(self, config: Config, store: Store, period: Period, reason: str = "", by_host: bool = True) -> None:
        self._config, self._store, self._period = config, store, period
        self._reason, self._by_host = reason, by_host
        # So far, while the groups are being read.
        self._alerts = self._group_count = 0

    def groups(self) -> Iterator[Suppressed]:
        """Whole alerts are packed in runs, so they come in the order of their latest alerts' arrival."""
        self._alerts = self._group_count = 0
        for group in self._store.statistics.during(self._period).suppressed(self._reason, self._by_host):
            self._alerts, self._group_count = self._alerts + group.alerts, self._group_count + 1
            yield group

    def gravest(self, most: int) -> Gravest:
        groups = nsmallest(most, self.groups(), key=_gravity)
        return Gravest(groups, self._alerts, self._group_count)

    def summary(self) -> str:
        """Once the groups have been read."""
        when = describe(self._period, self._config.zone)
        return f"Suppressed in {when}: {counted(self._alerts, 'alert')} in {counted(self._group_count, 'group')}"

    def rows(self, groups: Iterable[Suppressed]) -> Iterator[HiddenRow]:
        for group in groups:
            if decision := self._store.alerts.get(group.latest_seq):
                shown = self._store.alerts.shown(decision, self._config.show_fields)
                if decision.alert.facts.endpoint:
                    # The group is that of a firewall. Its latest alert names only one of the machines behind it.
                    shown = structs.replace(shown, host=shown.reporter)
                yield HiddenRow(group=group, shown=shown, pattern=decision.pattern, core=decision.circumstances.core)


def _gravity(group: Suppressed) -> tuple[bool, int, float, int, int]:
    """By level, then score, then the rarest. Vulnerability results have high levels but are no attacks: last."""
    return group.reason in _UNJUDGED, -group.rule.level, -round(group.top_score, 2), group.alerts, -group.latest_seq


def write_csv(rows: Iterable[HiddenRow], out: IO[str], zone: ZoneInfo) -> None:
    """The gravest first."""
    # A writer's `writerow` returns what the file's `write` does, which here is the line itself.
    line = csv.writer(SimpleNamespace(write=str)).writerow
    out.write(line(_COLUMNS))
    out.writelines(sorted_on_disk(((_gravity(row.group), line(_cells(row, zone))) for row in rows), key_length=5))


def _cells(row: HiddenRow, zone: ZoneInfo) -> tuple[object, ...]:
    group, shown = row.group, row.shown
    return (
        shown.level,
        _as_text(shown.rule_id),
        _as_text(shown.description),
        _as_text(shown.host),
        "yes" if row.core else "no",
        _as_text(group.reason),
        _as_text(plain_reason(group.reason)),
        group.alerts,
        moment(group.first, zone),
        moment(group.last, zone),
        f"{group.top_score:.2f}",
        row.pattern,
        _as_text(shown.id),
        _as_text(deciding_detail(shown)),
    )


@lru_cache(maxsize=8192)
def _as_text(cell: str) -> str:
    """An apostrophe makes a spreadsheet take what follows for text."""
    return _FORMULA.sub(r"\1'", _CONTROL.sub(" ", cell).strip())


def hidden_message(config: Config, store: Store, words: str, now: float) -> Message:
    """For `/triage hidden`. `words` is empty, a number of days, a date, or two dates with "to" between them."""
    words = words.strip()
    if days := re.fullmatch(r"([1-9][0-9]{0,3})(?: ?d| days?)?", words or "1"):
        period = last_days(int(days[1]), now)
    else:
        first, _, last = words.removeprefix("from ").partition(" to ")
        period = choose_period(first, last or first, 1, config.zone, now)
    hidden = Hidden(config, store, period)
    lines = [row.line() for row in hidden.rows(hidden.gravest(_MOST_IN_SLACK).groups)]
    heading = "The gravest first. `wazuh-triage hidden --csv FILE` writes them all."
    return next(iter(pages(hidden.summary(), section(heading, lines))), Message(hidden.summary()))
