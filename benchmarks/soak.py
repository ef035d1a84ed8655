"""Kills the service 1,000 times, amid log rotations, a full disk, clock jumps and every kind of Slack error.

It fails unless each synthetic alert ends with exactly one decision and each incident is delivered. The kills, the limit
on file size and the wrong clock apply only to the soak's own child process. Slack and the webhook are local stand-ins.
"""

import gzip
import json
import os
import random
import re
import resource
import signal
import struct
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import arguments, print_machine, print_table
from slack_bot.errors import TROUBLES
from tests.receiver import Receiver
from tests.slack_stand_in import BOT_TOKEN, CHANNEL, ODD_ANSWERS, StandIn, text_of
from tests.support import HOOK, ROOT, novel, pc, serious, trifle, until, write_config
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store import FILE, Store
from triage.store.database import read_only
from triage.store.webhooks import WebhookQueue

YEAR = 365 * 86400
SLACK_ERRORS = [*TROUBLES, *ODD_ANSWERS, "an_unlisted_error", 429, 404, 500, 503, "drop", "accept and drop"]
_KINDS = f"kinds of Slack error, of {len(SLACK_ERRORS)}"
_JUMPS = [YEAR, -YEAR, 3 * 3600, -1800]
# One life of the service in so many meets each of these.
_NEW_INCIDENT, _KILLED_IN_A_CALL, _KILLED_AT_START, _ROTATION, _FULL_DISK, _JUMP = 10, 5, 6, 7, 9, 4
_CATCHES_UP = 20


class Child:
    """The service, started by benchmarks/soak_child.py."""

    def __init__(self, config_file: Path) -> None:
        self._offset_file = config_file.with_name("clock-offset")
        self._offset_file.write_bytes(bytes(8))
        environment = {
            name: value for name, value in os.environ.items() if name not in ("NOTIFY_SOCKET", "SLACK_APP_TOKEN")
        }
        self._parent = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.soak_child", config_file, self._offset_file],
            cwd=ROOT,
            env=environment | {"SLACK_BOT_TOKEN": BOT_TOKEN},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.log: list[str] = []
        self._ready, self._pid = threading.Event(), 0
        threading.Thread(target=self._read_log, daemon=True).start()

    def _read_log(self) -> None:
        for line in self._parent.stderr:
            self.log.append(line)
            if "Ready." in line:
                self._ready.set()

    def _ask(self) -> int:
        print(file=self._parent.stdin, flush=True)
        return int(self._parent.stdout.readline())

    def start(self, wait: bool = True) -> None:
        self._ready.clear()
        self._pid = self._ask()
        if wait and not self._ready.wait(60):
            raise AssertionError(f"The service did not start:\n{''.join(self.log[-20:])}")

    def kill(self) -> int:
        """Returns its exit code."""
        pid, self._pid = self._pid, 0
        os.killpg(pid, signal.SIGKILL)
        return self._ask()

    def fill_disk(self, full: bool) -> None:
        """With this limit each of its writes to a file fails, as on a full disk."""
        limit = 1 if full else resource.RLIM_INFINITY
        resource.prlimit(self._pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

    def shift_clock(self, seconds: float) -> None:
        with self._offset_file.open("r+b") as file:
            file.write(struct.pack("d", seconds))

    def close(self) -> None:
        if self._pid:
            self.kill()
        self._parent.stdin.close()
        self._parent.wait()


class Wazuh:
    """Writes alerts.json, rotates it into dated archives, and gives some alerts to the hook too."""

    def __init__(self, folder: Path, rng: random.Random) -> None:
        self.log, self._spool, self._rng = folder / "alerts/alerts.json", folder / "state/spool", rng
        self.log.parent.mkdir(parents=True)
        self.log.touch()
        self.ids: list[str] = []
        self._day, self._began = date.today(), time.time()

    def raise_alerts(self, life: int) -> None:
        story = life // _NEW_INCIDENT
        bodies = [(serious(story) if story % 3 else novel(story), pc(story))] * 2
        bodies.append((trifle(story), pc(2000 + story)))
        bodies += [(alerts.antivirus_update(), pc(5000 + n)) for n in range(self._rng.randrange(1, 40))]
        lines = [raised(body, agent, self._began + (len(self.ids) + n) / 100) for n, (body, agent) in enumerate(bodies)]
        self.ids += [json.loads(line)["id"] for line in lines]
        (handed := self.log.with_name("for-the-hook")).write_bytes(lines[0] + b"\n")
        subprocess.run([HOOK, handed], env={"PATH": os.defpath, "WAZUH_TRIAGE_SPOOL": str(self._spool)}, check=True)
        with self.log.open("ab") as file:
            # Half of the hook's alerts come by the file too.
            file.write(b"\n".join(lines[self._rng.randrange(2) :]) + b"\n")

    def rotate(self) -> None:
        archive = self.log.parent / f"{self._day:%Y/%b/ossec-alerts-%d}.json"
        archive.parent.mkdir(parents=True, exist_ok=True)
        self._day += timedelta(days=1)
        self.log.rename(archive)
        self.log.touch()
        archive.with_suffix(".json.gz").write_bytes(gzip.compress(archive.read_bytes(), 1))
        archive.unlink()


class Soak:
    def __init__(self, folder: Path, slack: StandIn, tickets: Receiver, seed: int) -> None:
        self._slack, self._tickets, self._rng = slack, tickets, random.Random(seed)
        self._wazuh, self._state = Wazuh(folder, self._rng), folder / "state"
        settings = {"channel": CHANNEL, "api_url": slack.url}
        config_file = write_config(
            folder,
            alerts_log=str(self._wazuh.log),
            slack=settings,
            console={"enabled": False},
            webhooks=[{"url": tickets.url}],
        )
        self.child = Child(config_file)
        self._errors = cycle(self._rng.sample(SLACK_ERRORS, len(SLACK_ERRORS)))
        self._jumps, self._met, self._failing, self._served = cycle(_JUMPS), Counter[str](), True, set()
        self._called = threading.Event()
        slack.refuse = self._slack_error
        tickets.refuse = lambda _: 503 if self._failing and self._rng.random() < 0.2 else None

    def _slack_error(self, method: str, body: dict) -> str | int | None:
        self._called.set()
        if self._failing and len(self._slack.calls) % 2:
            self._served.add(error := next(self._errors))
            self._met["Slack errors"] += 1
            return error
        return None

    def live_and_die(self, life: int) -> None:
        child, early = self.child, life % _KILLED_AT_START == _KILLED_AT_START - 1
        child.start(wait=not early)
        if life % _JUMP == 1:
            # It stays wrong through the next start.
            child.shift_clock(next(self._jumps))
            self._met["clock jumps"] += 1
        elif life % _JUMP == 2:
            child.shift_clock(0)
        if life % _FULL_DISK == 3 and not early:
            child.fill_disk(True)
            self._met["full disks"] += 1
        self._called.clear()
        self._wazuh.raise_alerts(life)
        if life % _ROTATION == 4:
            self._wazuh.rotate()
            self._met["rotations"] += 1
        if life % _KILLED_IN_A_CALL == 0 and not early:
            self._called.wait(0.3)
            time.sleep(self._rng.uniform(0, 0.01))
        else:
            # On a busy machine every life would otherwise end in the same backlog, and no later batch would be tried.
            if life % _CATCHES_UP == 7 and not early and life % _FULL_DISK != 3:
                until(lambda: not self._undecided(), 120)
            time.sleep(self._rng.uniform(0, 0.08))
        code = child.kill()
        self._met["kills"] += 1
        assert code == -signal.SIGKILL, f"The service ended by itself:\n{''.join(child.log[-20:])}"

    def _undecided(self) -> int:
        with closing(read_only(self._state / FILE)) as database:
            (decided,) = database.execute("SELECT count(*) FROM alerts").fetchone()
        return max(len(self._wazuh.ids) - decided, 0)

    def recover(self) -> None:
        """The last life begins on a full disk too, and must get over it without a restart."""
        self._failing = False
        self._met["alerts decided before the last life"] = len(self._wazuh.ids) - self._undecided()
        self.child.shift_clock(0)
        self.child.start()
        seen = len(self.child.log)
        self.child.fill_disk(True)
        self._wazuh.raise_alerts(self._met["kills"])
        until(lambda: any("cannot write" in line for line in self.child.log[seen:]))
        self.child.fill_disk(False)
        self._met["full disks"] += 1
        store = Store(self._state)

        def owed() -> dict[str, object]:
            time.sleep(0.2)
            if not (undecided := self._undecided()):
                # News of a flood is batched, and waits for up to six hours.
                self.child.shift_clock(12 * 3600)
            left = {
                "decisions": undecided,
                "Slack calls": store.run("SELECT kind, count(*) FROM outbox GROUP BY kind").fetchall(),
                "changes": store.outbox.openings.changes(1),
                "webhook events": WebhookQueue(store).pending(),
                "events for Wazuh": self._opened(store) - self._told_wazuh(),
            }
            return {name: each for name, each in left.items() if each}

        deadline = time.monotonic() + 300
        while left := owed():
            assert time.monotonic() < deadline, f"Still owed: {left}\n{''.join(self.child.log[-20:])}"

    def _opened(self, store: Store) -> set[int]:
        return {incident.id for incident in store.incidents.since() if not incident.listed}

    def _told_wazuh(self) -> set[int]:
        events = (self._state / "wazuh-triage-events.json").read_text() if any(self._state.glob("*events.json")) else ""
        return set(map(int, re.findall(r'"event":"incident","incident":(\d+)', events)))

    def check(self) -> dict[str, int]:
        store, slack = Store(self._state), self._slack
        store.check()
        decisions = list(store.alerts.from_seq(0))
        assert Counter(d.alert.id for d in decisions) == Counter(self._wazuh.ids), "not one decision for each alert"
        assert not store.totals()["rejected"], "a line was rejected"
        incidents, opened = {d.incident for d in decisions if d.incident}, self._opened(store)
        shown = "\n".join(map(text_of, slack.messages.values()))
        assert not incidents - set(map(int, re.findall(r"Incident (\d+)", shown))), "an incident did not reach Slack"
        assert opened == {event["incident"]["id"] for event in self._tickets.events}, "the webhook missed an incident"
        assert not slack.malformed, "Slack was sent a malformed message"
        assert not any("worker died" in line for line in self.child.log), "a worker died"
        cards = [re.match(r"Incident (\d+)", card["text"])[1] for card in slack.cards]
        return {
            **self._met,
            _KINDS: len(self._served),
            "alerts, each decided once": len(decisions),
            "incidents, each delivered": len(incidents),
            "cards posted again": len(cards) - len(set(cards)),
        }


def soak(folder: Path, kills: int, seed: int = 0) -> dict[str, int]:
    """Returns what happened, and raises AssertionError if anything was lost."""
    slack = StandIn()
    with Receiver() as tickets:
        run = Soak(folder, slack, tickets, seed)
        try:
            for life in range(kills):
                run.live_and_die(life)
            run.recover()
            return run.check()
        finally:
            run.child.close()
            slack.close()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_machine()
    began = time.monotonic()
    with TemporaryDirectory() as folder:
        counts = soak(Path(folder), options.kills, options.seed)
    assert options.kills < 1000 or counts[_KINDS] == len(SLACK_ERRORS), "not every kind of Slack error was met"
    print_table(["Soak", "Count"], [*counts.items(), ("seconds", round(time.monotonic() - began))])


if __name__ == "__main__":
    main()
