"""How the running service tells other processes, such as `status`, what is wrong with it."""

import fcntl
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from triage.store.database import Database
from triage.store.marks import PROBLEMS
from triage.store.state import write_private

_FLAG, _UPGRADE = "write-failure.lock", "upgrading"


def cannot_write(folder: Path) -> str:
    return f"The service cannot write to {folder}. Free some space; alerts wait meanwhile."


class WriteFailureFlag:
    """A service that cannot write cannot store that fact either. It locks an empty file, which takes no space."""

    def __init__(self, folder: Path) -> None:
        self._file: int | None = None
        # On a disk that is too full even for an empty file, /health still tells.
        with suppress(OSError):
            self._file = os.open(folder / _FLAG, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)

    def set(self, failing: bool) -> None:
        if self._file is not None:
            fcntl.flock(self._file, fcntl.LOCK_EX if failing else fcntl.LOCK_UN)


def _is_flagged(folder: Path) -> bool:
    try:
        with (folder / _FLAG).open("rb") as flag:
            fcntl.flock(flag, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def note_upgrade(folder: Path, progress: str) -> None:
    """In a file, because the upgrade holds the database. An empty text ends it."""
    with suppress(OSError):
        if progress:
            write_private(folder / _UPGRADE, [progress.encode()])
        else:
            (folder / _UPGRADE).unlink()


def store_problems(database: Database, problems: Sequence[str]) -> None:
    PROBLEMS.write(database, json.dumps(problems))


def stored_problems(database: Database) -> list[str]:
    """They mean something only while the service runs."""
    folder = database.path.parent
    with suppress(FileNotFoundError):
        return [(folder / _UPGRADE).read_text()]
    problems: list[str] = json.loads(PROBLEMS.read(database))
    return list(dict.fromkeys([cannot_write(folder), *problems])) if _is_flagged(folder) else problems
