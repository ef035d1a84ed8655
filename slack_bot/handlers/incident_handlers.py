"""The buttons of a card, and the forms that they open."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import structs

from foundation.history import DAY, HOUR
from slack_bot.handlers.clicks import HandlerTable, WrongAnswer, actor_of, incident_in, numbers_in
from slack_bot.handlers.home import Home
from slack_bot.handlers.roles import Roles
from slack_bot.memory import state_in_words
from triage.config import Config
from triage.incidents.actions import Refusal, Seen, act_on_incident, routes_of
from triage.incidents.on_call import on_call
from triage.messages import Field, Form, Message, Request
from triage.phrases import one_line
from triage.records import Priority
from triage.store import Store
from triage.store.queue import Queue

_LONGEST_NOTE, _LONGEST_SNOOZE_DAYS, _MORNING = 500, 30, 8
_SNOOZES = {"1": "1 hour", "4": "4 hours", "morning": f"Until {_MORNING:02}:00", "24": "1 day", "72": "3 days"}
_FORMS = {
    "note": Form("note", "Add a note", fields=(Field("note", "Note for the card. Write no patient data."),)),
    "assign": Form("assign", "Assign", fields=(Field("owner", "Who takes it on?", kind="member"),), submit="Assign"),
    "snooze": Form(
        "snooze",
        "Snooze",
        texts=("The incident comes back with a reminder at that time, or sooner if it has news.",),
        fields=(
            Field("length", "For how long?", "4", tuple(_SNOOZES.items())),
            Field("until", "Or until this time", kind="time", optional=True),
        ),
        submit="Snooze",
    ),
    "resolve": Form(
        "resolve",
        "Resolve",
        texts=("If this was a threat, its hosts and sources are no longer forwarded in full.",),
        fields=(Field("note", "What was found and done? Write no patient data."),),
        submit="Resolve",
    ),
}


class IncidentHandlers:
    def __init__(self, config: Config, store: Store, roles: Roles, home: Home) -> None:
        self._config, self._store, self._roles, self._home = config, store, roles, home
        texts: dict[str, Callable[[Request], str]] = {
            "note": _note,
            "resolve": _note,
            "assign": self._new_owner,
            "snooze": self._end_of_snooze,
        }
        self.handlers: HandlerTable = {
            **{("click", kind): self._click for kind in ("threat", "false_alarm", "take", "release", "undo")},
            **{("click", kind): self._open_form for kind in _FORMS},
            **{
                ("form", kind): lambda request: self._submit(request, texts[request.action](request)) for kind in _FORMS
            },
            ("click", "open"): self._open,
        }

    def record(self, request: Request, text: str = "") -> None:
        _, number, last_seq = numbers_in(request, 3)
        act_on_incident(
            self._store,
            incident_in(request, self._store),
            request.action,
            actor_of(request),
            time.time(),
            text=text,
            seen=Seen(number, last_seq),
            on_call=on_call(self._config),
        )

    def _click(self, request: Request) -> Message | None:
        self.record(request)
        return self._confirm(request, request.surface)

    def _open_form(self, request: Request) -> Form:
        """The form carries where it was opened, since its submission does not say."""
        value = f"{request.channel} {request.value} {request.surface}"
        return structs.replace(_FORMS[request.action], value=value)

    def _submit(self, request: Request, text: str) -> Message | None:
        self.record(request, text)
        return self._confirm(request, request.value.rpartition(" ")[2])

    def _confirm(self, request: Request, surface: str) -> Message | None:
        """A card is drawn again by itself. A list that only this user sees is not."""
        if surface not in ("home", "ephemeral"):
            return None
        incident = incident_in(request, self._store)
        news = f"Saved. Incident {incident.id}: {state_in_words(self._store, incident, time.time())}."
        if surface == "ephemeral":
            return Message(news)
        self._home.show_queue(request.user, news)
        return None

    def _open(self, request: Request) -> None:
        incident, now = incident_in(request, self._store), time.time()
        with self._store.transaction():
            Queue(self._store).admit(incident.id)
            self._store.outbox.queue_cards(
                [(incident.id, route, Priority.AT_ONCE) for route in routes_of(incident)], now
            )
            self._store.audit.record(str(actor_of(request)), "open", now, incident=incident.id)

    def _new_owner(self, request: Request) -> str:
        owner = request.answers.get("owner", "")
        if not owner.isalnum():
            raise WrongAnswer("owner", "Choose the person who takes the incident on.")
        try:
            if self._config.slack.analysts:
                self._roles.check(structs.replace(request, user=owner), lead=False)
        except Refusal:
            raise WrongAnswer("owner", "That person is not in `slack.analysts`.") from None
        return owner

    def _end_of_snooze(self, request: Request) -> str:
        now, until, length = time.time(), request.answers.get("until", ""), request.answers.get("length", "")
        if until.isdecimal():
            end = float(until)
        elif length == "morning":
            local = datetime.fromtimestamp(now, self._config.zone)
            morning = local.replace(hour=_MORNING, minute=0, second=0, microsecond=0)
            end = (morning if morning > local else morning + timedelta(days=1)).timestamp()
        else:
            end = now + int(length) * HOUR if length in _SNOOZES else 0
        if not now < end <= now + _LONGEST_SNOOZE_DAYS * DAY:
            raise WrongAnswer("until", f"A snooze must end in the future, and within {_LONGEST_SNOOZE_DAYS} days.")
        return str(round(end))


def _note(request: Request) -> str:
    if not (note := one_line(request.answers.get("note", ""))[:_LONGEST_NOTE]):
        raise WrongAnswer("note", "The note is empty.")
    return note
