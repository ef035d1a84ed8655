"""An incident as an analyst sees it."""

import time
from collections.abc import Callable, Iterator

from slack_bot.card_details import CardDetails, note_line, notes_among
from slack_bot.memory import ON_A_CARD, Memory
from triage.config import Config
from triage.engine.site import Site
from triage.incidents.life_cycle import State, Status, status_of
from triage.incidents.on_call import on_call
from triage.incidents.verdicts import active_verdicts, current, is_disputed
from triage.messages import Button, Call, Card
from triage.phrases import VERDICT_NAMES, counted, duration, minute, person, shortened, some
from triage.records import Action, Incident, Step, Strength
from triage.responses.cards import additions
from triage.store import Store
from triage.store.queue import Queue
from triage.summaries.buttons import answers, details_button
from triage.summaries.deeds import Deed, by_way_of
from triage.summaries.evidence import evidence
from triage.summaries.findings import findings_in, next_step
from triage.summaries.headline import deed_in, different_steps, title
from triage.summaries.reasoning import why_odd

LATE_S = 900
# A card names this many things that were done, and this many hosts. Its thread has the others.
_MOST_DEEDS, _MOST_HOSTS, _LONGEST_DEED, _FEW_ALERTS = 3, 5, 70, 20


def shown_on_card(incident: Incident) -> Callable[[int], bool]:
    """Says by an alert's `seq` whether the card itself tells of that alert, so that it needs no notice."""
    steps = different_steps(incident)
    if len(_named(steps)) == len(steps) and incident.host_count <= _MOST_HOSTS and incident.count <= _FEW_ALERTS:
        return lambda seq: seq <= incident.last_seq
    return {step.seq for step in _named(steps)}.__contains__


def _named(steps: list[Step]) -> list[Step]:
    """The step of the headline, and the gravest others that called for a person and that say something."""
    serious = (step for step in steps[1:] if findings_in(step)[0].weight >= Strength.SERIOUS)
    return [steps[0], *(step for step in serious if not (deed := deed_in(step)).vague or deed.program)][:_MOST_DEEDS]


def _extent(incident: Incident, steps: list[Step]) -> Iterator[tuple[str, str]]:
    first, *others = _named(steps)
    if deeds := _further_deeds(deed_in(first), [deed_in(step) for step in others]):
        rest = len(steps) - 1 - len(others)
        yield "Also", "; ".join(deeds) + (f"; {rest} more in the thread" if rest else "")
    if incident.host_count > 1:
        yield "Hosts", some(list(dict.fromkeys(incident.hosts.values())), incident.host_count, _MOST_HOSTS)


def _further_deeds(first: Deed, others: list[Deed]) -> list[str]:
    """Each once, with all the programs that it was done by. The headline's own is not spelt out again."""
    programs: dict[str, list[str]] = {}
    for deed in others:
        who = "" if deed.who == first.who else deed.who
        is_a_repeat = not who and deed.gist == first.gist
        if deed.via or not is_a_repeat:
            said = "the same" if is_a_repeat else shortened(f"{who} {deed.gist}", _LONGEST_DEED)
            programs.setdefault(said, []).append(deed.via)
    return [said + by_way_of(names) for said, names in programs.items()]


class Cards:
    def __init__(self, config: Config, store: Store, site: Site, clock: Callable[[], float] = time.time) -> None:
        self._config, self._store, self._site, self._clock = config, store, site, clock
        self._zone = config.zone
        self._memory, self._details = Memory(store, self._zone), CardDetails(config, store, site)

    def draw(
        self, incident: Incident, posted: float | None = None, most_related: int = ON_A_CARD, whole: bool = False
    ) -> Card:
        """With `whole`, its details have every action and note rather than the latest."""
        steps, now = different_steps(incident), self._clock()
        actions = self._store.actions.about(incident.id)
        status = status_of(incident.round, actions, now)
        recalled = self._memory.recall(incident, now, most_related)
        added = additions(self._config, self._store, self._site, incident, now)
        said, notes = title(incident), notes_among(actions)
        buttons, menu = answers(incident, status, has_verdict=bool(active_verdicts(actions)))
        all_notes = [Button(f"All {len(notes)} notes", "notes", str(incident.id))] if len(notes) > 1 else []
        return Card(
            incident=incident.id,
            title=said,
            urgent=incident.is_urgent,
            summary=" · ".join(self._summary(incident, steps[0], status)),
            calls=tuple(self._calls(incident, status)),
            evidence=tuple(evidence(steps[0].shown, said)),
            reasons=(*why_odd(self._store, incident, steps[0], said), *filter(None, [recalled.deciding])),
            extent=tuple(_extent(incident, steps)),
            next_step=next_step(incident, self._site.knowledge.kinds) if status.state.is_open else "",
            note=note_line(notes[-1]) if notes else "",
            status=(*self._warnings(incident, posted), *self._progress(incident, actions, status), *added.status),
            buttons=buttons,
            menu=(*added.menu, *menu, *all_notes, details_button(incident.id)),
            details=self._details.draw(incident, steps[0], actions, recalled, added.thread, whole),
        )

    def _summary(self, incident: Incident, step: Step, status: Status) -> Iterator[str]:
        yield minute(step.shown.time, self._zone)
        if core := [name for name, is_core in incident.assets.items() if is_core]:
            yield f"core asset {some(core, most=2)}"
        elif incident.assets:
            yield some(list(incident.assets), most=2)
        if incident.count > 1:
            span = incident.last - incident.first
            yield counted(incident.count, "alert") + (f" in {duration(span)}" if span >= 1 else "")
        if status.state is not State.NEW:
            yield "confirmed threat" if status.state is State.CONFIRMED else status.state.value
        yield f"Incident {incident.id}"

    def _calls(self, incident: Incident, status: Status) -> Iterator[Call]:
        if status.state is State.CONFIRMED or (status.state.is_open and incident.is_urgent):
            yield Call("On call", on_call(self._config))
        if status.state.is_open and status.ownership and status.ownership.kind == "assign":
            yield Call("Assigned to", (status.owner,))

    def _warnings(self, incident: Incident, posted: float | None) -> Iterator[str]:
        if posted and posted - incident.first > LATE_S:
            yield f"Late: posted {duration(posted - incident.first)} after the first alert"
        for rule in incident.lapsed_rules[:2]:
            yield f"The rule {rule} would have suppressed this, but it has expired"

    def _progress(self, incident: Incident, actions: list[Action], status: Status) -> Iterator[str]:
        if (ownership := status.ownership) and ownership.kind == "assign":
            yield f"Assigned to {person(Queue(self._store).name_of(status.owner))} {self._by(ownership)}"
        elif ownership:
            yield f"Taken {self._by(ownership)}"
        if status.cause and status.snoozed_until:
            yield f"Snoozed until {minute(status.snoozed_until, self._zone)}, by {person(status.cause.name)}"
        if status.cause and status.state is State.CONFIRMED and status.cause.round != max(active_verdicts(actions)):
            yield f"An earlier part was a threat, {self._by(status.cause)}"
        for number, verdicts in list(active_verdicts(actions).items())[-1:]:
            verdict = current(verdicts)
            line = f"{VERDICT_NAMES[verdict.kind]}, {self._by(verdict)}"
            if is_disputed(verdicts):
                line += f". Disputed by {some([person(other.name) for other in verdicts if other.kind != 'threat'])}"
            if number != incident.round and status.state is not State.RESOLVED:
                line = f"Open again. Before the latest news: {line}"
            elif later := incident.count - verdict.count:
                line += f". {counted(later, 'alert')} since"
            yield line
        for resolution in [action for action in actions if action.kind == "resolve"][-1:]:
            earlier = "" if status.state is State.RESOLVED else "Open again. "
            yield f"{earlier}Resolved {self._by(resolution)}"

    def _by(self, action: Action) -> str:
        return f"by {person(action.name)}, {minute(action.time, self._zone)}"
