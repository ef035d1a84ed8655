"""What is so surprising that it calls for a person even if the network scores it low.

The network ranks well among alerts like those of its training. These few cases are too important to leave to that.
"""

from model.features import POSITION, count_in
from model.signs import DAILY, DAMNING, UNUSUAL
from rules.floors import HIGH_LEVEL
from triage.baseline.details import Details, Role
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import ROUTINE_DAYS, STABLE, Novelty
from triage.reasons import Reason
from wazuh_integration.alert import Alert, Rule
from wazuh_integration.event import ActionOutcome, Family

# A rule is new for this many of its first alerts, so that the first hosts are each heard of.
_FIRST_ALERTS = 5
_NOTABLE_LEVEL, _SERIOUS_LEVEL = 5, 7
_SERIOUS = ("malware", "exploit", "credential_theft", "privilege_change", "persistence", "tampering", "exfiltration")
# About this many alerts of one kind on a host within five minutes.
_BURST = 25
_HOSTILE_TACTICS = frozenset({"Reconnaissance", "Collection", "Exfiltration", "Impact"})
_WHOLLY_NEW = 255
_EVERYDAY = ("health", "informational", "software_change")


def surprise_in(alert: Alert, details: Details, match: BaselineMatch, features: bytes) -> Reason | None:
    """Only for an alert that is not routine."""
    rule, readings = alert.rule, match.readings
    if count_in(features, "minutes on host") >= _BURST and _is_hostile(rule, features):
        return Reason.BURST
    if max(readings).novelty < Novelty.TODAY:
        return None
    # A new look is a new set of signs. A habit's parent gives all its commands the same ones.
    damning = features[POSITION["sign overall"]] == DAMNING and readings[Role.LOOK].reach == _WHOLLY_NEW
    if details.has_command and (damning or features[POSITION["command grade"]] == DAMNING):
        return Reason.ATTACK_SIGN
    settled = match.pattern_days >= ROUTINE_DAYS
    new_object = Novelty.NEVER in (readings[Role.OBJECT].novelty, readings[Role.LOOK].novelty)
    # Many of a system's own programs touch sensitive objects, and each does so once for the first time.
    if features[POSITION["sensitive"]] and new_object and (settled or not details.has_program):
        return Reason.SENSITIVE_OBJECT
    # Without a command or an object, the signs are those of a field that fills no role.
    unread = not (details.has_command or details.has_object) and readings[Role.LOOK].novelty == Novelty.NEVER
    if settled and unread and features[POSITION["sign overall"]] >= UNUSUAL:
        return Reason.ATTACK_SIGN
    if details.remote and details.outside and (match.new_place or not match.actor_days):
        return Reason.REMOTE_FROM_OUTSIDE
    if settled and any(_breaks_stability(role, rule, details, match) for role in Role):
        return Reason.STABLE_FIELD
    if not match.rule_days and count_in(features, "day on site") < _FIRST_ALERTS and _is_serious(rule, features):
        return Reason.NEW_RULE
    return _new_action(alert, match, features) if readings[Role.KIND].novelty == Novelty.NEVER else None


def _new_action(alert: Alert, match: BaselineMatch, features: bytes) -> Reason | None:
    """Many vendors have one rule for all their findings or operations, so a new one is as much news as a new rule."""
    event, stable = alert.event, match.readings[Role.KIND].stability >= STABLE
    if stable and alert.rule.level >= HIGH_LEVEL:
        # A grave rule is noise only for the few programs that set it off every day.
        return Reason.STABLE_FIELD
    if not (alert.facts.operation or alert.facts.ips_signature) or event.logon:
        return None
    if event.family is Family.ANTIVIRUS and event.object:
        # No list has every name of malware. Only what is called adware or a test file can wait.
        return None if features[POSITION["sign malware"]] == DAILY else Reason.NEW_RULE
    if event.program or event.command or event.outcome in (ActionOutcome.FAILURE, ActionOutcome.BLOCKED):
        return None
    if stable:
        return Reason.STABLE_FIELD
    return Reason.NEW_RULE if features[POSITION["sign overall"]] >= UNUSUAL else None


def _breaks_stability(role: Role, rule: Rule, details: Details, match: BaselineMatch) -> bool:
    reading = match.readings[role]
    if reading.novelty != Novelty.NEVER or reading.stability < STABLE:
        return False
    if role is Role.ACTOR:
        # Under the lowest levels an account of the site turns up anywhere, sooner or later.
        return details.named and (not match.actor_days or rule.level >= _NOTABLE_LEVEL)
    if role is Role.ORIGIN:
        # A stolen password is used from another machine. Outside addresses change by themselves, and inside ones less.
        return match.new_place if details.outside else details.remote
    # People and programs vary their commands all the time, and the network is trained to tell which ones matter.
    return role in (Role.OBJECT, Role.LOOK, Role.MEMBER, Role.OTHER) and not details.has_command


def _says(features: bytes, *concepts: str) -> bool:
    return any(features[POSITION[f"concept {name}"]] >= UNUSUAL for name in concepts)


def _is_serious(rule: Rule, features: bytes) -> bool:
    return _says(features, *_SERIOUS) or (rule.level >= _SERIOUS_LEVEL and not _says(features, *_EVERYDAY))


def _is_hostile(rule: Rule, features: bytes) -> bool:
    # Changed files have a floor of their own.
    by_tactic = "syscheck" not in rule.groups and not _HOSTILE_TACTICS.isdisjoint(rule.tactics)
    # One export, upload or download is everyday work. Dozens within minutes are how data is stolen.
    moves_data = features[POSITION["concept exfiltration"]] >= DAILY
    return by_tactic or moves_data or bool(features[POSITION["attack"]]) or _says(features, "scan", "exploit")
