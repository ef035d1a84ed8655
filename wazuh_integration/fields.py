"""Careful access to an alert's JSON, in which any field can be missing or of another type."""

from typing import Any

Json = dict[str, Any]
LONGEST_NAME = 256


def section(parent: Json, key: str) -> Json:
    """One path can be an object in one alert and text in the next."""
    value = parent.get(key)
    return value if type(value) is dict else {}


def text(parent: Json, key: str) -> str:
    """Text or a whole number, cut to the length of a name."""
    value = parent.get(key)
    if type(value) is str:
        return value[:LONGEST_NAME]
    return str(value) if type(value) is int else ""


def first_text(parent: Json, *keys: str) -> str:
    return next(filter(None, (text(parent, key) for key in keys)), "")


def long_text(parent: Json, key: str) -> str:
    value = parent.get(key)
    return value if type(value) is str else ""


def windows_section(fields: Json, part: str = "eventdata") -> Json:
    """The details of a Windows event, or with "system" its header. Any other alert has neither."""
    try:
        found = fields["data"]["win"][part]
    except (KeyError, TypeError):
        return {}
    return found if type(found) is dict else {}
