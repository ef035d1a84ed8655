import sqlite3
import threading

from tests.receiver import Receiver
from tests.support import T0, Clock
from triage import config
from triage.service.health import Health
from triage.service.heartbeat import Heartbeat
from triage.service.rejections import Rejections
from triage.store.health import stored_problems


def test_other_processes_learn_of_a_failing_write_without_any_write(bench):
    (stop := threading.Event()).set()
    health = Health(bench.store, stop)
    bench.store.run("PRAGMA query_only = ON")
    with health.surviving_the_disk("intake"):
        raise sqlite3.OperationalError("database or disk is full")
    health.publish()
    assert "Free some space" in stored_problems(bench.store)[0]

    bench.store.run("PRAGMA query_only = OFF")
    health.set_writing("intake", True)
    for _ in range(2):
        health.publish()
    assert stored_problems(bench.store) == health.problems() == []


def test_rejected_lines_are_told_at_once_then_hourly_and_make_health_bad_for_a_while(bench):
    rejections = Rejections(bench.store, clock := Clock())

    def messages_after(seconds, lines):
        clock.now += seconds
        bench.feed([b"not an alert"] * lines)
        rejections.report(clock.now)
        return [entry.body for entry in bench.store.outbox.posts("", 2e9, 9)]

    assert (messages_after(0, 0), rejections.problem) == ([], "")
    assert "rejected 2 alerts" in messages_after(1, 2)[0]
    assert len(messages_after(60, 3)) == 1
    assert "wazuh-triage rejected" in rejections.problem
    assert "rejected 3 alerts" in messages_after(3600, 0)[1]
    assert not rejections.problem


def test_the_heartbeat_is_called_only_while_alerts_flow_and_health_is_good():
    with Receiver() as monitor:
        problems, clock, last_alert = [], Clock(), Clock(T0)
        settings = config.Heartbeat(monitor.url)
        heartbeat = Heartbeat(settings, config.Secrets(), lambda: problems, lambda: clock() - last_alert(), clock)

        def calls_after(seconds):
            clock.now += seconds
            heartbeat.beat_if_due()
            return len(monitor.requests)

        monitor.failures.append(500)
        assert [calls_after(seconds) for seconds in (0, 30, 30)] == [1, 1, 2]
        problems.append("Slack is down")
        assert calls_after(60) == 2
        problems.clear()
        assert [calls_after(60), calls_after(900)] == [3, 3]
        last_alert.now = clock.now
        assert calls_after(1) == 4
