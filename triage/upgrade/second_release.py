"""Converts the history of release 0.2.0. Its baseline, holds and verdicts mean today what they did then."""

from collections.abc import Callable
from typing import Any

import msgspec

from foundation.history import History
from model.features import WIDTH, from_second_format
from triage.incidents.receipts import Receipt, same_alert
from triage.store import Store
from triage.store.upgrade import SecondRelease


def convert_history(store: Store, now: float, still_working: Callable[[], None]) -> None:
    stored = SecondRelease(store)
    store.history.merge(now)
    history = History(store.load_history)
    receipts = history.table("receipt", Receipt)
    told = stored.told_incidents()
    for key, link in stored.history("incident link"):
        still_working()
        kind, _, rest = key.partition(" ")
        # A link was an incident, whether it is loose, and whether its alert had called for a person.
        if kind == "habit" and link[2:3] == [True] and link[0] in told:
            dedup_key, _, subject = rest.partition(" ")
            receipt = receipts[same_alert(dedup_key, subject)]
            receipt.incident, receipt.told = link[0], True
            receipt.seq, receipt.last = told[link[0]]
    store.save_history(history.drain(), now)
    store.save_history([_window(key, record) for key, record in stored.history("latest steps")], now)
    stored.forget_history("watch", "weak signs")


def _window(key: str, record: list[Any]) -> tuple[str, str, bytes]:
    (steps,) = record
    return (
        "latest steps",
        key,
        msgspec.msgpack.encode([from_second_format(steps) if len(steps) % (WIDTH + 1) else steps]),
    )
