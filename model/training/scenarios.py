"""Variants of a labelled trace, so that training cannot lean on how its attack happened to unfold.

In public data an attack starts with a loud scan, on one host, days into the trace. A network trained on that alone
learns to wait for the scan.
"""

import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from operator import attrgetter
from typing import NamedTuple

from foundation.history import DAY, HOUR
from model.profile import Profile
from model.signs import UNUSUAL

THREAT, FALSE_ALARM, UNKNOWN = 1, 0, -1

_LOUD_ALERTS = 200
_MOVED_ALERTS = 40
_MOVED_SPAN_S = 900
_MOVES_PER_STEP = 6
_EARLY_STARTS = 24
_EARLY_ALERTS = 3000
_CUTS, _MOSTLY = 4, 0.9
# The counts of a scan saturate long before it has this many alerts.
LONGEST_STEP = 12_000


class Event(NamedTuple):
    """As much of a labelled alert as the features need."""

    time: float
    profile: Profile
    # Whose window the alert joins, and whom it is about. Most often both are its host.
    stream: str
    subject: str
    label: int
    step: str
    # Its features of `model.knowledge`.
    knowledge: bytes


Trace = list[Event]


def variants(trace: Trace, rng: random.Random) -> Iterator[tuple[str, Trace]]:
    """Each is run from a blank history."""
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    trace = [event for event in trace if event.label != THREAT or next(numbers[event.step]) < LONGEST_STEP]
    yield "as recorded", trace
    plain = [event.profile.plain for event in trace if event.label == THREAT]
    yield from (_rearranged if sum(plain) > _MOSTLY * len(plain) else _cut_short)(trace, rng)


def _cut_short(trace: Trace, rng: random.Random) -> Iterator[tuple[str, Trace]]:
    """Two days at a time. An attack that only history could reveal is left unlabelled there."""
    for _ in range(_CUTS):
        start = rng.choice(trace).time
        yield (
            "cut short",
            [
                event._replace(label=UNKNOWN) if event.label == THREAT and event.profile.grade < UNUSUAL else event
                for event in trace
                if 0 <= event.time - start < 2 * DAY
            ],
        )


def _rearranged(trace: Trace, rng: random.Random) -> Iterator[tuple[str, Trace]]:
    """Attacks that show in plain alerts, without accounts or commands, can be moved to any host and time."""
    steps: dict[str, Trace] = defaultdict(list)
    for event in trace:
        if event.label == THREAT:
            steps[event.step].append(event)
    attack = [(events[0].time - 60, events[-1].time + 60) for events in steps.values()]
    background = [
        event
        for event in trace
        if event.label == FALSE_ALARM
        or (event.label == UNKNOWN and not any(start <= event.time <= end for start, end in attack))
    ]
    if not background or not steps:
        return
    quiet_steps = [events for events in steps.values() if len(events) < _LOUD_ALERTS]
    yield "quiet", _merged(background, *quiet_steps)

    scenes = _scenes(steps)
    yield "moved", _merged(background, *(_moved(scene, background, rng) for scene in scenes * _MOVES_PER_STEP))
    # A host that was silent until the attack, at a site that may collect only one telling log of it.
    for scene in scenes:
        yield "alone", scene
        for rule in dict.fromkeys(event.profile.rule for event in scene if event.profile.rule.tactics):
            yield "alone", [event for event in scene if event.profile.rule == rule]
    times = [event.time for event in background]
    for number in range(_EARLY_STARTS):
        start = rng.choice(times) if number % 2 else rng.uniform(times[0], times[-1])
        first = min(bisect_left(times, start), len(times) - 1)
        opening = background[first : max(bisect_left(times, start + 8 * HOUR), first + 1)][:_EARLY_ALERTS]
        yield (
            "early",
            _merged(opening, *(_moved(scene, opening, rng) for scene in rng.sample(scenes, min(2, len(scenes))))),
        )


def _merged(*traces: Trace) -> Trace:
    return sorted((event for trace in traces for event in trace), key=attrgetter("time"))


def _scenes(steps: dict[str, Trace]) -> list[Trace]:
    """Each step's opening alone, and each run of quiet steps that follow one another."""
    openings = [
        [
            event
            for event in events[: _MOVED_ALERTS if len(events) >= _LOUD_ALERTS else None]
            if event.time - events[0].time < _MOVED_SPAN_S
        ]
        for events in steps.values()
    ]
    quiet = [opening for opening, events in zip(openings, steps.values(), strict=True) if len(events) < _LOUD_ALERTS]
    runs = [first + second for first, second in pairwise(quiet) if 0 <= second[0].time - first[0].time < _MOVED_SPAN_S]
    return openings + runs + runs


def _moved(scene: Trace, background: Trace, rng: random.Random) -> Trace:
    """The scene at another time and pace, with its main host swapped for another."""
    main = Counter(event.subject for event in scene).most_common(1)[0][0]
    # Choosing a kind of alert first puts as many scenes after a rare logon as in the midst of daily chatter.
    kind = rng.choice(list(dict.fromkeys(event.profile.rule for event in background)))
    anchor = rng.choice([event for event in background if event.profile.rule == kind])
    start, pace = anchor.time + 10 ** rng.uniform(0.5, 4), 2 ** rng.uniform(-1.5, 2.5)
    hosts = {main: anchor.subject, anchor.subject: main}
    return [
        event._replace(time=start + (event.time - scene[0].time) * pace, stream=host, subject=host)
        for event in scene
        for host in [hosts.get(event.subject, event.subject)]
    ]
