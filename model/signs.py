"""What a command, an object or a rule looks like, whatever the vendor, as inputs of the network.

A Sigma rule feeds one of them with an attribute such as `sign: persistence.unusual`. The rules for the signs are in
rules/detections/signs.yaml, and those for the concepts in rules/detections/inputs/concepts.yaml.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import log2

from rules.detections.fields import sign_fields
from rules.detections.texts import clipped, word_text
from rules.sigma import Match
from rules.sigma.shipped import OWN_FOLDER, shipped, shipped_detections
from wazuh_integration.alert import Alert, Rule

# The grades: administrators do this daily, it is unusual, or it is hardly ever innocent.
DAILY, UNUSUAL, DAMNING = 85, 170, 255
_GRADES = {"daily": DAILY, "unusual": UNUSUAL, "damning": DAMNING}

# What a card may say of each sign. No phrase quotes the alert. Trained networks read the signs, and the concepts, in
# this order.
PHRASES = {
    "credential_access": "it reaches for passwords, hashes or keys",
    "offensive_tool": "it names a known attack tool",
    "malware": "a security product has named malware or an intrusion",
    "download": "its command downloads a file",
    "download_and_run": "its command downloads and runs code",
    "obfuscation": "its command is encoded or disguised",
    "hidden_run": "its command hides itself or bypasses a safeguard",
    "proxy_execution": "it runs code through a trusted system program",
    "persistence": "it sets something to run again by itself",
    "account_change": "it changes an account or its rights",
    "privilege_escalation": "it tries to gain higher privileges",
    "domain_discovery": "it lists accounts, trusts or security tools",
    "host_discovery": "it surveys the machine or its network",
    "remote_execution": "it runs a command on another machine",
    "defence_impairment": "it switches off a security control",
    "reconfiguration": "it changes system settings",
    "destruction": "it destroys logs, backups or data",
    "tunnel": "it opens a remote shell or a tunnel",
    "exfiltration": "it gathers data or sends it away",
    "writable_place": "its program or file is in a temporary or public folder",
    "masquerading": "its program or file poses as something else",
    "unusual_parent": "it was started by a program that seldom starts commands",
    "executable_file": "its file is a program or a script",
    "injection": "its request carries an exploit",
    "risky_operation": "it changes access, logging or mail flow in a cloud or identity service",
    "vendor_severity": "the product that reported it rates it as a high risk",
}
# The first sign, `overall`, is the highest grade among the others.
SIGNS = ("overall", *PHRASES)
CONCEPTS = (
    "malware",
    "exploit",
    "credential_theft",
    "failed_logon",
    "logon",
    "scan",
    "privilege_change",
    "persistence",
    "tampering",
    "execution",
    "exfiltration",
    "setting_change",
    "software_change",
    "health",
    "informational",
    "network",
    "suspicion",
)
COMMAND_SHAPE = ("command grade", "command signs", "command length", "command names an address")

_REMOTE_MACHINE = re.compile(r"(?<![\w.=_-])(?!127\.|0\.)\d{1,3}(\.\d{1,3}){3}(?![\w.])")


def signs(alert: Alert, matches: Iterable[Match] | None = None) -> bytes:
    """One grade, or zero, for each of `SIGNS`. Without `matches`, the alert is matched against the shipped rules."""
    if alert.event.signs:
        return alert.event.signs[: len(SIGNS)].ljust(len(SIGNS), b"\0")
    return _signs_of(shipped_detections().matches(alert) if matches is None else tuple(matches))


def signs_in(text: str) -> bytes:
    """The signs of a text that may be a command, an object or a finding. Everyday ones say nothing there."""
    text = clipped(text)
    # A number would pass for an event id.
    fields = sign_fields(command=text, target=text, action=re.sub(r"\b\d+\b", "", text))
    return bytes([grade * (grade >= UNUSUAL) for grade in _signs_of(shipped_detections().match(fields))])


@lru_cache(maxsize=8192)
def command_shape(command: str) -> bytes:
    """One byte for each of `COMMAND_SHAPE`.

    The signs of a dedup key's parent and program are the same for all its commands, so these judge the command alone.
    """
    command = clipped(command)
    grades = _signs_of(shipped_detections().match(sign_fields(command)))
    length = min(int(24 * log2(1 + len(command))), 255)
    return bytes((grades[0], min(sum(grades[1:]) // 4, 255), length, 255 * bool(_REMOTE_MACHINE.search(command))))


def strongest_phrase(grades: bytes, at_least: int = UNUSUAL) -> str:
    """The phrase of the highest sign in `grades`, or "" when none reaches `at_least`."""
    return PHRASES[SIGNS[grades.index(grades[0], 1)]] if grades[0] >= at_least else ""


@lru_cache(maxsize=8192)
def concepts(rule: Rule) -> bytes:
    """One grade, or zero, for each of `CONCEPTS`. The grade says how strongly the rule's words state the concept."""
    text = word_text(clipped(" ; ".join((rule.signature, *rule.groups))))
    matches = shipped(OWN_FOLDER / "inputs").match({"Description": text})
    return _grades([match.sign for match in matches], CONCEPTS)


@lru_cache(maxsize=4096)
def _signs_of(matches: tuple[Match, ...]) -> bytes:
    # A site's or the community's rules feed no sign, so loading them leaves what is routine as it was.
    grades = _grades([match.sign for match in matches if match.sign and match.own], SIGNS[1:])
    return bytes([max(grades)]) + grades


def _grades(fed: Iterable[str], names: tuple[str, ...]) -> bytes:
    grades = bytearray(len(names))
    for sign in fed:
        name, _, grade = sign.partition(".")
        position = names.index(name)
        grades[position] = max(grades[position], _GRADES[grade])
    return bytes(grades)
