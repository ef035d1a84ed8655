"""Much of an intrusion looks ordinary. Once a host has notified, its ordinary alerts are shown as context."""

from math import inf

from msgspec import Struct

from foundation.history import DAY, History
from triage.baseline.routine import BaselineMatch
from wazuh_integration.alert import Alert

WATCH_S = 1800
# How many alerts of each pattern are shown, of how many patterns; and how many causes are remembered.
_EACH, _PATTERNS, _CAUSES = 2, 200, 20


class _Watched(Struct, array_like=True):
    since: float | None = None
    shown: dict[str, int] = {}
    causes: list[str] = []
    suspected: float = -inf


class Watch:
    def __init__(self, history: History) -> None:
        self._hosts = history.table("watch", _Watched)

    def start(self, subject: str, pattern: str, now: float) -> None:
        """A new pattern resets the context quota; a repeat only extends the timer."""
        watched = self._hosts[subject]
        if watched.since is None or abs(now - watched.since) > WATCH_S:
            watched.causes = []
        if pattern not in watched.causes:
            watched.causes, watched.shown = [*watched.causes[-_CAUSES:], pattern], {}
        watched.since = watched.suspected = now

    def is_suspected(self, subject: str, now: float) -> bool:
        """Whether the host has given cause in the last day."""
        return abs(now - self._hosts.read[subject].suspected) <= DAY

    def wants(self, alert: Alert, pattern: str, match: BaselineMatch, now: float) -> bool:
        """For half an hour, the first few alerts of each pattern. For a day, the first few of those with a MITRE
        tactic that only other hosts have made routine."""
        watched = self._hosts.read[alert.subject]
        if watched.since is None or abs(now - watched.suspected) > DAY:
            return False
        foreign = match.routine and not match.days_here and bool(alert.rule.tactics)
        return (foreign or abs(now - watched.since) <= WATCH_S) and watched.shown.get(pattern, 0) < _EACH

    def count_shown(self, subject: str, pattern: str) -> None:
        shown = self._hosts[subject].shown
        if pattern in shown or len(shown) < _PATTERNS:
            shown[pattern] = shown.get(pattern, 0) + 1
