"""Domain names, by the Public Suffix List that the library carries. Nothing is fetched."""

import re
from functools import cache, lru_cache
from typing import Any

_HOST_NAME = re.compile(r"(?:[\w-]{1,63}\.){1,16}[\w-]{2,63}")
# The list leaves out the names that are reserved for examples and tests, and has only the second level of .za.
_UNLISTED = ("example", "invalid", "localhost", "test", "za")


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    # Under the list's private suffixes, such as github.io, a name is often a person's.
    return PublicSuffixList(accept_unknown=False, only_icann=True)


@lru_cache(maxsize=1024)
def registered_domain(host: str) -> str:
    """`cdn.example.co.uk` gives `example.co.uk`. A name under no public suffix gives nothing."""
    return (_suffixes().privatesuffix(host.lower()) or "") if _HOST_NAME.fullmatch(host) else ""


def is_top_level_domain(label: str) -> bool:
    return label in _UNLISTED or _suffixes().publicsuffix(f"a.b.{label}") is not None
