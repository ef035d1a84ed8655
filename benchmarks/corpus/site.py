"""One labelled site: its calendar, its invented names and its alerts."""

import gzip
import random
import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import yaml

from triage.scenarios.alerts import Agent, Body, raised

Item = TypeVar("Item")
THREAT, FALSE_ALARM, UNKNOWN = "threat", "false_alarm", "unknown"
HOUR, DAY = 3600, 86400
FOLDS = 3
_NEW_YEAR = 1_735_689_600
_LOGS = (
    (range(1, 30), {"channel": "Microsoft-Windows-Sysmon/Operational", "providerName": "Microsoft-Windows-Sysmon"}),
    ((5001, 5007), {"channel": "Microsoft-Windows-Windows Defender/Operational"}),
    ((1102,), {"channel": "Security", "providerName": "Microsoft-Windows-Eventlog"}),
    (range(4600, 6500), {"channel": "Security", "providerName": "Microsoft-Windows-Security-Auditing"}),
    (range(7000, 7100), {"channel": "System", "providerName": "Service Control Manager"}),
)
_PLACEHOLDER = re.compile(r"<([a-z_]+)>")


class Move(NamedTuple):
    """One alert of an attack."""

    host: Agent
    body: Body
    label: str = THREAT


def guessed(host: Agent, attempts: Sequence[Body]) -> list[Move]:
    """The first attempts of a guessing attack cannot be told from typing errors, so they stay unknown."""
    return [Move(host, body, UNKNOWN if number < 6 else THREAT) for number, body in enumerate(attempts)]


def with_channel(body: Body) -> Body:
    """Sigma's rules for Windows apply only to an alert that names its log, as real ones do."""
    system = body.get("data", {}).get("win", {}).get("system")
    if system is not None and "channel" not in system:
        number = int(system["eventID"])
        system |= next((log for numbers, log in _LOGS if number in numbers), {"channel": "Application"})
    return body


def fold_of(name: str) -> int:
    return int.from_bytes(sha256(name.encode()).digest()[:4], "big") % FOLDS


@cache
def vocabulary(fold: int) -> dict[str, Any]:
    """The lists in this package's YAML files, and the fold's part of each file in templates/.

    The text model learns from the templates. A site uses one fold of them, so that a model exists which has seen none
    of its texts.
    """
    here = Path(__file__).parent
    lists = {name: entry for file in here.glob("*.yaml") for name, entry in yaml.safe_load(file.read_bytes()).items()}
    for file in here.glob("templates/*.txt"):
        lines = [line for line in file.read_text(encoding="utf-8").splitlines() if not line.startswith("# ")]
        lists[file.stem] = sorted(lines, key=lambda line: sha256(line.encode()).digest())[fold::FOLDS]
    return lists


class Site:
    """Times are seconds since the site's first midnight."""

    def __init__(self, name: str, seed: int, fold: int) -> None:
        self.name, self.vocabulary = name, vocabulary(fold)
        self.rng = random.Random(f"{name} {seed}")
        self.days = self.rng.randint(14, 21)
        # Sites lie in different time zones, and start on different days of the week.
        self.start = _NEW_YEAR + self.rng.randrange(300) * DAY + self.rng.randint(-8, 8) * HOUR
        self._rows: list[tuple[float, bytes, str]] = []
        self._hosts = self._attacks = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def times(self, mean: float) -> range:
        """A range whose length is `mean` on average."""
        return range(int(mean * self.rng.uniform(0.5, 1.5) + self.rng.random()))

    def favourite(self, items: Sequence[Item]) -> Item:
        """The first items are chosen often and the last ones seldom, as habits are."""
        return self.rng.choices(items, [(rank + 1) ** -1.6 for rank in range(len(items))])[0]

    def moment(self, day: int) -> float:
        """Mostly in working hours, but a hospital never closes."""
        return day * DAY + HOUR * (self.rng.uniform(7, 18) if self.chance(0.75) else self.rng.uniform(0, 24))

    def moments(self, per_day: float, first_day: int = 0) -> Iterator[float]:
        for day in range(first_day, self.days):
            yield from sorted(self.moment(day) for _ in self.times(per_day))

    def word(self) -> str:
        return "".join(self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou") for _ in range(3))

    def person(self) -> str:
        return self.rng.choice("abcdehjkmrst") + self.word()

    def host(self, prefix: str, device: bool = False) -> Agent:
        self._hosts += 1
        address = f"10.{20 + self._hosts % 3}.{self._hosts // 250}.{self._hosts % 250 + 2}"
        return Agent("000" if device else f"{self._hosts:03}", f"{prefix}{self._hosts:03}", address)

    def address(self, network: str = "") -> str:
        """An address that begins with `network`, or an invented one on the Internet."""
        parts = network.split(".") if network else [str(self.rng.choice([*range(31, 100), *range(176, 192)]))]
        return ".".join(parts + [str(self.rng.randint(1, 254)) for _ in range(4 - len(parts))])

    def text(self, name: str) -> str:
        """An entry of the vocabulary's list `name`, filled in."""
        return self.fill(self.rng.choice(self.vocabulary[name]))

    def fill(self, template: str) -> str:
        """Replace each `<placeholder>` with an invented value, or with an entry of the list of that name."""
        makers = {
            "word": self.word,
            "user": self.person,
            "ip": self.address,
            "inside": lambda: self.address("10.20"),
            "n": lambda: str(self.rng.randint(2, 60)),
            "pid": lambda: str(self.rng.randint(1000, 60000)),
            "hex": lambda: f"{self.rng.getrandbits(32):08x}",
            "guid": lambda: str(uuid.UUID(int=self.rng.getrandbits(128))),
            "version": lambda: ".".join(str(self.rng.randint(1, top)) for top in (30, 9, 4000)),
        }
        return _PLACEHOLDER.sub(
            lambda found: makers[found[1]]() if found[1] in makers else self.text(found[1]), template
        )

    def add(self, time: float, host: Agent, body: Body, label: str = FALSE_ALARM, step: str = "") -> None:
        alert_id = f"{int(self.start + time)}.{len(self._rows)}"
        line = raised(with_channel(body) | {"id": alert_id}, host, self.start + time)
        self._rows.append((time, line, f"{alert_id},{label},{step if label == THREAT else ''}\n"))

    def add_all(self, time: float, host: Agent, bodies: Sequence[Body], gap: float = 2) -> None:
        for body in bodies:
            self.add(time, host, body)
            time += self.rng.uniform(0.1, 2) * gap

    def attack(self, name: str, moves: Sequence[Move], gap: float = 40, history_days: int = 0) -> None:
        """Place an attack. One that shows only against a history waits for it. Some attacks come back on later days."""
        blank_history = not history_days and self.chance(0.15)
        days = [0 if blank_history else self.rng.randrange(max(1, history_days), self.days)]
        if self.chance(0.15):
            days += [day for day in range(days[0] + 1, self.days)[:5] if self.chance(0.6)]
        for day in days:
            self._attacks += 1
            time = self.moment(day)
            for move in moves:
                self.add(time, move.host, move.body, move.label, f"{name} {self._attacks}")
                time += self.rng.uniform(0.1, 2) * gap

    def lines(self) -> list[tuple[float, bytes]]:
        """The alerts so far, each with its time since 1970."""
        return [(self.start + time, line) for time, line, _ in self._rows]

    def write(self, folder: Path) -> str:
        """Write a labelled folder, and return a line that describes it."""
        folder.mkdir(parents=True, exist_ok=True)
        self._rows.sort()
        alerts = b"".join(line + b"\n" for _, line, _ in self._rows)
        labels = "id,label,step\n" + "".join(row for _, _, row in self._rows)
        (folder / "alerts.json.gz").write_bytes(gzip.compress(alerts, 1, mtime=0))
        (folder / "labels.csv.gz").write_bytes(gzip.compress(labels.encode(), 1, mtime=0))
        counts = Counter(row.split(",")[1] for _, _, row in self._rows)
        return (
            f"{self.name}: {self.days} days, {len(self._rows):,} alerts, {counts[UNKNOWN]:,} unknown, "
            f"{counts[THREAT]:,} threats in {self._attacks} attacks"
        )
