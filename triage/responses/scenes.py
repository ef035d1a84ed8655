"""The hosts, addresses and accounts of an incident that a response could act on."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from triage.config.responses import Platform, Response, Target
from triage.privacy.disclosure import RedactedAlert
from triage.reasons import Reason
from triage.records import Incident, Priority, Step
from triage.responses.scripts import script_of
from triage.store import Store
from triage.store.agents import WAZUH_VERSION, Agents
from triage.summaries.findings import ranked_steps
from wazuh_integration.addresses import address
from wazuh_integration.alert import Alert, HostKind
from wazuh_integration.event import Family
from wazuh_integration.server_api import WAZUH_5, Agent, is_agent_id, is_wazuh_5

# A name that no script can take for an option, a path or a second argument. It leaves out machines' accounts.
_ACCOUNT = re.compile(r"(?!(root|system)$)(\w[\w.-]{0,63}\\)?\w[\w.-]{0,63}(@\w[\w.-]{0,127})?", re.IGNORECASE)
_PLATFORMS: dict[str, Platform] = {"windows": "windows", "darwin": "macos"}
_OTHER_UNIX = ("sunos", "solaris", "aix", "hp-ux", "bsd", "freebsd", "openbsd", "netbsd")
_WINDOWS_GROUPS, _LINUX_GROUPS = ("windows", "win_", "sysmon_e"), ("sshd", "pam", "sudo", "audit", "linux", "dpkg")


class Scene(NamedTuple):
    """One step of an incident."""

    alert: Alert
    shown: RedactedAlert
    # The id of the host's own agent, or empty. A relay that only carried the log is not the host.
    agent: str
    # What Wazuh's API last said of that agent.
    facts: Agent | None
    wazuh_5: bool

    @property
    def platform(self) -> Platform | None:
        if self.facts and (family := self.facts.platform):
            return _PLATFORMS.get(family, "other" if family in _OTHER_UNIX else "linux")
        groups = self.alert.rule.groups
        if any(group.startswith(_WINDOWS_GROUPS) for group in groups):
            return "windows"
        return "linux" if any(group in _LINUX_GROUPS for group in groups) else None

    @property
    def address(self) -> str:
        """Of the host that the card names, which may be a machine behind a firewall. An alert can lack its agent's."""
        in_the_api = self.facts.address if self.facts and not self.alert.facts.endpoint else ""
        return address(self.shown.address or self.shown.host) or in_the_api

    @property
    def _only_watched(self) -> bool:
        """Whether the alert's host is a sensor or firewall that had no part in the traffic."""
        alert = self.alert
        took_part = alert.host.address and alert.host.address in (alert.source, alert.destination)
        return not took_part and (bool(alert.facts.endpoint) or self.shown.family in (Family.IDS, Family.FIREWALL))

    def target_of(self, response: Response) -> Target:
        return script_of(response).target or ("origin" if self.value("origin") else "host")

    def value(self, target: Target) -> str:
        """Empty unless a card may show it, and it is what it claims to be. Attackers write these fields."""
        if target == "account":
            return self.shown.account if _ACCOUNT.fullmatch(self.shown.account) else ""
        return address({"origin": self.shown.source, "destination": self.shown.destination}.get(target, ""))

    def misfit(self, response: Response) -> str:
        """Why the response does not suit this step, as a clause, or empty."""
        script, target, host = script_of(response), self.target_of(response), self.alert.host.name
        if response.command and self.wazuh_5:
            return WAZUH_5
        if response.command and not self.agent:
            return f"{host} has no agent that Wazuh could send it to"
        # A webhook can act on the machine behind a firewall, if the alert names one. An agent acts only on itself.
        if target == "host" and self._only_watched and (response.command or not self.alert.facts.endpoint):
            return f"{host} only watched the traffic of other hosts"
        if script.platforms and self.platform and self.platform not in script.platforms:
            return f"it is for {' and '.join(script.platforms)}, and {host} runs {self.platform}"
        if target != "host" and not self.value(target):
            return f"the alert has no {target} that it could act on"
        if script.ipv4_only and ":" in self.value(target):
            return "Wazuh's script would block far more than one IPv6 address"
        return ""


def _is_bystander(step: Step) -> bool:
    """The host's routine goes onto a threat's card too, such as the logon of the administrator who comes to look."""
    return step.priority is Priority.UNFAMILIAR and step.reason in (Reason.CONFIRMED_HOST.code, Reason.CONTEXT.code)


def scenes_of(store: Store, incident: Incident) -> Iterator[Scene]:
    """The step that names the card comes first. A step whose alert has been pruned is left out."""
    agents, wazuh_5 = Agents(store), is_wazuh_5(WAZUH_VERSION.read(store))
    for step in filterfalse(_is_bystander, ranked_steps(incident)):
        if decision := store.alerts.get(step.seq):
            host = decision.alert.host
            number = host.key.partition("/")[0]
            agent = number if host.kind is HostKind.AGENT and is_agent_id(number) else ""
            yield Scene(decision.alert, step.shown, agent, agents.get(agent) if agent else None, wazuh_5)
