"""A copy of the database in a file without a name, so that a killed process leaves no plain copy behind."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from foundation.errors import InputError
from triage.store.database import Database, check_format
from triage.store.integrity import first_fault


def folder_for_large_files() -> Path | None:
    """/tmp is often held in memory. None leaves the choice to TMPDIR."""
    return Path("/var/tmp") if "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK) else None


@contextmanager
def _unnamed(folder: Path | None, options: str) -> Iterator[tuple[IO[bytes], sqlite3.Connection]]:
    """SQLite opens a file only by its name, which is removed while the file is still empty."""
    with NamedTemporaryFile(dir=folder, prefix=".snapshot-", delete=False) as file:
        path = Path(file.name).absolute()
        try:
            connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
        finally:
            path.unlink()
        with closing(connection):
            yield file, connection


@contextmanager
def snapshot(database: Database) -> Iterator[IO[bytes]]:
    """Consistent also while the service writes."""
    with _unnamed(database.path.parent, "mode=rw") as (file, copy):
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")
        database.connection.backup(copy)
        yield file


def check_saved(content: IO[bytes], backup: Path) -> None:
    """Raises InputError unless this release can use the database that was saved in the backup."""
    with _unnamed(folder_for_large_files(), "mode=ro") as (file, saved):
        shutil.copyfileobj(content, file)
        empty = not file.tell()
        # These two bytes of the header ask for a write-ahead log, which a file without a name cannot have.
        file.seek(18)
        file.write(b"\1\1")
        file.flush()
        if fault := "it is empty" if empty else first_fault(saved):
            raise InputError(f"{backup}: the database in it is damaged ({fault}). Use an earlier backup.")
        check_format(saved.execute("PRAGMA user_version").fetchone()[0], backup)
