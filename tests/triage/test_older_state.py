"""Until the service has upgraded a state, the release that wrote it can go on using it."""

import fcntl
import hashlib
import io
import json
import socket
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import click
import pytest
from click.testing import CliRunner
from msgspec import structs

from foundation.web import Client
from slack_bot.client import Slack
from tests.slack_stand_in import BOT_TOKEN, CHANNEL
from tests.support import cli, until
from tests.triage import second_release as old
from triage.audit.encryption import decrypt
from triage.cli import main
from triage.config import load_config
from triage.service import upgrading
from triage.store.database import FORMAT, format_of, read_only
from triage.store.state import exclusive

READING = {
    "status": "forwarded",
    "rejected": "20",
    "incidents --json": "46",
    "search kiosk": "kiosk",
    "why 1": "",
    "hidden --days 10000": "slack-2",
    "digest": "",
    "report --out {folder}/report.html": "",
    "rules check": "",
    "rules test {folder}/rules.yaml": "",
    "routine list": "files",
    "models list": old.PROMOTED,
    "assets init --out {folder}/draft.csv": "",
    "labels export {folder}/labels": "incidents",
    "doctor --wazuh-dir {folder}": "",
    "audit export --out {folder}/audit.jsonl": "Wrote",
    "audit hidden --days 10000 --out {folder}/hidden.jsonl": "Wrote",
    "audit certificate": "CERTIFICATE",
    "assets check": "",
    "rules list": "slack-1",
    "rules suggest": "",
    "sigma check": "Sigma rules",
    "replay --from-state {folder}/state/spool/1.json": "",
    "drill": "",
}
WRITING = """serve, warm-up, restore, retrain, respond, console, labels import, models promote, models rollback,
models sign, routine reject, routine accept"""
# Backups have a test of their own below.
OTHERS = "backup, demo, train, evaluate, audit verify, sigma update"


def test_every_command_is_known_to_read_or_to_write():
    known = [*READING, *(name.strip() for name in f"{WRITING}, {OTHERS}".split(","))]
    for name in main.list_commands(click.Context(main)):
        for action in getattr(main.commands[name], "commands", [""]):
            words = f"{name} {action}".split()
            assert any(each.split()[: len(words)] == words for each in known), f"Add {words} to a list above"


def contents(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.glob("triage.db*")}


@pytest.mark.parametrize("command", READING)
def test_a_command_that_reads_answers_and_changes_nothing(tmp_path, command):
    config_file = old.unpack(tmp_path)
    before = contents(tmp_path / "state")
    arguments = [*command.format(folder=tmp_path).split(), "--config", str(config_file)]
    result = CliRunner().invoke(main, arguments, env=old.PASSPHRASE, catch_exceptions=False)
    assert result.exit_code == 0 or command.startswith(("doctor", "why", "drill")), result.output
    assert READING[command] in result.output
    assert "cannot write" not in result.output
    assert contents(tmp_path / "state")["triage.db"] == before["triage.db"]
    assert format_of(tmp_path / "state/triage.db") == 8


@pytest.mark.parametrize("command", ["routine reject 1", "models rollback", "retrain"])
def test_a_command_that_writes_is_refused_while_the_older_service_runs(tmp_path, command):
    config_file = old.unpack(tmp_path)
    with (tmp_path / "state/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Restart the service" in cli(*command.split(), "--config", config_file, fails=True)
    assert format_of(tmp_path / "state/triage.db") == 8


def test_asking_for_a_link_to_the_console_upgrades_nothing(tmp_path):
    assert "is not running" in cli("console", "--link", "--config", old.unpack(tmp_path), fails=True)
    assert format_of(tmp_path / "state/triage.db") == 8


def test_a_backup_before_the_upgrade_holds_the_older_format_and_takes_a_fixed_amount_of_memory(tmp_path):
    config_file = old.unpack(tmp_path)
    before = contents(tmp_path / "state")["triage.db"]
    cli("backup", "--config", config_file, "--out", tmp_path / "backup", env=old.PASSPHRASE)
    assert contents(tmp_path / "state")["triage.db"] == before
    decrypt(tmp_path / "backup", archive := io.BytesIO(), *old.PASSPHRASE.values())
    with tarfile.open(fileobj=io.BytesIO(archive.getvalue())) as tar:
        (tmp_path / "saved.db").write_bytes(tar.extractfile("state/triage.db").read())
    with (
        closing(sqlite3.connect(tmp_path / "saved.db")) as saved,
        closing(read_only(tmp_path / "state/triage.db")) as live,
    ):
        assert list(saved.iterdump()) == list(live.iterdump())
    assert format_of(tmp_path / "saved.db") == 8
    assert zipfile.ZipFile(tmp_path / "backup").read("key.age").splitlines()[1].endswith(b" 18")


def test_an_upgrade_shows_its_progress_in_the_log_in_health_in_status_and_in_slack(tmp_path, slack, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config_file = old.unpack(tmp_path)
    config = load_config(config_file)
    config = structs.replace(config, metrics_port=port, slack=structs.replace(config.slack, channel=CHANNEL))

    def status():
        return json.loads(cli("status", "--config", config_file, "--json"))

    def slow_upgrade(_, store, progress):
        with store.transaction():
            progress(0.4)
            until(lambda: slack.messages and "40% done" in str(status()["problems"]))
            assert (status()["running"], status()["healthy"]) == (True, False)
            health = Client().call("GET", f"http://127.0.0.1:{port}/health")
            assert (health.status, b"40% done" in health.body) == (503, True)

    monkeypatch.setattr(upgrading, "upgrade", slow_upgrade)
    monkeypatch.setattr(upgrading, "_SLACK_AFTER_S", 0)
    monkeypatch.setattr(upgrading.log, "info", lambda text, *values: logged.append(text % values))
    logged = []
    with exclusive(config.state):
        store = upgrading.upgraded_store(config, Slack(BOT_TOKEN, slack.url))
        assert status()["healthy"]
    assert "is upgrading its state" in logged[0]
    assert "is upgrading its state" in str(slack.messages)
    assert store.value("SELECT count(*) FROM outbox WHERE body LIKE '%upgrade of wazuh-triage is done%'") == 1
    assert format_of(store.path) == FORMAT
