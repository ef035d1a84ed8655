"""Narrows the stored alerts and incidents down to those that may match what an analyst typed.

These are only candidates. They are found in text that may be withheld, so the caller must check each against what
may be shown of it.
"""

import re
from collections.abc import Iterator, Sequence

from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.raw_words import RawWords, fragments_of

# Whole alerts are compressed, so only this many are read. The index of their words tells which.
RAW_ALERTS = 50_000
_MOST_ROWS = 5000
_RULE = "rule IN (SELECT id FROM records WHERE key = '' AND instr(lower(body), ?{n}))"
_EXACT = f"""(id = ?{{n}} COLLATE NOCASE OR source = ?{{n}} OR destination = ?{{n}} OR account = ?{{n}} COLLATE NOCASE
    OR {_RULE} OR host IN (SELECT id FROM records WHERE key != '' AND instr(lower(body), '"' || ?{{n}} || '"')))"""
_PARTIAL = f"""(id = ?{{n}} COLLATE NOCASE OR source = ?{{n}} OR destination = ?{{n}} OR instr(lower(account), ?{{n}})
    OR {_RULE} OR host IN (SELECT id FROM records WHERE key != '' AND instr(lower(body), ?{{n}})))"""


def _fragments(words: Sequence[str]) -> list[str]:
    """The parts of the words that JSON writes as they are, and that SQLite can put in lower case."""
    return re.findall(r"[a-z0-9._@:$-]+", " ".join(words))[:16]


def alerts_by_columns(store: Store, words: Sequence[str], suppressed_only: bool, exact: bool) -> list[int]:
    """The newest alert of each rule, host and account where every word is an id, address, account, rule or host."""
    clauses = [(_EXACT if exact else _PARTIAL).format(n=n + 1) for n in range(len(words))]
    where = " AND ".join([*clauses, "NOT forwarded" if suppressed_only else "1"])
    sql = f"""SELECT max(seq) FROM (SELECT * FROM alerts WHERE {where} ORDER BY seq DESC LIMIT {_MOST_ROWS})
              GROUP BY rule, host, account, forwarded ORDER BY 1 DESC"""
    return [seq for (seq,) in store.run(sql, *words).fetchall()]


def alerts_by_text(store: Store, words: Sequence[str]) -> Iterator[int]:
    """The whole alerts that have the words anywhere in them, the newest first."""
    fragments, raw, unpacked = fragments_of(words), RawWords(store), 0
    for first_seq, last_seq, may_match in raw.stretches(fragments, raw.first_raw_seq(), LAST_SEQ.read(store)):
        for seq, line in raw.lines(first_seq, last_seq) if may_match else ():
            if (unpacked := unpacked + 1) > RAW_ALERTS:
                return
            if line and all(map(line.lower().__contains__, fragments)):
                yield seq


def incidents_by_text(store: Store, words: Sequence[str], most: int) -> list[int]:
    fragments = _fragments(words)
    where = " AND ".join(["instr(lower(body), ?)"] * len(fragments)) or "1"
    rows = store.run(f"SELECT id FROM incidents WHERE {where} ORDER BY id DESC LIMIT ?", *fragments, most)
    return [number for (number,) in rows.fetchall()]
