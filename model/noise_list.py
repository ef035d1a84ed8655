"""The shipped noise list: the plain kinds of alert that were noise in training, and are excused from the first day.

It holds a kind only at about the rates that training saw. A failed logon that was a stray typo there says nothing about
a thousand of them. And it holds no alert with a detail that speaks against it.
"""

from collections.abc import Mapping
from math import inf

from msgspec import Struct

from foundation.history import DAY, History
from model.features import POSITION
from model.observer import Observation
from model.profile import Profile
from triage.baseline.details import Role
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import ROUTINE_DAYS, Novelty

MINUTES, HOUR = POSITION["minutes on host"], POSITION["hour on host"]
# Counts are stored as logarithms, so this is a factor of three.
_MARGIN = 33
_GRAVE_LEVEL = 10
_ONSET_S, _CALM_S = 600, 6 * 3600


def within(highest: tuple[int, int], row: bytes) -> bool:
    return row[MINUTES] <= highest[0] + _MARGIN and row[HOUR] <= highest[1] + _MARGIN


def _has_new_detail(match: BaselineMatch) -> bool:
    """Once a pattern has settled, a new account or a new value in a stable field is news even in plain noise."""
    if match.known or match.pattern_days < ROUTINE_DAYS:
        return False
    newest = max(match.readings[Role.ACTOR].novelty, match.readings[Role.OTHER].novelty)
    return match.new_place or newest == Novelty.NEVER


class _Onset(Struct, array_like=True):
    began: float = -inf
    last: float = -inf
    highest: int = 0


class NoiseList:
    def __init__(self, history: History) -> None:
        self._onsets = history.table("onset", _Onset)

    def includes(
        self, trained: Mapping[str, tuple[int, int]], profile: Profile, seen: Observation, stream: str
    ) -> bool:
        """Only the first ten minutes of a higher rate are left out. They start again after six calm hours,
        when the highest rate so far triples, and once a week."""
        kind, row, now = profile.kind, seen.features, seen.now
        if kind not in trained or not profile.plain or _has_new_detail(seen.baseline):
            return False
        # A grave rule is noise where the internet sets it off, which says nothing of a machine inside.
        if profile.rule.level >= _GRAVE_LEVEL and profile.details.origin and not profile.details.outside:
            return False
        if within(trained[kind], row):
            return True
        onset = self._onsets[kind + stream]
        if abs(now - onset.began) > 7 * DAY:
            onset.began, onset.highest = now, 0
        # By the count over minutes: that over an hour goes on rising long after the rate has settled.
        elif abs(now - onset.last) > _CALM_S or row[MINUTES] > onset.highest + _MARGIN:
            onset.began = now
        onset.last = now
        if now - onset.began > _ONSET_S:
            return True
        onset.highest = max(onset.highest, row[MINUTES])
        return False
