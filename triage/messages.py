"""What the application says to Slack, and what comes back. All text here is plain, and none of it is trusted."""

from typing import Any, Literal

from msgspec import Struct

# Slack refuses blocks beyond a total size that it does not state. This is well below any reported refusal.
MAX_SIZE = 8000


class Button(Struct, frozen=True, omit_defaults=True):
    label: str
    action: str
    value: str = ""
    style: Literal["", "primary", "danger"] = ""
    url: str = ""


class Item(Struct, frozen=True, omit_defaults=True):
    text: str
    buttons: tuple[Button, ...] = ()
    heading: bool = False
    # An analyst typed the text, so its links stay usable. Never set this for text that comes from an alert.
    typed: bool = False


class Link(Struct, frozen=True):
    """The label is drawn as markup, so it holds our own words only."""

    label: str
    url: str


class Message(Struct, frozen=True, omit_defaults=True):
    title: str
    items: tuple[Item, ...] = ()
    # Ids of members and user groups to call.
    mentions: tuple[str, ...] = ()
    # To the cards of the incidents that it names.
    links: tuple[Link, ...] = ()


class Call(Struct, frozen=True):
    """Members and user groups to mention, after a label in our own words."""

    label: str
    members: tuple[str, ...]


class Additions(Struct, frozen=True):
    """What another part of the product adds to an incident's card."""

    # Entries of the card's menu. Choosing one arrives as a click on that button. Values hold up to 100 characters.
    menu: tuple[Button, ...] = ()
    # Short lines on the card, on what has been done.
    status: tuple[str, ...] = ()
    # Lines among the details in its thread.
    thread: tuple[str, ...] = ()


class Card(Struct, frozen=True):
    """Enough to decide on a phone whether to get up. Everything else is in `details`."""

    incident: int
    # Who did what, and where. A phone's notification shows nothing else of the card.
    title: str
    summary: str
    # Why it is odd, and where else it has been seen.
    reasons: tuple[str, ...]
    urgent: bool = False
    calls: tuple[Call, ...] = ()
    # Lines from the alert itself, such as its command.
    evidence: tuple[str, ...] = ()
    # What else was done in the incident, and on which hosts. Each line has a label in our own words.
    extent: tuple[tuple[str, str], ...] = ()
    next_step: str = ""
    # What an analyst typed last. Its links stay usable.
    note: str = ""
    status: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()
    menu: tuple[Button, ...] = ()
    # The first reply in its thread.
    details: Message = Message("")

    @property
    def lines(self) -> tuple[str, ...]:
        """Those below the headline, for where there is no formatting."""
        labelled = (*self.extent, *([("Next", self.next_step)] if self.next_step else []))
        return self.summary, *self.evidence, *self.reasons, *(f"{label}: {line}" for label, line in labelled)

    @property
    def headline(self) -> str:
        return f"URGENT: {self.title}" if self.urgent else self.title


class Field(Struct, frozen=True):
    name: str
    label: str
    value: str = ""
    # With choices, as values and labels, it is a menu.
    choices: tuple[tuple[str, str], ...] = ()
    # A `member` is answered with a Slack id, and a `time` with seconds since 1970.
    kind: Literal["line", "lines", "member", "time"] = "line"
    optional: bool = False
    hint: str = ""


class Form(Struct, frozen=True):
    name: str
    title: str
    # Comes back with the submission.
    value: str = ""
    texts: tuple[str, ...] = ()
    fields: tuple[Field, ...] = ()
    submit: str = "Save"
    # Drawn below the fields. A click on one comes with the answers so far.
    buttons: tuple[Button, ...] = ()


class Request(Struct, frozen=True):
    """A click, a submitted form, a command or a visit to the Home tab.

    `action` is the button's action, the form's name or the command's first word.
    """

    kind: Literal["click", "form", "command", "home"]
    action: str
    value: str
    user: str
    name: str
    team: str
    channel: str
    # The same for a repeated delivery.
    id: str
    trigger: str = ""
    # Where a reply that only this user sees can be sent, also in a channel that the bot is not in.
    reply_url: str = ""
    answers: dict[str, str] = {}
    # Where the clicked button is. Only its user sees an `ephemeral` message.
    surface: Literal["message", "ephemeral", "home", "form"] = "message"
    # The id of the form or Home tab that the request came from.
    view: str = ""
    # The clicked message, and its blocks as Slack sent them back. Slack leaves them out for an ephemeral message.
    message_ts: str = ""
    blocks: tuple[dict[str, Any], ...] = ()
    # If the click was a choice in a card's menu, the card's incident.
    menu_of: int = 0
