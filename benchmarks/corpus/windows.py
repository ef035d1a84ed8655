"""A Windows estate: recorded background and attacks, with the commands of administrators, agents and intruders."""

import base64
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from benchmarks.corpus.commands import Commands, Platform, grade, levelled
from benchmarks.corpus.office import directory_work, escaped
from benchmarks.corpus.recordings import Recorded, Recording, Recordings
from benchmarks.corpus.site import DAY, THREAT, Move, Site
from model.signs import DAMNING
from triage.scenarios.alerts import Agent, Body, file_dropped, new_service, windows

Desk = tuple[Agent, str]
Runner = Callable[[str], Body]

_SYSTEM32 = "C:\\Windows\\System32\\"
_CMD, _POWERSHELL = _SYSTEM32 + "cmd.exe", _SYSTEM32 + "WindowsPowerShell\\v1.0\\powershell.exe"
_USUAL_PARENTS = [_CMD, _CMD, _POWERSHELL, _POWERSHELL, "C:\\Windows\\explorer.exe", _SYSTEM32 + "svchost.exe"]
_FIRST_WORD = re.compile(r'"([^"]+)"|(\S+)')
_CMDLET = re.compile(r"[$\[(&.]|\w+-\w+|iex", re.IGNORECASE)


def windows_site(site: Site, recordings: Recordings, commands: Commands) -> None:
    desks = [(site.host("WS"), site.person()) for _ in range(site.rng.randint(40, 110))]
    estate = WindowsEstate(site, desks, commands.windows)
    estate.background(recordings)
    estate.administrators()
    estate.software()
    estate.recorded_attacks(recordings)
    estate.lone_alerts(recordings)
    estate.turned_jobs()
    estate.recorded_dedup_keys(recordings)
    estate.written_dedup_keys()
    estate.intruders()
    directory_work(site, estate.admins)


def _thinned(recording: Recording, copies: int) -> Recording:
    seen: Counter[tuple[str, ...]] = Counter()
    kept = []
    for alert in recording:
        seen[alert.kind] += 1
        if seen[alert.kind] <= copies:
            kept.append(alert)
    return kept


def _program(command: str) -> str:
    first = _FIRST_WORD.match(command)
    name = (first[1] or first[2]) if first else "cmd"
    if name.lower().startswith("powershell"):
        return _POWERSHELL
    return ("" if "\\" in name else _SYSTEM32) + name + ("" if "." in name[-4:] else ".exe")


def _with_command(alert: Recorded, desk: Desk, command: str) -> Body:
    body = alert.on(*desk)
    body["data"]["win"]["system"].pop("message", None)
    if command:
        body["data"]["win"]["eventdata"]["commandLine"] = escaped(command)
    return body


class WindowsEstate:
    def __init__(self, site: Site, desks: list[Desk], commands: Platform) -> None:
        self.site, self.rng, self.desks, self.commands = site, site.rng, desks, commands
        # Some computers arrive later, with somebody new at them.
        self.arrivals = {desk: self.rng.randrange(site.days) for desk in self.rng.sample(desks, len(desks) // 5)}
        self.admins = [site.person() for _ in range(3)]
        self._own_rule = self.rng.randint(100100, 119999), self.rng.randint(3, 6)

    def runner(self, user: str, parent: str, shell: str = "") -> Runner:
        """Reports commands under one rule, with one account, parent and shell."""
        channel = self.rng.choice(["audit", "audit", "audit", "sysmon", "own rule"])
        return partial(self._process, channel, user, parent, shell)

    def _process(self, channel: str, user: str, parent: str, shell: str, command: str) -> Body:
        if shell == "encoded":
            command = "powershell.exe -EncodedCommand " + base64.b64encode(command.encode("utf-16-le")).decode()
        elif shell == "cmd":
            command = f"cmd.exe /c {command}"
        elif shell or _CMDLET.match(command):
            command = f"powershell.exe -Command {command}"
        program, parent, command = map(escaped, (_program(command), parent, command))
        pid = self.rng.randrange(400, 20000, 4)
        if channel == "audit":
            details = {"newProcessName": program, "parentProcessName": parent, "newProcessId": hex(pid)}
            return windows(
                67027, 3, "A process was created.", 4688, "WEF", subjectUserName=user, commandLine=command, **details
            )
        details = {"image": program, "parentImage": parent, "commandLine": command, "processId": str(pid)}
        details |= {"user": f"CLINIC\\\\{user}", "processGuid": self.site.fill("{<guid>}")}
        if channel == "own rule":
            return windows(*self._own_rule, "Sysmon: process creation", 1, "sysmon sysmon_event1", **details)
        text, tags = "Suspicious Windows cmd shell execution", (["Discovery", "Execution"], ["T1087", "T1059.003"])
        return windows(92032, 3, text, 1, "sysmon sysmon_eid1_detections", *tags, **details)

    def _any_runner(self, user: str) -> Runner:
        return self.runner(user, self.rng.choice(_USUAL_PARENTS), self.rng.choice(["", "", "cmd", "powershell"]))

    def background(self, recordings: Recordings, alerts_a_day: int = 450) -> None:
        """More pieces of background come into use as the days pass, so that something harmless is always new."""
        site, copies = self.site, self.rng.randint(1, 3)
        pieces = [*recordings.background, *self.rng.sample(recordings.ordinary, len(recordings.ordinary) * 2 // 3)]
        pieces = [_thinned(piece, copies) for piece in self.rng.sample(pieces, len(pieces))]
        at_first = self.rng.uniform(0.25, 0.6)
        # At some sites a host mostly does what it did yesterday. At others anything happens anywhere.
        constancy, last = self.rng.choice([0, 0, 0.7]), {}
        for day in range(site.days):
            known = pieces[: 1 + int(len(pieces) * (at_first + (1 - at_first) * day / site.days))]
            alerts = 0
            for desk in self.rng.sample(self.desks, len(self.desks)):
                if alerts < alerts_a_day and self.arrivals.get(desk, 0) <= day:
                    piece = last[desk] = (
                        last[desk] if desk in last and site.chance(constancy) else self.rng.choice(known)
                    )
                    user = desk[1] if site.chance(0.8) else self.admins[0]
                    bodies = [alert.on(desk[0], user) for alert in piece[:80]]
                    site.add_all(site.moment(day), desk[0], bodies, self.rng.choice([0.3, 1, 10]))
                    alerts += len(bodies)

    def administrators(self) -> None:
        for time in self.site.moments(8):
            host, user = self.rng.choice(self.desks)
            run = self._any_runner(self.rng.choice([user, *self.admins]))
            session = self.commands.session(self.site, "windows_admin")
            self.site.add_all(time, host, [run(command) for command, _ in session], 40)

    def software(self, fleet: int = 8, runs_a_day: int = 5) -> None:
        """Management agents run their jobs daily. Installers and updaters reach a few hosts or many."""
        site = self.site
        for template in self.rng.sample(site.vocabulary["windows_agents"], 9):
            parent, command = template.split(" > ", 1)
            run = self.runner("SYSTEM", parent, "encoded" if _CMDLET.match(command) and site.chance(0.5) else "")
            hosts, first_day = self.rng.sample(self.desks, fleet), max(0, self.rng.randrange(-site.days, site.days))
            for time in site.moments(runs_a_day, first_day):
                site.add(time, self.rng.choice(hosts)[0], run(site.fill(command)))
        for time in site.moments(1.5):
            parent, command = site.text("windows_installers").split(" > ", 1)
            bodies = [self.runner("SYSTEM", parent)(command)]
            if site.chance(0.4):
                bodies.append(file_dropped(escaped(_program(command)), escaped(site.text("installer_files"))))
            if site.chance(0.3):
                bodies.append(new_service(site.word(), escaped(site.text("service_programs"))))
            for host, _ in self.rng.sample(self.desks, self.rng.choice([1, 1, 2, 5, 20])):
                site.add_all(time + self.rng.uniform(0, DAY / 8), host, bodies)

    def recorded_attacks(self, recordings: Recordings) -> None:
        engine = self.rng.sample(recordings.engine_attacks, len(recordings.engine_attacks) // 2)
        for recording in [*recordings.attacks, *engine]:
            desk, copies = self.rng.choice(self.desks), self.rng.randint(1, 4)
            # A site with fewer rules or log sources sees only part of an attack.
            context = self.rng.choice([0, 0, 0.3])
            alerts = [
                alert for alert in _thinned(recording, copies) if alert.label == THREAT or self.site.chance(context)
            ]
            moves = [Move(desk[0], alert.on(*desk), alert.label) for alert in alerts]
            self.site.attack("recorded", moves, self.rng.choice([1, 3, 20]))

    def lone_alerts(self, recordings: Recordings) -> None:
        """Often Wazuh raises one alert for a whole attack, with nothing before it or after it."""
        for recording in [*recordings.attacks, *recordings.engine_attacks]:
            if self.site.chance(0.6):
                desk = self.rng.choice(self.desks)
                alert = self.rng.choice([alert for alert in _thinned(recording, 1) if alert.label == THREAT])
                self.site.attack("lone alert", [Move(desk[0], alert.on(*desk))], history_days=3)

    def turned_jobs(self) -> None:
        for usual, turned in self.rng.sample(self.site.vocabulary["turned_jobs"], 4):
            host, run = self.rng.choice(self.desks)[0], self.runner(self.site.word(), _SYSTEM32 + "svchost.exe")
            for time in self.site.moments(self.rng.uniform(2, 8)):
                self.site.add(time, host, run(self.site.fill(usual)))
            self.site.attack("turned job", [Move(host, run(self.site.fill(turned)))], history_days=6)

    def recorded_dedup_keys(self, recordings: Recordings) -> None:
        """A recorded attack command, where the same account runs the same program from the same parent every day."""

        def suitable(recording: Recording) -> Recording:
            threats = [alert for alert in _thinned(recording, 1) if alert.label == THREAT and alert.command]
            return [alert for alert in threats if alert.program in recordings.everyday and not alert.damning]

        candidates = [alert for recording in recordings.attacks for alert in suitable(recording)]
        # Some engine logs hold hundreds of variants of one command.
        engine = [self.rng.choice(found) for found in map(suitable, recordings.engine_attacks) if found]
        candidates += self.rng.sample(engine, len(engine) // 2)
        for alert in self.rng.sample(candidates, min(30, len(candidates))):
            desk = self.rng.choice(self.desks)
            pool = [text for text in map(levelled, recordings.everyday[alert.program]) if grade(text) < DAMNING]
            if pool:
                run = partial(_with_command, alert, desk)
                self._dedup_key(desk[0], run, lambda pool=pool: self.site.fill(self.rng.choice(pool)))
                if self.site.chance(0.8):
                    self.site.attack("camouflaged", [Move(desk[0], run(""))], history_days=5)

    def written_dedup_keys(self) -> None:
        for host, user in self.rng.sample(self.desks, 24):
            shell = self.rng.choice(["cmd", "powershell"])
            parent = self.site.text("remote_parents") if self.site.chance(0.15) else self.rng.choice(_USUAL_PARENTS)
            run = self.runner(user, parent, shell)
            self._dedup_key(host, run, partial(self.commands.harmless, self.site, "windows_admin"))
            if self.site.chance(0.6):
                command = self.commands.single(self.site, "windows_hostile")
                self.site.attack("camouflaged", [Move(host, run(command))], history_days=5)

    def _dedup_key(self, host: Agent, run: Runner, draw: Callable[[], str]) -> None:
        repertoire = [draw() for _ in range(self.rng.choice([1, 3, 6, 10]))]
        novelty = self.rng.choice([0, 0.03, 0.1])
        for time in self.site.moments(self.rng.uniform(1, 3)):
            self.site.add(time, host, run(draw() if self.site.chance(novelty) else self.site.favourite(repertoire)))

    def intruders(self) -> None:
        site = self.site
        for host, user in self.rng.sample(self.desks, 26):
            run = self._any_runner(self.rng.choice([user, user, "SYSTEM", *self.admins]))
            if site.chance(0.2):
                run = self.runner(user, site.text("exploited_parents"), "cmd")
                steps = [(site.text("windows_survey"), THREAT)]
            elif site.chance(0.5):
                steps = [(self.commands.single(site, "windows_hostile"), THREAT)]
            else:
                steps = self.commands.intrusion(site, "windows_hostile", "windows_survey")
            site.attack("commands", [Move(host, run(command), label) for command, label in steps])
        for host, _ in self.rng.sample(self.desks, 3):
            site.attack("service", [Move(host, new_service(site.word(), escaped(site.text("hostile_services"))))])
