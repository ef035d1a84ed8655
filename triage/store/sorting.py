"""Sorts more lines than should be held in memory."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing


def sorted_on_disk(rows: Iterable[tuple[Sequence[float], str]], key_length: int) -> Iterator[str]:
    """The texts in the order of their keys. SQLite's file for this has no name, so it cannot be left behind."""
    keys = ", ".join(f"key{n}" for n in range(key_length))
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute(f"CREATE TABLE lines ({keys}, text)")
        scratch.executemany(f"INSERT INTO lines VALUES ({'?, ' * key_length}?)", ((*key, text) for key, text in rows))
        yield from (text for (text,) in scratch.execute(f"SELECT text FROM lines ORDER BY {keys}"))
