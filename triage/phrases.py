"""Numbers, times and steps in words."""

from datetime import datetime, timezone, tzinfo

VERDICT_NAMES = {"threat": "Threat", "false_alarm": "False alarm", "expected": "Expected activity"}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    for unit, size, least in (("day", 86400, 2), ("hour", 3600, 2), ("minute", 60, 1.5)):
        if seconds >= size * least:
            return counted(round(seconds / size), unit)
    return counted(max(round(seconds), 0), "second")


def moment(time: float, zone: tzinfo = timezone.utc) -> str:
    return f"{datetime.fromtimestamp(time, zone):%Y-%m-%d %H:%M:%S %Z}"


def minute(time: float, zone: tzinfo = timezone.utc) -> str:
    """Shorter than `moment`, for lists and for what people did: "Thu 31 Dec 21:05 CET"."""
    local = datetime.fromtimestamp(time, zone)
    return f"{local:%a} {local.day} {local:%b %H:%M %Z}"


def some(names: list[str], total: int = 0, most: int = 5) -> str:
    others = max(total, len(names)) - min(len(names), most)
    return ", ".join(names[:most]) + (f" and {others:,} more" if others else "")


def utc_stamp(time: float) -> str:
    return datetime.fromtimestamp(time, timezone.utc).isoformat(timespec="seconds").replace("+00:00", "Z")


def one_line(text: str) -> str:
    """A line break in alert text could pass for the start of one of our own lines."""
    return " ".join(text.split())


def person(name: str) -> str:
    """A Slack name such as first.last would be taken for a domain, and shown as first[.]last."""
    return name.replace(".", " ")


def shortened(text: str, most: int) -> str:
    """On one line of at most that many characters. It ends with a whole word, unless that word is long."""
    text = one_line(text)
    if len(text) <= most:
        return text
    space = text.rfind(" ", max(most - 15, 0), most)
    return f"{text[: space if space > 0 else most - 1]}…"
