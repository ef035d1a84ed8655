"""Floors: what is forwarded whatever its score."""

import re
from enum import Enum
from math import exp

from msgspec import Struct

from foundation.history import DAY, History
from rules.enrichment import EnrichedAlert
from triage.baseline.details import Role
from triage.baseline.logons import Failures
from triage.baseline.rates import Days
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import ROUTINE_DAYS, Novelty
from wazuh_integration.alert import Alert
from wazuh_integration.event import ActionOutcome

HIGH_LEVEL = 12
_MASS_CHANGE, _MASS_CHANGE_S = 50, 300
_BRUTE_FORCE, _ANONYMOUS_BRUTE_FORCE = 12, 20
# The failures before a success that call for a person. More are needed where the account comes from every day.
_FAILURES_FIRST, _FAILURES_FIRST_AT_HOME = 5, 10
_BLOCKED = re.compile(r"block|drop|den[yi]|reset|reject|clear_session|quarantine")


class Floor(Enum):
    """The values are the codes of their reasons."""

    LOGS_CLEARED = "logs_cleared"
    PROTECTION_OFF = "protection_off"
    LOGON_AFTER_FAILURES = "logon_after_failures"
    HIGH_LEVEL = "high_level"
    UNBLOCKED_IPS = "unblocked_ips"
    MASS_FILE_CHANGE = "mass_file_change"
    BRUTE_FORCE = "brute_force"
    NEW_ON_CORE = "new_on_core"


class _Changes(Struct, array_like=True):
    last: float = 0
    count: float = 0


class Floors:
    def __init__(self, history: History) -> None:
        self._changes, self._days = history.table("file changes", _Changes), history.table("floor days", Days)

    def observe(
        self, enriched: EnrichedAlert, tampering: str, match: BaselineMatch, failures: Failures, now: float, age: float
    ) -> Floor | None:
        """`tampering` is what `rules.tampering` makes of the alert."""
        alert = enriched.alert
        mass_change = "syscheck" in alert.rule.groups and self._count_change(alert, now) >= _MASS_CHANGE
        if tampering:
            return Floor(tampering)
        if failures.since_success >= _FAILURES_FIRST and not failures.burst:
            at_home = match.readings[Role.ORIGIN].novelty == Novelty.ROUTINE
            if not at_home or failures.since_success >= _FAILURES_FIRST_AT_HOME:
                return Floor.LOGON_AFTER_FAILURES
        if alert.rule.level >= HIGH_LEVEL:
            return Floor.HIGH_LEVEL
        if alert.facts.ips_severity in ("high", "critical") and not _was_blocked(alert):
            return Floor.UNBLOCKED_IPS
        if mass_change:
            return Floor.MASS_FILE_CHANGE
        if failures.burst >= (_BRUTE_FORCE if alert.source or alert.account else _ANONYMOUS_BRUTE_FORCE):
            return Floor.BRUTE_FORCE
        if enriched.core and not match.days_here and age >= ROUTINE_DAYS * DAY and _evades_on_core(enriched):
            return Floor.NEW_ON_CORE
        return None

    def is_chronic(self, floor: Floor, alert: Alert, origin: str, age: float, learn: bool) -> bool:
        """Whether the site has this floor under this rule day after day. With `learn`, today counts as such a day."""
        key = f"{floor.value} {alert.rule.id}"
        if floor is Floor.MASS_FILE_CHANGE:
            key += f" {alert.subject}"
        elif floor is Floor.BRUTE_FORCE and (alert.event.inside or not alert.source):
            # Guessing from the internet is weather. From inside it is chronic only for that very source.
            key += f" {origin or alert.subject}"
        elif floor is Floor.UNBLOCKED_IPS:
            # One rule stands for all of a sensor's signatures.
            key += f" {alert.rule.signature}"
        days = self._days.read[key]
        if learn and days.tick(age):
            self._days.save(key)
        return days.earlier >= ROUTINE_DAYS

    def _count_change(self, alert: Alert, now: float) -> float:
        changes = self._changes[alert.subject]
        changes.count = 1 + changes.count * exp(min(changes.last - now, 0) / _MASS_CHANGE_S)
        changes.last = now
        return changes.count


def _was_blocked(alert: Alert) -> bool:
    return alert.event.outcome is ActionOutcome.BLOCKED or bool(_BLOCKED.search(alert.facts.action))


def _evades_on_core(enriched: EnrichedAlert) -> bool:
    """Wazuh files every logon under Defense Evasion too, as a use of a valid account."""
    tactics = enriched.alert.rule.tactics
    return "Defense Evasion" in tactics and "Initial Access" not in tactics and any(a.core for a in enriched.own_assets)
