"""The `sigma` commands. Releases come from a server on this machine."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.rules.sigma.rule_files import process, rule_text, zipped
from tests.support import cli, write_config

RELEASE = zipped({"rules/windows/process_creation/a.yml": rule_text(author="Ann Author")})


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder that `sigma update` fetches from."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WAZUH_TRIAGE_SIGMA_URL", f"http://127.0.0.1:{server.server_port}/")
        yield folder
        server.shutdown()


def test_check_says_what_loads_and_fails_on_an_error(tmp_path):
    files = {
        "good.yml": rule_text(id="1"),
        "bad.yml": rule_text(level="hihg"),
        "old.yml": rule_text(status="deprecated"),
    }
    config = write_config(tmp_path, files, sigma=["good.yml", "old.yml"])
    output = cli("sigma", "check", "--config", config, "--all")
    assert "good.yml: 1 rule loaded." in output
    assert "old.yml: its status is deprecated." in output
    listed = json.loads(cli("sigma", "check", "--config", config, "--json"))
    assert ([rule["id"] for rule in listed["loaded"]], listed["skipped"][0]["error"]) == (["1"], False)
    assert "bad.yml: `level` is `hihg`" in cli("sigma", "check", tmp_path / "bad.yml", "--config", config, fails=True)


def test_update_fetches_the_release_into_the_configured_folder_and_replay_uses_it(tmp_path, mirror):
    config = write_config(tmp_path / "site", sigma=["sigma"])
    (mirror / "sigma_core+.zip").write_bytes(RELEASE)
    assert "sigma/sigma_core+.zip is new" in cli("sigma", "update", "--config", config)
    assert "was up to date" in cli("sigma", "update", "--config", config)
    (tmp_path / "alerts.json").write_bytes(process("frobnicate"))
    output = cli("replay", tmp_path / "alerts.json", "--config", config, "--cards", "-")
    assert "Frobnicator" in output
    assert "Ann Author" in output
    assert "and 1 from `sigma` in the config" in output


def test_another_package_takes_the_place_of_the_last_and_is_kept_to(tmp_path, mirror):
    config = write_config(tmp_path / "site", sigma=["sigma"])
    for name in ("sigma_core+.zip", "sigma_core.zip", "sigma_emerging_threats_addon.zip"):
        (mirror / name).write_bytes(RELEASE)
    for options in ([], ["--package", "emerging-threats"], ["--package", "core"], []):
        cli("sigma", "update", "--config", config, *options)
    names = sorted(path.name for path in (tmp_path / "site/sigma").iterdir())
    assert names == ["sigma_core.zip", "sigma_emerging_threats_addon.zip"]


def test_update_never_replaces_the_sites_own_zip_and_says_how_to_use_the_release(tmp_path, mirror):
    config, own = write_config(tmp_path, sigma=["ours.zip"]), zipped({"a.yml": rule_text("Ours")})
    (tmp_path / "ours.zip").write_bytes(own)
    (mirror / "sigma_core+.zip").write_bytes(RELEASE)
    assert f"add {tmp_path}/sigma to `sigma`" in cli("sigma", "update", "--config", config)
    assert (tmp_path / "ours.zip").read_bytes() == own


@pytest.mark.parametrize(
    ("served", "cause"),
    [(None, "HTTP 404"), (b"<html>Sign in", "no ZIP"), (RELEASE[:-9], "damaged"), (zipped({"a.yml": "["}), "line 2")],
    ids=["missing", "page", "cut", "bad"],
)
def test_a_failed_update_keeps_the_rules_that_were_there(tmp_path, mirror, served, cause):
    config = write_config(tmp_path, sigma=["community.zip"])
    (tmp_path / "community.zip").write_bytes(RELEASE)
    if served:
        (mirror / "sigma_core+.zip").write_bytes(served)
    output = cli("sigma", "update", "--config", config, fails=True)
    assert cause in output
    assert "nothing was changed" in output
    assert (tmp_path / "community.zip").read_bytes() == RELEASE
