"""A site in this process, and the real service in another."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from functools import cache
from itertools import count
from pathlib import Path

import yaml
from click.testing import CliRunner

from model.bundle import load_bundle
from model.scorer import Scorer
from slack_bot.cards import Cards
from slack_bot.client import Slack
from slack_bot.delivery.worker import Delivery
from tests.slack_stand_in import APP_TOKEN, BOT_TOKEN, CHANNEL
from triage.cli import main
from triage.config import load_config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.site import Site
from triage.incidents.actions import Actor, act_on_incident
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.store import Store

ROOT = Path(__file__).parents[1]
HOOK = ROOT / "wazuh_integration/custom-triage"
T0 = 1_772_409_600.0  # Monday, 2 March 2026, at midnight UTC.
WEB = Agent("001", "web-1", "10.0.0.11")
_clicks = count()


def pc(number):
    return Agent(f"{100 + number}", f"pc-{number}", f"10.30.{number // 250}.{number % 250 + 1}")


def novel(number, level=5):
    """A kind of alert of its own, which always calls for a person: its command is plainly an attack."""
    word = "".join("abcdefghij"[int(digit)] for digit in str(number))
    command = "mimikatz sekurlsa::logonpasswords"
    return alerts.event(100000 + number, level, f"Unheard-of event {word}", "custom", command=command)


def trifle(number, level=3, **data):
    """A kind of alert of its own, which scores low and is only listed."""
    word = "".join("abcdefghij"[int(digit)] for digit in str(number))
    return alerts.event(110000 + number, level, f"Everyday job {word} finished", "custom", **data)


def serious(number, level=12):
    """A kind of alert of its own, which calls for a person by its level alone. It is not urgent."""
    word = "".join("abcdefghij"[int(digit)] for digit in str(number))
    return alerts.event(100000 + number, level, f"Unheard-of event {word}", "custom")


def warned(number):
    """The same with a vendor's warning, so that it gets a card of its own even after a day's eight faint findings."""
    return serious(number) | {"data": {"action": "suspicious_activity"}}


def separate_incidents(count, time=T0, first=0, kind=serious):
    return [raised(kind(n), pc(n), time) for n in range(first, first + count)]


@cache
def scorer():
    return Scorer(load_bundle(), "cpu")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=30):
    """Waits for something to happen. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


def cli(*arguments, fails=False, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def write_config(folder, files=None, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files or {}).items():
        (folder / name).write_text(content)
    (folder / "config.yaml").write_text(yaml.safe_dump({"state_dir": "state"} | settings))
    return folder / "config.yaml"


class Clock:
    def __init__(self, now=T0):
        self.now = now

    def __call__(self):
        return self.now


class Bench:
    """The pipeline and store of one site, on a clock that the test moves."""

    def __init__(self, folder, files=None, clock=None, **settings):
        self.folder, self.config_file = folder, write_config(folder, files, **settings)
        self.config, self.clock = load_config(self.config_file), clock or Clock()
        self.site, self.store = Site(self.config), Store(self.config.state, durable=False)
        self.restart()

    def restart(self, model=None):
        self.pipeline = Pipeline(
            self.config, self.store, self.site, model or scorer(), posts=True, wall_clock=self.clock
        )

    def feed(self, lines, size=2048):
        return [decision for batch in batches(lines, size) for decision in self.pipeline.process(batch).decisions]

    def one(self, body, agent=WEB, time=T0):
        return self.feed([raised(body, agent, time)])[0]

    def judge(self, incident, verdict, user="U1"):
        actor = Actor(user, user.lower(), f"click {next(_clicks)}")
        act_on_incident(self.store, self.store.incidents.get(incident), verdict, actor, self.clock())

    def card(self, incident):
        return Cards(self.config, self.store, self.site).draw(self.store.incidents.get(incident))

    def connect(self, slack):
        self.delivery = Delivery(
            self.config, self.store, Cards(self.config, self.store, self.site), Slack(BOT_TOKEN, slack.url), self.clock
        )

    def deliver(self, seconds=None):
        """For that long, or until nothing is owed."""
        end = self.clock.now + (seconds or 7 * 3600)
        while self.clock.now < end and (seconds or self.store.outbox.pending()):
            self.clock.now += min(self.delivery.step(), end - self.clock.now) + 0.001
        assert seconds or not self.store.outbox.pending()


class Running:
    """`wazuh-triage serve`, pointed at the stand-in."""

    def __init__(self, folder, slack, /, files=None, tokens=True, **settings):
        settings["slack"] = {"channel": CHANNEL, "api_url": slack.url} | settings.get("slack", {})
        self.config_file, self.slack = write_config(folder, files, **settings), slack
        self.state, self.output, self.process = folder / "state", "", None
        self.environment = os.environ | ({"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN} if tokens else {})
        self.command = [sys.executable, "-m", "triage", "serve", "--config", self.config_file]

    def start(self, wait=True, **options):
        connections, ready = self.slack.connections, self.output.count("Ready.")
        self.process = subprocess.Popen(
            self.command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )
        self._reader = threading.Thread(target=self._read, args=(self.process.stdout,), daemon=True)
        self._reader.start()
        if wait:
            until(lambda: self.output.count("Ready.") > ready or self.process.poll() is not None)
            assert self.process.poll() is None, self.output
            until(lambda: self.slack.connections > connections or self.environment.get("SLACK_APP_TOKEN") != APP_TOKEN)
        return self

    def _read(self, stream):
        with stream:
            for line in stream:
                self.output += line

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
        code = self.process.wait(30)
        self._reader.join(5)
        return code

    def hook(self, *lines):
        for line in lines:
            alert = self.state.parent / "custom-triage-1-1.alert"
            alert.write_bytes(line + b"\n")
            arguments = [HOOK, alert, "", "", "", "", "10", "3", "> /dev/null 2>&1"]
            subprocess.run(
                arguments, env={"PATH": os.defpath, "WAZUH_TRIAGE_SPOOL": str(self.state / "spool")}, check=True
            )
            alert.unlink()

    def status(self):
        return json.loads(cli("status", "--config", self.config_file, "--json"))

    def decided(self):
        status = self.status()
        return status["forwarded"] + status["suppressed"]

    @property
    def store(self):
        return Store(self.state)
