"""Finds the person to ask about an incident, and sends the direct message, for a card and the console alike."""

import logging
import time
from contextlib import suppress
from typing import NamedTuple

from slack_bot.client import Slack, SlackError
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.records import Incident
from triage.responses import asking
from triage.store import Store
from triage.store.questions import Question, Reply
from triage.summaries.findings import ranked_steps

log = logging.getLogger(__name__)
_OLDER_APP = ("missing_scope", "messages_tab_disabled")
_NEEDS_THE_MANIFEST = "The Slack app may not send direct messages yet. `wazuh-triage doctor` says what to add."


class Proposal(NamedTuple):
    """What the analyst sees before a question goes. Members are Slack ids, or empty."""

    # The number of the alert that the question is about.
    seq: int
    texts: tuple[str, ...]
    account_owner: str
    member: str
    hint: str


class Asker:
    def __init__(self, config: Config, store: Store, site: Site, slack: Slack) -> None:
        self._config, self._store, self._site, self._slack = config, store, site, slack

    def propose(self, incident: Incident) -> Proposal:
        account = asking.account_to_ask(incident)
        owner = self.member_for(account)
        texts = [f"They get this in a direct message:\n{asking.statement(incident, self._config.zone)}"]
        if owner:
            texts.append(f'The owner of {account} is asked "Was this you?", and anybody else "Did you expect this?"')
        else:
            unmatched = f"{account} matches nobody in Slack. " if account else ""
            texts.append(f'{unmatched}The question is "Did you expect this?"')
        asset, keeper = self._asset_and_its_owner(incident)
        hint = f"{asset} belongs to {keeper}." if keeper else ""
        return Proposal(ranked_steps(incident)[0].seq, tuple(texts), owner, owner or self.member_for(keeper), hint)

    def member_for(self, account: str) -> str:
        contact = asking.contact_of(account, self._config.ask)
        try:
            return self._slack.user_with_address(contact) if "@" in contact else contact
        except SlackError as error:
            log.warning("A mail address was not looked up. %s", error)
            return ""

    def name_of(self, member: str) -> str:
        with suppress(SlackError):
            return self._slack.name_of(member) or member
        return member

    def _asset_and_its_owner(self, incident: Incident) -> tuple[str, str]:
        decision = self._store.alerts.get(ranked_steps(incident)[0].seq)
        assets = self._site.knowledge.inventory.of_host(decision.alert.host) if decision else ()
        return next(((asset.name, asset.owner) for asset in assets if asset.owner), ("", ""))

    def ask(self, incident: Incident, seq: str, member: str, is_owner: bool, actor: Actor) -> None:
        """Raises `Refusal`. `seq` is that of the proposal that was shown. The same click asks only once."""
        if seq != str(ranked_steps(incident)[0].seq):
            raise Refusal(f"Incident {incident.id} has changed, so nobody was asked. Please look at its card again.")
        now = time.time()
        question = Question(
            id=actor.click,
            incident=incident.id,
            member=member,
            member_name=self.name_of(member),
            user=actor.user,
            name=actor.name,
            is_owner=is_owner,
            statement=asking.statement(incident, self._config.zone),
            time=now,
            changed=now,
        )
        if not asking.record_question(self._store, question, actor):
            return
        try:
            self._slack.post_direct(member, asking.message_for(question))
        except SlackError as error:
            asking.record_reply(self._config, self._store, question, Reply.UNDELIVERED, time.time())
            cause = _NEEDS_THE_MANIFEST if error.word in _OLDER_APP else f"Slack did not take it ({error.word})."
            raise Refusal(f"The question was not delivered. {cause}") from None
