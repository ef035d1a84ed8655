import pytest

from foundation.history import DAY
from tests.support import T0, pc, trifle
from tests.triage.console.consoles import started
from triage.scenarios.alerts import raised
from triage.store import raw_words
from triage.store.raw_words import RawWords
from triage.store.unmasked_search import Query, UnmaskedSearch, host_records

COMMANDS = {5: 'copy "C:\\Charts\\M\u00fcller.pdf" &gt; out', 33: "ping 203.0.113.77", 58: "ping 203.0.113.7"}
FOUND = {
    ("c:\\charts\\M\u00dcLLER",): [5],
    ('.pdf" > out',): [5],
    ("\u00fc",): [5],
    ("203.0.113.7",): [58, 33],
    ("113.77", "PIN"): [33],
    ("out ping",): [],
    ("commandline",): [],
}


@pytest.fixture
def store(bench, monkeypatch):
    """Sixty alerts in runs of seven, of which the first 30 arrived ten days before the others."""
    monkeypatch.setattr(raw_words, "ALERTS_A_STRETCH", 8)
    bodies = [started(COMMANDS[n], level=3) if n in COMMANDS else trifle(1, dstuser=f"u{n % 3}") for n in range(1, 61)]
    lines = [raised(body, pc(n % 2), T0 + n) for n, body in enumerate(bodies, 1)]
    bench.feed(lines[:30], size=7)
    bench.clock.now += 10 * DAY
    bench.feed(lines[30:], size=7)
    return bench.store


def found(store, **query):
    return UnmaskedSearch(store, Query(**query)).newest(100).numbers


def test_the_same_is_found_however_much_of_the_index_there_is(store):
    stretches = 0
    for _ in RawWords(store).collect():
        stretches += 1
        assert {words: found(store, words=words) for words in FOUND} == FOUND
    assert stretches == 7
    assert not list(RawWords(store).collect())


def test_the_index_spares_the_reading_of_stretches_without_a_match(store, monkeypatch):
    list(RawWords(store).collect())
    read, real = [], store.alerts.raw_run
    monkeypatch.setattr(store.alerts, "raw_run", lambda last: read.append(last) or real(last))
    assert found(store, words=("charts",)) == [5]
    assert set(read) == {7, 14, 58, 60}


def test_a_search_that_is_cut_short_goes_on_where_it_stopped(store):
    for most, seconds in ((7, 9), (100, 0)):
        numbers, last_seq, pages = [], None, 0
        while last_seq or not pages:
            matches, last_seq = UnmaskedSearch(store, Query(words=("job",), last_seq=last_seq)).newest(most, seconds)
            numbers, pages = numbers + matches, pages + 1
        assert numbers == [n for n in range(60, 0, -1) if n not in COMMANDS] and pages > 5


def test_filters_narrow_one_another(store):
    query = {"account": "U1", "hosts": host_records(store, name="PC-0"), "start": T0 + 10, "end": T0 + 40}
    assert found(store, **query) == found(store, **query, words=("job",)) == [34, 28, 22, 16, 10]


def test_no_word_outlives_its_whole_alert_and_what_is_kept_can_still_be_searched(store):
    list(RawWords(store).collect())
    assert b"charts" in store.value("SELECT words FROM raw_words ORDER BY first_seq")
    store.retention.prune(T0 + 10 * DAY, raw_days=7, alert_days=90, most_bytes=1e9)
    assert store.value("SELECT min(first_seq) FROM raw_words") == 33
    list(RawWords(store).collect())
    assert store.value("SELECT min(first_seq) FROM raw_words") == 31
    assert found(store, words=("charts",)) == []
    assert found(store, words=("cmd.exe", "anna")) == [58, 33, 5]
    assert found(store, words=(store.alerts.get(5).alert.id, "PC-1", "process")) == [5]


def test_the_words_of_alerts_that_go_while_they_are_read_are_not_stored(store, monkeypatch):
    real = store.alerts.raw_run
    monkeypatch.setattr(store.alerts, "raw_run", lambda last: (real(last), store.write("DELETE FROM raws"))[0])
    next(RawWords(store).collect())
    assert not store.value("SELECT count(*) FROM raw_words")
