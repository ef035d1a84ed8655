"""The state folder as a whole: opening it, who holds it, and how files are written into it."""

import fcntl
import getpass
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from foundation.errors import InputError
from triage.config import Config, site_parser
from triage.store import FILE, Store
from triage.store.database import OlderState
from triage.store.integrity import hand_over, has_existed

log = logging.getLogger(__name__)
_LOCK = "lock"
# Reading every page of a larger file would hold up a command, or the service's start, noticeably.
# `backup` and the service's daily check read it whatever its size.
_SMALL_BYTES = 32e6
# The folders whose lock this process holds.
_held: set[Path] = set()


def has_state(config: Config) -> bool:
    try:
        return has_existed(config.state / FILE)
    except OSError as error:
        raise InputError(f"{config.state}: {error.strerror}. Run this with sudo.") from None


def is_older(config: Config) -> bool:
    """Whether the state has the format of an older release."""
    if not has_state(config):
        return False
    with closing(stored_as_it_is(config)) as store:
        return store.is_older


def _is_small(store: Store) -> bool:
    return store.path.stat().st_size <= _SMALL_BYTES


def _open(config: Config, checked: bool, migrate: bool = False) -> Store:
    store = Store(config.state, migrate=migrate)
    store.alerts.read_with(lambda: site_parser(config), config.staff_domains)
    if checked and _is_small(store):
        store.check()
    return store


def service_store(config: Config) -> Store:
    """For whatever must write. It creates the state, and migrates an older one unless a service is running on it."""
    store = _open(config, checked=True)
    if not store.is_older:
        return store
    store.close()
    held = config.state in _held
    if not held and is_running(config.state):
        raise OlderState(config.state)
    with nullcontext() if held else exclusive(config.state):
        return _open(config, checked=False, migrate=True)


def stored_as_it_is(config: Config, checked: bool = False) -> Store:
    """For what works on every format: totals, health and backups."""
    if not has_state(config):
        raise InputError(f"{config.state}: holds no state yet. Check `state_dir`, or start `wazuh-triage serve` first.")
    return _open(config, checked)


def existing_store(config: Config, checked: bool = True) -> Store:
    """For commands. An older state is left as it is: they read a copy of it, and a write raises `OlderState`."""
    store = stored_as_it_is(config, checked)
    if store.is_older:
        if not _is_small(store):
            log.info("The state has not been upgraded yet, so a copy of it is read. Making that takes a while.")
        store.read_a_migrated_copy()
    return store


def optional_store(config: Config, checked: bool = True) -> Store | None:
    """For commands that also work before the service's first start."""
    return existing_store(config, checked) if has_state(config) else None


@contextmanager
def private_file(path: Path, make_room: Callable[[], None] = lambda: None) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the place of `path` once it is whole.

    Until then it has no name, so a killed process leaves nothing behind. `make_room` is called at the last moment.
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        descriptor, unnamed = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), True
    except OSError:  # NFS and some other file systems have no unnamed files.
        descriptor, unnamed = os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), False
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if unnamed:
                # Python follows the link only if it is given a descriptor, which an absolute path then ignores.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        make_room()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, pieces: Iterable[bytes]) -> None:
    with private_file(path) as file:
        file.writelines(pieces)


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """For whatever decides alerts into the state, or replaces it."""
    try:
        folder.mkdir(0o710, parents=True, exist_ok=True)
        lock = os.open(folder / _LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Set `state_dir` to a folder that this user can write.") from None
    try:
        hand_over(folder / _LOCK)
        # `is_running` holds the lock for an instant.
        if not any(_take(lock, fcntl.LOCK_EX, pause) for pause in (0, 0.05, 0.2)):
            raise InputError(f"{folder}: wazuh-triage is already running on this state. Stop it first.")
        _held.add(folder)
        try:
            yield
        finally:
            _held.remove(folder)
    finally:
        os.close(lock)


def _take(lock: int, kind: int, pause: float = 0) -> bool:
    time.sleep(pause)
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_running(folder: Path) -> bool:
    if not (folder / _LOCK).exists():
        return False
    with (folder / _LOCK).open("rb") as lock:
        return not _take(lock.fileno(), fcntl.LOCK_SH)


def operator() -> str:
    """Who runs this command, for the audit log."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def remove_plain_leftovers(state: Path) -> None:
    """Release 0.1 left a plain copy of the database in such a folder when its `backup` was killed."""
    for folder in state.glob(".backup-*"):
        shutil.rmtree(folder, ignore_errors=True)
