import os
import signal

import pytest

from tests.support import T0, WEB, novel, separate_incidents, until
from triage.scenarios.alerts import raised
from triage.service.crashes import GuardedRunner

# Python runs this in each of the service's processes. It makes the pipeline fail as a fault in a library would.
SITECUSTOMIZE = """
import os, signal
from triage.engine.pipeline import Pipeline

usual = Pipeline.process

def process(self, lines, *rest):
    if any(b"crashes" in line for line in lines):
        os.kill(os.getpid(), signal.SIGKILL)
    if any(b"eats memory" in line for line in lines):
        bytearray(1_500_000_000)
    return usual(self, lines, *rest)

Pipeline.process = process
"""


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def test_an_alert_that_kills_the_service_is_set_aside_after_one_restart(faulty, service, slack):
    running = service()
    running.hook(
        *separate_incidents(2), raised(novel(9) | {"full_log": "crashes"}, WEB, T0), *separate_incidents(2, first=2)
    )
    assert running.start(wait=False).process.wait(120) == -signal.SIGKILL
    running.start()
    until(lambda: running.decided() == 4, 120)
    until(lambda: "wazuh-triage rejected" in slack.everything)
    ((_, cause, line),) = running.store.alerts.rejected(9)
    assert "killed the process" in cause
    assert b"crashes" in line


def after_a_kill_during(bench, lines, monkeypatch):
    """A runner that finds the state as a kill in the middle of that batch leaves it."""
    note, left = bench.config.state / "deciding", []
    with monkeypatch.context() as patch:
        patch.setattr(bench.pipeline, "process", lambda *_: left.append(note.read_bytes()))
        GuardedRunner(lambda: bench.pipeline, bench.config).process(lines)
    note.write_bytes(*left)
    return GuardedRunner(lambda: bench.pipeline, bench.config)


def test_an_alert_that_was_only_in_hand_at_a_kill_is_decided_once(bench, monkeypatch, caplog):
    caplog.set_level("INFO", "triage")
    lines = separate_incidents(1)
    runner = after_a_kill_during(bench, lines, monkeypatch)
    runner.process(lines)
    assert "tried in another process" in caplog.text
    assert bench.store.totals().items() >= {"forwarded": 1, "rejected": 0, "duplicates": 0}.items()

    caplog.clear()
    GuardedRunner(lambda: bench.pipeline, bench.config).process(lines)
    assert not caplog.text


def test_an_alert_that_eats_memory_is_found_before_the_machine_runs_out(faulty, bench, monkeypatch):
    lines = [*separate_incidents(1), raised(novel(9) | {"full_log": "eats memory"}, WEB, T0)]
    after_a_kill_during(bench, lines, monkeypatch).process(lines)
    assert bench.store.totals().items() >= {"forwarded": 1, "rejected": 1}.items()
