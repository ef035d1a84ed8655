"""Turns outbox entries into the next Slack message: a card, its details, a roll-up, notices, or a page of a list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from foundation.clocks import has_passed
from foundation.history import HOUR
from slack_bot.cards import Cards, shown_on_card
from slack_bot.first_seen import bare_page, draw_page, fitted, open_button
from slack_bot.news import News
from triage.config import Config
from triage.incidents.on_call import on_call
from triage.messages import Card, Item, Message
from triage.phrases import counted
from triage.reasons import Reason
from triage.records import Incident, Priority, Strength
from triage.store import Store
from triage.store.incidents import Posted
from triage.store.marks import Mark
from triage.store.outbox import Entry, Kind
from triage.summaries.findings import findings_in, has_strong_finding
from triage.summaries.headline import headline_parts

PAGE = 15


@dataclass(frozen=True)
class Post:
    """A message, and the entries that are done once Slack has taken it. Without content, they need no message."""

    entries: Sequence[Entry]
    content: Card | Message | None = None
    # The message that it replies to, if any.
    thread: Posted | None = None
    broadcast: bool = False
    # Stores where the message stands.
    save: Callable[[Posted], None] = lambda _: None


class Posts:
    def __init__(self, config: Config, store: Store, cards: Cards) -> None:
        self._config, self._store, self._cards = config, store, cards
        self._news = News(config, store)

    def next(self, entries: Sequence[Entry], now: float, threads: bool) -> Post:
        """For the first entry, together with those of the others that fit in the same message."""
        first = entries[0]
        if first.kind is Kind.MESSAGE:
            return Post([first], message_in(first))
        if first.kind is Kind.NOTICE:
            same_card = [each for each in entries if each.kind is Kind.NOTICE and each.incident == first.incident]
            return self._notices(same_card, threads)
        if first.kind is Kind.DETAILS:
            return self._details(first) if threads else Post([first])
        if first.kind is Kind.LIST:
            return self._page(first, threads, partial(draw_page, config=self._config))
        return self._card_or_roll_up([each for each in entries if each.kind is Kind.CARD], now, threads)

    def substitute(self, entry: Entry, cause: str) -> Post:
        """In place of what cannot be drawn, or what Slack keeps refusing. It holds nothing from any alert."""
        if entry.kind is Kind.LIST:
            return self._page(entry, False, bare_page)
        if entry.kind is Kind.DETAILS:
            return Post([entry])
        if entry.kind is Kind.MESSAGE:
            text = (
                f"A message from wazuh-triage could not be posted ({cause}). See `/triage status` and `/triage rules`."
            )
            return Post([entry], Message(text))
        what = "needs attention, but its card" if entry.kind is Kind.CARD else "has news, but the notice"
        urgent = entry.priority == Priority.URGENT
        message = Message(
            f"Incident {entry.incident} {what} could not be posted ({cause}).",
            (Item(f"Read it with `/triage incident {entry.incident}`, or with `wazuh-triage incidents` in a shell."),),
            on_call(self._config) if urgent else (),
        )
        if entry.kind is Kind.NOTICE:
            return Post([entry], message)
        # It takes the card's place, so the next edit turns it into the card if that has become possible.
        return Post(
            [entry], message, save=partial(self._store.incidents.save_card, entry.incident, entry.route, urgent=urgent)
        )

    def _details(self, entry: Entry) -> Post:
        """They go into the card's thread or nowhere, since Details in its menu shows them too."""
        card, outbox = self._store.incidents.card(entry.incident, entry.route), self._store.outbox
        return Post(
            [entry], message_in(entry), card, save=lambda at: outbox.save_details(entry.incident, entry.route, at.ts)
        )

    def _notices(self, waiting: list[Entry], threads: bool) -> Post:
        """All that wait for one card go as one message, headed by the most urgent and latest."""
        entries = sorted([entry for entry in waiting if entry.body][:PAGE], key=lambda entry: entry.id)
        messages, ranks = list(map(message_in, entries)), [(entry.priority, entry.id) for entry in entries]
        if news := [entry for entry in waiting if not entry.body]:
            message, told = self._news.draw(news[0].incident, news)
            entries, messages = [*entries, *told], [*messages, message]
            ranks.append(max((entry.priority, entry.id) for entry in told))
        head = ranks.index(max(ranks))
        calls = tuple(dict.fromkeys(member for message in messages for member in message.mentions))
        items = [
            item
            for n, message in enumerate(messages)
            for item in (*(() if n == head else (Item(message.title),)), *message.items)
        ]
        card = self._store.incidents.card(entries[0].incident, entries[0].route)
        thread = card if threads and card and card.ts else None
        return Post(entries, Message(messages[head].title, tuple(items), calls), thread, broadcast=True)

    def _page(self, entry: Entry, threads: bool, draw: Callable[..., Message]) -> Post:
        lists = self._store.outbox.first_seen
        page = lists.page(entry.page)
        head = lists.pages_of_its_day(page)[0]
        thread = Posted(head.channel, head.ts, 0) if threads and page.number else None
        return Post([entry], draw(self._store, page), thread, save=lambda at: lists.save(page.id, at.channel, at.ts))

    def _card_or_roll_up(self, entries: list[Entry], now: float, threads: bool) -> Post:
        incidents, spent = self._store.incidents, self._is_budget_spent(entries[0].route, now)
        waiting: list[tuple[Entry, Incident]] = []
        needless: list[Entry] = []
        for entry in entries:
            incident = incidents.get(entry.incident)
            rolled_up = incidents.card(entry.incident, entry.route) is not None
            if incident and self._needs_card(entry, incident, spent or rolled_up):
                if not (waiting or needless):
                    return self._card(entry, incident, now)
            elif not incident or rolled_up:
                needless.append(entry)
            elif len(waiting) < PAGE:
                waiting.append((entry, incident))
        return Post(needless) if needless else self._roll_up(waiting, now, threads)

    def _is_budget_spent(self, route: str, now: float) -> bool:
        since = self._store.incidents.cards_since
        # Cards that were posted while the clock was ahead would use up the budget until that time comes.
        posted = since(now - HOUR, route) - since(now + 1, route)
        return bool(self._config.slack.channel) and posted >= self._config.slack.cards_per_hour

    def _needs_card(self, entry: Entry, incident: Incident, may_wait: bool) -> bool:
        if entry.priority == Priority.AT_ONCE or self._store.outbox.notices(entry.incident, entry.route):
            return True
        if has_strong_finding(incident):
            return True
        # While the model is down everything is forwarded, and a card for each would bury the others.
        findings = (finding for step in incident.steps for finding in findings_in(step))
        if {finding.name for finding in findings if finding.weight >= Strength.SERIOUS} == {Reason.MODEL_FAILED}:
            return False
        return entry.priority == Priority.URGENT or not may_wait

    def _card(self, entry: Entry, incident: Incident, now: float) -> Post:
        store, card, is_shown = self._store, self._cards.draw(incident, now), shown_on_card(incident)
        notices = store.outbox.notices(incident.id, entry.route)

        def save(posted: Posted) -> None:
            store.incidents.save_card(incident.id, entry.route, posted, incident.is_urgent)
            if self._config.slack.channel:
                store.outbox.queue_details(incident.id, entry.route, card.details, now)

        return Post([entry, *(each for each in notices if each.alert and is_shown(each.alert))], card, save=save)

    def _roll_up(self, page: list[tuple[Entry, Incident]], now: float, threads: bool) -> Post:
        """One message an hour in the channel. Further pages go into its thread."""
        store, route = self._store, page[0][0].route
        # When the latest roll-up began, its `ts` and its channel.
        latest = Mark(f"roll-up {route}", "0")
        began, ts, channel = (*latest.read(store).split(), "", "")[:3]
        goes_on = threads and channel and not has_passed(HOUR, float(began), now)

        def save(posted: Posted) -> None:
            if not goes_on:
                latest.write(store, f"{now} {posted.ts} {posted.channel}")
            for _, incident in page:
                store.incidents.save_card(incident.id, route, Posted(posted.channel, "", now), False)

        first_title = "Rolled up: incidents that are not urgent. More follow in this thread."
        items = tuple(Item(fitted(*headline_parts(incident)), (open_button(incident.id),)) for _, incident in page)
        message = Message(counted(len(page), "more incident") if goes_on else first_title, items)
        return Post([entry for entry, _ in page], message, Posted(channel, ts, now) if goes_on else None, save=save)


def message_in(entry: Entry) -> Message:
    return msgspec.json.decode(entry.body, type=Message)
