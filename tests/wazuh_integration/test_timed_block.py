import json
import re
import sys

import pytest

from triage.config import load_config
from wazuh_integration.installer import command
from wazuh_integration.installer.changes import Changes, InstallError
from wazuh_integration.installer.installation import Installation


def dry_run(tmp_path, monkeypatch, *more):
    places = ["--prefix", str(tmp_path), "--wazuh-dir", str(tmp_path / "ossec")]
    monkeypatch.setattr(sys, "argv", ["install.sh", "--dry-run", "--no-service", *places, *more])
    return Installation(command._options(), Changes(dry_run=True))


def test_the_installer_prints_the_smallest_role_and_a_config_that_loads(tmp_path, monkeypatch, capsys):
    dry_run(tmp_path, monkeypatch, "--timed-block", "30").finish()
    said = capsys.readouterr().out
    policy = json.loads(re.search(r"POST /security/policies\n(.*)", said)[1])["policy"]
    assert policy["actions"] == ["active-response:command", "agent:read"]
    (tmp_path / "config.yaml").write_text(re.search(r"(?s)wazuh_api:.*never_block: \[\]", said)[0])
    commands = [response.command for response in load_config(tmp_path / "config.yaml").responses]
    assert commands == ["firewall-drop1800", "netsh1800"]


def test_it_needs_the_hook(tmp_path, monkeypatch):
    with pytest.raises(InstallError, match="--timed-block changes Wazuh's files"):
        dry_run(tmp_path, monkeypatch, "--timed-block", "30", "--follower-only").install()
