"""The audit log. Each entry's hash covers the hash before it."""

from collections.abc import Iterator
from datetime import datetime, timezone
from hashlib import sha256
from typing import Any

import msgspec

from triage.store.database import Database

START = "0" * 64


class AuditEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seq: int
    time: str
    who: str
    what: str
    detail: dict[str, Any]
    hash: str = ""

    def chained_to(self, previous: str) -> str:
        content = msgspec.json.encode([previous, self.seq, self.time, self.who, self.what, self.detail], order="sorted")
        return sha256(content).hexdigest()


class Audit:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, who: str, what: str, now: float, /, **detail: Any) -> None:
        time = datetime.fromtimestamp(now, timezone.utc).isoformat(timespec="milliseconds")
        body = msgspec.json.encode(detail).decode()
        with self._db.transaction():
            seq, previous = self._db.run("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1").fetchone() or (
                0,
                START,
            )
            entry = AuditEntry(seq + 1, time, who, what, msgspec.json.decode(body))
            self._db.write(
                "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)",
                entry.seq,
                time,
                who,
                what,
                body,
                entry.chained_to(previous),
            )

    def entries(self, since: float = 0) -> Iterator[AuditEntry]:
        start = datetime.fromtimestamp(since, timezone.utc).isoformat(timespec="milliseconds")
        for seq, time, who, what, detail, digest in self._db.run(
            "SELECT * FROM audit WHERE time >= ? ORDER BY seq", start
        ):
            yield AuditEntry(seq, time, who, what, msgspec.json.decode(detail), digest)
