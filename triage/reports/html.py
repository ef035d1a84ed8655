"""The report on a period, compared with the period before: as a file, and as a page of the console."""

import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jinja2

from foundation.history import DAY, HOUR
from triage.config import Config
from triage.phrases import counted, duration, minute, moment
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.summary import deciding_detail
from triage.reasons import plain_reason
from triage.records import VERDICTS
from triage.reports.cases import cases_of, most_at_risk, unread_cases
from triage.reports.hidden import Hidden
from triage.reports.miss_rate import miss_rate
from triage.reports.periods import describe
from triage.reports.response_times import TAKING, waits_for
from triage.reports.timeline import timeline
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.statistics import Counts, Period, RuleCount
from triage.summaries.findings import rule_credits
from triage.summaries.headline import title
from triage.summaries.text import inert

_MOST_CARDS, _MOST_LISTED, _MOST_AT_RISK = 20, 10, 8
_MOST_HIDDEN, _MOST_NOISE, _MOST_REASONS = 15, 10, 15
_WAITS = {"5 minutes": 300, "30 minutes": 1800, "4 hours": 4 * HOUR, "a day": DAY}
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wazuh-triage report</title>
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1d2733; background: #fff; max-width: 960px; margin: 2em auto; }}
body > .report {{ padding: 0 1em; }}
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


class _Figures:
    """What is compared between two periods."""

    def __init__(self, store: Store, period: Period, now: float, only_counted: bool = False) -> None:
        self.counts = store.statistics.during(period)
        self.reasons = self.counts.reasons()
        self.alerts = sum(each.alerts for each in self.reasons)
        self.forwarded = sum(each.alerts for each in self.reasons if each.forwarded)
        self.suppressed = self.alerts - self.forwarded
        self.cases = (
            unread_cases(store, self.counts.incidents(), now) if only_counted else cases_of(store, self.counts, now)
        )
        self.cards = [case for case in self.cases if case.notified is not None]
        self.listed = [case for case in self.cases if case.listed]
        self.threats = [case for case in self.cases if case.threat]
        self.to_take = waits_for(TAKING, store, self.cards, now)
        self.to_verdict = waits_for(VERDICTS, store, self.cards, now)
        # A replay has no period, and no reviews of its own.
        self.miss_rate = miss_rate(store, period) if period.is_bounded else None


def report_style() -> str:
    return Path(__file__).with_name("report.css").read_text("utf-8")


def render_report(
    config: Config, store: Store, period: Period | None = None, *, synthetic: bool = False, now: float | None = None
) -> str:
    """As a file of its own."""
    return _PAGE.format(style=report_style(), body=report_body(config, store, period, synthetic=synthetic, now=now))


def report_body(
    config: Config, store: Store, period: Period | None = None, *, synthetic: bool = False, now: float | None = None
) -> str:
    """Without a period, it covers all that the store holds."""
    period, now, zone = period or Period(), now or time.time(), config.zone
    figures = _Figures(store, period, now)
    before = _Figures(store, period.before(), now, only_counted=True) if period.is_bounded else None
    counts, hidden = figures.counts, Hidden(config, store, period)
    gravest = hidden.gravest(_MOST_HIDDEN)
    span, other_cards = counts.span(), [case for case in figures.cards if not case.threat]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "counted": counted,
        "duration": duration,
        "minute": partial(minute, zone=zone),
        "moment": partial(moment, zone=zone),
        "inert": partial(inert, most=300),
        "reason": plain_reason,
        "detail": deciding_detail,
    }
    environment.globals |= {"title": title, "credits": rule_credits}
    return environment.get_template("report.html").render(
        synthetic=synthetic,
        period=describe(period, zone) if period.is_bounded else "",
        span=span,
        zone=zone.key,
        warm_up=counts.has_warm_up(),
        this=figures,
        before=before if before and before.alerts else None,
        timeline=timeline(counts, span, [case.notified or 0 for case in figures.cards], zone),
        cards=other_cards[:_MOST_CARDS],
        other_cards=len(other_cards),
        listed=figures.listed[:_MOST_LISTED],
        hosts=most_at_risk(figures.cases, lambda incident: incident.hosts.values())[:_MOST_AT_RISK],
        accounts=most_at_risk(figures.cases, lambda incident: incident.accounts)[:_MOST_AT_RISK],
        hidden=list(hidden.rows(gravest.groups)),
        hidden_groups=gravest.group_count,
        noise=list(_noise(config, store, counts)),
        waits=_WAITS,
        thresholds=_thresholds(store, counts),
        kinds=Counter(case.step.shown.kind for case in figures.cards).most_common(),
        reasons=figures.reasons[:_MOST_REASONS],
    )


def _noise(config: Config, store: Store, counts: Counts) -> Iterator[tuple[RuleCount, RedactedAlert]]:
    for count in counts.noise()[:_MOST_NOISE]:
        if decision := store.alerts.get(count.latest_seq):
            yield count, store.alerts.shown(decision, config.show_fields)


def _thresholds(store: Store, counts: Counts) -> list[tuple[float, int, bool]]:
    """Each threshold, the number of alerts whose score reaches it, and whether it is the one in force."""
    scores, latest = counts.scores(), store.alerts.get(LAST_SEQ.read(store))
    in_force = round(latest.circumstances.threshold * 100) if latest else None
    return [
        (step / 100, sum(alerts for score, alerts in scores.items() if score >= step), step == in_force)
        for step in sorted({*range(10, 100, 20), *filter(None, [in_force])})
    ]
