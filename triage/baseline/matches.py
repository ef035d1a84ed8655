"""Which Sigma rules each pattern has matched before, so that a first match can be told from an everyday one."""

from msgspec import Struct

from foundation.history import History
from rules.sigma import Match
from rules.sigma.detections import Detections
from triage.baseline.rates import Days
from triage.baseline.values import DAY_S, ROUTINE_DAYS

# Weaker rules are only inputs of the network.
MEDIUM, HIGH, CRITICAL = 2, 3, 4


class _InForce(Struct, array_like=True):
    digest: str = ""
    # By the id of each rule, the site's age when it was loaded.
    since: dict[str, float] = {}
    # Records that are not saved for long are pruned, so this one is saved daily.
    saved: float = 0


class MatchHistory:
    def __init__(self, history: History) -> None:
        self._days, self._in_force = history.table("rule matches", Days), history.table("rules in force", _InForce)

    def unusual_among(
        self, matches: tuple[Match, ...], pattern: str, detections: Detections, age: float, learn: bool
    ) -> tuple[tuple[Match, ...], tuple[Match, ...]]:
        """Of the rules from level medium, those that the pattern matches for the first time today; and those that it
        does not yet match every day.

        A rule that has only just been loaded matches much of a site's routine for the first time, which is no news.
        So none of its matches counts as a first in its first three days.
        """
        in_force = self._in_force.read[""]
        if in_force.digest != detections.digest or age - in_force.saved > DAY_S:
            in_force.digest, in_force.saved = detections.digest, age
            in_force.since = {number: in_force.since.get(number, age) for number in detections.by_id}
            self._in_force.save("")
        first: tuple[Match, ...] = ()
        rare: tuple[Match, ...] = ()
        for match in matches:
            if match.finding or (not match.sign and match.rank >= MEDIUM):
                days = self._days.read[key := f"{match.id} {pattern}"]
                if learn and days.tick(age):
                    self._days.save(key)
                if not days.earlier and age - in_force.since[match.id] >= ROUTINE_DAYS * DAY_S:
                    first += (match,)
                if days.earlier < ROUTINE_DAYS:
                    rare += (match,)
        return first, rare
