"""install.sh on a stand-in Wazuh tree, and the package outside the checkout."""

import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.foundation.test_web import serving
from tests.slack_stand_in import BOT_TOKEN, CHANNEL, text_of
from tests.support import ROOT, WEB, free_port, trifle, until
from triage.config import load_config
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from wazuh_integration.installer.access import as_user, exists, may

pytestmark = [pytest.mark.skipif(os.geteuid() != 0, reason="installing needs root"), pytest.mark.xdist_group("install")]
CONF = b"<!-- Wazuh manager, caf\xe9 -->\n<ossec_config>\n  <global/> <!-- a & b -->\n</ossec_config>\n"
CONF += b"\n<ossec_config>\r\n</ossec_config>"

SIGMA_RULE = """title: A tool
logsource: {product: windows, category: process_creation}
detection: {selection: {Image|endswith: tool.exe}, condition: selection}
level: high
"""


@pytest.fixture(scope="module")
def wheels():
    added = [name for name in ("wazuh-triage", "wazuh") if not exists(name)]
    if "wazuh" in added:
        subprocess.run(["useradd", "--system", "--user-group", "--no-create-home", "wazuh"], check=True)
    with TemporaryDirectory() as folder:
        subprocess.run([ROOT / "install.sh", "--build-wheels", folder], check=True)
        yield Path(folder)
    for name in filter(exists, added):
        subprocess.run(["userdel", name], check=True)


class Manager:
    def __init__(self, folder, wheels):
        folder.chmod(0o755)
        self.wazuh, self.prefix, self.wheels = folder / "ossec", folder / "ours", wheels
        for name, owner, mode in [
            ("", "root", 0o750),
            ("bin", "root", 0o750),
            ("integrations", "root", 0o750),
            ("etc", "wazuh", 0o770),
            ("etc/rules", "root", 0o770),
            ("etc/decoders", "root", 0o770),
            ("logs", "wazuh", 0o770),
            ("logs/alerts", "wazuh", 0o750),
        ]:
            (self.wazuh / name).mkdir()
            self._own(self.wazuh / name, owner, mode)
        self.conf, self.log = (
            self.put("etc/ossec.conf", CONF, "root", 0o660),
            self.put("logs/alerts/alerts.json", b"", "wazuh", 0o640),
        )
        status = "printf 'wazuh-%s is running...\\n' analysisd integratord logcollector"
        for program in ("integratord", "analysisd", "control"):
            script = f'#!/bin/sh\n[ "$1" != status ] || exec {status}\necho {program} "$@" >>{folder}/ran\n'
            self.put(f"bin/wazuh-{program}", f"{script}[ ! -e {folder}/fail ]\n".encode(), "root", 0o750)
        self.ran, self.fail, self.hook = folder / "ran", folder / "fail", self.wazuh / "integrations/custom-triage"
        self.command, self.etc, self.state = (
            self.prefix / path / "wazuh-triage" for path in ("usr/local/bin", "etc", "var/lib")
        )

    def _own(self, path, owner, mode):
        shutil.chown(path, owner, "wazuh")
        path.chmod(mode)
        return path

    def put(self, name, content, owner="wazuh", mode=0o640):
        (self.wazuh / name).parent.mkdir(parents=True, exist_ok=True)
        (self.wazuh / name).write_bytes(content)
        return self._own(self.wazuh / name, owner, mode)

    def run(self, *command, fails=False, **options):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd="/", **options)
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def install(self, *more, **options):
        places = ["--wazuh-dir", self.wazuh, "--prefix", self.prefix, "--wheels", self.wheels]
        return self.run(ROOT / "install.sh", *places, "--no-service", *more, **options)

    def snapshot(self):
        files = (
            path for path in self.wazuh.parent.rglob("*") if path not in (self.ran, self.fail) and path.suffix != ".bak"
        )
        return {path: (path.stat().st_mode, path.is_file() and path.read_bytes(), os.listxattr(path)) for path in files}


@pytest.fixture
def uncompiled(monkeypatch):
    """Compiling every library takes most of an installation's time. Only a test that runs the service gains by it."""
    monkeypatch.setenv("PIP_COMPILE", "false")


@pytest.fixture
def manager(wheels):
    with TemporaryDirectory() as folder:
        yield Manager(Path(folder), wheels)


def test_install_see_a_card_upgrade_and_uninstall(manager, service, slack):
    history = [raised(trifle(1), WEB, time.time() - day * 86400) for day in range(12, 0, -1)]
    manager.put("logs/alerts/2026/Mar/ossec-alerts-01.json.gz", gzip.compress(b"\n".join(history)))
    before = manager.snapshot()
    said = manager.install("--dicom", "--console-address", "127.0.0.1")
    assert load_config(manager.etc / "config.yaml").console.address == "127.0.0.1"
    assert "--sigma" in said
    assert "Expect about 0 cards a day" in said
    assert "on web-1 alone" in said
    assert manager.ran.read_text() == "integratord -t\nanalysisd -t\n"
    assert (manager.hook.owner(), manager.hook.group(), manager.hook.stat().st_mode & 0o777) == ("root", "wazuh", 0o750)
    assert next(manager.conf.parent.glob("*.bak")).read_bytes() == CONF
    assert len(list(manager.prefix.glob("opt/*/venv/lib/*/site-packages/onnxruntime*.dist-info"))) == 1
    assert not list(manager.prefix.glob("opt/*/venv/lib/*/site-packages/torch"))
    assert (manager.wazuh / "etc/decoders/wazuh-triage-dicom-decoders.xml").exists()

    manager.log.unlink()
    manager.run("sh", "-c", f"umask 027; : >{manager.log}", **as_user("wazuh"))
    assert may("wazuh-triage", "-r", manager.log)
    assert not any(
        may("wazuh-triage", "-w", path)
        for path in (manager.log, manager.conf, manager.wazuh / "etc/rules", manager.etc / "config.yaml")
    )
    assert not any(may("wazuh", "-r", path) for path in (manager.state / "triage.db", manager.etc / "secrets.env"))

    config = (
        (manager.etc / "config.yaml")
        .read_text()
        .replace("  channel:", f"  api_url: {slack.url}\n  channel: {CHANNEL}")
        .replace("metrics_port: 9464", "")
        # The services of other tests take the default port.
        .replace('{address: "127.0.0.1"', f'{{port: {free_port()}, address: "127.0.0.1"')
    )
    (manager.etc / "config.yaml").write_text(config)
    (manager.etc / "secrets.env").write_text(f"SLACK_BOT_TOKEN={BOT_TOKEN}\n")
    running = service(tokens=False)
    running.command = [manager.command, "serve"]
    running.start(cwd="/", **as_user("wazuh-triage"))
    for line in (raised(trifle(1), WEB, time.time()), raised(alerts.sudo("www-data", "/bin/sh"), WEB, time.time())):
        alert = manager.put("logs/one.alert", line)
        subprocess.run(
            ["integrations/custom-triage", alert, "", ""], cwd=manager.wazuh, env={}, check=True, **as_user("wazuh")
        )
    alert.unlink()
    assert "www-data" in text_of(until(lambda: slack.cards)[0])
    path_of_sudo_on_rhel = {"PATH": f"{manager.prefix}/usr/bin:/sbin:/bin:/usr/sbin:/usr/bin"}
    assert "ok      write-back" in manager.run("wazuh-triage", "doctor", env=os.environ | path_of_sudo_on_rhel)
    assert running.stop() == 0

    manager.hook.write_bytes(manager.hook.read_bytes().replace(b"\n", b"\r\n"))
    manager.hook.chmod(0o777)
    shutil.chown(manager.hook, group="root")
    (manager.state / "spool").chmod(0o550)
    faults = manager.run(manager.command, "doctor", fails=True)
    assert all(fix in faults for fix in ("CRLF", "chmod 750", "chown root:wazuh", "cannot write to"))

    installed = manager.conf.read_bytes()
    manager.install("--restart-wazuh")
    assert "FAILED" not in manager.run(manager.command, "doctor")
    assert (manager.conf.read_bytes(), (manager.etc / "config.yaml").read_text()) == (installed, config)
    assert (
        json.loads(manager.run(manager.command, "status", "--json")).items()
        >= {"forwarded": 1, "suppressed": 1}.items()
    )
    assert manager.ran.read_text().endswith("control restart\n")
    assert len(list(manager.prefix.glob("opt/*/venv-*"))) == 1

    manager.install("--uninstall")
    assert manager.conf.read_bytes() == CONF
    assert {path: facts for path, facts in manager.snapshot().items() if path.is_relative_to(manager.wazuh)} == before
    assert (manager.state / "triage.db").exists()
    manager.install("--purge")
    assert not [path for path in manager.prefix.rglob("*") if path.is_file() or path.is_symlink()]


def test_a_dry_run_a_refusal_and_a_failed_check_change_nothing(manager, uncompiled):
    before = manager.snapshot()
    assert "would edit" in manager.install("--dry-run")
    assert "Python 3.10" in manager.install(fails=True, env=os.environ | {"PYTHON": "/bin/false"})
    taken = manager.put("etc/rules/local_rules.xml", b'<rule id="119002" level="3"/>')
    assert "rule id 119002" in manager.install("--dicom", fails=True)
    taken.unlink()
    manager.fail.touch()
    assert "wazuh-integratord -t` failed" in manager.install(fails=True)
    assert manager.snapshot() == before


def test_follower_only_with_sigma_leaves_wazuh_alone(manager, uncompiled):
    with zipfile.ZipFile(release := io.BytesIO(), "w") as archive:
        archive.writestr("rules/windows/process_creation/tool.yml", SIGMA_RULE)
    with serving({"/rules.zip": (200, {}, release.getvalue())}) as url:
        mirror = {"WAZUH_TRIAGE_SIGMA_URL": f"{url}/rules.zip"}
        manager.install("--follower-only", "--restart-wazuh", "--sigma", env=os.environ | mirror)
    assert "1 rule loaded" in manager.run(manager.command, "sigma", "check", **as_user("wazuh-triage"))
    assert manager.conf.read_bytes() == CONF
    assert not manager.hook.exists()
    assert not manager.ran.exists()
    assert may("wazuh-triage", "-r", manager.log)


def test_a_git_url_installs_all_that_the_demo_needs(tmp_path):
    tracked = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
    ).splitlines()
    for name in filter(lambda name: (ROOT / name).exists(), tracked):
        (tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "repo" / name)
    subprocess.run(
        "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t",
        shell=True,
        cwd=tmp_path / "repo",
        check=True,
    )
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--target",
            tmp_path / "site",
            f"git+file://{tmp_path}/repo",
        ],
        check=True,
    )
    script = (
        "import sys; sys.modules['torch'] = None; import triage.cli; print(triage.__file__); "
        "triage.cli.main(['demo', '--report', 'r.html'])"
    )
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site", text=True)
    assert said.startswith(str(tmp_path / "site"))
    assert "10 of 10" in said
