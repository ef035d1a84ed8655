"""A private copy of the service's state, on which alerts can be tried out without changing the original."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path
from tempfile import mkdtemp

from foundation.errors import InputError
from triage.store import FILE, TOTALS, Store, integrity
from triage.store.database import check_format
from triage.store.history import StoredHistory
from triage.store.upgrade import STAGE, awaits_upgrade

# Tables that are large, and that no decision depends on. The copy gets only those of their rows that fit the
# condition. Every other table is copied whole.
_FEW_ROWS = {
    # The latest alerts, and the last one of each host. None at all unless :recent is above zero.
    "alerts": """:recent > 0 AND seq IN (
        SELECT seq FROM original.alerts WHERE seq > (SELECT max(seq) FROM original.alerts) - :recent
        UNION SELECT (SELECT max(seq) FROM original.alerts WHERE host = records.id) FROM original.records)""",
    # A rule is blocked while it covers a confirmed threat, and a rule may name any field of the raw alert.
    "raws": """last_seq IN (
        SELECT (SELECT min(last_seq) FROM original.raws WHERE last_seq >= samples.seq) FROM original.samples
        WHERE incident IS NULL OR incident IN (SELECT incident FROM original.actions WHERE kind = 'threat'))""",
    # Those that still wait would open an incident in the copy.
    "missed_threats": "incident IS NOT NULL",
    "marks": f"name NOT IN {TOTALS}",
}
# The upgrade of a state of the first release learns from all their rows, so they are cut down only after it.
_UPGRADED_FROM = ("alerts", "raws")
_NO_ROWS = (
    "audit",
    "card_details",
    "cards",
    "changes",
    "draws",
    "first_seen",
    "first_seen_alerts",
    "outbox",
    "raw_words",
    "rejected",
    "sign_ins",
    "webhook_events",
    "webhook_states",
)


@contextmanager
def private_copy(
    state: Path, recent_alerts: int = 0, upgrade: Callable[[Store], None] | None = None
) -> Iterator[Store]:
    """The baseline, rules, incidents, verdicts and models of the state in that folder, whether or not the service runs.

    The copy can be used only by the thread that made it. Its file is removed as soon as it is open, so that
    nothing is left behind even if the process is killed.
    """
    original = state / FILE
    try:
        if not integrity.has_existed(original):
            raise InputError(
                f"{state}: holds no state yet. Check `state_dir`, or run `wazuh-triage warm-up` or `serve` first."
            )
        integrity.check_present(original)
    except OSError as error:
        raise InputError(f"{state}: {error.strerror}. Run this with sudo.") from None
    folder = Path(mkdtemp(prefix="wazuh-triage-"))
    try:
        while not _copy(original.resolve(), folder / FILE, recent_alerts):
            (folder / FILE).unlink()
        store = Store(folder, durable=False)
        store.run("PRAGMA journal_mode = MEMORY")
    finally:
        shutil.rmtree(folder)
    with closing(store):
        if upgrade:
            was_whole = STAGE.read(store)
            upgrade(store)
            for name in _UPGRADED_FROM if was_whole else ():
                condition = _FEW_ROWS[name].replace("original.", "").replace(":recent", f"{recent_alerts:d}")
                store.write(f"DELETE FROM {name} WHERE ({condition}) IS NOT 1")
        # Otherwise the log of recent changes would be read again after each rollback.
        StoredHistory(store).merge(time.time())
        yield store


def forget_incidents(copy: Store, since: float = -inf) -> None:
    """Removes the incidents that began at that time or later, so that their alerts can open cards again."""
    copy.write("DELETE FROM incidents WHERE first >= ?", since)


def _copy(original: Path, target: Path, recent_alerts: int) -> bool:
    """False if the service started meanwhile, in which case the copy may be torn."""
    # Even a reader creates SQLite's two side files, and writes to one of them, unless it is told otherwise.
    in_use, has_index = (original.with_name(f"{original.name}-{side}").exists() for side in ("wal", "shm"))
    access = f"mode=ro&readonly_shm={has_index:d}" if in_use else "immutable=1"
    changed = original.stat().st_mtime_ns
    with closing(sqlite3.connect(target.as_uri(), uri=True, timeout=60, isolation_level=None)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")
        try:
            copy.execute("ATTACH ? AS original", (f"{original.as_uri()}?{access}",))
            check_format(copy.execute("PRAGMA original.user_version").fetchone()[0], original)
            _copy_tables(copy, recent_alerts)
        except sqlite3.DatabaseError as error:
            if not in_use and original.stat().st_mtime_ns != changed:
                return False
            if integrity.is_damage(error):
                raise integrity.DamagedState(original, str(error)) from None
            raise InputError(
                f"{original}: cannot be copied: {error}. Run this with sudo, and check the free space in "
                f"{target.parent.parent}."
            ) from None
    return in_use or original.stat().st_mtime_ns == changed


def _copy_tables(copy: sqlite3.Connection, recent_alerts: int) -> None:
    """In one transaction, so that the copy shows one moment. It keeps the original's format until it is opened."""
    copy.execute("BEGIN")
    schema = copy.execute("SELECT type, name, sql FROM original.sqlite_master WHERE sql IS NOT NULL").fetchall()
    whole = _UPGRADED_FROM if awaits_upgrade(copy, "original") else ()
    for kind, name, sql in schema:
        if kind == "table" and not name.startswith("sqlite_"):
            copy.execute(sql)
            if name not in _NO_ROWS:
                where = f" WHERE {_FEW_ROWS[name]}" if name in _FEW_ROWS and name not in whole else ""
                rows = f'SELECT * FROM original."{name}"{where}'
                copy.execute(f'INSERT INTO main."{name}" {rows}', {"recent": recent_alerts})
    for kind, _, sql in schema:
        if kind != "table":
            copy.execute(sql)
    (version,) = copy.execute("PRAGMA original.user_version").fetchone()
    copy.execute(f"PRAGMA main.user_version = {version:d}")
    copy.execute("COMMIT")
