"""Commands that show the service's totals, its health and the lines that it rejected."""

import json
from pathlib import Path

import click

from triage.cli.options import config_option, say
from triage.config import load_config
from triage.phrases import moment
from triage.service.sigma import SIGMA_SUMMARY
from triage.store import TOTALS
from triage.store.health import stored_problems
from triage.store.state import existing_store, has_state, is_running, stored_as_it_is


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
    sigma = SIGMA_SUMMARY.read(store) if store else ""
    if as_json:
        health = {"running": running, "healthy": running and not problems, "problems": problems}
        click.echo(json.dumps(totals | health | {"sigma": sigma}))
        return
    for name, count in totals.items():
        say(f"{name:<11}{count:>12,}")
    if sigma:
        say(f"Sigma rules: {sigma}.")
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


COMMANDS: list[click.Command] = [status, rejected]
