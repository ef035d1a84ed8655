"""What analysts did, and the samples kept with their verdicts."""

from collections.abc import Iterable

import msgspec
from msgspec import structs

from model.features import FIRST_FEATURES, POSITION, SECOND_FEATURES, WIDTH, from_second_format
from model.meaning import MEANING, meaning
from rules.coarse_habits import coarse_habit
from triage.records import Action, Decision, Sample, Scope
from triage.store.database import Database
from wazuh_integration.alert import Alert

_FIELDS = ", ".join(Action.__struct_fields__)

_FIRST_STEP = len(FIRST_FEATURES) + 1
_FIRST_PLACES = [*(POSITION[name] for name in FIRST_FEATURES), WIDTH]
_FIRST_STATIC = sum(name in MEANING for name in FIRST_FEATURES)


def _in_todays_form(sample: Sample) -> Sample:
    """An older sample has fewer features, and one of the first release no habit. What it lacks is zero."""
    decision, window = sample.decision, sample.window
    if len(decision.features) == len(SECOND_FEATURES) + 1:
        decision = structs.replace(decision, features=from_second_format(decision.features))
        return Sample(decision, from_second_format(window), sample.context)
    if len(decision.features) != _FIRST_STEP:
        return sample
    rules = [*(alert.rule for alert in sample.context), decision.alert.rule]
    meanings = {row[:_FIRST_STATIC]: row for _, row in map(meaning, rules)}

    def widened(step: bytes) -> bytes:
        wide = bytearray(meanings.get(step[:_FIRST_STATIC], b"").ljust(WIDTH + 1, b"\0"))
        for place, value in zip(_FIRST_PLACES, step, strict=True):
            wide[place] = value
        return bytes(wide)

    steps = (window[start : start + _FIRST_STEP] for start in range(0, len(window), _FIRST_STEP))
    decision = structs.replace(decision, features=widened(decision.features), habit=coarse_habit(decision.alert))
    return Sample(decision, b"".join(map(widened, steps)), sample.context)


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
            _in_todays_form(
                Sample(
                    decode(decision, type=Decision), window, decode(context, type=list[Alert]) if with_context else []
                )
            )
            for decision, window, context in rows.fetchall()
        ]
