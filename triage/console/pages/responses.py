"""The responses that fit an incident. Each is confirmed on a page of its own before it is sent."""

from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from triage.console.visit import visit
from triage.records import Incident
from triage.responses.cards import agent_lines, history
from triage.responses.plans import Plan
from triage.responses.sending import Responder
from triage.responses.wording import account_of

pages = Blueprint("responses", __name__)


class Panel(NamedTuple):
    offers: list[Plan]
    # What has been sent and asked so far, and what Wazuh knows of the host.
    history: list[str]
    agent: list[str]


def _responder() -> Responder:
    parts = visit.parts
    return Responder(parts.config, parts.store, parts.site, parts.secrets)


def _incident(number: int) -> Incident:
    return visit.parts.store.incidents.get(number) or abort(404)


def response_panel(incident: Incident) -> Panel:
    config, store = visit.parts.config, visit.parts.store
    return Panel(_responder().offers(incident), history(config, store, incident), agent_lines(config, store, incident))


@pages.get("/incidents/<number:number>/respond")
def confirm(number: int) -> str:
    responder = _responder()
    # Without the service, nothing else fetches the addresses that may not be blocked.
    responder.refresh_agents()
    offers = responder.offers(_incident(number))
    if not (plan := next((each for each in offers if each.label == request.args.get("response")), None)):
        abort(404, "That response no longer fits this incident.")
    return render_template("respond.html", number=number, plan=plan)


@pages.post("/incidents/<number:number>/respond")
def send(number: int) -> Response:
    order = _responder().send(_incident(number), request.form.get("plan", ""), visit.actor, visit.is_lead)
    return visit.done(account_of(order, visit.parts.config.zone), url_for("incidents.show", number=number))
