"""Answers the clicks, forms and commands that concern site rules and maintenance silences."""

import logging

from slack_bot.client import Slack, SlackError
from slack_bot.handlers import rule_form, silences
from slack_bot.handlers.approvals import AlreadyAnswered, Answer, Approvals
from slack_bot.handlers.clicks import HandlerTable, actor_of, numbers_in
from triage.config import Config
from triage.engine.site import Site
from triage.messages import Form, Message, Request
from triage.store import Store

log = logging.getLogger(__name__)


class RuleHandlers:
    """The handlers are listed by the kind and action of a request. The caller checks the user's role."""

    def __init__(self, config: Config, store: Store, site: Site, slack: Slack) -> None:
        self._slack = slack
        self._approvals = Approvals(config, store, site)
        self._form = rule_form.RuleForm(config, store, site, slack)
        self._maintenance = silences.Maintenance(config, store, site)
        self.offer_rule = self._form.offer
        self.for_analysts: HandlerTable = {
            ("click", rule_form.RETEST): self._retest,
            ("form", rule_form.NAME): self._propose,
            ("command", "silences"): lambda _: self._maintenance.listing(),
        }
        self.for_leads: HandlerTable = {
            **{("click", answer.name): self._answer for answer in Answer},
            ("command", "silence"): self._silence,
            ("click", silences.END): self._end_silence,
        }

    def _retest(self, request: Request) -> None:
        self._form.retest(request, rule_form.Subject(*numbers_in(request, 3)))

    def _propose(self, request: Request) -> Message | Form:
        return self._form.submit(request, rule_form.Subject(*numbers_in(request, 3)), actor_of(request))

    def _answer(self, request: Request) -> Message | None:
        try:
            done = self._approvals.settle(numbers_in(request)[0], Answer[request.action], actor_of(request))
        except AlreadyAnswered as refusal:
            # It may have been answered in `/triage rules`, which leaves this message its buttons.
            self._take_buttons(request, str(refusal))
            raise
        return self._take_buttons(request, done)

    def _silence(self, request: Request) -> Message:
        return (
            self._maintenance.start(request.value, actor_of(request)) if request.value else self._maintenance.listing()
        )

    def _end_silence(self, request: Request) -> Message | None:
        done = self._maintenance.end(numbers_in(request)[0], actor_of(request))
        return self._take_buttons(request, done or "This silence has already ended.")

    def _take_buttons(self, request: Request, note: str) -> Message | None:
        """Puts the note in place of the clicked buttons. Where that cannot be done, returns it as a reply."""
        try:
            if self._slack.remove_buttons(request, note):
                return None
            if request.surface == "ephemeral":
                self._slack.replace(request, Message(note))
                return None
        except SlackError as error:
            log.warning("An answered message keeps its buttons. %s", error)
        return Message(note)
