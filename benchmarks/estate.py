"""A synthetic Windows estate: everyday noise, a patch day, a rollout, routine level-15 alerts and planted attacks.

Prints the false cards of each day and what became of each attack step. The estate is invented, so this shows how
routine and grouping behave at scale, and is no measure of accuracy.
"""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import tee

from benchmarks.corpus.site import with_channel
from benchmarks.tables import arguments, print_table
from foundation.history import DAY, HOUR
from foundation.interpreter import tune_interpreter
from model.bundle import load_bundle
from model.scorer import Scorer
from triage.config import Config
from triage.learning.evaluation import decisions
from triage.records import Decision, Outcome
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, Body, windows
from triage.scenarios.hospital import START

Planned = tuple[float, Agent, Body, str]
_SYSTEM, _TEMP = "C:\\\\Windows\\\\System32\\\\", "C:\\\\Users\\\\staff\\\\AppData\\\\Local\\\\Temp\\\\"
# From the worst to the best.
_FATES = {Outcome.SUPPRESS: "LOST", Outcome.LIST: "listed", Outcome.JOIN: "added to a card", Outcome.NOTIFY: "notified"}
_APPLICATIONS = [f"clinic{first}{second}" for first in "abcdef" for second in "ghijklmnop"]


class Estate:
    def __init__(self, hosts: int, alerts_a_day: int, seed: int = 0) -> None:
        self._rng, self._alerts_a_day = random.Random(seed), alerts_a_day
        agents = [Agent(f"{n + 1:04d}", f"host-{n}", f"10.{30 + n // 250}.0.{n % 250 + 1}") for n in range(hosts)]
        tenth = max(hosts // 10, 3)
        self.linux, self.servers, self.desktops = (
            agents[: tenth // 2 + 1],
            agents[tenth // 2 + 1 : tenth + 2],
            agents[tenth + 2 :],
        )

    def _everyday(self, hour: float) -> tuple[Agent, Body]:
        rng = self._rng
        desktop, server, linux = rng.choice(self.desktops), rng.choice(self.servers), rng.choice(self.linux)
        # One logon in fifty is a colleague's, and each desktop uses one file server.
        user = f"user{(rng.choice(self.desktops) if rng.random() < 0.02 and 7 < hour < 18 else desktop).id}"
        own_server = self.servers[int(desktop.id) % len(self.servers)]
        application = _APPLICATIONS[min(int(rng.paretovariate(0.8)) - 1, len(_APPLICATIONS) - 1)]
        choices = [
            (14, lambda: (desktop, alerts.windows_logon(user, "", rng.choice((2, 7))))),
            (14, lambda: (desktop, windows(60137, 3, "Windows User Logoff", 4634, targetUserName=user, logonType="2"))),
            (22, lambda: (own_server, alerts.windows_logon(f"user{desktop.id}", desktop.ip, 3))),
            (12, lambda: (desktop, alerts.windows_logon("SYSTEM", "", 5))),
            (8, lambda: (desktop, windows(60642, 3, "Software protection service scheduled successfully.", 16384))),
            (5, lambda: (desktop, windows(61104, 3, "Service startup type was changed", 7040, param4="BITS"))),
            (
                8,
                lambda: (
                    desktop,
                    alerts.file_changed("HKEY_LOCAL_MACHINE\\System\\CurrentControlSet\\Services\\W32Time"),
                ),
            ),
            (
                2,
                lambda: (
                    desktop,
                    windows(
                        60122,
                        5,
                        "Logon Failure - Unknown user or bad password",
                        4625,
                        "authentication_failed",
                        targetUserName=user,
                        subStatus="0xc000006a",
                        logonType="2",
                    ),
                ),
            ),
            (
                1,
                lambda: (
                    desktop,
                    windows(60602, 9, "Windows application error event.", 1000, processName=f"{application}.exe"),
                ),
            ),
            (
                4,
                lambda: (
                    desktop,
                    alerts.file_dropped(
                        f"{_SYSTEM}powershell.exe", f"{_TEMP}__PSScriptPolicyTest_{rng.randrange(10**6)}.ps1"
                    ),
                ),
            ),
            (0.1, lambda: (server, alerts.windows_logon("admin-it", self.desktops[0].ip, 10))),
            (5, lambda: (linux, alerts.mail_logon(f"user{linux.id}"))),
            (1, lambda: (linux, alerts.antivirus_update())),
        ]
        return rng.choices([make for _, make in choices], [share for share, _ in choices])[0]()

    def _events(self, day: int) -> Iterator[Planned]:
        rng, midnight = self._rng, START + day * DAY
        for host in self.desktops + self.servers if day % 14 in (8, 10) else ():
            time = midnight + rng.uniform(9, 13) * HOUR
            if day % 14 == 8:
                yield from ((time, host, alerts.vulnerability(f"CVE-2026-{day}0{n}"), "") for n in range(3))
                yield time + 300, host, windows(60610, 3, "Windows installer began an installation process.", 1040), ""
                yield from (
                    (time + 400 + n, host, alerts.file_changed(f"{_SYSTEM}patched{n}.dll"), "") for n in range(8)
                )
            else:
                yield (
                    time,
                    host,
                    alerts.new_service(f"Rollout{'ABC'[day // 14 % 3]}", "C:\\\\Program Files\\\\R\\\\agent.exe"),
                    "",
                )

    def _attacks(self, day: int) -> Iterator[Planned]:
        """One a day from the ninth, also on the patch day and during the rollout."""
        rng = self._rng
        victim, server, linux = rng.choice(self.desktops[1:]), rng.choice(self.servers), rng.choice(self.linux)
        chains = [
            {
                "stolen remote logon": (server, [alerts.windows_logon("admin-it", victim.ip, 10)]),
                "new service": (server, [alerts.new_service("WinUpd", "C:\\\\Windows\\\\Temp\\\\w.exe")]),
                "protection off": (server, [alerts.protection_off()]),
                "log cleared": (server, [alerts.log_cleared("admin-it")]),
            },
            {
                "dropper under the noisy rule": (
                    victim,
                    [alerts.file_dropped("C:\\\\Office\\\\WINWORD.EXE", f"{_TEMP}a.exe")],
                ),
                "files encrypted": (victim, [alerts.file_changed(f"C:\\Users\\a\\{n}.docx") for n in range(200)]),
            },
            {
                "password guessing": (
                    server,
                    [
                        windows(
                            60122,
                            5,
                            "Logon Failure - Unknown user or bad password",
                            4625,
                            "authentication_failed",
                            targetUserName="admin-it",
                            subStatus="0xc000006a",
                            logonType="3",
                            ipAddress=victim.ip,
                        )
                    ]
                    * 60,
                ),
                "quiet sudo": (
                    linux,
                    [alerts.ssh_logon(f"user{victim.id}", victim.ip), alerts.sudo(f"user{victim.id}", "/bin/bash")],
                ),
            },
        ]
        time = START + day * DAY + rng.uniform(9, 13) * HOUR
        for step, (host, bodies) in chains[day % 3].items() if day >= 8 else ():
            time += 300
            yield from ((time + n, host, body, f"day {day + 1}: {step}") for n, body in enumerate(bodies))

    def stream(self, days: int) -> Iterator[tuple[bytes, str]]:
        """Each alert with its attack step, which is empty for a harmless one."""
        return ((line, step) for _, line, step in self.timed(days))

    def timed(self, days: int) -> Iterator[tuple[float, bytes, str]]:
        rng = self._rng
        for day in range(days):
            hours = [
                rng.gauss(12, 3) % 24 if rng.random() < 0.7 else rng.uniform(0, 24) for _ in range(self._alerts_a_day)
            ]
            planned = [(START + day * DAY + hour * HOUR, *self._everyday(hour), "") for hour in hours]
            for time, host, body, step in sorted(
                [*planned, *self._events(day), *self._attacks(day)], key=lambda plan: plan[0]
            ):
                yield time, alerts.raised(with_channel(body), host, time), step


class Daily:
    """The false messages of each day, and the fate of each attack step."""

    def __init__(self) -> None:
        self.cards, self.notices, self.listed = Counter[int](), Counter[int](), Counter[int]()
        self.reasons, self.fates = Counter[str](), dict[str, Outcome]()
        self._with_card: set[int | None] = set()
        self._last_incident = 0

    def add(self, decision: Decision, step: str) -> None:
        day, incident = int((decision.alert.time - START) // DAY), decision.incident or 0
        if step:
            self.fates[step] = max(self.fates.get(step, Outcome.SUPPRESS), decision.outcome, key=list(_FATES).index)
        elif decision.notified:
            (self.notices if incident in self._with_card else self.cards)[day] += 1
            self.reasons[decision.reason] += 1
        elif decision.listed and incident > self._last_incident:
            self.listed[day] += 1
        self._last_incident = max(self._last_incident, incident)
        if decision.notified:
            self._with_card.add(incident)

    def print(self, days: range) -> None:
        rows = (("False cards", self.cards), ("False notices", self.notices), ("Lines on the list", self.listed))
        print_table(
            ["Day", *(str(day + 1) for day in days)], ([name, *(counts[day] for day in days)] for name, counts in rows)
        )
        print_table(["Reason", "False messages"], self.reasons.most_common())
        steps = [(step.partition(": ")[2], fate) for step, fate in self.fates.items()]
        counts = Counter(steps)
        print_table(
            ["Attack step", *_FATES.values()],
            ([name, *(counts[name, fate] for fate in _FATES)] for name in dict(steps)),
        )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--hosts", type=int, default=1500)
    parser.add_argument("--alerts-a-day", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=14)
    options = parser.parse_args()
    tune_interpreter()
    lines, steps = tee(Estate(options.hosts, options.alerts_a_day).stream(options.days))
    daily = Daily()
    for decision, (_, step) in zip(
        decisions((line for line, _ in lines), Config(), Scorer(load_bundle())), steps, strict=True
    ):
        daily.add(decision, step)
    daily.print(range(options.days))


if __name__ == "__main__":
    main()
