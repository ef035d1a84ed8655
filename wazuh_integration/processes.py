"""What tells one run of a program from another: its ids, its parent's, and the hashes of its file.

These differ in every alert and decide nothing, so they are no roles. They are read when somebody looks at the evidence.
"""

import re
from functools import lru_cache

from msgspec import Struct

from wazuh_integration.alert import Alert, leaves
from wazuh_integration.fields import windows_section
from wazuh_integration.roles.spelling import NOTHING, unescaped
from wazuh_integration.roles.table import plain

_HASH_NAMES = {32: "md5", 40: "sha1", 64: "sha256"}
_HASH = re.compile(r"(?<![0-9a-z])(?:(\w+)=)?([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?![0-9a-z])")
_HASH_FIELDS = frozenset(
    name + ending for name in ("hash", "hashes", "md5", "sha1", "sha256") for ending in ("", "after", "string")
)
_NO_GUID = "00000000-0000-0000-0000-000000000000"


class Process(Struct, frozen=True):
    """The program's path, its command and its parent's path are in `Event`. Whatever the log lacks is empty."""

    # In lower case and without braces. Unlike a process id, a GUID is never used twice.
    guid: str = ""
    parent_guid: str = ""
    # In decimal, also where Windows writes them in hexadecimal.
    pid: str = ""
    parent_pid: str = ""
    parent_command: str = ""
    # Pairs such as ("sha256", "9f86…"), of the program or else of the file that the alert is about.
    hashes: tuple[tuple[str, str], ...] = ()


def process_of(alert: Alert) -> Process:
    """The result may hold patient data, in the parent's command."""
    windows = windows_section(alert.fields)
    places = [windows] if windows else [alert.fields.get("data"), alert.fields.get("syscheck")]
    fields = {_name(path): value for path, value in leaves(places) if value not in NOTHING}

    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    pid, parent_pid = first("processid", "sourceprocessid", "pid"), first("parentprocessid", "ppid", "parentpid")
    if "newprocessid" in fields:
        # In the Security log's event 4688, `processId` is the creator's.
        pid, parent_pid = fields["newprocessid"], pid
    command = first("parentcommandline", "pcmdline")
    return Process(
        guid=_guid(first("processguid", "sourceprocessguid", "entityid")),
        parent_guid=_guid(first("parentprocessguid", "parententityid")),
        pid=_decimal(pid),
        parent_pid=_decimal(parent_pid),
        parent_command=unescaped(command) if windows else command,
        hashes=_hashes(fields),
    )


@lru_cache(maxsize=4096)
def _name(path: str) -> str:
    """The last part of a field's path. Both `parentCommandLine` and `parent.command_line` give `parentcommandline`."""
    above, _, name = plain(path).rpartition(".")
    return f"parent{name}" if "parent" in above else name


def _guid(text: str) -> str:
    guid = text[:64].strip("{}").lower()
    return "" if guid == _NO_GUID else guid


def _decimal(number: str) -> str:
    try:
        return str(int(number[:20], 16 if number.startswith("0x") else 10))
    except ValueError:
        return ""


def _hashes(fields: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """Sysmon writes all in one field, as in "MD5=…,IMPHASH=…". Other logs have a field for each."""
    found: dict[str, str] = {}
    for field in sorted(_HASH_FIELDS.intersection(fields)):
        for name, digits in _hashes_in(fields[field][:512]):
            found.setdefault(name or _HASH_NAMES[len(digits)], digits)
    return tuple(sorted(found.items()))


@lru_cache(maxsize=1024)
def _hashes_in(text: str) -> list[tuple[str, str]]:
    return _HASH.findall(text.lower())
