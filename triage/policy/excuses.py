"""Who may excuse what. Each grantor says whether it has grounds, and `EXCUSES` says whether those count."""

from collections.abc import Callable, Mapping
from enum import Enum
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from foundation.history import DAY
from rules.suppression import SiteRule
from triage.baseline.details import Role
from triage.baseline.matches import CRITICAL
from triage.baseline.values import ROUTINE_DAYS, Novelty
from triage.policy.evidence import Evidence
from triage.policy.feedback import Answer
from triage.policy.findings import Judgement
from triage.reasons import Reason
from triage.records import Excuse, Finding, Grantor, Kind, Strength


class When(Enum):
    ALWAYS = "always"
    # The rule names the finding, or the verdict's card showed it.
    NAMED = "if it names the finding"
    # It has not called for a person before, not even in a warm-up; or an analyst has cleared it since.
    UNCALLED = "if it never called for a person"
    TO_LIST = "only down to the list"


_EVERYDAY = (Kind.LEVEL, Kind.NOVELTY, Kind.SURPRISE, Kind.SUSPICION, Kind.BURST)
# A kind of finding that is not in a grantor's row is never excused by that grantor.
EXCUSES: dict[Grantor, dict[Kind, When]] = {
    Grantor.RULE: {Kind.TAMPERING: When.NAMED, Kind.KNOWN_BAD: When.NAMED} | dict.fromkeys(_EVERYDAY, When.ALWAYS),
    Grantor.NOISE_LIST: {Kind.NOVELTY: When.ALWAYS, Kind.SURPRISE: When.ALWAYS},
    Grantor.HISTORY: {
        Kind.LEVEL: When.TO_LIST,
        Kind.NOVELTY: When.UNCALLED,
        Kind.SURPRISE: When.UNCALLED,
        Kind.SUSPICION: When.UNCALLED,
    },
    Grantor.VERDICT: dict.fromkeys((Kind.KNOWN_BAD, *_EVERYDAY), When.NAMED),
}
# What a silence for maintenance lets through, besides every strong finding.
_SPARED = frozenset(
    reason.code
    for reason in (
        *(Reason.HIGH_LEVEL, Reason.UNBLOCKED_IPS, Reason.MASS_FILE_CHANGE, Reason.NEW_ON_CORE, Reason.NEVER_ROUTINE),
        *(Reason.BRUTE_FORCE, Reason.PASSWORD_SPRAY, Reason.LOGON_AFTER_FAILURES, Reason.RECORDS_LEAVING),
    )
)
_UNUSUAL_RATE, _MODEL_FAILED, _HIGH_SCORE = Reason.UNUSUAL_RATE.code, Reason.MODEL_FAILED.code, Reason.HIGH_SCORE.code


class Record(Struct, frozen=True, gc=False):
    """What the site's history says of an alert's findings."""

    # By topic, the earlier days on which the site had it.
    days: Mapping[str, int] = {}
    # The fingerprints that have called for a person, and that no analyst has cleared.
    called: frozenset[str] = frozenset()


class _Grounds(NamedTuple):
    excuse: Excuse
    names_it: bool = False
    called: bool = False


def excuse_for(finding: Finding, evidence: Evidence, judgement: Judgement, record: Record) -> Excuse | None:
    """The first excuse that drops the finding, or else one that at least brings it down to the list."""
    partial = None
    for grantor, grounds_of in _GRANTORS:
        when = EXCUSES[grantor].get(finding.kind)
        if when is None or (grounds := grounds_of(finding, evidence, judgement, record)) is None:
            continue
        if (when is When.NAMED and not grounds.names_it) or (when is When.UNCALLED and grounds.called):
            continue
        excuse = replace(grounds.excuse, down_to_list=True) if when is When.TO_LIST else grounds.excuse
        if not excuse.down_to_list:
            return excuse
        partial = partial or excuse
    return partial


def rule_excuses(rule: SiteRule, finding: Finding) -> bool:
    """For a suppress rule that covers the finding's alert."""
    when, grounds = EXCUSES[Grantor.RULE].get(finding.kind), _of_rule(rule, finding)
    return bool(grounds and (when is When.ALWAYS or (when is When.NAMED and grounds.names_it)))


def _of_rule(rule: SiteRule, finding: Finding) -> _Grounds | None:
    if not rule.suppresses or (rule.spares_floors and (finding.strength is Strength.STRONG or finding.name in _SPARED)):
        return None
    return _Grounds(Excuse(Grantor.RULE, rule.id), rule.names(finding.name))


def _by_rule(finding: Finding, evidence: Evidence, _judgement: Judgement, _record: Record) -> _Grounds | None:
    found = None
    for rule in evidence.rules:
        grounds = _of_rule(rule, finding)
        if grounds and grounds.names_it:
            return grounds
        found = found or grounds
    return found or (_BUILT_IN if evidence.built_in else None)


def _by_noise_list(finding: Finding, evidence: Evidence, _judgement: Judgement, _record: Record) -> _Grounds | None:
    applies = evidence.known_noise and not (evidence.barred or evidence.new_matches or finding.rule_id)
    return _NOISE if applies else None


def _by_history(finding: Finding, evidence: Evidence, judgement: Judgement, record: Record) -> _Grounds | None:
    match = evidence.baseline
    if evidence.barred:
        return None
    if finding.kind is Kind.LEVEL:
        # What laptops show every day is still news on a core asset.
        days = record.days.get(finding.topic, 0)
        usual = days >= ROUTINE_DAYS and not (evidence.enriched.core and not match.days_here)
        return _Grounds(Excuse(Grantor.HISTORY, days=days), called=True) if usual else None
    if not match.routine or evidence.new_matches or finding.name in (_UNUSUAL_RATE, _MODEL_FAILED):
        return None
    # An alert without details is routine by its rule alone, which says nothing against the network.
    if finding.name == _HIGH_SCORE and (evidence.known_noise or judgement.taught_as_threat):
        return None
    # The routine may have been learnt before the Sigma rule that objects to it was loaded. Our own rules, which come
    # with an upgrade, and the critical ones of others are then told. The rest only put it on the list for a few days.
    rule = next((each for each in evidence.matches if each.id == finding.rule_id), None)
    if rule and (rule in evidence.rare_matches if rule.own else rule.rank >= CRITICAL):
        return None
    key, days, hosts, first = match.precedent
    since = (evidence.now - (evidence.age - first)) // DAY * DAY
    called = judgement.held or finding.fingerprint in record.called
    return _Grounds(
        Excuse(Grantor.HISTORY, key, since, days, hosts, down_to_list=rule in evidence.rare_matches), called=called
    )


def _by_verdict(finding: Finding, evidence: Evidence, _judgement: Judgement, _record: Record) -> _Grounds | None:
    if not evidence.answers or evidence.barred or finding.name == _MODEL_FAILED:
        return None
    answer = next((answer for answer in evidence.answers if _showed(answer, finding)), None)
    if answer is None:
        return _Grounds(Excuse(Grantor.VERDICT))
    # The card cannot have shown an address that is new since, or a rate that is.
    match = evidence.baseline
    differs = max(match.readings[: Role.OTHER]).novelty == Novelty.NEVER or finding.name == _UNUSUAL_RATE
    return _Grounds(Excuse(Grantor.VERDICT, answer.name, answer.time, down_to_list=differs), names_it=True)


def _showed(answer: Answer, finding: Finding) -> bool:
    if finding.strength is Strength.MINOR:
        return True
    if answer.until < inf and (finding.strength is Strength.STRONG or finding.kind is Kind.BURST):
        return False
    if answer.shown is not None:
        return finding.shown_as in answer.shown
    # A verdict without a card's findings is about the alert itself, which is then no longer new. It is not about a
    # rate, or a rule's match that calls for a person by itself.
    return finding.kind is Kind.NOVELTY or finding.shown_as == finding.name


_NOISE, _BUILT_IN = _Grounds(Excuse(Grantor.NOISE_LIST)), _Grounds(Excuse(Grantor.RULE))
_GRANTORS: tuple[tuple[Grantor, Callable[[Finding, Evidence, Judgement, Record], _Grounds | None]], ...] = (
    (Grantor.RULE, _by_rule),
    (Grantor.NOISE_LIST, _by_noise_list),
    (Grantor.HISTORY, _by_history),
    (Grantor.VERDICT, _by_verdict),
)
