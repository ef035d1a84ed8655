"""Where each kind of log keeps its source, destination, account and details."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from wazuh_integration.addresses import address, is_inside
from wazuh_integration.alert import Facts

Json = dict[str, Any]

_LONGEST_NAME = 256
_SYSTEM_GROUPS = frozenset({"sshd", "pam", "sudo", "su", "audit"})
_FAILED_LOGON = frozenset(
    {"authentication_failed", "authentication_failures", "invalid_login", "win_authentication_failed"}
)
_FIREWALLS = frozenset(
    {"fortigate", "firewall", "paloalto", "pfsense", "sonicwall", "cisco-asa", "pix", "checkpoint-smart1"}
)
_WINDOWS_FAILED_LOGON = frozenset({"529", "4625", "4776"})
_WINDOWS_WRONG_PASSWORD = frozenset({"0xc000006a", "0xc0000234", "0xc0000072", "0xc0000071"})
_SURICATA_SEVERITY = {"1": "high", "2": "medium", "3": "low", "4": "low"}
_AWS_SOURCES = (
    "sourceIPAddress",
    "source_ip_address",
    "srcaddr",
    "client_ip",
    "httpRequest.clientIp",
    "service.action.networkConnectionAction.remoteIpDetails.ipAddressV4",
    "service.action.awsApiCallAction.remoteIpDetails.ipAddressV4",
)
_FOLDERS = (
    ("temporary", re.compile(r"/(temp|tmp|shm)/")),
    ("downloads", re.compile(r"/downloads/")),
    ("startup", re.compile(r"/startup/|^/etc/(cron|systemd|init)")),
    ("registry", re.compile(r"^hk(ey_|lm|cu|u/)")),
    ("user", re.compile(r"^(\w:)?/(users|home|root)/")),
    ("program data", re.compile(r"^\w:/programdata/")),
    ("programs", re.compile(r"^\w:/program files|^/opt/|^%programfiles")),
    (
        "system",
        re.compile(r"^\w:/windows/|^/(usr|bin|sbin|lib|lib64|etc|boot|systemroot)/|^%(systemroot|windir)|^system32/"),
    ),
    ("web root", re.compile(r"/(www|wwwroot|htdocs)/")),
)
_EXTENSIONS = re.findall(
    r"\w+",
    """exe dll sys com scr msi cpl ocx bat cmd ps1 psm1 vbs vbe js jse wsf hta lnk jar py pl sh so ko php jsp asp aspx
    doc docx docm xls xlsx xlsm xlam ppt pptx pptm pdf rtf txt csv xml json yaml yml html dcm hl7 jpg png zip rar 7z gz
    tar cab iso img conf cfg ini reg log tmp dat db sql bak dmp pem key crt service locked encrypted enc crypt""",
)
_WINDOWS_PROGRAM = re.compile(r".*?\.(?:exe|sys|com|scr|bat|cmd|dll)\b", re.IGNORECASE)


class Entities(NamedTuple):
    source: str = ""
    destination: str = ""
    account: str = ""
    facts: Facts = Facts()


_NOTHING = Entities()


def section(parent: Json, key: str) -> Json:
    """One path can be an object in one alert and text in the next."""
    value = parent.get(key)
    return value if type(value) is dict else {}


def text(parent: Json, *keys: str) -> str:
    """The first of `keys` that holds text or a whole number."""
    for key in keys:
        value = parent.get(key)
        if type(value) is str and value:
            return value[:_LONGEST_NAME]
        if type(value) is int:
            return str(value)
    return ""


def _nested(parent: Json, path: str) -> str:
    *sections, key = path.split(".")
    for name in sections:
        parent = section(parent, name)
    return text(parent, key)


def _port(parent: Json, *keys: str) -> str:
    port = text(parent, *keys)
    return port if port.isdecimal() and len(port) <= 5 else ""


def _slashed(path: str) -> str:
    return re.sub(r"[\\/]+", "/", path.lower())


def _folder(path: str) -> str:
    if path.startswith("\\\\") and not path.lstrip("\\").lower().startswith(("?", "systemroot")):
        return "network share"
    path = _slashed(path).removeprefix("/??/")
    return next((name for name, pattern in _FOLDERS if pattern.search(path)), "other" if "/" in path else "")


@lru_cache(maxsize=4096)
def _program(path: str) -> tuple[str, str]:
    """The name and folder class of a program."""
    return _slashed(path).rpartition("/")[2] if len(path) < _LONGEST_NAME else "", _folder(path)


@lru_cache(maxsize=4096)
def _command(line: str) -> tuple[str, str]:
    """The program that a command line starts. Where its name cannot be told from a folder's, the folder class alone."""
    line = line.removeprefix('\\"').lstrip("\"' ")
    windows = _WINDOWS_PROGRAM.match(line)
    # A space may belong to a Windows folder's name, but not if an option or a second path follows it.
    if windows and not re.search(r'^/| [-/"]| \w:| \\| [^\\]*$', windows[0]):
        return _program(windows[0])
    name, folder = _program(line.partition(" ")[0])
    return name if folder == "system" else "", folder


def _file(parent: Json, key: str) -> tuple[str, str]:
    """The folder class and extension of a file. What follows a dot may be a surname, so only known ones are kept."""
    path = parent.get(key)
    if type(path) is not str:
        return "", ""
    _, dot, extension = _slashed(path[-32:]).rpartition("/")[2].rpartition(".")
    return _folder(path[:_LONGEST_NAME]), "" if not dot else extension if extension in _EXTENSIONS else "other"


def _windows(data: Json) -> Entities:
    win = section(data, "win")
    event, event_id = section(win, "eventdata"), text(section(win, "system"), "eventID")
    process, folder = _program(text(event, "image", "newProcessName", "sourceImage", "processName"))
    if service_command := text(event, "imagePath", "serviceFileName"):
        process, folder = _command(service_command)
    extension = ""
    if "targetFilename" in event:
        folder, extension = _file(event, "targetFilename")
    account = text(event, "targetUserName", "user", "subjectUserName", "accountName")
    if event_id in _WINDOWS_FAILED_LOGON:
        exists = text(event, "subStatus", "status").lower() in _WINDOWS_WRONG_PASSWORD
    else:
        exists = event_id != "4768" or text(event, "status") != "0x6"
    return Entities(
        address(text(event, "ipAddress", "sourceIp", "sourceAddress")),
        address(text(event, "destinationIp", "destAddress")),
        account,
        Facts(
            source_port=_port(event, "ipPort", "sourcePort"),
            destination_port=_port(event, "destinationPort", "destPort"),
            process=process,
            parent=_program(text(event, "parentImage", "parentProcessName"))[0],
            service=text(event, "serviceName", "taskName")
            or (text(event, "param4", "param1") if event_id == "7040" else ""),
            folder=folder,
            extension=extension,
            logon_type=_port(event, "logonType"),
            event_id=event_id,
            operation=text(event, "threat Name", "threatName"),
            system_account=exists,
        ),
    )


def _suricata(data: Json) -> Entities:
    finding = section(data, "alert")
    return Entities(
        address(text(data, "src_ip")),
        address(text(data, "dest_ip")),
        facts=Facts(
            source_port=_port(data, "src_port"),
            destination_port=_port(data, "dest_port"),
            ips_signature=text(finding, "signature"),
            ips_severity=_SURICATA_SEVERITY.get(text(finding, "severity"), ""),
            action=text(finding, "action").lower(),
        ),
    )


def _firewall(data: Json, groups: tuple[str, ...]) -> Entities:
    source = address(text(data, "srcip", "remip", "src", "src_ip", "source_address"))
    destination = address(text(data, "dstip", "dst", "dst_ip", "destination_address"))
    finding = text(data, "attack", "virus", "threat_name", "threat_id")
    return Entities(
        source,
        destination,
        text(data, "dstuser", "srcuser", "user"),
        Facts(
            source_port=_port(data, "srcport", "src_port", "source_port"),
            destination_port=_port(data, "dstport", "dst_port", "destination_port"),
            ips_signature=finding,
            ips_severity=text(data, "severity", "crlevel").lower() if finding or "attack" in groups else "",
            action=text(data, "action", "actn").lower(),
            endpoint=destination if is_inside(destination) else source if is_inside(source) else "",
        ),
    )


def _aws(data: Json) -> Entities:
    aws = section(data, "aws")
    return Entities(
        next(filter(None, (address(_nested(aws, path)) for path in _AWS_SOURCES)), ""),
        address(text(aws, "dstaddr")),
        text(section(aws, "userIdentity"), "userName", "type"),
        Facts(operation=text(aws, "eventName", "type")),
    )


def _office365(data: Json) -> Entities:
    office = section(data, "office365")
    source = address(text(office, "ClientIP", "ActorIpAddress"))
    return Entities(source, "", text(office, "UserId"), Facts(operation=text(office, "Operation")))


def _file_integrity(syscheck: Json) -> Entities:
    folder, extension = _file(syscheck, "path")
    who = section(syscheck, "audit")
    account = _nested(who, "login_user.name") or _nested(who, "user.name") or _nested(who, "effective_user.name")
    process = _program(_nested(who, "process.name"))[0]
    return Entities(
        account=account, facts=Facts(process=process, folder=folder, extension=extension, system_account=True)
    )


def _posture(data: Json) -> Entities:
    sca = section(data, "sca")
    finding = _nested(data, "vulnerability.cve") or _nested(sca, "check.title") or text(sca, "policy")
    state = _nested(data, "vulnerability.status") or _nested(sca, "check.result") or text(sca, "type")
    return Entities(facts=Facts(posture=finding or "unnamed result", action=state.lower()))


def _log_line(data: Json, groups: tuple[str, ...]) -> Entities:
    """sshd, sudo, PAM, auditd, web servers and whatever else fills Wazuh's common fields."""
    audit = section(data, "audit")
    acting = "sudo" in groups or "su" in groups
    account = text(data, "srcuser", "dstuser") if acting else text(data, "dstuser", "srcuser")
    system = not _SYSTEM_GROUPS.isdisjoint(groups)
    # Only sshd tells an unknown user from a known one: it puts the first in srcuser.
    known_user = _FAILED_LOGON.isdisjoint(groups) or (
        "sshd" in groups and "srcuser" not in data and "invalid_login" not in groups
    )
    process = folder = ""
    if system:
        process, folder = _program(text(audit, "exe")) if "exe" in audit else _command(text(data, "command"))
    return Entities(
        address(text(data, "srcip", "src_ip", "srcip2")),
        address(text(data, "dstip", "dest_ip", "dst_ip")),
        account or text(audit, "acct", "auid"),
        Facts(
            source_port=_port(data, "srcport"),
            destination_port=_port(data, "dstport"),
            process=process,
            folder=folder,
            system_account=system and known_user,
        ),
    )


def entities(data: Json, syscheck: Json, groups: tuple[str, ...]) -> Entities:
    # The rule's groups decide what is posture: a field alone could be planted in any JSON log.
    if "vulnerability-detector" in groups or "sca" in groups:
        return _posture(data)
    if syscheck:
        return _file_integrity(syscheck)
    if not data:
        return _NOTHING
    if "win" in data:
        return _windows(data)
    if "suricata" in groups or type(data.get("alert")) is dict:
        return _suricata(data)
    if "aws" in data:
        return _aws(data)
    if "office365" in data:
        return _office365(data)
    if "devname" in data or "devid" in data or not _FIREWALLS.isdisjoint(groups):
        return _firewall(data, groups)
    return _log_line(data, groups)
