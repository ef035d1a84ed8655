"""Teaches the baseline about routine from before the raw alerts, such as a job that runs once a week.

An older alert has lost its details. So this is done only for alerts that have none to lose: the stored row of a held
alert without a command, object or further field says all there is to say, and an older row that equals it was the same.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache

from msgspec import structs

from foundation.history import DAY, History
from model.profile import Profile
from triage.baseline.details import Role
from triage.baseline.routine import Baseline
from triage.baseline.values import FORGOTTEN_AFTER_S, ROUTINE_DAYS
from triage.reasons import Reason
from triage.store import Store
from triage.store.alerts import decode_facts
from triage.store.marks import LAST_SEQ
from triage.store.rule_history import RuleHistory
from triage.store.upgrade import FirstRelease, Outline
from triage.upgrade.held_alerts import HeldAlerts
from wazuh_integration.alert import Facts

_HARMLESS = (Reason.ROUTINE.code, Reason.LOW_SCORE.code)
_STORED_WHOLE = (Role.KIND, Role.ACTOR, Role.ORIGIN, Role.DESTINATION, Role.PARENT)
# These bound the memory: the kinds of row, the alerts of each on one day, and all alerts together.
_MOST_KINDS, _MOST_IN_A_DAY, _MOST_ALERTS = 50_000, 200, 1_000_000
_CALLS_APART = 10_000


def learn_older_routine(store: Store, held: HeldAlerts, still_working: Callable[[], None]) -> None:
    first_seq = RuleHistory(store).first_raw_seq()
    if first_seq is None or not (first := store.alerts.get(first_seq)):
        return
    start = first.alert.time
    examples = _suppressed_kinds(store, first_seq, still_working)
    earlier = _latest_days(store, examples, first_seq, start, still_working)
    alerts = []
    for kind, seq in examples.items():
        if kind in earlier and (whole := held.get(seq)) and _has_no_details(whole.profile):
            details, subject = whole.profile.details, whole.alert.subject
            alerts += [(moment, details, subject) for day in earlier[kind].values() for moment in day]
        still_working()
    history = History(store.load_history)
    baseline = Baseline(history)
    for number, (moment, details, subject) in enumerate(sorted(alerts, key=lambda alert: alert[0])):
        # The site's age starts at the first raw alert, so these come at an age below zero.
        baseline.observe(details, subject, moment, moment - start, core=False, learn=True)
        if not number % _CALLS_APART:
            still_working()
    store.save_history(history.drain(), time.time())


def _has_no_details(profile: Profile) -> bool:
    return not profile.grade and all(role in _STORED_WHOLE for role, _ in profile.details.fields)


@lru_cache(maxsize=4096)
def _without_source_port(facts: bytes) -> Facts:
    return structs.replace(decode_facts(facts), source_port="")


def _kind(row: Outline) -> Hashable:
    return row.rule, row.host, row.account, row.source, row.destination, _without_source_port(row.facts)


def _rows(store: Store, first_seq: int, last_seq: int, still_working: Callable[[], None]) -> Iterator[Outline]:
    for page in FirstRelease(store).outlines(first_seq, last_seq):
        yield from page
        still_working()


def _suppressed_kinds(store: Store, first_seq: int, still_working: Callable[[], None]) -> dict[Hashable, int]:
    """Each kind of row that the first release suppressed as harmless, with the first held alert of that kind."""
    examples: dict[Hashable, int] = {}
    for row in _rows(store, first_seq, LAST_SEQ.read(store), still_working):
        if row.reason in _HARMLESS and len(examples) < _MOST_KINDS:
            examples.setdefault(_kind(row), row.seq)
    return examples


def _latest_days(
    store: Store, kinds: dict[Hashable, int], first_seq: int, start: float, still_working: Callable[[], None]
) -> dict[Hashable, dict[float, list[float]]]:
    """For each kind, the times of its alerts on the last few days that it had before `start`."""
    found: dict[Hashable, dict[float, list[float]]] = {}
    kept = 0
    for row in _rows(store, 0, first_seq - 1, still_working):
        moment = row.ms / 1000
        if not 0 < start - moment < FORGOTTEN_AFTER_S or row.reason == Reason.HIGH_SCORE or _kind(row) not in kinds:
            continue
        days = found.setdefault(_kind(row), {})
        times = days.setdefault(moment // DAY, [])
        if not times or (len(times) < _MOST_IN_A_DAY and kept < _MOST_ALERTS):
            times.append(moment)
            kept += 1
        if len(days) > ROUTINE_DAYS + 1:
            kept -= len(days.pop(min(days)))
    return found
