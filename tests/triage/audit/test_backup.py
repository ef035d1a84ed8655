import io
import os
import shutil
import sys
import tarfile
import tempfile
import threading
import zipfile
from pathlib import Path

import pyrage
import pytest

from tests.full_site import full_site, rows_by_table
from tests.support import ROOT, T0, Bench, cli, novel, pc, scorer, separate_incidents
from tests.triage.engine.test_pipeline import mixed_stream, outcomes
from tests.triage.store.test_integrity import damage_page
from triage.audit.encryption import decrypt
from triage.config import load_config
from triage.engine.pipeline import Pipeline
from triage.engine.site import Site
from triage.store import Store
from triage.store.marks import LAST_SEQ

PASSPHRASE = {"WAZUH_TRIAGE_PASSPHRASE": "correct horse battery"}
FORMAT_1 = ROOT / "tests/triage/format_1/backup"
FILES = {
    "assets.csv": "name,match,core\nCore,pc-1,yes\n",
    "rules.yaml": "- {id: vip, action: forward, match: {host: pc-3, rule_id: 52507}}",
}


def test_a_backup_under_load_restores_elsewhere_with_the_same_totals_verdicts_and_next_decisions(tmp_path):
    home, lines = tmp_path / "old", mixed_stream()[:-1]
    site = Bench(home, FILES, assets=str(home / "assets.csv"), rules="rules.yaml", state_dir=str(home / "state"))
    site.judge(site.one(novel(7), pc(2), T0).incident, "threat")
    certificate, decisions, stop = cli("audit", "certificate", "--config", site.config_file), [], threading.Event()

    def load():
        for line in lines:
            decisions.extend(site.feed([line]))
            stop.wait(0.02)

    (feeder := threading.Thread(target=load)).start()
    while len(decisions) < 20:
        stop.wait(0.05)
    cli("backup", "--config", site.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
    stop.set()
    feeder.join()
    totals, actions = site.store.totals(), site.store.actions.after()
    shutil.rmtree(home)
    assert b"SQLite" not in (tmp_path / "backup").read_bytes()

    cli(
        "restore",
        tmp_path / "backup",
        "--config",
        new := tmp_path / "new/config.yaml",
        "--state-dir",
        tmp_path / "new/state",
        env=PASSPHRASE,
    )
    config = load_config(new)
    store = Store(config.state)
    held = LAST_SEQ.read(store) - 1
    assert 20 <= held < len(lines)
    assert outcomes(
        Pipeline(config, store, Site(config), scorer(), posts=True).process(lines[held:]).decisions
    ) == outcomes(decisions[held:])
    assert (store.totals() | {"pending": 0}, store.actions.after()) == (totals | {"pending": 0}, actions)
    assert cli("audit", "certificate", "--config", new) == certificate


def test_the_sites_sigma_rules_come_back_and_so_does_a_folder_that_awaits_some(tmp_path):
    for name in ("own", "awaited"):
        (tmp_path / "old" / name).mkdir(parents=True)
    (tmp_path / "old/own/notes.txt").write_text("Ours")
    site = Bench(tmp_path / "old", sigma=["own", "awaited"])
    cli("backup", "--config", site.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
    cli("restore", tmp_path / "backup", "--config", tmp_path / "new/config.yaml", env=PASSPHRASE)
    own, awaited = map(Path, load_config(tmp_path / "new/config.yaml").sigma)
    assert (own.parent, (own / "notes.txt").read_text(), awaited.is_dir()) == (tmp_path / "new", "Ours", True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The bytes of a backup of a site with one decision, and one alert in its spool."""
    site = Bench(folder := tmp_path_factory.mktemp("saved"))
    site.one(novel(1))
    (site.config.state / "spool").mkdir()
    (site.config.state / "spool/1-saved.json").write_text("{}")
    (site.config.state / ".backup-of-release-0.1").mkdir()
    cli("backup", "--config", site.config_file, "--out", folder / "backup", env=PASSPHRASE)
    assert not list(site.config.state.glob(".*"))
    return (folder / "backup").read_bytes()


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def flipped(content):
    return content[:-2000] + bytes([content[-2000] ^ 1]) + content[-1999:]


@pytest.mark.parametrize(
    ("change", "passphrase", "cause"),
    [
        (bytes, {"WAZUH_TRIAGE_PASSPHRASE": "wrong"}, "passphrase is wrong"),
        (flipped, PASSPHRASE, "damaged"),
        (lambda content: content[:-200], PASSPHRASE, "cut off"),
        (lambda content: b"", PASSPHRASE, "not a wazuh-triage backup"),
        (bytes, PASSPHRASE, "already holds state"),
        (lambda _: FORMAT_1.read_bytes(), {"WAZUH_TRIAGE_PASSPHRASE": "wrong"}, "passphrase is wrong"),
        (lambda _: FORMAT_1.read_bytes().partition(b"\n")[0], PASSPHRASE, "cut off"),
    ],
)
def test_a_refused_restore_changes_nothing(bench, tmp_path, saved, change, passphrase, cause):
    (backup := tmp_path / "backup").write_bytes(change(saved))
    before = files_under(tmp_path)
    assert cause in cli("restore", backup, "--config", bench.config_file, env=passphrase, fails=True)
    assert files_under(tmp_path) == before


def test_force_sets_a_damaged_state_aside_and_keeps_its_spool(bench, tmp_path, saved):
    state = bench.config.state
    bench.store.close()
    os.truncate(bench.store.path, 0)
    (state / "spool").mkdir()
    (state / "spool/2-waiting.json").write_text("{}")
    (tmp_path / "backup").write_bytes(saved)
    cli("restore", tmp_path / "backup", "--config", bench.config_file, "--force", env=PASSPHRASE)
    assert Store(state).totals()["forwarded"] == 1
    assert (state / "triage.db.old").exists()
    assert sorted(path.name for path in state.glob("spool/*")) == ["1-saved.json", "2-waiting.json"]


def test_a_backup_is_two_age_files_that_open_without_our_code(saved):
    container = zipfile.ZipFile(io.BytesIO(saved))
    key = pyrage.passphrase.decrypt(container.read("key.age"), *PASSPHRASE.values())
    archive = pyrage.decrypt(
        container.read("backup.tar.gz.age"), [pyrage.x25519.Identity.from_str(key.decode().strip())]
    )
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert tar.extractfile("state/triage.db").read().startswith(b"SQLite format 3")


@pytest.fixture
def unencrypted(monkeypatch):
    """Checking a passphrase takes a second, and these tests are about what happens before and after."""
    monkeypatch.setattr("triage.audit.backup.encrypt", lambda archive, out, _: shutil.copyfileobj(archive, out))
    monkeypatch.setattr("triage.audit.restore.decrypt", lambda backup, archive, _: archive.write(backup.read_bytes()))


def test_a_backup_that_holds_a_damaged_database_is_refused(bench, tmp_path, monkeypatch, unencrypted):
    bench.feed(separate_incidents(3))
    damage_page(bench.store, "alerts_by_id")
    with monkeypatch.context() as as_in_the_first_release:
        as_in_the_first_release.setattr(Store, "check", lambda _: None)
        cli("backup", "--config", bench.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
    said = cli("restore", tmp_path / "backup", "--config", tmp_path / "new/config.yaml", env=PASSPHRASE, fails=True)
    assert "Use an earlier backup" in said
    assert not (tmp_path / "new").exists()


def test_at_no_moment_would_a_kill_leave_a_plain_copy(bench, tmp_path, monkeypatch, unencrypted):
    """Looks at every file in the state and in TMPDIR each time that our code calls a function or returns."""
    bench.one(novel(1))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    found, looks = set(), []

    def look(frame, *_):
        if "triage/audit/" in frame.f_code.co_filename or "store/snapshot" in frame.f_code.co_filename:
            looks.append(frame.f_code.co_name)
            files = [*scratch.rglob("*"), *bench.config.state.rglob("*")]
            found.update(path.name for path in files if path.is_file() and path.stat().st_size > 1000)

    sys.setprofile(look)
    try:
        cli("backup", "--config", bench.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
        cli("restore", tmp_path / "backup", "--config", tmp_path / "new/config.yaml", env=PASSPHRASE)
    finally:
        sys.setprofile(None)
    assert {"back_up", "restore"} <= set(looks)
    assert found <= {"triage.db", "triage.db-wal", "triage.db-shm"}
    assert not [*scratch.iterdir(), *bench.config.state.glob(".*")]


def test_every_row_of_every_table_comes_back(tmp_path, slack, unencrypted):
    site = full_site(tmp_path / "old", slack)
    cli("backup", "--config", site.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
    cli("restore", tmp_path / "backup", "--config", tmp_path / "new/config.yaml", env=PASSPHRASE)
    restored = rows_by_table(Store(tmp_path / "new/state"))
    assert "backup restored" in restored["audit"].pop()
    assert restored == rows_by_table(site.store)


def test_every_file_that_the_config_names_moves_with_it(tmp_path, unencrypted):
    files, old = dict.fromkeys(("bad.txt", "ca.pem"), "203.0.113.9\n"), tmp_path / "old"
    hook = {"url": "https://127.0.0.1:9/", "ca_file": str(old / "ca.pem")}
    site = Bench(old, files, indicators=str(old / "bad.txt"), webhooks=[hook], heartbeat=hook)
    cli("backup", "--config", site.config_file, "--out", tmp_path / "backup", env=PASSPHRASE)
    shutil.rmtree(old)
    cli("restore", tmp_path / "backup", "--config", tmp_path / "new/config.yaml", env=PASSPHRASE)
    config = load_config(tmp_path / "new/config.yaml")
    for name in (*config.indicators, config.webhooks[0].ca_file, config.heartbeat.ca_file):
        assert Path(name).read_text() == "203.0.113.9\n"


def test_the_stored_encryption_of_format_2_opens():
    """Never make this file anew."""
    decrypt(ROOT / "tests/triage/backup_format_2/backup", archive := io.BytesIO(), *PASSPHRASE.values())
    assert archive.getvalue() == b"in place of the archive"
