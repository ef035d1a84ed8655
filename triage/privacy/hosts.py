"""What is shown of a host name: all of one of the site's own, and the registered domain of one outside."""

import re
from collections.abc import Set

from msgspec import Struct

from foundation.domains import registered_domain
from triage.privacy.known import NOTHING_KNOWN, Known
from triage.privacy.words import MASK, Kind, words_in
from wazuh_integration.addresses import address

_ADDRESS = re.compile(r"(\d{1,3}(?:\.\d{1,3}){3})(?::\d{1,5})?|\[([0-9a-fA-F:]+)\](?::\d{1,5})?", re.ASCII)
_HOST = re.compile(r"([\w-]{1,63}(?:\.[\w-]{1,63}){0,16})(:\d{1,5})?", re.ASCII)


class Context(Struct, frozen=True):
    """What is known beside the text that is being masked."""

    known: Known = NOTHING_KNOWN
    # The words of the alert's withheld names.
    people: Set[str] = frozenset()


NO_CONTEXT = Context()


def is_address(text: str) -> bool:
    """An IP address, with or without a port."""
    parts = _ADDRESS.fullmatch(text)
    return bool(parts and address(parts[1] or parts[2]))


def redact_host(name: str, context: Context = NO_CONTEXT) -> str:
    """For text that stands where a host name belongs. `zorvek.bad.example.net` gives `[withheld].bad.example.net`."""
    if is_address(name):
        return name
    if not (parts := _HOST.fullmatch(name)):
        return MASK
    host, port = parts.groups("")
    if context.known.has_host(host):
        return name
    labels = host.split(".")
    kept = len(domain.split(".")) if (domain := shown_domain(host, context)) else 0
    while kept < len(labels) and _is_built_like_a_host(labels[-1 - kept]):
        kept += 1
    if kept == len(labels):
        return name
    if context.known.has_host(labels[0]):
        return ".".join([labels[0], *([MASK] if kept < len(labels) - 1 else []), *labels[len(labels) - kept :]]) + port
    return ".".join([MASK, *labels[-kept:]]) + port if domain else MASK


def shown_domain(host: str, context: Context = NO_CONTEXT) -> str:
    """The registered domain, unless it is named after somebody in the alert or holds a number as long as a record's."""
    domain = registered_domain(host)
    words = words_in(domain.partition(".")[0])
    named = any(word.kind is not Kind.EVERYDAY and word.folded in context.people for word in words)
    return "" if named or re.search(r"\d{6}", domain.replace("-", "")) else domain


def _is_built_like_a_host(label: str) -> bool:
    """Everyday words, initials and a short number, as in `pacs-01`, `WS042` and `cdn7`."""
    words = words_in(label)
    digits = sum(len(word.folded) for word in words if word.kind is Kind.NUMBER)
    others = [word.folded for word in words if word.kind in (Kind.UNKNOWN, Kind.ALSO_NAME)]
    are_initials = all(len(word) <= 4 and not re.search("[aeiouy]", word) for word in others)
    return digits <= 3 and len(others) <= bool(digits) and are_initials
