"""Recognises alerts in which a log was cleared, or logging or protection was switched off."""

from rules.sigma.shipped import shipped_detections
from wazuh_integration.alert import Alert


def tampering(alert: Alert) -> str:
    """`logs_cleared`, `protection_off`, or nothing."""
    findings = {match.finding for match in shipped_detections().matches(alert)}
    return min(findings & {"logs_cleared", "protection_off"}, default="")
