import gzip
import json
import os
import tracemalloc

import pytest

from tests.support import T0, WEB, cli
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from wazuh_integration.sources import json_documents
from wazuh_integration.sources.files import read_lines

LINES = [
    raised(body, WEB, T0 + n)
    for n, body in enumerate([alerts.antivirus_update(), alerts.web_error("10.0.0.1"), alerts.sudo("a", "/bin/sh")])
]
CLEAN = b"\n".join(LINES) + b"\n"
HITS = [{"_index": "i", "_id": str(n), "_source": json.loads(line)} for n, line in enumerate(LINES)]


def replayed(tmp_path, *files, **options):
    summary = cli("replay", *files, "--decisions", tmp_path / "decisions.out", **options)
    return [json.loads(line) for line in (tmp_path / "decisions.out").read_text().splitlines()], summary


@pytest.fixture
def clean(tmp_path):
    return replayed(tmp_path, "-", input=CLEAN)[0]


def test_the_decision_lines(clean):
    assert [list(decision) for decision in clean] == [
        ["id", "verdict", "reason", "findings", "score", "prior", "incident", "notified"]
    ] * 3
    assert [(each["id"], each["prior"]) for each in clean] == [(json.loads(line)["id"], 0.8) for line in LINES]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN, mtime=0),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n\r\n"),
        CLEAN.rstrip(),
        CLEAN.replace(b"/missing", b"/miss\xe9"),
        CLEAN + LINES[0][:50],
        CLEAN + LINES[1],
        b"[" + b",".join(LINES) + b"]",
        json.dumps([json.loads(line) for line in LINES], indent=2).encode(),
        b"\n".join(json.dumps(json.loads(line), indent=2).encode() for line in LINES),
        json.dumps({"took": 3, "hits": {"hits": HITS}}).encode(),
        b"\n".join(json.dumps({"took": 3, "hits": {"hits": page}}).encode() for page in (HITS[:2], HITS[2:])),
        b"\n".join(json.dumps(hit).encode() for hit in HITS),
        b"x" * (5 << 20) + b"\n" + CLEAN,
        CLEAN.replace(b"/missing", b"/" + b"m" * (1 << 20)),
    ],
    ids=lambda content: str(len(content)),
)
def test_forms_of_a_file_give_the_clean_result(tmp_path, clean, content):
    (tmp_path / "saved").write_bytes(content)
    assert replayed(tmp_path, tmp_path / "saved")[0] == clean


def test_a_folder_is_read_in_order_of_time_and_its_hard_link_once(tmp_path, clean):
    for name, line in zip(
        ("Mar/ossec-alerts-31.json.gz", "Apr/ossec-alerts-01.json", "Apr/ossec-alerts-01-001.json"), LINES, strict=True
    ):
        (path := tmp_path / "alerts/2026" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(line) if name.endswith("gz") else line)
    os.link(path, tmp_path / "alerts/alerts.json")
    decisions, summary = replayed(tmp_path, tmp_path / "alerts")
    assert decisions == clean
    assert "0 duplicates" in summary


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(CLEAN, mtime=0)[:-30], "cut off"),
        (CLEAN.decode().encode("utf-16"), "UTF-8"),
        (b"time,rule\n1,2\n", "No line was an alert"),
        (b"[\n" + LINES[0], "one alert a line"),
        (
            b'timestamp,"agent.name","rule.level"\n"Mar 2, 2026 @ 10:00:00.000",pc-1,3\n',
            "CSV export from the dashboard",
        ),
        (json.dumps({"hits": {"hits": HITS}, "timed_out": True}).encode(), "partial"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "saved").write_bytes(content)
    assert cause in cli("replay", tmp_path / "saved", fails=True)


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "saved").write_bytes(CLEAN)
    assert "overwritten" in cli("replay", tmp_path / "saved", "--decisions", tmp_path / "saved", fails=True)
    assert (tmp_path / "saved").read_bytes() == CLEAN


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"took": 1, "hits": {"hits": [', b"]}}")])
def test_a_large_document_is_read_in_little_memory(tmp_path, opening, closing):
    alert = LINES[1].replace(b"/missing", b"/" + b"m" * 8000)
    (tmp_path / "large.gz").write_bytes(gzip.compress(opening + b",".join([alert] * 3000) + closing, 1))
    tracemalloc.start()
    count = sum(1 for _ in read_lines([tmp_path / "large.gz"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000
    assert peak < 3000 * len(alert) / 3


@pytest.mark.parametrize("chunk", [1, 2, 7, 50])
def test_a_document_reads_the_same_wherever_its_chunks_end(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(json_documents, "_CHUNK", chunk)
    answer = {"took": 12345, "hits": {"max_score": 1.5e-7, "hits": HITS}, "pit_id": "x"}
    (tmp_path / "saved").write_text(json.dumps(answer, indent=1) + " [ ] ")
    assert [json.loads(line) for line in read_lines([tmp_path / "saved"])] == HITS
