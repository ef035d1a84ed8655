"""Stores what has been learnt from earlier alerts: the records of `foundation.history`.

Each alert changes several records, each on another page of the file. Writing them in place would cost some 30 KB an
alert. So a batch only appends its changes to a log, in the same transaction as its decisions, and the log is
merged into the table now and then. By then most pages have changed many times, and are still written only once.
"""

from collections.abc import Iterable
from operator import itemgetter

import msgspec
from isal import isal_zlib

from triage.store.database import Database

Change = tuple[str, str, bytes]
# These bound the time to read the log at a start, and the memory that holds its records.
_MOST_BATCHES, _MOST_CHANGES, _MOST_RECORDS = 2000, 200_000, 40_000
# A larger batch is merged at once. Packing it for the log would hold it in memory several times over.
_MOST_BYTES = 4_000_000
_decode = msgspec.msgpack.Decoder(list[Change]).decode


def _apply(changes: list[Change], logged: dict[tuple[str, str], bytes]) -> None:
    logged.update(zip(map(itemgetter(0, 1), changes), map(itemgetter(2), changes), strict=True))


class StoredHistory:
    def __init__(self, database: Database) -> None:
        self._db = database
        # The newest form of each record in the log, and the numbers of batches and changes in it.
        self._logged: dict[tuple[str, str], bytes] | None = None
        self._batches = self._changes = 0
        database.after_rollback.append(self._forget)

    def load(self, kind: str, key: str) -> bytes | None:
        record: bytes | None = self._log().get((kind, key))
        return record or self._db.value("SELECT record FROM history WHERE kind = ? AND key = ?", kind, key)

    def is_blank(self) -> bool:
        return not (self._log() or self._db.value("SELECT 1 FROM history LIMIT 1"))

    def save(self, rows: Iterable[Change], now: float) -> None:
        if not (changes := list(rows)):
            return
        with self._db.transaction():
            if self._db.value("SELECT coalesce(max(id), 0) FROM history_log") != self._batches:
                self._forget()
            logged = self._log()
            _apply(changes, logged)
            self._changes += len(changes)
            is_full = self._batches >= _MOST_BATCHES or self._changes >= _MOST_CHANGES or len(logged) >= _MOST_RECORDS
            if is_full or sum(map(len, map(itemgetter(2), changes))) > _MOST_BYTES:
                self.merge(now)
            else:
                self._batches += 1
                packed = isal_zlib.compress(msgspec.msgpack.encode(changes), 1)
                self._db.write("INSERT INTO history_log VALUES (?, ?)", self._batches, packed)

    def merge(self, now: float) -> None:
        """Afterwards the table `history` holds every record."""
        with self._db.transaction():
            logged = self._log()
            self._db.write_many(
                f"""INSERT INTO history VALUES (?, ?, ?, {int(now):d})
                    ON CONFLICT (kind, key) DO UPDATE SET record = excluded.record, touched = excluded.touched""",
                ((*name, logged[name]) for name in sorted(logged)),
            )
            self._db.write("DELETE FROM history_log")
            self._logged, self._batches, self._changes = {}, 0, 0

    def _log(self) -> dict[tuple[str, str], bytes]:
        if (logged := self._logged) is None:
            batches = self._db.run("SELECT changes FROM history_log ORDER BY id").fetchall()
            logged, count = {}, 0
            for (packed,) in batches:
                _apply(changes := _decode(isal_zlib.decompress(packed)), logged)
                count += len(changes)
            self._logged, self._batches, self._changes = logged, len(batches), count
        return logged

    def _forget(self) -> None:
        self._logged = None
