"""Small Sigma rules for the tests of this package."""

import io
import zipfile

import yaml

from rules.sigma.compiled import CompiledRule, LogSource, Match
from rules.sigma.conditions import Detection
from rules.sigma.detections import Detections
from tests.wazuh_integration.raw_alerts import windows
from wazuh_integration.parser import parse

SYSMON = "Microsoft-Windows-Sysmon/Operational"
PROCESSES = {"product": "windows", "category": "process_creation"}


def rule_text(title="Frobnicator", word="frobnicate", logsource=PROCESSES, detection=None, **more):
    detection = detection or {"selection": {"CommandLine|contains": word}, "condition": "selection"}
    return yaml.safe_dump({"title": title, "logsource": logsource, "detection": detection, "level": "high"} | more)


def compiled_rule(title, detection, logsource=PROCESSES, placeholders=None):
    """Compiled in this process, which is quicker. As in a file, every value is text."""
    found = Detection(detection, placeholders or {})
    parts = found.checks, found.condition, found.triggers(), found.event_ids()
    return CompiledRule(Match(title, title), "", LogSource(**logsource), *parts)


def is_match(selection, line, logsource=PROCESSES):
    rule = compiled_rule("rule", {"selection": selection, "condition": "selection"}, logsource)
    return bool(Detections([rule]).matches(parse(line)))


def process(command, **details):
    return windows(1, SYSMON, commandLine=command, **{"image": r"C:\Tools\tool.exe"} | details)


def titles(detections, command):
    """Of the rules that match, without the shipped ones."""
    return [match.title for match in detections.matches(parse(process(command))) if not match.own]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()
