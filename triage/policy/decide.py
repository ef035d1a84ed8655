"""The decision: the strongest finding that no excuse drops. `decide` is pure, and nothing after it suppresses."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from triage.policy.evidence import Evidence
from triage.policy.excuses import Record, excuse_for
from triage.policy.findings import Judgement
from triage.reasons import Reason
from triage.records import Finding, Grantor, Priority, Strength

_EXCUSED_AS = {Grantor.HISTORY: Reason.ROUTINE, Grantor.NOISE_LIST: Reason.LOW_SCORE, Grantor.VERDICT: Reason.CLEARED}
_WITH_SUBJECT = (Reason.FORWARD_RULE.code, Reason.INDICATOR.code)
_SERIOUS, _weight = Strength.SERIOUS, attrgetter("weight")


class Ruling(Struct, frozen=True, gc=False):
    # All that were raised, each with its excuse if it has one. The one that decided comes first.
    findings: tuple[Finding, ...]
    # The code of that finding or, if none is left, of its excuse.
    reason: str
    # None suppresses the alert, UNFAMILIAR lists it, and anything higher calls for a person.
    priority: Priority | None
    score: float
    # Those that no excuse drops; and of these, the ones of which a person must have been told.
    standing: tuple[Finding, ...] = ()
    calling: tuple[Finding, ...] = ()


def decide(found: Sequence[Finding], evidence: Evidence, judgement: Judgement, record: Record) -> Ruling:
    findings = [
        replace(finding, excuse=excuse) if (excuse := excuse_for(finding, evidence, judgement, record)) else finding
        for finding in found
    ]
    if len(findings) > 1:
        findings.sort(key=_weight, reverse=True)
    first, score = findings[0], 1.0 if judgement.score is None else judgement.score
    if not (weight := first.weight):
        return Ruling(tuple(findings), _excused_as(first, evidence), None, score)
    reason = f"{first.name}:{first.subject}" if first.name in _WITH_SUBJECT else first.name
    standing = tuple(filter(_weight, findings))
    calling = tuple([finding for finding in standing if finding.weight >= _SERIOUS]) if weight >= _SERIOUS else ()
    return Ruling(tuple(findings), reason, priority_of(weight, evidence.enriched.core), score, standing, calling)


def priority_of(weight: int, core: bool) -> Priority:
    """Urgency follows the strength of the evidence and the asset."""
    if weight < Strength.SERIOUS:
        return Priority.UNFAMILIAR
    return Priority.URGENT if core or weight == Strength.STRONG else Priority.SCORED


def _excused_as(finding: Finding, evidence: Evidence) -> str:
    assert finding.excuse
    if finding.excuse.grantor is not Grantor.RULE:
        return _EXCUSED_AS[finding.excuse.grantor].code
    own = evidence.built_in is Reason.OWN_EVENT
    if evidence.built_in and (own or not finding.excuse.who):
        return evidence.built_in.code
    return Reason.SUPPRESS_RULE.about(finding.excuse.who)
