"""All that is unanswered or first seen, grouped by likeness, to be answered in bulk."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from foundation.history import DAY
from triage.console.access import need_lead
from triage.console.pages.incidents import line_of
from triage.console.visit import number_in, visit
from triage.incidents.actions import Refusal
from triage.incidents.bulk import answer_all, by_likeness, needs_own_answer, undo_all
from triage.phrases import VERDICT_NAMES, counted
from triage.records import Incident, Step
from triage.store.marks import LAST_SEQ
from triage.store.review import Review
from triage.summaries.findings import ranked_steps

pages = Blueprint("review", __name__)
_MOST_OF_A_KIND, _MOST_GROUPS, _MOST_STRONG, _MOST_KINDS = 250, 100, 10, 2
_FOR_ALL_DAYS = (7, 30, 90)


def _kinds(group: list[Incident]) -> list[Step]:
    """A step of each kind, the gravest first."""
    steps: dict[str, Step] = {}
    for step in ranked_steps(group[0]):
        steps.setdefault(step.pattern, step)
    return list(steps.values())


@pages.get("/review")
def review() -> str:
    store, review = visit.parts.store, Review(visit.parts.store)
    # It is read first, so that an answer covers nothing that arrives while the page is being drawn.
    seen_seq = LAST_SEQ.read(store)
    incidents = list(filter(None, map(store.incidents.get, review.unanswered(_MOST_OF_A_KIND))))
    strong = {incident.id: incident for incident in incidents if needs_own_answer(incident)}
    groups = by_likeness(incident for incident in incidents if incident.id not in strong)[:_MOST_GROUPS]
    kinds = list(map(_kinds, groups))
    return render_template(
        "review.html",
        strong=list(map(line_of, list(strong.values())[:_MOST_STRONG])),
        strong_count=len(strong),
        groups=list(zip(groups, (line_of(group[0]) for group in groups), kinds, strict=True)),
        most_kinds=_MOST_KINDS,
        wholes={each.seq: each for each in visit.whole(step.seq for steps in kinds for step in steps[:_MOST_KINDS])},
        not_shown=review.count() - len(strong) - sum(map(len, groups)),
        seen_seq=seen_seq,
        latest_answer=review.latest_answer(visit.user),
        for_all_days=_FOR_ALL_DAYS,
    )


@pages.post("/review")
def answer() -> Response:
    kind, days = request.form.get("kind", ""), number_in(request.form.get("for_all_days", "0"))
    numbers = [number_in(number) for group in request.form.getlist("group") for number in group.split()]
    if days:
        need_lead()
    if days not in (0, *_FOR_ALL_DAYS) or len(numbers) > 3 * _MOST_OF_A_KIND:
        abort(400)
    if not numbers:
        raise Refusal("Nothing is selected. Go back, and tick the groups to answer.")
    seen_seq, until = number_in(request.form.get("seen_seq", "")), days and visit.now + days * DAY
    answered = answer_all(visit.parts.store, numbers, kind, visit.actor, seen_seq, visit.now, until)
    scope = f" for all hosts, for {days} days" if days else ""
    news = f"{counted(answered.incidents, 'incident')} answered with {VERDICT_NAMES[kind]}{scope}."
    if answered.left_out:
        news += f" {answered.left_out:,} left out, which had changed or need an answer of their own."
    return visit.done(news, url_for(".review"))


@pages.post("/review/undo")
def undo() -> Response:
    undone = undo_all(visit.parts.store, visit.actor, visit.now)
    return visit.done(f"Your answer is withdrawn from {counted(undone, 'incident')}.", url_for(".review"))
