"""A response from a card's menu: the choice of its target, the confirmation, and the result."""

from contextlib import suppress

from slack_bot.client import SlackError
from slack_bot.handlers.clicks import Tables, Tools, actor_of, incident_in
from triage.config import load_secrets
from triage.incidents.actions import Refusal
from triage.messages import Button, Field, Form, Request
from triage.records import Incident
from triage.responses.plans import NEEDS_A_LEAD, Plan
from triage.responses.sending import Responder
from triage.responses.wording import account_of

_TITLE = "Respond"
_GONE = "That response no longer fits this incident."
# The most options that Slack takes in a menu.
_MOST_CHOICES = 100


def tables(tools: Tools) -> Tables:
    if not tools.config.responses:
        return Tables()
    handlers = _Handlers(tools)
    return Tables(
        for_named={
            ("click", "respond"): handlers.offer,
            ("form", "response_target"): handlers.choose,
            ("click", "send_response"): handlers.send,
        }
    )


class _Handlers:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._responder = Responder(tools.config, tools.store, tools.site, load_secrets(tools.config))

    def offer(self, request: Request) -> Form:
        incident, name = self._incident(request)
        plans = [plan for plan in self._responder.offers(incident) if plan.response.name.strip() == name]
        if len(plans) <= 1:
            return self._confirmation(request, incident, plans)
        choices = tuple((plan.token, plan.label) for plan in plans[:_MOST_CHOICES])
        field = Field("plan", "What should it act on?", plans[0].token, choices)
        return Form("response_target", _TITLE, f"{request.channel} {incident.id}", fields=(field,), submit="Next")

    def choose(self, request: Request) -> Form:
        incident, _ = self._incident(request)
        plans = [plan for plan in self._responder.offers(incident) if plan.token == request.answers.get("plan")]
        return self._confirmation(request, incident, plans)

    def _confirmation(self, request: Request, incident: Incident, plans: list[Plan]) -> Form:
        if not plans:
            raise Refusal(_GONE)
        plan = plans[0]
        if plan.refusal or (plan.needs_lead and not self._tools.roles.is_lead(request.user)):
            raise Refusal(plan.refusal or NEEDS_A_LEAD)
        send = Button(
            "Send again" if plan.earlier else "Send", "send_response", f"{incident.id} {plan.token}", "danger"
        )
        return Form("response", _TITLE, f"{request.channel} {incident.id}", (plan.label, *plan.lines), buttons=(send,))

    def send(self, request: Request) -> Form:
        tools, (incident, token) = self._tools, self._incident(request)
        is_lead = tools.roles.is_lead(request.user)
        with suppress(SlackError):
            tools.slack.update_form(request.view, _saying("It is being sent. The card will say what became of it."))
        try:
            order = self._responder.send(incident, token, actor_of(request), is_lead)
        except Refusal as refusal:
            return _saying(str(refusal))
        return _saying(account_of(order, tools.config.zone))

    def _incident(self, request: Request) -> tuple[Incident, str]:
        """The value starts with the incident's number. The rest of it is returned too."""
        return incident_in(request, self._tools.store), request.value.partition(" ")[2].strip()


def _saying(text: str) -> Form:
    return Form("response", _TITLE, texts=(text,))
