"""Reads the shipped attacks, and writes their alerts as Wazuh would for a given host and account."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from enum import Enum
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path
from random import Random
from string import Template
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct, field, structs

from wazuh_integration.alert import Alert, Host, HostKind
from wazuh_integration.parser import PARSED


class Platform(str, Enum):
    WINDOWS = "windows"
    LINUX = "linux"
    WEB = "web"
    AWS = "aws"
    OFFICE_365 = "office365"
    DICOM = "dicom"
    FIREWALL = "firewall"


class AttackAlert(Struct, frozen=True, forbid_unknown_fields=True):
    rule: str
    values: dict[str, str] = field(default_factory=dict, name="with")
    times: int = 1


class Attack(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    technique: str
    platform: Platform
    alerts: tuple[AttackAlert, ...]
    seconds_apart: float = 2
    # No retrained model may lose it: see `triage.learning.guard`.
    guards: bool = False


class Target(Struct, frozen=True):
    """Where an attack is played, and as whom."""

    host: Host
    account: str
    # An address of the site's own, for attacks that come from inside.
    inside: str
    # The site has no host of this platform, so one was made up.
    invented: bool = False
    # Where an attack from outside comes from.
    outside: str = "203.0.113.77"


class _Rule(Struct, frozen=True, forbid_unknown_fields=True):
    level: int
    description: str
    groups: tuple[str, ...] = ()
    techniques: tuple[str, ...] = ()
    tactics: tuple[str, ...] = ()


class _Log(Struct, frozen=True, forbid_unknown_fields=True):
    groups: tuple[str, ...]
    alert: dict[str, Any]
    rules: dict[str, _Rule]
    defaults: dict[str, str] = {}
    # Each of its alerts tells of a new process.
    starts_process: bool = False


class _Processes:
    """Gives the alerts of one attack ids that fit together. A program's name stands for its latest run."""

    def __init__(self, host: str, start: float) -> None:
        self._random, self._latest = Random(f"{host} {start}"), dict[str, dict[str, str]]()

    def values(self, given: Mapping[str, str], is_start: bool) -> dict[str, str]:
        parent = self._run_of(given["parent"]) if is_start else {}
        if is_start:
            self._latest.pop(given["image"], None)
        own = self._run_of(given["image"], given.get("command", ""))
        file_hash = sha256(given["image"].encode()).hexdigest().upper()
        return own | {f"parent_{name}": value for name, value in parent.items()} | {"sha256": file_hash}

    def _run_of(self, image: str, command: str = "") -> dict[str, str]:
        guid, pid = UUID(int=self._random.getrandbits(128)), 4 * self._random.randrange(250, 3000)
        return self._latest.setdefault(image, {"guid": f"{{{guid}}}", "pid": str(pid), "line": command or image})


@cache
def attacks() -> tuple[Attack, ...]:
    return msgspec.yaml.decode(Path(__file__).with_name("attacks.yaml").read_bytes(), type=tuple[Attack, ...])


def attack_named(name: str) -> Attack:
    return next(attack for attack in attacks() if attack.name == name)


@cache
def _log_of_rule() -> dict[str, _Log]:
    logs = msgspec.yaml.decode(Path(__file__).with_name("logs.yaml").read_bytes(), type=dict[str, _Log])
    return {rule_id: log for log in logs.values() for rule_id in log.rules}


def alerts_of(attack: Attack, target: Target, start: float) -> Iterator[bytes]:
    """Lines as in alerts.json."""
    repeats = [(alert, n) for alert in attack.alerts for n in range(1, alert.times + 1)]
    processes = _Processes(target.host.key, start)
    for position, (alert, n) in enumerate(repeats):
        time = datetime.fromtimestamp(start + position * attack.seconds_apart, timezone.utc)
        stamp = time.isoformat(timespec="milliseconds")
        site = {
            "host": _host_name(target.host),
            "account": target.account,
            "inside": target.inside,
            "outside": target.outside,
            "time": stamp.replace("+00:00", "Z"),
            "syslog_time": f"{time:%b %d %H:%M:%S}",
            "number": str(41000 + position),
            "n": str(n),
        }
        header = {
            "timestamp": stamp.replace("+00:00", "+0000"),
            "id": f"{int(time.timestamp())}.{position}",
            "manager": {"name": "manager"},
            "agent": {"id": target.host.key.partition("/")[0], "name": target.host.name, "ip": target.host.address},
        }
        yield msgspec.json.encode(header | _body(alert, site, processes))


def on_host(alert: Alert, host: Host) -> bytes:
    """A line for the pipeline. A host's key depends on how its logs arrive, so it is set after parsing."""
    return msgspec.json.encode({PARSED: structs.replace(alert, host=host)})


def _body(alert: AttackAlert, site: dict[str, str], processes: _Processes) -> dict[str, Any]:
    log = _log_of_rule()[alert.rule]
    rule = log.rules[alert.rule]
    values = site | _filled(log.defaults | alert.values, site)
    if "image" in values:
        values |= processes.values(values, log.starts_process)
    body: dict[str, Any] = _filled(log.alert, values)
    if windows := body.get("data", {}).get("win"):
        for name, value in windows.get("eventdata", {}).items():
            windows["eventdata"][name] = escape(value, quote=False).replace("\\", "\\\\").replace('"', '\\"')
    body["rule"] = {
        "id": alert.rule,
        "level": rule.level,
        "description": _filled(rule.description, values),
        "groups": [*log.groups, *rule.groups],
    }
    if rule.techniques:
        body["rule"]["mitre"] = {"id": rule.techniques, "tactic": rule.tactics}
    return body


def _filled(template: Any, values: Mapping[str, str]) -> Any:
    if isinstance(template, dict):
        return {_filled(key, values): _filled(item, values) for key, item in template.items()}
    return Template(template).substitute(values)


def _host_name(host: Host) -> str:
    """As a log spells it. A tenant's name ends in its account number."""
    return host.name.split()[-1] if host.kind is HostKind.TENANT else next(iter(host.aliases), host.name)
