"""Compares each alert with the site's history, and puts its features together. Training and the service share it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter

from msgspec import Struct

from foundation.history import DAY, HOUR, History
from foundation.site_time import Clock
from model.features import DAY_STEP
from model.knowledge import NO_KNOWLEDGE
from model.profile import Profile
from model.rhythm import Rhythm, count_byte
from triage.baseline.details import Role
from triage.baseline.logons import NO_FAILURES, Failures, Logons
from triage.baseline.rates import faded
from triage.baseline.routine import Baseline, BaselineMatch, News
from triage.baseline.values import Novelty, Reading

_DAYS = bytes(min(days * DAY_STEP, 255) for days in range(256))
_BURST_GAP_S, _ANONYMOUS_BURST_GAP_S = 600, 60
_RECENT_S = HOUR / 2
_NEVER, _surprise = Novelty.NEVER, attrgetter("surprise")
_SHARE = 1024


class Sighting(Struct, frozen=True, gc=False):
    """An alert, as far as the history is concerned."""

    profile: Profile
    stream: str
    subject: str
    time: float
    knowledge: bytes = NO_KNOWLEDGE
    core: bool = False
    # Without this the alert is still evidence for later ones, but does not become routine.
    learn: bool = True


class Observation(Struct, frozen=True, gc=False):
    # The time at which the alert counts, and the site's age then.
    now: float
    age: float
    baseline: BaselineMatch
    failures: Failures
    features: bytes


class _Recent(Struct, array_like=True, gc=False):
    """The signs and surprises of the latest alerts that were not routine, fading over half an hour."""

    last: float = 0
    signs: float = 0
    surprise: float = 0


@lru_cache(maxsize=4096)
def _surprise_features(readings: tuple[Reading, ...]) -> bytes:
    return bytes(chain.from_iterable(readings))


@lru_cache(maxsize=4096)
def _news_features(news: News, settled: bool, off_schedule: bool) -> bytes:
    flags = [255 * bool(flag) for flag in (news.behaviour, news.expected, news.target)]
    return bytes((*flags, news.argument, 255 * settled, 255 * off_schedule))


def _day_features(match: BaselineMatch, age: float) -> bytes:
    """Those of `BASELINE` but the last, and then the last two of `NEWS`."""
    days = (
        8 * match.routine, 8 * match.surge, 8 * match.new_place, int(age / DAY),
        match.rule_days, match.pattern_days, match.days_here,
        match.content_days, match.content_hosts, match.content_days_here,
        match.actor_days, match.actor_days_here, match.network_days,
        match.program_days, match.lineage_days,
    )  # fmt: skip
    try:
        return bytes(days).translate(_DAYS)
    except ValueError:  # More days than a byte holds.
        return bytes([_DAYS[min(count, 8)] for count in days])


class Observer:
    def __init__(self, history: History) -> None:
        self._clocks, self._recent = history.table("clock", Clock), history.table("recent", _Recent)
        self._rhythm, self._baseline, self._logons = Rhythm(history), Baseline(history), Logons(history)

    def observe(self, sightings: Iterable[Sighting]) -> Iterator[Observation]:
        """Each part of the history is independent of the later parts, and so takes many alerts in a row."""
        remaining = iter(sightings)
        while share := list(islice(remaining, _SHARE)):
            tick, compare = self._clocks["site"].tick, self._baseline.observe
            times = [tick(each.time) for each in share]
            matches = [
                compare(each.profile.details, each.subject, now, age, each.core, each.learn)
                for each, (now, age) in zip(share, times, strict=True)
            ]
            rhythms = self._rhythm.observe(
                [(each.profile.kind, each.stream, now) for each, (now, _) in zip(share, times, strict=True)]
            )
            yield from list(map(self._put_together, share, times, matches, rhythms))

    def _put_together(
        self, sighting: Sighting, time: tuple[float, float], match: BaselineMatch, rhythm: bytes
    ) -> Observation:
        (now, age), profile = time, sighting.profile
        details, days = profile.details, _day_features(match, age)
        is_logon = profile.failed_logon or profile.successful_logon
        failures = self._failures(sighting, match, now) if is_logon else NO_FAILURES
        features = b"%b%b%b%b%c%b%b%b%c%b%b%b%b" % (
            profile.meaning,
            rhythm,
            _surprise_features(match.readings),
            days[:-2],
            count_byte(match.spread),
            self._recently(sighting.subject, profile, match, now),
            self._recently(details.actor, profile, match, now) if details.named else b"\0\0",
            self._recently(details.origin, profile, match, now) if details.origin else b"\0\0",
            count_byte(failures.since_success) if is_logon else 0,
            profile.content_features,
            sighting.knowledge,
            _news_features(match.news, match.settled, match.off_schedule),
            days[-2:],
        )
        return Observation(now, age, match, failures, features)

    def _failures(self, sighting: Sighting, match: BaselineMatch, now: float) -> Failures:
        """For a logon, whether it failed or not."""
        profile, details = sighting.profile, sighting.profile.details
        if profile.failed_logon:
            # Where a log names neither origin nor account, everybody's typos look alike, and only a fast run counts.
            gap = _BURST_GAP_S if details.origin or details.actor else _ANONYMOUS_BURST_GAP_S
            key, tried = details.origin or f"{sighting.subject} {details.actor}", details.origin and details.tried
            return self._logons.failed(key, profile.rule.id, now, gap, tried)
        if not details.origin:
            return NO_FAILURES
        is_new = match.readings[Role.ORIGIN].novelty == _NEVER
        return self._logons.succeeded(details.origin, now, details.actor, is_new, details.outside)

    def _recently(self, key: str, profile: Profile, match: BaselineMatch, now: float) -> bytes:
        """What a host, actor or origin had gathered before this alert, which is then added."""
        recent = self._recent.read[key]
        gap = abs(now - recent.last)
        if gap > 8 * _RECENT_S:
            if match.known:
                return b"\0\0"
            signs = surprise = 0.0
        else:
            left = faded(1, gap, _RECENT_S)
            signs, surprise = recent.signs * left, recent.surprise * left
        if match.novelty == _NEVER:
            recent.last, recent.signs = now, signs + (profile.grade / 255) ** 2
            recent.surprise = surprise + max(map(_surprise, match.readings)) / 255
            self._recent.save(key)
        return bytes((int(255 * signs / (1 + signs)), int(255 * surprise / (2 + surprise))))
