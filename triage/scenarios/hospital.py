"""A seeded stream from an invented hospital: the paper's six kinds of device and nine kinds of attack.

Its attacks come from the library, with a theft of credentials as a tenth kind.
"""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import structs

from foundation.history import DAY, HOUR
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, Body, event
from triage.scenarios.library import Attack, AttackAlert, Platform, Target, alerts_of, attack_named
from wazuh_integration.alert import Host

THREAT_SHARE = 0.047
DAYS = 10
START = 1_772_409_600  # A Monday at midnight, UTC.
INVENTORY = """name,match,core
PACS,pacs-*,yes
EHR portal WAF,portal-waf,yes
Medical device gateway,devices-gw,yes
Cloud storage gateway,storage-gw,no
Wards,10.30.0.0/16,no
"""
_FIREWALL, _WAF, _PACS = (
    Agent("001", "edge-fw", "10.0.0.1"),
    Agent("002", "portal-waf", "10.10.0.5"),
    Agent("003", "pacs-01", "10.20.0.10"),
)
_DEVICES, _STORAGE, _MAIL = (
    Agent("004", "devices-gw", "10.20.0.20"),
    Agent("005", "storage-gw", "10.10.0.30"),
    Agent("006", "mail", "10.10.0.25"),
)
_WARDS = [Agent(f"{100 + n}", f"ward-pc-{n}", f"10.30.0.{n}") for n in range(1, 9)]


class Raised(NamedTuple):
    line: bytes
    # The kind of attack; empty for a false alarm.
    attack: str


def _chatter(rng: random.Random) -> list[tuple[int, Callable[[], tuple[Agent, Body]]]]:
    """Each with its alerts a day."""

    def logon() -> tuple[Agent, Body]:
        ward = rng.choice(_WARDS)
        return ward, alerts.windows_logon(f"nurse{ward.id}")

    def outside() -> str:
        return f"198.51.100.{rng.randrange(1, 255)}"

    return [
        (400, lambda: (_FIREWALL, alerts.firewall(outside(), "192.0.2.10"))),
        (
            150,
            lambda: (_WAF, event(30411, 7, "ModSecurity: Rejected a query", "apache web modsecurity", srcip=outside())),
        ),
        (320, logon),
        (150, lambda: (_DEVICES, event(100210, 3, "Device gateway: infusion pump reconnected", "medical_gateway"))),
        (
            60,
            lambda: (
                _PACS,
                alerts.dicom_audit(119005, 5, "DICOM audit: study deleted", "dicom_deletion", "10.20.0.11"),
            ),
        ),
        (120, lambda: (_STORAGE, event(100310, 3, "Storage gateway: backup object written", "cloud_storage"))),
        (400, lambda: (_MAIL, alerts.mail_logon(f"staff{rng.randrange(8)}"))),
    ]


def _process(parent: str, image: str, command: str, rule: str = "61603") -> AttackAlert:
    return AttackAlert(
        rule, {"parent": parent, "image": image, "original": image.rpartition("\\")[2], "command": command}
    )


_SYSTEM, _SHELL = r"C:\Windows\System32", r"C:\Windows\explorer.exe"
_LOGON_SCRIPT = (
    _process(rf"{_SYSTEM}\userinit.exe", rf"{_SYSTEM}\cmd.exe", r"cmd.exe /c \\dc-1\netlogon\ward.cmd", "92052"),
    _process(rf"{_SYSTEM}\cmd.exe", rf"{_SYSTEM}\net.exe", r"net use W: \\files-1\wards", "92032"),
)
_CHARTS = (_process(_SHELL, r"C:\Program Files\WardChart\wardchart.exe", "wardchart.exe --station $host"),)
_MAIL_CLIENT = (
    _process(_SHELL, r"C:\Program Files\Microsoft Office\root\Office16\OUTLOOK.EXE", "OUTLOOK.EXE /recycle"),
)
# What a ward's computer does on each day, and how often.
_WARD_WORK = ((_LOGON_SCRIPT, 2), (_CHARTS, 5), (_MAIL_CLIENT, 3))
# Harmless things that are new in the last days, each with its number of wards.
_CHANGES = (
    (_process(_SHELL, r"C:\Program Files\LabelPrint\labels.exe", "labels.exe /wristband"), 2),
    (_process(_SHELL, r"C:\Program Files\Dictate\dictate.exe", "dictate.exe"), 1),
    (_process(rf"{_SYSTEM}\services.exe", rf"{_SYSTEM}\msiexec.exe", "msiexec.exe /i scanner-driver.msi /qn"), 3),
)
# Each kind with its attack in the library, its host and its account.
_ATTACKS = {
    "port scan": ("Ports are scanned from outside", _FIREWALL, ""),
    "traffic injection": ("An SQL injection succeeds", _WAF, ""),
    "password brute force": ("A password is guessed over SSH", _DEVICES, "service"),
    "malicious macro": ("A macro fetches a payload", _WARDS[2], "nurse103"),
    "encrypted payload spread": ("A program copies itself to other hosts", _WARDS[4], "nurse105"),
    "lateral movement": ("A stolen hash opens a remote shell", _WARDS[6], "admin-it"),
    "DICOM configuration change": ("The archive's settings are changed", _PACS, ""),
    "data leakage": ("Studies are exported to the internet", _PACS, ""),
    "cloud sync": ("Files are synchronised to cloud storage", _STORAGE, "backup"),
    "theft of credentials": ("Kerberos tickets are stolen", _WARDS[1], "nurse102"),
}
# The alerts that the library repeats this often are repeated more, until attacks have the paper's share.
_BULK = 7


def _played(
    attack: Attack, agent: Agent, account: str, start: float, outside: str = ""
) -> Iterator[tuple[float, bytes]]:
    target = Target(Host(agent.id, agent.name, agent.ip), account, inside="10.30.0.3", outside=outside)
    return ((start + n * attack.seconds_apart, line) for n, line in enumerate(alerts_of(attack, target, start)))


def _harmless(rng: random.Random) -> Iterator[tuple[float, bytes]]:
    def work(steps: tuple[AttackAlert, ...], ward: Agent, day: int) -> Iterator[tuple[float, bytes]]:
        start = START + day * DAY + rng.uniform(6, 20) * HOUR
        return _played(Attack("", "", Platform.WINDOWS, steps), ward, f"nurse{ward.id}", start)

    for day in range(DAYS):
        for per_day, make in _chatter(rng):
            for time, (agent, body) in [(START + (day + rng.random()) * DAY, make()) for _ in range(per_day)]:
                yield time, alerts.raised(body, agent, time)
        for ward in _WARDS:
            for steps in (steps for steps, per_day in _WARD_WORK for _ in range(per_day)):
                yield from work(steps, ward, day)
    for step, wards in _CHANGES:
        for ward in rng.sample(_WARDS, wards):
            yield from work((step,), ward, DAYS - 1 - rng.randrange(2))


def hospital_stream(seed: int = 0) -> Iterator[Raised]:
    """A quiet week, in which the site's routine is learnt, and then three days with attacks."""
    rng = random.Random(seed)
    planned = [(time, line, "") for time, line in _harmless(rng)]
    times = [alert.times for name, _, _ in _ATTACKS.values() for alert in attack_named(name).alerts]
    wanted = len(planned) * THREAT_SHARE / (1 - THREAT_SHARE) - sum(each for each in times if each < _BULK)
    repeats = round(wanted / sum(each >= _BULK for each in times))
    for number, (kind, (name, agent, account)) in enumerate(_ATTACKS.items()):
        attack = attack_named(name)
        steps = tuple(structs.replace(each, times=repeats) if each.times >= _BULK else each for each in attack.alerts)
        start = START + (DAYS - 3) * DAY + (number * 6.5 + rng.uniform(1, 4)) * HOUR
        played = _played(structs.replace(attack, alerts=steps), agent, account, start, f"203.0.113.{7 + number}")
        planned += [(time, line, kind) for time, line in played]
    for _, line, kind in sorted(planned, key=lambda plan: plan[0]):
        yield Raised(line, kind)
