"""The service takes up changed Sigma rules by itself, and says what became of them."""

import logging
import threading

import pytest

from rules.sigma import watching
from tests.rules.sigma.rule_files import rule_text, titles
from tests.support import T0, Bench, cli, until
from triage.service.doctor.findings import Grade
from triage.service.doctor.sigma import check_sigma
from triage.service.sigma import SigmaReloads


class Watching:
    def __init__(self, folder):
        self.folder = folder / "sigma"
        self.folder.mkdir()
        (folder / "state").mkdir(0o700)
        (self.folder / "a.yml").write_text(rule_text("A"))
        self.bench, self.messages = Bench(folder, sigma=["sigma"]), []
        self.bench.store.outbox.queue_message = lambda message, _: self.messages.append(message)
        self.reloads = SigmaReloads(self.bench.config, self.bench.store, self.bench.site.sigma)
        self.reloads.reload(T0)

    def titles(self):
        return titles(self.bench.site.knowledge.detections, "frobnicate")

    def run_until(self, condition):
        until(lambda: self.reloads.reload(T0) or condition())


@pytest.fixture
def site(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "triage")
    monkeypatch.setattr(watching, "_MOST_TIME_LOOKING", 1)
    return Watching(tmp_path)


def test_new_and_removed_files_are_taken_up_without_holding_up_the_caller(site, monkeypatch, caplog):
    compiling, may_finish, load = threading.Event(), threading.Event(), watching.load
    monkeypatch.setattr(watching, "load", lambda *given: compiling.set() or (may_finish.wait() and load(*given)))
    (site.folder / "b.yml").write_text(rule_text("B"))
    site.run_until(compiling.is_set)
    site.reloads.reload(T0)
    assert site.titles() == ["A"]
    may_finish.set()
    site.run_until(lambda: site.titles() == ["A", "B"])
    assert "2 from `sigma`" in caplog.text
    assert "2 from `sigma`" in cli("status", "--config", site.bench.config_file)
    (site.folder / "a.yml").unlink()
    site.run_until(lambda: site.titles() == ["B"])
    assert site.bench.store.value("SELECT count(*) FROM audit WHERE what = 'Sigma rules changed'") == 3
    assert not site.messages


def test_a_bad_edit_keeps_the_last_good_version_and_is_told_once(site, caplog):
    (site.folder / "a.yml").write_text(rule_text("A", level="hihg"))
    site.run_until(lambda: site.messages)
    assert site.titles() == ["A"]
    assert "Its last good version stays in force" in site.messages[0].items[0].text
    assert "a.yml: `level` is `hihg`" in caplog.text
    SigmaReloads(site.bench.config, site.bench.store, site.bench.site.sigma).reload(T0)
    assert len(site.messages) == 1
    assert [finding.text for finding in check_sigma(site.bench.config) if finding.grade is Grade.FAILED] == [
        f"{site.folder}/a.yml: `level` is `hihg`. Did you mean `high`?"
    ]


def test_a_folder_that_has_gone_keeps_its_rules_and_is_a_problem_until_it_is_back(site):
    moved = site.folder.rename(site.folder.with_name("moved"))
    site.run_until(lambda: site.reloads.problem)
    assert site.titles() == ["A"]
    moved.rename(site.folder)
    site.run_until(lambda: not site.reloads.problem)
