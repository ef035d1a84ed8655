"""For leads: what was hidden and by which excuse, what has become routine, the report, and the auditor's export."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from markupsafe import Markup
from werkzeug import Response

from triage.audit.hidden_alerts import Selection, export_hidden
from triage.audit.signing import Signer
from triage.console.access import need_lead
from triage.console.visit import number_in, visit
from triage.reports.hidden import Hidden
from triage.reports.html import report_body, report_style
from triage.reports.periods import choose_period, describe, last_dates
from triage.store.statistics import Period
from triage.tuning.routines import reject_routine

pages = Blueprint("hidden", __name__, url_prefix="/tuning")
pages.before_request(need_lead)
_DAYS, _MOST_GROUPS, _A_PAGE = (7, 30, 90), 50, 50


class Excused(NamedTuple):
    reason: str
    alerts: int
    by_day: list[tuple[date, int]]


def _days() -> int:
    days = number_in(request.args.get("days", "30"))
    return days if days in _DAYS else abort(400)


def _dates() -> tuple[date, date]:
    return last_dates(visit.parts.store, _days(), visit.parts.config.zone, visit.now)


def _period() -> Period:
    first, last = _dates()
    return choose_period(str(first), str(last), 1, visit.parts.config.zone, visit.now)


def _page(template: str, **values: object) -> str:
    described = describe(_period(), visit.parts.config.zone)
    return render_template(template, days=_days(), choices=_DAYS, dates=_dates(), period=described, **values)


@pages.get("")
def overview() -> str:
    parts, period, (first, last) = visit.parts, _period(), _dates()
    dates = [first + timedelta(days=n) for n in range((last - first).days + 1)]

    def tally() -> list[Excused]:
        by_reason: dict[str, Counter[date]] = defaultdict(Counter)
        for day, reasons in parts.store.statistics.during(period).hidden_by_day(parts.config.zone).items():
            for reason, alerts in reasons.items():
                by_reason[reason][day] = alerts
        found = [Excused(name, days.total(), [(day, days[day]) for day in dates]) for name, days in by_reason.items()]
        return sorted(found, key=lambda each: -each.alerts)

    return _page("hidden.html", result=parts.figures.result(("excuses", period), tally))


@pages.get("/hidden")
def groups() -> str:
    parts, period, reason = visit.parts, _period(), request.args.get("reason", "")
    hidden = Hidden(parts.config, parts.store, period, reason, by_host=False)
    result = parts.figures.result(("groups", period, reason), lambda: hidden.gravest(_MOST_GROUPS))
    wholes = visit.whole(group.latest_seq for group in result.value.groups) if result else []
    return _page("hidden_groups.html", result=result, wholes={each.seq: each for each in wholes})


@pages.get("/report")
def report() -> str:
    parts, period = visit.parts, _period()

    def draw() -> Markup:
        return Markup(report_body(parts.config, parts.store, period, synthetic=parts.synthetic))

    return _page("report.html", result=parts.figures.result(("report", period), draw))


@pages.get("/report.css")
def style() -> Response:
    return Response(report_style(), mimetype="text/css")


@pages.post("/export")
def export() -> Response:
    config, store, typed = visit.parts.config, visit.parts.store, request.form
    period = choose_period(typed.get("from") or None, typed.get("to") or None, 30, config.zone, visit.now)
    selection = Selection.of(period, *(typed.get(name, "").strip() for name in ("host", "rule", "reason")))
    pieces = export_hidden(store, Signer(config), selection, str(visit.visitor), visit.now)
    headers = {"Content-Disposition": 'attachment; filename="hidden-alerts.jsonl"'}
    return Response(pieces, mimetype="application/jsonl", headers=headers)


@pages.get("/routine")
def routine() -> str:
    words, skipped = request.args.get("q", "").lower().split(), number_in(request.args.get("skip", "0"))
    earned = sorted(visit.parts.store.tuning.earned(), key=lambda each: (not each.host, -each.id))
    found = [each for each in earned if all(word in each.describe().lower() for word in words)]
    next_skip = skipped + _A_PAGE if len(found) > skipped + _A_PAGE else None
    return render_template("routine.html", found=found[skipped : skipped + _A_PAGE], next_skip=next_skip)


@pages.post("/routine/<number:number>")
def judge_routine(number: int) -> Response:
    rejected = request.form.get("kind") == "reject"
    reject_routine(visit.parts.store, number, str(visit.actor), visit.now, rejected)
    news = "It no longer counts as routine, however often it recurs." if rejected else "It counts as routine again."
    return visit.done(news, url_for(".routine", q=request.form.get("q") or None))
