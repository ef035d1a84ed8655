"""Checks who sent each click, form and command from Slack, hands it to its handler, and sends the reply."""

import logging
import sqlite3
import time
from collections.abc import Callable

from slack_bot.client import Slack, SlackError
from slack_bot.handlers.clicks import HandlerTable, actor_of, incident_in
from slack_bot.handlers.home import Home
from slack_bot.handlers.incident_handlers import IncidentHandlers
from slack_bot.handlers.review_handlers import ReviewHandlers
from slack_bot.handlers.roles import Roles
from slack_bot.handlers.rule_handlers import RuleHandlers
from slack_bot.handlers.slash_commands import Commands
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Refusal
from triage.messages import Item, Message, Request
from triage.phrases import person
from triage.store import Store

log = logging.getLogger(__name__)
# Slack also reports a click on a button that only opens a link.
_LINKS = ("link", "card_link")
# These buttons are answered once. Afterwards their row says what the answer was.
_ANSWERS = {"missed": "Missed threat", "harmless": "Harmless", "reject_routine": "Rejected"}


class Handlers:
    def __init__(self, config: Config, store: Store, site: Site, slack: Slack, changed: Callable[[], None]) -> None:
        """`changed` wakes the delivery, after a request may have queued something for Slack."""
        self._config, self._store, self._slack, self._changed = config, store, slack, changed
        self._roles, self._commands = Roles(config.slack, slack), Commands(config, store, site)
        self._rules = RuleHandlers(config, store, site, slack)
        home, reviews = Home(store, slack, self._commands), ReviewHandlers(store)
        self._incidents = IncidentHandlers(config, store, slack, self._roles, home)
        self._for_analysts: HandlerTable = {
            **home.handlers,
            **self._incidents.handlers,
            **reviews.for_analysts,
            ("click", "expected"): self._expected,
            **self._rules.for_analysts,
        }
        self._for_leads: HandlerTable = {**reviews.for_leads, **self._rules.for_leads}

    def handle(self, request: Request) -> None:
        if request.kind == "click" and request.action in _LINKS:
            return
        try:
            reply = self._dispatch(request)
        except Refusal as refusal:
            reply = Message(str(refusal))
            self._audit_refusal(request, refusal)
        except SlackError as error:
            reply = Message(f"Slack did not show the form or view ({error.word}). Please try again.")
        except sqlite3.OperationalError as error:
            log.error("A request from Slack was not stored: %s", error)
            reply = Message("That was not saved: the service cannot write its state. Please try again later.")
        self._changed()
        try:
            if reply and request.kind == "home":
                self._slack.publish_home(request.user, Message("Incidents", (Item(reply.title),)))
            elif reply:
                self._slack.reply(request, reply, self._config.slack.channel)
        except SlackError as error:
            log.warning("A reply was not delivered. %s", error)

    def _dispatch(self, request: Request) -> Message | None:
        key = request.kind, request.action
        self._roles.check(request, lead=key in self._for_leads)
        handler = self._for_leads.get(key) or self._for_analysts.get(key)
        if handler is None:
            return self._commands.answer(request) if request.kind == "command" else None
        reply = handler(request)
        if request.kind == "click" and request.action in _ANSWERS:
            try:
                self._slack.remove_buttons(request, f"{_ANSWERS[request.action]}, by {person(request.name)}")
            except SlackError as error:  # The answer is saved, and a second click would change nothing.
                log.warning("The buttons of an answered message were not removed. %s", error)
        return reply

    def _audit_refusal(self, request: Request, refusal: Refusal) -> None:
        """A look at the Home tab is no attempt at anything. What follows /triage is free text, and stays out."""
        if request.kind != "home":
            attempt = "command" if request.kind == "command" else request.action[:40]
            who = str(actor_of(request))
            self._store.audit.record(who, "refused", time.time(), attempt=attempt, team=request.team, why=str(refusal))

    def _expected(self, request: Request) -> None:
        self._incidents.record(request)
        self._changed()
        self._rules.offer_rule(request, incident_in(request, self._store))
