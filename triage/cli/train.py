"""Commands that train and evaluate a network."""

import json
from pathlib import Path

import click
from msgspec import structs

from foundation.errors import InputError
from model.bundle import shipped_text_model
from model.settings import PRESETS
from model.training.examples import examples_from
from model.training.scenarios import FALSE_ALARM, THREAT
from triage.cli.options import PATH, model_option, need_torch, offline_scorer, optional_config, say
from triage.config import load_config
from triage.engine.site import Site
from triage.learning import evaluation
from triage.learning import registry as stored
from triage.learning.datasets import labelled_folders, read_trace
from triage.phrases import counted

_without_option = click.option("--without", multiple=True, metavar="STEP", help="Leave this attack step out.")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, required=True, help="The folder to write the bundle into.")
@click.option("--preset", type=click.Choice(list(PRESETS)), default="compact")
@click.option("--epochs", type=click.IntRange(1), help="At most this many, in place of the preset's.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1))
@click.option("--validate", default=1, type=click.IntRange(1), help="How many of the last folders validate.")
@_without_option
@click.option("--config", "config_file", type=PATH, help="Use this site's Sigma rules, and sign with its key.")
def train(
    folders: tuple[Path, ...],
    out: Path,
    preset: str,
    epochs: int | None,
    seed: int,
    validate: int,
    without: tuple[str, ...],
    config_file: Path | None,
) -> None:
    """Train a model on FOLDERS of labelled alerts, one for each network. The last one validates."""
    need_torch()
    from model.training import fitting as training

    config = load_config(config_file)
    settings = structs.replace(PRESETS[preset], seed=seed, epochs=epochs or PRESETS[preset].epochs)
    out.mkdir(parents=True, exist_ok=True)
    detections, text_model = Site(config).knowledge.detections, shipped_text_model()
    networks, facts = {}, {}
    for name, folder in labelled_folders(folders).items():
        trace = read_trace(folder, detections, text_model, without)
        threats, harmless = (sum(event.label == label for event in trace) for label in (THREAT, FALSE_ALARM))
        say(f"{name}: {counted(len(trace), 'alert')}, {threats:,} labelled threat and {harmless:,} false alarm")
        if not threats + harmless:
            raise InputError(f"{folder}: no alert has a `label`. Label some threat or false_alarm.")
        networks[name], facts[name] = (
            examples_from(trace, settings.window, name, seed),
            {"threats": threats, "false_alarms": harmless},
        )
    validators = list(networks)[-validate:]
    data = {"networks": facts, "validated_on": validators, "without": without}
    bundle = training.train(*training.split(networks, validators), settings, data, text_model)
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
        say(f"{name.replace('_', ' '):<30}{'-' if value is None else f'{value:.4g}':>10}")
    say(f"\n{'step':<44}{'alerts':>9}{'recall':>8}{'delay':>10}")
    for name, step in steps.items():
        delay = "missed" if step["delay_s"] is None else f"{step['delay_s']:.0f} s"
        say(f"{name:<44}{step['alerts']:>9,}{step['recall']:>8.2f}{delay:>10}")


COMMANDS: list[click.Command] = [train, evaluate]
