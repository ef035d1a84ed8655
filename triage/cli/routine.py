"""Commands that list, reject and accept what the baseline has learnt."""

import time
from pathlib import Path

import click

from foundation.errors import InputError
from triage.cli.options import (
    config_option,
    say,
)
from triage.config import load_config
from triage.incidents.actions import Refusal
from triage.phrases import counted, moment
from triage.store.state import existing_store, operator
from triage.tuning.routines import reject_routine
from triage.upgrade import upgrade_stopped


@click.group()
def routine() -> None:
    """See what has become routine, and reject what should not have."""


@routine.command("list")
@config_option
def list_routine(config_file: Path) -> None:
    """What is routine on one host alone comes first: an intruder's own work would be there."""
    earned = existing_store(load_config(config_file)).tuning.earned()
    for each in earned:
        say(f"{each.id:>5}  {moment(each.shown.time)[:10]}  {'REJECTED ' * each.rejected}{each.describe()}")
    if not earned:
        say("Nothing has become routine yet.")


def _set_rejected(config_file: Path, numbers: tuple[int, ...], rejected: bool) -> None:
    upgrade_stopped(config := load_config(config_file))
    store, word = existing_store(config), "rejected" if rejected else "accepted"
    with store.transaction():
        for number in numbers:
            try:
                reject_routine(store, number, operator(), time.time(), rejected)
            except Refusal as refusal:
                raise InputError(f"{refusal} `wazuh-triage routine list` shows the numbers.") from None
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


COMMANDS: list[click.Command] = [routine]
