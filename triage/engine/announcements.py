"""Queues what a batch of alerts owes to Slack: cards, notices on cards, and lines on the "First seen" list."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from triage.config import Config
from triage.incidents.tracking import Notice
from triage.records import Incident
from triage.store import Store
from triage.store.first_seen import Line


def announce(
    config: Config,
    store: Store,
    changed: Sequence[Incident],
    opened: Sequence[Incident],
    notices: Sequence[Notice],
    now: float,
) -> None:
    """`opened` are those of `changed` that notify for the first time. They may have been listed before."""
    outbox = store.outbox
    # A card that an analyst opened from the list is already in Slack, and an edit of it would call nobody.
    awakened = [
        Notice(incident, incident.primary_step.seq, incident.priority, 0)
        for incident in opened
        if outbox.has_opened(incident.id)
    ]
    listed = {incident.id: incident for incident in changed if incident.listed and not outbox.has_opened(incident.id)}
    carded = [incident for incident in changed if incident.id not in listed]
    outbox.queue_cards([(each.id, route, each.priority) for each in carded for route in each.routes], now)
    for notice in (*awakened, *notices):
        for route in notice.incident.routes:
            due = now + notice.delay if notice.delay else 0
            outbox.queue_news(notice.incident.id, route, notice.priority, notice.seq, now, due)
    if config.webhooks:
        for incident in carded:
            matched = [hook.key for hook in config.webhooks if hook.match and hook.key in incident.webhooks]
            audience = f"{incident.is_urgent} {' '.join(matched)}"
            outbox.openings.advance(incident.id, incident.round, audience, now)
    _queue_lines(config, store, list(listed.values()), now)


def _queue_lines(config: Config, store: Store, listed: Sequence[Incident], now: float) -> None:
    by_route = defaultdict(list)
    for incident in listed:
        step = incident.primary_step
        # The score orders the list. A core asset lifts a line above the others, and the rule's level breaks ties.
        rank = any(incident.assets.values()) + max(each.score for each in incident.steps) + step.shown.level / 1e4
        for route in incident.routes:
            by_route[route].append(Line(incident.id, rank))
    for route, lines in by_route.items():
        today = datetime.fromtimestamp(now, config.zone).date().isoformat()
        store.outbox.queue_pages(store.outbox.first_seen.add(route, today, lines), now)
