"""All that can be said of an alert without any history."""

from functools import lru_cache

from msgspec import Struct, structs

from model.meaning import meaning
from model.other_fields import with_other_fields
from model.signs import COMMAND_SHAPE, DAILY, UNUSUAL, command_shape, signs
from rules.sensitive import sensitive
from rules.sigma import Match
from triage.baseline.details import Describer, Details, is_told_by_its_roles
from wazuh_integration.alert import Alert, Facts, Host, HostKind, Rule
from wazuh_integration.event import ActionOutcome, Event, Family, ObjectKind

_NO_COMMAND = bytes(len(COMMAND_SHAPE))
_SEVERITY = {"low": 85, "medium": 170, "high": 255, "critical": 255}


class Profile(Struct, frozen=True, gc=False):
    rule: Rule
    # The kind of alert, and its features of `MEANING`.
    kind: str
    meaning: bytes
    details: Details
    # Its features of `EVENT`, `LOOKS` and `COMMAND_SHAPE`, and the highest of its signs.
    looks: bytes
    grade: int
    failed_logon: bool
    successful_logon: bool
    # It has no detail that a person would need to see, so the network may know it as everyday noise.
    plain: bool


def stream_of(alert: Alert) -> str:
    """Whose earlier alerts the network reads with this one: the host's or, in a cloud service, the actor's."""
    return alert.subject if alert.host.kind is HostKind.TENANT else alert.host.key


@lru_cache(maxsize=4096)
def _flags(*flags: bool) -> bytes:
    return bytes([255 * flag for flag in flags])


class Profiler:
    def __init__(self, key: bytes) -> None:
        self._describe = Describer(key).describe
        self._remembered = lru_cache(maxsize=4096)(self._of_roles)

    def profile(self, alert: Alert, matches: tuple[Match, ...] | None = None) -> Profile:
        """`matches` are the alert's Sigma matches. Without them, it is matched against the shipped rules."""
        grades = signs(alert, matches)
        if not is_told_by_its_roles(alert):
            return self._of(alert, grades)
        # Most alerts repeat an earlier one in all that a profile reads. It reads the host's name only in a command.
        event, host_name = alert.event, alert.host.name if alert.event.command else ""
        facts = structs.replace(alert.facts, source_port="") if alert.facts.source_port else alert.facts
        return self._remembered(
            grades, alert.rule, event, facts, host_name, alert.source, alert.destination, alert.account
        )

    def _of_roles(self, grades: bytes, rule: Rule, event: Event, facts: Facts, host_name: str, *roles: str) -> Profile:
        source, destination, account = roles
        alert = Alert("", 0, "", rule, Host("", host_name), source, destination, account, facts, event=event)
        return self._of(alert, grades)

    def _of(self, alert: Alert, grades: bytes) -> Profile:
        event, rule = alert.event, alert.rule
        grades, is_sensitive = with_other_fields(alert, grades, bool(sensitive(alert)))
        grade, failed = grades[0], event.outcome is ActionOutcome.FAILURE
        details = self._describe(alert, grades, is_sensitive or (grade >= UNUSUAL and bool(event.command)))
        logged_on, outside = event.logon and not failed, details.outside
        flags = _flags(
            bool(details.actor),
            details.named,
            event.inside,
            outside,
            details.has_command,
            details.has_object,
            is_sensitive,
            failed,
            event.outcome is ActionOutcome.BLOCKED,
            logged_on,
            details.remote,
            bool(event.member) and event.member.lower() == alert.account.lower(),
        )
        shape = command_shape(event.command) if event.command else _NO_COMMAND
        if event.command_shape:  # An exported alert, whose command is a token.
            shape = event.command_shape[: len(COMMAND_SHAPE)].ljust(len(COMMAND_SHAPE), b"\0")
        traffic = event.family in (Family.WEB, Family.IDS)
        telling = (
            grade > (DAILY if traffic else 0)
            or is_sensitive
            or event.command
            or event.program
            or (event.object and not (traffic and event.object_kind in (ObjectKind.URL, ObjectKind.PORT)))
            or (logged_on and (outside or details.remote or alert.facts.logon_type))
            # After a logon, a thief's change of user looks just like the owner's.
            or (details.actor and ("sudo" in rule.groups or "su" in rule.groups))
        )
        return Profile(
            rule,
            *meaning(rule),
            details=details,
            looks=b"%b%c%b%b" % (flags, _SEVERITY.get(alert.facts.ips_severity, 0), grades, shape),
            grade=max(grade, UNUSUAL * is_sensitive),
            failed_logon=event.logon and failed,
            successful_logon=logged_on,
            plain=not telling,
        )
