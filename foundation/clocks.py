"""Ways to use the wall clock that survive a wrong reading, such as a year ahead for a few seconds."""

from collections.abc import Callable
from typing import NamedTuple

# Ordinary delays and corrections by time synchronisation are smaller than this.
_JUMP_S = 120


def has_passed(seconds: float, since: float, now: float) -> bool:
    """Whether a wait that began at `since` is over. A start in the future was misread, so it ends the wait."""
    return not 0 <= now - since < seconds


class Jumps:
    """Notices when the wall clock moves further than the time that has really passed."""

    def __init__(self, now: float, monotonic: Callable[[], float]) -> None:
        self._monotonic = monotonic
        self._offset = now - monotonic()

    def since_last_look(self, now: float) -> float:
        """The size of the jump in seconds, negative if it went back, and zero if there was none."""
        previous, self._offset = self._offset, now - self._monotonic()
        return self._offset - previous if abs(self._offset - previous) > _JUMP_S else 0


class Pause(NamedTuple):
    """It is kept as a start and a length, so that a jump of the clock can end it early and can never prolong it."""

    start: float = 0
    seconds: float = 0

    def left(self, now: float) -> float:
        return 0 if has_passed(self.seconds, self.start, now) else self.start + self.seconds - now


def back_off(failures: int, longest: float = 60) -> float:
    return float(min(1.5 ** min(failures, 20), longest))
