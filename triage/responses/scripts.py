"""What is known of a response: from its entry in the config or, for the scripts that come with Wazuh, from here."""

import re
from typing import NamedTuple

from triage.config.responses import Platform, Response, Target


class Script(NamedTuple):
    # Without a target, the response is given the origin if the alert has one.
    target: Target | None = None
    platforms: tuple[Platform, ...] = ()
    # A sentence, in which {value} is the address or account.
    does: str = ""
    ipv4_only: bool = False


# By the names of the commands in Wazuh's default ossec.conf.
_STOCK = {
    "firewall-drop": Script("origin", ("linux",), "Its firewall drops what comes from {value}."),
    "firewalld-drop": Script("origin", ("linux",), "Its firewall drops what comes from {value}."),
    "host-deny": Script("origin", ("linux", "other"), "{value} is added to its hosts.deny, which few services read."),
    # On Windows this script routes the address to the default gateway, which blocks nothing.
    "route-null": Script("origin", ("linux",), "It gets a route that rejects {value}."),
    # The script appends /32 to any address, which in IPv6 is a whole provider.
    "netsh": Script("origin", ("windows",), "Its firewall blocks {value}, in and out.", ipv4_only=True),
    "disable-account": Script(
        "account", ("linux", "other"), "The password of {value} is locked. SSH keys and open sessions still work."
    ),
    "restart-wazuh": Script("host", (), "Its Wazuh agent restarts."),
}


def _name_and_timeout(command: str) -> tuple[str, int]:
    """`!name` runs a file of that name for good. Any other command is a name and then its timeout in seconds."""
    if command.startswith("!"):
        return command[1:].removesuffix(".exe"), 0
    name = re.sub(r"[0-9]{1,9}$", "", command)
    return name, int(command[len(name) :] or 0)


def seconds_of(response: Response) -> int:
    """After how long the response is undone, or zero if it never is."""
    return _name_and_timeout(response.command)[1] if response.command else round((response.minutes or 0) * 60)


def script_of(response: Response) -> Script:
    stock = _STOCK.get(_name_and_timeout(response.command)[0], Script())
    return stock._replace(target=response.target or stock.target, platforms=response.platform or stock.platforms)
