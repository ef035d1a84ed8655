"""Ask, from a card's menu: the choice of the person, the direct message, and its answer."""

import logging
import time
from contextlib import suppress

from slack_bot.client import SlackError
from slack_bot.handlers.clicks import Tables, Tools, WrongAnswer, actor_of, incident_in
from triage.incidents.actions import Refusal
from triage.messages import Field, Form, Request
from triage.records import Incident
from triage.responses import asking
from triage.store.questions import Question, Reply
from triage.summaries.findings import ranked_steps

log = logging.getLogger(__name__)
_TITLE = "Ask the person"
_OLDER_APP = ("missing_scope", "messages_tab_disabled")
_NEEDS_THE_MANIFEST = "The Slack app may not send direct messages yet. `wazuh-triage doctor` says what to add."


def tables(tools: Tools) -> Tables:
    handlers = _Handlers(tools)
    return Tables(
        for_analysts={("click", "ask"): handlers.offer, ("form", "ask"): handlers.ask},
        for_anyone={("click", action): handlers.answer for action in asking.ANSWERS},
    )


class _Handlers:
    def __init__(self, tools: Tools) -> None:
        self._config, self._store, self._site, self._slack = tools.config, tools.store, tools.site, tools.slack

    def offer(self, request: Request) -> None:
        incident = incident_in(request, self._store)
        # The form must open within three seconds of the click, and a look-up can take longer.
        view = self._slack.open_form(request.trigger, Form("ask", _TITLE, texts=("Looking for the person in Slack…",)))
        account = asking.account_to_ask(incident)
        owner = self._member_for(account)
        texts = [f"They get this in a direct message:\n{asking.statement(incident, self._config.zone)}"]
        if owner:
            texts.append(f'The owner of {account} is asked "Was this you?", and anybody else "Did you expect this?"')
        else:
            unmatched = f"{account} matches nobody in Slack. " if account else ""
            texts.append(f'{unmatched}The question is "Did you expect this?"')
        asset, keeper = self._asset_and_its_owner(incident)
        hint = f"{asset} belongs to {keeper}." if keeper else ""
        field = Field("member", "Who is asked", owner or self._member_for(keeper), kind="member", hint=hint)
        value = f"{request.channel} {incident.id} {ranked_steps(incident)[0].seq} {owner}"
        self._slack.update_form(view, Form("ask", _TITLE, value, tuple(texts), (field,), submit="Ask"))

    def _member_for(self, account: str) -> str:
        contact = asking.contact_of(account, self._config.ask)
        try:
            return self._slack.user_with_address(contact) if "@" in contact else contact
        except SlackError as error:
            log.warning("A mail address was not looked up. %s", error)
            return ""

    def _asset_and_its_owner(self, incident: Incident) -> tuple[str, str]:
        decision = self._store.alerts.get(ranked_steps(incident)[0].seq)
        assets = self._site.knowledge.inventory.of_host(decision.alert.host) if decision else ()
        return next(((asset.name, asset.owner) for asset in assets if asset.owner), ("", ""))

    def ask(self, request: Request) -> None:
        incident, member, now = incident_in(request, self._store), request.answers.get("member", ""), time.time()
        step, owner = [*request.value.split()[1:], "", ""][:2]
        if not member.isalnum():
            raise WrongAnswer("member", "Choose the person to ask.")
        if step != str(ranked_steps(incident)[0].seq):
            raise Refusal(f"Incident {incident.id} has changed, so nobody was asked. Please look at its card again.")
        question = Question(
            id=request.id,
            incident=incident.id,
            member=member,
            member_name=self._name_of(member),
            user=request.user,
            name=request.name,
            is_owner=member == owner,
            statement=asking.statement(incident, self._config.zone),
            time=now,
            changed=now,
        )
        if not asking.record_question(self._store, question, actor_of(request)):
            return
        try:
            self._slack.post_direct(member, asking.message_for(question))
        except SlackError as error:
            asking.record_reply(self._config, self._store, question, Reply.UNDELIVERED, time.time())
            cause = _NEEDS_THE_MANIFEST if error.word in _OLDER_APP else f"Slack did not take it ({error.word})."
            raise Refusal(f"The question was not delivered. {cause}") from None

    def _name_of(self, member: str) -> str:
        with suppress(SlackError):
            return self._slack.name_of(member) or member
        return member

    def answer(self, request: Request) -> None:
        reply, actor = asking.ANSWERS[request.action], actor_of(request)
        question = asking.record_answer(self._config, self._store, request.value, reply, actor, time.time())
        # The answer is stored, and a second click would change nothing.
        with suppress(SlackError):
            self._slack.replace(request, asking.message_for(question))
