"""Sends each receiver its events, in order. The service gives each a thread, so a dead one delays nothing else."""

import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from foundation.clocks import Pause, back_off
from foundation.history import DAY
from foundation.web import NotAccepted
from triage.config import Config, Secrets, Webhook
from triage.store import Store
from triage.store.webhooks import Owed, WebhookQueue
from triage.webhooks import pagerduty
from triage.webhooks.destination import Destination
from triage.webhooks.events import Event, label, tell_of_trouble

IDLE_S = 0.5
_LONGEST_WAIT_S = 600
# After this many failures in a row, health turns bad. After that many, the event itself may be at fault.
_UNHEALTHY_AFTER, _SUSPECT_AFTER = 3, 8
_OTHERS_TRIED = 10
# No event is dropped for its age. With so many owed, people are told.
_FAR_BEHIND = 1000


class Receiver:
    """One entry of `webhooks`, with its secrets."""

    def __init__(self, config: Config, hook: Webhook, secrets: Secrets) -> None:
        self.hook, self.label = hook, label(config, hook)
        self._destination = Destination(hook, secrets, f"webhooks[{config.webhooks.index(hook)}]", pagerduty.URL)
        self.missing, self._routing_key = self._destination.missing, secrets.named.get(hook.routing_key_env, "")

    def send(self, stored: str, now: float) -> None:
        """Raises `NotAccepted`."""
        event = msgspec.json.decode(stored, type=Event)
        paging = self.hook.format == "pagerduty"
        for body in pagerduty.requests_for(event, self._routing_key) if paging else [stored.encode()]:
            self._destination.send(event.id, body, now)


def receivers(config: Config, secrets: Secrets) -> list[Receiver]:
    return [Receiver(config, hook, secrets) for hook in config.webhooks]


class Sender:
    """Works off one receiver's events. Each is removed once accepted, so a crash can repeat one and lose none."""

    def __init__(self, receiver: Receiver, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._receiver, self._store, self._clock = receiver, store, clock
        self._queue, self._key = WebhookQueue(store), receiver.hook.key
        self._failures, self._cause, self._pause = 0, "", Pause()
        # Events that are finished with and still stored, because the disk is full.
        self._finished: list[int] = []
        # An event that was refused just before the receiver accepted another.
        self._suspect = 0
        self._behind = ""

    @property
    def problem(self) -> str:
        name = self._receiver.label
        if missing := self._receiver.missing:
            return f"The webhook {name} needs {' and '.join(missing)} in the environment or in `secrets_file`."
        failing = self._failures >= _UNHEALTHY_AFTER
        return f"The webhook {name} does not accept events: {self._cause}. They are kept." if failing else self._behind

    def step(self) -> float:
        """Send at most one event. Returns the seconds until another may be due. Trouble with the disk is raised."""
        self._remove_finished()
        self._note_backlog()
        if wait := self._pause.left(self._clock()):
            return wait
        owed = self._queue.oldest(self._key)
        if owed is None:
            return IDLE_S
        try:
            self._send(owed)
        except NotAccepted as error:
            self._failed(owed, error)
        else:
            self._failures = 0
        self._remove_finished()
        return 0

    def _note_backlog(self) -> None:
        behind = f"The webhook {self._receiver.label} is more than {_FAR_BEHIND:,} events behind."
        self._behind = behind if self._queue.holds_more_than(self._key, _FAR_BEHIND) else ""
        if self._behind:
            tell_of_trouble(self._store, f"{self._behind} They are kept.", f"backlog {self._key}", self._clock(), DAY)

    def _send(self, owed: Owed) -> None:
        self._receiver.send(owed.body, self._clock())
        self._finished.append(owed.id)

    def _remove_finished(self) -> None:
        while self._finished:
            self._queue.remove(self._finished[-1])
            self._finished.pop()

    def _failed(self, owed: Owed, error: NotAccepted) -> None:
        """An event is dropped only if it was refused both before and after another was accepted."""
        now = self._clock()
        self._failures, self._cause = self._failures + 1, str(error)
        refused = 400 <= error.status <= 500 and error.status not in (408, 429)
        if refused and self._suspect == owed.id:
            loss = f"The webhook {self._receiver.label} refuses an event of incident {owed.incident} ({error})."
            tell_of_trouble(self._store, f"{loss} It was dropped.", self._key, now)
            self._finished.append(owed.id)
            self._failures = 0
        elif refused and self._failures >= _SUSPECT_AFTER and self._accepts_another(owed):
            self._suspect = owed.id
        else:
            self._suspect = 0
            self._pause = Pause(now, min(error.wait, _LONGEST_WAIT_S) or back_off(self._failures))

    def _accepts_another(self, owed: Owed) -> bool:
        """Tries the first events of a few other incidents, so that each incident's events stay in order."""
        tried = [owed.incident]
        while len(tried) <= _OTHERS_TRIED and (other := self._queue.oldest(self._key, other_than=tried)):
            with suppress(NotAccepted):
                self._send(other)
                return True
            tried.append(other.incident)
        return False
