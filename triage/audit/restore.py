"""Brings a backup back. Nothing is changed until all of it has been decrypted and its database has been checked."""

import copy
import io
import os
import shutil
import tarfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

import msgspec
import yaml

from foundation.documents import read_yaml
from foundation.errors import InputError
from triage.audit.backup import CONFIG, INDEX, SITE, STATE
from triage.audit.encryption import decrypt
from triage.config import Config, load_config
from triage.store import FILE, Store
from triage.store.integrity import hand_over
from triage.store.snapshot import check_saved, folder_for_large_files
from triage.store.state import exclusive, operator, private_file

_SIDE_FILES = ("-wal", "-shm")


def restore(
    backup: Path, config_file: Path, passphrase: str, state_dir: Path | None = None, force: bool = False
) -> Config:
    """The config goes to `config_file`, and the files that it names beside it. What was there becomes `*.old`."""
    home = config_file.absolute().parent
    # The plain archive has no name, so that a killed restore leaves none behind.
    with TemporaryFile(dir=folder_for_large_files()) as archive:
        decrypt(backup, archive, passphrase)
        archive.seek(0)
        with tarfile.open(fileobj=archive, mode="r:gz") as tar:
            check_saved(_content(tar, f"{STATE}/{FILE}"), backup)
            names = _new_names(msgspec.json.decode(_content(tar, INDEX).read(), type=dict[str, str]), config_file)
            config_text, state = _relocated_config(_content(tar, CONFIG).read(), names, state_dir)
            state = home / state.expanduser()
            if (state / FILE).exists() and not force:
                raise InputError(
                    f"{state}: already holds state. Add --force to set it aside, or name another --state-dir."
                )
            places = {STATE: state} | {f"{SITE}/{key}": home / name for key, name in names.items()}
            with exclusive(state):
                for member in tar:
                    target = _target(PurePosixPath(member.name), places)
                    if target and member.isdir():
                        _make_folder(target)
                    elif target and member.isfile():
                        _put(_content(tar, member), target, 0o600 if target.parent == state else 0o640)
                        # The spool is read in the order of its files' times.
                        os.utime(target, (member.mtime, member.mtime))
                _put(io.BytesIO(config_text), config_file, 0o640)
                # Opening it migrates an older format.
                with closing(Store(state)) as store:
                    store.audit.record(operator(), "backup restored", time.time(), file=str(backup))
    return load_config(config_file)


def _content(tar: tarfile.TarFile, member: str | tarfile.TarInfo) -> IO[bytes]:
    content = tar.extractfile(member)
    assert content, "only plain files are asked for"
    return content


def _new_names(paths: dict[str, str], config_file: Path) -> dict[str, str]:
    """Each file keeps its name. If two names would clash, each gets a folder named for its config key."""
    names = {key: Path(path).name for key, path in paths.items()}
    clash = len({*names.values(), config_file.name}) <= len(names)
    return {key: f"{key}/{name}" for key, name in names.items()} if clash else names


def _relocated_config(text: bytes, names: dict[str, str], state_dir: Path | None) -> tuple[bytes, Path]:
    """The config with its files' new names, and its state folder. If nothing has moved, it keeps its comments."""
    with NamedTemporaryFile(suffix=f"-{CONFIG}") as saved:
        Path(saved.name).write_bytes(text)
        before: dict[str, Any] = read_yaml(Path(saved.name)) or {}
    settings = copy.deepcopy(before) | ({"state_dir": str(state_dir.absolute())} if state_dir else {})
    for key, name in names.items():
        _set_key(settings, key.split("."), name)
    if settings != before:
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode()
    return text, Path(settings.get("state_dir") or Config().state_dir)


def _set_key(section: Any, path: list[str], value: str) -> None:
    """A number in the path is a place in a list. A config may give a single item in place of a list."""
    key = int(path[0]) if path[0].isdigit() else path[0]
    if len(path) == 1:
        section[key] = value
        return
    if path[1].isdigit() and not isinstance(section[key], list):
        section[key] = [section[key]]
    _set_key(section[key], path[1:], value)


def _target(name: PurePosixPath, places: dict[str, Path]) -> Path | None:
    for prefix, place in places.items():
        if name.is_relative_to(prefix) and ".." not in name.parts:
            return place / name.relative_to(prefix)
    return None


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        _set_aside(folder)
        folder.mkdir(0o750)
        hand_over(folder)


def _put(content: IO[bytes], target: Path, mode: int) -> None:
    _make_folder(target.absolute().parent)
    with private_file(target, make_room=partial(_set_aside, target)) as file:
        shutil.copyfileobj(content, file)
        os.fchmod(file.fileno(), mode)
    hand_over(target)


def _set_aside(path: Path) -> None:
    """The database goes first and its side files follow, so that it is never opened without its write-ahead log."""
    replaces_old = path.exists()
    for side in ("", *(_SIDE_FILES if path.name == FILE else ())):
        present, old = path.with_name(f"{path.name}{side}"), path.with_name(f"{path.name}.old{side}")
        if present.exists():
            present.replace(old)
        elif replaces_old:
            old.unlink(missing_ok=True)
