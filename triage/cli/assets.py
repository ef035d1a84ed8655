"""Commands that draft and check the asset inventory."""

import time
from collections.abc import Iterable
from pathlib import Path

import click

from foundation.errors import InputError
from foundation.history import DAY
from rules.assets import load_inventory
from triage.cli.options import (
    PATH,
    optional_config,
    progress,
    say,
    site_config,
)
from triage.config import Config, load_secrets, optional_path, site_parser
from triage.learning.datasets import read_alerts
from triage.responses.sending import server_api
from triage.store.state import existing_store, optional_store
from triage.tuning.inventory_draft import check_inventory, draft_inventory, read_agents
from wazuh_integration.alert import Alert
from wazuh_integration.server_api import Agent, ApiError


@click.group()
def assets() -> None:
    """Draft and check the asset inventory."""


_agents_option = click.option(
    "--agents", type=PATH, help="Wazuh's agent list: from `agent_control -l`, the API or the dashboard."
)


def _alerts_and_agents(
    files: tuple[Path, ...], config_file: Path | None, agents_file: Path | None
) -> tuple[Iterable[Alert], list[Agent]]:
    """From the files that are named. Without any, from the stored history and from Wazuh's API."""
    if files or agents_file:
        alerts = (alert for path in files for alert in read_alerts(path))
        return progress(alerts), read_agents(agents_file) if agents_file else []
    config = site_config(config_file)
    agents = _agents_in_the_api(config)
    store = optional_store(config) if agents else existing_store(config)
    stored = store.alerts.from_seq(store.alerts.first_seq_since(time.time() - 30 * DAY)) if store else ()
    return progress(decision.alert for decision in stored), agents


def _agents_in_the_api(config: Config) -> list[Agent]:
    if not config.wazuh_api or not (api := server_api(config, load_secrets(config))):
        return []
    try:
        if agents := list(api.agents()):
            return agents
    except ApiError as error:
        raise InputError(f"The agents were not read, because {error}. Or give a list with --agents.") from None
    raise InputError(f"Wazuh's API lists no agent. Give the account {config.wazuh_api.username} the right agent:read.")


@assets.command()
@click.argument("files", nargs=-1, type=PATH)
@optional_config
@_agents_option
@click.option("--out", type=PATH, help="A new file, in place of standard output.")
def init(files: tuple[Path, ...], config_file: Path | None, agents: Path | None, out: Path | None) -> None:
    """Draft an inventory, proposing likely core systems.

    It reads alert FILES and an agent list or, without those, the stored history and the agent groups in Wazuh's API.
    """
    if out and out.exists():
        raise InputError(f"{out}: exists, and is never overwritten. Name a new file.")
    is_inside = site_parser(site_config(config_file, needed=False)).is_inside
    draft = draft_inventory(*_alerts_and_agents(files, config_file, agents), is_inside)
    if out:
        out.write_text(draft, "utf-8")
    say(f"Wrote {out}. Review the column `core`, and fill in `owner` and `phone`." if out else draft.rstrip())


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
    gaps = check_inventory(inventory, *_alerts_and_agents(files, config_file, agents))
    say("\n".join(gaps) or "Every host is matched, and every entry is in use.")


COMMANDS: list[click.Command] = [assets]
