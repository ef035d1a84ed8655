"""Finds the places outside the site that a command names, and the buckets of cloud storage."""

import re
from functools import lru_cache

from foundation.domains import is_top_level_domain, registered_domain
from rules.detections.texts import clipped, command_text
from wazuh_integration.addresses import is_inside, is_nowhere
from wazuh_integration.alert import Alert

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
# Version numbers look like addresses. Most follow a word that says so, are part of a path, or end in `.0`.
_ADDRESS = re.compile(
    r"(?<![\w.-])(?<!version[= :])(?:(?<![^/]/)|(?<=/tcp/)|(?<=/udp/))"
    rf"(?!0\.|22[4-9]\.|2[3-5]\d\.)(?:{_OCTET}\.){{3}}(?!0){_OCTET}(?![\w.])"
)
_NAME = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}"
# A dotted word is often a file. It is a host in a URL or share, after `@`, or before `:` or a port.
_HOST = re.compile(rf"(?:(?<=//)|(?<=@))({_NAME})(?![\w.@-])|(?<![^ =])({_NAME})(?=:(?!:)| \d{{2,5}}(?: |$))")
# These are top-level domains too, but far more often the ending of a file, or of a network's own names.
_FILE_ENDINGS, _PRIVATE_ENDINGS = (".sh", ".py", ".pl", ".zip", ".md", ".so"), (".ad", ".arpa", ".localhost")
# XML names its vocabularies by URLs that nothing ever visits.
_NAMESPACES = ("schemas.", "www.w3.org")
# As the tools of the cloud services name one, and as rclone does: `s3://bucket` and `remote:bucket`.
_BUCKET = re.compile(r"\b(?:s3[an]?|gs|az|b2|r2|oss|cos|swift)://[\w.-]+")
_RCLONE_REMOTE = re.compile(r"(?<= )[a-z_][\w.-]+:(?![:/]/)[\w.-]*")


def outside_destinations(alert: Alert) -> tuple[str, ...]:
    """The public addresses and foreign host names in the alert's command, after decoding.

    The site's own are in its `inside` networks, or share a domain with the host or the account, or a /16 network
    with the host.
    """
    named = _named(alert.event.command) if alert.event.command else ()
    if not named:
        return ()
    host = alert.host
    own = {_owner(name.lower().rpartition("@")[2]) for name in (host.name, host.address, alert.account, *host.aliases)}
    return tuple(place for place in named if _owner(place) not in own and place not in alert.event.own_addresses)


@lru_cache(maxsize=2048)
def buckets(command: str) -> tuple[str, ...]:
    """A bucket's name does not say whose it is, so it is no outside destination. But a new one is as telling."""
    text = clipped(command_text(command))
    remotes = _RCLONE_REMOTE.findall(text, text.find("rclone ")) if "rclone " in text else []
    return tuple(dict.fromkeys(_BUCKET.findall(text) + remotes))


@lru_cache(maxsize=2048)
def _named(command: str) -> tuple[str, ...]:
    text = clipped(command_text(command))
    addresses = [address for address in _ADDRESS.findall(text) if not (is_inside(address) or is_nowhere(address))]
    names = [certain or likely for certain, likely in _HOST.findall(text) if not likely.endswith(_FILE_ENDINGS)]
    return tuple(dict.fromkeys([*addresses, *filter(_is_public, names)]))


def _is_public(name: str) -> bool:
    is_left_out = name.endswith(_PRIVATE_ENDINGS) or name.startswith(_NAMESPACES)
    return not is_left_out and is_top_level_domain(name.rpartition(".")[2])


def _owner(place: str) -> str:
    """The part that one organisation is likely to hold: `example.org`, `example.co.uk` or `198.51`."""
    labels = place.split(".")
    return ".".join(labels[:2]) if labels[-1].isdigit() else registered_domain(place) or ".".join(labels[-2:])
