"""The periodic jobs, above all under a wall clock that jumps."""

import json

import pytest

from tests.support import T0, Bench, Clock, separate_incidents, until
from tests.triage.store.test_integrity import damage_page
from triage.service import jobs
from triage.store import Store
from triage.store.marks import SLACK_FAILING_SINCE

MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400


class Machine:
    """A service's jobs, with a monotonic clock and a wall clock that is wrong by `error`."""

    def __init__(self, folder, **settings):
        self.site, self.monotonic, self.error = Bench(folder, **settings), Clock(1000.0), 0
        self.store, self.now, self.messages = self.site.store, T0, []
        self.store.outbox.queue_message = lambda message, *_, **__: self.messages.append(message.title)
        self.site.feed(separate_incidents(3))
        self.store.history.merge(T0)
        self.store.write("DELETE FROM outbox")
        self.start()

    def start(self):
        site = self.site
        self.jobs = jobs.PeriodicJobs(
            site.config, site.config_file, site.store, site.site, self.now + self.error, self.monotonic
        )

    def run(self, seconds, step=10, hearing=()):
        for _ in range(int(seconds / step)):
            self.now, self.monotonic.now = self.now + step, self.monotonic.now + step
            self.jobs.silence.heard(hearing)
            self.jobs.run_due(self.now + self.error)

    def wrong_for(self, seconds, error, restarted, **options):
        self.error = error
        if restarted:
            self.start()
        self.run(seconds, **options)
        self.error = 0

    def rows(self):
        return [
            self.store.value(f"SELECT count(*) FROM {table}") for table in ("alerts", "raws", "incidents", "history")
        ]


@pytest.fixture(autouse=True)
def retrainings(monkeypatch):
    started = []
    monkeypatch.setattr(jobs.subprocess, "Popen", lambda command, **_: started.append(command))
    return started


@pytest.fixture(autouse=True)
def digests(monkeypatch):
    """The times at which the digest was asked whether it is due."""
    asked = []
    monkeypatch.setattr(jobs.PeriodicJobs, "_digest", lambda _, now: asked.append(now))
    monkeypatch.setattr(jobs.WeeklyDrill, "start_if_due", lambda *_: None)
    return asked


wrong_clocks = pytest.mark.parametrize(
    ("error", "restarted"), [(YEAR, False), (YEAR, True), (-YEAR, False), (-YEAR, True)]
)


@wrong_clocks
def test_a_clock_that_is_wrong_for_seconds_has_no_effect_at_all(tmp_path, error, restarted, retrainings, digests):
    machine = Machine(tmp_path)
    machine.run(MINUTE, hearing=[machine.store.alerts.get(1)])
    before = machine.rows()
    machine.wrong_for(20, error, restarted)
    machine.run(20 * MINUTE, step=30)
    assert (machine.rows(), machine.messages, retrainings) == (before, [], [])
    assert T0 <= min(digests) <= machine.now - 60 <= max(digests) <= machine.now


@wrong_clocks
def test_a_clock_that_is_wrong_for_hours_destroys_nothing_and_stalls_nothing(tmp_path, error, restarted, retrainings):
    machine = Machine(tmp_path, learning={"every_days": 0.1}, retention={"raw_days": 0.3})
    heard, before = [machine.store.alerts.get(1)], machine.rows()
    machine.run(MINUTE, hearing=heard)
    SLACK_FAILING_SINCE.write(machine.store, T0 + error)
    machine.wrong_for(3 * HOUR, error, restarted, step=600, hearing=heard)
    machine.run(20 * MINUTE, step=600)
    assert (machine.rows(), machine.messages) == (before, [])

    events = machine.site.config.state / "wazuh-triage-events.json"
    retrained, paged = len(retrainings), events.read_text().count("slack_down")
    machine.run(5 * HOUR, step=600)
    assert len(retrainings) > retrained
    assert events.read_text().count("slack_down") >= paged + 4
    assert [title[:20] for title in machine.messages] == ["No alerts from Wazuh"]
    assert machine.rows() == [before[0], 0, *before[2:]]


def test_a_first_start_with_the_clock_ahead_keeps_what_the_warm_up_learnt(tmp_path):
    machine = Machine(tmp_path)
    before = machine.rows()
    machine.wrong_for(HOUR, YEAR, restarted=True, step=600)
    assert machine.rows() == before


def test_retention_catches_up_a_day_after_a_long_outage_even_across_restarts(tmp_path):
    machine = Machine(tmp_path, silence_minutes=0)
    machine.run(MINUTE)
    before = machine.rows()
    machine.now += 200 * DAY
    for expected in (before, before, [0, 0, 0, 0]):
        machine.start()
        machine.run(9 * HOUR, step=600)
        assert machine.rows() == expected


def test_the_leads_hear_once_that_the_size_limit_removes_alerts_and_health_is_bad(tmp_path, caplog):
    machine = Machine(tmp_path, retention={"max_gb": 0.0001}, slack={"leads": ["U1"]})
    messages = []
    machine.store.outbox.queue_message = lambda message, *_, **__: messages.append(message)
    machine.run(HOUR, step=300)
    assert [(message.title, message.mentions) for message in messages] == [
        ("The state of wazuh-triage has reached `retention.max_gb` (0.0001 GB)", ("U1",))
    ]
    assert "`retention.max_gb`" in machine.jobs.problems[0]
    assert "`retention.max_gb`" in caplog.text


def test_the_daily_check_finds_damage_in_a_page_that_nothing_reads(tmp_path):
    machine = Machine(tmp_path)
    damage_page(Store(machine.site.config.state), "alerts_by_id")
    until(lambda: machine.run(MINUTE, step=60) or machine.messages)
    assert machine.messages == ["The database of wazuh-triage is damaged"]
    assert "wazuh-triage restore" in machine.jobs.problems[0]


def test_wazuh_never_hears_of_what_was_done_in_shadow_mode(tmp_path):
    trial = Machine(tmp_path, shadow=True)
    trial.site.judge(1, "threat")
    trial.run(10)
    live = Machine(tmp_path)
    live.site.judge(2, "threat")
    live.run(10)
    events = (live.site.config.state / "wazuh-triage-events.json").read_text().splitlines()
    assert [json.loads(event)["wazuh_triage"]["incident"] for event in events if '"verdict"' in event] == [2]
