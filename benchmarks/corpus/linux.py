"""Linux servers: commands through sudo, auditd and containers, file changes, rootcheck, ports, SSH and the web."""

from collections.abc import Callable
from functools import partial

from benchmarks.corpus.commands import Commands, Platform
from benchmarks.corpus.site import THREAT, UNKNOWN, Move, Site, guessed
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, Body, event

Runner = Callable[[str], Body]


def linux_site(site: Site, commands: Commands) -> None:
    hosts = [site.host("srv") for _ in range(site.rng.randint(25, 50))]
    admins = {site.person(): site.address("10.21") for _ in range(site.rng.randint(3, 6))}
    _commands(site, hosts, admins, commands.linux)
    _integrity(site, hosts)
    _rootcheck(site, hosts)
    _listeners(site, hosts)
    _ssh(site, hosts, admins)
    _web(site, hosts[0])


def _program(command: str) -> str:
    name = command.partition(" ")[0]
    return name if "/" in name else f"/usr/bin/{name}"


def _sudo(user: str, command: str) -> Body:
    command = command.removeprefix("sudo ")
    whole = (
        f"/bin/sh -c {command}" if set(command) & set("|;>$") else _program(command) + " " + command.partition(" ")[2]
    )
    body = alerts.sudo(user, whole.strip())
    return body | {"decoder": {"name": "sudo"}, "data": body["data"] | {"tty": "pts/0", "pwd": f"/home/{user}"}}


def _auditd(site: Site, uid: str, command: str) -> Body:
    words = ["bash", "-c", command] if set(command) & set("|;>$") else command.split()
    audit = {
        "type": "SYSCALL",
        "success": "yes",
        "pid": site.fill("<pid>"),
        "auid": uid,
        "uid": uid,
        "key": "audit-wazuh-c",
    }
    audit |= {"exe": _program(words[0]), "command": words[0], "execve": {f"a{n}": word for n, word in enumerate(words)}}
    return event(80792, 3, f"Audit: Command: {audit['exe']}.", "audit audit_command", audit=audit)


def _docker(container: str, command: str) -> Body:
    action = f"exec_start: {command}"
    docker = {"Type": "container", "Action": action, "status": action, "Actor": {"Attributes": {"name": container}}}
    text = f"Docker: Command launched in container {container}. Action: {action}"
    return event(87907, 3, text, "docker", integration="docker", docker=docker)


def _runner(site: Site, user: str) -> Runner:
    uid = str(1000 + sum(user.encode()) % 50)
    return site.rng.choice(
        [partial(_sudo, user), partial(_sudo, user), partial(_auditd, site, uid), partial(_docker, user)]
    )


def _commands(site: Site, hosts: list[Agent], admins: dict[str, str], commands: Platform) -> None:
    rng, names = site.rng, list(admins)
    for host in hosts:
        first_day = rng.randrange(site.days) if site.chance(0.15) else 0
        run, novelty = _runner(site, rng.choice(names)), rng.choice([0, 0.02, 0.1, 0.3])
        repertoire = [commands.harmless(site, "linux_admin") for _ in range(rng.choice([1, 2, 5, 12]))]
        for time in site.moments(rng.uniform(1, 6), first_day):
            command = commands.harmless(site, "linux_admin") if site.chance(novelty) else site.favourite(repertoire)
            site.add(time, host, run(command))
        if not first_day and site.chance(0.7):
            site.attack("camouflaged", [Move(host, run(commands.single(site, "linux_hostile")))], history_days=5)
    for time in site.moments(5):
        user = rng.choice(names) if site.chance(0.95) else site.person()
        run, logon = _runner(site, user), alerts.ssh_logon(user, admins.get(user) or site.address("10.21"))
        session = [run(command) for command, _ in commands.session(site, "linux_admin")]
        site.add_all(
            time, rng.choice(hosts), [logon, alerts.session_opened(user), *session, alerts.session_closed(user)], 40
        )
    for host in rng.choices(hosts, k=24):
        user = rng.choice([*names, "www-data", site.person()])
        run, steps = _runner(site, user), commands.intrusion(site, "linux_hostile", "linux_survey")
        if site.chance(0.4):
            steps = [(commands.single(site, "linux_hostile"), THREAT)]
        entry = [Move(host, alerts.ssh_logon(user, site.address()), UNKNOWN)] if site.chance(0.3) else []
        site.attack("commands", entry + [Move(host, run(command), label) for command, label in steps])


def _file(site: Site, path: str, added: bool = False) -> Body:
    body = alerts.file_changed(path)
    if added:
        body |= event(554, 5, "File added to the system.", "ossec syscheck syscheck_entry_added syscheck_file")
    details = {"path": path, "event": "added" if added else "modified", "uname_after": "root"}
    return body | {"syscheck": details | {"md5_after": site.fill("<hex>" * 4), "size_after": site.fill("<pid>")}}


def _integrity(site: Site, hosts: list[Agent]) -> None:
    rng = site.rng
    for host in hosts:
        restless = [site.text("restless_files") for _ in range(rng.randint(1, 3))]
        for time in site.moments(rng.choice([0.3, 1, 3])):
            site.add(time, host, _file(site, site.favourite(restless)))
    for host in rng.sample(hosts, 3):
        folder = site.text("document_folders")
        for time in site.moments(10):
            site.add(time, host, _file(site, folder + site.text("documents"), added=True))
        site.attack("planted file", [Move(host, _file(site, site.text("planted_files"), added=True))], history_days=3)
    for time in site.moments(1.2):
        package = site.word()
        paths = [site.text("package_files").replace("PACKAGE", package) for _ in range(rng.randint(1, 8))]
        # Now and then a package brings its own job or unit.
        paths += [site.text("package_jobs").replace("PACKAGE", package)] if site.chance(0.1) else []
        text, version = "New dpkg (Debian Package) installed.", site.fill("<version>")
        installed = event(2902, 7, text, "syslog dpkg config_changed", package=package, version=version)
        for host in rng.sample(hosts, rng.choice([1, 4, 15])):
            site.add_all(time + rng.uniform(0, 7200), host, [installed, *(_file(site, path) for path in paths)])
    for host in rng.sample(hosts, 14):
        added = site.chance(0.3)
        tampered = Move(host, _file(site, site.text("planted_files" if added else "guarded_files"), added))
        # The scan that finds the change may report harmless ones with it.
        others = [site.text("package_files").replace("PACKAGE", site.word()) for _ in range(rng.choice([0, 0, 4]))]
        site.attack("sensitive file", [*(Move(host, _file(site, path), UNKNOWN) for path in others), tampered], 1)


def _rootcheck(site: Site, hosts: list[Agent]) -> None:
    def finding(text: str) -> Body:
        title, _, path = text.partition(" @ ")
        description = "Host-based anomaly detection event (rootcheck)."
        body = event(510, 7, description, "ossec rootcheck", title=title, **({"file": path} if path else {}))
        return body | {"location": "rootcheck", "decoder": {"name": "rootcheck"}, "full_log": f"{title} {path}"}

    chronic = [site.text("rootcheck_chronic") for _ in range(2)]
    for host in site.rng.sample(hosts, 10):
        for time in site.moments(1):
            site.add_all(time, host, [finding(text) for text in chronic])
        if site.chance(0.4):
            site.attack("rootkit", [Move(host, finding(site.text("rootcheck_hostile")))], history_days=4)
    for time in site.moments(0.4):
        site.add(time, site.rng.choice(hosts), finding(site.text("rootcheck_harmless")))


def _listeners(site: Site, hosts: list[Agent]) -> None:
    def listing(ports: list[str]) -> str:
        return "ossec: output: 'netstat listening ports':\n" + "\n".join(map(site.fill, ports))

    def change(before: list[str], after: list[str]) -> Body:
        body = event(533, 7, "Listened ports status (netstat) changed (new port opened or closed).", "ossec")
        logs = {"previous_log": listing(before), "full_log": listing(after)}
        return body | logs | {"location": "netstat listening ports", "previous_output": logs["previous_log"]}

    for host in site.rng.sample(hosts, 8):
        usual = ["tcp 0.0.0.0:22 0.0.0.0:* 812/sshd"]
        passing = site.rng.choice(
            ["udp 0.0.0.0:<pid> 0.0.0.0:* 640/chronyd", "tcp 127.0.0.1:6010 0.0.0.0:* <pid>/sshd"]
        )
        for time in site.moments(2):
            site.add(time, host, change(usual, [*usual, passing]))
        if site.chance(0.5):
            site.attack(
                "listener", [Move(host, change(usual, [*usual, site.text("hostile_listeners")]))], history_days=5
            )


def _ssh(site: Site, hosts: list[Agent], admins: dict[str, str]) -> None:
    def failure(user: str, source: str) -> Body:
        tags = ["Credential Access", "Lateral Movement"], ["T1110.001", "T1021.004"]
        text, groups = "sshd: authentication failed.", "syslog sshd authentication_failed"
        return event(5760, 5, text, groups, *tags, dstuser=user, srcip=source, srcport=site.fill("<pid>"))

    for user, desk in admins.items():
        usual = site.rng.sample(hosts, 10)
        for time in site.moments(6):
            source = desk if site.chance(0.95) else site.address("10.21")
            typos = [failure(user, source)] * (site.rng.randint(1, 3) if site.chance(0.07) else 0)
            logon = [alerts.ssh_logon(user, source), alerts.session_opened(user), alerts.session_closed(user)]
            site.add_all(time, site.favourite(usual), typos + logon, 5)
    for time in site.moments(6):
        site.add_all(time, hosts[0], [failure("root", site.address())] * site.rng.randint(1, 3))
    for host in site.rng.choices(hosts[1:7], k=8):
        source, user = site.address(site.rng.choice(["", "", "10.22"])), site.rng.choice(["root", *admins])
        attempts = [failure(user, source) for _ in range(site.rng.randint(15, 45))]
        if site.chance(0.5):
            attempts.insert(8, alerts.ssh_brute_force(source))
        attempts += [alerts.ssh_logon(user, source)] if site.chance(0.5) else []
        site.attack("brute force", guessed(host, attempts), site.rng.choice([2, 10, 40]))
    for host in site.rng.sample(hosts[1:], 2):
        logon = alerts.ssh_logon(site.rng.choice(["root", *admins]), site.address())
        site.attack("outside logon", [Move(host, logon)], history_days=7)


def _web(site: Site, host: Agent) -> None:
    for time in site.moments(25):
        site.add(time, host, alerts.web_error(site.address(site.rng.choice(["", "10.21"])), site.text("missing_pages")))
    for _ in range(5):
        source = site.address()
        # A probe that finds nothing is what every server on the Internet gets.
        probes = [alerts.web_error(source, site.text("hostile_requests")) for _ in range(site.rng.randint(0, 5))]
        text, tags = "A web attack returned code 200 (success).", (["Initial Access"], ["T1190"])
        url = site.text("hostile_requests")
        served = event(31106, 6, text, "web accesslog attack", *tags, srcip=source, id="200", url=url)
        site.attack("web exploit", [*(Move(host, body, UNKNOWN) for body in probes), Move(host, served)], 5)
