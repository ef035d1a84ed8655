"""The few lines of an alert that decide it: the command with its parent, the object, and what was changed."""

import re
from collections.abc import Iterator

from triage.phrases import one_line, shortened
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.words import MASK
from wazuh_integration.event import Family, ObjectKind

_MOST_LINES, _LONGEST_LINE, _MOST_WORDS, _LAST_WORDS = 3, 200, 20, 5
# Up to 60 characters that start with a word or a mask.
_END = re.compile(rf"(?:(?<!\S)|(?={re.escape(MASK)})).{{0,60}}$|$")
_CUT_OFF = re.compile(r"(\[\w*)?…$")
# The usual folder of Windows's own programs says nothing. Any other folder stays, since it may be the evidence.
_IN_SYSTEM_FOLDER = re.compile(
    r'(?i)("?)[a-z]:\\windows\\system32\\(?:windowspowershell\\v1\.0\\|wbem\\)?([\w.]+)\1(?= |$)'
)
# Withheld words with nothing but punctuation between them are shown as one.
_MASKS = re.compile(rf"{re.escape(MASK)}(?:\W{{1,8}}?{re.escape(MASK)})+")
# From this level on, Wazuh's rules are written for something in particular.
TELLING_LEVEL = 6
# Up to this level, Wazuh only says that some file or key has changed.
_FILE_CHANGE_LEVEL = 7
FILE_CHANGES = {"added": "created", "modified": "changed", "deleted": "deleted"}
_OBJECT_LABELS = {
    "file": "File",
    "registry": "Registry key",
    "group": "Group",
    "account": "Affected account",
    "url": "URL",
    "port": "Port",
    "service": "Service",
    "process": "Affected process",
    "setting": "Setting",
    "resource": "Resource",
}


def object_label(shown: RedactedAlert) -> str:
    return _OBJECT_LABELS.get(shown.object_kind, "Object")


def with_port(address: str, port: str) -> str:
    return f"{address} port {port}" if address and port else address


def evidence(shown: RedactedAlert, said: str = "") -> list[str]:
    """Leaves out what is wholly withheld, and what `said`, such as a headline, has already."""
    lines: list[str] = []
    for label, value in _facts(shown):
        known = " ".join([said, *lines]).lower()
        if re.search(r"[^\W_]", value.replace(MASK, "")) and not _holds(known, one_line(value).lower()):
            lines.append(_cut(f"{label}: {value}" if label else value))
    return lines[:_MOST_LINES]


def is_description_telling(shown: RedactedAlert) -> bool:
    """False for the likes of "A process was created." and "Windows Logon Success"."""
    if is_file_change(shown):
        return shown.level > _FILE_CHANGE_LEVEL
    return shown.level >= TELLING_LEVEL or (bool(shown.techniques) and not shown.logon)


def is_file_change(shown: RedactedAlert) -> bool:
    return shown.family == Family.INTEGRITY and shown.action in FILE_CHANGES


def _holds(text: str, value: str) -> bool:
    """As a whole, since 10.0.0.1 is not in "from 10.0.0.15"."""
    return value in text and bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))


def _facts(shown: RedactedAlert) -> Iterator[tuple[str, str]]:
    """The most telling first."""
    details = dict(shown.details)
    command = _IN_SYSTEM_FOLDER.sub(r"\2", shown.decoded or shown.command)
    process = (command if command != MASK else "") or details.get("process", "")
    chain = f"{shown.parent} > {process}" if shown.parent and process else process
    if process == command:
        yield "Decoded" if shown.decoded else "", chain
    yield "Renamed from", details.get("built as", "")
    yield "", shown.change
    severity, _, warning = shown.warning.partition(": ")
    yield f"Vendor's warning ({severity})", warning
    yield "Signature", details.get("IPS signature", "")
    if not (shown.object_kind == ObjectKind.PORT and shown.destination):
        yield object_label(shown), _IN_SYSTEM_FOLDER.sub(r"\2", shown.object) if _is_process(shown) else shown.object
    yield "Member", shown.member
    yield "Destination", shown.domain
    yield "Destination", with_port(shown.destination, shown.destination_port)
    if not (shown.logon or is_file_change(shown)):
        yield "Operation", details.get("operation", "").rstrip(". *")
    if shown.logon:
        yield "Logon type", details.get("logon type", "")
    elif process != command:
        yield "" if shown.parent else "Program", chain


def _is_process(shown: RedactedAlert) -> bool:
    return shown.object_kind == ObjectKind.PROCESS


def _cut(line: str) -> str:
    """A long line loses its middle, since the end of a command often says what it is for, as in `| iex`."""
    words = _MASKS.sub(MASK, line).split()
    line = " ".join(words)
    if len(words) <= _MOST_WORDS and len(line) <= _LONGEST_LINE:
        return line
    end = _END.findall(" ".join(words[-_LAST_WORDS:]))[0]
    start = " ".join(line.removesuffix(end).split()[: _MOST_WORDS - _LAST_WORDS])
    return f"{_CUT_OFF.sub('', shortened(start, _LONGEST_LINE - len(end) - 2))}… {end}".rstrip()
