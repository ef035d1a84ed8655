"""Reads the value of a Sigma field from an alert, as `log_sources.yaml` spells out where it is."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct, field

from wazuh_integration.alert import Alert
from wazuh_integration.fields import Json

# One text, several where the event holds a list, or None.
Value = str | tuple[str, ...] | None
# It is given the alert, and the part of it that is the vendor's own record.
Getter = Callable[[Alert, Json], Value]

_TEMPLATE_FIELD = re.compile(r"\{([\w.]+)\}")
_PUNCTUATION = re.compile(r"[ _-]")
# Comparing two fields takes time for each pair of their values.
_MOST_COMPARED = 50
_RELATIONS: dict[str, Callable[[str, str], bool]] = {
    "equals": str.__eq__,
    "starts": str.startswith,
    "ends": str.endswith,
    "contains": str.__contains__,
}


class Derived(Struct, frozen=True, forbid_unknown_fields=True):
    """What the first group of `find` finds in another field, or what `values` translates that field to."""

    source: str = field(name="in")
    find: str = ""
    values: dict[str, str] = {}


Place = str | Derived


def plain_name(name: str) -> str:
    """Wazuh writes `CommandLine` as `commandLine`, and Defender's `Product Name` is `ProductName` in rules."""
    return _PUNCTUATION.sub("", name).lower()


@lru_cache(maxsize=1024)
def spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {plain_name(key): key for key in keys}


def texts(value: Any) -> Value:
    if value is None or type(value) is str:
        return value
    if type(value) is list:
        return tuple(item if type(item) is str else _as_json(item) for item in _items(value)) or None
    return _as_json(value)


def _as_json(value: Any) -> str:
    """A rule may look for a piece of an object's JSON. Numbers and truth values are spelled as in JSON too."""
    try:
        return msgspec.json.encode(value).decode()
    except RecursionError:
        return ""


def _items(values: list[Any]) -> list[Any]:
    """Those of the lists inside it too, however deeply they are nested."""
    items, waiting = [], values[::-1]
    while waiting:
        item = waiting.pop()
        if type(item) is list:
            waiting += item[::-1]
        elif item is not None:
            items.append(item)
    return items


def _each(value: Value) -> Sequence[str]:
    return () if value is None else (value,) if isinstance(value, str) else value


def _child(parent: Any, key: str, name: str) -> Any:
    if type(parent) is dict:
        return parent[key] if key in parent else parent.get(spellings(tuple(parent)).get(name))
    if type(parent) is not list:
        return None
    children = []
    for item in _items(parent):
        child = _child(item, key, name)
        # Many vendors write an object as a list of names and values.
        if child is None and type(item) is dict:
            label = _child(item, "name", "name") or _child(item, "key", "key")
            child = _child(item, "value", "value") if type(label) is str and plain_name(label) == name else None
        if child is not None:
            children.append(child)
    return children or None


def path_reader(path: str) -> Callable[[Json], Any]:
    steps = [(key, plain_name(key)) for key in path.split(".")]

    def read(value: Any) -> Any:
        for key, name in steps:
            if type(value) is dict and key in value:
                value = value[key]
            elif (value := _child(value, key, name)) is None:
                break
        return value

    return read


def is_in_record(place: Place) -> bool:
    """Whether it is a plain path in the vendor's record."""
    return isinstance(place, str) and not place.startswith(("/", "=", "role:")) and "{" not in place


def getter(places: Iterable[Place]) -> Getter:
    """The first of the places that holds a value gives it."""
    getters = [_getter(place) for place in places]

    def first(alert: Alert, record: Json) -> Value:
        for get in getters:
            if (value := get(alert, record)) is not None:
                return value
        return None

    return getters[0] if len(getters) == 1 else first


def _getter(place: Place) -> Getter:
    if isinstance(place, Derived):
        return _derived(place)
    if place.startswith("="):
        return lambda alert, record: place[1:]
    if place.startswith("role:"):
        role = place.removeprefix("role:")
        return lambda alert, record: getattr(alert if role in ("account", "source") else alert.event, role) or None
    if "{" in place:
        return _template(place)
    read = path_reader(place.removeprefix("/"))
    if place.startswith("/"):
        return lambda alert, record: value if type(value := read(alert.fields)) is str else texts(value)
    return lambda alert, record: texts(read(record))


def path_getter(path: str) -> Getter:
    """For a field that only a rule names, and that is therefore never more than a path in the record."""
    read = path_reader(path)
    return lambda alert, record: texts(record[path] if path in record else read(record))


def _template(template: str) -> Getter:
    pieces = _TEMPLATE_FIELD.split(template)
    getters = [_getter(piece if position % 2 else f"={piece}") for position, piece in enumerate(pieces) if piece]

    def filled(alert: Alert, record: Json) -> Value:
        parts = [part for get in getters if isinstance(part := get(alert, record), str)]
        return "".join(parts) if len(parts) == len(getters) else None

    return filled


def _derived(derived: Derived) -> Getter:
    get, pattern = _getter(derived.source), re.compile(derived.find)

    def read(alert: Alert, record: Json) -> Value:
        text = get(alert, record)
        if not isinstance(text, str):
            return None
        if derived.values:
            return derived.values.get(text)
        found: list[str] = pattern.findall(text)
        return found[0] if len(found) == 1 else tuple(found) or None

    return read


def all_text(record: Json) -> str:
    """Every value of the record, for keywords to be looked for in."""
    try:
        return "\n".join(record.values())
    except TypeError:
        return "\n".join(text for value in record.values() for text in _each(texts(value)))


def related(kind: str, value: Value, other: Value) -> bool:
    """For the modifier `fieldref`: whether one field equals, starts with, ends with or contains another."""
    holds = _RELATIONS[kind]
    return any(
        holds(one.lower(), two.lower())
        for one in _each(value)[:_MOST_COMPARED]
        for two in _each(other)[:_MOST_COMPARED]
    )
