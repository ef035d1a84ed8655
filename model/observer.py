"""Compares each alert with the site's history, and puts its features together. Training and the service share it."""

from functools import lru_cache
from itertools import chain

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

_DAYS = bytes(min(days * DAY_STEP, 255) for days in range(9))
_BURST_GAP_S, _ANONYMOUS_BURST_GAP_S = 600, 60
_RECENT_S = HOUR / 2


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


@lru_cache(maxsize=8192)
def _day_features(*days: int) -> bytes:
    return bytes([_DAYS[min(count, 8)] for count in days])


@lru_cache(maxsize=4096)
def _news_features(news: News, settled: bool, off_schedule: bool, *days: int) -> bytes:
    flags = [255 * bool(flag) for flag in (news.behaviour, news.expected, news.target)]
    return bytes((*flags, news.argument, 255 * settled, 255 * off_schedule)) + _day_features(*days)


class Observer:
    def __init__(self, history: History) -> None:
        self._clocks, self._recent = history.table("clock", Clock), history.table("recent", _Recent)
        self._rhythm, self._baseline, self._logons = Rhythm(history), Baseline(history), Logons(history)

    def observe(
        self,
        profile: Profile,
        stream: str,
        subject: str,
        time: float,
        core: bool = False,
        learn: bool = True,
        knowledge: bytes = NO_KNOWLEDGE,
    ) -> Observation:
        """Without `learn` the alert is still evidence for later ones, but does not become routine."""
        now, age = self._clocks["site"].tick(time)
        details, failures = profile.details, NO_FAILURES
        match = self._baseline.observe(details, subject, now, age, core, learn)
        if profile.failed_logon:
            # Where a log names neither origin nor account, everybody's typos look alike, and only a fast run counts.
            gap = _BURST_GAP_S if details.origin or details.actor else _ANONYMOUS_BURST_GAP_S
            key, tried = (details.origin, details.tried) if details.origin else (f"{subject} {details.actor}", "")
            failures = self._logons.failed(key, profile.rule.id, now, gap, tried)
        elif profile.successful_logon and details.origin:
            is_new = match.readings[Role.ORIGIN].novelty == Novelty.NEVER
            failures = self._logons.succeeded(details.origin, now, details.actor if is_new else "")
        features = b"%b%b%b%b%c%b%b%b%c%b%b%b" % (
            profile.meaning,
            self._rhythm.observe(profile.kind, stream, now),
            _surprise_features(match.readings),
            _day_features(
                8 * match.routine,
                8 * match.surge,
                8 * match.new_place,
                int(age / DAY),
                match.rule_days,
                match.pattern_days,
                match.days_here,
                match.activity_days,
                match.activity_hosts,
                match.activity_days_here,
                match.actor_days,
                match.actor_days_here,
                match.network_days,
            ),
            count_byte(match.spread),
            self._recently(subject, profile, match, now),
            self._recently(details.actor, profile, match, now) if details.named else b"\0\0",
            self._recently(details.origin, profile, match, now) if details.origin else b"\0\0",
            count_byte(failures.since_success),
            profile.looks,
            knowledge,
            _news_features(match.news, match.settled, match.off_schedule, match.program_days, match.lineage_days),
        )
        return Observation(now, age, match, failures, features)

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
        if match.novelty == Novelty.NEVER:
            recent.last, recent.signs = now, signs + (profile.grade / 255) ** 2
            recent.surprise = surprise + max(reading.surprise for reading in match.readings) / 255
            self._recent.save(key)
        return bytes((int(255 * signs / (1 + signs)), int(255 * surprise / (2 + surprise))))
