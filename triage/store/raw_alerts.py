"""Whole alerts, as Wazuh wrote them. Those of one batch are stored as a chunk: a line each, compressed together."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from isal import isal_zlib

from triage.store.database import Database

# Releases up to 0.2.0 stored a long alert in part only, and marked it with this key.
CUT = "wazuh_triage_cut"
_LINE_BREAK = ord("\n")


def pack(lines: Sequence[bytes]) -> bytes:
    # A line break in JSON is only ever white space. `replace` is far slower than `in`, also where it finds nothing.
    bare = [line.replace(b"\n", b" ") if _LINE_BREAK in line else line for line in map(bytes.strip, lines)]
    return isal_zlib.compress(b"\n".join(bare), 1)


def unpack(body: bytes) -> list[bytes]:
    return isal_zlib.decompress(body).split(b"\n")


def remove(database: Database, seqs: Sequence[int]) -> int:
    """`seqs` are in order. Returns how many of them were held. An empty line keeps the place of each in its chunk."""
    removed, after = 0, seqs[0] - 1
    following = "SELECT first_seq, last_seq, received FROM raws WHERE last_seq > ? ORDER BY last_seq LIMIT 1"
    while (chunk := database.run(following, after).fetchone()) and chunk[0] <= seqs[-1]:
        first, after, received = chunk
        if going := seqs[bisect_left(seqs, first) : bisect_right(seqs, after)]:
            lines = unpack(database.value("SELECT body FROM raws WHERE last_seq = ?", after))
            if held := [seq for seq in going if lines[seq - first]]:
                removed += len(held)
                for seq in held:
                    lines[seq - first] = b""
                # Not an UPDATE: what was derived from the chunk goes with it, by a trigger.
                database.write("DELETE FROM raws WHERE last_seq = ?", after)
                if any(lines):
                    database.write("INSERT INTO raws VALUES (?, ?, ?, ?)", after, first, received, pack(lines))
    return removed
