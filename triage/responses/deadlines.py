"""What becomes of a response that nothing more is heard of. None is ever sent again, or later, by itself."""

from msgspec import structs

from triage.store.orders import Order, Stage

# A response leaves within this time of its confirmation, or not at all.
SEND_WITHIN_S = 60
NOT_IN_TIME = "wazuh-triage was stopped or held up before it could send it"
# For each stage that should pass: how long it may last, what it then turns into, and why.
_OVERDUE = {
    Stage.CONFIRMED: (SEND_WITHIN_S, Stage.FAILED, NOT_IN_TIME),
    Stage.SENDING: (60, Stage.IN_DOUBT, "wazuh-triage was stopped while it was sending it"),
    Stage.SENT: (120, Stage.NOT_HEARD_OF, ""),
}


def as_it_stands(order: Order, now: float) -> Order:
    """The service stores this in due course. Whoever shows an order need not wait for that."""
    if order.stage in _OVERDUE:
        seconds, stage, cause = _OVERDUE[order.stage]
        if now > order.changed + seconds:
            return structs.replace(order, stage=stage, changed=now, cause=cause)
    return order
