"""The order of decisions. `decide` is pure, and nothing after it changes its ruling."""

from msgspec import Struct

from model.scorer import Score
from rules.floors import Floor
from triage.baseline.values import ROUTINE_DAYS
from triage.engine.evidence import Evidence
from triage.engine.suspicion import Suspicion
from triage.reasons import Reason
from triage.records import Priority

# These notify however often the site has them.
ALWAYS_NOTIFY = (Floor.LOGS_CLEARED, Floor.PROTECTION_OFF, Floor.LOGON_AFTER_FAILURES)
# An activity is all over the estate once this many hosts have shown it, each on a day of its own.
_WIDESPREAD, _WIDESPREAD_IF_SUSPICIOUS = 3, 5
# Weak signs notify when at least this many of them add up to this many times the threshold.
_LEAST_SIGNS, _SIGNS_ADD_UP_TO = 3, 1.5
# Plain noise with this share of the threshold is about as likely a threat as not, so it is listed until it is routine.
_IN_DOUBT = 2 / 3


class Ruling(Struct, frozen=True, gc=False):
    reason: Reason
    # None suppresses the alert. CONTEXT and UNFAMILIAR list it, and anything higher calls for a person.
    priority: Priority | None
    score: float
    # The score reaches the threshold, whatever the reason.
    high_score: bool = False
    # A chronic floor that is routine. All its hosts share one long-lived incident.
    recurring: bool = False
    # The site rule or the indicator that decided.
    subject: str = ""

    @property
    def calls_a_person(self) -> bool:
        return self.priority is not None and self.priority >= Priority.SCORED

    @property
    def code(self) -> str:
        return self.reason.about(self.subject) if self.subject else self.reason.code


def decide(evidence: Evidence, suspicion: Suspicion, score: Score | None, threshold: float) -> Ruling:
    """`score` is None if the model failed."""
    value = 1.0 if score is None else score.refined
    if score and suspicion.host_suspected:
        # Verdicts can be wrong, so on a host that has given other cause they lower no score.
        value = max(value, score.network)
    high = score is not None and value >= threshold
    enriched, rule, floor = evidence.enriched, evidence.rule, evidence.floor

    if evidence.own_event:
        return Ruling(Reason.OWN_EVENT, None, value)
    if rule and rule.text.action == "forward":
        return Ruling(Reason.FORWARD_RULE, Priority.URGENT, value, high, subject=rule.id)
    if rule and not (rule.spares_floors and _must_be_seen(evidence)):
        return Ruling(Reason.SUPPRESS_RULE, None, value, high, subject=rule.id)
    if enriched.alert.facts.posture:
        return Ruling(Reason.POSTURE, None, value)
    if enriched.indicators:
        return Ruling(Reason.INDICATOR, Priority.URGENT, value, high, subject=enriched.indicators[0][0])

    reason, priority = _on_its_merits(evidence, suspicion, score, value, threshold)
    if floor:
        return _under_a_floor(floor, evidence, priority, value, high)
    if evidence.confirmed_source:
        return Ruling(Reason.CONFIRMED_SOURCE, Priority.URGENT, value, high)
    if evidence.confirmed_host:
        # The host's everyday alerts go onto the incident's card, and call nobody.
        return Ruling(Reason.CONFIRMED_HOST, Priority.CONTEXT if priority is None else Priority.URGENT, value, high)
    if priority is None and suspicion.wanted_as_context:
        return Ruling(Reason.CONTEXT, Priority.CONTEXT, value)
    return Ruling(reason, priority, value, high and priority is not None)


def _must_be_seen(evidence: Evidence) -> bool:
    """What a silence for maintenance lets through."""
    confirmed = evidence.confirmed_host or evidence.confirmed_source
    return bool(evidence.floor or evidence.enriched.indicators or confirmed or evidence.never_routine)


def _is_new_to_core(evidence: Evidence) -> bool:
    return evidence.enriched.core and not evidence.baseline.days_here


def _is_widespread(evidence: Evidence) -> bool:
    """Its first hosts have had cards. What is all over the estate, day after day, needs none for each further host."""
    match = evidence.baseline
    known_actor = not evidence.details.named or match.actor_days >= ROUTINE_DAYS
    hosts = _WIDESPREAD_IF_SUSPICIOUS if evidence.suspicious_look else _WIDESPREAD
    usual = match.activity_hosts >= hosts and known_actor
    return usual and not _is_new_to_core(evidence)


def _on_its_merits(
    evidence: Evidence, suspicion: Suspicion, score: Score | None, value: float, threshold: float
) -> tuple[Reason, Priority | None]:
    if score is None:
        return Reason.MODEL_FAILED, Priority.SCORED
    match, high = evidence.baseline, value >= threshold
    if evidence.never_routine:
        if high:
            return Reason.HIGH_SCORE, Priority.SCORED
        # A threat's card also held the host's everyday alerts, and those are only listed.
        returns = suspicion.held_as_threat or evidence.surprise
        return Reason.NEVER_ROUTINE, Priority.SCORED if returns else Priority.UNFAMILIAR
    if high and (evidence.covered or score.taught_as_threat):
        return Reason.HIGH_SCORE, Priority.SCORED
    if evidence.covered and not suspicion.held and evidence.surprise is not Reason.BURST:
        in_doubt = score.trusted and value >= _IN_DOUBT * threshold and not (match.routine or evidence.cleared)
        return (Reason.UNFAMILIAR, Priority.UNFAMILIAR) if in_doubt else (Reason.LOW_SCORE, None)
    if match.routine and not suspicion.held:
        return Reason.ROUTINE, None

    widespread = _is_widespread(evidence) and not suspicion.held_as_threat
    if high and not widespread and not (evidence.cleared and not match.surge):
        return Reason.HIGH_SCORE, Priority.SCORED
    if evidence.surprise and not (widespread or evidence.cleared or score.taught_as_harmless):
        return evidence.surprise, Priority.SCORED
    # A system's everyday programs get held by mere association, so a program must also look suspicious.
    telling = evidence.suspicious_look or not evidence.details.has_program
    if suspicion.held and telling and not (widespread or match.activity_days_here or match.known):
        # It is no longer new to the site, which lowers its score, but it has not been seen on this host before today.
        return Reason.UNANSWERED, Priority.SCORED
    if not score.trusted and not (match.routine or evidence.cleared):
        return Reason.UNUSUAL_RATE if match.surge else Reason.UNFAMILIAR, Priority.SCORED
    signs = (*suspicion.weak_signs, value)
    if len(signs) >= _LEAST_SIGNS and sum(signs) >= _SIGNS_ADD_UP_TO * threshold:
        return Reason.WEAK_SIGNS, Priority.SCORED
    reason = Reason.UNUSUAL_RATE if match.surge else Reason.UNANSWERED if suspicion.held else Reason.UNFAMILIAR
    return reason, Priority.UNFAMILIAR


def _under_a_floor(floor: Floor, evidence: Evidence, merits: Priority | None, value: float, high: bool) -> Ruling:
    """A floor is never suppressed. Where it is chronic, a new detail is scored like any other."""
    reason, match = Reason(floor.value), evidence.baseline
    notifies = (
        floor in ALWAYS_NOTIFY
        or not evidence.chronic
        or _is_new_to_core(evidence)
        or (floor is Floor.MASS_FILE_CHANGE and not match.routine)
        or evidence.never_routine
        or evidence.confirmed_source
        or (evidence.confirmed_host and merits is not None)
        or merits is Priority.SCORED
    )
    if notifies:
        return Ruling(reason, Priority.SCORED if floor is Floor.BRUTE_FORCE else Priority.URGENT, value, high)
    return Ruling(reason, Priority.UNFAMILIAR, value, recurring=merits is None)
