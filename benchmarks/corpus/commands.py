"""Everyday and hostile commands, with the marks of their sources removed."""

import csv
import gzip
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus.site import FALSE_ALARM, THREAT, UNKNOWN, Site, fold_of
from model.signs import DAMNING, UNUSUAL, signs
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.event import Event

_LONGEST = 400
# Placeholders of tldr and Atomic Red Team, and what a real command has in their place.
_STYLE = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\[(-[^|\]]*)\|[^\]]*\]", r"\1"),
        (r"(?<=\w)(\|[\w.]+)+| \.\.\.", ""),
        (r"\$?PathToAtomicsFolder\\(\.\.\\ExternalPayloads\\)?", r"D:\\<word>\\"),
        (r"\$?PathToAtomicsFolder/(\.\./ExternalPayloads/)?", "/opt/<word>/"),
        (r"T1\d{3}([._-]\d{3})?|atomic[ _-]?(red[ _-]?team)?|redcanary\w*", "<word>"),
        (r"path\\to\\\w+", r"D:\\<word>\\<word>"),
        (r"/?path/to/\w+", "/srv/<word>/<word>"),
    )
]
# Many commands of an attack test only prepare it, show its result or clean up after it.
_PREPARATION = re.compile(
    r"(sudo )?(#|if |mkdir|touch|ls|cd|echo [^>|]*$|rm |del |remove-item|new-item |write-host|sleep|start-sleep|which"
    r"|date|locale|export|\S+-ATH)",
    re.IGNORECASE,
)


def grade(command: str, program: str = "", parent: str = "") -> int:
    """The highest sign of a command."""
    event = Event(command=command, program=program, parent=parent)
    return signs(Alert("", 0, "", Rule("", 0, ""), Host("", ""), event=event))[0]


def levelled(command: str) -> str:
    command = command.replace("<", "< ")
    for pattern, replacement in _STYLE:
        command = pattern.sub(replacement, command)
    return " ".join(command.split())


@dataclass(frozen=True)
class Platform:
    """Templates for `Site.fill`."""

    everyday: list[str]
    # Hostile commands that an analyst would stop at, and those that only their company gives away.
    blatant: list[str]
    subtle: list[str]
    preparation: list[str]

    @classmethod
    def of(cls, everyday: list[str], hostile: list[str]) -> "Platform":
        # A manual's page on an attack tool is no everyday command.
        everyday = [text for text in map(levelled, everyday) if grade(text) < DAMNING]
        platform = cls(everyday, [], [], [])
        for text in map(levelled, hostile):
            if len(text) <= _LONGEST:
                quiet = platform.preparation if _PREPARATION.match(text) else platform.subtle
                (platform.blatant if grade(text) >= UNUSUAL else quiet).append(text)
        return platform

    def single(self, site: Site, written: str) -> str:
        """A command that is an attack by itself. `written` names the vocabulary's list of further ones."""
        if site.chance(0.4):
            return site.text(written)
        return site.fill(site.rng.choice(self.subtle if site.chance(0.15) else self.blatant))

    def intrusion(self, site: Site, written: str, survey: str) -> list[tuple[str, str]]:
        """An intruder's commands with their labels. The first looks around are not yet known to be hostile."""
        looks = [site.text(survey) for _ in range(site.rng.choice([0, 0, 2, 4, 6]))]
        steps = [(text, THREAT if number >= 3 else UNKNOWN) for number, text in enumerate(looks)]
        steps.append((self.single(site, written), THREAT))
        for _ in range(site.rng.randint(1, 4)):
            pool, label = site.rng.choice([(self.blatant, THREAT), (self.subtle, THREAT), (self.preparation, UNKNOWN)])
            steps.append((site.fill(site.rng.choice(pool)), label))
        return steps

    def harmless(self, site: Site, written: str) -> str:
        return site.text(written) if site.chance(0.5) else site.fill(site.rng.choice(self.everyday))

    def session(self, site: Site, written: str) -> list[tuple[str, str]]:
        """An administrator looks into a fault: several new commands within minutes, and all of them harmless."""
        return [(self.harmless(site, written), FALSE_ALARM) for _ in range(site.rng.choice([1, 1, 1, 2, 3, 6]))]


@dataclass(frozen=True)
class Commands:
    windows: Platform
    linux: Platform

    @classmethod
    def read(cls, data: Path, fold: int, windows_everyday: dict[str, list[str]]) -> "Commands":
        with gzip.open(data / "commands.csv.gz", "rt", encoding="utf-8", newline="") as file:
            # Variants of one command begin alike.
            rows = [row for row in csv.DictReader(file) if fold_of(row["command"][:48].lower()) == fold]

        def of(platform: str, label: str) -> list[str]:
            return [row["command"] for row in rows if (row["platform"], row["label"]) == (platform, label)]

        everyday = [without_shell(command) for commands in windows_everyday.values() for command in commands]
        # Half of the Linux commands is plenty, and keeps the build quick.
        linux = Platform.of(of("linux", "everyday")[::2], of("linux", "attack"))
        return cls(Platform.of(everyday, of("windows", "attack")), linux)


def without_shell(command: str) -> str:
    return command.removeprefix("cmd.exe /c ").removeprefix("powershell.exe -Command ")
