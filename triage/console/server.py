"""The web server."""

import logging
import socket
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from foundation.errors import InputError
from triage.console.parts import Parts

log = logging.getLogger(__name__)
LOOPBACK = "127.0.0.1"
_THREADS, _LONGEST_HEADERS, _LONGEST_BODY = 8, 65_536, 1_000_000


class _Tls(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[Any, dict[str, str]]:
        """Cheroot shakes hands in the thread that accepts connections, where one silent client would stall all."""
        connection = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return connection, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class _Cheroot(wsgi.Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """These are about connections that broke off, and browsers that do not trust the certificate yet."""
        log.debug("%s", msg)


class Server:
    """`tls` is a certificate and its key."""

    def __init__(
        self, parts: Parts, port: int, interface: str = LOOPBACK, tls: tuple[Path, Path] | None = None
    ) -> None:
        """It listens at once, on any free port if `port` is zero. It answers within a `with` block."""
        self._parts, self._app = parts, cache(self._make_app)
        self._server = _Cheroot(
            (interface, port), self._answer, _THREADS, server_name="console", request_queue_size=64, shutdown_timeout=2
        )
        self._server.max_request_header_size, self._server.max_request_body_size = _LONGEST_HEADERS, _LONGEST_BODY
        if tls:
            self._server.ssl_adapter = _Tls(*map(str, tls))
        try:
            self._server.prepare()
        except OSError as error:
            cause = "another program uses that port" if "in use" in str(error) else error
            raise InputError(f"The console cannot listen on port {port} of {interface}: {cause}.") from None
        self.port: int = self._server.bind_addr[1]
        self._serving = threading.Thread(target=self._server.serve, name="console connections", daemon=True)

    def _make_app(self) -> Callable[..., Iterable[bytes]]:
        """At the first request, so that a service whose console nobody opens does not load Flask."""
        from triage.console.app import create_app

        return create_app(self._parts)

    def _answer(self, *request: Any) -> Iterable[bytes]:
        return self._app()(*request)

    def __enter__(self) -> None:
        self._serving.start()

    def __exit__(self, *_: object) -> None:
        self._server.stop()
        self._serving.join()
