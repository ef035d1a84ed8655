"""The incidents that still need somebody, in the order in which to work on them."""

from typing import NamedTuple

from triage.incidents.life_cycle import State, Status, status_of
from triage.records import Priority
from triage.store import Store
from triage.store.queue import Queue

_ORDER = {State.CONFIRMED: 0, State.NEW: 1, State.TAKEN: 2, State.SNOOZED: 3}
_UNTOUCHED = Status(State.NEW)


class OpenIncident(NamedTuple):
    id: int
    status: Status
    priority: int
    first: float
    last: float

    @property
    def is_urgent(self) -> bool:
        return self.priority >= Priority.URGENT


def open_incidents(store: Store, now: float, owner: str | None = None) -> list[OpenIncident]:
    """Confirmed threats, then new, taken and snoozed incidents. Within each, the most urgent and then the newest.

    With `owner`, a Slack id or name, only that person's incidents.
    """
    found = []
    for row in Queue(store).unfinished():
        status = status_of(row.round, store.actions.about(row.id), now) if row.opened else _UNTOUCHED
        if status.state.is_open:
            found.append(OpenIncident(row.id, status, row.priority, row.first, row.last))
    if owner:
        owners = {each.status.owner for each in found} - {""}
        same = {user for user in owners if owner in (user, Queue(store).name_of(user))}
        found = [each for each in found if each.status.owner in same]
    return sorted(found, key=lambda each: (_ORDER[each.status.state], -each.priority, -each.id))
