"""An alert's signature: its description with the variable parts removed.

Only who, where and which-one are removed. A pasted finding, operation or threat name stays: dropping it would let
a new kind of attack pass as a routine one of the same rule.
"""

import re
from functools import lru_cache
from typing import Any

_ENTITY_FIELD = re.compile(
    r"user|account|acct|host|computer|workstation|domain|path|file|image|dir$|folder|url|uri$|command|cmd|exe$|process"
    r"|service_?name|task|addr|ip$|port$|object|patient|mail|sender|recipient|subject|devname|srcname|dstname",
    re.IGNORECASE,
)
_VARIABLE = re.compile(
    r"""\b[a-z]{2,8}://\S+                                  # URL
    | (?<![^\s"'(=])(?:/|[a-z]:\\|\\\\)[^\s"']+             # path
    | (?<![\w.+-])[\w.+-]+@[\w.-]+                          # mail address
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b                  # IPv4
    | (?<![\w:])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])  # IPv6, MAC or time of day
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b       # GUID
    | \b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?                      # date
    | \b0x[0-9a-f]+\b | \b[0-9a-f]{16,}\b                   # handle or hash
    | (?<![\w-])\d{4,}\b                                    # count or id, but no part of a CVE name
    """,
    re.IGNORECASE | re.VERBOSE,
)
_IDENTIFIER = re.compile(r"(?!CVE-)(?=[^\d]*\d)[\da-fA-F{}.:-]{4,}")
_JOINED = re.compile(r".?\w\w|\d\.\d")
_MOST_PASTED = 32


@lru_cache(maxsize=4096)
def _names_an_entity(field: str) -> bool:
    return _ENTITY_FIELD.search(field) is not None


@lru_cache(maxsize=4096)
def _without(description: str, pasted: tuple[str, ...]) -> str:
    for value in sorted(pasted, key=lambda value: (-len(value), value)):
        description = _cut(description, value)
    return " ".join(_VARIABLE.sub("*", description).split())


def _cut(text: str, value: str) -> str:
    """Replace `value` where it stands alone, so that the user "a" does not break up other words."""
    parts = text.split(value)
    result = parts[0]
    for after in parts[1:]:
        inside_a_word = _JOINED.fullmatch(result[-2:] + value[0]) or _JOINED.fullmatch(after[:2][::-1] + value[-1])
        result += (value if inside_a_word else "*") + after
    return result


def signature(description: str, *decoded: dict[str, Any]) -> str:
    """`decoded` holds the fields that Wazuh may have pasted into the description."""
    pasted = []
    stack = list(decoded)
    while stack:
        for field, value in stack.pop().items():
            if type(value) is str:
                if (
                    len(value) > 1
                    and value in description
                    and (_names_an_entity(field) or _IDENTIFIER.fullmatch(value))
                ):
                    pasted.append(value)
            elif type(value) is dict:
                stack.append(value)
    return _without(description, tuple(pasted[:_MOST_PASTED]))
