"""Commands that report to the security lead."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from triage.cli.options import PATH, config_option, progress, refuse_to_overwrite, say, site_files
from triage.config import load_config
from triage.drill import drill_state
from triage.engine.site import Site
from triage.messages import Item
from triage.phrases import one_line
from triage.reports.digest import Digest
from triage.reports.drill import drill_sections, drill_summary
from triage.reports.hidden import Hidden, write_csv
from triage.reports.periods import choose_period, last_days
from triage.store.state import existing_store


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    days = click.FloatRange(0, 1e5, min_open=True)
    for option in (
        click.option("--days", default=30, type=days, help="The length of the period, without --from."),
        click.option("--to", "last", metavar="DATE", help="The last day. Without it, the period ends now."),
        click.option("--from", "first", metavar="DATE", help="The first day, in the site's time zone."),
    ):
        command = option(command)
    return command


@contextmanager
def _working(what: str) -> Iterator[None]:
    """On a terminal, it counts the seconds of work that takes more than one."""
    done = threading.Event()

    def count() -> None:
        seconds = 0
        while not done.wait(1):
            seconds += 1
            click.echo(f"\r{what}… {seconds} s", nl=False, err=True)
        click.echo("\r\x1b[K" if seconds else "", nl=False, err=True)

    with ThreadPoolExecutor(1) as counter:
        if sys.stderr.isatty():
            counter.submit(count)
        try:
            yield
        finally:
            done.set()


def _print(title: str, items: Iterable[Item]) -> None:
    # An item that starts with a bullet continues the list of the one before.
    say("\n\n".join([title, *(item.text for item in items)]).replace("\n\n• ", "\n• ") + "\n")


@click.command()
@config_option
@click.option("--out", type=PATH, default=Path("report.html"))
@period_options
def report(config_file: Path, out: Path, first: str | None, last: str | None, days: float) -> None:
    """Write one self-contained HTML page about a period, compared with the period before."""
    from triage.reports.html import render_report

    config = load_config(config_file)
    period = choose_period(first, last, days, config.zone, time.time())
    refuse_to_overwrite([out], site_files(config_file, config))
    with _working("Working out the report"):
        out.write_text(render_report(config, existing_store(config), period), "utf-8")
    say(f"Wrote {out}.")


@click.command()
@config_option
@period_options
@click.option("--csv", "out", type=PATH, help="Write every group to this file, for a spreadsheet.")
@click.option("--most", default=40, type=click.IntRange(1), help="How many groups to print.")
def hidden(config_file: Path, first: str | None, last: str | None, days: float, out: Path | None, most: int) -> None:
    """Show what was suppressed, by kind of alert, host and reason, the gravest first."""
    config = load_config(config_file)
    period = choose_period(first, last, days, config.zone, time.time())
    refuse_to_overwrite([out], site_files(config_file, config))
    found = Hidden(config, existing_store(config), period)
    if out:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        with click.open_file(str(out), "w", "utf-8" if out == Path("-") else "utf-8-sig") as text:
            write_csv(found.rows(progress(found.groups())), text, config.zone)
        click.echo(f"{found.summary()}.", err=out == Path("-"))
        return
    with _working("Counting"):
        gravest = found.gravest(most)
    say("\n".join([f"{found.summary()}.", *(one_line(row.line()) for row in found.rows(gravest.groups))]))
    if gravest.group_count > most:
        say(f"There are {gravest.group_count - most:,} more groups. `--csv FILE` writes them all.")


@click.command()
@config_option
def digest(config_file: Path) -> None:
    """Print the digest of the last 24 hours. Posts nothing."""
    config = load_config(config_file)
    period = last_days(1, time.time())
    with _working("Working out the digest"):
        messages = Digest(config, existing_store(config), Site(config), period.start, period.end).messages()
    for message in messages:
        _print(message.title, message.items)


@click.command()
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each attack.")
def drill(config_file: Path, as_json: bool) -> None:
    """Play synthetic attack alerts on a copy of the state, and say which would notify, be listed or be hidden.

    Nothing is executed, posted or changed.
    """
    config = load_config(config_file)
    with _working("Playing the drill"):
        results = drill_state(config, config.state)
    if not as_json:
        _print(f"{drill_summary(results)}.", drill_sections(results))
        return
    for result in results:
        line = {
            "name": result.name,
            "technique": result.technique,
            "outcome": result.outcome.name.lower(),
            "reasons": result.reasons,
            "excused": result.excused,
            "host": result.shown.host,
            "account": result.shown.account,
            "invented_host": result.invented_host,
        }
        say(msgspec.json.encode(line).decode())


COMMANDS: list[click.Command] = [report, hidden, digest, drill]
