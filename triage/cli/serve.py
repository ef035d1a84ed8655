"""The command that runs the service."""

import signal
import sys
from pathlib import Path

import click

from triage.cli.options import config_option
from triage.config import load_config, load_secrets
from triage.service.logs import start_logging
from triage.store.state import exclusive


@click.command()
@config_option
def serve(config_file: Path) -> None:
    """Run the service. It stops cleanly on SIGTERM."""
    # Until the service has started, there is nothing to finish before exiting.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    from triage.service.main import Service

    config = load_config(config_file)
    start_logging(config.log_level, timed=True)
    with exclusive(config.state):
        service = Service(config, load_secrets(config), config_file.absolute())
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: service.stop.set())
        sys.exit(0 if service.run() else 1)


COMMANDS: list[click.Command] = [serve]
