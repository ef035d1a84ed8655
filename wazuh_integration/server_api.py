"""The Wazuh server API: its agents, and active responses on one of them."""

import base64
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from foundation.web import Client, NoAnswer
from wazuh_integration.addresses import address
from wazuh_integration.fields import Json, section, text

MANAGER = "000"
WAZUH_5 = "Wazuh 5 has no API for active responses. Use a webhook"
# The API gives up on a request after ten seconds, and says so.
_TIMEOUT_S = 12
_PAGE, _MOST_AGENTS, _MOST_BYTES = 2000, 200_000, 16_000_000
_AGENT_FIELDS = "id,name,ip,status,lastKeepAlive,group,os.name,os.platform,os.version"
_CAUSES = {
    "1652": "Wazuh does not know the command. Run `wazuh-triage doctor`",
    "1701": "Wazuh has no such agent",
    "1707": "the agent is not connected",
    "1750": "active response is switched off on the agent",
}
_UNTRUSTED = (
    "the certificate of Wazuh's API is not trusted. Name it in `wazuh_api.ca_file`, and use the host name that it "
    "holds, which is localhost in Wazuh's own"
)


class ApiError(Exception):
    """The message is a clause that names the cause. Unless `in_doubt`, the request is known to have had no effect."""

    def __init__(self, cause: str, status: int = 0, in_doubt: bool = False) -> None:
        super().__init__(cause)
        self.status, self.in_doubt = status, in_doubt


class Agent(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str = ""
    address: str = ""
    # Such as "Ubuntu 24.04", and Wazuh's word for its family, such as "ubuntu", "windows" or "darwin".
    system: str = ""
    platform: str = ""
    groups: tuple[str, ...] = ()
    status: str = ""
    last_contact: float = 0


def is_agent_id(number: str) -> bool:
    """Whether it names exactly one agent. The API also takes lists, and sends nothing to the manager."""
    return bool(re.fullmatch(r"[0-9]{3,8}", number) and int(number))


def agent_from(item: Json) -> Agent:
    """One item of `GET /agents`. Fields that Wazuh has no value for are absent."""
    system, groups = section(item, "os"), item.get("group")
    try:
        last_contact = datetime.fromisoformat(text(item, "lastKeepAlive").replace("Z", "+00:00")).timestamp()
    except ValueError:
        last_contact = 0
    return Agent(
        id=text(item, "id"),
        name=text(item, "name"),
        address=address(text(item, "ip")),
        system=f"{text(system, 'name')} {text(system, 'version')}".strip(),
        platform=text(system, "platform").lower(),
        groups=tuple(group for group in groups if type(group) is str) if type(groups) is list else (),
        status=text(item, "status"),
        last_contact=last_contact,
    )


class ServerApi:
    """Every method raises `ApiError`. Threads may share one."""

    def __init__(self, url: str, username: str, password: str, ca_file: str = "") -> None:
        self._url, self._username, self._password = url.rstrip("/"), username, password
        self._client = Client(ca_file, "wazuh_api.ca_file", inside=True, timeout_s=_TIMEOUT_S)
        self._token = ""

    def log_in(self) -> None:
        if not self._password:
            raise ApiError("WAZUH_API_PASSWORD is not set. Put it in `secrets_file`")
        login = base64.b64encode(f"{self._username}:{self._password}".encode(errors="surrogateescape")).decode()
        try:
            answer = self._request("POST", "/security/user/authenticate", f"Basic {login}")
        except ApiError as error:
            causes = {
                401: "Wazuh's API refused the login. Check `wazuh_api.username` and WAZUH_API_PASSWORD",
                403: "Wazuh's API has blocked this machine for some minutes, after too many failed logins",
            }
            raise ApiError(causes.get(error.status, str(error))) from None
        token = section(answer, "data").get("token")
        if type(token) is not str or not re.fullmatch(r"[!-~]+", token):
            raise ApiError("the answer to the login holds no token. Check `wazuh_api.url`")
        self._token = token

    def version(self) -> str:
        return text(section(self._call("GET", "/"), "data"), "api_version").removeprefix("v")

    def agents(self) -> Iterator[Agent]:
        """Without the right `agent:read` there are none, not even the manager."""
        offset = 0
        while offset < _MOST_AGENTS:
            page = section(self._call("GET", "/agents", select=_AGENT_FIELDS, offset=offset, limit=_PAGE), "data")
            items, total = _list(page, "affected_items"), page.get("total_affected_items")
            yield from (agent_from(item) for item in items if type(item) is dict)
            offset += len(items)
            if not items or type(total) is not int or offset >= total:
                return

    def has_right(self, action: str) -> bool:
        """Whether the account may do this to any agent at all."""
        rights = section(self._call("GET", "/security/users/me/policies"), "data")
        effects = section(rights, action)
        allowed_unless_denied = rights.get("rbac_mode") == "black"
        return "allow" in effects.values() or (allowed_unless_denied and effects.get("agent:id:*") != "deny")

    def configured_responses(self) -> dict[str, int]:
        """The timeout of each name that may be sent. This needs the right `manager:read`."""
        answer = section(self._call("GET", "/manager/configuration", section="active-response"), "data")
        blocks = [block for item in _list(answer, "affected_items") for block in _list(item, "active-response")]
        timeouts = [
            (text(block, "command"), text(block, "timeout") or "0")
            for block in blocks
            if type(block) is dict and text(block, "disabled") != "yes"
        ]
        return {f"{command}{seconds}": int(seconds) for command, seconds in timeouts if seconds.isdecimal()}

    def respond(self, agent: str, command: str, alert: Json) -> None:
        """Returns once Wazuh has queued the command for that agent. That says nothing of whether it will run."""
        # Without a list of agents, Wazuh would send the command to all of them.
        if not is_agent_id(agent):
            raise ApiError("the host has no agent that Wazuh could send it to")
        body = {"command": command, "arguments": [], "alert": alert}
        try:
            result = section(self._call("PUT", "/active-response", body, agents_list=agent), "data")
        except ApiError as error:
            causes = {
                403: f"the API account lacks the right active-response:command for agent {agent}",
                404: WAZUH_5,
                405: WAZUH_5,
            }
            raise ApiError(causes.get(error.status, str(error)), error.status, error.in_doubt) from None
        # A failure also comes with HTTP 200, and sometimes with `error: 0`.
        if agent in _list(result, "affected_items"):
            return
        for failure in _list(result, "failed_items"):
            code = text(section(failure, "error"), "code") if type(failure) is dict else ""
            if code.isdecimal():
                raise ApiError(f"{_CAUSES.get(code, 'Wazuh refused it')} (error {code})")
        if "affected_items" in result:
            raise ApiError("Wazuh sent it to no agent")
        raise ApiError("the answer is not one of Wazuh's API", in_doubt=True)

    def _call(self, method: str, path: str, body: Json | None = None, **query: object) -> Json:
        """Only a request that was turned away for its token is sent again, since that one had no effect."""
        path = f"{path}?{urlencode(query)}" if query else path
        if not self._token:
            self.log_in()
        try:
            return self._request(method, path, f"Bearer {self._token}", body)
        except ApiError as error:
            if error.status != 401:
                raise
        self.log_in()
        return self._request(method, path, f"Bearer {self._token}", body)

    def _request(self, method: str, path: str, authorization: str, body: Json | None = None) -> Json:
        headers = {"Authorization": authorization} | ({"Content-Type": "application/json"} if body else {})
        content = msgspec.json.encode(body) if body else None
        try:
            answer = self._client.call(method, self._url + path, content, headers, _MOST_BYTES)
        except NoAnswer as error:
            cause = _UNTRUSTED if error.untrusted else f"Wazuh's API did not answer ({error})"
            raise ApiError(cause, in_doubt=error.may_have_arrived) from None
        if answer.status == 429:
            raise ApiError("Wazuh's API has had too many requests this minute", answer.status)
        if answer.status != 200:
            # After a timeout or a fault of its own, the server may have done part of the work.
            in_doubt = answer.status >= 500 or answer.status == 408
            raise ApiError(f"Wazuh's API answered HTTP {answer.status}", answer.status, in_doubt)
        try:
            return msgspec.json.decode(answer.body, type=dict[str, Any])
        except (ValueError, RecursionError):
            raise ApiError("the answer is not one of Wazuh's API", in_doubt=True) from None


def is_wazuh_5(version: str) -> bool:
    major = version.partition(".")[0]
    return major.isdecimal() and int(major) >= 5


def _list(parent: Any, key: str) -> list[Any]:
    items = parent.get(key) if type(parent) is dict else None
    return items if type(items) is list else []
