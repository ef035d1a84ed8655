"""Registry values in one form, `key/name = value`, whether an event reports the change or a command makes it."""

import re

from rules.detections.texts import clipped, path_text
from wazuh_integration.event import Event
from wazuh_integration.fields import Json, long_text, text

# Sysmon writes a number as DWORD (0x00000001), and Defender as 0x1.
_NUMBER = re.compile(r"(?:[dq]word \()?(?:0x)?0*([0-9a-f]{1,16})\)?")
_WRITE = re.compile(r"\b(?:reg add|(?:set|new)-itemproperty)( [^;|&]{1,2000})")
_SWITCH = re.compile(
    r" (?:[/-](v|ve|t|d|f|reg:\d\d)|-(path|literalpath|name|value|(?:property)?type|force|erroraction|ea))(?= |$)"
)
_MOST_WRITES = 200
_DEFENDER_SETTING_CHANGED = "5007"


def setting_in_event(event: Event, details: Json) -> str:
    """For an event whose object is a registry key. `details` is a Windows event's data. A deletion sets nothing."""
    if event.action == _DEFENDER_SETTING_CHANGED:
        key, _, value = long_text(details, "new Value").partition(" = ")
    elif event.action == "deleted" or text(details, "eventType").startswith("Delete"):
        return ""
    else:
        key, value = event.object, long_text(details, "details") or long_text(details, "newValue")
    return _setting(path_text(clipped(key)), path_text(clipped(value))) if key else ""


def settings_in_command(command: str) -> str:
    """What `reg add` and PowerShell would set, joined by ` ; `. `command` comes from `command_text`."""
    if "reg add" not in command and "-itemproperty" not in command:
        return ""
    return " ; ".join(map(_written, _WRITE.findall(command)[:_MOST_WRITES]))


def _written(arguments: str) -> str:
    first, *rest = _SWITCH.split(arguments)
    given = {short or long: value.strip() for short, long, value in zip(rest[::3], rest[1::3], rest[2::3], strict=True)}
    key = given.get("path") or given.get("literalpath") or first.strip()
    name, value = given.get("v") or given.get("name", ""), given.get("d") or given.get("value", "")
    if not (name or value) and key.count(" ") > 1 and "f" not in given:
        # PowerShell also takes the path, the name and the value by their order.
        key, name, value = key.rsplit(" ", 2)
    return _setting(f"{key.rstrip('/')}/{name}".rstrip("/"), value)


def _setting(key: str, value: str) -> str:
    number = _NUMBER.fullmatch(value)
    return f"{key} = {number[1] if number else value}"
