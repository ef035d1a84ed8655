"""Wazuh 5 findings in the shape of 4.x alerts. Their schema was read from a beta release."""

from typing import Any

from wazuh_integration.entities import Json, section, text

# Within the ranges that Wazuh's migration guide gives. "high" spans 10 to 13, and takes the side of the floor.
_LEVELS = {"informational": 3, "low": 5, "medium": 8, "high": 12, "critical": 15}


def _names(value: Any, key: str = "") -> list[str]:
    """Text, a list of texts, or objects that hold either under `key`."""
    items = value if type(value) is list else [value]
    items = [item.get(key) if type(item) is dict else item for item in items]
    return [name for item in items for name in (item if type(item) is list else [item]) if type(name) is str]


def as_alert(finding: Json, document_id: str) -> Json:
    wazuh, event = section(finding, "wazuh"), section(finding, "event")
    rule, integration = section(wazuh, "rule"), section(wazuh, "integration")
    mitre, level = section(rule, "mitre"), text(rule, "level").lower()
    groups = [*_names(integration.get("name")), *_names(integration.get("category")), *_names(rule.get("tags"))]
    if "authentication" in _names(event.get("category")):
        groups.append("authentication_success" if text(event, "outcome") == "success" else "authentication_failed")
    return {
        "id": document_id or text(event, "doc_id"),
        "@timestamp": finding.get("@timestamp"),
        "rule": {
            "id": text(rule, "id"),
            # A word that the beta did not have must not pass for harmless.
            "level": level if level.isdecimal() else _LEVELS.get(level, _LEVELS["high"]),
            "description": rule.get("title"),
            "groups": groups,
            "mitre": {
                "tactic": _names(mitre.get("tactic"), "name"),
                "id": _names(mitre.get("subtechnique"), "id") + _names(mitre.get("technique"), "id"),
            },
        },
        "agent": {key: text(section(wazuh, "agent"), key) for key in ("id", "name")},
        "cluster": {"node": text(section(wazuh, "cluster"), "node")},
        "location": text(section(wazuh, "protocol"), "location"),
        "data": _data(finding, windows=any("windows" in group for group in groups)),
        "original": {key: value for key, value in finding.items() if key != "wazuh"},
    }


def _data(finding: Json, windows: bool) -> Json:
    source, destination, process = (section(finding, key) for key in ("source", "destination", "process"))
    user, program = text(section(finding, "user"), "name"), text(process, "executable", "name")
    if not windows:
        addresses = {"srcip": text(source, "ip"), "dstip": text(destination, "ip")}
        ports = {"srcport": text(source, "port"), "dstport": text(destination, "port")}
        # srcuser marks the name as unconfirmed, so that a failed logon's is withheld.
        return addresses | ports | {"srcuser": user, "command": program}
    details = {
        "ipAddress": text(source, "ip"),
        "destinationIp": text(destination, "ip"),
        "targetUserName": user,
        "image": program,
        "parentImage": text(section(process, "parent"), "executable", "name"),
        "serviceName": text(section(finding, "service"), "name"),
    }
    return {"win": {"system": {"eventID": text(section(finding, "event"), "code")}, "eventdata": details}}
