"""Commands that train, judge and swap models."""

import json
import os
import time
from importlib.util import find_spec
from pathlib import Path

import click
from msgspec import structs

from model.bundle import load_bundle
from model.examples import examples_from
from model.scenarios import FALSE_ALARM, THREAT
from model.scorer import Scorer
from model.settings import PRESETS
from triage import evaluation, label_files
from triage import models as stored
from triage.cli.options import PATH, config_option, model_option, offline_scorer, optional_config, say
from triage.config import load_config
from triage.labelled import labelled_folders, read_trace
from triage.phrases import counted, moment
from triage.state import existing_store, operator
from triage.store import Store
from wazuh_integration.errors import InputError
from wazuh_integration.history import DAY

_without_option = click.option("--without", multiple=True, metavar="STEP", help="Leave this attack step out.")


def _need_torch() -> None:
    if find_spec("torch") is None:
        raise InputError('This needs PyTorch. In the project\'s folder, run: pip install ".[train]"')


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, required=True, help="The folder to write the bundle into.")
@click.option("--preset", type=click.Choice(list(PRESETS)), default="compact")
@click.option("--epochs", type=click.IntRange(1), help="At most this many, in place of the preset's.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1))
@_without_option
@click.option("--config", "config_file", type=PATH, help="Sign the bundle with this site's key.")
def train(
    folders: tuple[Path, ...],
    out: Path,
    preset: str,
    epochs: int | None,
    seed: int,
    without: tuple[str, ...],
    config_file: Path | None,
) -> None:
    """Train a model on FOLDERS of labelled alerts, one for each network. The last one validates."""
    _need_torch()
    from model import training

    config = load_config(config_file)
    settings = structs.replace(PRESETS[preset], seed=seed, epochs=epochs or PRESETS[preset].epochs)
    out.mkdir(parents=True, exist_ok=True)
    networks, facts = {}, {}
    for name, folder in labelled_folders(folders).items():
        trace = read_trace(folder, without)
        threats, harmless = (sum(event.label == label for event in trace) for label in (THREAT, FALSE_ALARM))
        say(f"{name}: {counted(len(trace), 'alert')}, {threats:,} labelled threat and {harmless:,} false alarm")
        if not threats + harmless:
            raise InputError(f"{folder}: no alert has a `label`. Label some threat or false_alarm.")
        networks[name], facts[name] = (
            examples_from(trace, settings.window, seed),
            {"threats": threats, "false_alarms": harmless},
        )
    data = {"networks": facts, "validated_on": name, "without": without}
    bundle = training.train(*training.split(networks, name), settings, data)
    (stored.signed(bundle, config) if config_file else bundle).save(out)
    say(f"Wrote model {bundle.name} to {out}, with threshold {bundle.manifest.threshold}.")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@optional_config
@model_option
@_without_option
@click.option(
    "--settle-days", default=0.0, type=click.FloatRange(0), help="Do not count false alarms in these first days."
)
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def evaluate(
    folders: tuple[Path, ...],
    config_file: Path | None,
    model: Path | None,
    without: tuple[str, ...],
    settle_days: float,
    as_json: bool,
) -> None:
    """Measure the whole pipeline on FOLDERS of labelled alerts, each from a blank history."""
    config, scorer = offline_scorer(config_file, model)
    tallies = {
        name: evaluation.evaluate(folder, config, scorer, settle_days)
        for name, folder in labelled_folders(folders).items()
    }
    found = evaluation.measures(tallies, without)
    if as_json:
        click.echo(json.dumps(found, indent=2))
        return
    steps = found.pop("by_step")
    for name, value in found.items():
        say(f"{name.replace('_', ' '):<26}{'-' if value is None else f'{value:.4g}':>10}")
    say(f"\n{'step':<44}{'alerts':>9}{'recall':>8}{'delay':>10}")
    for name, step in steps.items():
        delay = "missed" if step["delay_s"] is None else f"{step['delay_s']:.0f} s"
        say(f"{name:<44}{step['alerts']:>9,}{step['recall']:>8.2f}{delay:>10}")


@click.command()
@config_option
@click.option("--fine-tune", is_flag=True, help="Also fine-tune the network. Needs PyTorch.")
@click.option("--scheduled", is_flag=True, hidden=True)
def retrain(config_file: Path, fine_tune: bool, scheduled: bool) -> None:
    """Learn from verdicts, and promote the result only if it passes the gate."""
    if scheduled:
        os.nice(10)
    if fine_tune:
        _need_torch()
    from triage import retraining

    config = load_config(config_file)
    outcome = retraining.retrain(
        config, existing_store(config), "schedule" if scheduled else operator(), time.time(), fine_tune
    )
    verdict = (
        f"Model {outcome.candidate} is {'promoted' if outcome.promoted else 'not promoted'}. "
        if outcome.candidate
        else ""
    )
    say(verdict + outcome.why)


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
    store = existing_store(config)
    note = next((note for known, _, note in store.models.all() if known == name), "")
    if note.startswith(stored.FAILED) and not force:
        raise InputError(f"Model {name}: {note} Add --force to promote it all the same.")
    stored.promote(config, store, name, operator(), time.time(), f"By hand. {note}")
    say(f"Model {name} is in force.")


@models.command()
@config_option
def rollback(config_file: Path) -> None:
    """Go back to the model before the last promotion."""
    config = load_config(config_file)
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
    Store(config.state).audit.record(operator(), "model signed", time.time(), model=bundle.name)
    say(f"Signed model {bundle.name}.")


@click.group()
def labels() -> None:
    """Move verdicts to and from the folders that `train` reads."""


@labels.command()
@click.argument("folder", type=PATH)
@config_option
@click.option("--days", default=30, type=click.FloatRange(0, 1e5), help="Of stored alerts, to go along as context.")
def export(folder: Path, config_file: Path, days: float) -> None:
    """Write every standing verdict into a new FOLDER."""
    incidents, alerts = label_files.export_labels(
        existing_store(load_config(config_file)), folder, time.time() - days * DAY
    )
    say(f"Wrote {counted(incidents, 'incident')} among {counted(alerts, 'alert')} to {folder}.")


@labels.command("import")
@click.argument("folder", type=PATH)
@config_option
def import_labels(folder: Path, config_file: Path) -> None:
    """Add a FOLDER of labelled alerts to what `retrain` learns from."""
    config = load_config(config_file)
    store = Store(config.state)
    scorer = Scorer(stored.bundle_in_force(config, store), "cpu")
    added, known = label_files.import_labels(config, store, scorer, folder, operator(), time.time())
    say(f"Added {counted(added, 'incident')}; {known:,} were already known.")


COMMANDS: list[click.Command] = [train, evaluate, retrain, models, labels]
