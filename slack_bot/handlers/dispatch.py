"""Checks who sent each click, form and command from Slack, hands it to its handler, and sends the reply."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress

from slack_bot.blocks import form_errors, form_update, form_view, message_view
from slack_bot.client import Slack, SlackError
from slack_bot.handlers import ask, evidence, responses
from slack_bot.handlers.clicks import Handler, Tables, Tools, WrongAnswer, actor_of, incident_in
from slack_bot.handlers.home import Home
from slack_bot.handlers.incident_handlers import IncidentHandlers
from slack_bot.handlers.review_handlers import ReviewHandlers
from slack_bot.handlers.roles import Roles
from slack_bot.handlers.rule_handlers import RuleHandlers
from slack_bot.handlers.slash_commands import Commands
from slack_bot.listener import Steer
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Refusal
from triage.messages import Form, Item, Message, Request
from triage.phrases import person
from triage.store import Store

log = logging.getLogger(__name__)
# Slack also reports a click on a button that only opens a link.
_LINKS = ("link", "card_link")
# These buttons are answered once. Afterwards their row says what the answer was.
_ANSWERS = {"missed": "Missed threat", "harmless": "Harmless", "reject_routine": "Rejected"}
_TOO_LATE = "The answer to that form took too long, so Slack has closed it. Please try again."


class Handlers:
    def __init__(self, config: Config, store: Store, site: Site, slack: Slack, changed: Callable[[], None]) -> None:
        """`changed` wakes the delivery, after a request may have queued something for Slack."""
        self._config, self._store, self._slack, self._changed = config, store, slack, changed
        self._roles, self._commands = Roles(config.slack, slack), Commands(config, store, site)
        self._rules = RuleHandlers(config, store, site, slack)
        home, reviews = Home(store, slack, self._commands), ReviewHandlers(store)
        self._incidents = IncidentHandlers(config, store, self._roles, home)
        tools = Tools(config, store, site, slack, self._roles)
        self._tables: list[Tables] = [
            Tables(for_analysts={**home.handlers, **self._incidents.handlers, ("click", "expected"): self._expected}),
            Tables(for_analysts=reviews.for_analysts, for_leads=reviews.for_leads),
            Tables(for_analysts=self._rules.for_analysts, for_leads=self._rules.for_leads),
            *(feature.tables(tools) for feature in (evidence, responses, ask)),
        ]

    def handle(self, request: Request, steer: Steer = lambda _: False) -> None:
        """`steer` tells Slack what becomes of a submitted form."""
        if request.kind == "click" and request.action in _LINKS:
            return
        try:
            reply = self._shown(request, self._dispatch(request), steer)
        except WrongAnswer as wrong:
            reply = None if steer(form_errors(wrong.field_name, str(wrong))) else Message(str(wrong))
        except Refusal as refusal:
            reply = Message(str(refusal))
            self._audit_refusal(request, refusal)
        except SlackError as error:
            reply = Message(f"Slack did not show the form or view ({error.word}). Please try again.")
        except sqlite3.OperationalError as error:
            log.error("A request from Slack was not stored: %s", error)
            reply = Message("That was not saved: the service cannot write its state. Please try again later.")
        self._reset_menu(request)
        self._changed()
        try:
            if reply:
                self._reply(request, reply, steer)
        except SlackError as error:
            log.warning("A reply was not delivered. %s", error)

    def _reset_menu(self, request: Request) -> None:
        """Slack keeps a choice until the card is drawn again, and until then the same choice does nothing."""
        if request.menu_of:
            with suppress(OSError, sqlite3.OperationalError):
                self._store.outbox.queue_redraws([request.menu_of], time.time())

    def _shown(self, request: Request, answer: Message | Form | None, steer: Steer) -> Message | None:
        """Shows a form, and returns what is left to be said."""
        if not isinstance(answer, Form):
            return answer
        if request.kind == "form":
            return None if steer(form_update(form_view(answer))) else Message(_TOO_LATE)
        if request.surface == "form":
            self._slack.update_form(request.view, answer)
        else:
            self._slack.open_form(request.trigger, answer)
        return None

    def _reply(self, request: Request, reply: Message, steer: Steer) -> None:
        if request.kind == "home":
            self._slack.publish_home(request.user, Message("Incidents", (Item(reply.title),)))
        # A form that was opened from the Home tab belongs to no channel, so the reply takes its place.
        elif request.kind != "form" or request.channel or not steer(form_update(message_view(reply))):
            self._slack.reply(request, reply, self._config.slack.channel)

    def _admitted(self, request: Request) -> Handler | None:
        """Raises `Refusal` if the user lacks the role."""
        key, roles = (request.kind, request.action), self._roles
        for tables in self._tables:
            if key in tables.for_anyone:
                return tables.for_anyone[key]
            if key in tables.for_named:
                roles.check_named(request)
                return tables.for_named[key]
            if handler := tables.for_leads.get(key) or tables.for_analysts.get(key):
                roles.check(request, lead=key in tables.for_leads)
                return handler
        roles.check(request, lead=False)
        return self._commands.answer if request.kind == "command" else None

    def _dispatch(self, request: Request) -> Message | Form | None:
        handler = self._admitted(request)
        reply = handler(request) if handler else None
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
