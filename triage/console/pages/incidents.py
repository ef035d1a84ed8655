"""The open incidents, and one incident with all its evidence."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from foundation.history import HOUR
from triage.console import surroundings
from triage.console.pages.responses import response_panel
from triage.console.process_tree import process_trees
from triage.console.visit import number_in, visit
from triage.incidents.actions import Refusal, Seen, act_on_incident
from triage.incidents.life_cycle import State, Status, status_of
from triage.incidents.on_call import on_call
from triage.incidents.queue import open_incidents
from triage.incidents.verdicts import active_verdicts
from triage.phrases import VERDICT_NAMES, one_line
from triage.records import VERDICTS, Incident
from triage.store.queue import Queue
from triage.store.review import Review
from triage.summaries.dashboard import incident_link
from triage.summaries.findings import next_step, ranked_steps, rule_credits
from triage.summaries.headline import different_steps, title
from triage.summaries.related import Related

log = logging.getLogger(__name__)
pages = Blueprint("incidents", __name__)
_A_PAGE, _MOST_STEPS, _MOST_RELATED, _LONGEST_NOTE, _SNOOZE_HOURS = 50, 10, 8, 500, 4
_DONE = {
    **{kind: f"Saved as {name}." for kind, name in VERDICT_NAMES.items()},
    "undo": "Your verdict is withdrawn.",
    "take": "It is yours.",
    "release": "It has no owner now.",
    "snooze": f"It comes back in {_SNOOZE_HOURS} hours, or sooner if something new happens.",
    "resolve": "Resolved.",
    "note": "The note is on the card.",
}


class Line(NamedTuple):
    """An incident in a list."""

    incident: Incident
    title: str
    status: Status
    state: str
    owner: str
    # The authors of the Sigma rule that the title rests on, who must be named with it.
    credit: str


def line_of(incident: Incident) -> Line:
    store = visit.parts.store
    status = status_of(incident.round, store.actions.about(incident.id), visit.now)
    state = status.state.value.capitalize()
    if status.state is State.CLOSED and status.cause:
        state = VERDICT_NAMES[status.cause.kind]
    elif status.state is State.CONFIRMED:
        state = "Threat"
    elif status.state is State.NEW and incident.listed:
        state = "Listed"
    owner, credits = (
        status.owner and Queue(store).name_of(status.owner),
        rule_credits(ranked_steps(incident)[0].findings),
    )
    return Line(incident, title(incident), status, state, owner, credits[0] if credits else "")


def lines_of(numbers: Sequence[int]) -> list[Line]:
    return list(map(line_of, filter(None, map(visit.parts.store.incidents.get, numbers))))


def stored_incident(number: int) -> Incident:
    return visit.parts.store.incidents.get(number) or abort(404, f"No stored incident has the number {number}.")


@pages.get("/")
def queue() -> str:
    store, skipped = visit.parts.store, number_in(request.args.get("skip", "0"))
    found = open_incidents(store, visit.now)
    shown = [each for each in found if each.status.owner == visit.user] if "mine" in request.args else found
    return render_template(
        "queue.html",
        found=found,
        lines=lines_of([each.id for each in shown[skipped : skipped + _A_PAGE]]),
        next_skip=skipped + _A_PAGE if len(shown) > skipped + _A_PAGE else None,
        finished=[] if skipped else lines_of(Queue(store).finished_since(visit.now - 12 * HOUR)[:10]),
        to_review=Review(store).count(),
    )


def why(seq: int) -> tuple[str, ...]:
    try:
        return visit.parts.reasons.of(seq)
    except Exception as error:  # A broken model must not hide the evidence.
        log.warning("Alert %d cannot be explained: %s", seq, type(error).__name__)
        return ()


@pages.get("/incidents/<number:number>")
def show(number: int) -> str:
    config, store, incident = visit.parts.config, visit.parts.store, stored_incident(number)
    # Each thing that was done has its turn first, so that repeats of one do not push the others off the page.
    steps = list({step.seq: step for step in (*different_steps(incident), *ranked_steps(incident))}.values())
    steps, actions = steps[:_MOST_STEPS], store.actions.about(number)
    centre = store.alerts.get(steps[0].seq)
    nearby = surroundings.nearby(store, centre) if centre else []
    repeats = surroundings.timeline(nearby, steps[0].seq)
    own = {step.seq for step in incident.steps}
    relatives = surroundings.relatives(
        [each for each in nearby if centre and each.alert.host.key == centre.alert.host.key], own
    )
    wholes = {each.seq: each for each in visit.whole([*own, *relatives, *(repeat.seq for repeat in repeats)])}
    on_host = [each for each in wholes.values() if centre and each.alert.host.key == centre.alert.host.key]
    story = sorted(chapter.outline.id for chapter in Related(store).story(incident)[:_MOST_RELATED])
    return render_template(
        "incident.html",
        line=line_of(incident),
        centre=centre and wholes.get(centre.seq),
        steps=steps,
        wholes=wholes,
        why=why(steps[0].seq),
        next_step=next_step(incident, visit.parts.site.knowledge.kinds),
        tree=process_trees(on_host, own),
        repeats=repeats,
        sightings=list(surroundings.elsewhere(store, [wholes[step.seq] for step in steps if step.seq in wholes])),
        actions=actions,
        own_verdict=any(each.user == visit.user for given in active_verdicts(actions).values() for each in given),
        story=lines_of(story),
        wazuh_link=incident_link(config.dashboard_url, store, incident),
        panel=response_panel(incident),
    )


@pages.post("/incidents/<number:number>")
def act(number: int) -> Response:
    kind, text = request.form.get("kind", ""), ""
    if kind not in _DONE:
        abort(400)
    if kind in ("note", "resolve") and not (text := one_line(request.form.get("note", ""))[:_LONGEST_NOTE]):
        raise Refusal("The note is empty. To resolve an incident, say what was found and done.")
    if kind == "snooze":
        text = str(round(visit.now + _SNOOZE_HOURS * HOUR))
    incident = stored_incident(number)
    seen = Seen(number_in(request.form.get("round", "")), number_in(request.form.get("last_seq", "")))
    actor = visit.actor._replace(click=f"console {visit.actor.click} {kind}")
    act_on_incident(visit.parts.store, incident, kind, actor, visit.now, text, seen, on_call(visit.parts.config))
    grown = kind in VERDICTS and seen.round != incident.round
    news = _DONE[kind] + " Something new has happened since you opened the page, so it is still open." * grown
    return visit.done(news, url_for(".show", number=number))
