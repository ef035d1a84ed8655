"""Commands that export and import verdicts as labelled alerts."""

import time
from pathlib import Path

import click

from foundation.history import DAY
from model.scorer import Scorer
from triage.cli.options import PATH, config_option, say
from triage.config import load_config
from triage.learning import label_files
from triage.learning import registry as stored
from triage.phrases import counted
from triage.store.state import existing_store, operator, service_store
from triage.upgrade import upgrade, upgrade_stopped


@click.group()
def labels() -> None:
    """Move verdicts to and from the folders that `train` reads."""


@labels.command()
@click.argument("folder", type=PATH)
@config_option
@click.option("--days", default=30, type=click.FloatRange(0, 1e5), help="Of stored alerts, to go along as context.")
def export(folder: Path, config_file: Path, days: float) -> None:
    """Write every verdict in force into a new FOLDER."""
    config = load_config(config_file)
    store = existing_store(config)
    if store.is_older:
        with store.converting_the_copy():
            upgrade(config, store)
    else:
        upgrade_stopped(config)
    incidents, alerts = label_files.export_labels(store, folder, time.time() - days * DAY)
    say(f"Wrote {counted(incidents, 'incident')} among {counted(alerts, 'alert')} to {folder}.")


@labels.command("import")
@click.argument("folder", type=PATH)
@config_option
def import_labels(folder: Path, config_file: Path) -> None:
    """Add a FOLDER of labelled alerts to what `retrain` learns from."""
    config = load_config(config_file)
    upgrade_stopped(config)
    store = service_store(config)
    scorer = Scorer(stored.bundle_in_force(config, store), "cpu")
    added, known = label_files.import_labels(config, store, scorer, folder, operator(), time.time())
    say(f"Added {counted(added, 'incident')}; {known:,} were already known.")


COMMANDS: list[click.Command] = [labels]
