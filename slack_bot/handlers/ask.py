"""Ask, from a card's menu: the choice of the person, the direct message, and its answer."""

import time
from contextlib import suppress

from slack_bot.asker import Asker
from slack_bot.client import SlackError
from slack_bot.handlers.clicks import Tables, Tools, WrongAnswer, actor_of, incident_in
from triage.messages import Field, Form, Request
from triage.responses import asking

_TITLE = "Ask the person"


def tables(tools: Tools) -> Tables:
    handlers = _Handlers(tools)
    return Tables(
        for_analysts={("click", "ask"): handlers.offer, ("form", "ask"): handlers.ask},
        for_anyone={("click", action): handlers.answer for action in asking.ANSWERS},
    )


class _Handlers:
    def __init__(self, tools: Tools) -> None:
        self._config, self._store, self._slack = tools.config, tools.store, tools.slack
        self._asker = Asker(tools.config, tools.store, tools.site, tools.slack)

    def offer(self, request: Request) -> None:
        incident = incident_in(request, self._store)
        # The form must open within three seconds of the click, and a look-up can take longer.
        view = self._slack.open_form(request.trigger, Form("ask", _TITLE, texts=("Looking for the person in Slack…",)))
        proposal = self._asker.propose(incident)
        field = Field("member", "Who is asked", proposal.member, kind="member", hint=proposal.hint)
        value = f"{request.channel} {incident.id} {proposal.seq} {proposal.account_owner}"
        self._slack.update_form(view, Form("ask", _TITLE, value, proposal.texts, (field,), submit="Ask"))

    def ask(self, request: Request) -> None:
        incident, member = incident_in(request, self._store), request.answers.get("member", "")
        seq, owner = [*request.value.split()[1:], "", ""][:2]
        if not member.isalnum():
            raise WrongAnswer("member", "Choose the person to ask.")
        self._asker.ask(incident, seq, member, member == owner, actor_of(request))

    def answer(self, request: Request) -> None:
        reply, actor = asking.ANSWERS[request.action], actor_of(request)
        question = asking.record_answer(self._config, self._store, request.value, reply, actor, time.time())
        # The answer is stored, and a second click would change nothing.
        with suppress(SlackError):
            self._slack.replace(request, asking.message_for(question))
