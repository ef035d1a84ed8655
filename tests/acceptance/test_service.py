import gzip
import json
import os
import re
import resource
import signal
import socket
import threading
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.receiver import Receiver
from tests.slack_stand_in import ANALYST, APP_TOKEN, BOT_TOKEN, buttons_of, reached, text_of
from tests.support import T0, WEB, cli, free_port, pc, separate_incidents, trifle, until, warned
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store.periodic import Periodic


def sudo(time=T0):
    return raised(alerts.sudo("www-data", "/bin/cat /etc/shadow"), WEB, time)


def chatter(count, start=T0):
    return [raised(alerts.antivirus_update(), pc(n % 7), start + 600 * n) for n in range(count)]


def get(port, path):
    try:
        with urlopen(f"http://127.0.0.1:{port}{path}") as answer:
            return answer.status, answer.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def test_from_the_hook_to_a_verdict(service, slack):
    running = service().start()
    running.hook(*chatter(1), line := sudo())
    card = until(lambda: slack.cards)[0]
    assert "www-data" in text_of(card)
    assert "web-1" in text_of(card)

    before = time.time()
    slack.click(card, "Threat")
    until(lambda: "Threat, by analyst" in text_of(slack.cards[0]))
    (verdict,) = running.store.actions.after()
    assert (verdict.kind, verdict.user, verdict.incident) == ("threat", ANALYST, 1)
    assert before <= verdict.time <= time.time()
    assert "verdict forward" in cli("why", json.loads(line)["id"], "--config", running.config_file)
    until(lambda: running.status()["pending"] == 0)
    assert running.stop() == 0
    assert "Sigma rules: " in cli("status", "--config", running.config_file)
    assert (
        running.status().items()
        >= {"forwarded": 1, "suppressed": 1, "rejected": 0, "duplicates": 0, "running": False}.items()
    )


def test_nothing_is_lost_while_the_service_is_down_and_a_bad_line_stops_nothing(service, slack):
    running = service()
    running.hook(b"not an alert", line := sudo(), line)
    running.start()
    until(lambda: slack.cards)
    assert running.status().items() >= {"forwarded": 1, "rejected": 1, "duplicates": 1}.items()
    assert "not JSON" in cli("rejected", "--config", running.config_file)
    until(lambda: "rejected 1 alert" in slack.everything and "were rejected" in str(running.status()["problems"]))


def test_a_click_after_a_restart_and_after_slack_refreshes_the_socket(service, slack):
    running = service().start()
    running.hook(sudo())
    until(lambda: slack.cards and not running.status()["pending"])
    running.stop()
    running.start()
    slack.refresh()
    until(lambda: slack.connections == 3)
    time.sleep(0.3)
    slack.click(slack.cards[0], "False alarm")
    until(lambda: "False alarm, by analyst" in text_of(slack.cards[0]))
    assert len(slack.posts) == 1


def test_without_slack_cards_are_printed(service):
    running = service(tokens=False, slack={"channel": ""}).start()
    running.hook(sudo())
    until(lambda: "Successful sudo" in running.output and running.status()["pending"] == 0)


def test_without_a_bot_token_cards_wait_and_health_is_bad(service, slack):
    running = service(tokens=False, metrics_port=(port := free_port())).start()
    running.hook(sudo())
    until(lambda: running.status()["pending"] == 1)
    status, body = get(port, "/health")
    assert status == 503
    assert "SLACK_BOT_TOKEN" in body
    assert 'wazuh_triage_alerts_total{outcome="forwarded"} 1.0' in get(port, "/metrics")[1]
    assert not slack.calls

    running.stop()
    running.environment["SLACK_BOT_TOKEN"] = BOT_TOKEN
    running.start()
    assert not buttons_of(until(lambda: slack.cards)[0])
    assert get(port, "/health")[0] == 200


def test_a_second_service_on_the_same_state_is_refused(service):
    running = service().start()
    assert "already running" in cli("warm-up", "--config", running.config_file, fails=True)


def test_one_alert_by_hook_and_follower_is_decided_once_and_a_gap_is_read_from_the_archive(service, tmp_path):
    log = tmp_path / "alerts/alerts.json"
    (archive := tmp_path / "alerts/2026/Mar").mkdir(parents=True)
    old, both, missed, today = chatter(4)
    log.write_bytes(old + b"\n")
    running = service(alerts_log=str(log)).start()
    with log.open("ab") as file:
        file.write(both + b"\n")
    running.hook(both)
    until(lambda: running.status()["duplicates"] == 1)
    running.stop()

    (archive / "ossec-alerts-02.json.gz").write_bytes(gzip.compress(log.read_bytes() + missed + b"\n"))
    log.unlink()
    log.write_bytes(today + b"\n")
    running.start()
    until(lambda: running.decided() == 3)
    assert [d.alert.id for d in running.store.alerts.from_seq(0)] == [
        json.loads(line)["id"] for line in (both, missed, today)
    ]
    assert running.status()["duplicates"] == 1


def test_scoring_goes_on_while_slack_hangs(service, slack, tmp_path):
    (log := tmp_path / "alerts.json").touch()
    running = service(alerts_log=str(log)).start()
    slack.delay = 14
    log.write_bytes(b"\n".join([*separate_incidents(20, kind=warned), *chatter(10_000), b""]))
    until(lambda: running.decided() == 10_020, 60)
    assert running.status()["pending"] >= 15


def test_a_full_disk_loses_nothing(service, slack):
    running = service(metrics_port=(port := free_port())).start()
    running.hook(*chatter(3))
    until(lambda: running.decided() == 3)
    # With this limit every write to a file fails, as it does on a full disk.
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    running.hook(*separate_incidents(2), *chatter(20, T0 + 9000))
    until(lambda: "Free some space" in get(port, "/health")[1])
    assert running.decided() == 3

    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    until(lambda: len(slack.cards) == 2 and running.decided() == 25 and get(port, "/health")[0] == 200)
    assert running.status()["duplicates"] == 0
    until(lambda: running.status()["healthy"])


def test_on_a_full_disk_waiting_cards_go_out_once_and_status_says_why(service, slack):
    slack.always["chat.postMessage"] = 503
    running = service().start()
    running.hook(*separate_incidents(2))
    until(lambda: running.decided() == 2)
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    slack.always.clear()
    until(lambda: len(reached(slack)) == 2 and "Free some space" in str(running.status()["problems"]))

    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    until(lambda: running.status()["healthy"] and not running.status()["pending"])
    assert len(slack.cards) == 2


def test_from_the_list_to_a_card_and_a_webhook_past_a_dead_receiver_with_a_heartbeat(service, slack):
    with Receiver() as tickets, Receiver() as dead, Receiver() as monitor:
        dead.hang.set()
        hooks = [{"url": dead.url}, {"url": tickets.url}]
        running = service(webhooks=hooks, heartbeat={"url_env": "PULSE", "every_seconds": 0.05}, log_level="debug")
        running.environment["PULSE"] = f"{monitor.url}/secret-path"
        running.start()
        assert not monitor.requests
        running.hook(raised(trifle(1), pc(1), T0))
        first_seen = until(lambda: slack.posts)[0]
        assert first_seen["text"].startswith("First seen")
        assert not tickets.requests
        slack.click(first_seen, "Open")
        slack.click(until(lambda: slack.cards)[0], "Take")
        until(lambda: len(tickets.events) == 2 and monitor.requests)
        assert [event["incident"]["state"] for event in tickets.events] == ["new", "taken"]
        assert not dead.events
        assert "secret-path" not in running.output


def test_a_dead_worker_ends_the_process(service):
    running = service()
    crash = "from triage import cli; from triage.service.jobs import PeriodicJobs\n"
    crash += "PeriodicJobs.run_due = lambda *_: int('akirE'[::-1]); cli.main()"
    (script := running.state.parent / "crash.py").write_text(crash)
    running.command[1:3] = [script]
    assert running.start(wait=False).process.wait(30) == 1
    running.stop()
    assert "The jobs worker died" in running.output
    assert "Erika" not in running.output


def test_debug_logs_hold_no_token_and_no_alert_text(service, slack):
    slack.failures["chat.postMessage"].extend(["invalid_auth", 503])
    slack.failures["apps.connections.open"].append("invalid_auth")
    running = service(log_level="debug").start()
    running.hook(b'{"rule": "Erika Musterfrau', sudo())
    until(lambda: slack.cards)
    running.stop()
    assert "invalid_auth" in running.output
    assert not re.search(f"{BOT_TOKEN}|{APP_TOKEN}|ticket|Musterfrau|shadow|sudo", running.output)


def test_systemd_hears_that_it_is_ready_and_alive(service, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0wazuh-triage-test-{os.getpid()}")
        systemd.settimeout(30)
        running = service()
        running.environment["NOTIFY_SOCKET"] = f"@wazuh-triage-test-{os.getpid()}"
        running.start()
        assert [systemd.recv(64) for _ in range(3)][1:] == [b"READY=1", b"WATCHDOG=1"]
    assert (running.state / "triage.db").stat().st_mode & 0o077 == 0


def test_the_configs_proxy_carries_both_the_api_and_the_socket(service, slack):
    seen = []

    def relay(source, target):
        with suppress(OSError), source:
            while data := source.recv(65536):
                target.sendall(data)

    def proxy(server):
        with suppress(OSError):
            while True:
                client = server.accept()[0]
                request = client.recv(65536)
                verb, target = request.decode().split()[:2]
                seen.append(verb)
                upstream = socket.create_connection(("127.0.0.1", int(re.search(r":(\d+)", target)[1])))
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n") if verb == "CONNECT" else upstream.sendall(request)
                for pair in ((client, upstream), (upstream, client)):
                    threading.Thread(target=relay, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=proxy, args=(server,), daemon=True).start()
        running = service(slack={"proxy": f"http://127.0.0.1:{server.getsockname()[1]}"})
        running.environment |= {"no_proxy": "", "NO_PROXY": ""}
        running.start(wait=False)
        # Through a proxy the SDK always speaks TLS to the socket, which the stand-in does not. The tunnel is enough.
        until(lambda: {"POST", "CONNECT"} <= set(seen))
        running.stop(signal.SIGKILL)
        server.shutdown(socket.SHUT_RDWR)


def test_rules_reload_and_a_bad_edit_keeps_the_last_good_ones(service, slack):
    rule = "- {id: quiet, action: suppress, match: {host: pc-1}, owner: lead, reason: test, expires: 2099-01-01}"
    running = service({"rules.yaml": ""}, rules="rules.yaml", slack={"leads": ["ULEAD"]}).start()
    (rules := running.state.parent / "rules.yaml").write_text(rule)
    until(lambda: "Reloaded the rules" in running.output)
    rules.write_text(rule.replace("owner: lead,", ""))
    told = until(lambda: slack.posts)[0]
    assert "`owner`" in text_of(told)
    assert "<@ULEAD>" in told["text"]
    running.hook(raised(trifle(1), pc(1), T0))
    until(running.decided)
    assert running.store.alerts.get(1).reason == "suppress_rule:quiet"
    assert [entry.what for entry in running.store.audit.entries()] == ["rules changed"] * 2


def test_shadow_mode_posts_only_the_digest(service, slack):
    running = service(shadow=True).start()
    running.hook(sudo())
    until(running.decided)
    running.stop()
    Periodic("digest").done(running.store, time.time() - 90_000)
    running.start()
    assert "1 forwarded in 1 incident" in text_of(until(lambda: slack.posts)[0])
    assert "shadow mode" in slack.posts[0]["text"]
    assert not slack.cards


def test_doctor_passes_a_sound_setup_and_names_each_slack_fault(service, slack, tmp_path, monkeypatch):
    (log := tmp_path / "alerts.json").write_bytes(sudo() + b"\n")
    running = service(alerts_log=str(log)).start()
    monkeypatch.setenv("SLACK_BOT_TOKEN", BOT_TOKEN)
    monkeypatch.setenv("SLACK_APP_TOKEN", APP_TOKEN)
    doctor = "doctor", "--config", running.config_file, "--wazuh-dir", tmp_path
    assert "CPUExecutionProvider" in cli(*doctor, "--test-card")
    assert "TEST" in text_of(slack.posts[0])

    slack.scopes, slack.channels = "chat:write", set()
    monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-wrong")
    log.write_bytes(sudo(time.time() + 7200) + b"\n")
    faults = cli(*doctor, fails=True)
    for fix in ("lacks commands", "/invite", "connections:write", "time synchronisation"):
        assert fix in faults


def test_a_failing_model_is_said_once_and_makes_health_bad(service, slack):
    running = service()
    (script := running.state.parent / "broken.py").write_text(
        "from model.scorer import Scorer; from triage import cli; load = Scorer.__init__\n"
        "def load_and_break(self, *given): load(self, *given); self.scores = lambda *_: 1 / 0\n"
        "Scorer.__init__ = load_and_break; cli.main()"
    )
    running.command[1:3] = [script]
    running.start()
    for count, line in enumerate(chatter(3), 1):
        running.hook(line)
        until(lambda count=count: running.status()["forwarded"] == count)
    until(lambda: running.status()["problems"] and not running.status()["pending"])
    assert sum("The model has failed" in post["text"] for post in slack.posts) == 1
    assert not slack.cards
    assert "Rolled up" in slack.everything
