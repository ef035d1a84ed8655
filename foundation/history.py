"""What has been learnt from earlier alerts, as small records by key."""

from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any, TypeVar

import msgspec

Record = TypeVar("Record", bound=msgspec.Struct)
Loader = Callable[[str, str], bytes | None]

HOUR = 3600.0
DAY = 24 * HOUR
# The limits of each table's cache. A record can take ten times its stored size in memory.
_CACHED_RECORDS, _CACHED_BYTES = 30_000, 2_000_000


class _Cache(dict[str, Record]):
    def __init__(self, name: str, kind: type[Record], load: Loader, complete: bool) -> None:
        self._name, self._kind, self._load = name, kind, load
        self._decode = msgspec.msgpack.Decoder(kind).decode
        # It holds every record that the store does, so a missing key need not be looked up.
        self._complete = complete
        # Of the records that were loaded or saved, each as often as it was.
        self.stored_bytes = self.stored_records = 0

    def __missing__(self, key: str) -> Record:
        if stored := None if self._complete else self._load(self._name, key):
            self.stored_bytes += len(stored)
            self.stored_records += 1
        record = self[key] = self._decode(stored) if stored else self._kind()
        return record

    def clear(self) -> None:
        super().clear()
        self._complete, self.stored_bytes, self.stored_records = False, 0, 0

    @property
    def size(self) -> float:
        """About the stored size of what is held."""
        return self.stored_bytes * min(len(self) / (self.stored_records or 1), 1)


class Table(dict[str, Record]):
    """`table[key]` gives a record that will be saved, and `table.read[key]` the same record without saving it.

    A key that was never seen gives a blank record. `table[key] = record` marks one that `read` gave as changed.
    """

    def __init__(self, name: str, kind: type[Record], load: Loader, blank: bool, most_bytes: int) -> None:
        self._name, self._most_bytes = name, most_bytes
        self.read = _Cache(name, kind, load, complete=blank)

    def __missing__(self, key: str) -> Record:
        record = self[key] = self.read[key]
        return record

    def save(self, key: str) -> None:
        """Mark a record that was changed after `read` gave it."""
        self[key] = self.read[key]

    def drain(self) -> Iterator[tuple[str, str, bytes]]:
        keys, records = list(self), list(map(msgspec.msgpack.Encoder().encode, self.values()))
        self.read.stored_bytes += sum(map(len, records))
        self.read.stored_records += len(records)
        self.clear()
        if len(self.read) > _CACHED_RECORDS or self.read.size > self._most_bytes:
            self.read.clear()
        return zip(repeat(self._name), keys, records)


class History:
    """Memory is only a cache of what the store holds, so neither its limit nor a restart changes a decision.

    The records are a stored format: add a field at the end and with a default, and never reorder.
    """

    def __init__(self, load: Loader = lambda table, key: None, blank: bool = False) -> None:
        """`blank` says that nothing is stored yet, which saves look-ups."""
        self._load, self._blank = load, blank
        self._tables: list[Table[Any]] = []

    def table(self, name: str, kind: type[Record], compact: bool = False) -> Table[Record]:
        """`compact` records take about as much memory as storage, so more of them are kept."""
        most_bytes = _CACHED_BYTES * (6 if compact else 1)
        self._tables.append(Table(name, kind, self._load, self._blank, most_bytes))
        return self._tables[-1]

    def drain(self) -> list[tuple[str, str, bytes]]:
        """The records to save, which the caller must store before the next look-up."""
        return list(chain.from_iterable(table.drain() for table in self._tables))
