"""Fetches a release of SigmaHQ's rules."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from foundation.errors import InputError
from foundation.web import Client, NotAccepted, check_address
from rules.sigma.compilation import compiled, replace_file
from rules.sigma.compiled import RuleFile
from rules.sigma.files import LARGEST_ZIP, is_zip, placeholders_for
from rules.sigma.library import Library, load

RELEASES = "https://github.com/SigmaHQ/sigma/releases/latest/download/"
# `core` has the tested rules of level high and critical. Then come those of level medium, the experimental, and all.
PACKAGES = {
    "core": "sigma_core.zip",
    "core+": "sigma_core+.zip",
    "core++": "sigma_core++.zip",
    "all": "sigma_all_rules.zip",
    "emerging-threats": "sigma_emerging_threats_addon.zip",
}
_DEFAULT, _ADD_ON = "core+", "emerging-threats"
_TIMEOUT_S = 60


class Download(NamedTuple):
    package: str
    target: Path
    # Other packages in the target's folder, which hold the same rules and give way to this one.
    superseded: tuple[Path, ...] = ()


def plan_download(configured: Sequence[Path], otherwise: Path, package: str | None) -> Download:
    """It replaces a release that the config names, or else goes into a configured folder.

    A release is known by its name or layout, so that a ZIP of the site's own rules is never replaced.
    """
    by_name = {name: each for each, name in PACKAGES.items()}
    names = [name for name, each in by_name.items() if (each == _ADD_ON) == (package == _ADD_ON)]
    for path in configured:
        if path.name in names and package not in (None, by_name[path.name]):
            raise InputError(
                f"`sigma` in the config names {path}. Change that to {PACKAGES[package or _DEFAULT]} first."
            )
        if path.name in names:
            return Download(by_name[path.name], path)
        if package != _ADD_ON and path.suffix == ".zip" and path.name not in by_name and _is_release(path):
            return Download(package or _DEFAULT, path)
    folders = [path for path in configured if path.is_dir() or not (path.suffix or path.exists())] or [otherwise]
    found = [folder / name for folder in folders for name in names if (folder / name).exists()]
    package = package or (by_name[found[0].name] if found else _DEFAULT)
    target = (found[0].parent if found else folders[0]) / PACKAGES[package]
    return Download(package, target, tuple(path for path in found if path != target))


def _is_release(path: Path) -> bool:
    """A ZIP that the config names under a name of its own: one that is not there yet, or that has SigmaHQ's layout."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("rules/windows/process_creation/") for name in archive.namelist())
    except FileNotFoundError:
        return True
    except zipfile.BadZipFile:
        return False


def fetch(url: str, download: Download, ca_file: str, cache_folder: Path | None) -> Library:
    """The target is replaced only by a whole ZIP with usable rules in it. Returns what it holds."""
    package, target, superseded = download
    try:
        check_address(url, "--url", encrypted=True)
        if not urlsplit(url).path.endswith(".zip"):
            url = f"{url.rstrip('/')}/{quote(PACKAGES[package])}"
        content = Client(ca_file, "--ca-file", timeout_s=_TIMEOUT_S).download(url, LARGEST_ZIP)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    except NotAccepted as error:
        fix = "Behind a proxy, set HTTPS_PROXY. Without the internet, copy a release ZIP here and name it in `sigma`"
        raise InputError(f"SigmaHQ's rules could not be fetched ({error}), so nothing was changed. {fix}.") from None
    if not is_zip(content):
        raise InputError("What was fetched is no ZIP, so nothing was changed. It may be a proxy's page. Check --url.")
    [(digest, file)] = compiled([RuleFile(content, placeholders_for(target))], {})
    if not file.rules or file.interrupted:
        cause = file.skipped[-1].sentence if file.skipped else "it holds no rule."
        raise InputError(f"The ZIP that was fetched is not usable, so nothing was changed: {cause}")
    if not target.parent.exists():
        target.parent.mkdir(parents=True)
        # The service must be able to read it, whatever root's umask is.
        target.parent.chmod(0o755)
    replace_file(target, content)
    for path in superseded:
        path.unlink()
    return load([target], cache_folder, known={digest: file})
