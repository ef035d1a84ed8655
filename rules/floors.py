"""What is forwarded whatever its score."""

import re
from collections.abc import Mapping
from functools import lru_cache
from math import exp, inf

from msgspec import Struct

from rules.routine import Familiarity
from rules.sighting import Sighting
from wazuh_integration.alert import Alert, Rule
from wazuh_integration.history import DAY, History

HIGH_LEVEL = 12
WATCH_S = 1800
_MASS_CHANGE, _MASS_CHANGE_S = 50, 300
_BLOCKED = re.compile(r"block|drop|den[yi]|reset|reject|clear_session|quarantine")
_LOG_CLEARED = re.compile(
    r"\b(event)?logs?\b.{0,30}\b(cleared|wiped)\b|\bclear(ed|ing|s)? .{0,30}\b(event)?logs?\b", re.IGNORECASE
)
_DEFENCE = (
    r"\b(defender|anti-?virus|anti-?malware|protection|auditd|auditing|selinux|apparmor|sysmon|edr"
    r"|(windows|host) firewall)\b"
)
_OFF = (
    r"\b(disabled?|disabling|turned off|switched off|deactivated|uninstalled|tampering"
    r"|(service|driver) (has been |was )?stopped)\b"
)
_PROTECTION_OFF = re.compile(rf"{_DEFENCE}.{{0,80}}{_OFF}|{_OFF}.{{0,40}}{_DEFENCE}", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _tampering(rule: Rule, event_id: str) -> str:
    if (
        event_id == "1102"
        or "T1070.001" in rule.techniques
        or any(group.startswith(("logs_cleared", "log_clearing")) for group in rule.groups)
        or _LOG_CLEARED.search(rule.signature)
    ):
        return "logs_cleared"
    defender = event_id in ("5001", "5010", "5012") and any("defender" in group for group in rule.groups)
    return "protection_off" if defender or _PROTECTION_OFF.search(rule.signature) else ""


class _Changes(Struct, array_like=True):
    last: float = 0
    count: float = 0


class Floors:
    def __init__(self, history: History) -> None:
        self._changes = history.table("file changes", _Changes)

    def observe(self, sighting: Sighting, now: float, confirmed: Mapping[str, float]) -> str:
        """The floor that applies, if any. `confirmed` has the hosts and sources of threats, with the verdict's time."""
        alert = sighting.alert
        mass_change = "syscheck" in alert.rule.groups and self._count_change(alert, now) >= _MASS_CHANGE
        if sighting.indicators:
            return "indicator"
        if tampering := _tampering(alert.rule, alert.facts.event_id):
            return tampering
        if alert.rule.level >= HIGH_LEVEL:
            return "high_level"
        if alert.facts.ips_severity in ("high", "critical") and not _BLOCKED.search(alert.facts.action):
            return "unblocked_ips"
        if mass_change:
            return "mass_file_change"
        for key, floor in ((alert.source, "confirmed_source"), (alert.subject, "confirmed_host")) if confirmed else ():
            if now - confirmed.get(key, -inf) < DAY:
                return floor
        return ""

    def _count_change(self, alert: Alert, now: float) -> float:
        changes = self._changes[alert.subject]
        changes.count = 1 + changes.count * exp(min(changes.last - now, 0) / _MASS_CHANGE_S)
        changes.last = now
        return changes.count


class _Suspicion(Struct, array_like=True):
    since: float | None = None
    shown: dict[str, int] = {}
    causes: list[str] = []
    grave: float = -inf


class Watch:
    """Much of an intrusion looks ordinary. Once a host has given cause, its ordinary alerts are shown as context."""

    _EACH, _PATTERNS, _CAUSES = 2, 200, 20

    def __init__(self, history: History) -> None:
        self._hosts = history.table("watch", _Suspicion)

    def start(self, alert: Alert, pattern: str, now: float, grave: bool) -> None:
        """Each new cause brings its own context. One that merely goes on only prolongs the watch."""
        suspicion = self._hosts[alert.subject]
        if suspicion.since is None or abs(now - suspicion.since) > WATCH_S:
            suspicion.causes = []
        if pattern not in suspicion.causes:
            suspicion.causes, suspicion.shown = [*suspicion.causes[-self._CAUSES :], pattern], {}
        suspicion.since = now
        # One unfamiliar alert is everyday life. An intrusion trips several, or a floor or the score.
        if grave or len(suspicion.causes) > 1:
            suspicion.grave = now

    def is_grave(self, alert: Alert, now: float) -> bool:
        return abs(now - self._hosts[alert.subject].grave) <= DAY

    def shows(self, alert: Alert, familiarity: Familiarity, now: float) -> bool:
        """The first few of each pattern for half an hour. After a grave cause, for a day, those with a MITRE tactic
        that only other hosts have made routine."""
        suspicion = self._hosts[alert.subject]
        if suspicion.since is None:
            return False
        foreign = familiarity.routine and not familiarity.days_here and alert.rule.tactics
        if abs(now - suspicion.since) > WATCH_S and not (foreign and self.is_grave(alert, now)):
            return False
        count = suspicion.shown.get(familiarity.pattern, 0)
        if count < self._EACH and len(suspicion.shown) < self._PATTERNS:
            suspicion.shown[familiarity.pattern] = count + 1
        return count < self._EACH
