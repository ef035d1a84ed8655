"""The config keys for acting on an incident: `wazuh_api`, `responses`, `never_block` and `ask`."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from foundation.web import check_destination
from rules.subnets import networks

Platform = Literal["linux", "windows", "macos", "other"]
# What a response acts on. `origin` and `destination` are addresses that it blocks.
Target = Literal["origin", "destination", "account", "host"]


class WazuhApi(Struct, frozen=True):
    """The password is the secret WAZUH_API_PASSWORD."""

    url: str
    username: str
    ca_file: str = ""


class Response(Struct, frozen=True):
    """A Wazuh active response if it has a `command`, and otherwise a signed webhook."""

    name: str
    command: str = ""
    url: str = ""
    url_env: str = ""
    signing_key_env: str = ""
    authorization_env: str = ""
    ca_file: str = ""
    # These three are known for the scripts that come with Wazuh.
    description: str = ""
    target: Target | None = None
    platform: tuple[Platform, ...] = ()
    # After how long the receiver of a webhook undoes it. A command has its timeout in its name.
    minutes: Annotated[float, Meta(gt=0, le=1e6)] | None = None

    @property
    def secret_names(self) -> dict[str, str]:
        """The secrets that this response needs, by config key."""
        keys = ("url_env", "signing_key_env", "authorization_env")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}


class Ask(Struct, frozen=True):
    """How an account is matched to a member of Slack, and how long an answer is waited for."""

    # For an account, a member id or a mail address.
    accounts: dict[str, str] = {}
    # With `example.org`, the account jdoe is looked up as jdoe@example.org.
    mail_domain: str = ""
    wait_minutes: Annotated[float, Meta(gt=0, le=10080)] = 30


def check_responses(api: WazuhApi | None, responses: Sequence[Response], never_block: Sequence[str], ask: Ask) -> None:
    """Raises ValueError. The address and the secrets' names of a webhook are checked with those of the others."""
    if api:
        check_destination(api.url, "`wazuh_api.url`")
    names = [response.name.strip().lower() for response in responses]
    for number, response in enumerate(responses):
        where = f"responses[{number}]"
        if not 0 < len(names[number]) <= 50 or not response.name.isprintable():
            raise ValueError(f"`{where}.name` must have 1 to 50 characters on one line, since a menu shows it")
        if names[number] in names[:number]:
            raise ValueError(f"`{where}` repeats the name {response.name!r}. Give each response a name of its own")
        _check_kind(response, where, has_api=api is not None)
    for entry in never_block:
        try:
            networks(entry)
        except ValueError as error:
            raise ValueError(f"`never_block`: {error}") from None
    for account, member in ask.accounts.items():
        if not re.fullmatch(r"[UW][A-Z0-9_]+|[^@\s]+@[^@\s]+", member):
            raise ValueError(f"`ask.accounts.{account}` is {member!r}. Use a member id (U…) or a mail address")
    if not re.fullmatch(r"@?[\w.-]*", ask.mail_domain):
        raise ValueError(f"`ask.mail_domain` is {ask.mail_domain!r}. Write one domain, like example.org")


def _check_kind(response: Response, where: str, has_api: bool) -> None:
    if bool(response.command) == bool(response.url or response.url_env):
        raise ValueError(f"`{where}` needs either `command`, for Wazuh, or `url` or `url_env`, for a webhook")
    if not response.command:
        if not response.signing_key_env:
            raise ValueError(f"`{where}` needs `signing_key_env`, so that its receiver can tell who is calling")
    elif not has_api:
        raise ValueError(f"`{where}` has a `command`, which needs `wazuh_api`. Add its `url` and `username`")
    elif response.secret_names or response.ca_file or response.minutes:
        raise ValueError(
            f"`{where}` has a `command` and keys of a webhook. A command's time is its <timeout> in ossec.conf"
        )
    elif not re.fullmatch(r"!?[\w.-]+", response.command, re.ASCII):
        raise ValueError(
            f"`{where}.command` is {response.command!r}. Write it as in Wazuh's etc/shared/ar.conf: the command's "
            "name and then its timeout in seconds, such as firewall-drop600, or firewall-drop0 for none"
        )
