"""The search index is extended only in spare time."""

import threading

from tests.support import T0, pc, trifle
from triage.console.search_index import keep_index
from triage.scenarios.alerts import raised


class Looks(threading.Event):
    """Before each look, so many alerts are decided. No time passes."""

    def __init__(self, bench, counts):
        super().__init__()
        self._bench, self._counts, self._fed = bench, list(counts), 0
        self.stretches = []

    def wait(self, timeout):
        self.stretches.append(self._bench.store.value("SELECT count(*) FROM raw_words"))
        if not self._counts:
            return True
        first, self._fed = self._fed, self._fed + self._counts.pop(0)
        self._bench.feed([raised(trifle(1), pc(1), T0 + n) for n in range(first, self._fed)])
        return False


def test_the_index_waits_out_a_flood_whose_batches_take_several_looks(bench):
    flood = [4096, 0, 0] * 2
    keep_index(bench.store, looks := Looks(bench, flood + [0] * 7))
    assert not any(looks.stretches[: len(flood) + 1])
    assert looks.stretches[-1] == 8


def test_the_index_keeps_up_with_a_trickle(bench):
    keep_index(bench.store, looks := Looks(bench, [300] * 4))
    assert looks.stretches == [0, 0, 0, 0, 1]
