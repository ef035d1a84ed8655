"""What was suppressed, by pattern, host, level and reason: as lines, as a Slack message and as CSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import IO
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from triage.config import Config
from triage.messages import Message
from triage.phrases import counted, moment
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.summary import deciding_detail
from triage.reasons import Reason, plain_reason, read_reason
from triage.reports.pages import pages, section
from triage.reports.periods import choose_period, describe, last_days
from triage.store import Store
from triage.store.statistics import Period, Suppressed

_MOST_IN_SLACK = 10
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


class Hidden:
    def __init__(self, config: Config, store: Store, period: Period) -> None:
        self._config, self._store, self._period = config, store, period
        self.groups = sorted(store.statistics.during(period).suppressed(), key=_gravity)

    def summary(self) -> str:
        alerts, when = sum(group.alerts for group in self.groups), describe(self._period, self._config.zone)
        return f"Suppressed in {when}: {counted(alerts, 'alert')} in {counted(len(self.groups), 'group')}"

    def rows(self, most: int | None = None) -> list[HiddenRow]:
        """The gravest first."""
        # Raw alerts are compressed in runs, so they are read in the order of their arrival.
        rows = self._rows(sorted(self.groups[:most], key=lambda group: group.latest_seq))
        return sorted(rows, key=lambda row: _gravity(row.group))

    def _rows(self, groups: Iterable[Suppressed]) -> Iterator[HiddenRow]:
        for group in groups:
            if decision := self._store.alerts.get(group.latest_seq):
                shown = self._store.alerts.shown(decision, self._config.show_fields)
                if decision.alert.facts.endpoint:
                    # The group is that of a firewall. Its latest alert names only one of the machines behind it.
                    shown = structs.replace(shown, host=shown.reporter)
                yield HiddenRow(group=group, shown=shown, pattern=decision.pattern, core=decision.circumstances.core)


def _gravity(group: Suppressed) -> tuple[float, ...]:
    """By level, then score, then the rarest. Vulnerability results have high levels but are no activity: last."""
    unjudged = read_reason(group.reason)[0] in (Reason.POSTURE, Reason.OWN_EVENT)
    return unjudged, -group.rule.level, -round(group.top_score, 2), group.alerts, -group.latest_seq


def write_csv(rows: Iterable[HiddenRow], out: IO[str], zone: ZoneInfo) -> None:
    writer = csv.writer(out)
    writer.writerow(_COLUMNS)
    for row in rows:
        group, shown = row.group, row.shown
        cells = (
            shown.level,
            shown.rule_id,
            shown.description,
            shown.host,
            "yes" if row.core else "no",
            group.reason,
            plain_reason(group.reason),
            group.alerts,
            moment(group.first, zone),
            moment(group.last, zone),
            f"{group.top_score:.2f}",
            row.pattern,
            shown.id,
            deciding_detail(shown),
        )
        writer.writerow(_as_text(str(cell)) for cell in cells)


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
    lines = [row.line() for row in hidden.rows(_MOST_IN_SLACK)]
    heading = "The gravest first. `wazuh-triage hidden --csv FILE` writes them all."
    return next(iter(pages(hidden.summary(), section(heading, lines))), Message(hidden.summary()))
