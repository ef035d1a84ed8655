"""The command that opens the web console from the manager's shell."""

import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import click

from foundation.errors import InputError
from triage.cli.options import config_option, say
from triage.config import load_config, load_secrets
from triage.console.parts import Parts
from triage.console.search_index import keep_index
from triage.engine.site import Site
from triage.store import Store
from triage.store.sign_ins import CONSOLE_URL, LINK_MINUTES, SignIns, Visitor
from triage.store.state import existing_store, is_running, operator
from triage.upgrade import upgrade_stopped


def _link(store: Store, url: str) -> str:
    return SignIns(store).link(url, Visitor("", operator()), "/", time.time())


def serve_console(parts: Parts, port: int) -> None:
    """Prints a link that signs in, and serves on loopback until the process is told to stop."""
    from triage.console.server import LOOPBACK, Server

    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    server = Server(parts, port)
    url = f"http://{LOOPBACK}:{server.port}"

    def print_links() -> None:
        with suppress(OSError):
            for _ in sys.stdin:
                say(_link(parts.store, url))

    with server:
        say(_link(parts.store, url))
        if sys.stdin and sys.stdin.isatty():
            say(
                f"This link signs in whoever opens it first, within {LINK_MINUTES} minutes. "
                "Enter prints another, and Ctrl-C stops.\n"
                f"From another machine, first run: ssh -L {server.port}:{LOOPBACK}:{server.port} THIS_MACHINE"
            )
            threading.Thread(target=print_links, daemon=True).start()
        keep_index(parts.store, stop)


@click.command()
@config_option
@click.option("--port", default=9466, type=click.IntRange(0, 65535), help="On 127.0.0.1. Zero takes any free port.")
@click.option("--link", "only_link", is_flag=True, help="Only print a link to the running service's console.")
def console(config_file: Path, port: int, only_link: bool) -> None:
    """Serve the web console on 127.0.0.1, and print a link that signs in once, with a lead's rights.

    It works whether or not the service runs.
    """
    config = load_config(config_file)
    if not only_link:
        upgrade_stopped(config)
    store = existing_store(config)
    if not only_link:
        serve_console(Parts(config, store, Site(config), load_secrets(config)), port)
    elif is_running(config.state) and (url := CONSOLE_URL.read(store)):
        say(_link(store, url))
    else:
        raise InputError("The service's console is not running. Without --link, this command serves one itself.")


COMMANDS: list[click.Command] = [console]
