"""Gathers all that bears on an alert, so that the detectors and the excuses need nothing else."""

from collections.abc import Iterable, Sequence
from math import inf

from msgspec import Struct

from foundation.history import DAY, History
from model.bundle import shipped_text_model
from model.features import Windows
from model.knowledge import knowledge as known_of_attacks
from model.noise_list import NoiseList
from model.observer import Observation, Observer, Sighting
from model.profile import Profile, Profiler, stream_of
from model.scorer import Scorer
from model.text import text_of
from rules.coarse_keys import coarse_key
from rules.enrichment import EnrichedAlert, Knowledge
from rules.sigma import Match
from rules.suppression import Rulebook, SiteRule
from triage.baseline.details import Details
from triage.baseline.logons import NO_FAILURES, Failures
from triage.baseline.matches import MatchHistory
from triage.baseline.rates import Count
from triage.baseline.routine import BaselineMatch
from triage.policy.feedback import Answer, Feedback
from triage.reasons import Reason
from wazuh_integration.addresses import is_inside
from wazuh_integration.alert import Alert
from wazuh_integration.event import Event, Family

_FILE_CHANGES_S = 300
_IDS = Family.IDS


class Evidence(Struct, frozen=True, kw_only=True, gc=False):
    """What is known of an alert before it is scored."""

    enriched: EnrichedAlert
    details: Details
    baseline: BaselineMatch
    # The host that it concerns: see `concerned`.
    host: str
    # For incidents: a late alert counts as now, and one that is far ahead at worst opens an incident of its own.
    now: float = 0
    # How long the site has been watched, in seconds.
    age: float = 0
    # It is one of our own events, or a vulnerability or configuration result. A rule for these is built in.
    built_in: Reason | None = None
    # The site rules that cover it; and if there is none, one that would have, had it not expired.
    rules: tuple[SiteRule, ...] = ()
    lapsed_rule: SiteRule | None = None
    # The Sigma rules that it matches, and those of them that its pattern has never or seldom matched before.
    matches: tuple[Match, ...] = ()
    new_matches: tuple[Match, ...] = ()
    rare_matches: tuple[Match, ...] = ()
    text_score: float = 0
    failures: Failures = NO_FAILURES
    # About how many files changed on its host in the last five minutes.
    file_changes: float = 0
    # Its source, or its host, was part of a confirmed threat in the last day.
    confirmed_source: bool = False
    confirmed_host: bool = False
    # It was part of a threat on this host, or a lead has rejected it as routine.
    barred: bool = False
    # The verdicts that have called it harmless on this host.
    answers: tuple[Answer, ...] = ()
    # It is on the shipped noise list: see `model.noise_list`.
    known_noise: bool = False
    # For a plain alert, its key from `rules.coarse_keys`.
    coarse_key: str = ""
    # Its own step, and the window that ends with it.
    features: bytes = b""
    window: bytes = b""


def concerned(alert: Alert) -> str:
    """The alert's subject. But a network sensor reports on many machines, so there it is the inside address."""
    if alert.event.family is _IDS and not alert.facts.endpoint:
        inside = alert.source if alert.event.inside else alert.destination if is_inside(alert.destination) else ""
        if inside and alert.host.address not in (alert.source, alert.destination):
            return inside
    return alert.subject


class _Known(Struct, frozen=True, gc=False):
    """What rules, lists and the text model say of an alert."""

    enriched: EnrichedAlert
    matches: tuple[Match, ...]
    rules: tuple[SiteRule, ...]
    lapsed_rule: SiteRule | None
    text_score: float
    features: bytes


def _sighting(profile: Profile, known: _Known) -> Sighting:
    alert = known.enriched.alert
    # What a rule hides must not become routine behind it, or it would stay hidden outside the rule.
    learn = not (known.rules or alert.facts.posture)
    return Sighting(profile, stream_of(alert), alert.subject, alert.time, known.features, known.enriched.core, learn)


class Gatherer:
    def __init__(self, history: History, key: bytes) -> None:
        """`key` is the site's own, for the baseline's hashes."""
        self._profile = Profiler(key).profile
        self._observer, self._windows = Observer(history), Windows(history)
        self._noise, self._matches = NoiseList(history), MatchHistory(history)
        self._file_changes = history.table("file changes", Count)

    def use(self, knowledge: Knowledge, rulebook: Rulebook, feedback: Feedback, scorer: Scorer) -> None:
        """Call this before each batch."""
        self._knowledge, self._rulebook, self._feedback = knowledge, rulebook, feedback
        self._window, self._noise_list = scorer.window, scorer.bundle.manifest.grounds
        self._text_model = scorer.bundle.text_model or shipped_text_model()
        # By event and matches, the text's score and the features of `KNOWLEDGE`.
        self._read: dict[tuple[Event, tuple[Match, ...]], tuple[float, bytes]] = {}

    def gather(self, alerts: Sequence[Alert], own_events: Iterable[bool]) -> list[Evidence]:
        """One step at a time for all the alerts, as each step's code and tables then stay in the CPU's caches."""
        matches = list(map(self._knowledge.detections.matches, alerts))
        profiles = list(map(self._profile, alerts, matches))
        known = list(map(self._look_up, alerts, matches))
        sightings = list(map(_sighting, profiles, known))
        observations = list(self._observer.observe(sightings))
        return list(map(self._evidence, known, sightings, observations, own_events))

    def _look_up(self, alert: Alert, matches: tuple[Match, ...]) -> _Known:
        enriched = self._knowledge.enrich(alert)
        rules, lapsed = self._rulebook.consult(enriched)
        if not (read := self._read.get(key := (alert.event, matches))):
            text_score = self._text_model.score(text_of(alert))
            read = self._read[key] = text_score, known_of_attacks(alert.event, matches, text_score)
        return _Known(enriched, matches, rules, lapsed, *read)

    def _evidence(self, known: _Known, sighting: Sighting, seen: Observation, own_event: bool) -> Evidence:
        enriched, matches, profile, feedback = known.enriched, known.matches, sighting.profile, self._feedback
        alert, details, stream = enriched.alert, profile.details, sighting.stream
        built_in = Reason.OWN_EVENT if own_event else Reason.POSTURE if alert.facts.posture else None
        host, step = concerned(alert), seen.features + (b"\1" if enriched.core else b"\0")
        new_matches, rare_matches = self._matches.unusual_among(
            matches, details.pattern, self._knowledge.detections, seen.age, sighting.learn
        )
        coarse = coarse_key(alert) if profile.plain else ""
        confirmed = feedback.confirmed
        return Evidence(
            enriched=enriched,
            details=details,
            baseline=seen.baseline,
            host=host,
            now=max(seen.now, alert.time),
            age=seen.age,
            built_in=built_in,
            rules=known.rules,
            lapsed_rule=known.lapsed_rule,
            matches=matches,
            new_matches=new_matches,
            rare_matches=rare_matches,
            text_score=known.text_score,
            failures=seen.failures,
            file_changes=self._file_changes[sighting.subject].add(seen.now, _FILE_CHANGES_S)
            if "syscheck" in alert.rule.groups
            else 0,
            confirmed_source=bool(confirmed) and seen.now - confirmed.get(alert.source, -inf) < DAY,
            confirmed_host=bool(confirmed) and seen.now - confirmed.get(host, -inf) < DAY,
            barred=bool(feedback.barred)
            and feedback.bars(alert, details.dedup_key, details.content_key, details.pattern),
            answers=feedback.answers(alert, host, details.dedup_key, coarse) if feedback.cleared else (),
            known_noise=self._noise.includes(self._noise_list, profile, seen, stream),
            coarse_key=coarse,
            features=step,
            window=self._windows.push(stream, step, self._window),
        )
