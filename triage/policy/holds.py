"""Silence is no approval: what has called for a person is held out of routine until an analyst clears it."""

from collections.abc import Container

from msgspec import Struct

from foundation.history import History
from triage.baseline.details import Details, Role
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import Novelty

# A dedup key and a host. A verdict on it lifts the hold.
Cause = tuple[str, str]

# What is held is the most particular thing that was new, so that its program and its account can still fade.
_MOST_PARTICULAR_FIRST = (
    Role.COMMAND,
    Role.OBJECT,
    Role.SIGNS,
    Role.ORIGIN,
    Role.OTHER,
    Role.DESTINATION,
    Role.MEMBER,
    Role.ACTOR,
    Role.PARENT,
    Role.KIND,
)
# An attack that differs a little each time makes its own field churn. So the next coarser form is noted too, and is
# held once it has all its causes.
_VARIED = (Role.COMMAND, Role.OBJECT)
_MOST_VALUES, _MOST_CAUSES = 512, 3


class _Held(Struct, array_like=True):
    # By the hash of a value, the first few dedup keys and hosts with which it called for a person.
    values: dict[int, list[Cause]] = {}


class Holds:
    def __init__(self, history: History) -> None:
        self._patterns = history.table("held", _Held)

    def hold(self, details: Details, match: BaselineMatch, cause: Cause, cleared: Container[Cause]) -> None:
        # In a site's first days nothing is routine yet, so what is new today comes before what was seen earlier.
        least = Novelty.TODAY if match.novelty >= Novelty.TODAY else Novelty.ELSEWHERE
        role = next((role for role in _MOST_PARTICULAR_FIRST if match.readings[role].novelty >= least), None)
        if role is None:
            return
        keys = [field.path[-1][1] for each, field in details.fields if each is role]
        if role is Role.ORIGIN and match.new_place and details.place_field:
            keys = [details.place_field.path[-1][1]]
        elif role is Role.OTHER:
            # Holding a field that every alert has, such as the product's name, would hold them all.
            keys = [key for novelty, key in match.new_others if novelty == match.readings[role].novelty]
        elif role in _VARIED:
            keys += [field.path[-2][1] for each, field in details.fields if each is role and len(field.path) > 2]
            # The other arguments may churn, so the one that was new is held by itself.
            keys += [key for _, key in match.new_others]
        self._add(details, keys, cause, cleared)

    def hold_actor(self, details: Details, cause: Cause, cleared: Container[Cause]) -> None:
        """For a burst, in which no detail need be new: the same account or source doing the same again."""
        by_role = dict(details.fields)
        if field := by_role.get(Role.ACTOR) or by_role.get(Role.ORIGIN):
            self._add(details, [field.path[-1][1]], cause, cleared)

    def _add(self, details: Details, keys: list[int], cause: Cause, cleared: Container[Cause]) -> None:
        values = self._patterns.read[details.pattern].values
        if len(values) >= _MOST_VALUES:
            # There is no room to tell the values apart, so the whole pattern is held.
            keys = [details.fields[0][1].path[-1][1]]
        for key in keys:
            causes = [each for each in values.get(key, ()) if each not in cleared]
            if len(causes) < _MOST_CAUSES and cause not in causes:
                values[key] = [*causes, cause]
                self._patterns.save(details.pattern)

    def renew(self, details: Details) -> None:
        """Records that are not saved for long are pruned, and a hold must last for as long as its alert comes."""
        self._patterns.save(details.pattern)

    def causes(self, details: Details, match: BaselineMatch, cleared: Container[Cause]) -> list[Cause]:
        """What holds this alert. The hold is lifted for all hosts once every cause has a verdict."""
        values = self._patterns.read[details.pattern].values
        if not values:
            return []
        found: list[Cause] = []
        for key in filter(values.__contains__, details.values):
            found += values[key]
        for role, field in details.fields if match.novelty else ():
            if role in _VARIED and match.readings[role].novelty == Novelty.CHURN:
                coarser = values.get(field.path[-2][1], ())
                found += coarser if len({dedup_key for dedup_key, _ in coarser}) == _MOST_CAUSES else ()
        return found and [cause for cause in found if cause not in cleared]
