"""Commands for the administrator of the service."""

import json
import signal
import sys
import time
from pathlib import Path

import click

from triage.cli.options import PATH, config_option, say
from triage.commands import Commands, stored_problems
from triage.config import load_config, load_secrets
from triage.logs import start_logging
from triage.phrases import moment
from triage.site import Site
from triage.state import exclusive, existing_store, is_running, optional_store
from triage.store import TOTALS
from wazuh_integration.errors import InputError


@click.command()
@config_option
def serve(config_file: Path) -> None:
    """Run the service. It stops cleanly on SIGTERM."""
    # Until the service stands there is nothing to finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    from triage.service import Service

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
    store = optional_store(config)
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


@click.command()
@click.argument("alert_id")
@config_option
def why(alert_id: str, config_file: Path) -> None:
    """Show the decision on an alert, as it was made."""
    config = load_config(config_file)
    answer = Commands(config, existing_store(config), Site(config)).why(alert_id.strip())
    if not answer.items:
        raise InputError(answer.title)
    say("\n\n".join(item.text for item in answer.items))


@click.command()
@config_option
@click.option("--most", default=20, type=click.IntRange(1, 10_000))
@click.option("--lines", is_flag=True, help="Also print the start of each line, which may hold patient data.")
def rejected(config_file: Path, most: int, lines: bool) -> None:
    """List the latest lines that were not alerts, with the cause."""
    for received, cause, line in existing_store(load_config(config_file)).alerts.rejected(most):
        say(f"{moment(received)}  {cause}" + (f"\n  {line.decode(errors='replace').strip()}" if lines else ""))


@click.command()
@config_option
@click.option("--wazuh-dir", type=PATH, default=Path("/var/ossec"), envvar="WAZUH_TRIAGE_WAZUH_DIR")
@click.option("--test-card", is_flag=True, help="Post a message that is labelled as a test.")
def doctor(config_file: Path, wazuh_dir: Path, test_card: bool) -> None:
    """Check the installation, and name the fix for each problem."""
    from triage.doctor import examine

    findings = list(examine(config_file, wazuh_dir, test_card))
    for finding in findings:
        say(f"{finding.grade:<8}{finding.subject:<13}{finding.text}")
    sys.exit(any(finding.grade == "FAILED" for finding in findings))


@click.command("warm-up")
@click.argument("files", nargs=-1, type=PATH)
@config_option
@click.option("--days", default=14, type=click.IntRange(1), help="How far back to read, without FILES.")
def warm_up(files: tuple[Path, ...], config_file: Path, days: int) -> None:
    """Learn the site's routine from past alerts, posting nothing. By default from the archives of `alerts_log`."""
    from triage.warm_up import learn_from_archives

    config = load_config(config_file)
    with exclusive(config.state):
        say("\n".join(learn_from_archives(config, files, days, time.time())))


COMMANDS: list[click.Command] = [serve, status, why, rejected, doctor, warm_up]
