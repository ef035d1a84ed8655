import os

import pytest

from rules.suppression import RuleText
from slack_bot.handlers.home import HOME_OPENED
from tests.slack_stand_in import APP_TOKEN, BOT_TOKEN
from tests.support import ROOT, T0, Bench, cli
from tests.triage import second_release
from triage.service.doctor import wazuh
from triage.service.doctor.findings import Grade
from wazuh_integration.installer.ossec_conf import with_block

DAEMONS = "analysisd", "integratord", "logcollector"
CONF = b"<ossec_config><global><jsonout_output>yes</jsonout_output></global></ossec_config>"


class Manager:
    """A Wazuh folder after install.sh and a restart."""

    def __init__(self, folder, config):
        self.folder, self.config = folder, config
        self.put("etc/ossec.conf", with_block(CONF, config.state / "wazuh-triage-events.json"))
        self.put("etc/rules/wazuh-triage-rules.xml", (ROOT / "rules/wazuh/wazuh-triage-rules.xml").read_bytes())
        self.put("integrations/custom-triage", b"")
        self.stop()

    def put(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def stop(self, *stopped):
        lines = [f"echo wazuh-{name} {'not' if name in stopped else 'is'} running..." for name in DAEMONS]
        self.put("bin/wazuh-control", "\n".join(["#!/bin/sh", *lines, "exit 1"]).encode()).chmod(0o750)

    def edit(self, old, new):
        self.put("etc/ossec.conf", (self.folder / "etc/ossec.conf").read_bytes().replace(old, new))

    def faults(self):
        checks = wazuh.check_manager, wazuh.check_write_back
        return [each for check in checks for each in check(self.config, self.folder) if each.grade is not Grade.OK]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda manager: manager.stop(*DAEMONS), "Wazuh is stopped"),
        (lambda manager: manager.stop("integratord"), "wazuh-integratord is not running"),
        (lambda manager: manager.stop("logcollector"), "wazuh-logcollector is not running"),
        (lambda manager: manager.edit(b">yes</json", b"> no </json"), "<jsonout_output> is no"),
        (lambda manager: (manager.folder / "etc/rules/wazuh-triage-rules.xml").unlink(), "rules.xml is missing"),
        (lambda manager: manager.edit(b"localfile>", b"other>"), "has no <localfile>"),
        (lambda manager: manager.edit(b"<localfile>", b"<!-- <localfile> -->"), "has no <localfile>"),
    ],
)
def test_each_fault_on_wazuh_s_side_is_named(bench, tmp_path, fault, cause):
    manager = Manager(tmp_path / "ossec", bench.config)
    assert not manager.faults()
    fault(manager)
    (finding,) = manager.faults()
    assert finding.grade is Grade.FAILED
    assert finding.text in cli("doctor", "--config", bench.config_file, "--wazuh-dir", manager.folder, fails=True)
    assert cause in finding.text


def test_an_integrator_that_only_awaits_wazuh_s_restart_is_a_warning(tmp_path):
    manager = Manager(tmp_path / "ossec", Bench(tmp_path, alerts_log="alerts.json").config)
    manager.stop("integratord")
    os.utime(manager.put("var/run/wazuh-analysisd-7.pid", b"7"), (0, 0))
    assert [finding.grade for finding in manager.faults()] == [Grade.WARNING]


def test_rules_that_were_approved_in_slack_are_counted(bench, tmp_path):
    for host in ("a", "b"):
        rule = RuleText(id="", action="suppress", match={"host": host}, owner="o", reason="r", expires="2099-01-01")
        draft = bench.store.tuning.propose(rule, "U1", T0)
        assert bench.store.tuning.move(draft.id, draft.state, "approved", T0)
    said = cli("doctor", "--config", bench.config_file, "--wazuh-dir", tmp_path, fails=True)
    assert "2 rules (2 approved in Slack)" in said


def test_an_app_from_the_old_manifest_passes_and_is_told_what_to_add(posting, slack, tmp_path):
    (tmp_path / "alerts.json").touch()
    site, tokens = (
        posting(alerts_log=str(tmp_path / "alerts.json")),
        {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN},
    )
    doctor = "doctor", "--config", site.config_file, "--wazuh-dir", tmp_path
    slack.scopes = "chat:write,commands"
    said = cli(*doctor, env=tokens)
    assert all(addition in said for addition in ("app_home_opened", "channels:read, groups:read"))
    assert all(addition in said for addition in ("im:write, users:read, users:read.email", "Messages Tab"))

    slack.scopes += ",channels:read,groups:read,im:write,users:read,users:read.email"
    HOME_OPENED.write(site.store, T0)
    assert "reinstall" not in cli(*doctor, env=tokens)


def test_a_webhook_without_its_secret_is_named(tmp_path):
    site = Bench(tmp_path, webhooks=[{"url": "http://127.0.0.1:9/", "signing_key_env": "TICKETS_KEY"}])
    assert "needs TICKETS_KEY" in cli("doctor", "--config", site.config_file, "--wazuh-dir", tmp_path, fails=True)


def test_the_state_of_an_older_release_is_left_as_it_is(tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    config_file = second_release.unpack(tmp_path)
    before = files()
    said = cli("doctor", "--config", config_file, "--wazuh-dir", tmp_path, fails=True)
    assert "from an older release" in said
    assert second_release.PROMOTED in said
    assert files() == before
