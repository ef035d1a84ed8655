"""The form in which an analyst edits, back-tests and proposes the rule for an expected activity."""

import logging
import sqlite3
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from foundation.errors import InputError
from slack_bot.client import Slack, SlackError
from slack_bot.handlers.approvals import Approvals
from slack_bot.handlers.roles import NO_LEADS
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.messages import Button, Field, Form, Message, Request
from triage.phrases import counted
from triage.records import Incident
from triage.store import Store
from triage.store.tuning import HASH_KEY
from triage.tuning.backtest import findings_warning, test_on_history
from triage.tuning.drill_cost import drill_costs
from triage.tuning.rule_drafts import IncidentDraft, as_yaml, draft_for
from triage.tuning.rule_edits import DAYS, Edited, Edits, edited_rule

log = logging.getLogger(__name__)
NAME, RETEST = "expected", "retest_rule"
_TITLE = "Expected activity"
_LONGEST_SCOPE, _LONGEST_LINE = 3000, 500


class Subject(NamedTuple):
    """What a form is about. The incident may grow while the form is open, but its draft stays as it was shown."""

    incident: int
    step_seq: int
    last_seq: int


class _Session(NamedTuple):
    request: Request
    subject: Subject
    draft: IncidentDraft
    edits: Edits


class RuleForm:
    def __init__(self, config: Config, store: Store, site: Site, slack: Slack) -> None:
        self._config, self._store, self._site, self._slack = config, store, site, slack
        self._approvals = Approvals(config, store, site)
        self._drilling = threading.Lock()

    def offer(self, request: Request, incident: Incident) -> None:
        """The click's trigger lasts three seconds, so the form opens first and the back-test is filled in later."""
        session = self._session(request, Subject(incident.id, incident.primary_step.seq, incident.last_seq))
        try:
            edited = self._edited(session)
        except ValueError as error:
            raise Refusal(f"Your verdict is saved, but no rule can be made of this: {error}.") from None
        warning = [findings_warning(session.draft.strong)] if session.draft.strong else []
        view = self._slack.open_form(request.trigger, self._form(session, edited, [*warning, "Back-testing…"]))
        self._show_back_test(view, session, edited)

    def retest(self, request: Request, subject: Subject) -> None:
        session = self._session(request, subject)
        try:
            edited = self._edited(session)
        except ValueError as error:
            self._slack.update_form(request.view, self._form(session, None, [f"{error}."]))
        else:
            self._show_back_test(request.view, session, edited)

    def submit(self, request: Request, subject: Subject, actor: Actor) -> Message | Form:
        if not self._config.slack.leads:
            raise Refusal(NO_LEADS)
        session = self._session(request, subject)
        try:
            edited = self._edited(session)
            if not session.edits.reason:
                raise ValueError("A rule needs a reason")
        except ValueError as error:
            return self._form(session, None, [f"Nothing was sent. {error}."])
        self._approvals.refuse_if_blocked(edited.rule)
        findings = [*self._notes(session, edited), *test_on_history(edited.rule, self._site, self._store).lines()]
        findings.append(self._drill_cost(edited))
        return self._approvals.propose(edited.rule.text, findings, subject.incident, actor)

    def _session(self, request: Request, subject: Subject) -> _Session:
        draft = draft_for(self._store, self._site, *subject)
        if draft is None:
            raise Refusal("Your verdict is saved, but no rule can be drafted. The alert is too old.")
        answers = {name: typed.strip() for name, typed in request.answers.items() if name in Edits._fields and typed}
        edits = Edits(**answers)
        edits = edits._replace(reason=edits.reason[:_LONGEST_LINE], schedule=edits.schedule[:_LONGEST_LINE])
        return _Session(request, subject, draft, edits)

    def _edited(self, session: _Session) -> Edited:
        return edited_rule(
            session.draft.drafted.match,
            session.edits,
            self._site.knowledge.enrich(session.draft.alert),
            owner=session.request.name,
            zone=self._config.zone.key,
            hash_key=HASH_KEY.read(self._store),
            now=time.time(),
            findings=session.draft.strong,
        )

    @staticmethod
    def _notes(session: _Session, edited: Edited) -> list[str]:
        """The draft's own notes no longer hold once the analyst has changed it."""
        return edited.notes or session.draft.drafted.notes

    def _show_back_test(self, view: str, session: _Session, edited: Edited) -> None:
        lines = test_on_history(edited.rule, self._site, self._store).lines()
        # The analyst may have closed the form meanwhile.
        with suppress(SlackError):
            self._slack.update_form(view, self._form(session, edited, [*lines, "Playing the drill…"]))
            self._slack.update_form(view, self._form(session, edited, [*lines, self._drill_cost(edited)]))

    def _drill_cost(self, edited: Edited) -> str:
        try:
            # Each drill works on a copy of the state, so several at once would fill the disk.
            with self._drilling:
                return drill_costs([edited.rule], self._config, self._store)[edited.rule.id]
        except (InputError, OSError, sqlite3.Error) as error:
            log.warning("The drill could not be played for a back-test. %s", error)
            return "Warning: the drill could not be played. The service's log says why."

    def _form(self, session: _Session, edited: Edited | None, findings: list[str]) -> Form:
        texts = ["\n".join(findings)]
        if edited:
            text = edited.rule.text
            further = ("except", text.exclude), ("schedule", text.schedule), ("findings", text.findings)
            limits = {key: value for key, value in further if value}
            texts = [as_yaml(text.match | limits), "\n".join([*self._notes(session, edited), *findings])]
        if not self._config.slack.leads:
            advice = "Your verdict is saved. No lead is configured to approve a rule in Slack. This would match:"
            return Form(NAME, _TITLE, texts=(advice, *texts))
        advice = "Your verdict is saved. To hide such alerts in future, propose this rule to a lead."
        subject = " ".join(map(str, session.subject))
        return Form(
            NAME,
            _TITLE,
            value=f"{session.request.channel} {subject}",
            texts=(advice, *texts),
            fields=self._fields(session),
            submit="Propose",
            buttons=(Button("Back-test again", RETEST, subject),),
        )

    def _fields(self, session: _Session) -> tuple[Field, ...]:
        edits, choices = session.edits, tuple((str(days), counted(days, "day")) for days in DAYS)
        scope = edits.scope or as_yaml(session.draft.drafted.match)
        return (
            Field("reason", "Why is it expected? Write no patient data.", edits.reason),
            Field("days", "Expires in", edits.days if edits.days in dict(choices) else Edits().days, choices),
            Field(
                "scope",
                "Scope",
                scope if len(scope) <= _LONGEST_SCOPE else "",
                kind="lines",
                optional=True,
                hint="Remove a line to widen the rule, or use * in a value. Left empty, the draft stays as it is.",
            ),
            Field(
                "schedule",
                "Schedule",
                edits.schedule,
                optional=True,
                hint=f"Such as: mon-fri 22:00-02:00. Times are in {self._config.zone.key}. Empty means always.",
            ),
        )
