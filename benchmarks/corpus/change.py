"""Harmless change: staff, hosts, addresses, folders, versions and temporary names come and go at every site."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.corpus.office import escaped
from benchmarks.corpus.quiet import file_event, quiet_sources
from benchmarks.corpus.site import DAY, HOUR, Site
from benchmarks.corpus.vendors import Vendor
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, Body, event, windows


@dataclass
class _Desk:
    user: str
    host: Agent
    address: str
    first_day: int


def change_site(site: Site) -> None:
    desks = [_desk(site) for _ in range(site.rng.randint(12, 40))]
    for _ in range(2):
        _network_logons(site, desks)
        _share(site, desks)
    for _ in range(4):
        _fleet_chore(site, desks)
        _passing_names(site)
    _versions(site, desks)
    quiet_sources(site, 45)
    for _ in range(4):
        _exposed_server(site)


def _desk(site: Site) -> _Desk:
    first_day = site.rng.randrange(3, site.days) if site.chance(0.25) else 0
    return _Desk(site.person(), site.host("LT"), site.address(site.rng.choice(["10.21.1", "10.21.2"])), first_day)


def _network_logons(site: Site, desks: list[_Desk]) -> None:
    """Addresses are leased, and computers are replaced."""
    rng, servers = site.rng, [site.host("FS") for _ in range(site.rng.randint(1, 3))]
    rule_id, level, text, tags = rng.choice(
        [
            (60106, 3, "Windows logon success.", (["Defense Evasion", "Initial Access"], ["T1078"])),
            (92652, 6, "Successful Remote Logon Detected - NTLM authentication", (["Lateral Movement"], ["T1550.002"])),
        ]
    )
    for desk in desks:
        address, computer = desk.address, desk.host.name
        for time in site.moments(rng.choice([0.2, 1, 3]), desk.first_day):
            if site.chance(0.04):
                address, computer = site.address("10.21"), site.host("LT").name if site.chance(0.3) else computer
            details = {"targetUserName": desk.user, "ipAddress": address, "workstationName": computer, "logonType": "3"}
            body = windows(rule_id, level, text, 4624, "windows_security authentication_success", *tags, **details)
            site.add(time, site.favourite(servers), body)


def _share(site: Site, desks: list[_Desk]) -> None:
    """Saving a document makes and deletes temporary files. Projects bring new folders."""
    rng, server = site.rng, site.host("FS")
    root, mark = rng.choice([("d:\\shares", "\\"), ("e:\\data\\departments", "\\"), ("/srv/share", "/")])
    folders, names_user = [site.word() for _ in range(rng.randint(2, 8))], site.chance(0.6)

    for time in site.moments(rng.uniform(4, 20)):
        desk = site.favourite([each for each in desks if each.first_day * DAY <= time] or desks)
        if site.chance(0.03):
            folders.insert(0, rng.choice([site.word(), mark.join((rng.choice(folders), site.word()))]))
        folder, document = mark.join((root, rng.choice(folders), "")), site.text("office_documents")
        lock, scratch = f"~${document}", site.fill("<hex>.tmp")
        steps = [("added", lock), ("added", scratch), ("deleted", scratch), ("modified", document), ("deleted", lock)]
        site.add_all(
            time, server, [file_event(kind, folder + name, desk.user * names_user) for kind, name in steps], 10
        )


def _fleet_chore(site: Site, desks: list[_Desk]) -> None:
    """Every computer does it, each under its own name. So do a new one and one that is seldom switched on."""
    rng, name, program = site.rng, site.word(), escaped(site.text("service_programs"))
    persistence = ["Persistence"], ["T1098"]

    def account_changed(desk: _Desk) -> Body:
        names = {"subjectUserName": f"{desk.host.name}$", "targetUserName": desk.user, "displayName": desk.user.title()}
        return windows(
            60110, 8, "User account changed", 4738, "windows_security account_changed", *persistence, **names
        )

    def task_made(desk: _Desk) -> Body:
        details = {"subjectUserName": desk.user, "taskName": f"\\\\{name} Update-{desk.user}"}
        return windows(60228, 4, "A scheduled task was created", 4698, "windows_security", *persistence, **details)

    def script_dropped(desk: _Desk) -> Body:
        path = site.fill(f"C:\\Users\\{desk.user}\\AppData\\Local\\Temp\\{name}_<hex>.<word>.ps1")
        return alerts.file_dropped(escaped(f"C:\\Windows\\System32\\{name}.exe"), escaped(path))

    chores: list[Callable[[_Desk], Body]] = [
        account_changed,
        task_made,
        script_dropped,
        lambda desk: alerts.new_service(site.fill(f"{name}_<hex>"), program),
        lambda desk: alerts.file_changed(site.fill(f"HKEY_USERS\\S-1-5-21-7-{desk.host.id}\\Software\\{name}\\<guid>")),
    ]
    chore = rng.choice(chores)
    for desk in desks:
        for time in site.moments(rng.choice([0.08, 0.7, 1, 1]), desk.first_day):
            site.add(time, desk.host, chore(desk))


def _passing_names(site: Site) -> None:
    """Containers, interfaces and jobs get generated names. A redeployment renews them all, and servers are added."""
    rng, vendor, field = site.rng, Vendor(site), site.rng.choice(["name", "dev", "object", "id", site.word()])
    rule = vendor.rule(site.text(rng.choice(["neutral_rules", "routine_rules", "weak_rules"])), (3, 10))
    shape = rng.choice(["veth<hex>", "<word>_<word>", "job-<pid>", "<guid>", "app-<hex>-<word>"])
    in_log = site.chance(0.4)

    def named() -> Body:
        name = site.fill(shape)
        return (
            rule | {"full_log": f"kernel: device {name} changed mode"}
            if in_log
            else vendor.alert(rule, **{field: name})
        )

    for first_day in (0, 0, *(rng.randrange(site.days) for _ in range(rng.randint(1, 3)))):
        host = site.host("node")
        for time in site.moments(rng.uniform(1, 6), first_day):
            site.add_all(time, host, [named() for _ in range(rng.randint(4, 12) if site.chance(0.04) else 1)])


def _versions(site: Site, desks: list[_Desk]) -> None:
    """Programs that live in a folder named after their version, which reaches the computers over a day or two."""
    rng = site.rng
    for _ in range(5):
        template, name = rng.choice(site.vocabulary["versioned_programs"]), site.word()
        every = rng.uniform(3, 12) * DAY
        versions = [site.fill("<version>") for _ in range(int(site.days * DAY / every) + 3)]
        for desk in rng.sample(desks, min(len(desks), rng.choice([2, 6, 20]))):
            lag = rng.uniform(0, 2 * DAY)
            for time in site.moments(1, desk.first_day):
                path = template.format(name=name, user=desk.user, version=versions[int((time + lag) / every)])
                details = {
                    "subjectUserName": desk.user,
                    "newProcessName": escaped(path),
                    "parentProcessName": escaped("C:\\Windows\\explorer.exe"),
                    "commandLine": escaped(site.fill(f'"{path}" --session=<pid>')),
                }
                site.add(time, desk.host, windows(67027, 3, "A process was created.", 4688, "WEF", **details))


def _exposed_server(site: Site) -> None:
    """Strangers try a few common accounts or addresses on whatever faces the Internet, all day and without success."""
    rng, host = site.rng, site.host("edge")
    tags = ["Credential Access", "Lateral Movement"], ["T1110.001", "T1021.004"]
    groups = "syslog sshd authentication_failed"

    def guess(source: str) -> Body:
        user = rng.choice(["root", "root", "admin", "test", "oracle", "ubuntu", site.word()])
        if user == "root":
            return event(5760, 5, "sshd: authentication failed.", groups, *tags, srcip=source, dstuser=user)
        text = "sshd: Attempt to login using a non-existent user"
        return event(5710, 5, text, f"{groups} invalid_login", *tags, srcip=source, srcuser=user)

    def probe(source: str) -> Body:
        return alerts.web_error(source, site.text("hostile_requests" if site.chance(0.3) else "missing_pages"))

    attempt, visitors, most = rng.choice([guess, probe]), rng.choice([1, 3, 12]), rng.choice([2, 5, 10])
    for day in range(site.days):
        for _ in site.times(visitors):
            source, time = site.address(), day * DAY + rng.uniform(0, 24) * HOUR
            attempts = [attempt(source) for _ in range(rng.randint(1, most))]
            if attempt is guess and len(attempts) >= 8:
                attempts.append(alerts.ssh_brute_force(source))
            site.add_all(time, host, attempts, 6)
    for _ in range(3 * (attempt is guess)):
        partner, source = site.word(), site.address()
        for time in site.moments(2):
            site.add(time, host, alerts.ssh_logon(partner, source))
