"""The new values that call for a person even if the network scores them low.

The network ranks well among alerts like those of its training. These few cases are too important to leave to that.
"""

import re
from collections.abc import Iterator

from model.features import POSITION, count_in
from model.signs import CONCEPTS, DAILY, DAMNING, UNUSUAL
from rules.detections.texts import word_text
from triage.baseline.details import Role
from triage.baseline.forms import is_generated
from triage.baseline.values import ROUTINE_DAYS, STABLE, Novelty, Reading
from triage.policy.evidence import Evidence
from triage.reasons import Reason
from wazuh_integration.alert import HostKind
from wazuh_integration.event import IN_VAIN, Family

# A rule is new for this many of its first alerts, so that the first hosts are each heard of.
_FIRST_ALERTS = 5
_NOTABLE_LEVEL, _SERIOUS_LEVEL = 5, 7
_SERIOUS = ("malware", "exploit", "credential_theft", "privilege_change", "persistence", "tampering", "exfiltration")
_HOSTILE_TACTICS = frozenset({"Reconnaissance", "Collection", "Exfiltration", "Impact"})
WHOLLY_NEW = 255
# With this many accounts a day, one more is a colleague. With this many objects, one more is nothing special.
_PEERS, _CROWD = 2, 10
_BUILT_IN_ACCOUNT = re.compile(
    r"(.*\\)?(root|sa|sys|system|admin|administrator|guest|postgres|oracle)(@.*)?", re.IGNORECASE
)
# A new laptop's sync client downloads everything.
_TAKES_OR_DELETES = re.compile(r"\b((delet|purg|eras|wip)(e|ed|es|ion)|(?<!sync )(download|export)(ed)?)\b")
_EVERYDAY = ("health", "informational", "software_change")
_OF_CHATTER = frozenset({"health", "informational", "logon"})


def surprises_in(evidence: Evidence) -> Iterator[Reason]:
    """For an alert with a detail that is new today."""
    details, match, features = evidence.details, evidence.baseline, evidence.features
    readings, settled = match.readings, match.pattern_days >= ROUTINE_DAYS
    if _has_new_sign(evidence, settled):
        yield Reason.ATTACK_SIGN
    new_object = Novelty.NEVER in (readings[Role.OBJECT].novelty, readings[Role.SIGNS].novelty)
    # Many of a system's own programs touch sensitive objects, and each does so once for the first time.
    if features[POSITION["sensitive"]] and new_object and (settled or not details.has_program):
        yield Reason.SENSITIVE_OBJECT
    if details.remote and details.outside and (match.new_place or not match.actor_days):
        yield Reason.REMOTE_FROM_OUTSIDE
    # A new laptop brings its own names. In a cloud service, what is new is an account, which is telling.
    new_machine = match.new_host and evidence.enriched.alert.host.kind is not HostKind.TENANT
    roles = Role if settled else (Role.KIND,)
    if not new_machine and any(_breaks_stability(role, evidence) for role in roles) and not _is_chatter(evidence):
        yield Reason.STABLE_FIELD


def _is_chatter(evidence: Evidence) -> bool:
    """Windows tells of its own errors and sessions. Nobody acted, and which service or domain it names says nothing."""
    alert = evidence.enriched.alert
    if alert.event.family is not Family.WINDOWS or evidence.details.named or alert.event.logon:
        return False
    said = {name for name in CONCEPTS if evidence.features[POSITION[f"concept {name}"]]}
    return alert.rule.level < _SERIOUS_LEVEL and not alert.rule.tactics and bool(said) and said <= _OF_CHATTER


def _has_new_sign(evidence: Evidence, settled: bool) -> bool:
    details, features, signs = evidence.details, evidence.features, evidence.baseline.readings[Role.SIGNS]
    grade = features[POSITION["sign overall"]]
    if details.has_command:
        # A parent gives all its commands the same signs, so either they are new or the command itself has them.
        return (grade == DAMNING and signs.reach == WHOLLY_NEW) or features[POSITION["command grade"]] == DAMNING
    # Without a command or an object, the signs are those of a field that fills no role.
    return settled and not details.has_object and signs.novelty == Novelty.NEVER and grade >= UNUSUAL


def _breaks_stability(role: Role, evidence: Evidence) -> bool:
    details, match = evidence.details, evidence.baseline
    reading = match.readings[role]
    if reading.novelty != Novelty.NEVER or reading.stability < STABLE:
        return False
    if role is Role.ACTOR:
        if _is_new_colleague(evidence):
            return False
        # Under the lowest levels an account of the site turns up anywhere, sooner or later.
        return details.named and (not match.actor_days or evidence.enriched.alert.rule.level >= _NOTABLE_LEVEL)
    if role is Role.KIND:
        # Many vendors have one rule for all their operations. One that failed has done nothing.
        alert = evidence.enriched.alert
        event, named = alert.event, bool(alert.facts.operation or alert.facts.ips_signature)
        return named and not (event.logon or event.program or event.command or event.outcome in IN_VAIN)
    if role is Role.ORIGIN:
        # A stolen password is used from another machine. Outside addresses change by themselves, and inside ones less.
        return match.new_place if details.outside else details.remote
    # Commands are compared argument by argument.
    if details.has_command or (role is not Role.SIGNS and _is_one_more_object(evidence)):
        return False
    return role in (Role.OBJECT, Role.SIGNS, Role.MEMBER, Role.OTHER)


def _is_one_more_object(evidence: Evidence) -> bool:
    """A new name among many, a further application to log on to, or a made-up name that has no sign against it."""
    event, reading = evidence.enriched.alert.event, evidence.baseline.readings[Role.OBJECT]
    made_up = is_generated(event.object) and not evidence.features[POSITION["sign overall"]]
    return reading.novelty == Novelty.NEVER and (_values_a_day(reading) >= _CROWD or event.logon or made_up)


def _is_new_colleague(evidence: Evidence) -> bool:
    """A new account that does what several others do every day, from a network that the site knows."""
    match, readings = evidence.baseline, evidence.baseline.readings
    return (
        _values_a_day(readings[Role.ACTOR]) >= _PEERS
        and not _BUILT_IN_ACCOUNT.fullmatch(evidence.enriched.alert.account)
        and (not evidence.details.network_field or match.network_days >= ROUTINE_DAYS)
        and all(readings[role].novelty < Novelty.TODAY for role in (Role.KIND, Role.OBJECT, Role.MEMBER))
    )


def _values_a_day(reading: Reading) -> float:
    """About how many different values the field shows in a day: its values for each new one, over its days for each."""
    return float(2 ** ((reading.surprise - reading.stability) / 32))


def is_serious_and_new(evidence: Evidence) -> bool:
    """This speaks even for a log source without history, such as the first finding of a virus scanner."""
    alert, match, features = evidence.enriched.alert, evidence.baseline, evidence.features
    if not match.rule_days and count_in(features, "day on site") < _FIRST_ALERTS:
        return _says(features, *_SERIOUS) or (alert.rule.level >= _SERIOUS_LEVEL and not _says(features, *_EVERYDAY))
    # A scanner has one rule for all its findings. No list has every name, so only adware and test files can wait.
    is_finding = alert.event.family is Family.ANTIVIRUS and bool(alert.event.object and alert.event.action)
    new_name = match.readings[Role.KIND].novelty == Novelty.NEVER
    return is_finding and new_name and features[POSITION["sign malware"]] != DAILY


def _says(features: bytes, *concepts: str) -> bool:
    return any(features[POSITION[f"concept {name}"]] >= UNUSUAL for name in concepts)


def is_hostile(evidence: Evidence) -> bool:
    """Whether many alerts of this kind within minutes are how an attack looks."""
    alert, features = evidence.enriched.alert, evidence.features
    rule = alert.rule
    # Changed files are counted by themselves, and a script's many commands are judged by what they say.
    if "syscheck" in rule.groups or evidence.details.has_command:
        return False
    # One export, download or deletion is everyday work. Dozens within minutes are how data is stolen or destroyed.
    takes_data = features[POSITION["concept exfiltration"]] >= DAILY or features[POSITION["sign destruction"]] >= DAILY
    # One rule may stand for all of a service's operations.
    in_words = _TAKES_OR_DELETES.search(f"{rule.signature.lower()} ; {word_text(alert.facts.operation)}")
    by_rule = not _HOSTILE_TACTICS.isdisjoint(rule.tactics) or features[POSITION["attack"]]
    return bool(takes_data or in_words or by_rule or _says(features, "scan", "exploit"))
