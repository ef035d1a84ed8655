"""Clicks, forms and commands, over Socket Mode. Each is acknowledged in time, however long its work takes."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from slack_sdk.socket_mode.builtin import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from slack_bot.client import Slack, sdk_log
from slack_bot.errors import classify
from slack_bot.payloads import text_at, to_request
from triage.messages import Request

log = logging.getLogger(__name__)
# Slack allows about one new connection a minute, with a short burst.
_RETRY_S = (1, 2, 5, 15, 30, 60)
# Slack waits three seconds for an acknowledgement. That of a form says what becomes of it, so it waits for the handler.
_FORM_WAITS_S = 2.0
_MOST_AT_ONCE = 50
# Tells Slack what becomes of a submitted form. Returns False if it is too late for that.
Steer = Callable[[dict[str, Any]], bool]


class _Acknowledgement:
    def __init__(self, client: SocketModeClient, envelope: str) -> None:
        self._client, self._envelope, self._sent = client, envelope, threading.Lock()

    def send(self, payload: dict[str, Any] | None = None) -> bool:
        """Only the first call sends anything."""
        if not self._sent.acquire(blocking=False):
            return False
        try:
            self._client.send_socket_mode_response(SocketModeResponse(self._envelope, payload))
        except Exception as error:  # The socket has closed. The work is done all the same.
            log.warning("A request from Slack was not acknowledged (%s)", type(error).__name__)
            return False
        return True


class Listener:
    def __init__(self, slack: Slack, app_token: str, handle: Callable[[Request, Steer], None]) -> None:
        self._slack, self._app_token, self._handle = slack, app_token, handle
        # The SDK's own threads only acknowledge, so that slow handlers cannot hold them up.
        self._workers = ThreadPoolExecutor(_MOST_AT_ONCE, "slack request")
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
            self._workers.shutdown()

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
        acknowledgement = _Acknowledgement(client, envelope.envelope_id)
        if text_at(envelope.payload, "type") == "view_submission":
            threading.Timer(_FORM_WAITS_S, acknowledgement.send).start()
        else:
            acknowledgement.send()
        self._workers.submit(self._work, envelope, acknowledgement)

    def _work(self, envelope: SocketModeRequest, acknowledgement: _Acknowledgement) -> None:
        try:
            if request := to_request(envelope.payload, envelope.envelope_id):
                self._handle(request, acknowledgement.send)
        except Exception:  # The pool would swallow it.
            log.exception("A request from Slack failed")
        acknowledgement.send()
