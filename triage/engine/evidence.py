"""Gathers all that bears on an alert, so that `decide` needs nothing else."""

from math import inf

from msgspec import Struct

from foundation.history import DAY, History
from model.coverage import TrainingCoverage
from model.features import POSITION, Windows
from model.observer import Observer
from model.profile import stream_of
from model.scorer import Scorer
from model.signs import UNUSUAL
from rules.enrichment import EnrichedAlert, Knowledge
from rules.floors import Floor, Floors
from rules.suppression import Rulebook, SiteRule
from triage.baseline.details import Details
from triage.baseline.routine import BaselineMatch
from triage.engine.preparation import Prepared
from triage.engine.surprises import surprise_in
from triage.incidents.verdicts import Feedback
from triage.reasons import Reason
from wazuh_integration.alert import Alert

_COMMAND_GRADE = POSITION["command grade"]


class Evidence(Struct, frozen=True, kw_only=True):
    """What is known of an alert before it is scored."""

    enriched: EnrichedAlert
    details: Details
    baseline: BaselineMatch
    # For incidents: a late alert counts as now, and one that is far ahead at worst opens an incident of its own.
    now: float = 0
    history_days: int = 0
    own_event: bool = False
    rule: SiteRule | None = None
    lapsed_rule: SiteRule | None = None
    floor: Floor | None = None
    # The site has had this floor, under this rule, day after day.
    chronic: bool = False
    # Its source, or its host, was part of a confirmed threat in the last day.
    confirmed_source: bool = False
    confirmed_host: bool = False
    # It was part of a threat on this host, or a lead has rejected it as routine.
    never_routine: bool = False
    # An analyst has answered this habit on this host with False alarm or Expected activity.
    cleared: bool = False
    # Training covered it as plain noise: see `model.coverage`.
    covered: bool = False
    # Its command, or else its object, is unusual or worse by its own signs.
    suspicious_look: bool = False
    # See `triage.engine.surprises`.
    surprise: Reason | None = None
    # For a plain alert, its key from `rules.coarse_habits`.
    coarse_habit: str = ""
    # Its own step, and the window that ends with it.
    features: bytes = b""
    window: bytes = b""


class Gatherer:
    def __init__(self, history: History) -> None:
        self._observer, self._windows = Observer(history), Windows(history)
        self._coverage, self._floors = TrainingCoverage(history), Floors(history)

    def gather(
        self, prepared: Prepared, knowledge: Knowledge, rulebook: Rulebook, feedback: Feedback, scorer: Scorer
    ) -> Evidence:
        alert, profile, coarse = prepared.alert, prepared.profile, prepared.coarse_habit
        enriched, subject, stream, details = knowledge.enrich(alert), alert.subject, stream_of(alert), profile.details
        rule, lapsed = rulebook.consult(enriched)
        # What a rule hides must not become routine behind it, or it would stay hidden outside the rule.
        learn = not (rule or alert.facts.posture)
        seen = self._observer.observe(profile, stream, subject, alert.time, enriched.core, learn)
        floor = self._floors.observe(enriched, prepared.tampering, seen.baseline, seen.failures, seen.now, seen.age)
        step = seen.features + (b"\1" if enriched.core else b"\0")
        confirmed = feedback.confirmed
        return Evidence(
            enriched=enriched,
            details=details,
            baseline=seen.baseline,
            now=max(seen.now, alert.time),
            history_days=int(seen.age / DAY),
            own_event=prepared.own_event,
            rule=rule,
            lapsed_rule=lapsed,
            floor=floor,
            chronic=floor is not None and self._floors.is_chronic(floor, alert, details.origin, seen.age, learn),
            confirmed_source=bool(confirmed) and seen.now - confirmed.get(alert.source, -inf) < DAY,
            confirmed_host=bool(confirmed) and seen.now - confirmed.get(subject, -inf) < DAY,
            never_routine=bool(feedback.barred) and _is_barred(alert, details, feedback),
            cleared=(details.habit, subject) in feedback.cleared
            or (bool(coarse) and (coarse, subject) in feedback.cleared),
            coarse_habit=coarse,
            covered=self._coverage.covers(scorer.bundle.manifest.grounds, profile, seen, stream),
            suspicious_look=(step[_COMMAND_GRADE] if details.has_command else profile.grade) >= UNUSUAL,
            surprise=None if seen.baseline.routine else surprise_in(alert, details, seen.baseline, step),
            features=step,
            window=self._windows.push(stream, step, scorer.window),
        )


def _is_barred(alert: Alert, details: Details, feedback: Feedback) -> bool:
    """An empty host stands for every host."""
    keys = ((key, host) for key in (details.habit, details.activity) for host in (alert.subject, ""))
    return not feedback.barred.isdisjoint(keys) or feedback.bars_coarsely(alert)
