"""Follows up on posted cards: wakes snoozed ones, reminds of unanswered ones, and keeps their stories up to date."""

from foundation.history import DAY, HOUR
from slack_bot.first_seen import fitted
from slack_bot.memory import ON_A_CARD
from triage.config import Config
from triage.incidents.actions import Actor, act_on_incident, routes_of, show_progress
from triage.incidents.life_cycle import State, last_snooze, status_of
from triage.incidents.queue import open_incidents
from triage.messages import Item, Message
from triage.phrases import counted, duration, some
from triage.records import Incident, Priority
from triage.store import Store
from triage.store.marks import CLICKS, Mark
from triage.store.periodic import Periodic
from triage.store.queue import Queue
from triage.summaries.buttons import details_button
from triage.summaries.findings import has_strong_finding
from triage.summaries.headline import headline, headline_parts
from triage.summaries.related import Related

# The time of the latest card, and the number of the latest action, that related cards have been redrawn for.
_LINKED_UNTIL, _LINKED_ACTION = Mark("stories_linked_until", 0.0), Mark("stories_linked_action", 0)
_WEEKLY_REMINDER = Periodic("strong findings reminded")
_WEEK, _IN_A_REMINDER = 7 * DAY, 12


def remind(config: Config, store: Store, now: float) -> None:
    for incident in filter(None, map(store.incidents.get, Queue(store).snoozes_ended(now))):
        _wake(store, incident, now)
    if config.slack.channel:
        _escalate(config, store, now)
        _remind_of_strong_findings(config, store, now)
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
        why = "its time is up" if snooze.round == incident.round else "it has news"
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


def _remind_of_strong_findings(config: Config, store: Store, now: float) -> None:
    """One message a week in each channel, however many there are. An incident that has gone quiet drops out."""
    since = _WEEKLY_REMINDER.last(store, now)
    if now - since < _WEEK:
        return
    # One that began in the last day has just been told, and waits for the next reminder.
    waiting = [
        each.id
        for each in open_incidents(store, now)
        if each.is_urgent and each.status.state in (State.NEW, State.TAKEN) and each.first <= now - DAY
        if each.last > since - DAY
    ]
    by_route: dict[str, list[Incident]] = {}
    for incident in filter(has_strong_finding, filter(None, map(store.incidents.get, waiting))):
        for route in routes_of(incident):
            by_route.setdefault(route, []).append(incident)
    with store.transaction():
        for route, incidents in by_route.items():
            store.outbox.queue_message(_reminder(config, incidents, now), now, route, Priority.SCORED)
        _WEEKLY_REMINDER.done(store, now)


def _reminder(config: Config, incidents: list[Incident], now: float) -> Message:
    incidents = sorted(incidents, key=lambda incident: -incident.last)
    items = [
        Item(f"{fitted(*headline_parts(each))}\nLast seen {duration(now - each.last)} ago", (details_button(each.id),))
        for each in incidents[:_IN_A_REMINDER]
    ]
    if rest := [str(each.id) for each in incidents[_IN_A_REMINDER:]]:
        items.append(Item(f"Also {some(rest, most=50)}. `/triage open` lists them all."))
    title = f"Weekly reminder: {counted(len(incidents), 'incident')} with strong signs of an attack, and no verdict"
    return Message(title, tuple(items), config.slack.escalate_to or config.slack.leads)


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
