import os

import pytest

from foundation.errors import InputError
from tests.support import cli, separate_incidents
from triage.engine.runner import Runner
from triage.store import Store
from triage.store.integrity import DamagedState

PASSPHRASE = {"WAZUH_TRIAGE_PASSPHRASE": "correct horse battery"}


def damage_page(store, name):
    """Overwrites the first page of that table or index, and closes the store."""
    page, size = store.value("SELECT rootpage FROM sqlite_master WHERE name = ?", name), store.value("PRAGMA page_size")
    store.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    store.close()
    with store.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


DAMAGE = {
    "a page": lambda store: damage_page(store, "alerts_by_id"),
    "the header": lambda store: store.close() or store.path.write_bytes(b"x" * 100 + store.path.read_bytes()[100:]),
    "cut in half": lambda store: store.close() or os.truncate(store.path, store.path.stat().st_size // 2),
    "cut to nothing": lambda store: store.close() or os.truncate(store.path, 0),
    "removed": lambda store: store.close() or store.path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_every_command_detects_damage_and_names_the_way_back(bench, tmp_path, damage):
    bench.feed(separate_incidents(3))
    DAMAGE[damage](bench.store)
    (good := tmp_path / "backup").write_text("the last good one")
    for command in (["status"], ["doctor"], ["why", "1.2"], ["rules", "list"], ["digest"], ["backup", "--out", good]):
        said = cli(*command, "--config", bench.config_file, env=PASSPHRASE, fails=True)
        assert said.count("wazuh-triage restore BACKUP --force") == 1, command
    assert good.read_text() == "the last good one"


def test_damage_in_a_file_too_large_to_check_is_named_when_it_is_met(bench, monkeypatch):
    monkeypatch.setattr("triage.store.state._SMALL_BYTES", 0)
    damage_page(bench.store, "rejected")
    assert "wazuh-triage restore" in cli("rejected", "--config", bench.config_file, fails=True)


@pytest.mark.parametrize("lose", [lambda path: os.truncate(path, 0), os.unlink])
def test_nothing_is_committed_to_a_file_that_was_lost_while_in_use(bench, lose):
    bench.store.close()
    bench.store = Store(bench.config.state)
    runner = Runner(lambda: bench.restart() or bench.pipeline)
    runner.process(separate_incidents(1))
    lose(bench.store.path)
    with pytest.raises(DamagedState):
        runner.process(separate_incidents(1, first=1))


@pytest.mark.parametrize("damage", ["a page", "cut to nothing"])
def test_the_service_refuses_a_damaged_state_and_its_alerts_wait(service, damage):
    running = service()
    DAMAGE[damage](running.store)
    running.hook(*separate_incidents(2))
    assert running.start(wait=False).process.wait(120) == 1
    running.stop()
    assert "wazuh-triage restore" in running.output
    assert "Traceback" not in running.output
    assert len(list(running.state.glob("spool/*.json"))) == 2


def test_the_way_to_start_afresh_works(bench):
    DAMAGE["cut to nothing"](bench.store)
    for file in (*bench.config.state.glob("triage.db*"), bench.config.state / "created"):
        file.unlink()
    assert Store(bench.config.state).value("PRAGMA auto_vacuum") == 2


def test_a_state_from_a_later_release_is_refused(bench):
    bench.store.run("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="has format 99"):
        Store(bench.config.state)
