"""A strict local receiver of webhooks and heartbeats. At /v2/enqueue it checks PagerDuty's Events API v2."""

import json
import ssl
import subprocess
import threading
from collections import deque
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTING_KEY = "0123456789abcdef0123456789abcdef"


def is_pagerduty_event(event):
    if event.get("routing_key") != ROUTING_KEY or not 0 < len(event.get("dedup_key", "")) <= 255:
        return False
    if event.get("event_action") != "trigger":
        return event.get("event_action") in ("acknowledge", "resolve")
    payload = event.get("payload", {})
    return bool(
        0 < len(payload.get("summary", "")) <= 1024
        and payload.get("source")
        and payload.get("severity") in ("critical", "error", "warning", "info")
        and datetime.fromisoformat(payload["timestamp"].replace("Z", "+00:00"))
    )


def certificates(folder):
    """Like those of Wazuh's installer: the authority has no keyUsage."""
    folder.mkdir()
    new_key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1")
    for command in (
        f"req -x509 {new_key} -keyout ca.key -out ca.pem -subj /CN=authority",
        f"req {new_key} -keyout server.key -out request -subj /CN=indexer",
        "x509 -req -in request -CA ca.pem -CAkey ca.key -CAcreateserial -extfile names -out signed.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    (folder / "server.pem").write_text((folder / "server.key").read_text() + (folder / "signed.pem").read_text())
    return str(folder / "ca.pem"), folder / "server.pem"


class LocalServer:
    """Serves on a free port of 127.0.0.1, inside a `with` block. Requests that hang wait for `release`."""

    def __init__(self, handler, certificate=None):
        self.release = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._http.shutdown()
        self._http.server_close()


class Receiver(LocalServer):
    def __init__(self, certificate=None):
        # Every request as its headers and body, and the JSON of those that were accepted.
        self.requests, self.events = [], []
        # HTTP statuses, each for one request; then a function of the body that gives a status or None.
        self.failures, self.refuse = deque(), lambda body: None
        self.headers, self.hang = {}, threading.Event()
        super().__init__(self._handler(), certificate)

    def _status(self, path, headers, body):
        self.requests.append((headers, body))
        if self.hang.is_set():
            self.release.wait()
            return 503
        if failure := self.failures.popleft() if self.failures else self.refuse(body):
            return failure
        if body is None:
            return 200
        if headers["Content-Type"] != "application/json":
            return 415
        if path == "/v2/enqueue" and not is_pagerduty_event(json.loads(body)):
            return 400
        self.events.append(json.loads(body))
        return 202

    def _handler(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self, body):
                status = receiver._status(self.path, self.headers, body)
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in (receiver.headers | {"Content-Length": "0"}).items():
                        self.send_header(name, value)
                    self.end_headers()

            def do_GET(self):
                self.answer(None)

            def do_POST(self):
                length = int(self.headers["Content-Length"])
                # A sender that was killed leaves half a request.
                if len(body := self.rfile.read(length)) == length:
                    self.answer(body)

            def log_message(self, *_):
                pass

        return Handler
