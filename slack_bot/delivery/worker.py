"""Works off the outbox at Slack's pace.

An entry is removed after Slack has taken it, so a crash can repeat a message and cannot lose one. An entry that fails
waits by itself while the others go on. If it keeps failing it is sent in another way:

    its thread is locked or gone    outside the thread, though a card's details are then left to its menu
    its route's channel is gone     to the main channel
    its content is refused          alone, and at last as a substitute that names only the incident
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from foundation.clocks import Pause
from foundation.history import HOUR
from slack_bot.cards import LATE_S, Cards
from slack_bot.client import SlackError
from slack_bot.delivery.lanes import DISK_TROUBLE, Method, Poster, Receipts, drawing
from slack_bot.delivery.posts import PAGE, Post, Posts
from slack_bot.delivery.redraws import Redraws
from triage.config import Config
from triage.messages import Message
from triage.store import Store
from triage.store.incidents import Posted
from triage.store.marks import ALIVE, SLACK_FAILING_SINCE
from triage.store.outbox import Entry, Kind

log = logging.getLogger(__name__)

IDLE_S = 5.0
_POST_EVERY_S, _TRY_CHANNEL_AGAIN_S = 1.05, 60
# With this many overdue cards, a summary comes first.
_BACKLOG = 10


class Delivery:
    def __init__(
        self, config: Config, store: Store, cards: Cards, poster: Poster, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._poster, self._clock = store, poster, clock
        self._main = config.slack.channel
        self._receipts = Receipts(store)
        self._posts, self._method = Posts(config, store, cards), Method("post", store, self._receipts)
        self._redraws = Redraws(config, store, cards, poster, self._receipts, clock)
        self._pace: dict[str, Pause] = {}
        # For each route whose channel refuses the bot: when it last did, and how.
        self._refusing: dict[str, tuple[float, str]] = {}
        self._summarised: set[str] = set()
        # By route, a message that is not in the outbox, and the wait after one has failed.
        self._unqueued: dict[str, Message] = {}
        self._unqueued_pause = Pause()
        # After a long stop, what is queued in the first minutes is a backlog too.
        self._catching_up = Pause(clock(), 300 if clock() - (ALIVE.read(store) or clock()) > LATE_S else 0)
        # By channel, or "updates". Other threads read it, so it is replaced and never changed.
        self.problems: dict[str, str] = {}

    @property
    def cannot_write(self) -> bool:
        return bool(self._receipts.sent)

    def say(self, message: Message) -> None:
        """Post in the main channel without the outbox, for when the state cannot be written."""
        self._unqueued[""] = message

    def step(self) -> float:
        """Make at most one post for each route, and one edit. Returns the seconds until another may be due."""
        self._receipts.flush()
        routes = dict.fromkeys([*self._unqueued.copy(), *self._store.outbox.routes()])
        self._summarised &= routes.keys()
        waits = [*map(self._post_next, routes), self._redraws.step()] if routes else [IDLE_S]
        self._update_health()
        return min(waits)

    def _channel_for(self, route: str, now: float) -> str:
        refused, _ = self._refusing.get(route, (0, ""))
        return route if route and not Pause(refused, _TRY_CHANNEL_AGAIN_S).left(now) else self._main

    def _wait_for(self, channel: str, now: float) -> float:
        return max(self._method.pause.left(now), self._pace.get(channel, Pause()).left(now))

    def _post_next(self, route: str) -> float:
        now = self._clock()
        channel = self._channel_for(route, now)
        if wait := self._wait_for(channel, now):
            return wait
        self._summarise_backlog(route, now)
        if route in self._unqueued and not self._unqueued_pause.left(now):
            self._post_unqueued(route, channel)
        elif entries := self._method.ready(partial(self._store.outbox.posts, route, now), 4 * PAGE, now):
            return self._post_entries(entries, channel, now)
        else:
            return _POST_EVERY_S
        return 0

    def _summarise_backlog(self, route: str, now: float) -> None:
        if route not in self._summarised:
            queued_before = now + 1 if self._catching_up.left(now) else now - LATE_S
            if (overdue := self._store.outbox.overdue_cards(route, queued_before)) >= _BACKLOG:
                self._summarised.add(route)
                text = f"Catching up: {overdue:,} incidents waited. They follow, the most urgent first."
                self._unqueued.setdefault(route, Message(text))

    def _post_unqueued(self, route: str, channel: str) -> None:
        try:
            self._send(Post([], self._unqueued[route]), channel)
            del self._unqueued[route]
        except SlackError as error:
            self._method.failed([], channel, error, self._clock())
            self._unqueued_pause = Pause(self._clock(), _TRY_CHANNEL_AGAIN_S)
            if error.trouble not in ("rate", "outage", "credentials"):
                del self._unqueued[route]

    def _post_entries(self, entries: list[Entry], channel: str, now: float) -> float:
        first, retries = entries[0], self._method.retries
        attempts, post = retries.of(first), Post([first])
        if first.kind is Kind.NOTICE:
            # Those that are not due yet go along, since their card is calling people anyway.
            waiting = self._store.outbox.notices(first.incident, first.route)
            entries = [first, *(each for each in waiting if each.id != first.id and each.id not in self._receipts.sent)]
        # One that has been refused goes alone, and is left out of the others' messages.
        together = [first] if attempts.refusals else [each for each in entries if not retries.of(each).refusals]
        try:
            with drawing():
                post = self._posts.next(together, now, threads=not attempts.thread_failed)
                if post.thread and (wait := self._wait_for(post.thread.channel, now)):
                    return wait
                self._send(post, channel)
        except SlackError as error:
            self._failed(post, channel, error)
        return 0

    def _send(self, post: Post, channel: str) -> None:
        def write(posted: Posted | None) -> None:
            if posted:
                post.save(posted)
            self._store.outbox.done(post.entries)

        posted = None
        if post.content:
            where, thread = (post.thread.channel, post.thread.ts) if post.thread else (channel, "")
            try:
                posted = Posted(*self._poster.post(where, post.content, thread, post.broadcast), self._clock())
            finally:
                self._pace[where] = Pause(self._clock(), _POST_EVERY_S if self._main else 0)
            self._refusing.pop(where, None)
            self._method.succeeded(post.entries, channel)
        if post.entries:
            self._redraws.note_posted(post.entries[0], self._clock())
            self._receipts.add(post.entries, partial(write, posted))

    def _failed(self, post: Post, channel: str, error: SlackError) -> None:
        now, first = self._clock(), post.entries[0]
        if error.trouble == "channel" and channel != self._main and not post.thread:
            self._refusing[channel] = now, f"{error} Cards for {channel} go to the main channel meanwhile."
            return
        self._method.failed(post.entries, channel, error, now, threaded=post.thread is not None)
        if self._method.retries.of(first).hopeless and not self._method.pause.left(now):
            try:
                with drawing():
                    self._send(self._posts.substitute(first, error.word), channel)
                log.warning("A %s was replaced by a substitute. %s", first.kind.value, error)
            except SlackError as again:
                self._method.failed([], channel, again, now)

    def _update_health(self) -> None:
        now = self._clock()
        failing = self._method.problems() | self._redraws.method.problems()
        problems = {route: problem for route, (when, problem) in self._refusing.items() if Pause(when, HOUR).left(now)}
        problems |= {lane: f"{problem} Cards are kept ({lane})." for lane, problem in failing.items()}
        for lane in self.problems.keys() - problems.keys():
            log.info("Slack takes messages again (%s)", lane)
        self.problems = problems
        since = SLACK_FAILING_SINCE.read(self._store)
        if (wanted := min(since or now, now) if failing else 0.0) != since:
            with suppress(*DISK_TROUBLE):
                SLACK_FAILING_SINCE.write(self._store, wanted)
