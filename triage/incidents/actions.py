"""Records what an analyst did. The action, its samples, its audit entry and the card's redraw share a transaction."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from msgspec import structs

from triage.incidents.labels import sample_of, samples_under
from triage.incidents.life_cycle import State, Status, owner_named_by, snooze_end, status_of
from triage.incidents.verdicts import active_verdicts, overall
from triage.messages import Item, Message
from triage.phrases import moment, person
from triage.reasons import Reason
from triage.records import VERDICTS, Action, Decision, Incident, Priority, Sample, Scope, Step
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.missed_threats import MissedThreats
from triage.store.queue import Progress, Queue

_MOST_KEYS = 500


class Refusal(Exception):
    """The message is for the user who asked."""


class Actor(NamedTuple):
    user: str
    name: str
    # The same for a repeated delivery of one click.
    click: str

    def __str__(self) -> str:
        return f"{self.name} ({self.user})" if self.user else self.name


class Seen(NamedTuple):
    """The round and the last alert on the card that was clicked."""

    round: int
    last_seq: int


class Origin(str, Enum):
    """How an analyst came to judge a suppressed alert. Only the digest's samples go into the miss rate."""

    SAMPLE = "sample"
    SEARCH = "search"


def act_on_incident(
    store: Store,
    incident: Incident,
    kind: str,
    actor: Actor,
    now: float,
    text: str = "",
    seen: Seen | None = None,
    on_call: Sequence[str] = (),
    for_all_until: float = 0,
) -> None:
    """`text` is a note, the new owner of an `assign`, or the end of a `snooze`. `on_call` hears of a new threat.

    Until `for_all_until`, a harmless verdict also covers the same alerts on other hosts, but no strong finding there.
    """
    if seen is None or seen.round == incident.round:
        seen = Seen(incident.round, incident.last_seq)
    action = Action(
        incident=incident.id,
        alert=None,
        kind=kind,
        user=actor.user,
        name=actor.name,
        time=now,
        alert_time=_alert_time(store, incident, now),
        round=seen.round,
        last_seq=seen.last_seq,
        count=incident.count,
        text=text,
        click=actor.click,
        scope=_scope(store, incident, kind, seen.last_seq, for_all_until),
    )
    samples = samples_under(store, incident, seen.last_seq) if kind in VERDICTS else []
    with store.transaction():
        # The pipeline may have added news since the incident was read.
        incident = store.incidents.get(incident.id) or incident
        earlier = store.actions.about(incident.id)
        if any(each.click == action.click for each in earlier):
            return
        before = status_of(incident.round, earlier, now)
        if _is_allowed(action, incident, before) and (stored := _record(store, action, actor, samples)):
            _copy_to_missed_alert(store, stored)
            after = show_progress(store, incident, now)
            if message := _notice(action, incident, before, after, on_call):
                for route in routes_of(incident):
                    store.outbox.queue_notice(incident.id, route, Priority.AT_ONCE, message, now)


def act_on_alert(store: Store, decision: Decision, kind: str, actor: Actor, now: float, origin: Origin) -> None:
    """A verdict on a suppressed alert. For a threat, the pipeline opens an incident before its next batch."""
    action = Action(
        incident=None,
        alert=decision.seq,
        kind=kind,
        user=actor.user,
        name=actor.name,
        time=now,
        alert_time=max(decision.alert.time, _latest_alert_time(store)),
        round=0,
        last_seq=decision.seq,
        count=1,
        text=Origin(origin).value,
        click=actor.click,
        scope=Scope(dedup_keys=((decision.dedup_key, decision.alert.subject),)) if kind in VERDICTS else Scope(),
    )
    samples, missed = [sample_of(store, decision)], MissedThreats(store)
    with store.transaction():
        if not (stored := _record(store, action, actor, samples)):
            return
        if kind == "threat":
            missed.report(decision.seq)
        if incident := store.incidents.get(missed.incident_of(decision.seq) or 0):
            copy_to_incident(store, stored, incident)
            show_progress(store, incident, now)


def make_urgent(store: Store, incident: Incident, actor: Actor, now: float) -> None:
    """For good, and whatever state it is in. Any process may call this."""
    action = Action(
        incident=incident.id,
        alert=None,
        kind="urgent",
        user=actor.user,
        name=actor.name,
        time=now,
        alert_time=_alert_time(store, incident, now),
        round=incident.round,
        last_seq=incident.last_seq,
        count=incident.count,
        text="",
        click=actor.click,
    )
    with store.transaction():
        if store.actions.add(action):
            keep_urgent(store, incident.id, now)


def keep_urgent(store: Store, number: int, now: float) -> None:
    """Starts a new round of an incident that was made urgent, unless it has had one since."""
    with store.transaction():
        incident = store.incidents.get(number)
        made_in = max(action.round for action in store.actions.about(number) if action.kind == "urgent")
        if incident is None or (incident.round > made_in and incident.is_urgent):
            return
        incident.round, incident.priority = incident.round + 1, max(incident.priority, Priority.URGENT)
        incident.listed = incident.unheard = False
        store.incidents.save([incident], now)
        show_progress(store, incident, now)
        store.outbox.openings.advance(number, incident.round, f"True {' '.join(incident.webhooks)}", now)


def copy_to_incident(store: Store, verdict: Action, incident: Incident) -> None:
    """A missed threat has its verdict twice: on the alert for the miss rate, and on its incident for all the rest."""
    seq = verdict.last_seq
    scope = _scope(store, incident, verdict.kind, seq)
    click = f"{verdict.click} on the incident"
    store.actions.add(structs.replace(verdict, incident=incident.id, alert=None, round=seq, click=click, scope=scope))


def _copy_to_missed_alert(store: Store, action: Action) -> None:
    seq = MissedThreats(store).alert_of(action.incident or 0)
    if seq == action.round and action.kind in (*VERDICTS, "undo"):
        text = action.text if action.kind == "undo" else store.actions.about(None, seq)[0].text
        scope, click = Scope(dedup_keys=action.scope.dedup_keys), f"{action.click} on the alert"
        store.actions.add(
            structs.replace(
                action, incident=None, alert=seq, round=0, last_seq=seq, text=text, click=click, scope=scope
            )
        )


def routes_of(incident: Incident) -> list[str]:
    return incident.routes or [""]


def show_progress(store: Store, incident: Incident, now: float) -> Status:
    """After an action: bring the queue up to date, and have the card drawn again."""
    actions = store.actions.about(incident.id)
    status = status_of(incident.round, actions, now)
    rounds = active_verdicts(actions)
    progress = Progress(
        waiting=status.state is State.NEW,
        finished=not status.state.is_open,
        owned=status.state is State.CONFIRMED or (status.state.is_open and bool(status.owner)),
        snoozed_until=status.snoozed_until,
        verdict=overall(rounds).kind if rounds else "",
    )
    Queue(store).note_progress(incident.id, progress, now)
    # Closing an incident that never had a card, such as one from the warm-up, is no reason to post one.
    if status.state.is_open or store.outbox.has_opened(incident.id):
        store.outbox.queue_cards([(incident.id, route, Priority.AT_ONCE) for route in routes_of(incident)], now)
    return status


def _alert_time(store: Store, incident: Incident, now: float) -> float:
    """Confirmed threats go by the alerts' clock, which in a replayed or delayed feed is not the wall's."""
    estimate = incident.last + max(now - store.incidents.updated(incident.id), 0)
    # The incident of a missed threat is saved long after its alert.
    return max(estimate, _latest_alert_time(store)) if MissedThreats(store).alert_of(incident.id) else estimate


def _latest_alert_time(store: Store) -> float:
    latest = store.alerts.get(LAST_SEQ.read(store))
    return latest.alert.time if latest else 0


def _scope(store: Store, incident: Incident, kind: str, last_seq: int, for_all_until: float = 0) -> Scope:
    """A threat covers everything in the incident. Other verdicts clear only what its steps show, on all its hosts."""
    if kind not in VERDICTS:
        return Scope()
    steps = [step for step in incident.steps if step.seq <= last_seq]
    dedup_keys = [(step.dedup_key, step.subject) for step in steps]
    if kind == "threat" and incident.shared:
        # Its findings have nothing to do with each other, so the verdict is about the one that heads the card.
        first = incident.primary_step
        return Scope(keys=(first.subject,), dedup_keys=((first.dedup_key, first.subject),), threats=(first.dedup_key,))
    if kind == "threat" and incident.recurring:
        # A recurring card spans the estate, and does not say on which host the threat was.
        return Scope(dedup_keys=tuple(dedup_keys))
    numbers = store.incidents.one_alert_of_each_dedup_key(incident.id, last_seq, _MOST_KEYS)
    others = [(each.dedup_key, each.alert.subject) for each in map(store.alerts.get, numbers) if each]
    if kind == "threat":
        everything = tuple(dict.fromkeys(dedup_keys + others))
        return Scope(keys=(*incident.hosts, *incident.sources), dedup_keys=everything, threats=_the_threat(steps))
    shown = {step.dedup_key for step in steps}
    findings = tuple(dict.fromkeys(finding.shown_as for step in steps for finding in step.findings))
    return Scope(
        keys=tuple(incident.hosts),
        dedup_keys=tuple(dict.fromkeys(dedup_keys + [pair for pair in others if pair[0] in shown])),
        findings=findings or None,
        until=for_all_until,
    )


def _the_threat(steps: list[Step]) -> tuple[str, ...]:
    """The dedup keys for which there was a card, without the host's everyday alerts that joined it. Of a line, all."""
    own = [step for step in steps if step.reason != Reason.CONFIRMED_HOST]
    return tuple(dict.fromkeys(step.dedup_key for step in [s for s in own if s.priority >= Priority.SCORED] or own))


def _is_allowed(action: Action, incident: Incident, status: Status) -> bool:
    """False for an action that would change nothing. Raises `Refusal` for one that the user must hear about."""
    kind, state = action.kind, status.state
    if kind in ("snooze", "resolve") and action.round != incident.round:
        raise Refusal(f"Incident {incident.id} has news since you clicked. Please look at its card again.")
    if kind in ("snooze", "resolve", "release") and not state.is_open:
        raise Refusal(f"Incident {incident.id} is already {state.value}.")
    if kind == "snooze" and state is State.CONFIRMED:
        raise Refusal("A confirmed threat cannot be snoozed. Resolve it once it is dealt with.")
    if kind in ("take", "assign"):
        return owner_named_by(action) != status.owner or state in (State.SNOOZED, State.RESOLVED)
    return kind != "release" or bool(status.owner)


def _notice(
    action: Action, incident: Incident, before: Status, after: Status, on_call: Sequence[str]
) -> Message | None:
    """What goes into the card's thread. Slack tells nobody of an edit, so whoever must know is mentioned there."""
    shown = incident.primary_step.shown
    if after.state is State.CONFIRMED and before.state is not State.CONFIRMED:
        title, people = f"{person(action.name)} confirmed incident {incident.id} as a threat", on_call
    elif action.kind == "take":
        title, people = f"{person(action.name)} took over incident {incident.id}", (before.owner,)
    elif action.kind == "assign":
        title, people = f"{person(action.name)} assigned incident {incident.id}", (after.owner, before.owner)
    elif action.kind == "release":
        title, people = f"{person(action.name)} released incident {incident.id}, so it has no owner", (before.owner,)
    else:
        return None
    others = tuple(user for user in people if user not in ("", action.user))
    return Message(title, (Item(f"{shown.description.rstrip('.')} on {shown.host}"),), others) if others else None


def _record(store: Store, action: Action, actor: Actor, samples: list[Sample]) -> Action | None:
    """Returns the action as it was stored, or None if it only repeats an earlier one."""
    earlier = store.actions.about(action.incident, action.alert)
    rounds = active_verdicts(earlier)
    if action.kind == "undo":
        own = [verdict for verdicts in rounds.values() for verdict in verdicts if verdict.user == action.user]
        if not own:
            raise Refusal("You have no verdict here to undo. To disagree with another analyst, give your own.")
        action = own[-1].undone_by(action)
    for verdict in rounds.get(action.round, ()):
        resolved_since = any(later.kind == "resolve" for later in earlier[earlier.index(verdict) :])
        if (verdict.user, verdict.kind) == (action.user, action.kind) and not resolved_since:
            return None
    if not store.actions.add(action):
        return None
    store.actions.keep(samples, action.incident)
    _audit(store, action, actor)
    return action


def _audit(store: Store, action: Action, actor: Actor) -> None:
    """A note is free text that may name a patient, and the audit log is handed to outsiders, so no note goes in."""
    detail: dict[str, object] = (
        {"incident": action.incident, "alerts": action.count} if action.incident else {"alert": action.alert}
    )
    if action.kind in VERDICTS:
        detail["verdict"] = action.kind
    elif action.kind == "assign":
        detail["owner"] = owner_named_by(action)
    elif action.kind == "snooze":
        detail["until"] = moment(snooze_end(action))
    store.audit.record(str(actor), "verdict" if action.kind in VERDICTS else action.kind, action.time, **detail)
