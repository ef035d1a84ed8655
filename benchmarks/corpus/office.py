"""The ordinary noise of Windows' stock rules over a few hundred hosts, from the first day on."""

import html

from benchmarks.corpus.site import DAY, HOUR, Move, Site, guessed
from triage.scenarios.alerts import (
    Agent,
    Body,
    file_changed,
    log_cleared,
    new_service,
    protection_off,
    windows,
    windows_logon,
)

_ACCOUNT_TAGS = ["Persistence"], ["T1098"]


def office_site(site: Site) -> None:
    site.days = 10
    rng = site.rng
    desks = [(site.host("PC"), site.person()) for _ in range(rng.randint(200, 350))]
    server, admins = site.host("FILES"), [site.person() for _ in range(4)]
    software = [site.text("application") for _ in range(25)]
    for host, owner in desks:
        # Some hosts are new laptops, and some are shared by a ward.
        first_day, shared = rng.randrange(site.days) if site.chance(0.15) else 0, site.chance(0.2)
        for time in site.moments(0.8, first_day):
            user = rng.choice(desks)[1] if shared else owner
            typos = [_failed_logon(user, host.ip)] * (rng.randint(1, 3) if site.chance(0.06) else 0)
            site.add_all(time, host, [*typos, windows_logon(user, logon_type=rng.choice([2, 2, 7, 11]))], 6)
            site.add(time + rng.uniform(1, 8) * HOUR, host, _logoff(user))
            if site.chance(0.3):
                site.add(time + 30, server, windows_logon(user, host.ip, 3))
        for time in site.moments(1.2, first_day):
            burst = rng.choice([1, 1, 1, 1, 2, 5])
            site.add_all(time, host, [_housekeeping(site, site.favourite(software)) for _ in range(burst)])
    for time in site.moments(5):
        admin, (host, _) = rng.choice(admins), rng.choice(desks)
        privileges = windows(67028, 3, "Special privileges assigned to new logon.", 4672, "WEF", subjectUserName=admin)
        site.add_all(time, host, [windows_logon(admin, server.ip, 10), privileges])
    for time in site.moments(0.7):
        service = new_service(site.word(), escaped(site.text("service_programs")))
        for host, _ in rng.sample(desks, rng.choice([1, 1, 3, 60])):
            site.add(time + rng.uniform(0, DAY / 4), host, service)
    directory_work(site, admins)
    for host, user in rng.sample(desks, 18):
        _attack(site, host, user, [name for _, name in desks])


def escaped(text: str) -> str:
    """As Wazuh's decoder leaves a Windows field."""
    return html.escape(text, quote=False).replace("\\", "\\\\").replace('"', '\\"')


def directory_work(site: Site, admins: list[str]) -> None:
    """A help desk creates accounts and fills groups every day. An intruder does the same to a group that matters."""
    controller, groups = site.host("DC"), [site.text("department") for _ in range(15)]
    for time in site.moments(4):
        admin, user = site.favourite(admins), site.person()
        changes = [_account_created(admin, user), _member_added(site, admin, user, site.favourite(groups))]
        changes.append(_directory_change(admin, user, site.text("harmless_attributes")))
        site.add_all(time, controller, changes[site.rng.randrange(3) :], 15)
    for _ in range(4):
        actor, user = site.rng.choice([admins[0], site.person()]), site.person()
        change = site.rng.choice(
            [
                _member_added(site, actor, user, site.text("administrator_groups")),
                _directory_change(actor, user, site.text("dangerous_attributes")),
            ]
        )
        site.attack("directory", [Move(controller, change)])


def _account_created(admin: str, user: str) -> Body:
    groups, names = "windows_security adduser account_changed", {"subjectUserName": admin, "targetUserName": user}
    return windows(60109, 8, "User account enabled or created", 4720, groups, *_ACCOUNT_TAGS, **names)


def _member_added(site: Site, admin: str, user: str, group: str) -> Body:
    sid = site.fill("S-1-5-21-11-22-33-<pid>")
    text, groups = f"Security Enabled Global Group Member Added {sid}", "windows_security group_changed"
    details = {
        "subjectUserName": admin,
        "targetUserName": group,
        "memberName": f"CN={user},DC=clinic",
        "memberSid": sid,
    }
    return windows(60141, 5, text, 4728, groups, *_ACCOUNT_TAGS, **details)


def _directory_change(admin: str, user: str, attribute: str) -> Body:
    details = {"subjectUserName": admin, "objectDN": f"CN={user},DC=clinic", "attributeLDAPDisplayName": attribute}
    return windows(60229, 4, "A directory service object was modified", 5136, "windows_security", **details)


def _failed_logon(user: str, source: str) -> Body:
    text, groups = "Logon Failure - Unknown user or bad password", "windows_security authentication_failed"
    return windows(
        60122, 5, text, 4625, groups, ["Impact"], ["T1531"], targetUserName=user, ipAddress=source, logonType="3"
    )


def _logoff(user: str) -> Body:
    return windows(60137, 3, "Windows User Logoff", 4634, "windows_security", targetUserName=user, logonType="2")


def _housekeeping(site: Site, application: str) -> Body:
    if site.chance(0.15):
        return file_changed(site.text("registry_bookkeeping"))
    rule_id, level, text, event_id, group = site.favourite(site.vocabulary["windows_housekeeping"])
    return windows(rule_id, level, text.replace("APPLICATION", application), event_id, group, data=application)


def _attack(site: Site, host: Agent, user: str, staff: list[str]) -> None:
    source = site.address(site.rng.choice(["", "10.21"]))
    guesses = [_failed_logon(user, source)] * site.rng.randint(12, 40)
    attacks = {
        "brute force": [*guesses, windows_logon(user, source, 10)],
        "password spray": [_failed_logon(name, source) for name in site.rng.sample(staff, 25)],
        "service": [new_service(site.word(), escaped(site.text("hostile_services")))],
        "autorun": [file_changed(site.text("registry_persistence"))],
        "cover-up": [protection_off(), log_cleared(user)],
    }
    name = site.rng.choice(list(attacks))
    guessing = name in ("brute force", "password spray")
    moves = guessed(host, attacks[name]) if guessing else [Move(host, body) for body in attacks[name]]
    site.attack(name, moves, 4)
