"""The parameters of a request that decide whether it is dangerous, such as `public=true` or `audit=off`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from foundation.documents import read_yaml, to_record
from wazuh_integration.roles.spelling import NOTHING
from wazuh_integration.roles.table import plain
from wazuh_integration.roles.wording import plain_words

_MOST_VALUES, _MOST_LINES = 2048, 32
_LONGEST_VALUE, _LONGEST_LINE, _LONGEST_NAME = 16384, 256, 128
# Many logs write a parameter as an object with its name in one field and its value in another.
_NAME_KEYS = ("settingname", "name", "displayname", "key")
_VALUE_KEYS = ("newvalue", "value", "boolvalue", "multivalue")
# A statement that denies, and an entry that is taken out of a policy, grant nothing.
_REFUSALS = (("effect", "deny"), ("access", "deny"), ("action", "remove"))
_SWITCH = re.compile(r'-(\w{1,64})[ :]("[^"]*"|\S+)')
# Reading, or taking a right away, names the same parameters as granting it.
_HARMLESS = re.compile(r"^(describe|list|get|search)\b|\b(revoke|detach|remove|delete|unassign|read)\b")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@([\w-]{1,63}(?:\.[\w-]{1,63})+)")
_AWS_ACCOUNT = re.compile(r"(?<!\d)\d{12}(?!\d)")
_PRIVILEGED = re.compile(
    r"admin|owner|impersonat|organization management|iamfullaccess|poweruser|tokencreator"
    # Azure's Owner, Contributor and User Access Administrator, which its log gives by id.
    r"|8e3af657-a8ff-443c-a75c-2fe8c4bcb635|b24988ac-6180-42a0-ab88-20f7382dd24c|18d7d88d-d35e-4fb5-a5c3-7773c20a72d9"
)
_LEAVES_AS = {"forward_to": "forward_outside=true", "shared_with": "shared_outside=true"}


class _Parameter(msgspec.Struct, frozen=True):
    gives: str
    name: str
    value: str
    action: str = ""
    unless: str = "$^"


def deciding_parameters(request: Iterable[tuple[str, Any]], action: str, ours: str) -> list[str]:
    """`request` has the name and JSON value of each part of it. `ours` holds the actor and the tenant."""
    words = plain_words(action)
    if _HARMLESS.search(words):
        return []
    lines: list[str] = []
    for name, value in islice(_named_values(request), _MOST_VALUES):
        for parameter in _parameters_named(name):
            fits = re.fullmatch(parameter.value, value) and re.search(parameter.action, words)
            if fits and not (words and re.search(parameter.unless, words)):
                lines += (line[:_LONGEST_LINE] for line in _lines(parameter.gives, value, ours.lower()))
    # The lines without a value come first, so that a long list of recipients cannot push one of them out.
    return sorted(set(lines), key=lambda line: (not line.endswith(("=true", "=off")), line))[:_MOST_LINES]


@cache
def _shipped() -> list[_Parameter]:
    path = Path(__file__).with_name("parameters.yaml")
    return to_record(read_yaml(path), list[_Parameter], str(path))


@lru_cache(maxsize=4096)
def _parameters_named(name: str) -> list[_Parameter]:
    return [parameter for parameter in _shipped() if re.search(parameter.name, name)]


def _lines(gives: str, value: str, ours: str) -> Iterator[str]:
    name, _, fixed = gives.partition("=")
    if fixed != "{}":
        yield gives
    elif name in _LEAVES_AS:
        addresses, accounts = list(_ADDRESS.finditer(value)), _AWS_ACCOUNT.findall(value)
        yield from (f"{name}={one}" for one in [found[0] for found in addresses] or accounts or [value])
        if any(f"@{found[1]} " not in f"{ours} " for found in addresses) or (
            "aws" in ours and any(account not in ours for account in accounts)
        ):
            yield _LEAVES_AS[name]
    else:
        # A policy or role is given by a path, which ends in its name.
        yield f"{name}={value.rpartition('/')[2]}"
        if _PRIVILEGED.search(value.rpartition("/")[2]):
            yield "privileged=true"


def _named_values(request: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each value in lower case, with its dotted name. JSON and PowerShell's switches inside a text are read too."""
    nodes = list(request)
    for name, node in nodes:
        if type(node) is str and node[:1] in "{[-":
            node = _unpacked(node)
        if type(node) is dict:
            nodes += _fields(name, node)
        elif type(node) is list and node:
            nodes += [(name, item) for item in node]
        elif (value := " ".join(str(node)[:_LONGEST_VALUE].split()).strip('"')) not in NOTHING:
            yield name, value.lower()


def _unpacked(text: str) -> Any:
    if text.startswith("-"):
        return dict(_SWITCH.findall(text)) or text
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def _fields(name: str, node: dict[str, Any]) -> list[tuple[str, Any]]:
    fields = {plain(key[:_LONGEST_NAME]): value for key, value in node.items()}
    if any(type(said := fields.get(key)) is str and said.lower() == word for key, word in _REFUSALS):
        return []
    label = next((fields[key] for key in _NAME_KEYS if type(fields.get(key)) is str), "")
    if label and (keys := [key for key in _VALUE_KEYS if key in fields]):
        fields = {plain(label[:_LONGEST_NAME]): fields[keys[0]]}
    return [(f"{name}.{key}"[-_LONGEST_NAME:], value) for key, value in fields.items() if not key.startswith("old")]
