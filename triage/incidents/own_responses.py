"""Follows a response that we sent: records each stage, and recognises Wazuh's alerts about it."""

from collections.abc import Container

from triage.store import Store
from triage.store.orders import Order, Orders, Stage
from wazuh_integration.alert import Alert
from wazuh_integration.fields import section, text

# Wazuh's own rules for the line that a script logs when it is called. They have level 3.
_STOCK_RULES = frozenset(map(str, range(651, 658)))
_REPORTED = {"add": Stage.STARTED, "delete": Stage.UNDONE}
_MAY_START = (Stage.SENDING, Stage.SENT, Stage.IN_DOUBT, Stage.NOT_HEARD_OF)


def advance(store: Store, order: Order, before: Container[Stage], stage: Stage, now: float, cause: str = "") -> Order:
    """Moves the order on, unless another thread or process has moved it out of `before`. Returns it as it stands."""
    orders = Orders(store)
    with store.transaction():
        order = orders.get(order.id) or order
        if order.stage not in before:
            return order
        order = orders.change(order, stage=stage, changed=now, cause=cause)
        if stage is not Stage.SENDING:
            detail = {"incident": order.incident, "request": order.id} | ({"cause": cause} if cause else {})
            store.audit.record("wazuh-triage", f"response {stage.value}", now, **detail)
            store.outbox.queue_redraws([order.incident], now)
    return order


def is_own_response(store: Store, alert: Alert, now: float) -> bool:
    """Whether the alert only reports the start or the end of one of our responses. That stage is then recorded.

    An intruder on the agent can read a response's id in its log, and can write to that log. So the alert must come
    from that agent, name our value and be one of Wazuh's own rules, and each response excuses one start and one end.
    """
    data = alert.fields.get("data")
    if type(data) is not dict or "parameters" not in data:
        return False
    echo, command, orders = section(section(data, "parameters"), "alert"), text(data, "command"), Orders(store)
    if command not in _REPORTED or not orders.get(text(echo, "id")):
        return False
    with store.transaction():
        order = orders.get(text(echo, "id"))
        if order is None or not _fits(order, alert, command) or section(echo, "data") != order.alert_data:
            return False
        if command not in order.reports:
            order = orders.change(order, reports=order.reports | {command: alert.identity})
            advance(store, order, (*_MAY_START, Stage.STARTED), _REPORTED[command], now)
    # A batch that is decided again, after a crash, gets the same answer.
    return order.reports[command] == alert.identity and alert.rule.id in _STOCK_RULES


def _fits(order: Order, alert: Alert, command: str) -> bool:
    has_left = order.stage not in (Stage.CONFIRMED, Stage.FAILED, Stage.ACCEPTED)
    from_its_agent = text(section(alert.fields, "agent"), "id") == order.agent
    return has_left and from_its_agent and (command == "add" or order.seconds > 0)
