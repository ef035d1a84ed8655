"""Site rules: drafting one from an incident, with its back-test and drill beside it, and a lead's approval."""

import logging
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from foundation.errors import InputError
from rules.suppression import SiteRule
from slack_bot.handlers.approvals import Answer, Approvals
from triage.console.access import need_lead
from triage.console.background import Result
from triage.console.pages.incidents import line_of, stored_incident
from triage.console.visit import number_in, visit
from triage.incidents.actions import Refusal
from triage.store.silences import Silences
from triage.store.tuning import HASH_KEY
from triage.tuning.backtest import test_on_history
from triage.tuning.drill_cost import drill_costs
from triage.tuning.rule_drafts import IncidentDraft, as_yaml, draft_for
from triage.tuning.rule_edits import DAYS, Edited, Edits, edited_rule

log = logging.getLogger(__name__)
pages = Blueprint("rules", __name__)
_FRESH_S, _LONGEST_WAIT_S, _LONGEST_SCOPE, _LONGEST_LINE = 600, 300, 3000, 500


class Trial(NamedTuple):
    """Each is None while it is still being worked out."""

    back_test: Result[list[str]] | None
    drill: Result[str] | None


def _trial(rule: SiteRule, wait_s: float = 0.1) -> Trial:
    parts, text = visit.parts, rule.text
    # A new verdict may block the rule, so it makes the results stale.
    key = msgspec.json.encode((text.match, text.exclude, text.schedule, parts.store.actions.count()))

    def drill() -> str:
        try:
            return drill_costs([rule], parts.config, parts.store)[rule.id]
        except (InputError, OSError, sqlite3.Error) as error:
            log.warning("The drill could not be played for a back-test. %s", error)
            return "Warning: the drill could not be played. The service's log says why."

    def back_test() -> list[str]:
        return test_on_history(rule, parts.site, parts.store).lines()

    tested = parts.back_tests.result(("history", key), back_test, wait_s, _FRESH_S)
    return Trial(tested, parts.back_tests.result(("drill", key), drill, wait_s, _FRESH_S) if tested else None)


def _approvals() -> Approvals:
    return Approvals(visit.parts.config, visit.parts.store, visit.parts.site)


def _draft(number: int, typed: Mapping[str, str]) -> tuple[IncidentDraft, dict[str, int], Edits]:
    """The incident may grow while the form is open, but its draft stays as it was shown."""
    incident = stored_incident(number)
    now_shown = {"step_seq": incident.primary_step.seq, "last_seq": incident.last_seq}
    shown = {name: number_in(typed.get(name, str(seq))) for name, seq in now_shown.items()}
    if not (draft := draft_for(visit.parts.store, visit.parts.site, number, *shown.values())):
        raise Refusal("No rule can be drafted. The alert is too old or too long to be held whole.")
    limits = {name: _LONGEST_SCOPE if name == "scope" else _LONGEST_LINE for name in Edits._fields}
    return draft, shown, Edits(**{name: typed[name].strip()[:most] for name, most in limits.items() if name in typed})


def _edited(draft: IncidentDraft, edits: Edits) -> Edited:
    parts = visit.parts
    return edited_rule(
        draft.drafted.match,
        edits,
        parts.site.knowledge.enrich(draft.alert),
        owner=visit.visitor.name,
        zone=parts.config.zone.key,
        hash_key=HASH_KEY.read(parts.store),
        now=visit.now,
    )


@pages.get("/incidents/<number:number>/rule")
def form(number: int) -> str:
    draft, shown, edits = _draft(number, request.args)
    try:
        edited, problem = _edited(draft, edits), ""
    except ValueError as error:
        edited, problem = None, f"{error}."
    return render_template(
        "rule_form.html",
        line=line_of(stored_incident(number)),
        example=visit.whole([shown["step_seq"]]),
        shown=shown,
        edits=edits._replace(scope=edits.scope or as_yaml(draft.drafted.match)),
        choices=DAYS,
        problem=problem,
        notes=(edited.notes or draft.drafted.notes) if edited else [],
        trial=edited and _trial(edited.rule),
    )


@pages.post("/incidents/<number:number>/rule")
def propose(number: int) -> Response:
    draft, shown, edits = _draft(number, request.form)
    again = f"{request.path}?{urlencode(shown | edits._asdict())}"
    try:
        edited = _edited(draft, edits)
    except ValueError:
        return redirect(again, 303)
    if request.form.get("kind") != "propose":
        return redirect(again, 303)
    if not edits.reason:
        return visit.done("Nothing was proposed. A rule needs a reason.", again)
    _approvals().refuse_if_blocked(edited.rule)
    back_test, drill = _trial(edited.rule, _LONGEST_WAIT_S)
    if not (back_test and drill):
        return visit.done("Nothing was proposed, as the back-test is still running. Please try again.", again)
    findings = [*(edited.notes or draft.drafted.notes), *back_test.value, drill.value]
    answer = _approvals().propose(edited.rule.text, findings, number, visit.actor)
    return visit.done(answer.title, url_for(".listing") if visit.is_lead else url_for("incidents.show", number=number))


@pages.get("/tuning/rules")
def listing() -> str:
    need_lead()
    store, site = visit.parts.store, visit.parts.site
    drafts = store.tuning.drafts()
    return render_template(
        "rules.html",
        waiting=[draft for draft in drafts if draft.state == "proposed"],
        approved={draft.rule.id: draft.id for draft in drafts if draft.state == "approved"},
        rules=site.all_rules(store)[::-1],
        hits=store.tuning.hits(),
        blocked=site.blocked(store),
        silences=Silences(store).not_ended(visit.now),
    )


@pages.get("/tuning/rules/<number:number>")
def proposal(number: int) -> str:
    need_lead()
    draft = visit.parts.store.tuning.draft(number) or abort(404, "There is no such rule.")
    trial = _trial(draft.compiled(HASH_KEY.read(visit.parts.store)))
    return render_template("proposal.html", draft=draft, text=as_yaml(draft.rule), trial=trial)


@pages.post("/tuning/rules/<number:number>")
def settle(number: int) -> Response:
    need_lead()
    answer = Answer.__members__.get(request.form.get("kind", "")) or abort(400)
    return visit.done(_approvals().settle(number, answer, visit.actor), url_for(".listing"))
