"""Commands that back up and restore the state."""

import os
import sys
from pathlib import Path

import click

from foundation.errors import InputError
from triage.cli.options import PATH, config_option, refuse_to_overwrite, say
from triage.config import load_config
from triage.store import FILE
from triage.store.state import stored_as_it_is

_LEAST_PASSPHRASE = 12


_passphrase_option = click.option(
    "--passphrase-file", type=PATH, help="Otherwise WAZUH_TRIAGE_PASSPHRASE, or a prompt."
)


def _passphrase(file: Path | None, new: bool) -> str:
    given = (
        file.read_text("utf-8-sig", "replace").rstrip("\r\n") if file else os.environ.get("WAZUH_TRIAGE_PASSPHRASE", "")
    )
    if not given and not sys.stdin.isatty():
        raise InputError("A passphrase is needed. Give --passphrase-file, or set WAZUH_TRIAGE_PASSPHRASE.")
    passphrase: str = given or click.prompt("Passphrase", hide_input=True, confirmation_prompt=new)
    if new and len(passphrase) < _LEAST_PASSPHRASE:
        raise InputError(f"The passphrase needs at least {_LEAST_PASSPHRASE} characters.")
    return passphrase


@click.command()
@config_option
@click.option("--out", type=PATH, required=True)
@_passphrase_option
def backup(config_file: Path, out: Path, passphrase_file: Path | None) -> None:
    """Make an encrypted copy of state, config, rules and models. The service may be running."""
    from triage.audit.backup import back_up

    config = load_config(config_file)
    refuse_to_overwrite([out], [config_file, config.state / FILE, passphrase_file])
    back_up(config, config_file, stored_as_it_is(config), out, _passphrase(passphrase_file, new=True))
    say(f"Wrote {out}. Tokens are not in it.")


@click.command()
@click.argument("file", type=PATH)
@config_option
@click.option("--state-dir", type=PATH, help="In place of the one that the saved config names.")
@click.option("--force", is_flag=True, help="Set existing state aside.")
@_passphrase_option
def restore(file: Path, config_file: Path, state_dir: Path | None, force: bool, passphrase_file: Path | None) -> None:
    """Bring a backup back. The config is written to --config, and the files that it names beside it."""
    from triage.audit.restore import restore as bring_back
    from triage.upgrade import upgrade_stopped

    config = bring_back(file, config_file, _passphrase(passphrase_file, new=False), state_dir, force)
    upgrade_stopped(config)
    say(f"Restored {config_file} and {config.state}. Put the tokens back, then start the service.")


COMMANDS: list[click.Command] = [backup, restore]
