"""Clicks, forms and commands, over Socket Mode. Each is acknowledged before any work is done for it."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from slack_sdk.errors import SlackClientError
from slack_sdk.socket_mode.builtin import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from slack_bot.client import Slack, classify, sdk_log
from slack_bot.records import Request

log = logging.getLogger(__name__)
# Slack allows about one new connection a minute, with a short burst.
_RETRY_S = (1, 2, 5, 15, 30, 60)


def _at(payload: Any, *path: str) -> str:
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) else ""


def to_request(payload: dict[str, Any], envelope: str) -> Request | None:
    trigger, reply_url = _at(payload, "trigger_id"), _at(payload, "response_url")
    if "command" in payload:
        word, _, rest = " ".join(_at(payload, "text").split()).partition(" ")
        user, name, team, channel = (_at(payload, key) for key in ("user_id", "user_name", "team_id", "channel_id"))
        return Request(
            "command", word.lower(), rest, user, name or user, team, channel, trigger or envelope, trigger, reply_url
        )
    user = _at(payload, "user", "id")
    name = _at(payload, "user", "username") or _at(payload, "user", "name") or user
    # In a shared channel `team` is the app's workspace, whoever clicked.
    teams = {_at(payload, "team", "id"), _at(payload, "user", "team_id")} - {""}
    team = teams.pop() if len(teams) == 1 else ""
    if payload.get("type") == "block_actions" and payload.get("actions"):
        action, channel = (
            payload["actions"][0],
            _at(payload, "channel", "id") or _at(payload, "container", "channel_id"),
        )
        what, value = _at(action, "action_id"), _at(action, "value")
        click = f"{user} {what} {value} {_at(action, 'action_ts') or envelope}"
        return Request("click", what, value, user, name, team, channel, click, trigger, reply_url)
    if payload.get("type") == "view_submission":
        view = payload["view"]
        answers = {
            key: (_at(answer, "value") or _at(answer, "selected_option", "value")).strip()
            for block in view.get("state", {}).get("values", {}).values()
            for key, answer in block.items()
        }
        channel, _, value = _at(view, "private_metadata").partition(" ")
        return Request(
            "form",
            _at(view, "callback_id"),
            value,
            user,
            name,
            team,
            channel,
            _at(view, "id") or envelope,
            trigger,
            answers=answers,
        )
    return None


class Listener:
    def __init__(self, slack: Slack, app_token: str, handle: Callable[[Request], None]) -> None:
        self._slack, self._app_token, self._handle = slack, app_token, handle
        self.problem = ""

    def run(self, stop: threading.Event) -> None:
        client = SocketModeClient(self._app_token, sdk_log, self._slack.web, auto_reconnect_enabled=False)
        client.proxy = self._slack.web.proxy
        client.socket_mode_request_listeners.append(self._receive)
        failures = 0
        try:
            while not stop.is_set():
                if not client.is_connected():
                    self._connect(client)
                failures = failures + 1 if self.problem else 0
                stop.wait(_RETRY_S[min(failures, len(_RETRY_S) - 1)])
        finally:
            client.close()

    def _connect(self, client: SocketModeClient) -> None:
        problem = "the socket did not open"
        try:
            client.connect_to_new_endpoint()
        except (SlackClientError, OSError, ValueError) as error:
            problem = classify(error).word
        problem = (
            ""
            if client.is_connected()
            else f"Slack's buttons do not work: {problem}. Check SLACK_APP_TOKEN and the proxy."
        )
        if not problem:
            log.info("Listening for clicks and commands")
        self.problem = problem

    def _receive(self, client: Any, envelope: SocketModeRequest) -> None:
        client.send_socket_mode_response(SocketModeResponse(envelope.envelope_id))
        try:
            if request := to_request(envelope.payload, envelope.envelope_id):
                self._handle(request)
        except Exception:  # The SDK would swallow it.
            log.exception("A request from Slack failed")
