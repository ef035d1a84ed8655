"""The console as one of the service's workers. Whatever goes wrong with it, alerts are still decided."""

import logging
import sqlite3
import threading
from contextlib import suppress
from ipaddress import ip_address

from foundation.errors import InputError
from triage.config.console import Console
from triage.console.parts import Parts
from triage.console.search_index import keep_index
from triage.store.sign_ins import CONSOLE_URL

log = logging.getLogger(__name__)
_RETRY_S = 30


def console_url(settings: Console) -> str:
    host = f"[{settings.address}]" if ":" in settings.address else settings.address
    return f"https://{host}:{settings.port}" if host else f"http://127.0.0.1:{settings.port}"


def _interface(settings: Console) -> str:
    try:
        return settings.listen or str(ip_address(settings.address))
    except ValueError:
        return "0.0.0.0"


class ServiceConsole:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._fault = parts, ""

    @property
    def problem(self) -> str:
        """A site that has given the console no address may not use it at all, so there a fault is only logged."""
        return self._fault if self._parts.config.console.address else ""

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._publish("")
                if self._parts.config.console.enabled:
                    self._serve(stop)
                stop.wait()
            except (InputError, OSError, sqlite3.OperationalError) as error:
                if self._fault != (fault := f"{error} Check `console` in the config."):
                    log.warning("%s", fault)
                self._fault = fault
                stop.wait(_RETRY_S)
        with suppress(sqlite3.OperationalError):
            self._publish("")

    def _serve(self, stop: threading.Event) -> None:
        from triage.console.server import Server

        settings = self._parts.config.console
        if settings.address:
            from triage.console.certificates import certificate_files

            server = Server(self._parts, settings.port, _interface(settings), certificate_files(self._parts.config))
        else:
            server = Server(self._parts, settings.port)
        with server:
            self._publish(console_url(settings))
            self._fault = ""
            log.info("The console is at %s", console_url(settings))
            keep_index(self._parts.store, stop)

    def _publish(self, url: str) -> None:
        if CONSOLE_URL.read(self._parts.store) != url:
            CONSOLE_URL.write(self._parts.store, url)
