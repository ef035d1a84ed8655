"""What every handler needs to read from a click, a form or a command."""

from collections.abc import Callable
from dataclasses import dataclass, field

from slack_bot.client import Slack
from slack_bot.handlers.roles import Roles
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.messages import Form, Message, Request
from triage.records import Incident
from triage.store import Store

# A handler may return a reply, which only the asking user sees, or a form, which opens or takes the place of the form
# that the request came from. A table finds the handler by a request's kind and action.
Handler = Callable[[Request], Message | Form | None]
HandlerTable = dict[tuple[str, str], Handler]


@dataclass(frozen=True)
class Tools:
    """What handlers work with."""

    config: Config
    store: Store
    site: Site
    slack: Slack
    roles: Roles


@dataclass(frozen=True)
class Tables:
    """Handlers, by who may use them."""

    # The handler itself must check who is asking.
    for_anyone: HandlerTable = field(default_factory=dict)
    for_analysts: HandlerTable = field(default_factory=dict)
    # For those who are named in `slack.analysts` or `slack.leads`. Being in the channel is not enough.
    for_named: HandlerTable = field(default_factory=dict)
    for_leads: HandlerTable = field(default_factory=dict)


class WrongAnswer(Refusal):
    """The form stays open, and shows the message under that field."""

    def __init__(self, field_name: str, message: str) -> None:
        super().__init__(message)
        self.field_name = field_name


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
