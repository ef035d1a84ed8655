"""What the pipeline would rule on stored samples with another model. The ruling is that of `decide` itself."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from model.coverage import within
from model.features import DAY_STEP, POSITION
from model.profile import Profile, Profiler
from model.scorer import Scorer
from model.signs import UNUSUAL
from model.site_model import Case
from rules.coarse_habits import coarse_habit
from rules.enrichment import EnrichedAlert
from rules.floors import Floor
from triage.baseline.details import Role
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import Reading
from triage.engine.decision import decide
from triage.engine.evidence import Evidence
from triage.engine.suspicion import Suspicion
from triage.learning.stored_events import with_stored_event
from triage.reasons import Reason, read_reason
from triage.records import Decision, Outcome, Priority, Sample

Habits = Container[tuple[str, str]]
# No model has a say in these.
_FIXED = {
    Reason.OWN_EVENT: Outcome.SUPPRESS,
    Reason.POSTURE: Outcome.SUPPRESS,
    Reason.SUPPRESS_RULE: Outcome.SUPPRESS,
    Reason.FORWARD_RULE: Outcome.NOTIFY,
    Reason.INDICATOR: Outcome.NOTIFY,
}
_FLOORS = {floor.value: floor for floor in Floor}
_SURPRISES = (
    Reason.BURST,
    Reason.ATTACK_SIGN,
    Reason.SENSITIVE_OBJECT,
    Reason.REMOTE_FROM_OUTSIDE,
    Reason.STABLE_FIELD,
    Reason.NEW_RULE,
)


class Verdicts(NamedTuple):
    """The habits, each with its host, that analysts had cleared and confirmed by the time of the samples."""

    cleared: Habits = ()
    barred: Habits = ()


def case_of(sample: Sample) -> Case:
    decision = sample.decision
    return Case(decision.habit, decision.alert.subject, decision.alert.time, decision.features)


def outcomes(scorer: Scorer, threshold: float, samples: Sequence[Sample], verdicts: Verdicts) -> Iterator[Outcome]:
    """For each sample: suppress, list or notify. Its host is taken to have given no other cause."""
    windows, profiler = [sample.padded(scorer.window) for sample in samples], Profiler(b"")
    profiles = [profiler.profile(with_stored_event(sample.decision, b"")) for sample in samples]
    cases = [
        case_of(sample)._replace(coarse_habit=coarse_habit(sample.decision.alert) if profile.plain else "")
        for sample, profile in zip(samples, profiles, strict=True)
    ]
    for sample, profile, score in zip(samples, profiles, scorer.judge(windows, cases, threshold), strict=True):
        decision = sample.decision
        if (reason := read_reason(decision.reason)[0]) in _FIXED:
            yield _FIXED[reason]
            continue
        evidence = _evidence(decision, reason, profile, scorer, verdicts)
        # Of a routine alert, nothing but a hold lets the score speak.
        held = reason is Reason.UNANSWERED or (reason is Reason.HIGH_SCORE and not evidence.covered)
        priority = decide(evidence, Suspicion(held and not evidence.cleared), score, threshold).priority
        yield Outcome.SUPPRESS if priority is None else Outcome.NOTIFY if priority >= Priority.SCORED else Outcome.LIST


def _evidence(decision: Decision, reason: Reason, profile: Profile, scorer: Scorer, verdicts: Verdicts) -> Evidence:
    row, circumstances, habit = decision.features, decision.circumstances, (decision.habit, decision.alert.subject)
    surge = row[POSITION["surge"]] > 0
    trained_rates = scorer.bundle.manifest.grounds.get(profile.kind)
    # A forwarded alert is stored under its floor or surprise, whatever else would have been said of it.
    floor, surprise = _FLOORS.get(reason.code), reason if reason in _SURPRISES else None
    return Evidence(
        enriched=EnrichedAlert(decision.alert, core=circumstances.core, kind=circumstances.kind),
        details=profile.details,
        baseline=BaselineMatch(
            readings=tuple(Reading(row[POSITION[f"{role.name.lower()} novelty"]]) for role in Role),
            known=surge or row[POSITION["routine"]] > 0 or reason is Reason.ROUTINE,
            surge=surge,
            days_here=_days_in(row, "pattern days here"),
            actor_days=_days_in(row, "actor days"),
            activity_hosts=_days_in(row, "activity hosts"),
        ),
        floor=floor,
        # A floor that notified at a low score did so on its own account.
        chronic=not decision.notified or decision.score >= circumstances.threshold,
        never_routine=habit in verdicts.barred,
        cleared=habit in verdicts.cleared,
        covered=reason is Reason.LOW_SCORE or bool(profile.plain and trained_rates and within(trained_rates, row)),
        surprise=surprise,
        suspicious_look=(row[POSITION["command grade"]] if profile.details.has_command else profile.grade) >= UNUSUAL,
        features=row,
    )


def _days_in(row: bytes, name: str) -> int:
    return round(row[POSITION[name]] / DAY_STEP)
