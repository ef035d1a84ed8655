"""A lead's word on what the site's history has made routine."""

from triage.incidents.actions import Refusal
from triage.store import Store


def reject_routine(store: Store, number: int, who: str, now: float, rejected: bool = True) -> None:
    """With `rejected` false, it takes a rejection back."""
    with store.transaction():
        if not store.tuning.set_rejected(number, rejected):
            raise Refusal(f"There is no routine {number}.")
        store.audit.record(who, f"routine {'rejected' if rejected else 'accepted'}", now, routine=number)
