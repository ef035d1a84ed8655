"""Gathers all that bears on an alert, so that the detectors and the excuses need nothing else."""

from math import inf

from msgspec import Struct

from foundation.history import DAY, History
from model.bundle import shipped_text_model
from model.coverage import TrainingCoverage
from model.features import Windows
from model.knowledge import knowledge as known_of_attacks
from model.observer import Observer
from model.profile import Profiler, stream_of
from model.scorer import Scorer
from model.text import text_of
from rules.coarse_habits import coarse_habit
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
from wazuh_integration.event import Family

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
    # It is on the shipped noise list: see `model.coverage`.
    known_noise: bool = False
    # For a plain alert, its key from `rules.coarse_habits`.
    coarse_habit: str = ""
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


class Gatherer:
    def __init__(self, history: History, key: bytes) -> None:
        """`key` is the site's own, for the baseline's hashes."""
        self._profile = Profiler(key).profile
        self._observer, self._windows = Observer(history), Windows(history)
        self._coverage, self._matches = TrainingCoverage(history), MatchHistory(history)
        self._file_changes = history.table("file changes", Count)

    def use(self, knowledge: Knowledge, rulebook: Rulebook, feedback: Feedback, scorer: Scorer) -> None:
        """Call this before each batch."""
        self._knowledge, self._rulebook, self._feedback = knowledge, rulebook, feedback
        self._window, self._noise_list = scorer.window, scorer.bundle.manifest.grounds
        self._score_text = (scorer.bundle.text_model or shipped_text_model()).score

    def gather(self, alert: Alert, own_event: bool) -> Evidence:
        feedback, detections = self._feedback, self._knowledge.detections
        built_in = Reason.OWN_EVENT if own_event else Reason.POSTURE if alert.facts.posture else None
        matches = detections.matches(alert)
        profile, enriched = self._profile(alert, matches), self._knowledge.enrich(alert)
        subject, stream, host, details = alert.subject, stream_of(alert), concerned(alert), profile.details
        rules, lapsed = self._rulebook.consult(enriched)
        # What a rule hides must not become routine behind it, or it would stay hidden outside the rule.
        learn = not (rules or alert.facts.posture)
        text_score = self._score_text(text_of(alert))
        known = known_of_attacks(alert.event, matches, text_score)
        seen = self._observer.observe(profile, stream, subject, alert.time, enriched.core, learn, known)
        step = seen.features + (b"\1" if enriched.core else b"\0")
        new_matches, rare_matches = self._matches.unusual_among(matches, details.pattern, detections, seen.age, learn)
        coarse = coarse_habit(alert) if profile.plain else ""
        confirmed = feedback.confirmed
        return Evidence(
            enriched=enriched,
            details=details,
            baseline=seen.baseline,
            host=host,
            now=max(seen.now, alert.time),
            age=seen.age,
            built_in=built_in,
            rules=rules,
            lapsed_rule=lapsed,
            matches=matches,
            new_matches=new_matches,
            rare_matches=rare_matches,
            text_score=text_score,
            failures=seen.failures,
            file_changes=self._file_changes[subject].add(seen.now, _FILE_CHANGES_S)
            if "syscheck" in alert.rule.groups
            else 0,
            confirmed_source=bool(confirmed) and seen.now - confirmed.get(alert.source, -inf) < DAY,
            confirmed_host=bool(confirmed) and seen.now - confirmed.get(host, -inf) < DAY,
            barred=bool(feedback.barred) and feedback.bars(alert, details.habit, details.activity, details.pattern),
            answers=feedback.answers(alert, details.habit, coarse) if feedback.cleared else (),
            known_noise=self._coverage.covers(self._noise_list, profile, seen, stream),
            coarse_habit=coarse,
            features=step,
            window=self._windows.push(stream, step, self._window),
        )
