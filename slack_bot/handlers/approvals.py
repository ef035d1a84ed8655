"""From "Expected activity" to a rule: an analyst proposes it and a lead approves it."""

import time
from enum import Enum

import msgspec

from rules.suppression import RuleText, SiteRule
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.messages import Button, Item, Message
from triage.store import Store
from triage.store.tuning import HASH_KEY
from triage.tuning.backtest import threat_warning
from triage.tuning.rule_drafts import as_yaml


class Answer(Enum):
    """What a lead can do with a draft, as the states before and after. Each name is the id of a button."""

    approve = "proposed", "approved"
    decline = "proposed", "declined"
    revoke = "approved", "revoked"


class AlreadyAnswered(Refusal):
    pass


def approval_buttons(draft: int) -> tuple[Button, ...]:
    return Button("Approve", "approve", str(draft), "primary"), Button("Decline", "decline", str(draft))


class Approvals:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._leads, self._store, self._site = config.slack.leads, store, site

    def refuse_if_blocked(self, rule: SiteRule) -> None:
        if threats := self._site.threats_hidden_by(rule, self._store):
            raise Refusal(threat_warning(threats))

    def propose(self, rule: RuleText, findings: list[str], incident: int, actor: Actor) -> Message:
        """Posts the rule for the leads, with `findings` from its back-test."""
        store, now = self._store, time.time()
        with store.transaction():
            if any(_scope(waiting.rule) == _scope(rule) for waiting in store.tuning.waiting_drafts()):
                return Message("The same rule is already waiting for a lead.")
            draft = store.tuning.propose(rule, actor.name, now)
            items = Item(as_yaml(draft.rule)), Item("\n".join(findings), approval_buttons(draft.id))
            title = f"{actor.name} proposes the rule {draft.rule.id}, from incident {incident}"
            store.outbox.queue_message(Message(title, items, self._leads), now)
            store.audit.record(str(actor), "rule proposed", now, rule=msgspec.to_builtins(draft.rule))
        return Message("Proposed. Nothing is hidden until a lead approves it.")

    def settle(self, number: int, answer: Answer, actor: Actor) -> str:
        """Returns a sentence on what was done."""
        store, now, (old, new) = self._store, time.time(), answer.value
        if (draft := store.tuning.draft(number)) is None:
            raise Refusal("There is no such rule.")
        if answer is Answer.approve and draft.state == old:
            # A threat may have been confirmed since the proposal.
            self.refuse_if_blocked(draft.compiled(HASH_KEY.read(store)))
        with store.transaction():
            if not store.tuning.move(number, old, new, now):
                settled = store.tuning.draft(number) or draft
                raise AlreadyAnswered(f"The rule {draft.rule.id} is already {settled.state}.")
            store.audit.record(str(actor), f"rule {new}", now, rule=msgspec.to_builtins(draft.rule))
            until = f" It is in force until {draft.rule.expires}." if answer is Answer.approve else ""
            done = f"{actor.name} {new} the rule {draft.rule.id}.{until}"
            store.outbox.queue_message(Message(done), now)
        return done


def _scope(rule: RuleText) -> tuple[object, ...]:
    return rule.match, rule.exclude, rule.schedule
