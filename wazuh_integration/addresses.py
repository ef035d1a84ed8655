"""IP addresses as Wazuh's decoders leave them: unvalidated text."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from ipaddress import ip_address, ip_network
from socket import AF_INET, AF_INET6, inet_ntop, inet_pton

from foundation.commands import decoded

_IPV4 = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)")
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")
_INSIDE = re.compile(
    r"10\.|169\.254\.|fe80:|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|f[cd]\w\w:"
)


@lru_cache(maxsize=8192)
def address(text: str) -> str:
    """The address in its one spelling, without port or zone; empty if the text is no address."""
    if wrapped := _WITH_PORT.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    text = text.partition("%")[0]
    family = AF_INET6 if ":" in text else AF_INET
    try:
        text = inet_ntop(family, inet_pton(family, text))
    except (OSError, ValueError):
        return ""
    return text.removeprefix("::ffff:") if "." in text else text


def as_number(ip: str) -> tuple[int, int]:
    """The width in bits and the value of an address that `address` returned."""
    packed = inet_pton(AF_INET6 if ":" in ip else AF_INET, ip)
    return len(packed) * 8, int.from_bytes(packed, "big")


def is_inside(ip: str) -> bool:
    """Whether the address is in a private range. `Event.inside` also knows the site's own public ranges."""
    return _INSIDE.match(ip) is not None


def inside_test(networks: Iterable[str]) -> Callable[[str], bool]:
    """`is_inside` for a site that also uses these networks."""
    if not (own := [ip_network(network, strict=False) for network in networks]):
        return is_inside

    @lru_cache(maxsize=8192)
    def test(ip: str) -> bool:
        return is_inside(ip) or bool(ip and any(ip_address(ip) in network for network in own))

    return test


def own_public_addresses(command: str, site_test: Callable[[str], bool]) -> tuple[str, ...]:
    """The IPv4 addresses in a command that only the site's further networks make its own."""
    if site_test is is_inside:
        return ()
    named = dict.fromkeys(map(address, _IPV4.findall(decoded(command))))
    return tuple(ip for ip in named if site_test(ip) and not is_inside(ip))


def is_nowhere(ip: str) -> bool:
    """No address, or one that every machine has and that therefore identifies none."""
    return ip in ("", "::", "::1", "0.0.0.0") or ip.startswith("127.")


def neighbourhood(ip: str) -> str:
    """Roughly the subnet, which stays the same when a lease changes."""
    return ip.rpartition(".")[0] or ":".join(ip.split(":")[:4])
