"""Reads the rows of older releases in today's form. There are too many of them to rewrite while alerts wait."""

from functools import lru_cache

from msgspec import structs

from model.features import FIRST_FEATURES, POSITION, SECOND_FEATURES, WIDTH, from_second_format
from model.meaning import MEANING, meaning
from rules.coarse_keys import coarse_key
from triage.reasons import Reason, read_reason
from triage.records import Excuse, Finding, Grantor, Kind, Sample, Strength

_FIRST_STEP = len(FIRST_FEATURES) + 1
_FIRST_PLACES = [*(POSITION[name] for name in FIRST_FEATURES), WIDTH]
_FIRST_STATIC = sum(name in MEANING for name in FIRST_FEATURES)
_GRANTORS = {
    Reason.OWN_EVENT: Grantor.RULE,
    Reason.POSTURE: Grantor.RULE,
    Reason.SUPPRESS_RULE: Grantor.RULE,
    Reason.ROUTINE: Grantor.HISTORY,
    Reason.CONTEXT: Grantor.HISTORY,
    Reason.LOW_SCORE: Grantor.NOISE_LIST,
}
_STRONG = {
    Reason.LOGS_CLEARED: Kind.TAMPERING,
    Reason.PROTECTION_OFF: Kind.TAMPERING,
    Reason.INDICATOR: Kind.KNOWN_BAD,
    Reason.FORWARD_RULE: Kind.CONFIRMED,
    Reason.CONFIRMED_HOST: Kind.CONFIRMED,
    Reason.CONFIRMED_SOURCE: Kind.CONFIRMED,
}
_MINOR = (Reason.UNFAMILIAR, Reason.UNUSUAL_RATE, Reason.UNANSWERED, Reason.NEVER_ROUTINE)


@lru_cache(maxsize=1024)
def findings_behind(code: str, listed: bool = False) -> tuple[Finding, ...]:
    """They stored one reason for each alert, and no evidence for it."""
    reason, subject = read_reason(code)
    if grantor := _GRANTORS.get(reason):
        return (Finding(Reason.UNFAMILIAR.code, Strength.MINOR, excuse=Excuse(grantor, subject)),)
    if kind := _STRONG.get(reason):
        return (Finding(reason.code, Strength.STRONG, subject=subject, kind=kind),)
    return (
        Finding(reason.code, Strength.MINOR if listed or reason in _MINOR else Strength.SERIOUS, kind=Kind.SUSPICION),
    )


def in_todays_form(sample: Sample) -> Sample:
    if sample.decision.findings:
        return sample
    sample = _widened(sample)
    findings = findings_behind(sample.decision.reason, sample.decision.listed)
    return structs.replace(sample, decision=structs.replace(sample.decision, findings=findings))


def _widened(sample: Sample) -> Sample:
    """An older sample has fewer features, and one of the first release no dedup key. What it lacks is zero."""
    decision, window = sample.decision, sample.window
    if len(decision.features) == len(SECOND_FEATURES) + 1:
        decision = structs.replace(decision, features=from_second_format(decision.features))
        return Sample(decision, from_second_format(window), sample.context)
    if len(decision.features) != _FIRST_STEP:
        return sample
    rules = [*(alert.rule for alert in sample.context), decision.alert.rule]
    meanings = {row[:_FIRST_STATIC]: row for _, row in map(meaning, rules)}

    def widened(step: bytes) -> bytes:
        wide = bytearray(meanings.get(step[:_FIRST_STATIC], b"").ljust(WIDTH + 1, b"\0"))
        for place, value in zip(_FIRST_PLACES, step, strict=True):
            wide[place] = value
        return bytes(wide)

    steps = (window[start : start + _FIRST_STEP] for start in range(0, len(window), _FIRST_STEP))
    decision = structs.replace(decision, features=widened(decision.features), dedup_key=coarse_key(decision.alert))
    return Sample(decision, b"".join(map(widened, steps)), sample.context)
