"""One function for each kind of log. Each returns an alert's own part; `raised` adds who reported it and when."""

from collections.abc import Sequence
from datetime import datetime, timezone
from itertools import count
from typing import Any, NamedTuple

import msgspec

Body = dict[str, Any]
_numbers = count(1)


class Agent(NamedTuple):
    """A syslog device has the id 000."""

    id: str
    name: str
    ip: str


def raised(body: Body, agent: Agent, time: float) -> bytes:
    stamp = datetime.fromtimestamp(time, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "+0000")
    origin: Body = {"agent": agent._asdict(), "location": "/var/log/syslog"}
    if agent.id == "000":
        origin = {
            "agent": {"id": "000", "name": "manager"},
            "location": agent.ip,
            "predecoder": {"hostname": agent.name},
        }
    return msgspec.json.encode(
        {"timestamp": stamp, "id": f"{int(time)}.{next(_numbers)}", "manager": {"name": "manager"}} | origin | body
    )


def event(
    rule_id: int,
    level: int,
    description: str,
    groups: str,
    tactics: Sequence[str] = (),
    techniques: Sequence[str] = (),
    /,
    **data: Any,
) -> Body:
    mitre = {"mitre": {"id": list(techniques), "tactic": list(tactics)}} if tactics else {}
    rule = {"id": str(rule_id), "level": level, "description": description, "groups": groups.split(), **mitre}
    return {"rule": rule} | ({"data": data} if data else {})


_VALID_ACCOUNTS = ("Defense Evasion", "Persistence", "Privilege Escalation", "Initial Access")


def ssh_logon(user: str, source: str) -> Body:
    tactics = (*_VALID_ACCOUNTS, "Lateral Movement")
    return event(
        5715,
        3,
        "sshd: authentication success.",
        "syslog sshd authentication_success",
        tactics,
        ["T1078", "T1021"],
        dstuser=user,
        srcip=source,
    )


def ssh_brute_force(source: str) -> Body:
    description = "sshd: brute force trying to get access to the system. Non existent user."
    return event(
        5712,
        10,
        description,
        "syslog sshd authentication_failures",
        ["Credential Access"],
        ["T1110"],
        srcip=source,
        srcuser="guest",
    )


def session_opened(user: str) -> Body:
    return event(
        5501,
        3,
        "PAM: Login session opened.",
        "pam syslog authentication_success",
        _VALID_ACCOUNTS,
        ["T1078"],
        dstuser=user,
    )


def session_closed(user: str) -> Body:
    return event(5502, 3, "PAM: Login session closed.", "pam syslog", dstuser=user)


def changed_user(user: str, to: str) -> Body:
    return event(
        5304,
        3,
        "User successfully changed UID.",
        "syslog su authentication_success",
        _VALID_ACCOUNTS,
        ["T1078"],
        srcuser=user,
        dstuser=to,
    )


def sudo(user: str, command: str) -> Body:
    tactics = "Privilege Escalation", "Defense Evasion"
    return event(
        5402,
        3,
        "Successful sudo to ROOT executed.",
        "syslog sudo",
        tactics,
        ["T1548.003"],
        srcuser=user,
        dstuser="root",
        command=command,
    )


def mail_logon(user: str) -> Body:
    return event(
        9701,
        3,
        "Dovecot Authentication Success.",
        "dovecot authentication_success",
        _VALID_ACCOUNTS,
        ["T1078"],
        dstuser=user,
    )


def antivirus_update() -> Body:
    return event(52507, 3, "ClamAV database update", "clamd freshclam virus")


def web_error(source: str, url: str = "/missing") -> Body:
    return event(
        31101, 5, "Web server 400 error code.", "web accesslog attack", srcip=source, protocol="GET", id="404", url=url
    )


def web_scan(source: str) -> Body:
    description = "Multiple web server 400 error codes from same source ip."
    return event(
        31151,
        10,
        description,
        "web accesslog web_scan recon",
        ["Reconnaissance"],
        ["T1595.002"],
        srcip=source,
        id="404",
        url="/admin",
    )


def suricata(signature: str, source: str, destination: str, severity: int = 3) -> Body:
    finding = {"signature": signature, "severity": str(severity), "action": "allowed"}
    return event(
        86601,
        3,
        f"Suricata: Alert - {signature}",
        "ids suricata",
        src_ip=source,
        dest_ip=destination,
        dest_port="443",
        alert=finding,
    )


def windows(
    rule_id: int,
    level: int,
    description: str,
    event_id: int,
    groups: str = "",
    tactics: Sequence[str] = (),
    techniques: Sequence[str] = (),
    **details: str,
) -> Body:
    win = {"system": {"eventID": str(event_id)}, "eventdata": details}
    return event(rule_id, level, description, f"windows {groups}", tactics, techniques, win=win) | {
        "location": "EventChannel"
    }


def windows_logon(user: str, source: str = "", logon_type: int = 2) -> Body:
    details = {"targetUserName": user, "logonType": str(logon_type)} | ({"ipAddress": source} if source else {})
    return windows(
        60106,
        3,
        "Windows logon success.",
        4624,
        "windows_security authentication_success",
        _VALID_ACCOUNTS,
        ["T1078"],
        **details,
    )


def new_service(name: str, path: str) -> Body:
    tactics = "Persistence", "Privilege Escalation"
    return windows(
        61138,
        5,
        "New Windows Service Created",
        7045,
        "windows_system",
        tactics,
        ["T1543.003"],
        serviceName=name,
        imagePath=path,
    )


def protection_off() -> Body:
    return windows(62152, 5, "Windows Defender: Antivirus real-time protection is disabled", 5001, "windows_defender")


def log_cleared(user: str) -> Body:
    return windows(
        63103,
        5,
        "The audit log was cleared",
        1102,
        "windows_logs log_clearing_auditlog",
        ["Defense Evasion"],
        ["T1070"],
        subjectUserName=user,
    )


def file_dropped(image: str, path: str) -> Body:
    description = "Executable file dropped in folder commonly used by malware"
    return windows(
        92213,
        15,
        description,
        11,
        "sysmon sysmon_eid11_detections",
        ["Command and Control"],
        ["T1105"],
        image=image,
        targetFilename=path,
    )


def file_changed(path: str) -> Body:
    body = event(
        550, 7, "Integrity checksum changed.", "ossec syscheck syscheck_entry_modified", ["Impact"], ["T1565.001"]
    )
    return body | {"syscheck": {"path": path, "event": "modified"}, "location": "syscheck"}


def vulnerability(cve: str, level: int = 13) -> Body:
    finding = {"cve": cve, "severity": "Critical", "status": "Active", "package": {"name": "openssl"}}
    return event(23506, level, f"{cve} affects openssl", "vulnerability-detector", vulnerability=finding)


def firewall(source: str, destination: str, attack: str = "", action: str = "deny", severity: str = "high") -> Body:
    traffic = {"devname": "edge-fw", "srcip": source, "dstip": destination, "dstport": "443", "action": action}
    if not attack:
        return event(81618, 3, "Fortigate: Traffic to be aware of.", "fortigate syslog", **traffic)
    return event(
        81628, 11, "Fortigate attack detected.", "fortigate syslog attack", **traffic, attack=attack, severity=severity
    )


def dicom_audit(rule_id: int, level: int, description: str, group: str, source: str) -> Body:
    return event(rule_id, level, description, f"dicom {group}", srcip=source)
