"""Finds the places outside the site that a command names."""

import re
from collections.abc import Callable
from functools import lru_cache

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
_PRIVATE_ENDINGS = re.compile(r"\.(?:local(?:domain|host)?|lan|intern(?:al)?|intra(?:net)?|corp|home|arpa|ad|priv)$")
_FILE_ENDINGS = re.compile(
    r"\.(?:txt|log|dll|ps1|bat|cmd|vbs|js|sh|py|pl|csv|xml|json|dat|tmp|dcm|sql|zip|gz|service)$"
)
# XML names its vocabularies by URLs that nothing ever visits.
_NAMESPACES = ("schemas.", "www.w3.org")


def outside_destinations(alert: Alert, is_own_address: Callable[[str], bool] = is_inside) -> tuple[str, ...]:
    """The public addresses and foreign host names in the alert's command, after decoding.

    The site's own are those that share a domain with the host or the account, or a /16 network with the host.
    """
    named = _named(alert.event.command) if alert.event.command else ()
    if not named:
        return ()
    host = alert.host
    own = {_owner(name.lower().rpartition("@")[2]) for name in (host.name, host.address, alert.account, *host.aliases)}
    return tuple(
        place for place in named if _owner(place) not in own and not (place[-1].isdigit() and is_own_address(place))
    )


@lru_cache(maxsize=2048)
def _named(command: str) -> tuple[str, ...]:
    text = clipped(command_text(command))
    addresses = [address for address in _ADDRESS.findall(text) if not (is_inside(address) or is_nowhere(address))]
    names = [certain or likely for certain, likely in _HOST.findall(text) if not _FILE_ENDINGS.search(likely)]
    names = [name for name in names if not (_PRIVATE_ENDINGS.search(name) or name.startswith(_NAMESPACES))]
    return tuple(dict.fromkeys(addresses + names))


def _owner(place: str) -> str:
    """The part that one organisation is likely to hold: `example.org`, `example.co.uk` or `198.51`."""
    labels = place.split(".")
    if labels[-1].isdigit():
        return ".".join(labels[:2])
    has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if has_second_level else -2 :])
