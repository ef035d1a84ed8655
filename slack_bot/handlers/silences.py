"""Maintenance silences: a lead hides the alerts of one host or asset for a while. Strong findings still notify."""

import time

from triage.config import Config
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.messages import Button, Item, Message
from triage.phrases import counted, minute
from triage.store import Store
from triage.store.rule_history import RuleHistory
from triage.store.silences import Silence, Silences
from triage.tuning.silence_requests import USAGE, requested_silence

END = "end_silence"
_MOST_LISTED = 20
_STILL_NOTIFY = "Tampering, known attack tools, indicators and alerts of level 12 or more still notify."


def silence_lines(store: Store, config: Config, now: float) -> dict[int, str]:
    """A line for each silence that has not ended, by its number."""
    hits = store.tuning.hits()
    return {
        silence.id: f"{silence.name}: {_span(silence, config, now)}, by {silence.author}; {silence.reason}; "
        f"{counted(hits.get(silence.name, (0, 0))[0], 'alert')} hidden"
        for silence in Silences(store).not_ended(now)
    }


def _span(silence: Silence, config: Config, now: float) -> str:
    start = f" from {minute(silence.starts, config.zone)}" if silence.starts > now else ""
    return f"{silence.subject}{start} until {minute(silence.ends, config.zone)}"


def _end_button(number: int) -> tuple[Button, ...]:
    return (Button("End now", END, str(number)),)


class Maintenance:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._config, self._store, self._site = config, store, site
        self._silences = Silences(store)

    def start(self, typed: str, actor: Actor) -> Message:
        config, store, now = self._config, self._store, time.time()
        hosts, inventory = list(RuleHistory(store).hosts().values()), self._site.knowledge.inventory
        try:
            asked = requested_silence(typed, actor.name, inventory, hosts, config.zone, now)
        except ValueError as error:
            return Message(f"Nothing was silenced. {error}.")
        span = _span(asked, config, now)
        with store.transaction():
            # Slack may deliver one command twice.
            if any(_span(other, config, now) == span for other in self._silences.not_ended(now)):
                return Message(f"There already is a silence of {span}.")
            silence = self._silences.add(asked)
            self._record(actor, "silence started", silence, now)
            details = Item(f"Reason: {silence.reason}\n{_STILL_NOTIFY}", _end_button(silence.id))
            store.outbox.queue_message(Message(f"{actor.name} silenced {span}", (details,)), now)
        unknown = " No alert has come from a host of that name, so check its spelling." if "host" in asked.match else ""
        return Message(f"Silenced {span}. {_STILL_NOTIFY}{unknown}")

    def end(self, number: int, actor: Actor) -> str | None:
        """Returns a sentence on what was done, or None if the silence had ended before."""
        now = time.time()
        with self._store.transaction():
            if (silence := self._silences.get(number)) is None:
                raise Refusal("There is no such silence.")
            if not self._silences.end(number, now):
                return None
            self._record(actor, "silence ended", silence._replace(ends=now), now)
            done = f"{actor.name} ended the silence of {silence.subject}."
            self._store.outbox.queue_message(Message(done), now)
        return done

    def listing(self) -> Message:
        lines = silence_lines(self._store, self._config, time.time())
        if not lines:
            return Message("Nothing is silenced", (Item(f"A lead can silence a host or asset. {USAGE}."),))
        rest = ". `wazuh-triage rules list` shows them all" if len(lines) > _MOST_LISTED else ""
        items = [Item(line, _end_button(number)) for number, line in lines.items()]
        return Message(f"{counted(len(items), 'silence')}{rest}", tuple(items[:_MOST_LISTED]))

    def _record(self, actor: Actor, what: str, silence: Silence, now: float) -> None:
        # The reason is free text that may name a patient, and the audit log is handed to outsiders.
        times = {"starts": round(silence.starts), "ends": round(silence.ends)}
        self._store.audit.record(str(actor), what, now, silence=silence.name, match=silence.match, **times)
