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


class Message(Struct, frozen=True, omit_defaults=True):
    title: str
    items: tuple[Item, ...] = ()
    # Ids of members and user groups to call.
    mentions: tuple[str, ...] = ()


class Link(Struct, frozen=True):
    """The label is drawn as markup, so it holds our own words only."""

    label: str
    url: str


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
    incident: int
    title: str
    summary: str
    fields: tuple[tuple[str, str], ...]
    reasons: tuple[str, ...]
    steps: tuple[str, ...]
    next_step: str
    status: tuple[str, ...]
    buttons: tuple[Button, ...]
    # A second row of buttons.
    more_buttons: tuple[Button, ...] = ()
    # Goes before the title in a phone's notification, which shows nothing else of the card.
    urgency: str = ""
    calls: tuple[Call, ...] = ()
    # The name of the time zone that the steps are in.
    zone: str = "UTC"
    # What earlier incidents came to, the incidents that form one story with this one, and links to their cards.
    memory: tuple[str, ...] = ()
    story: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    # What analysts typed. Their links stay usable.
    notes: tuple[str, ...] = ()

    @property
    def lists(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """The headings and lines below the fields, without those that are empty."""
        lists = {
            "Why": self.reasons,
            "Seen before": self.memory,
            f"Steps ({self.zone})": self.steps,
            "Related incidents, in order": self.story,
        }
        return tuple((heading, lines) for heading, lines in lists.items() if lines)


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
