"""Picks, for each attack, the site's host and account among whose everyday alerts it would best blend in."""

from collections import Counter
from collections.abc import Sequence

from triage.privacy.roles import shown_account
from triage.scenarios.library import Attack, Platform, Target
from triage.store import Store
from wazuh_integration.alert import Alert, Host, HostKind

# A host belongs to a platform if it has raised a rule of one of these groups.
_GROUPS = {
    Platform.WINDOWS: {"windows"},
    Platform.LINUX: {"sshd", "sudo", "pam", "audit", "dpkg", "yum", "systemd"},
    Platform.WEB: {"web", "accesslog"},
    Platform.AWS: {"aws"},
    Platform.OFFICE_365: {"office365"},
    Platform.DICOM: {"dicom"},
    Platform.FIREWALL: {"fortigate", "firewall", "paloalto", "cisco", "pfsense"},
}
_INVENTED_TENANTS = {Platform.AWS: "AWS 111122223333", Platform.OFFICE_365: "Microsoft 365 drill"}
_INVENTED_ACCOUNT, _INVENTED_ADDRESS = "drill-user", "10.254.254.254"


class Targets:
    def __init__(self, store: Store) -> None:
        self._usual = [
            (decision.alert, count)
            for seq, count in store.statistics.by_rule_host_and_account()
            if (decision := store.alerts.get(seq))
        ]

    def of(self, attack: Attack) -> Target:
        """The host that raises the attack's rules most often, or else the platform's busiest."""
        platform, rule_ids = attack.platform, {alert.rule for alert in attack.alerts}
        members = {alert.host.key for alert, _ in self._usual if _GROUPS[platform].intersection(alert.rule.groups)}
        usual = [(alert, count) for alert, count in self._usual if alert.host.key in members]
        key = _commonest(usual, [alert.host.key for alert, _ in usual], rule_ids)
        if not key:
            return Target(_invented_host(platform), _INVENTED_ACCOUNT, _INVENTED_ADDRESS, invented=True)
        on_host = [(alert, count) for alert, count in usual if alert.host.key == key]
        # An account that cards withhold could be a patient's, and the drill's alerts would present it as staff.
        accounts = (_commonest(of, [shown_account(alert) for alert, _ in of], rule_ids) for of in (on_host, usual))
        neighbours = (alert.host.address for alert, _ in self._usual if alert.host.key != key)
        inside = next(filter(None, neighbours), _INVENTED_ADDRESS)
        return Target(on_host[0][0].host, next(filter(None, accounts), _INVENTED_ACCOUNT), inside)


def _commonest(usual: Sequence[tuple[Alert, int]], names: Sequence[str], rule_ids: set[str]) -> str:
    """`names` has one entry for each of `usual`. Alerts of those rules count before all others."""
    same_rule, overall = Counter[str](), Counter[str]()
    for (alert, count), name in zip(usual, names, strict=True):
        overall[name] += count
        same_rule[name] += count if alert.rule.id in rule_ids else 0
    return max(filter(None, overall), key=lambda name: (same_rule[name], overall[name]), default="")


def _invented_host(platform: Platform) -> Host:
    if tenant := _INVENTED_TENANTS.get(platform):
        return Host(f"tenant:{tenant}", tenant, kind=HostKind.TENANT)
    return Host(f"99999/drill-{platform.value}", f"drill-{platform.value}")
