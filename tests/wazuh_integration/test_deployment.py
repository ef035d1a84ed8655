"""The unit, the GPU runtime and the Docker files, against what systemd, NVIDIA's driver and Docker require."""

import re

import pytest
import yaml

from tests.support import ROOT
from triage.config import load_config
from triage.service import main
from wazuh_integration.installer import command, environment
from wazuh_integration.installer.changes import Changes, InstallError
from wazuh_integration.installer.installation import Installation

# What systemd.exec(5) lists in systemd 237, which Ubuntu 18.04 has.
GROUPS_OF_237 = """aio basic-io chown clock cpu-emulation debug file-system io-event ipc keyring memlock module mount
network-io obsolete privileged process raw-io reboot resources setuid signal swap sync timer"""


@pytest.fixture
def installation(tmp_path, monkeypatch):
    def make(*options):
        monkeypatch.setattr(
            "sys.argv", ["install.sh", "--prefix", str(tmp_path), "--wazuh-dir", str(tmp_path), *options]
        )
        return Installation(command._options(), Changes(dry_run=True))

    return make


def settings(installation, key):
    return re.findall(rf"(?m)^{key}=(.*)", installation._filled("wazuh-triage.service").decode())


def test_the_unit_names_only_groups_of_system_calls_that_ubuntu_18_04_knows(installation):
    (groups,) = settings(installation(), "SystemCallFilter")
    assert set(re.findall(r"@([\w-]+)", groups)) <= set(GROUPS_OF_237.split())


def test_the_gpus_device_files_are_made_outside_the_sandbox_and_only_for_the_gpu(installation):
    assert settings(installation(), "ExecStartPre") == []
    assert "-+/usr/bin/nvidia-modprobe -c 0 -u" in settings(installation("--gpu"), "ExecStartPre")
    assert settings(installation("--gpu"), "NoNewPrivileges") == ["yes"]


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    def answer(text):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{text}'\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return answer


@pytest.mark.parametrize(
    ("card", "cuda"),
    [
        ("580.65.06, 9.0", 13),
        ("550.127.05, 8.6", 12),
        ("580.65.06, 7.0", 12),
        ("No devices were found", 12),
        (None, 12),
    ],
)
def test_the_gpu_runtime_suits_the_driver(nvidia_smi, capsys, card, cuda):
    if card:
        nvidia_smi(card)
    assert environment.gpu_runtime().endswith("<1.27") == (cuda == 12)
    assert re.search(f"driver.*CUDA {cuda}|CUDA {cuda}.*driver", capsys.readouterr().out)


def test_a_driver_that_is_too_old_is_named(nvidia_smi):
    nvidia_smi("510.47.03, 8.0")
    with pytest.raises(InstallError, match="driver is 510, and the GPU needs 525"):
        environment.gpu_runtime()


def test_in_docker_the_metrics_can_be_scraped_and_there_is_time_to_start_and_to_stop():
    folder = ROOT / "docs/docker"
    config = load_config(folder / "config/config.yaml")
    container = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["wazuh-triage"]
    assert config.metrics_listen == "0.0.0.0"
    assert container["ports"] == [f"127.0.0.1:{config.metrics_port}:{config.metrics_port}"]
    assert int(container["stop_grace_period"].removesuffix("s")) > main._LONGEST_STOP_S
    assert "HEALTHCHECK --start-period=" in (folder / "Dockerfile").read_text()
