"""The detectors. Each looks at the evidence by itself and says what it finds, so none can hide another.

A finding's fingerprint says what counts as the same news again. The stronger the finding, the finer it is.
"""

import re
from math import log10

from msgspec import Struct
from msgspec.structs import replace

from foundation.hashing import short_hash
from foundation.history import DAY
from model.features import POSITION, count_in
from model.signs import DAMNING, UNUSUAL
from model.text import SUSPICIOUS_TEXT
from rules.sigma import Match
from rules.suppression import HIGH_LEVEL
from triage.baseline.details import Role
from triage.baseline.matches import CRITICAL, HIGH
from triage.baseline.values import ROUTINE_DAYS, Novelty
from triage.policy.evidence import Evidence
from triage.policy.surprises import WHOLLY_NEW, is_hostile, is_serious_and_new, surprises_in
from triage.reasons import Reason
from triage.records import Finding, Kind, Reach, Strength
from wazuh_integration.alert import Alert
from wazuh_integration.event import IN_VAIN, ActionOutcome

_MASS_CHANGE, _BURST = 50, 25
_BRUTE_FORCE, _ANONYMOUS_BRUTE_FORCE, _SPRAYED_ACCOUNTS = 12, 20, 4
# The failures before a success that call for a person. More are needed where the account comes from every day.
_FAILURES_FIRST, _FAILURES_FIRST_AT_HOME = 5, 10
# From this level on, Wazuh's own rating ties new behaviour to an attack.
_TYING_LEVEL = 10
_CERTAIN_SCORE = 0.99
_MOST_MATCHES = 6
_BLOCKED = re.compile(r"block|drop|den[yi]|reset|reject|clear_session|quarantine")
_OWN_KINDS = {
    Reason.LOGS_CLEARED.code: Kind.TAMPERING,
    Reason.PROTECTION_OFF.code: Kind.TAMPERING,
    Reason.KNOWN_TOOL.code: Kind.KNOWN_BAD,
}
_SIGN_OVERALL, _COMMAND_GRADE = POSITION["sign overall"], POSITION["command grade"]
_SENSITIVE = POSITION["sensitive"]
_OF_PROBES = (
    *(Reason.HIGH_SCORE, Reason.BURST, Reason.UNANSWERED),
    *(Reason.SENSITIVE_OBJECT, Reason.ATTACK_SIGN, Reason.STABLE_FIELD),
)
_UNFAMILIAR = Finding(Reason.UNFAMILIAR.code, Strength.MINOR)


class Judgement(Struct, frozen=True, gc=False):
    """What the network and earlier decisions say of an alert."""

    # None if the model failed.
    score: float | None
    high_score: bool = False
    # Verdicts have taught the site's model that it is a threat.
    taught_as_threat: bool = False
    # The same alert, on some host, was the attack in a confirmed threat.
    confirmed_before: bool = False
    # One of its details has called for a person before, and no analyst has cleared that.
    held: bool = False
    # That was confirmed as a threat; or it was in a warm-up or in shadow mode, where nobody was told.
    held_as_threat: bool = False
    held_untold: bool = False


def findings_in(evidence: Evidence, judgement: Judgement) -> list[Finding]:
    """Every alert is unfamiliar until an excuse says otherwise, so there is always at least that finding."""
    found: list[Finding] = []
    if evidence.built_in is not Reason.OWN_EVENT:
        for detect in _OF_POSTURE if evidence.built_in else DETECTORS:
            if more := detect(evidence, judgement):
                found += more
    if found and _is_probe(evidence):
        found = [_as_probe(finding, evidence) if finding.name in _OF_PROBES else finding for finding in found]
    return [*found, _UNFAMILIAR]


def _is_probe(evidence: Evidence) -> bool:
    """An attempt from outside that got nowhere. Whatever faces the internet has those every day."""
    event = evidence.enriched.alert.event
    return evidence.details.outside and event.outcome in IN_VAIN and (event.logon or not evidence.details.actor)


def _as_probe(finding: Finding, evidence: Evidence) -> Finding:
    """It counts as guessing from outside does: all probes of one kind and size are the same news."""
    if finding.strength is Strength.MINOR or (finding.kind is Kind.SURPRISE and evidence.known_noise):
        return finding
    kind, size = evidence.details.pattern, "many" if evidence.baseline.hourly >= _BURST else "few"
    fingerprint, topic = short_hash("probe", kind, size), f"probe {kind} {size}"
    return replace(finding, fingerprint=fingerprint, kind=Kind.LEVEL, reach=Reach.FIRST_HOSTS, brief=False, topic=topic)


def _strong(reason: str, kind: Kind, topic: str, *details: str, subject: str = "") -> Finding:
    """News on every host, and again after a few quiet hours."""
    fingerprint = short_hash(reason, topic, *details)
    reach = Reach.EVERY_HOST
    return Finding(reason, Strength.STRONG, fingerprint, subject, kind=kind, reach=reach, brief=True, topic=topic)


def _serious(
    reason: Reason, kind: Kind, *about: str, reach: Reach = Reach.FIRST_HOSTS, brief: bool = False, topic: str = ""
) -> Finding:
    fingerprint = short_hash(reason.code, *about)
    return Finding(reason.code, Strength.SERIOUS, fingerprint, kind=kind, reach=reach, brief=brief, topic=topic)


def _with_rule(finding: Finding, match: Match) -> Finding:
    rule = {"subject": match.title, "rule_id": match.id, "says": match.says, "next_step": match.next_step}
    return replace(finding, **rule, author="" if match.own else match.author)


def _magnitude(count: float) -> str:
    """Ten times as many is news again."""
    return str(int(log10(max(count, 1))))


def _is_anonymous(evidence: Evidence) -> bool:
    """Without a detail, nothing says that two alerts of a rule on different days are the same thing."""
    details = evidence.details
    detailed = details.has_command or details.has_object or details.has_program or details.actor
    return evidence.known_noise or not (detailed or evidence.baseline.known)


def _content(evidence: Evidence) -> tuple[str, ...]:
    """What an analyst would call the same thing again. Addresses outside come and go, unless one got in."""
    details = evidence.details
    if _is_anonymous(evidence):
        return (details.pattern,)
    return details.form, details.origin if details.remote or not details.outside else ""


def _reads_like_an_attack(evidence: Evidence) -> bool:
    features = evidence.features
    if evidence.details.has_command:
        return features[_COMMAND_GRADE] == DAMNING or evidence.text_score >= SUSPICIOUS_TEXT
    return bool(features[_SENSITIVE] and evidence.file_changes)


def _reach(evidence: Evidence, judgement: Judgement) -> Reach:
    """Most programs that only the network objects to are somebody's job, which runs on one host after another."""
    certain = (judgement.score or 0) >= _CERTAIN_SCORE or any(match.own for match in evidence.rare_matches)
    alone = evidence.details.has_program and not (certain or _reads_like_an_attack(evidence))
    return Reach.SITE if alone else Reach.FIRST_HOSTS


def by_site_lists(evidence: Evidence, _: Judgement) -> list[Finding]:
    """The site's forward rules and indicator lists."""
    found = [
        _strong(Reason.FORWARD_RULE.code, Kind.CONFIRMED, rule.id, evidence.details.pattern, subject=rule.id)
        for rule in evidence.rules
        if not rule.suppresses
    ]
    for value, _list in evidence.enriched.indicators[:_MOST_MATCHES]:
        found.append(_strong(Reason.INDICATOR.code, Kind.KNOWN_BAD, value, subject=value))
    return found


def by_sigma(evidence: Evidence, _: Judgement) -> list[Finding]:
    """Our own rules name their finding. Any other rule calls for a person from level high."""
    if not evidence.matches:
        return []
    details, found = evidence.details, []
    for match in sorted(evidence.matches, key=lambda match: (not match.finding, not match.own, -match.rank))[
        :_MOST_MATCHES
    ]:
        name = match.finding or Reason.SIGMA.code
        if kind := _OWN_KINDS.get(name):
            found.append(_with_rule(_strong(name, kind, match.id, details.dedup_key), match))
        elif match.rank >= CRITICAL and not match.finding and not evidence.baseline.known:
            # A rule of others that matches the site's routine has a poor record, whatever its level.
            found.append(_with_rule(_strong(name, Kind.KNOWN_BAD, match.id, details.dedup_key), match))
        elif match.finding or match.rank >= HIGH:
            # Where records go, and whom a vendor warns of, makes it other news. Other rules say the same each time.
            about = (*_content(evidence), details.actor) if match.finding else (details.pattern,)
            reach = Reach.FIRST_HOSTS if match.own or evidence.baseline.settled else Reach.SITE
            found.append(_with_rule(_serious(Reason(name), Kind.SUSPICION, match.id, *about, reach=reach), match))
    return found


def by_threats(evidence: Evidence, judgement: Judgement) -> list[Finding]:
    """What analysts have confirmed, and what leads have rejected as routine."""
    found = []
    if evidence.confirmed_source:
        found.append(_strong(Reason.CONFIRMED_SOURCE.code, Kind.CONFIRMED, evidence.details.origin))
    if evidence.confirmed_host:
        # The host's everyday alerts go onto the threat's card, and call nobody.
        finding = _strong(Reason.CONFIRMED_HOST.code, Kind.CONFIRMED, "", evidence.host)
        everyday = (evidence.baseline.routine or evidence.known_noise) and not (judgement.held or judgement.high_score)
        found.append(replace(finding, strength=Strength.MINOR) if everyday else finding)
    # The same logon on another host is everyday work, but the same command there is the same attack.
    spreads = evidence.details.has_command and not evidence.baseline.known
    if judgement.confirmed_before and (evidence.barred or spreads or judgement.held):
        found.append(
            _serious(
                Reason.NEVER_ROUTINE, Kind.CONFIRMED, *_content(evidence), reach=Reach.EVERY_HOST, brief=judgement.held
            )
        )
    elif judgement.held_as_threat:
        found.append(_serious(Reason.NEVER_ROUTINE, Kind.SUSPICION, *_content(evidence), brief=True))
    elif evidence.barred:
        found.append(Finding(Reason.NEVER_ROUTINE.code, Strength.MINOR, kind=Kind.SUSPICION))
    return found


def by_level(evidence: Evidence, _: Judgement) -> list[Finding]:
    """What Wazuh or an intrusion sensor rates as grave. A topic is what history must have seen day after day."""
    alert, found = evidence.enriched.alert, []
    if alert.rule.level >= HIGH_LEVEL:
        topic = f"{Reason.HIGH_LEVEL.code} {alert.rule.id}"
        # While all is new, a rule's programs say nothing. Later a new one does.
        about = evidence.details.pattern if evidence.baseline.settled else topic
        found.append(_serious(Reason.HIGH_LEVEL, Kind.LEVEL, about, topic=topic))
    if alert.facts.ips_severity in ("high", "critical") and not _was_blocked(alert):
        # One rule stands for all of a sensor's signatures.
        topic = f"{Reason.UNBLOCKED_IPS.code} {alert.rule.id} {alert.rule.signature}"
        found.append(_serious(Reason.UNBLOCKED_IPS, Kind.LEVEL, evidence.details.pattern, brief=True, topic=topic))
    return found


def _was_blocked(alert: Alert) -> bool:
    return alert.event.outcome is ActionOutcome.BLOCKED or bool(_BLOCKED.search(alert.facts.action))


def by_logons(evidence: Evidence, _: Judgement) -> list[Finding]:
    failures, found = evidence.failures, []
    if not (failures.since_success or failures.accounts):
        return []
    alert, details = evidence.enriched.alert, evidence.details
    if not failures.burst:
        at_home = evidence.baseline.readings[Role.ORIGIN].novelty == Novelty.ROUTINE
        enough = failures.since_success >= (_FAILURES_FIRST_AT_HOME if at_home else _FAILURES_FIRST)
        if enough or failures.accounts >= _SPRAYED_ACCOUNTS:
            about = details.origin, details.actor
            found.append(_serious(Reason.LOGON_AFTER_FAILURES, Kind.BURST, *about, reach=Reach.EVERY_HOST, brief=True))
        return found
    if failures.burst >= (_BRUTE_FORCE if alert.source or alert.account else _ANONYMOUS_BRUTE_FORCE):
        found.append(_guessing(Reason.BRUTE_FORCE, evidence, failures.burst))
    if failures.accounts >= _SPRAYED_ACCOUNTS:
        found.append(_guessing(Reason.PASSWORD_SPRAY, evidence, failures.accounts))
    return found


def _guessing(reason: Reason, evidence: Evidence, count: int) -> Finding:
    """Guessing from the internet is weather. Each machine of the site's own that guesses may have been taken over."""
    alert = evidence.enriched.alert
    if alert.source and not alert.event.inside:
        return _serious(reason, Kind.LEVEL, reach=Reach.SITE, brief=True, topic=f"{reason.code} {alert.rule.id}")
    return _serious(reason, Kind.BURST, evidence.details.origin or evidence.host, _magnitude(count), reach=Reach.SITE)


def by_rates(evidence: Evidence, judgement: Judgement) -> list[Finding]:
    alert, details, match, found = evidence.enriched.alert, evidence.details, evidence.baseline, []
    if evidence.file_changes >= _MASS_CHANGE:
        # Patching and ransomware change different files, and a card for one must not speak for the other.
        about = alert.facts.folder, alert.facts.extension, _magnitude(evidence.file_changes)
        found.append(_serious(Reason.MASS_FILE_CHANGE, Kind.BURST, *about))
    if match.hourly < _BURST and not (match.surge or match.off_schedule):
        return found
    hostile = is_hostile(evidence)
    unusual = match.surge or (match.off_schedule and hostile)
    if unusual:
        found.append(Finding(Reason.UNUSUAL_RATE.code, Strength.MINOR))
    count = count_in(evidence.features, "minutes on host")
    if hostile and count >= _BURST and (unusual or judgement.held or not match.known):
        who = details.actor or ("" if details.outside else details.origin)
        found.append(_serious(Reason.BURST, Kind.BURST, details.pattern, who, _magnitude(count), brief=not who))
    return found


def by_novelty(evidence: Evidence, _: Judgement) -> list[Finding]:
    """New behaviour is news once for the site, if anything ties it to an attack. A new value is not."""
    match, details = evidence.baseline, evidence.details
    news, found = match.news, []
    if not match.settled or (match.novelty < Novelty.TODAY and not evidence.new_matches):
        return []
    if news.target:
        found.append(_serious(Reason.NEW_TARGET, Kind.SURPRISE, news.target))
    rule = evidence.enriched.alert.rule
    # A new object is a mere value only in behaviour that the site shows every day.
    rare = match.pattern_days < ROUTINE_DAYS and match.readings[Role.OBJECT].novelty >= Novelty.TODAY
    behaviour = news.behaviour or (details.form if rare else "")
    if matches := evidence.new_matches or (evidence.rare_matches if behaviour else ()):
        tie = max(matches, key=lambda each: (each.own, each.rank))
        # Where new behaviour is expected, only the rule's first match is news.
        about = details.pattern, tie.id, "" if news.expected else behaviour
        found.append(_with_rule(_serious(Reason.NEW_BEHAVIOUR, Kind.NOVELTY, *about, reach=Reach.SITE), tie))
    elif evidence.text_score >= SUSPICIOUS_TEXT and (behaviour or news.argument >= Novelty.TODAY):
        found.append(_serious(Reason.NEW_BEHAVIOUR, Kind.NOVELTY, details.form, reach=Reach.SITE))
    elif behaviour and (
        (evidence.features[_SIGN_OVERALL] >= UNUSUAL and match.readings[Role.SIGNS].reach == WHOLLY_NEW)
        or evidence.features[_COMMAND_GRADE] >= UNUSUAL
        or evidence.enriched.alert.event.warning
        or (not news.expected and (rule.tactics or rule.level >= _TYING_LEVEL or details.sends_outside))
    ):
        found.append(_serious(Reason.NEW_BEHAVIOUR, Kind.NOVELTY, behaviour, reach=Reach.SITE))
    return found


def by_surprise(evidence: Evidence, _: Judgement) -> list[Finding]:
    """The few new values that call for a person whatever their score."""
    if evidence.baseline.novelty < Novelty.TODAY:
        return []
    found = [_serious(reason, Kind.SURPRISE, *_content(evidence)) for reason in surprises_in(evidence)]
    if is_serious_and_new(evidence):
        found.append(_serious(Reason.NEW_RULE, Kind.NOVELTY, evidence.details.pattern, reach=Reach.SITE))
    return found


def on_core_asset(evidence: Evidence, _: Judgement) -> list[Finding]:
    enriched = evidence.enriched
    if not enriched.core or evidence.baseline.days_here or evidence.age < ROUTINE_DAYS * DAY:
        return []
    # Wazuh files every logon under Defense Evasion too, as a use of a valid account.
    tactics = enriched.alert.rule.tactics
    evades = "Defense Evasion" in tactics and "Initial Access" not in tactics
    on_core = evades and any(asset.core for asset in enriched.own_assets)
    return [_serious(Reason.NEW_ON_CORE, Kind.SUSPICION, evidence.details.pattern)] if on_core else []


def _is_typo(evidence: Evidence) -> bool:
    """A few wrong passwords at a machine's own keyboard. On a quiet site each is rare, and so scores high."""
    return evidence.details.console and 0 < evidence.failures.since_success < _FAILURES_FIRST


def by_score(evidence: Evidence, judgement: Judgement) -> list[Finding]:
    match, found = evidence.baseline, []
    if judgement.score is None:
        found.append(_serious(Reason.MODEL_FAILED, Kind.SUSPICION, reach=Reach.SITE, brief=True))
    elif judgement.high_score and _is_typo(evidence):
        found.append(Finding(Reason.HIGH_SCORE.code, Strength.MINOR, kind=Kind.SUSPICION))
    elif judgement.high_score:
        anonymous = _is_anonymous(evidence)
        # A card for the usual dozen does not speak for hundreds.
        rate = (_magnitude(match.hourly),) if match.surge or anonymous else ()
        kind = Kind.BURST if match.surge else Kind.SUSPICION
        reach = _reach(evidence, judgement)
        found.append(_serious(Reason.HIGH_SCORE, kind, *_content(evidence), *rate, reach=reach, brief=anonymous))
    if judgement.held_untold or (judgement.held and _reads_like_an_attack(evidence)):
        reach = _reach(evidence, judgement)
        found.append(_serious(Reason.UNANSWERED, Kind.SUSPICION, *_content(evidence), reach=reach))
    elif judgement.held:
        found.append(Finding(Reason.UNANSWERED.code, Strength.MINOR, kind=Kind.SUSPICION))
    return found


# Among findings of one strength, that of the earlier detector names the decision.
DETECTORS = [
    by_site_lists,
    by_sigma,
    by_threats,
    by_logons,
    by_level,
    by_rates,
    on_core_asset,
    by_score,
    by_novelty,
    by_surprise,
]
# A vulnerability or a failed check is a state and no event, so only the site's own lists apply to it.
_OF_POSTURE = [by_site_lists]
