"""Commands that run the service and show its state."""

import json
import signal
import sys
from pathlib import Path

import click

from triage.cli.options import config_option, say
from triage.config import load_config, load_secrets
from triage.phrases import moment
from triage.service.logs import start_logging
from triage.store import TOTALS
from triage.store.health import stored_problems
from triage.store.state import exclusive, existing_store, has_state, is_running, stored_as_it_is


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


@click.command()
@config_option
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def status(config_file: Path, as_json: bool) -> None:
    """Totals since the state was created, and health. Works whether or not the service runs."""
    config = load_config(config_file)
    store = stored_as_it_is(config, checked=True) if has_state(config) else None
    totals = store.totals() if store else dict.fromkeys((*TOTALS, "pending"), 0)
    running = is_running(config.state)
    problems = stored_problems(store) if store and running else []
    if as_json:
        click.echo(json.dumps(totals | {"running": running, "healthy": running and not problems, "problems": problems}))
        return
    for name, count in totals.items():
        say(f"{name:<11}{count:>12,}")
    say(
        "\n".join(f"Problem: {problem}" for problem in problems)
        or f"The service is {'healthy' if running else 'not running'}."
    )
    if store and store.is_older and not problems:
        say("The state is as an older release left it. The service upgrades it at its next start.")


@click.command()
@config_option
@click.option("--most", default=20, type=click.IntRange(1, 10_000))
@click.option("--lines", is_flag=True, help="Also print the start of each line, which may hold patient data.")
def rejected(config_file: Path, most: int, lines: bool) -> None:
    """List the latest lines that were not alerts, with the cause."""
    config = load_config(config_file)
    for received, cause, line in existing_store(config).alerts.rejected(most):
        say(
            f"{moment(received, config.zone)}  {cause}"
            + (f"\n  {line.decode(errors='replace').strip()}" if lines else "")
        )


COMMANDS: list[click.Command] = [serve, status, rejected]
