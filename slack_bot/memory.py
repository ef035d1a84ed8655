"""What a card remembers: how earlier incidents ended, and the story that this one is part of."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from triage.incidents.life_cycle import State, state_of
from triage.incidents.verdicts import active_verdicts, current, overall
from triage.messages import Link
from triage.phrases import VERDICT_NAMES, duration, minute, person
from triage.records import Incident
from triage.store import Store
from triage.store.incident_keys import Key, Role
from triage.store.marks import WARM_UP_SEQ
from triage.summaries.headline import deed_in, where
from triage.summaries.related import MOST_EARLIER, Chapter, Precedent, Related

ON_A_CARD = 5
_SHARED = {
    Role.DEDUP_KEY: "behaviour",
    Role.PATTERN: "kind of alert",
    Role.HOST: "host",
    Role.ADDRESS: "address",
    Role.ACCOUNT: "account",
    Role.ORIGIN: "origin",
    Role.TARGET: "destination",
}
_ENDINGS = {
    "threat": "confirmed as a threat",
    "false_alarm": "closed as a false alarm",
    "expected": "closed as expected activity",
}


class Recalled(NamedTuple):
    """Lines on earlier incidents, the lines of the story, and links to the cards that they name."""

    earlier: tuple[str, ...]
    story: tuple[str, ...]
    links: tuple[Link, ...]
    # The one line of `earlier` that bears on the verdict, if any: a confirmed threat, or a verdict on the very same.
    deciding: str


def card_url(store: Store, incident: int) -> str:
    """Where the incident's card is in Slack, or "" if it has none."""
    card = next((card for card in store.incidents.posted_cards(incident).values() if card.channel), None)
    return f"https://slack.com/archives/{card.channel}/p{card.ts.replace('.', '')}" if card else ""


def state_in_words(store: Store, incident: Incident, now: float) -> str:
    actions = store.actions.about(incident.id)
    if not actions and not store.outbox.has_opened(incident.id):
        if incident.last_seq <= WARM_UP_SEQ.read(store):
            return "read in the warm-up"
        if incident.listed:
            return "listed"
    state, rounds = state_of(incident, actions, now), active_verdicts(actions)
    if state is State.CLOSED:
        return VERDICT_NAMES[current(rounds[incident.round]).kind].lower()
    was_a_threat = any(current(verdicts).kind == "threat" for verdicts in rounds.values())
    return f"{state.value} threat" if was_a_threat and state in (State.CONFIRMED, State.RESOLVED) else state.value


class Memory:
    def __init__(self, store: Store, zone: tzinfo) -> None:
        self._store, self._zone, self._related = store, zone, Related(store)

    def recall(self, incident: Incident, now: float, most: int = ON_A_CARD) -> Recalled:
        chapters = self._related.story(incident)
        told = sorted(chapters, key=lambda each: (each.outline.verdict != "threat", each.outline.listed))[:most]
        in_the_story = {chapter.outline.id for chapter in told}
        # An incident without a verdict that is in the story needs no second line.
        precedents = [
            precedent
            for precedent in self._related.precedents(incident)
            if precedent.telling.verdict or precedent.telling.id not in in_the_story
        ]
        story = list(self._story(incident, told, now)) if told else []
        if len(chapters) > len(told):
            story.append(f"There are more. `/triage incident {incident.id}` shows them.")
        named = sorted(in_the_story | {precedent.telling.id for precedent in precedents})
        links = (Link(f"incident {number}", url) for number in named if (url := card_url(self._store, number)))
        earlier = dict(self._earlier(incident, precedents))
        deciding = (
            earlier[each.telling.id]
            for each in precedents
            if each.telling.id in earlier and each.telling.verdict
            if each.telling.verdict == "threat" or each.key.role is Role.DEDUP_KEY
        )
        return Recalled(tuple(earlier.values()), tuple(story), tuple(links), next(deciding, ""))

    def _earlier(self, incident: Incident, precedents: list[Precedent]) -> Iterator[tuple[int, str]]:
        by_incident: dict[int, list[Precedent]] = {}
        for precedent in precedents:
            # The same kind of alert, with other details, is worth a line only if the very same has not been seen.
            if precedent.key.role is not Role.PATTERN or all(
                each.key.role is not Role.DEDUP_KEY for each in precedents
            ):
                by_incident.setdefault(precedent.telling.id, []).append(precedent)
        for number, shared in by_incident.items():
            names = [self._named(incident, precedent.key) for precedent in shared]
            what = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            gap = incident.first - shared[0].telling.first
            when = f"{duration(gap)} earlier" if gap >= 1 else "at the same time"
            line = f"Incident {number}, {when}, had the same {what}. {self._ending(number)}"
            if (count := shared[0].incidents) > 1:
                line += f". There were {'at least ' if count >= MOST_EARLIER else ''}{count} such incidents"
            yield number, line

    def _named(self, incident: Incident, key: Key) -> str:
        if key.role is Role.HOST:
            name = incident.hosts.get(key.value, "") if incident.host_count > 1 else ""
        else:
            name = key.value if key.role in (Role.ACCOUNT, Role.ORIGIN) else ""
        return _SHARED[key.role] + (f" ({name})" if name else "")

    def _ending(self, number: int) -> str:
        rounds = active_verdicts(self._store.actions.about(number))
        if not rounds:
            return "It has no verdict"
        verdict = overall(rounds)
        return f"It was {_ENDINGS[verdict.kind]} by {person(verdict.name)}"

    def _story(self, incident: Incident, told: list[Chapter], now: float) -> Iterator[str]:
        lines = {(incident.first, incident.id): f"this incident, on {where(incident)}"}
        for outline, tie in told:
            if other := self._store.incidents.get(outline.id):
                what = deed_in(other.primary_step).on(where(other))
                tied_by = f"; linked by {_SHARED[tie.role]} {tie.value}" if tie.role is not Role.HOST else ""
                state = f"{state_in_words(self._store, other, now)}{tied_by}"
                lines[other.first, other.id] = f"incident {other.id}: {what} ({state})"
        for (first, _), line in sorted(lines.items()):
            yield f"{minute(first, self._zone)}, {line}"
