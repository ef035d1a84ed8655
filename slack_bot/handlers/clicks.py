"""What every handler needs to read from a click, a form or a command."""

from collections.abc import Callable

from triage.incidents.actions import Actor, Refusal
from triage.messages import Message, Request
from triage.records import Incident
from triage.store import Store

# A handler may return a reply, which only the asking user sees. A table finds it by a request's kind and action.
Handler = Callable[[Request], Message | None]
HandlerTable = dict[tuple[str, str], Handler]


def actor_of(request: Request) -> Actor:
    return Actor(request.user, request.name, request.id)


def numbers_in(request: Request, count: int = 1) -> list[int]:
    parts = request.value.split()[:count]
    if len(parts) < count or not all(part.isascii() and part.isdigit() and len(part) < 18 for part in parts):
        raise Refusal("This button is not one of ours.")
    return list(map(int, parts))


def incident_in(request: Request, store: Store) -> Incident:
    incident = store.incidents.get(numbers_in(request)[0])
    if incident is None:
        raise Refusal("This incident is no longer stored.")
    return incident
