"""Remembers which outbox entries have failed, so that each waits by itself and holds up no other."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from foundation.clocks import Pause, back_off
from slack_bot.client import SlackError
from triage.store.outbox import Entry

# An entry is given up on after this many refusals, or after this many failures that may also be Slack's own.
_MOST_REFUSALS, _MOST_FAILURES = 3, 8


@dataclass
class Attempts:
    """How it has gone with one entry."""

    failures: int = 0
    # The failures that were the entry's own fault: Slack refused its content, or it could not be drawn.
    refusals: int = 0
    # Its thread is locked or gone.
    thread_failed: bool = False
    # It has already been let off its wait once, after an outage.
    released: bool = False
    pause: Pause = Pause()  # noqa: RUF009
    # The channel, or "updates", and what went wrong there. Both are empty while the entry is not failing.
    lane: str = ""
    problem: str = ""

    @property
    def refused_for_good(self) -> bool:
        return self.refusals >= _MOST_REFUSALS

    @property
    def hopeless(self) -> bool:
        return self.refused_for_good or self.failures >= _MOST_FAILURES


class Retries:
    def __init__(self) -> None:
        self._attempts: dict[int, Attempts] = {}

    def __len__(self) -> int:
        return len(self._attempts)

    def of(self, entry: Entry) -> Attempts:
        return self._attempts.get(entry.id) or Attempts()

    def failed(self, entries: Iterable[Entry], lane: str, error: SlackError, now: float, threaded: bool) -> None:
        for entry in entries:
            attempts = self._attempts.setdefault(entry.id, Attempts())
            attempts.failures += 1
            attempts.refusals += error.trouble in ("refused", "payload")
            attempts.thread_failed |= threaded and error.trouble != "outage"
            attempts.pause = Pause(now, error.wait or back_off(attempts.failures))
            attempts.lane, attempts.problem = lane, str(error)

    def succeeded(self, entries: Iterable[Entry], lane: str) -> None:
        """The lane works, so what failed in it through no fault of its own is tried again at once, in its order.

        That happens once for each entry, or one that always fails would be tried after every other.
        """
        for entry in entries:
            self._attempts.pop(entry.id, None)
        for attempts in self._attempts.values():
            if attempts.lane == lane and not (attempts.refusals or attempts.released):
                attempts.failures, attempts.pause, attempts.released = 0, Pause(), True
                attempts.lane = attempts.problem = ""

    def keep_only(self, entries: Collection[int]) -> None:
        self._attempts = {number: attempts for number, attempts in self._attempts.items() if number in entries}

    def problems(self) -> dict[str, str]:
        """By lane."""
        return {attempts.lane: attempts.problem for attempts in self._attempts.values() if attempts.problem}
