"""The `match` cell of an inventory, as people type it. What could match no host is refused, not kept."""

import re
from collections.abc import Iterator

from rules.subnets import DASHES, looks_like_address, with_ranges_joined

_HOW = "Give host names, addresses, subnets or label:KEY=VALUE, with commas between them"
_NAME = re.compile(r"(?:[\w.*?$@-]|\[[^\[\]]+\]|\[[\[\]]\])+")
# Such as "ct-1 .. ct-4", "ct-[01-12]", a number by itself, or an address with a slip in it.
_NO_NAME = re.compile(rf".*(\.\.|\d[{DASHES}].*\d|\[(\d\d+-\d+|\d+-\d\d+)\]).*|\d{{1,5}}|\d+\.\d+\.\w+\.\w*|[.-]+")
# These are valid patterns, but were written for an address or as a regular expression.
_MEANT_OTHERWISE = re.compile(
    r"""\d+\.\d+\.[\d.*?\[\]-]* | \.\d+ | .*\[(\w*[.:]){2}[^\]]*\].* | [\w.-]*@[\d.]+ | .*-\.\*.*
      | ([\da-f]{2}-){5}[\da-f]{2} | ([\da-f]{4}\.){2}[\da-f]{4}""",
    re.IGNORECASE | re.VERBOSE,
)
_JOINING_WORDS = ("and", "or", "&", "+", "/")


def matches_in(cell: str) -> Iterator[str]:
    """Raises ValueError."""
    for part in re.split(r"[,;|\r\n]|\s(?=label\s*:)", cell, flags=re.IGNORECASE):
        part = part.strip().strip("'\"\u2018\u2019\u201c\u201d")
        if re.match(r"label\s*:", part, re.IGNORECASE):
            yield part
        elif part:
            yield from map(_checked, _words(part))


def _words(part: str) -> list[str]:
    """`ct-1 ct-2` and `ct-1 (10.20.3.5)` are lists. `CT scanner` and `ct-1 (old)` may be anything."""
    joined = re.sub(rf"(?<=[\d:a-f])\s*[{DASHES}-]\s*(?=[\d:a-f])", "-", part) if looks_like_address(part) else part
    words = [word for word in re.split(r"[\s()]+", with_ranges_joined(joined)) if word]
    if len(words) > 1:
        words = [word for word in words if word.lower() not in _JOINING_WORDS]
        if not all(re.search(r"[\d.*?:-]", word) and re.search(r"\w", word) for word in words):
            raise ValueError(f"{part!r} is not clear. {_HOW}, and write ? for a space within a name")
    return words


def _checked(word: str) -> str:
    if looks_like_address(word):
        return word
    name = re.sub(f"[{DASHES}]", "-", word).removesuffix(".")
    if _NO_NAME.fullmatch(word) or _MEANT_OTHERWISE.fullmatch(name) or not _NAME.fullmatch(name):
        raise ValueError(f"{word!r} is no host name, address or subnet. {_HOW}. In a name, * and ? are wildcards")
    # A leading dot is a common way to write a whole domain.
    return f"*{name}" if name.startswith(".") else name
