"""The buttons on suppressed alerts and on new routines, in the digest and in search results."""

import time

from slack_bot.handlers.clicks import HandlerTable, actor_of, numbers_in
from triage.incidents.actions import Origin, Refusal, act_on_alert
from triage.messages import Button, Item, Message, Request
from triage.store import Store
from triage.summaries.buttons import sample_buttons
from triage.tuning.routines import reject_routine

_KINDS = {"missed": "threat", "harmless": "false_alarm", "unreview": "undo"}
_SAVED = {
    "threat": "Marked as a missed threat. It gets a card, and its host and source are forwarded for a day.",
    "false_alarm": "Marked as harmless.",
}


class ReviewHandlers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.for_analysts: HandlerTable = {("click", action): self._review for action in _KINDS}
        self.for_leads: HandlerTable = {("click", "reject_routine"): self._reject_routine}

    def _review(self, request: Request) -> Message:
        decision = self._store.alerts.get(numbers_in(request)[0])
        if decision is None:
            raise Refusal("This alert is no longer stored.")
        kind = _KINDS[request.action]
        origin = Origin.SAMPLE if request.value.split()[-1] == Origin.SAMPLE else Origin.SEARCH
        act_on_alert(self._store, decision, kind, actor_of(request), time.time(), origin)
        if kind != "undo":
            return Message("Saved", (Item(_SAVED[kind], (Button("Undo", "unreview", request.value),)),))
        # The sample has lost its buttons in the digest.
        again = (Item("You can answer it again.", sample_buttons(decision.seq)),) if origin is Origin.SAMPLE else ()
        return Message("Your verdict is withdrawn.", again)

    def _reject_routine(self, request: Request) -> Message:
        number = numbers_in(request)[0]
        reject_routine(self._store, number, str(actor_of(request)), time.time())
        return Message(f"It no longer counts as routine. To take this back: wazuh-triage routine accept {number}")
