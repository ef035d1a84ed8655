"""Real Windows alerts: labelled, split into folds, and ready to be moved to any host."""

import gzip
import html
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from benchmarks.corpus.commands import grade, without_shell
from benchmarks.corpus.site import FALSE_ALARM, FOLDS, THREAT, UNKNOWN, fold_of
from model.signs import DAMNING, UNUSUAL
from triage.scenarios.alerts import Agent, Body

_RECORDINGS, _EVERYDAY = "recordings.json.gz", "everyday-commands.json"
_BUILT_IN = re.compile(r".*[$ ].*|.{0,3}|system|admin\w{0,8}|guest|(dwm|umfd)-\d+", re.IGNORECASE)
_SYSTEM_PARENT = re.compile(
    r"(svchost|services|searchindexer|msedge|monitoringhost|asmhost|msmpeng)\.exe$", re.IGNORECASE
)
# In a log of an attack, these rules show the attack itself, though their level is low.
_TELLING_RULES = {"60229", "60230", "62124", "62154", "67004", "91837", "92032", "92052", "92070", "92200", "92205"}
_FAILED_LOGONS, _LOG_CLEARED = {"60104", "60122"}, {"63103", "63104"}
# The ordinary machines were also used to try PsExec and a sample of ransomware.
_DOUBTFUL_RULES = {"92650", "61618", "92032", "60154", "60204", *_LOG_CLEARED}


@dataclass(frozen=True)
class Recorded:
    """One alert, with markers in place of its host and its user."""

    template: str
    label: str
    # Alerts of one kind are repeats of each other.
    kind: tuple[str, ...]
    program: str
    command: str
    # Whether the program and its parent give an attack away, whatever the command.
    damning: bool

    def on(self, host: Agent, user: str) -> Body:
        return msgspec.json.decode(self.template.replace("@HOST@", host.name).replace("@USER@", user))


Recording = list[Recorded]


@dataclass(frozen=True)
class Recordings:
    background: list[Recording]
    ordinary: list[Recording]
    # These hold threats, and the unknown alerts around them.
    attacks: list[Recording]
    engine_attacks: list[Recording]
    everyday: dict[str, list[str]]

    @classmethod
    @cache
    def read(cls, data: Path, fold: int) -> "Recordings":
        labs = [
            _recording(alerts, list(map(_lab_label, alerts)))
            for name, alerts in _by_file(data / "recordings" / _RECORDINGS).items()
            if fold_of(name) == fold
        ]
        engine = [
            _recording(alerts, [_attack_label(name, alert) for alert in alerts])
            for name, alerts in _by_file(data / "engine/windows-attacks.json.gz").items()
            if fold_of(name) == fold
        ]
        ordinary = [
            _recording(part, [UNKNOWN if alert["rule"]["id"] in _DOUBTFUL_RULES else FALSE_ALARM for alert in part])
            for name, alerts in _by_file(data / "engine/windows-ordinary.json.gz").items()
            for start in range(0, len(alerts), 50)
            if fold_of(f"{name} {start}") == fold and (part := alerts[start : start + 50])
        ]
        return cls(
            background=_having(labs, FALSE_ALARM),
            ordinary=_having(ordinary + engine, FALSE_ALARM),
            attacks=_having(labs, THREAT, UNKNOWN),
            engine_attacks=_having(engine, THREAT, UNKNOWN),
            everyday=_everyday(data, fold),
        )


def command_folds(everyday: dict[str, list[str]]) -> dict[str, int]:
    """Each program's commands are dealt out in turn, because a camouflaged test needs some of every program.

    A command has the same fold whichever shell runs it.
    """
    folds: dict[str, int] = {}
    for commands in sorted(everyday.values(), key=len):
        fresh = sorted(
            set(map(without_shell, commands)) - folds.keys(), key=lambda text: sha256(text.encode()).digest()
        )
        folds |= {command: number % FOLDS for number, command in enumerate(fresh)}
    return folds


def write_held_out(data: Path, fold: int, folder: Path) -> None:
    """The fold's recordings and commands, in the form in which they were read."""
    folder.mkdir(parents=True, exist_ok=True)
    files = _by_file(data / "recordings" / _RECORDINGS)
    lines = (msgspec.json.encode(alert) + b"\n" for name in files if fold_of(name) == fold for alert in files[name])
    (folder / _RECORDINGS).write_bytes(gzip.compress(b"".join(lines), 1, mtime=0))
    (folder / _EVERYDAY).write_text(json.dumps(_everyday(data, fold), indent=1))


def _everyday(data: Path, fold: int) -> dict[str, list[str]]:
    everyday = json.loads((data / "recordings" / _EVERYDAY).read_bytes())
    folds = command_folds(everyday)
    kept = {name: [text for text in texts if folds[without_shell(text)] == fold] for name, texts in everyday.items()}
    return {name: texts for name, texts in kept.items() if texts}


def _by_file(path: Path) -> dict[str, list[Body]]:
    files = defaultdict(list)
    with gzip.open(path) as lines:
        for alert in map(msgspec.json.decode, lines):
            files[alert["sample"]["file"]].append(alert)
    return files


def _having(recordings: list[Recording], label: str, *context: str) -> list[Recording]:
    return [
        [alert for alert in recording if alert.label in (label, *context)]
        for recording in recordings
        if any(alert.label == label for alert in recording)
    ]


def _detail(alert: Body, *names: str) -> str:
    details = alert["data"]["win"].get("eventdata", {})
    return html.unescape(next((details[name] for name in names if name in details), "")).replace("\\\\", "\\")


def _process(alert: Body) -> tuple[str, str, str]:
    return (
        _detail(alert, "commandLine", "scriptBlockText", "imagePath"),
        _detail(alert, "image", "newProcessName", "sourceImage", "processName"),
        _detail(alert, "parentImage", "parentProcessName"),
    )


def _lab_label(alert: Body) -> str:
    """The recordings were labelled by their programs, so disabling the event log's service passed as harmless."""
    disabled = (_detail(alert, "param3"), _detail(alert, "param4")) == ("disabled", "EventLog")
    return THREAT if disabled else alert["sample"]["label"]


def _attack_label(file: str, alert: Body) -> str:
    """A log holds an attack, but not every alert in it is one. Changes that administrators make too stay unknown."""
    rule, name = alert["rule"], Path(file).name.lower()
    command, program, parent = _process(alert)
    if rule["id"] in _LOG_CLEARED:
        # Most logs were cleared just before they were recorded.
        return THREAT if "clear" in name else ""
    if rule["id"] in _FAILED_LOGONS:
        return THREAT if "brut" in name else UNKNOWN
    grave = rule["level"] >= 10 and "error" not in rule["description"]
    if grave or rule["id"] in _TELLING_RULES or grade(command, program, parent) >= UNUSUAL:
        return THREAT
    return FALSE_ALARM if _SYSTEM_PARENT.search(parent) and not program.endswith("cmd.exe") else UNKNOWN


def _recording(alerts: list[Body], labels: list[str]) -> Recording:
    """At most four alerts of each kind are kept."""
    users = {_detail(alert, "subjectUserName", "user").rpartition("\\")[2] for alert in alerts}
    markers = {name.lower(): "@USER@" for name in users if not _BUILT_IN.fullmatch(name)}
    markers |= {alert["agent"]["name"].lower(): "@HOST@" for alert in alerts}
    names = "|".join(map(re.escape, sorted(markers, key=lambda name: (-len(name), name))))
    pattern = re.compile(rf"(?<![\w\\])(?:{names})\b|(?<=\\\\)(?:{names})\b", re.IGNORECASE | re.ASCII)
    seen: Counter[tuple[str, ...]] = Counter()
    recording = []
    for alert, label in zip(alerts, labels, strict=True):
        command, program, parent = _process(alert)
        kind = label, alert["rule"]["id"], program, re.sub(r"\d+", "", command[:200])
        seen[kind] += 1
        if label and seen[kind] <= 4:
            body = {key: alert[key] for key in ("rule", "decoder", "data", "location") if key in alert}
            template = pattern.sub(lambda found: markers[found[0].lower()], json.dumps(body))
            name = program.rpartition("\\")[2].lower().removesuffix(".exe")
            damning = grade("", program, parent) == DAMNING
            recording.append(Recorded(template, label, kind, name, _detail(alert, "commandLine"), damning))
    return recording
