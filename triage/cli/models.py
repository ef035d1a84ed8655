"""Commands that retrain, list and swap models."""

import os
import time
from pathlib import Path

import click

from foundation.errors import InputError
from model.bundle import SITE_FOREST, load_bundle
from model.site_model import has_site_model
from triage.cli.options import PATH, config_option, need_torch, say
from triage.config import load_config
from triage.learning import registry as stored
from triage.phrases import moment
from triage.store.state import existing_store, operator, service_store
from triage.upgrade import upgrade_stopped


@click.command()
@config_option
@click.option("--fine-tune", is_flag=True, help="Also fine-tune the network. Needs PyTorch.")
@click.option("--scheduled", is_flag=True, hidden=True)
def retrain(config_file: Path, fine_tune: bool, scheduled: bool) -> None:
    """Learn from verdicts, and promote the result only if it passes the gate."""
    if scheduled:
        os.nice(10)
    if fine_tune:
        need_torch()
    from triage.learning import retraining

    config = load_config(config_file)
    upgrade_stopped(config)
    result = retraining.retrain(
        config, existing_store(config), "schedule" if scheduled else operator(), time.time(), fine_tune
    )
    fate = f"Model {result.candidate} is {'promoted' if result.promoted else 'not promoted'}. "
    say(fate + result.why if result.candidate else result.why)


@click.group()
def models() -> None:
    """List, promote and roll back models."""


@models.command("list")
@config_option
def list_models(config_file: Path) -> None:
    """The one in force has a star."""
    config = load_config(config_file)
    store = existing_store(config)
    in_force = stored.bundle_in_force(config, store).name
    for name, added, note in store.models.all():
        say(f"{'*' if name == in_force else ' '} {name}  {moment(added)}  {note}")


@models.command()
@click.argument("name")
@config_option
@click.option("--force", is_flag=True, help="Even though it failed the gate.")
def promote(name: str, config_file: Path, force: bool) -> None:
    """Put a stored model in force. The service takes it up within seconds."""
    config = load_config(config_file)
    upgrade_stopped(config)
    store = existing_store(config)
    note = next((note for known, _, note in store.models.all() if known == name), "")
    if note.startswith(stored.FAILED) and not force:
        raise InputError(f"Model {name}: {note} Add --force to promote it all the same.")
    stored.promote(config, store, name, operator(), time.time(), f"By hand. {note}")
    say(f"Model {name} is in force.")
    bundle = stored.bundle_in_force(config, store)
    if SITE_FOREST in bundle.files and not has_site_model(bundle):
        say("Its site model is from an earlier release, and is not used. `wazuh-triage retrain` makes a new one.")


@models.command()
@config_option
def rollback(config_file: Path) -> None:
    """Go back to the model before the last promotion."""
    config = load_config(config_file)
    upgrade_stopped(config)
    store = existing_store(config)
    dropped = stored.roll_back(store, operator(), time.time())
    say(f"Model {stored.bundle_in_force(config, store).name} is in force, in place of {dropped}.")


@models.command()
@click.argument("folder", type=PATH)
@config_option
def sign(folder: Path, config_file: Path) -> None:
    """Sign a bundle that was trained elsewhere, so that the service accepts it."""
    config, bundle = load_config(config_file), load_bundle(folder)
    stored.signed(bundle, config).save(folder)
    service_store(config).audit.record(operator(), "model signed", time.time(), model=bundle.name)
    say(f"Signed model {bundle.name}.")


COMMANDS: list[click.Command] = [retrain, models]
