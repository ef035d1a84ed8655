"""Where an alert happened. The relay, collector or manager that carried it is only its reporter."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import lru_cache

from wazuh_integration.addresses import address
from wazuh_integration.alert import Host, HostKind, leaves
from wazuh_integration.event import Family
from wazuh_integration.fields import LONGEST_NAME, Json, section, text, windows_section
from wazuh_integration.roles.reading import Reading
from wazuh_integration.roles.table import Table

_MOST_LABELS = 64
# A syslog line without a host name has something else in that place, such as "Warn:".
_HOST_NAME = re.compile(r"(?!localhost\b)\w[\w.-]*", re.IGNORECASE)
_Labels = tuple[tuple[str, str], ...]
_host = lru_cache(maxsize=8192)(Host)


class HostReader:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._relays = _any_of(name for table in tables for name in table.relays)
        self._own_logs = _any_of(name for table in tables for name in table.own_logs)
        # Equal records become one object, so that later look-ups by host hash it only once.
        self._of_agent = lru_cache(maxsize=16384)(self._agent_or_behind_it)

    def read(self, fields: Json, node: str, reading: Reading) -> Host:
        agent = section(fields, "agent")
        number, name, ip = agent.get("id"), agent.get("name"), agent.get("ip", "")
        if not (type(number) is type(name) is type(ip) is str and len(number) + len(name) + len(ip) <= LONGEST_NAME):
            number, name, ip = text(agent, "id"), text(agent, "name"), text(agent, "ip")
        logged_as = text(section(fields, "predecoder"), "hostname") if "predecoder" in fields else ""
        device = computer = ""
        if type(data := fields.get("data")) is dict:
            device = text(data, "devname") if "devname" in data else ""
            computer = text(windows_section(fields, "system"), "computer") if "win" in data else ""
        if not (number.strip("0") or (name and not number)):
            return _of_the_manager(fields, device or logged_as, name or node, reading)
        if device:
            return _host(f"{device}@{number}", device, kind=HostKind.DEVICE, reporter=name)
        labels = tuple(sorted(leaves(agent["labels"]))[:_MOST_LABELS]) if "labels" in agent else ()
        log = text(fields, "location") if logged_as else ""
        return self._of_agent(number, name, ip, labels, logged_as or computer, log, reading.host, reading.tenant)

    def _agent_or_behind_it(
        self, number: str, name: str, ip: str, labels: _Labels, alias: str, log: str, named: str, tenant: str
    ) -> Host:
        agent = _host(f"{number}/{name}", name or number, address(ip), (alias,) if alias else (), labels)
        if not (named or tenant) and self._came_through_a_relay(name, alias, log):
            named = alias
        return _behind(agent, number, named, tenant)

    def _came_through_a_relay(self, agent: str, logged_as: str, location: str) -> bool:
        """Many agents are registered under another name than their host name, so a different name alone is no proof."""
        if not _HOST_NAME.fullmatch(logged_as):
            return False
        if self._relays.match(agent):
            return True
        ours, theirs = _short(agent), _short(logged_as)
        alike = re.search(rf"\b{re.escape(theirs)}\b", ours) or re.search(rf"\b{re.escape(ours)}\b", theirs)
        return bool(location) and not alike and not self._own_logs.match(location)


def _of_the_manager(fields: Json, logged_as: str, manager: str, reading: Reading) -> Host:
    """Every syslog device arrives as agent 000, with its own address as the location."""
    sender = address(text(fields, "location"))
    own_name = text(section(fields, "agentless"), "host") or logged_as or sender
    name = own_name or manager
    reporter = _host(f"{name}@{sender}", name or "unknown host", sender or address(name), kind=HostKind.DEVICE)
    # A firewall that sends its own log is the host already, under the name that its history is kept by.
    if own_name and reading.event.family is Family.FIREWALL:
        return reporter
    return _behind(reporter, sender, reading.host, reading.tenant)


def _behind(reporter: Host, channel: str, name: str, tenant: str) -> Host:
    """The machine or tenant that the log names, if that is not the reporter itself."""
    if name and _short(name) != _short(reporter.name):
        return _host(f"{name}@{channel}", name, address(name), (), (), HostKind.DEVICE, reporter.name, reporter.key)
    if tenant and not name:
        return _host(f"tenant:{tenant}", tenant, "", (), (), HostKind.TENANT, reporter.name, reporter.key)
    return reporter


def _short(name: str) -> str:
    return address(name) or name.partition(".")[0].lower()


def _any_of(wildcards: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, wildcards)), re.IGNORECASE)
