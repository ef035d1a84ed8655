"""Tells the person who sent a response or a question when nothing has been heard of it in time."""

from triage.config import Config
from triage.incidents.actions import routes_of
from triage.incidents.own_responses import advance
from triage.messages import Item, Message
from triage.records import Priority
from triage.responses.asking import record_reply
from triage.responses.deadlines import as_it_stands
from triage.responses.wording import account_of
from triage.store import Store
from triage.store.orders import Order, Orders
from triage.store.questions import Questions, Reply


def follow_up(config: Config, store: Store, now: float) -> None:
    for order in Orders(store).under_way():
        if (overdue := as_it_stands(order, now)) != order:
            with store.transaction():
                if advance(store, order, (order.stage,), overdue.stage, now, overdue.cause) == overdue:
                    _tell(config, store, overdue, now)
    questions = Questions(store)
    for question in questions.awaited():
        if now > question.time + config.ask.wait_minutes * 60:
            with store.transaction():
                if questions.get(question.id) == question:
                    record_reply(config, store, question, Reply.SILENCE, now)


def _tell(config: Config, store: Store, order: Order, now: float) -> None:
    """They may believe that the host is contained. Slack tells nobody of an edit to the card."""
    if order.user and (incident := store.incidents.get(order.incident)):
        title = f"A response to incident {incident.id} may not be in force"
        notice = Message(title, (Item(account_of(order, config.zone)),), (order.user,))
        for route in routes_of(incident):
            store.outbox.queue_notice(incident.id, route, Priority.AT_ONCE, notice, now)
