"""What leads decide: rules drafted in Slack, each rule's hits, and what has become routine."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from rules.suppression import RuleText, SiteRule, compile_rule
from triage.privacy.disclosure import RedactedAlert
from triage.store.database import Database
from triage.store.marks import Mark

# The site's secret key for the hashes in drafted rules.
HASH_KEY = Mark("rule_hash_key", "")
_REVISION = Mark("tuning", 0)


def next_revision(database: Database) -> int:
    """Call this inside the transaction that makes the change."""
    _REVISION.write(database, revision := _REVISION.read(database) + 1)
    return revision


class Draft(NamedTuple):
    """`state` is proposed, approved, declined or revoked."""

    id: int
    state: str
    author: str
    changed: float
    rule: RuleText
    first_release: bool = False

    def compiled(self, hash_key: str) -> SiteRule:
        return compile_rule(self.rule, hash_key, self.first_release)


class Earned(NamedTuple):
    id: int
    # Empty for the whole estate.
    host: str
    earned: float
    rejected: bool
    shown: RedactedAlert

    def describe(self) -> str:
        shown = self.shown
        details = [*([f"account {shown.account}"] if shown.account else []), *map(" ".join, shown.details)]
        scope = f"on {shown.host} alone" if self.host else "across the estate"
        return ", ".join([shown.description.rstrip("."), *details, scope])


class Tuning:
    def __init__(self, database: Database) -> None:
        self._db = database

    def revision(self) -> int:
        """Rises with every change that the pipeline must take up."""
        return _REVISION.read(self._db)

    def propose(self, rule: RuleText, author: str, now: float) -> Draft:
        with self._db.transaction():
            number = (self._db.value("SELECT max(id) FROM drafts") or 0) + 1
            rule = msgspec.structs.replace(rule, id=f"slack-{number}")
            self._db.write(
                "INSERT INTO drafts (id, state, author, changed, rule) VALUES (?, 'proposed', ?, ?, ?)",
                number,
                author,
                now,
                msgspec.json.encode(rule).decode(),
            )
        return Draft(number, "proposed", author, now, rule)

    def drafts(self) -> list[Draft]:
        return self._drafts("1 ORDER BY id")

    def draft(self, number: int) -> Draft | None:
        return next(iter(self._drafts("id = ?", number)), None)

    def waiting_drafts(self) -> list[Draft]:
        return self._drafts("state = 'proposed' ORDER BY id")

    def drafts_changed_since(self, revision: int) -> list[Draft]:
        return self._drafts("revision > ? ORDER BY revision, id", revision)

    def _drafts(self, where: str, *values: object) -> list[Draft]:
        rows = self._db.run(f"SELECT {', '.join(Draft._fields)} FROM drafts WHERE {where}", *values).fetchall()
        return [
            Draft(number, state, author, changed, msgspec.json.decode(rule, type=RuleText), bool(first_release))
            for number, state, author, changed, rule, first_release in rows
        ]

    def move(self, number: int, old: str, new: str, now: float) -> bool:
        """False if the draft is not in the old state."""
        with self._db.transaction():
            sql = "UPDATE drafts SET state = ?, changed = ?, revision = ? WHERE id = ? AND state = ?"
            return self._db.write(sql, new, now, next_revision(self._db), number, old).rowcount > 0

    def count_hits(self, hits: Mapping[str, tuple[int, float]]) -> None:
        self._db.write_many(
            "INSERT INTO rule_hits VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET hits = hits + excluded.hits, "
            "last = excluded.last",
            [(name, *hit) for name, hit in hits.items()],
        )

    def hits(self) -> dict[str, tuple[int, float]]:
        return {name: (hits, last) for name, hits, last in self._db.run("SELECT * FROM rule_hits").fetchall()}

    def add_earned(self, earned: Iterable[tuple[str, str, RedactedAlert]], now: float) -> None:
        rows = [(dedup_key, host, now, msgspec.json.encode(shown).decode()) for dedup_key, host, shown in earned]
        self._db.write_many("INSERT OR IGNORE INTO routines (habit, host, earned, shown) VALUES (?, ?, ?, ?)", rows)

    def routine_number(self, key: str, host: str) -> int | None:
        """The number that `routine reject` takes."""
        number: int | None = self._db.value("SELECT id FROM routines WHERE habit = ? AND host = ?", key, host)
        return number

    def earned(self, since: float = 0) -> list[Earned]:
        """Those of one host first: an intruder's own dedup key would be among them."""
        sql = "SELECT id, host, earned, rejected, shown FROM routines WHERE earned >= ? ORDER BY host = '', id"
        return [
            Earned._make((*row, msgspec.json.decode(shown, type=RedactedAlert)))
            for *row, shown in self._db.run(sql, since).fetchall()
        ]

    def set_rejected(self, number: int, rejected: bool) -> bool:
        with self._db.transaction():
            next_revision(self._db)
            return self._db.write("UPDATE routines SET rejected = ? WHERE id = ?", rejected, number).rowcount > 0

    def rejected(self) -> set[tuple[str, str]]:
        return set(self._db.run("SELECT habit, host FROM routines WHERE rejected").fetchall())
