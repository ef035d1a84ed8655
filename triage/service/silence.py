"""Notices when the whole feed, a steady syslog device or a core host falls silent, and when it is back."""

import threading
from collections.abc import Iterable

from foundation.history import DAY
from triage.engine.site import Site
from triage.messages import Message
from triage.phrases import duration, some
from triage.reasons import Reason
from triage.records import Decision
from triage.store import Store
from triage.store.feeds import Feed, FeedState
from wazuh_integration.alert import Host, HostKind

# The key of the feed as a whole.
_ALL = ""
# A feed is silent after this many times its longest gap so far, so one that rests at night is no news.
_GAPS = 2


class Silence:
    def __init__(self, store: Store, site: Site, least_s: float) -> None:
        self._store, self._site, self._least_s = store, site, least_s
        self._listening_since: float | None = None
        self._hosts: set[Host] = set()
        self._lock = threading.Lock()

    def heard(self, decisions: Iterable[Decision]) -> None:
        """Called for each batch. It only notes the hosts, since a commit of its own would double the disk's work."""
        hosts = {decision.alert.host for decision in decisions if decision.reason != Reason.OWN_EVENT}
        with self._lock:
            self._hosts |= hosts

    def restart(self) -> None:
        """After a jump of the clock, as after a start, nobody knows how long a feed has been quiet."""
        self._listening_since = None

    def record(self, now: float) -> float:
        """Stores who has been heard since the last call, and returns since when the service has been listening."""
        if self._listening_since is None:
            self._store.feeds.forget_future_times(now)
            self._listening_since = now
        with self._lock:
            hosts, self._hosts = self._hosts, set()
        if hosts:
            watched = {host.key: host.name for host in hosts if self._is_watched(host)}
            self._store.feeds.heard(watched | {_ALL: "Wazuh"}, now, self._listening_since)
        return self._listening_since

    def report(self, now: float) -> None:
        listening_since = self.record(now)
        feeds = self._store.feeds.all()
        everything = next((feed for feed in feeds if feed.key == _ALL), None)
        if everything is None:
            return
        # While nothing arrives at all, no single host is to blame.
        flowing = everything.state is FeedState.FLOWING and now - everything.last < self._least_s / 2
        gone = [
            feed for feed in feeds if (flowing or feed is everything) and self._is_silent(feed, listening_since, now)
        ]
        back = [feed for feed in feeds if feed.state is FeedState.BACK]
        if gone or back:
            self._announce(gone, back, now)

    def _is_watched(self, host: Host) -> bool:
        assets = self._site.knowledge.inventory.of_host(host)
        return host.kind is HostKind.DEVICE or any(asset.core for asset in assets)

    def _is_silent(self, feed: Feed, listening_since: float, now: float) -> bool:
        # If a wrong clock put `first` in the future, the feed is watched at once, and not only from then on.
        steady = feed.key == _ALL or (abs(feed.last - feed.first) >= DAY and feed.longest_gap < DAY / 2)
        quiet_for = now - max(feed.last, listening_since)
        return steady and feed.state is FeedState.FLOWING and quiet_for > max(self._least_s, _GAPS * feed.longest_gap)

    def _announce(self, gone: list[Feed], back: list[Feed], now: float) -> None:
        store = self._store
        with store.transaction():
            if gone:
                names, length = some([feed.name for feed in gone]), duration(now - max(feed.last for feed in gone))
                text = f"No alerts from {names} for {length}. Check that it is up and logging."
                store.outbox.queue_message(Message(text), now)
            if back:
                text = f"Alerts from {some([feed.name for feed in back])} are arriving again."
                store.outbox.queue_message(Message(text), now)
            for feed in gone + back:
                store.feeds.set_state(feed.key, FeedState.REPORTED_SILENT if feed in gone else FeedState.FLOWING)
            if any(feed.key == _ALL for feed in back):
                store.feeds.restart(now)
