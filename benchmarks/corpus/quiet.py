"""Quiet log sources: the same few accounts, addresses and objects for days on end, and then one that is new.

A colleague starts, an application is added, a project gets its folder. That is as rare as an attack in such a source,
and far more likely. Without these the network would take every change of a stable field for a threat.
"""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.corpus.office import escaped
from benchmarks.corpus.site import DAY, Site
from benchmarks.corpus.vendors import CloudVendor, Origin, Vendor
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, Body, event, windows


class _Use(NamedTuple):
    """Who uses what, from where, and on which machine."""

    user: str
    origin: Origin
    thing: str
    host: Agent


Source = Callable[[_Use], Body]
_NAMES = ("<word>", "<word>-<word>", "<word>-<n>", "ami-<hex>", "<word>:<version>", "<word>_<word>")


def quiet_sources(site: Site, count: int) -> None:
    makers = (_sign_ins, _sign_ins, _operations, _operations, _mail, _containers, _files, _files, _logons, _application)
    for _ in range(count):
        _run(site, *site.rng.choice(makers)(site))
    for _ in range(count // 8):
        _drop_folders(site)


def _run(site: Site, source: Source, only_host: Agent | None) -> None:
    rng, shape, country = site.rng, site.rng.choice(_NAMES), site.text("countries")
    network = rng.choice(["10.21.4", "10.21.4", site.address().rpartition(".")[0]])
    # Behind a gateway everybody has the same address.
    gateway = site.address(network) if site.chance(0.5) else ""
    client = site.text("clients")

    def origin() -> Origin:
        return Origin(gateway or site.address(network), "" if network.startswith("10.") else country, client)

    things = [site.fill(shape) for _ in range(rng.choice([1, 2, 4]))]
    hosts = [only_host or site.host("srv") for _ in range(rng.choice([1, 1, 3]))]
    people = [(site.person(), origin()) for _ in range(rng.choice([1, 2, 4, 12]))]
    usual = [_Use(*person, thing, rng.choice(hosts)) for person in people for thing in things]
    per_day = max(rng.choice([2, 5, 12, 40]), len(people))
    for time in site.moments(per_day):
        use = rng.choice(usual)
        site.add(time, use.host, source(use))
    for _ in range(rng.randint(1, 4)):
        use = rng.choice(usual)
        newcomer = use._replace(user=site.person(), origin=origin())
        changed = rng.choice(
            [
                newcomer,
                newcomer,
                newcomer._replace(host=only_host or site.host("srv")),
                use._replace(thing=site.fill(shape)),
                use._replace(thing=site.fill(shape)),
                use._replace(origin=origin()),
                use._replace(host=only_host or site.host("srv")),
            ]
        )
        first = site.moment(rng.randrange(3, site.days))
        site.add_all(first, changed.host, [source(changed) for _ in range(rng.choice([1, 1, 3, 8]))], 90)
        for time in site.moments(rng.choice([0, 1, 3]), int(first / DAY) + 1):
            site.add(time, changed.host, source(changed))


def _vendor(site: Site) -> Vendor:
    return CloudVendor(site) if site.chance(0.6) else Vendor(site, site.rng.choice(["", "vpn"]))


def _sign_ins(site: Site) -> tuple[Source, Agent]:
    vendor, field = _vendor(site), site.rng.choice(["", "app", "target", "resource"])

    def source(use: _Use) -> Body:
        body = vendor.sign_in(use.user, use.origin, True)
        record = body["data"].get(body["data"].get("integration"), body["data"])
        record |= {field: use.thing} if field else {}
        return body

    return source, vendor.host


def _operations(site: Site) -> tuple[Source, Agent]:
    vendor, names = _vendor(site), [site.text("harmless_operations") for _ in range(site.rng.choice([1, 1, 3]))]
    return lambda use: vendor.operation(use.user, use.origin, site.favourite(names), use.thing), vendor.host


def _mail(site: Site) -> tuple[Source, Agent]:
    names_origin = site.chance(0.7)

    def source(use: _Use) -> Body:
        body = alerts.mail_logon(use.user)
        body["data"] |= {"srcip": use.origin.address} if names_origin else {}
        return body

    return source, site.host("mail")


def _containers(site: Site) -> tuple[Source, None]:
    action, level = site.rng.choice([("start", 3), ("create", 3), ("die", 7), ("destroy", 5), ("pull", 3)])

    def source(use: _Use) -> Body:
        attributes = {"name": f"{use.thing}-1", "image": use.thing, "project": use.thing}
        docker = {"Type": "container", "Action": action, "status": action, "Actor": {"Attributes": attributes}}
        text = f"Docker: Container {attributes['name']} received the action: {action}"
        return event(87900 + level, level, text, "docker", integration="docker", docker=docker)

    return source, None


def _files(site: Site) -> tuple[Source, None]:
    root = site.text("document_folders") if site.chance(0.6) else site.fill("d:/<word>/<word>/")
    name = site.rng.choice([*site.vocabulary["documents"], "<pid>.hl7", "state.json", "<hex>.log"])
    kind = site.rng.choice(["added", "added", "modified", "deleted"])

    def source(use: _Use) -> Body:
        path = root + use.thing.replace(":", "-") + "/" + site.fill(name)
        return file_event(kind, path if path[0] == "/" else path.replace("/", "\\"))

    return source, None


def _drop_folders(site: Site) -> None:
    """Each device or partner delivers numbered files to a folder of its own. Now and then one more is connected."""
    rng, host = site.rng, site.host("srv")
    root = site.fill(rng.choice(["/srv/<word>/<word>/", "/var/lib/<word>/", "/opt/<word>/data/in/", "e:/<word>/"]))
    name = rng.choice(["<hex>", "<guid>", f"{site.word()}_<hex>", f"{site.word()}-20<pid><pid>"])
    name += rng.choice([".pdf", ".xml", ".csv", ".tif", ".dat", f".{site.word()[:3]}"])
    kinds, per_day = rng.choice([["added"], ["added", "deleted"], ["modified"]]), rng.choice([3, 10, 25])
    newcomers = [rng.randrange(site.days // 2, site.days) for _ in range(rng.choice([1, 1, 2]))]
    for first_day in [0] * rng.choice([1, 2, 5]) + newcomers:
        folder = f"{root}{site.word()}/"
        for time in site.moments(per_day, first_day):
            path = folder + site.fill(name)
            path = path if path[0] == "/" else path.replace("/", "\\")
            site.add_all(time, host, [file_event(kind, path) for kind in kinds], 120)


def file_event(kind: str, path: str, user: str = "") -> Body:
    body = alerts.file_changed(path)
    if kind == "added":
        body |= event(554, 5, "File added to the system.", "ossec syscheck syscheck_entry_added syscheck_file")
    elif kind == "deleted":
        groups, tactics = "ossec syscheck syscheck_entry_deleted syscheck_file", ["Defense Evasion", "Impact"]
        body |= event(553, 7, "File deleted.", groups, tactics, ["T1070.004", "T1485"])
    return body | {"syscheck": {"path": path, "event": kind} | ({"audit": {"user": {"name": user}}} if user else {})}


def _logons(site: Site) -> tuple[Source, None]:
    share = f"\\\\*\\{site.word()}"

    def opened(use: _Use) -> Body:
        details = {"subjectUserName": use.user, "shareName": escaped(share + use.thing)}
        return windows(67017, 3, "A network share was accessed.", 5140, "WEF", **details)

    sources: list[Source] = [
        lambda use: alerts.windows_logon(use.user),
        lambda use: windows(60137, 3, "Windows User Logoff", 4634, "windows_security", targetUserName=use.user),
        lambda use: alerts.session_opened(use.user),
        opened,
    ]
    return site.rng.choice(sources), None


def _application(site: Site) -> tuple[Source, None]:
    vendor, field = Vendor(site), site.rng.choice(["object", "name", "project", site.word()])
    rule = vendor.rule(site.text(site.rng.choice(["neutral_rules", "routine_rules"])), (3, 8))
    names_user, names_origin = site.chance(0.7), site.chance(0.5)

    def source(use: _Use) -> Body:
        return vendor.alert(rule, use.user * names_user, use.origin if names_origin else None, **{field: use.thing})

    return source, None
