"""Addresses and subnets as people write them, and a quick look-up among many."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network, summarize_address_range
from typing import Generic, TypeVar

from wazuh_integration.addresses import as_number

Network = IPv4Network | IPv6Network
Value = TypeVar("Value")
# What word processors and spreadsheets put in place of a hyphen.
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
_IPV4 = r"\d+\.\d+\.\d+\.\d+"
_RANGE = re.compile(rf"({_IPV4})\s*(?:[{DASHES}~-]|\.\.+|\sto\s)\s*(?={_IPV4})")
_OPEN_ENDED = re.compile(r"(?!(?:.*\.){4})((?:\d+\.){1,3})(?:(?:\*|x{1,3})(?:\.(?:\*|x{1,3}))*)?", re.IGNORECASE)
_PREFIX = re.compile(rf"({_IPV4})(?:\s*/\s*(?=\d+(?![\d.]))|(?:\s*/\s*|\s+(?:(?:net)?mask\s+)?)(?=255\.))")


def with_ranges_joined(text: str) -> str:
    """With `A - B`, `A to B` and `A 255.255.0.0` as one word each, so that the text can be split at its spaces."""
    return _PREFIX.sub(r"\1/", _RANGE.sub(r"\1-", text))


def looks_like_address(text: str) -> bool:
    return re.fullmatch(rf"\d+\.[\d.*xX/ {DASHES}-]*|[\da-fA-F]*:[\da-fA-F.]*:[\da-fA-F:./]*", text) is not None


def networks(text: str) -> list[Network]:
    """From 10.1.2.3, 10.1.0.0/16, 10.1.*, 10.1.x.x, 10.1., 10.1.2.3-10.1.2.9 or 10.1.2.3-9. Raises ValueError."""
    text = re.sub(rf"\s*[{DASHES}-]\s*", "-", with_ranges_joined(text.strip()))
    text = re.sub(r"\s*/\s*", "/", text)
    if open_ended := _OPEN_ENDED.fullmatch(text):
        known = open_ended[1].count(".")
        text = f"{open_ended[1]}{'.'.join('0' * (4 - known))}/{8 * known}"
    first, dash, last = text.partition("-")
    if last.isdecimal():
        last = f"{first.rpartition('.')[0]}.{last}"
    try:
        return (
            list(summarize_address_range(ip_address(first), ip_address(last)))
            if dash
            else [ip_network(text, strict=False)]
        )
    except (ValueError, TypeError):
        raise ValueError(f"{text!r} is no address or subnet. Write it like 10.20.0.5 or 10.20.0.0/16") from None


class Subnets(Generic[Value]):
    """A look-up costs one probe for each distinct prefix length, however many subnets there are."""

    def __init__(self) -> None:
        self._by_size: dict[tuple[int, int], dict[int, list[Value]]] = {}

    def add(self, network: Network, value: Value) -> None:
        size = network.max_prefixlen, network.max_prefixlen - network.prefixlen
        if size not in self._by_size:
            self._by_size = dict(sorted({**self._by_size, size: {}}.items()))
        self._by_size[size].setdefault(int(network.network_address) >> size[1], []).append(value)

    def holding(self, ip: str) -> Iterator[Value]:
        """The narrowest first."""
        if ip and self._by_size:
            width, number = as_number(ip)
            for (bits, free), subnets in self._by_size.items():
                if bits == width:
                    yield from subnets.get(number >> free, ())
