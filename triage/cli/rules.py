"""Commands that check, list, test and suggest site rules."""

import time
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec import structs

from foundation.errors import InputError
from rules.rules_file import load_rules
from rules.suppression import compile_rule
from slack_bot.handlers.silences import silence_lines
from slack_bot.handlers.slash_commands import rule_lines
from triage.cli.options import (
    PATH,
    config_option,
    configured_scorer,
    optional_config,
    progress,
    say,
    site_config,
)
from triage.config import Config, load_config, optional_path
from triage.engine.site import Site
from triage.learning import evaluation
from triage.learning.datasets import Labels, alerts_file, is_labelled
from triage.phrases import counted, one_line
from triage.records import Decision
from triage.store.state import existing_store, operator, optional_store
from triage.store.tuning import HASH_KEY
from triage.tuning import backtest
from triage.tuning.drill_cost import drill_costs
from triage.tuning.rule_drafts import as_yaml, suggestions
from wazuh_integration.sources.files import read_lines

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
    """Each rule with its expiry, hits and last hit, and each maintenance silence."""
    config, now = load_config(config_file), time.time()
    store = optional_store(config)
    silences = silence_lines(store, config, now) if store else {}
    say(
        "\n".join([*rule_lines(store, Site(config), now, config.zone).values(), *silences.values()])
        or "There are no rules."
    )


@rules.command()
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@_rules_option
@click.option("--id", "names", multiple=True, help="Test only this rule.")
@click.option(
    "--drill/--no-drill", default=True, help="With the stored history, also play the drill against each rule."
)
def test(
    files: tuple[Path, ...], config_file: Path | None, rules_file: Path | None, names: tuple[str, ...], drill: bool
) -> None:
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
        tests = [backtest.test_on_history(rule, site, store) for rule in chosen]
    else:
        tests = backtest.test_on_decisions(chosen, site, _without_rules(files, config))
    costs = drill_costs(chosen, config, store) if store and drill else {}
    for each in tests:
        cost = [costs[each.rule.id]] if each.rule.id in costs else []
        expired = [f"Warning: it expired on {each.rule.last_day}."] if each.rule.ends <= time.time() else []
        say("\n  ".join([each.rule.id, *each.lines(), *cost, *expired]))
    if blocked := [each.rule.id for each in tests if each.blocked]:
        raise InputError(f"Blocked: {', '.join(blocked)}. Narrow each, or add `allow_threats: yes` to it.")
    if not tests:
        say("There are no rules.")


def _without_rules(files: tuple[Path, ...], config: Config) -> Iterator[tuple[Decision, str]]:
    bare, scorer = structs.replace(config, rules=""), configured_scorer(config)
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
    for draft, notes in suggestions(store, site, least, operator(), time.time()):
        tested = backtest.test_on_history(compile_rule(draft, HASH_KEY.read(store)), site, store)
        if not tested.threats:
            comments = [f"# {one_line(line)}" for line in (*tested.lines(), *notes)]
            say("\n".join([*comments, as_yaml([draft]), ""]))
            printed += 1
    if not printed:
        say(f"# Nothing was cleared in {counted(least, 'incident')} or more that a safe new rule would cover.")


COMMANDS: list[click.Command] = [rules]
