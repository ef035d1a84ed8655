"""One alert, whole, with the decision on it."""

import json

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from triage.console.pages.incidents import why
from triage.console.visit import visit
from triage.incidents.actions import Origin, Refusal, act_on_alert
from triage.incidents.verdicts import active_verdicts
from triage.store.missed_threats import MissedThreats
from triage.store.raw_alerts import CUT
from wazuh_integration.alert import leaves

pages = Blueprint("alerts", __name__)
_GONE = "This alert is not stored, or no longer."
_DONE = {
    "threat": "Marked as a missed threat. The service opens an incident for it.",
    "undo": "Your verdict is withdrawn.",
}


@pages.get("/alerts/<number:seq>")
def show(seq: int) -> str:
    store, (decision,) = visit.parts.store, visit.whole([seq]) or abort(404, _GONE)
    fields = {name: value for name, value in decision.alert.fields.items() if name != CUT}
    return render_template(
        "alert.html",
        decision=decision,
        why=why(seq),
        incident=decision.incident or MissedThreats(store).incident_of(seq),
        verdicts=[each for given in active_verdicts(store.actions.about(None, seq)).values() for each in given],
        fields=list(leaves(fields))[::-1],
        as_json=json.dumps(fields, indent=2, ensure_ascii=False),
        is_cut=CUT in decision.alert.fields,
    )


@pages.post("/alerts/<number:seq>")
def act(seq: int) -> Response:
    decision, kind = visit.parts.store.alerts.get(seq) or abort(404, _GONE), request.form.get("kind", "")
    if kind not in _DONE:
        abort(400)
    if decision.forwarded:
        raise Refusal(f"This alert was not hidden. Give your verdict on incident {decision.incident}.")
    actor = visit.actor._replace(click=f"console {visit.actor.click} {kind}")
    act_on_alert(visit.parts.store, decision, kind, actor, visit.now, Origin.SEARCH)
    return visit.done(_DONE[kind], url_for(".show", seq=seq))
