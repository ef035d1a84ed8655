"""Events for Wazuh, in a file that its log collector follows."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from wazuh_integration.alert import Alert
from wazuh_integration.fields import long_text, section

FILE = "wazuh-triage-events.json"
# Everything is nested under this key: Wazuh gives top-level keys such as `id` and `user` a meaning of its own.
KEY = "wazuh_triage"
_ROTATE_BYTES = 16 * 1024 * 1024


def is_our_own(alert: Alert) -> bool:
    """Only the manager reads our file, so an agent cannot hide an alert by imitating it."""
    if section(alert.fields, "agent").get("id") != "000":
        return False
    return KEY in alert.rule.groups or long_text(alert.fields, "location").endswith(f"/{FILE}")


def append_events(folder: Path, events: Iterable[dict[str, Any]]) -> None:
    lines = b"".join(msgspec.json.encode({KEY: event}) + b"\n" for event in events)
    path = folder / FILE
    if lines and path.exists() and path.stat().st_size > _ROTATE_BYTES:
        path.replace(folder / f"{FILE}.1")
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.tell()
        if file.write(lines) < len(lines):
            # On a full disk, half a line would spoil the next event too.
            file.truncate(size)
            raise OSError(f"{path}: the disk is full")
