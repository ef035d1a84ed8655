"""Which alerts the indexer source reads, against an index in memory. test_opensearch.py has the real one."""

from collections import Counter
from itertools import islice
from math import inf

import pytest

from tests.support import T0, Clock
from wazuh_integration.sources.indexer import IndexerSource
from wazuh_integration.sources.opensearch import Document, IndexerError

MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400


class Index:
    def __init__(self):
        self.documents, self.listed, self.failing = [], 0, False

    def add(self, *times):
        added = [Document("i", str(len(self.documents) + n), int(time * 1000)) for n, time in enumerate(times)]
        self.documents = sorted(self.documents + added, key=lambda document: document.ms)
        return [document.id for document in added]

    def counts(self, since_ms, interval_ms, until_ms=inf):
        if self.failing:
            raise IndexerError("down")
        times = (each.ms for each in self.documents if since_ms <= each.ms < until_ms)
        return dict(Counter(ms - ms % interval_ms for ms in times))

    def latest(self):
        return self.documents[::-1][:1000]

    def pages(self, start_ms, end_ms):
        page = [document for document in self.documents if start_ms <= document.ms < end_ms]
        self.listed += len(page)
        yield page

    def fetch(self, documents):
        return [document.id for document in documents]


class Reader:
    """An index that has an alert every two minutes for three days, and a source on it."""

    def __init__(self, now=T0, position=""):
        self.index, self.clock, self.position = Index(), Clock(now), position
        self.index.add(*(T0 - 11 * MINUTE - n * 2 * MINUTE for n in range(2160)))
        self.missed = []
        self.restart()

    def restart(self):
        self.source = IndexerSource(self.index, 10, 600, self.position, self.clock, self.missed.append)

    def polls(self, count=1, pages=None):
        read = []
        for _ in range(count):
            for lines, position in islice(self.source.poll(), pages):
                read, self.position = read + lines, position
        return read


def test_a_first_start_reads_the_overlap_and_nothing_older():
    reader = Reader(T0 + 300)
    _, recent = reader.index.add(T0 - 400, T0 - 200)
    assert reader.polls(7) == [recent]


@pytest.mark.parametrize("late", [11 * MINUTE, 3 * HOUR, 31 * HOUR, 7 * DAY])
@pytest.mark.parametrize("restarted", [False, True])
def test_a_late_alert_is_found_without_reading_the_day_again(late, restarted):
    reader = Reader()
    reader.polls()
    for _ in range(30):
        reader.clock.now += HOUR
        assert reader.index.add(reader.clock.now - 5, reader.clock.now) == reader.polls()
    if restarted:
        reader.restart()
    reader.index.listed = 0
    assert reader.polls(12) == []
    assert reader.index.listed == 0
    (added,) = reader.index.add(reader.clock.now - late)
    assert added in reader.polls(6)
    assert reader.index.listed <= 6
    assert len(reader.position) < 15_000


@pytest.mark.parametrize("restarted", [False, True])
def test_people_are_told_once_of_alerts_that_come_more_than_a_week_late(restarted):
    reader = Reader()
    reader.polls()
    for _ in range(12):
        reader.clock.now += DAY
        reader.index.add(*(reader.clock.now - n * HOUR for n in range(20)))
        reader.restart()
        assert len(reader.polls()) == 20
    assert reader.missed == []
    reader.index.add(T0 + HOUR, T0 + 2 * HOUR, T0 - 30 * DAY)
    if restarted:
        reader.restart()
    assert reader.polls(60) == []
    reader.restart()
    reader.polls()
    assert reader.missed == [{T0 * 1000: 2, (T0 - 30 * DAY) * 1000: 1}]


def test_a_stop_between_two_pages_loses_nothing():
    reader = Reader()
    reader.polls()
    reader.clock.now += 40 * DAY
    added, read = reader.index.add(*(T0 + n * DAY for n in range(40))), []
    for _ in range(100):
        reader.restart()
        read += reader.polls(pages=3)
    assert sorted(set(read)) == added


def test_what_arrives_late_during_an_outage_is_read_before_the_position_moves_on():
    reader = Reader()
    reader.polls(2)
    reader.index.failing = True
    with pytest.raises(IndexerError):
        reader.polls()
    reader.clock.now += 5 * DAY
    added, reader.index.failing = reader.index.add(T0 - 5 * HOUR, *(T0 + n * HOUR for n in range(100))), False
    assert set(added) <= set(reader.polls())


def test_a_position_of_the_first_release_goes_on_where_it_was():
    reader = Reader(T0 + 3 * DAY, str(int(T0 * 1000)))
    assert reader.index.add(T0 - 60, T0 + DAY, T0 + 2 * DAY) == reader.polls(7)


@pytest.mark.parametrize("error", [YEAR, -YEAR])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_wrong_clock_neither_stalls_it_nor_makes_it_read_history(error, from_the_start):
    reader = Reader(T0 + error * from_the_start)
    history = {document.id for document in reader.index.documents}
    read = reader.polls()
    reader.clock.now = T0 + error
    # Wazuh runs on the same clock.
    reader.index.add(T0 + error)
    read += reader.polls(7)
    reader.clock.now = T0 + MINUTE
    reader.restart()
    assert reader.index.add(reader.clock.now) == reader.polls(7)
    assert not history & set(read)
