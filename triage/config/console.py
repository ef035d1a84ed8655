"""The config key `console`: where the web console listens, and with which certificate."""

import re
from typing import Annotated

from msgspec import Meta, Struct


class Console(Struct, frozen=True):
    """Without an `address`, the console listens on loopback only. With one, it speaks only TLS."""

    enabled: bool = True
    # The name or IP address that analysts' browsers use for this machine.
    address: str = ""
    port: Annotated[int, Meta(ge=1, le=65535)] = 9465
    # The interface to listen on. Without it, an `address` that is an IP address is used, and for a name all are.
    listen: str = ""
    # PEM files. Without them, a self-signed certificate is made.
    certificate: str = ""
    key: str = ""
    sign_in_hours: Annotated[float, Meta(gt=0, le=168)] = 8


def check_console(console: Console) -> None:
    """Raises ValueError."""
    for key, value in (("address", console.address), ("listen", console.listen)):
        if not re.fullmatch(r"[A-Za-z0-9._-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", value):
            raise ValueError(
                f"`console.{key}` is {value!r}. Write only a name or an IP address, such as wazuh.example.org. "
                "The port goes in `console.port`"
            )
    if bool(console.certificate) != bool(console.key):
        raise ValueError("`console.certificate` and `console.key` go together. Give both, or neither")
    if not console.address and (console.listen or console.certificate):
        raise ValueError("`console.address` is missing. Give the name that analysts' browsers use for this machine")
