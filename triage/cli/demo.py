"""The demo: a few cards, and the console, for a synthetic hospital or for saved alerts."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec import structs

from foundation.history import DAY
from slack_bot.terminal import as_text
from triage.cli.console import serve_console
from triage.cli.options import PATH, offline_scorer, optional_config, refuse_to_overwrite, say, site_files
from triage.cli.replay import Replay
from triage.config import Secrets
from triage.console.parts import Parts
from triage.phrases import counted
from triage.records import Incident
from triage.scenarios.hospital import DAYS, INVENTORY, START, hospital_stream
from triage.store import scratch_store
from wazuh_integration.sources.files import read_lines

_HOSPITAL_CARDS, _OWN_CARDS = 4, 12


@click.command()
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@click.option("--all", "show_all", is_flag=True, help="Print every card with its thread, and listed incidents too.")
@click.option("--seed", default=0, help="For the synthetic stream.")
@click.option("--report", type=PATH, help="Also write an HTML report.")
@click.option("--console/--no-console", default=None, help="Then serve the console. By default, only on a terminal.")
def demo(
    files: tuple[Path, ...],
    config_file: Path | None,
    show_all: bool,
    seed: int,
    report: Path | None,
    console: bool | None,
) -> None:
    """Print cards for a synthetic hospital or, given FILES, for your own alerts, and open the console on them."""
    # Reading the alerts may close standard input.
    on_terminal = Path("-") not in files and sys.stdin.isatty() and sys.stdout.isatty()
    config, scorer = offline_scorer(config_file)
    refuse_to_overwrite([report], [*files, *site_files(config_file, config)])
    with scratch_store() as store:
        # Nothing in a demo may reach the site's state or its agents.
        config = structs.replace(config, state_dir=str(store.path.parent), responses=(), wazuh_api=None, signing=None)
        stream = [] if files else list(hospital_stream(seed))
        if not files:
            say(f"This data is synthetic: {DAYS} days of an invented hospital. It says nothing about accuracy.\n")
            (assets := config.state / "assets.csv").write_text(INVENTORY)
            config = structs.replace(config, assets=str(assets))
        replayed = Replay(config, store, scorer)
        lines = read_lines(files) if files else (raised.line for raised in stream)
        numbers = [decision.incident for batch in replayed.run(lines, shows=True) for decision in batch.decisions]
        replayed.summarise()
        incidents = list(replayed.incidents())
        carded = [incident for incident in incidents if not incident.listed]
        gravest = sorted(carded, key=lambda each: (-each.strength, -each.priority, -each.first))
        shown = incidents if show_all else gravest[: _OWN_CARDS if files else _HOSPITAL_CARDS]
        for incident in sorted(shown, key=lambda incident: incident.id):
            say(f"\n{as_text(replayed.cards.draw(incident), thread=show_all)}")
        which = "all" if show_all else "the most urgent cards. `--all` shows all"
        say(f"\nShown: {len(shown)} of {counted(len(incidents), 'incident')}, {which}.")
        if not files:
            _say_how_it_went(carded, [raised.attack for raised in stream], numbers)
        if report:
            replayed.write_report(report, synthetic=not files)
        if console or (console is None and on_terminal):
            say("\nThe whole evidence is in the console:")
            serve_console(Parts(config, store, replayed.site, Secrets(), synthetic=not files), port=0)
        elif console is None:
            say("On a terminal, or with `--console`, the demo goes on to give a link to the console.")


def _say_how_it_went(carded: Sequence[Incident], attacks: Sequence[str], numbers: Sequence[int | None]) -> None:
    """For each synthetic alert, `attacks` has the attack that it is part of and `numbers` its incident, if any."""
    by_day = Counter(int((incident.first - START) // DAY) for incident in carded)
    say(f"Cards on each day, as the site's routine is learnt: {', '.join(str(by_day[day]) for day in range(DAYS))}")
    planted, with_card = Counter(filter(None, attacks)), {incident.id for incident in carded}
    found = {attack for attack, number in zip(attacks, numbers, strict=True) if attack and number in with_card}
    say(
        f"Planted attacks that reached a card: {len(found)} of {len(planted)} "
        f"({planted.total() / len(attacks):.1%} of the synthetic alerts)."
    )


COMMANDS: list[click.Command] = [demo]
