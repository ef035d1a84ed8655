"""Ask, from an incident's page: the analyst sees who gets the direct message before it goes."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from slack_bot.asker import Asker
from triage.console.pages.incidents import stored_incident
from triage.console.visit import visit
from triage.incidents.actions import Refusal

pages = Blueprint("ask", __name__)
_LONGEST_NAME = 200


def _asker() -> Asker:
    parts = visit.parts
    if not (parts.slack and visit.may_ask):
        raise Refusal("Ask needs a sign-in from Slack, and an app that may send direct messages.")
    return Asker(parts.config, parts.store, parts.site, parts.slack)


@pages.get("/incidents/<number:number>/ask")
def choose(number: int) -> str:
    asker, typed = _asker(), request.args.get("who", "").strip()[:_LONGEST_NAME]
    proposal = asker.propose(stored_incident(number))
    member = asker.member_for(typed) if typed else proposal.member
    name = member and asker.name_of(member)
    return render_template("ask.html", number=number, proposal=proposal, typed=typed, member=member, name=name)


@pages.post("/incidents/<number:number>/ask")
def send(number: int) -> Response:
    asker, incident, member = _asker(), stored_incident(number), request.form.get("member", "")
    if not member.isalnum():
        abort(400)
    is_owner = member == asker.propose(incident).account_owner
    asker.ask(incident, request.form.get("seq", ""), member, is_owner, visit.actor)
    return visit.done(
        "The question is sent. Its answer shows here and on the card.", url_for("incidents.show", number=number)
    )
