"""Clicks, forms and commands, over Socket Mode. Each is acknowledged before any work is done for it."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from slack_sdk.socket_mode.builtin import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from slack_bot.client import Slack, sdk_log
from slack_bot.errors import classify
from slack_bot.payloads import to_request
from triage.messages import Request

log = logging.getLogger(__name__)
# Slack allows about one new connection a minute, with a short burst.
_RETRY_S = (1, 2, 5, 15, 30, 60)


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
        except Exception as error:  # An odd answer makes the SDK raise anything.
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
