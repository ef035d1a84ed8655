"""The SQLite file: connections, migrations, transactions and single values."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from foundation.errors import InputError
from triage.store import integrity

# By the number in its name, which is the format that the script leads to.
MIGRATIONS = {int(script.stem): script for script in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}
FORMAT = max(MIGRATIONS)


def check_format(version: int, name: Path) -> None:
    if version > FORMAT:
        raise InputError(f"{name}: has format {version}, but this release reads up to {FORMAT}. Upgrade wazuh-triage.")


def read_only(path: Path) -> sqlite3.Connection:
    """A connection that leaves the folder as it found it.

    The last writer to close copies the write-ahead log into the file, and a mere reader leaves an empty log behind.
    """
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA query_only = ON")
    return connection


def format_of(path: Path) -> int:
    with closing(read_only(path)) as connection:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


class OlderState(InputError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"{folder}: is as an older release left it, so this command cannot write to it. "
            "Restart the service, which upgrades it, and try again."
        )


class Database:
    """Each thread has its own connection, so a long read never holds up scoring."""

    def __init__(self, path: Path, durable: bool = True, migrate: bool = True) -> None:
        """Without `migrate`, a file of an older format can only be read, since an older service may be using it."""
        self.path, self._durable = path, durable
        self._local = threading.local()
        # An older file has one connection for all threads.
        self._only_connection: sqlite3.Connection | None = None
        self.is_older = False
        # SQLite's own wait is a poll, in which a busy writer would starve the others.
        self._writer = threading.RLock()
        # What keeps stored rows in memory adds a function here that forgets them.
        self.after_rollback: list[Callable[[], None]] = []
        with self._naming_the_fault():
            integrity.create_if_new(path)
            self._inode = path.stat().st_ino
            if not migrate and 0 < format_of(path) < FORMAT:
                self._only_connection, self.is_older = read_only(path), True
            else:
                self._migrate()
                integrity.note_created(path)

    @contextmanager
    def _naming_the_fault(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            if integrity.is_damage(error):
                raise integrity.DamagedState(self.path, str(error)) from None
            raise InputError(f"{self.path}: {error}. Run as the service's user, and check the free space.") from None

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = self._only_connection or getattr(self._local, "connection", None)
        if connection is None:
            self._check_present()
            connection = self._local.connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            # The spool is emptied right after a commit, so the commit must survive a power cut.
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
            connection.execute("PRAGMA cache_size = -16000")
            connection.execute("PRAGMA journal_size_limit = 67108864")
            # A page that changes many times between two checkpoints is copied into the file only once.
            connection.execute("PRAGMA wal_autocheckpoint = 12000")
            connection.execute("PRAGMA secure_delete = FAST")
        return connection

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        check_format(version, self.path)
        if version == 0:
            self.run("PRAGMA journal_mode = WAL")
        if version == FORMAT:
            return
        # All in one, so that a kill leaves the file as the older release can use it.
        with self.transaction():
            # Another process may have got here first.
            version = self.value("PRAGMA user_version")
            for script in (script for number, script in MIGRATIONS.items() if number > version):
                for statement in _statements(script.read_text()):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {FORMAT}")

    def read_a_migrated_copy(self) -> None:
        """Lets today's queries read an older file. SQLite keeps the copy in a temporary file that has no name."""
        with self._naming_the_fault(), closing(self.connection) as original:
            self._only_connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            original.backup(self._only_connection)
            self._migrate()

    @contextmanager
    def converting_the_copy(self) -> Iterator[None]:
        """Allows writes, after `read_a_migrated_copy`. They never reach the file."""
        self.is_older = False
        try:
            yield
        finally:
            self.is_older = True

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """One inside another is part of the outer one. Without `keep`, it is rolled back at its end."""
        with self._writer:
            connection = self.connection
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE")
            committed = False
            try:
                yield
                if keep:
                    self._check_present()
                    connection.execute("COMMIT")
                    committed = True
            finally:
                if not committed:
                    for forget in self.after_rollback:
                        forget()
                    if connection.in_transaction:
                        connection.execute("ROLLBACK")

    def _check_present(self) -> None:
        """SQLite would go on committing to a file that has been removed, and the spool would be emptied into it."""
        if self._durable:
            integrity.check_present(self.path, self._inode)

    def check(self) -> None:
        """Reads every page, and raises DamagedState if one is damaged."""
        self._check_present()
        # A connection of its own has no cache that could hide what is on the disk.
        with closing(read_only(self.path)) as connection:
            if fault := integrity.first_fault(connection):
                raise integrity.DamagedState(self.path, fault)

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def write(self, sql: str, *values: Any) -> sqlite3.Cursor:
        with self._writing():
            return self.connection.execute(sql, values)

    def write_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._writing():
            self.connection.executemany(sql, rows)

    def _writing(self) -> AbstractContextManager[None]:
        if self.is_older:
            raise OlderState(self.path.parent)
        return self.transaction()

    def value(self, sql: str, *values: Any) -> Any:
        row = self.connection.execute(sql, values).fetchone()
        return row and row[0]

    def add_to_marks(self, amounts: dict[str, int]) -> None:
        sql = "INSERT INTO marks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = value + excluded.value"
        self.write_many(sql, [item for item in amounts.items() if item[1]])

    def close(self) -> None:
        self.connection.close()
        self._local.connection = None
