"""An alert's signature: its description without what the rule pasted into it.

Signatures are stored for months and exported with labels, and a pasted value may name a patient. So every pasted value
goes, but for the name of the finding or operation: without that, a new kind of attack could pass as a routine one.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, repeat, takewhile
from operator import contains

from wazuh_integration.roles.plan import Plan
from wazuh_integration.roles.spelling import unescaped
from wazuh_integration.roles.wording import is_known_word, is_plain_wording

_VARIABLE = re.compile(
    r"""\b[a-z]{2,8}://\S+                                  # URL
    | (?<![^\s"'(=])(?:/|[a-z]:\\|\\\\)[^\s"']+             # path
    | (?<![\w.+-])[\w.+-]+@[\w.-]+                          # mail address
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b                  # IPv4
    | (?<![\w:])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])  # IPv6, MAC or time of day
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b       # GUID
    | \b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)? | \b\d\d?[/.]\d\d?[/.]\d{2,4}\b  # date
    | \bS-1-\d+(?:-\d+)+                                    # security identifier
    | \b0x[0-9a-f]+\b | \b[0-9a-f]{16,}\b                   # handle or hash
    | (?<![\w-])\d{4,}\b                                    # count or id, but no part of a CVE name
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These fields say who, where or which one. Their value goes even if it is an everyday word, such as the user "backup".
_WHO_OR_WHERE = re.compile(
    r"(user|account|acct|host|computer|workstation|path|file|image|folder|url|uri|command|commandline|cmd|exe|process"
    r"|service|task|patient|attributes\.)(name|id)?$"
)
# Accounts that are also words of many rules' own text, as in "sudo to root" and "non-existent user".
_IN_FIXED_TEXT = frozenset({"user", "root", "system", "sshd"})
_IN_A_TITLE = re.compile(
    r"""'(?:/|[a-z]:\\).*'(?=[ .]|$) | '\d+'                # a quoted path or number
    | (?<=[ ])\(.*\)                                        # an aside, such as a mail's subject
    | \b(?:file:|subject\b|named\b).*                       # the rest, once it turns to one file or message
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# Wazuh cuts a description at 1,024 bytes, which are 256 characters in the widest scripts.
_NEAR_THE_LIMIT = 250
_OPENING = 12
# A description with more values in it than this is hardly anything else, and goes whole.
_MOST_PASTED = 64


def pasted_values(
    description: str, values: Sequence[str], plan: Plan, location: str, custom_rule: bool
) -> tuple[str, ...]:
    """The values of the alert's fields that stand in its description, whole or cut off."""
    may_be_cut_off = custom_rule or len(description) > _NEAR_THE_LIMIT
    if "\\" in description or "&" in description:
        description = unescaped(description)
        values = [
            unescaped(value[:2048])
            if ("\\" in value or "&" in value) and (may_be_cut_off or _opening(value) in description)
            else value
            for value in values
        ]
    pasted = [
        value
        for position in compress(plan.pastable, map(contains, repeat(description), plan.pick_pastable(values)))
        if (len(value := values[position]) > 1 or not value.isascii())
        and value.lower() not in _IN_FIXED_TEXT
        and (_says_who_or_where(plan.paths[position]) or not is_plain_wording(value))
    ]
    if location in description and ("/" in location or "\\" in location):
        pasted.append(location)
    if may_be_cut_off:
        # The whole log line comes first among the values. Only a site's own rules paste it.
        whole = set(pasted)
        begun = [
            value
            for position in (0, *plan.pastable)
            if len(value := values[position]) > _OPENING and value[1:_OPENING] in description and value not in whole
        ]
        if len(begun) > _MOST_PASTED:
            return (description,)
        pasted += [part for value in begun for part in _cut_off(description, value)]
    distinct = tuple(dict.fromkeys(pasted)) if pasted else ()
    return distinct if len(distinct) <= _MOST_PASTED else (description,)


def _opening(value: str) -> str:
    """The first characters, up to any that is escaped. They mostly show that a long value was not pasted."""
    return value[:_OPENING].partition("\\")[0].partition("&")[0]


@lru_cache(maxsize=4096)
def _says_who_or_where(path: str) -> bool:
    return _WHO_OR_WHERE.search(path) is not None


def _cut_off(description: str, value: str) -> list[str]:
    """What to remove where the description holds only the opening of a value, as it may of a Windows message."""
    value = value[: len(description) + 1].lstrip('"')
    start = description.find(value[: _OPENING - 1])
    pairs = zip(description[start:] if start >= 0 else "", value, strict=False)
    shared = "".join(ours for ours, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if shared == value.rstrip('"') or len(shared) > _NEAR_THE_LIMIT:
        return [shared]
    # A rule's fixed text often repeats the first words of the message, so everyday words stay.
    return [word for word in re.findall(r"\w+", shared) if not is_known_word(word)]


@lru_cache(maxsize=8192)
def signature(description: str, pasted: tuple[str, ...] = (), operation: str = "", finding: str = "") -> str:
    """Where the description does not name the finding, as with one rule for all of an IDS's alerts, it is added."""
    description = unescaped(description)
    kept = [name for name in (finding, operation) if name]
    for value in sorted(pasted, key=lambda value: (-len(value), value)):
        if not any(value in name for name in kept if name in description):
            description = _cut(description, value)
    if finding not in description:
        description = f"{description} {finding}"
    return " ".join(_VARIABLE.sub("*", description).split())


def _cut(text: str, value: str) -> str:
    """Replace `value`. A short one must stand alone, so that the user "ad" does not break up the word "added"."""
    if not value.isascii() or len(value) > (7 if value.isalpha() and value.islower() else 3):
        return text.replace(value, "*")
    parts = text.split(value)
    result = parts[0]
    for after in parts[1:]:
        joined = any(_joins(edge, next_to) for edge, next_to in ((value[0], result[-1:]), (value[-1], after[:1])))
        in_a_number = value.isdecimal() and (re.search(r"\d\.$", result[-2:]) or re.match(r"\.\d", after))
        result += (value if joined or in_a_number else "*") + after
    return result


def _joins(edge: str, next_to: str) -> bool:
    return next_to.isascii() and ((edge.isalpha() and next_to.isalpha()) or (edge.isdigit() and next_to.isdigit()))


@lru_cache(maxsize=4096)
def finding_name(title: str) -> str:
    """A finding's title without the file, message or address that it was found in."""
    return " ".join(_VARIABLE.sub("*", _IN_A_TITLE.sub("*", title)).split())
