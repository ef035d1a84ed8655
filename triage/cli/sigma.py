"""Commands for Sigma rules: what is loaded, and fetching SigmaHQ's release."""

import json
import sys
from pathlib import Path

import click

from rules.sigma.library import cache_folder_for, load
from rules.sigma.release import PACKAGES, RELEASES, fetch, plan_download
from triage.cli.options import PATH, config_option, optional_config, say, site_config
from triage.config import load_config
from triage.phrases import counted


@click.group()
def sigma() -> None:
    """Check the site's Sigma rules, and fetch the community's."""


@sigma.command()
@click.argument("paths", nargs=-1, type=PATH)
@optional_config
@click.option("--all", "everything", is_flag=True, help="Also list each rule that is left out without being wrong.")
@click.option("--json", "as_json", is_flag=True, help="For programs. It also lists each rule that is loaded.")
def check(paths: tuple[Path, ...], config_file: Path | None, everything: bool, as_json: bool) -> None:
    """Say how many rules load, and why the others do not.

    PATHS are files, folders or ZIPs. Without them, it checks those of the config. It exits with 1 if any has an error.
    """
    config = site_config(config_file, needed=False)
    library = load(paths or [Path(path) for path in config.sigma], cache_folder_for(config.state))
    if as_json:
        loaded = [
            {"id": rule.match.id, "title": rule.match.title, "level": rule.match.level, "place": rule.place}
            for rule in library.detections.rules
            if not rule.match.own
        ]
        skipped = [{"place": each.place, "reason": each.reason, "error": not each.harmless} for each in library.skipped]
        click.echo(json.dumps({"digest": library.detections.digest, "loaded": loaded, "skipped": skipped}))
    else:
        for each in library.skipped:
            if everything or not each.harmless:
                say(f"{'Left out' if each.harmless else 'Error'}: {each}")
        for path, count in library.loaded.items():
            say(f"{path}: {counted(count, 'rule')} loaded.")
        say(f"Sigma rules: {library.summary}.")
    sys.exit(1 if library.faults else 0)


@sigma.command()
@config_option
@click.option(
    "--package", type=click.Choice(list(PACKAGES)), help="Which of SigmaHQ's.  [default: as before, or core+]"
)
@click.option("--url", envvar="WAZUH_TRIAGE_SIGMA_URL", help=f"A release ZIP, or a mirror of {RELEASES}")
@click.option("--ca-file", type=PATH, help="The certificate authority of a mirror, or of a proxy that inspects TLS.")
def update(config_file: Path, package: str | None, url: str | None, ca_file: Path | None) -> None:
    """Fetch SigmaHQ's latest release. A running service takes it up by itself."""
    config = load_config(config_file)
    configured = [Path(path) for path in config.sigma]
    download = plan_download(configured, config_file.absolute().parent / "sigma", package)
    target = download.target
    before = target.read_bytes() if target.is_file() else None
    library = fetch(url or RELEASES, download, str(ca_file or ""), cache_folder_for(config.state))
    state = "was up to date" if before == target.read_bytes() else "is new"
    say(f"{target} {state}. Sigma rules: {library.summary}.")
    say("They are their authors' work, under the Detection Rule License: github.com/SigmaHQ/Detection-Rule-License")
    if not any(path in (target, *target.parents) for path in configured):
        say(f"To use them, add {target.parent} to `sigma` in {config_file}, and restart the service.")


COMMANDS: list[click.Command] = [sigma]
