"""Commands for the security lead: rules, routine, inventory and reports."""

import time
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec import structs

from rules.assets import load_inventory
from rules.suppression import Rulebook, compile_rule, load_rules
from triage import backtest, evaluation
from triage.cli.options import (
    PATH,
    config_option,
    offline_scorer,
    optional_config,
    progress,
    refuse_to_overwrite,
    say,
    site_config,
)
from triage.commands import rule_lines
from triage.config import Config, load_config, optional_path
from triage.digest import Digest
from triage.drafting import as_yaml, suggestions
from triage.inventory_draft import check_inventory, draft_inventory, read_agents
from triage.labelled import Labels, alerts_file, is_labelled, read_alerts
from triage.phrases import counted, moment
from triage.records import Decision
from triage.site import Site
from triage.state import existing_store, operator, optional_store
from triage.store import FILE
from wazuh_integration.alert import Alert
from wazuh_integration.errors import InputError
from wazuh_integration.files import read_lines
from wazuh_integration.history import DAY

_rules_option = click.option("--rules", "rules_file", type=PATH, help="A rules file, in place of the config's.")


def _with_rules(config_file: Path | None, rules_file: Path | None) -> Config:
    config = site_config(config_file, needed=rules_file is None)
    return structs.replace(config, rules=str(rules_file)) if rules_file else config


@click.group()
def rules() -> None:
    """Check, list, back-test and draft suppression rules."""


@rules.command()
@click.argument("rules_file", required=False, type=PATH)
@optional_config
def check(rules_file: Path | None, config_file: Path | None) -> None:
    """Report every mistake in RULES_FILE, or in the config's rules."""
    loaded = load_rules(optional_path(_with_rules(config_file, rules_file).rules))
    for rule in loaded:
        if rule.ends <= time.time():
            say(f"Warning: {rule.id} expired on {rule.last_day}.")
    say(f"{counted(len(loaded), 'rule')}, no mistakes.")


@rules.command("list")
@config_option
def list_rules(config_file: Path) -> None:
    """Each rule with its expiry, hits and last hit."""
    config = load_config(config_file)
    say("\n".join(rule_lines(optional_store(config), Site(config), time.time()).values()) or "There are no rules.")


@rules.command()
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@_rules_option
@click.option("--id", "names", multiple=True, help="Test only this rule.")
def test(files: tuple[Path, ...], config_file: Path | None, rules_file: Path | None, names: tuple[str, ...]) -> None:
    """Back-test rules on the stored history, or on FILES. Fails if one would hide a confirmed threat.

    In a folder of labelled alerts, those labelled as threats count as confirmed.
    """
    config = _with_rules(config_file, rules_file)
    site, store = Site(config), None if files else existing_store(config)
    every = site.all_rules(store)
    chosen = [rule for rule in every if rule.id in names or not names]
    if unknown := set(names) - {rule.id for rule in every}:
        raise InputError(f"There is no rule {min(unknown)}. `wazuh-triage rules list` shows the ids.")
    if store:
        tests = [backtest.test_on_history(rule, Rulebook(every), site.knowledge, store) for rule in chosen]
    else:
        tests = backtest.test_on_decisions(
            chosen, Rulebook(every), site.knowledge, _without_rules(files, config, config_file)
        )
    for each in tests:
        expired = [f"Warning: it expired on {each.rule.last_day}."] if each.rule.ends <= time.time() else []
        say("\n  ".join([each.rule.id, *each.lines(), *expired]))
    if blocked := [each.rule.id for each in tests if each.blocked]:
        raise InputError(f"Blocked: {', '.join(blocked)}. Narrow each, or add `allow_threats: yes` to it.")
    if not tests:
        say("There are no rules.")


def _without_rules(files: tuple[Path, ...], config: Config, config_file: Path | None) -> Iterator[tuple[Decision, str]]:
    bare, scorer = structs.replace(config, rules=""), offline_scorer(config_file)[1]
    if plain := [path for path in files if not is_labelled(path)]:
        yield from ((decision, "") for decision in evaluation.decisions(progress(read_lines(plain)), bare, scorer))
    for folder in filter(is_labelled, files):
        labels = Labels(folder)
        for decision in evaluation.decisions(progress(read_lines([alerts_file(folder)])), bare, scorer):
            yield decision, labels.take(decision.alert.id)[1]


@rules.command()
@config_option
@click.option("--least", default=3, type=click.IntRange(1), help="Incidents that must have been cleared.")
def suggest(config_file: Path, least: int) -> None:
    """Draft the narrowest rules that cover repeated false-alarm verdicts. Prints YAML, and changes nothing."""
    config = load_config(config_file)
    store, site, printed = existing_store(config), Site(config), 0
    in_force = site.rulebook(store)
    for draft in suggestions(store, least, operator(), time.time()):
        tested = backtest.test_on_history(compile_rule(draft), in_force, site.knowledge, store)
        if not tested.threats and all(draft.match != rule.text.match for rule in in_force.rules):
            say("\n".join([*(f"# {' '.join(line.split())}" for line in tested.lines()), as_yaml([draft]), ""]))
            printed += 1
    if not printed:
        say(f"# Nothing was cleared in {counted(least, 'incident')} or more that a safe new rule would cover.")


@click.group()
def routine() -> None:
    """See what has become routine, and reject what should not have."""


@routine.command("list")
@config_option
def list_routine(config_file: Path) -> None:
    """What is routine on one host alone comes first: an intruder's own habit would be there."""
    earned = existing_store(load_config(config_file)).tuning.earned()
    for each in earned:
        say(f"{each.id:>5}  {moment(each.shown.time)[:10]}  {'REJECTED ' * each.rejected}{each.describe()}")
    if not earned:
        say("Nothing has become routine yet.")


def _set_rejected(config_file: Path, numbers: tuple[int, ...], rejected: bool) -> None:
    store, word = existing_store(load_config(config_file)), "rejected" if rejected else "accepted"
    with store.transaction():
        for number in numbers:
            if not store.tuning.set_rejected(number, rejected):
                raise InputError(f"There is no routine {number}. `wazuh-triage routine list` shows the numbers.")
            store.audit.record(operator(), f"routine {word}", time.time(), routine=number)
    say(f"{counted(len(numbers), 'routine')} {word}.")


@routine.command()
@click.argument("numbers", nargs=-1, required=True, type=click.IntRange(0, 2**62))
@config_option
def reject(numbers: tuple[int, ...], config_file: Path) -> None:
    """Never count these as routine, however often they recur."""
    _set_rejected(config_file, numbers, True)


@routine.command()
@click.argument("numbers", nargs=-1, required=True, type=click.IntRange(0, 2**62))
@config_option
def accept(numbers: tuple[int, ...], config_file: Path) -> None:
    """Take a rejection back."""
    _set_rejected(config_file, numbers, False)


@click.group()
def assets() -> None:
    """Draft and check the asset inventory."""


_agents_option = click.option(
    "--agents", type=PATH, help="Wazuh's agent list: from `agent_control -l`, the API or the dashboard."
)


def _past_alerts(files: tuple[Path, ...], config_file: Path | None, agents: Path | None) -> Iterator[Alert]:
    if files or agents:
        return progress(alert for path in files for alert in read_alerts(path))
    store = existing_store(site_config(config_file))
    return progress(
        decision.alert for decision in store.alerts.from_seq(store.alerts.first_seq_since(time.time() - 30 * DAY))
    )


@assets.command()
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@_agents_option
@click.option("--out", type=PATH, help="A new file, in place of standard output.")
def init(files: tuple[Path, ...], config_file: Path | None, agents: Path | None, out: Path | None) -> None:
    """Draft an inventory from alert FILES, an agent list or the stored history, proposing likely core systems."""
    if out and out.exists():
        raise InputError(f"{out}: exists, and is never overwritten. Name a new file.")
    draft = draft_inventory(_past_alerts(files, config_file, agents), read_agents(agents) if agents else ())
    if out:
        out.write_text(draft, "utf-8")
    say(f"Wrote {out}. Review the column `core`." if out else draft.rstrip())


@assets.command("check")
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@_agents_option
@click.option("--assets", "inventory_file", type=PATH, help="An inventory, in place of the config's.")
def check_assets(
    files: tuple[Path, ...], config_file: Path | None, agents: Path | None, inventory_file: Path | None
) -> None:
    """List the hosts that no entry matches, and the entries that match nothing."""
    inventory = load_inventory(inventory_file or optional_path(site_config(config_file).assets))
    gaps = check_inventory(inventory, _past_alerts(files, config_file, agents), read_agents(agents) if agents else ())
    say("\n".join(gaps) or "Every host is matched, and every entry is in use.")


@click.command()
@config_option
@click.option("--out", type=PATH, default=Path("report.html"))
@click.option("--days", default=30, type=click.FloatRange(0, 1e5, min_open=True))
def report(config_file: Path, out: Path, days: float) -> None:
    """Write one self-contained HTML page about the last days."""
    from triage.report import render_report

    config = load_config(config_file)
    refuse_to_overwrite([out], [config_file, config.state / FILE])
    out.write_text(render_report(config, existing_store(config), time.time() - days * DAY), "utf-8")
    say(f"Wrote {out}.")


@click.command()
@config_option
def digest(config_file: Path) -> None:
    """Print the digest of the last 24 hours. Posts nothing."""
    config, now = load_config(config_file), time.time()
    for message in Digest(config, existing_store(config), Site(config), now - DAY, now).messages():
        say("\n\n".join([message.title, *(item.text for item in message.items)]) + "\n")


COMMANDS: list[click.Command] = [rules, routine, assets, report, digest]
