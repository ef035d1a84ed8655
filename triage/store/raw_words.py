"""The distinct words of each stretch of whole alerts, so that a search unpacks only the stretches that may match.

They are collected while the service has time to spare. A search reads a stretch that has no words yet in full.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from triage.store import Store
from triage.store.marks import LAST_SEQ

ALERTS_A_STRETCH = 1024
_WORD = re.compile(rb"[a-z0-9._]+")
_TO_WORDS = bytes(byte if _WORD.match(bytes([byte])) else ord(" ") for byte in bytes(range(256)).lower())


class Stretch(NamedTuple):
    first_seq: int
    last_seq: int
    may_match: bool = True


def fragments_of(words: Sequence[str]) -> list[bytes]:
    """The parts of the words that JSON writes as they are, in lower case. The longest is first."""
    return sorted(set(" ".join(words).encode(errors="replace").translate(_TO_WORDS).split()), key=len, reverse=True)


def slices(first_seq: int, last_seq: int, size: int) -> Iterator[Stretch]:
    """The newest first."""
    return (Stretch(max(last - size + 1, first_seq), last) for last in range(last_seq, first_seq - 1, -size))


class RawWords:
    def __init__(self, store: Store) -> None:
        self._store = store

    def first_raw_seq(self) -> int:
        """The number of the oldest alert that is held whole, or that of the next alert if none is."""
        oldest = self._store.value("SELECT first_seq FROM raws ORDER BY last_seq LIMIT 1")
        return int(oldest or LAST_SEQ.read(self._store) + 1)

    def stretches(self, fragments: Sequence[bytes], first_seq: int, last_seq: int) -> Iterator[Stretch]:
        """They cover all alerts between those two, the newest first."""
        latest = "SELECT * FROM raw_words WHERE first_seq <= ? ORDER BY first_seq DESC LIMIT 1"
        while last_seq >= first_seq and (row := self._store.run(latest, last_seq).fetchone()):
            start, end, words = row
            if end < first_seq:
                break
            yield from slices(end + 1, last_seq, ALERTS_A_STRETCH)
            yield Stretch(max(start, first_seq), min(end, last_seq), all(fragment in words for fragment in fragments))
            last_seq = start - 1
        yield from slices(first_seq, last_seq, ALERTS_A_STRETCH)

    def lines(self, first_seq: int, last_seq: int) -> Iterator[tuple[int, bytes]]:
        """The whole alerts between those two with their numbers, the newest first."""
        for start, end, _ in reversed(self._runs(first_seq, last_seq)):
            numbered = list(enumerate(self._store.alerts.raw_run(end), start))
            yield from reversed(numbered[max(first_seq - start, 0) : last_seq - start + 1])

    def _runs(self, first_seq: int, last_seq: int) -> list[tuple[int, int, int]]:
        sql = """SELECT first_seq, last_seq, length(body) FROM raws WHERE first_seq <= ?2 AND last_seq BETWEEN ?1
                 AND coalesce((SELECT min(last_seq) FROM raws WHERE last_seq >= ?2), ?2) ORDER BY last_seq"""
        return self._store.run(sql, first_seq, last_seq).fetchall()

    def collect(self) -> Iterator[None]:
        """Adds what is missing, the newest first. It yields after each stretch, so that the caller can pause."""
        known = self._store.run("SELECT first_seq, last_seq FROM raw_words ORDER BY first_seq DESC").fetchall()
        oldest, newest = self.first_raw_seq(), LAST_SEQ.read(self._store)
        if known and known[-1][1] < oldest:
            # A stretch whose alerts were all gone already has no words, and no alert to go with.
            self._store.write("DELETE FROM raw_words WHERE last_seq < ?", oldest)
            known = [(start, end) for start, end in known if end >= oldest]
        # The latest alerts wait until they fill a stretch.
        last_seq = newest - (newest - (known[0][1] if known else oldest - 1)) % ALERTS_A_STRETCH
        for start, end in [*known, (oldest, oldest - 1)]:
            for stretch in slices(end + 1, last_seq, ALERTS_A_STRETCH):
                self._add(stretch.first_seq, stretch.last_seq)
                yield
            last_seq = start - 1

    def _add(self, first_seq: int, last_seq: int) -> None:
        runs, words = self._runs(first_seq, last_seq), set[bytes]()
        for _, line in self.lines(first_seq, last_seq):
            words.update(line.translate(_TO_WORDS).split())
        with self._store.transaction():
            # The words of an alert that was removed meanwhile must not outlive it.
            if self._runs(first_seq, last_seq) == runs:
                self._store.write(
                    "INSERT OR IGNORE INTO raw_words VALUES (?, ?, ?)", first_seq, last_seq, b" ".join(words)
                )
