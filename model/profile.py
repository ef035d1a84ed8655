"""All that can be said of an alert without any history."""

from functools import lru_cache

from msgspec import Struct

from model.meaning import meaning
from model.other_fields import with_other_fields
from model.signs import COMMAND_SHAPE, DAILY, UNUSUAL, command_shape, signs
from rules.sensitive import sensitive
from rules.sigma import Match
from triage.baseline.details import Describer, Details
from triage.baseline.gist import Gist, gist_of
from wazuh_integration.alert import Alert, HostKind, Rule
from wazuh_integration.event import ActionOutcome, Family, ObjectKind

_NO_COMMAND = bytes(len(COMMAND_SHAPE))
_TENANT = HostKind.TENANT
_SEVERITY = {"low": 85, "medium": 170, "high": 255, "critical": 255}


class Profile(Struct, frozen=True, gc=False):
    rule: Rule
    # The kind of alert, and its features of `MEANING`.
    kind: str
    meaning: bytes
    details: Details
    # Its features of `EVENT`, `SIGN_FEATURES` and `COMMAND_SHAPE`, and the highest of its signs.
    content_features: bytes
    grade: int
    failed_logon: bool
    successful_logon: bool
    # It has no detail that a person would need to see, so the network may know it as everyday noise.
    plain: bool


def stream_of(alert: Alert) -> str:
    """Whose earlier alerts the network reads with this one: the host's or, in a cloud service, the actor's."""
    return alert.subject if alert.host.kind is _TENANT else alert.host.key


@lru_cache(maxsize=4096)
def _flags(*flags: bool) -> bytes:
    return bytes([255 * flag for flag in flags])


class Profiler:
    def __init__(self, key: bytes) -> None:
        self._describe = Describer(key).describe
        self._remembered = lru_cache(maxsize=4096)(self._of)

    def profile(self, alert: Alert, matches: tuple[Match, ...] | None = None) -> Profile:
        """`matches` are the alert's Sigma matches. Without them, it is matched against the shipped rules."""
        return self._remembered(gist_of(alert), signs(alert, matches))

    def _of(self, gist: Gist, grades: bytes) -> Profile:
        event, rule = gist.event, gist.rule
        grades, is_sensitive = with_other_fields(gist, grades, bool(sensitive(event)))
        grade, failed = grades[0], event.outcome is ActionOutcome.FAILURE
        details = self._describe(gist, grades, is_sensitive or (grade >= UNUSUAL and bool(event.command)))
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
            gist.adds_itself,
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
            or (logged_on and (outside or details.remote or gist.facts.logon_type))
            # After a logon, a thief's change of user looks just like the owner's.
            or (details.actor and ("sudo" in rule.groups or "su" in rule.groups))
        )
        return Profile(
            rule,
            *meaning(rule),
            details=details,
            content_features=b"%b%c%b%b" % (flags, _SEVERITY.get(gist.facts.ips_severity, 0), grades, shape),
            grade=max(grade, UNUSUAL * is_sensitive),
            failed_logon=event.logon and failed,
            successful_logon=logged_on,
            plain=not telling,
        )
