"""Keeps posted cards, their details and lists up to date, within Slack's limit on edits."""

from collections import deque
from collections.abc import Callable
from functools import partial

from foundation.clocks import has_passed
from slack_bot.cards import Cards
from slack_bot.client import SlackError
from slack_bot.delivery.lanes import Method, Poster, Receipts, drawing
from slack_bot.delivery.posts import message_in
from slack_bot.first_seen import draw_page
from triage.config import Config
from triage.messages import Message
from triage.records import Priority
from triage.store import Store
from triage.store.outbox import Entry, Kind

_LANE = "updates"
# Slack allows 50 edits a minute. Growing counts leave some of them for clicks.
_A_MINUTE, _KEPT_FOR_CLICKS = 45, 10
_SAME_MESSAGE_EVERY_S, _LOOK_AGAIN_S = 3.0, 0.5
# Where no edit works, each new alert would otherwise post the card again.
_POST_ANEW_EVERY_S = 600
Key = tuple[Kind, int, str, int]


def _key(entry: Entry) -> Key:
    return entry.kind, entry.incident, entry.route, entry.page


def _within(seconds: float, times: dict[Key, float], now: float) -> dict[Key, float]:
    return {key: time for key, time in times.items() if not has_passed(seconds, time, now)}


class Redraws:
    def __init__(
        self, config: Config, store: Store, cards: Cards, poster: Poster, receipts: Receipts, clock: Callable[[], float]
    ) -> None:
        self._config, self._store, self._cards, self._poster = config, store, cards, poster
        self._receipts, self._clock = receipts, clock
        self.method = Method("update", store, receipts)
        self._calls: deque[float] = deque()
        self._drawn: dict[Key, float] = {}
        self._posted_anew: dict[Key, float] = {}

    def note_posted(self, entry: Entry, now: float) -> None:
        self._drawn[_key(entry)] = now

    def step(self) -> float:
        """Make at most one edit. Returns the seconds until another may be due."""
        now = self._clock()
        if wait := self.method.pause.left(now):
            return wait
        self._calls = deque(time for time in self._calls if not has_passed(60, time, now))
        self._drawn = _within(_SAME_MESSAGE_EVERY_S, self._drawn, now)
        entry = next(filter(self._is_due, self.method.ready(self._store.outbox.redraws, _A_MINUTE, now)), None)
        if entry is None:
            return _LOOK_AGAIN_S
        self._calls.append(now)
        self._drawn[_key(entry)] = now
        try:
            with drawing():
                details = self._edit(entry)
        except SlackError as error:
            self._failed(entry, error)
        else:
            self.method.succeeded([entry], _LANE)
            self._receipts.add([entry], partial(self._done, entry, details, now))
        return 0

    def _is_due(self, entry: Entry) -> bool:
        left = _A_MINUTE - len(self._calls)
        if not self._config.slack.channel:
            return True
        if entry.priority == Priority.AT_ONCE:
            return left > 0
        return left > _KEPT_FOR_CLICKS and _key(entry) not in self._drawn

    def _edit(self, entry: Entry) -> Message | None:
        """For a card, returns what its thread should now say."""
        store = self._store
        if entry.kind is Kind.LIST:
            page = store.outbox.first_seen.page(entry.page)
            self._poster.update(page.channel, page.ts, draw_page(store, page, self._config))
        elif self._config.slack.channel and (posted := store.incidents.card(entry.incident, entry.route)):
            if entry.kind is Kind.DETAILS:
                ts = store.outbox.details_ts(entry.incident, entry.route)
                self._poster.update(posted.channel, ts, message_in(entry))
            elif incident := store.incidents.get(entry.incident):
                card = self._cards.draw(incident, posted.posted)
                self._poster.update(posted.channel, posted.ts, card)
                return card.details
        return None

    def _done(self, entry: Entry, details: Message | None, now: float) -> None:
        self._store.outbox.done([entry])
        if details:
            self._store.outbox.queue_details(entry.incident, entry.route, details, now)

    def _failed(self, entry: Entry, error: SlackError) -> None:
        """What was deleted, or can no longer be edited, is posted anew in the channel that is now configured."""
        now = self._clock()
        self.method.failed([entry], _LANE, error, now)
        self._posted_anew = _within(_POST_ANEW_EVERY_S, self._posted_anew, now)
        lost = error.trouble in ("gone", "channel", "payload") or self.method.retries.of(entry).refused_for_good
        if lost and _key(entry) not in self._posted_anew:
            self._posted_anew[_key(entry)] = now
            self._receipts.add([entry], partial(self._post_anew, entry, now))

    def _post_anew(self, entry: Entry, now: float) -> None:
        outbox = self._store.outbox
        if entry.kind is Kind.DETAILS:
            outbox.save_details(entry.incident, entry.route, "")
            return
        outbox.done([entry])
        if entry.kind is Kind.CARD:
            self._store.incidents.forget_card(entry.incident, entry.route)
            outbox.queue_cards([(entry.incident, entry.route, Priority.AT_ONCE)], now)
            return
        page = outbox.first_seen.page(entry.page)
        # The further pages hang on the first.
        pages = [page] if page.number else outbox.first_seen.pages_of_its_day(page)
        for each in pages:
            outbox.first_seen.save(each.id, "", "")
        outbox.queue_pages([each.id for each in pages], now)
