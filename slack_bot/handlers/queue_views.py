"""Lists of incidents: the queue, an analyst's own, the handover, and those of one host or account."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from foundation.history import DAY, HOUR
from slack_bot.card_details import note_line, notes_among
from slack_bot.memory import state_in_words
from triage.config import Config
from triage.incidents.life_cycle import State, Status, status_of
from triage.incidents.queue import OpenIncident, open_incidents
from triage.messages import Button, Item, Message
from triage.phrases import counted, duration, minute, one_line, person, some
from triage.records import Incident
from triage.store import Store
from triage.store.incident_keys import IncidentKeys
from triage.store.queue import Queue
from triage.summaries.buttons import details_button, seen_value
from triage.summaries.headline import headline

PAGE = 10
SHIFT_S = 12 * HOUR
_IN_A_HANDOVER = 4
_TO_TAKE = (State.NEW, State.CONFIRMED)


def page_buttons(view: str, page: int, has_more: bool) -> tuple[Button, ...]:
    """`view` is what would follow /triage. Pages count from 0."""
    return (
        *([Button("Previous", "previous_page", f"{page - 1} {view}")] if page else []),
        *([Button("Next", "next_page", f"{page + 1} {view}")] if has_more else []),
    )


def counts(queue: Sequence[OpenIncident]) -> str:
    states = Counter(each.status.state for each in queue)
    urgent = sum(each.is_urgent and each.status.state is State.NEW for each in queue)
    parts = (
        counted(states[State.CONFIRMED], "confirmed threat"),
        f"{states[State.NEW]:,} new" + (f" ({urgent:,} urgent)" if urgent else ""),
        f"{states[State.TAKEN]:,} taken",
        f"{states[State.SNOOZED]:,} snoozed",
    )
    return ", ".join(part for part in parts if not part.startswith("0 "))


def finished_this_shift(store: Store, now: float) -> list[int]:
    return Queue(store).finished_since(now - SHIFT_S)


class QueueViews:
    """The views at one moment. Slack gets a page at a time; with `paged` off, for the shell, nothing is left out."""

    def __init__(self, config: Config, store: Store, now: float, paged: bool = True) -> None:
        self._store, self._zone, self._now, self._paged = store, config.zone, now, paged
        self._name_of = lru_cache(maxsize=None)(Queue(store).name_of)

    def open(self, page: int = 0) -> Message:
        queue = open_incidents(self._store, self._now)
        title = f"{counted(len(queue), 'open incident')}: {counts(queue)}" if queue else "No incident is open."
        return Message(title, self._page([each.id for each in queue], "open", page))

    def owned_by(self, user: str, page: int = 0) -> Message:
        """`user` is a Slack id or name."""
        queue = open_incidents(self._store, self._now, user)
        owns = f"owns {counted(len(queue), 'open incident')}: {counts(queue)}" if queue else "owns no open incident."
        who = person(self._name_of(user))
        return Message(f"{who} {owns}", self._page([each.id for each in queue], "mine", page))

    def of_host(self, host: str, page: int = 0) -> Message:
        return self._of("host", host, IncidentKeys(self._store).of_host(host), page)

    def of_account(self, account: str, page: int = 0) -> Message:
        return self._of("account", account, IncidentKeys(self._store).of_account(account), page)

    def handover(self) -> Message:
        """What the next shift must know: what is open and with whom, and what the last shift finished."""
        queue = open_incidents(self._store, self._now)
        title = f"Handover at {minute(self._now, self._zone)}: {counts(queue) or 'no incident is open'}"
        headings = {
            State.CONFIRMED: "Confirmed threats that are not resolved",
            State.NEW: "Unanswered",
            State.TAKEN: "Being worked on",
            State.SNOOZED: "Snoozed",
        }
        items: list[Item] = []
        for state, heading in headings.items():
            if group := [each for each in queue if each.status.state is state]:
                items += self._handed_over(heading, group)
        return Message(title, (*items, Item(self._finished())))

    def _handed_over(self, heading: str, group: list[OpenIncident]) -> Iterator[Item]:
        shown = group[:_IN_A_HANDOVER] if self._paged else group
        yield Item(f"{heading} ({len(group):,})", heading=True)
        for incident in filter(None, (self._store.incidents.get(each.id) for each in shown)):
            yield Item(self._line(incident)[0], (details_button(incident.id),))
            yield from (
                Item(note_line(n), typed=True) for n in notes_among(self._store.actions.about(incident.id))[-1:]
            )
        if rest := group[len(shown) :]:
            oldest = duration(self._now - min(each.first for each in rest))
            numbers = some([str(each.id) for each in rest], most=10)
            yield Item(f"Also {numbers}. The oldest of these began {oldest} ago. `/triage open` lists them all.")

    def _finished(self) -> str:
        by_ending: dict[str, list[str]] = {}
        for incident in filter(None, map(self._store.incidents.get, finished_this_shift(self._store, self._now))):
            by_ending.setdefault(state_in_words(self._store, incident, self._now), []).append(str(incident.id))
        lines = [f"• {ending.capitalize()}: {some(numbers, most=10)}" for ending, numbers in by_ending.items()]
        shift = f"in the last {duration(SHIFT_S)}"
        return "\n".join([f"Incidents finished {shift}", *lines]) if lines else f"No incident was finished {shift}."

    def _of(self, kind: str, name: str, numbers: list[int], page: int) -> Message:
        if not numbers:
            return Message(f"No incident has that {kind}. `/triage search` also finds suppressed alerts.")
        title = f"{counted(len(numbers), 'incident')} with the {kind} {name}, the latest first"
        return Message(title, self._page(numbers, f"{kind} {name}", page))

    def _page(self, numbers: Sequence[int], view: str, page: int) -> tuple[Item, ...]:
        if not self._paged or len(numbers) <= PAGE:
            return self._items(numbers)
        # The list may have shrunk since the button was drawn.
        page = min(page, (len(numbers) - 1) // PAGE)
        start, end = page * PAGE, min((page + 1) * PAGE, len(numbers))
        position = Item(f"{start + 1:,} to {end:,} of {len(numbers):,}", page_buttons(view, page, end < len(numbers)))
        return *self._items(numbers[start:end]), position

    def _items(self, numbers: Sequence[int]) -> tuple[Item, ...]:
        items = []
        for incident in filter(None, map(self._store.incidents.get, numbers)):
            text, status = self._line(incident)
            take = (
                (Button("Take", "take", seen_value(incident)),) if status.state in _TO_TAKE and not status.owner else ()
            )
            items.append(Item(text, (*take, details_button(incident.id))))
        return tuple(items)

    def _line(self, incident: Incident) -> tuple[str, Status]:
        status = status_of(incident.round, self._store.actions.about(incident.id), self._now)
        state = state_in_words(self._store, incident, self._now).capitalize()
        if status.snoozed_until:
            state += f" until {minute(status.snoozed_until, self._zone)}"
        core = [name for name, is_core in incident.assets.items() if is_core]
        facts = (
            "URGENT" if incident.is_urgent and status.state.is_open else "",
            state,
            f"owner {person(self._name_of(status.owner))}" if status.owner else "",
            f"core asset {some(core, most=2)}" if core else "",
            self._age(incident),
        )
        return f"{headline(incident)}\n{one_line(' · '.join(filter(None, facts)))}", status

    def _age(self, incident: Incident) -> str:
        age = self._now - incident.first
        if 0 <= age < 60:
            return "just now"
        return f"{duration(age)} ago" if 0 <= age < 2 * DAY else minute(incident.first, self._zone)
