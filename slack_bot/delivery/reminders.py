"""Follows up on posted cards: wakes snoozed ones, escalates unanswered ones, and keeps their stories up to date."""

from foundation.history import DAY, HOUR
from slack_bot.memory import ON_A_CARD
from triage.config import Config
from triage.incidents.actions import Actor, act_on_incident, routes_of, show_progress
from triage.incidents.life_cycle import last_snooze, status_of
from triage.messages import Item, Message
from triage.phrases import duration
from triage.records import Incident, Priority
from triage.store import Store
from triage.store.marks import CLICKS, Mark
from triage.store.queue import Queue
from triage.summaries.headline import headline
from triage.summaries.related import Related

# The time of the latest card, and the number of the latest action, that related cards have been redrawn for.
_LINKED_UNTIL, _LINKED_ACTION = Mark("stories_linked_until", 0.0), Mark("stories_linked_action", 0)


def remind(config: Config, store: Store, now: float) -> None:
    for incident in filter(None, map(store.incidents.get, Queue(store).snoozes_ended(now))):
        _wake(store, incident, now)
    if config.slack.channel:
        _escalate(config, store, now)
        _redraw_stories(store, now)


def _wake(store: Store, incident: Incident, now: float) -> None:
    with store.transaction():
        actions = store.actions.about(incident.id)
        if (snooze := last_snooze(actions)) is None:
            show_progress(store, incident, now)
            return
        status = status_of(incident.round, actions, now)
        if status.snoozed_until:  # It was snoozed again a moment ago.
            return
        act_on_incident(store, incident, "wake", Actor("", "wazuh-triage", f"wake {snooze.click}"), now)
        why = "its time is up" if snooze.round == incident.round else "it has a new stage"
        people = tuple(dict.fromkeys(filter(None, (status.owner, snooze.user))))
        message = Message(f"The snooze of incident {incident.id} has ended: {why}", (Item(headline(incident)),), people)
        for route in routes_of(incident):
            store.outbox.queue_notice(incident.id, route, Priority.SCORED, message, now)


def _escalate(config: Config, store: Store, now: float) -> None:
    slack = config.slack
    wait, calls = slack.escalate_after_minutes * 60, slack.escalate_to or slack.leads
    if not (wait and CLICKS.read(store)):
        return
    for number, route in dict(store.incidents.unanswered(now - wait - DAY, now - wait, escalated_too=False)).items():
        with store.transaction():
            store.incidents.mark_escalated(number)
            if (incident := store.incidents.get(number)) and not incident.recurring:
                title = f"Nobody has taken incident {number} in {duration(wait)}"
                message = Message(title, (Item(headline(incident)),), calls)
                store.outbox.queue_notice(number, route, min(incident.priority, Priority.SCORED), message, now)


def _redraw_stories(store: Store, now: float) -> None:
    """A new card, or a verdict on one, changes what the other cards of its story say."""
    until, last_action = _LINKED_UNTIL.read(store), store.actions.count()
    if not 0 < until <= now:
        until = now - HOUR
    actions = store.actions.after(_LINKED_ACTION.read(store))
    recent = (action for action in actions if action.time > now - DAY and action.kind != "note")
    posted = store.incidents.posted_after(until)
    if not (posted or actions):
        return
    changed = {*posted, *(action.incident for action in recent if action.incident)}
    incidents, related = filter(None, map(store.incidents.get, changed)), Related(store)
    stale = {chapter.outline.id for incident in incidents for chapter in related.story(incident)[:ON_A_CARD]}
    with store.transaction():
        store.outbox.queue_redraws(stale, now)
        _LINKED_UNTIL.write(store, max(posted.values(), default=until))
        _LINKED_ACTION.write(store, last_action)
