"""What analysts did, and the samples kept with their verdicts."""

from collections.abc import Iterable

import msgspec
from msgspec import structs

from triage.records import Action, Decision, Sample, Scope
from triage.store.database import Database
from triage.store.older_rows import in_todays_form
from wazuh_integration.alert import Alert

_FIELDS = ", ".join(Action.__struct_fields__)


class Actions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, action: Action) -> bool:
        """False if this click is already stored."""
        row = *structs.astuple(action)[:-1], msgspec.json.encode(action.scope).decode()
        return (
            self._db.write(
                f"INSERT OR IGNORE INTO actions ({_FIELDS}) VALUES ({', '.join('?' * len(row))})", *row
            ).rowcount
            > 0
        )

    def count(self) -> int:
        return int(self._db.value("SELECT max(id) FROM actions") or 0)

    def _select(self, where: str, *values: object) -> list[Action]:
        rows = self._db.run(f"SELECT {_FIELDS} FROM actions WHERE {where} ORDER BY id", *values).fetchall()
        return [structs.replace(Action(*row), scope=msgspec.json.decode(scope, type=Scope)) for *row, scope in rows]

    def about(self, incident: int | None, alert: int | None = None) -> list[Action]:
        return self._select("incident IS ? AND alert IS ?", incident, alert)

    def after(self, count: int = 0) -> list[Action]:
        return self._select("id > ?", count)

    def kinds_after(self, count: int) -> list[tuple[int | None, int | None, str]]:
        """The incident, alert and kind of each action, which is much quicker to read than all of it."""
        return self._db.run("SELECT incident, alert, kind FROM actions WHERE id > ? ORDER BY id", count).fetchall()

    def keep(self, samples: Iterable[Sample], incident: int | None) -> None:
        encode = msgspec.json.encode
        rows = [
            (s.decision.seq, incident, encode(s.decision).decode(), s.window, encode(s.context).decode())
            for s in samples
        ]
        self._db.write_many("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?, ?)", rows)

    def samples(self, incident: int | None, alert: int | None = None, with_context: bool = False) -> list[Sample]:
        where = "incident = ?" if incident is not None else "seq = ?"
        rows = self._db.run(
            f"SELECT decision, window, context FROM samples WHERE {where} ORDER BY seq", incident or alert
        )
        decode = msgspec.json.decode
        return [
            in_todays_form(
                Sample(
                    decode(decision, type=Decision), window, decode(context, type=list[Alert]) if with_context else []
                )
            )
            for decision, window, context in rows.fetchall()
        ]
