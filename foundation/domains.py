"""Domain names, by the Public Suffix List that the library carries. Nothing is fetched."""

import re
from functools import cache, lru_cache
from typing import Any

_HOST_NAME = re.compile(r"(?:[\w-]{1,63}\.){1,16}[\w-]{2,63}")
# The list leaves out the names that are reserved for examples and tests, and has only the second level of .za.
_UNLISTED = ("example", "invalid", "localhost", "test", "za")


@cache
def _suffixes(with_punycode: bool) -> Any:
    """Spelling every suffix in Punycode takes most of the time to load the list, and few names need it."""
    from publicsuffixlist import PublicSuffixList

    # Under the list's private suffixes, such as github.io, a name is often a person's.
    return PublicSuffixList(accept_unknown=False, only_icann=True, accept_encoded_idn=with_punycode)


@lru_cache(maxsize=1024)
def registered_domain(host: str) -> str:
    """`cdn.example.co.uk` gives `example.co.uk`. A name under no public suffix gives nothing."""
    host = host.lower()
    return (_suffixes("xn--" in host).privatesuffix(host) or "") if _HOST_NAME.fullmatch(host) else ""


def is_top_level_domain(label: str) -> bool:
    return label in _UNLISTED or _suffixes("xn--" in label).publicsuffix(f"a.b.{label}") is not None
