"""What would become of stored samples under another model. Their stored findings stand, and only the score changes."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from model.profile import Profiler
from model.scorer import Score, Scorer
from model.site_model import Case
from rules.coarse_keys import coarse_key
from triage.learning.stored_events import with_stored_event
from triage.reasons import Reason
from triage.records import Decision, Excuse, Grantor, Outcome, Sample, Strength

DedupKeys = Container[tuple[str, str]]
_OUTCOMES = (Outcome.SUPPRESS, Outcome.LIST, Outcome.NOTIFY, Outcome.NOTIFY)
_OF_THE_MODEL = (Reason.HIGH_SCORE.code, Reason.MODEL_FAILED.code)


class Verdicts(NamedTuple):
    """The dedup keys, each with its host, that analysts had cleared and confirmed by the time of the samples."""

    cleared: DedupKeys = ()
    barred: DedupKeys = ()


def case_of(sample: Sample) -> Case:
    decision = sample.decision
    return Case(decision.dedup_key, decision.alert.subject, decision.alert.time, decision.features)


def outcomes(scorer: Scorer, threshold: float, samples: Sequence[Sample], verdicts: Verdicts) -> Iterator[Outcome]:
    """For each sample: suppress, list or notify."""
    windows, profiler = [sample.padded(scorer.window) for sample in samples], Profiler(b"")
    plain = [profiler.profile(with_stored_event(sample.decision, b"")).plain for sample in samples]
    cases = [
        case_of(sample)._replace(coarse_key=coarse_key(sample.decision.alert) if is_plain else "")
        for sample, is_plain in zip(samples, plain, strict=True)
    ]
    for sample, is_plain, score in zip(samples, plain, scorer.judge(windows, cases, threshold), strict=True):
        decision = sample.decision
        weight = max((each.weight for each in decision.findings if each.name not in _OF_THE_MODEL), default=0)
        if score.refined >= threshold and not _is_score_excused(decision, is_plain, score, verdicts):
            weight = Strength.SERIOUS
        elif not _excuse_of(decision) or (decision.dedup_key, decision.alert.subject) in verdicts.barred:
            weight = max(weight, Strength.MINOR)
        yield _OUTCOMES[weight]


def _excuse_of(decision: Decision) -> Excuse | None:
    """What excused the alert for being unfamiliar."""
    return next((each.excuse for each in decision.findings if each.name == Reason.UNFAMILIAR), None)


def _is_score_excused(decision: Decision, plain: bool, score: Score, verdicts: Verdicts) -> bool:
    """Whoever excused the alert for being unfamiliar would have excused a high score too, but for the noise list."""
    dedup_key, excuse = (decision.dedup_key, decision.alert.subject), _excuse_of(decision)
    if excuse and excuse.grantor is Grantor.RULE:
        return True
    if plain or score.taught_as_threat or dedup_key in verdicts.barred:
        return False
    return dedup_key in verdicts.cleared or bool(excuse and excuse.grantor is not Grantor.NOISE_LIST)
