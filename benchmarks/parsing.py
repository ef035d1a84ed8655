"""What parsing and masking cost for each alert, and what each of the parser's caches saves.

python -m benchmarks.parsing ALERTS.json.gz [MOST]

The baseline is the standard library's `json.loads` on the same lines, in the same run.
"""

import gc
import gzip
import json
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any
from unittest.mock import patch

from triage.privacy.disclosure import disclose
from wazuh_integration.parser import Parser, decode_fields
from wazuh_integration.roles import reader, spelling

_ROUNDS, _MASKED = 3, 500
_CACHES = {
    "parse": nullcontext(),
    "parse, without the cache of readings": patch.object(reader, "_READINGS_SIZE", 0),
    "parse, without the cache of spellings": patch.object(spelling, "_LONGEST_REMEMBERED", -1),
}


def _microseconds(make: Callable[[], Callable[[Any], object]], items: Sequence[Any]) -> float:
    """The best of a few rounds, each with a parser that has seen nothing."""
    best = float("inf")
    for _ in range(_ROUNDS):
        spelling.spellings.cache_clear()
        work, start = make(), time.process_time()
        for item in items:
            work(item)
        best = min(best, time.process_time() - start)
    return best / len(items) * 1e6


def main(path: str, most: str = "30000") -> None:
    with gzip.open(path) as file:
        lines = list(islice(file, int(most)))
    gc.disable()
    rows = {
        "json.loads": _microseconds(lambda: json.loads, lines),
        "decode": _microseconds(lambda: decode_fields, lines),
    }
    for name, switched_off in _CACHES.items():
        with switched_off:
            rows[name] = _microseconds(lambda: Parser().parse, lines)
    sample = list(map(Parser().parse, lines[:: len(lines) // _MASKED or 1]))
    rows["mask one that is shown"] = _microseconds(lambda: disclose, sample)
    print(f"CPU microseconds an alert, over {len(lines):,} alerts")
    for name, cost in rows.items():
        print(f"{name:40}{cost:8.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
