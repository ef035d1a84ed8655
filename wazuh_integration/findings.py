"""Wazuh 5 findings in the shape of 4.x alerts. Their schema was read from a beta release."""

from typing import Any

from wazuh_integration.addresses import address, is_nowhere
from wazuh_integration.fields import Json, first_text, long_text, section, text

# Within the ranges that Wazuh's migration guide gives. "high" spans 10 to 13, and is taken as grave.
_LEVELS = {"informational": 3, "low": 5, "medium": 8, "high": 12, "critical": 15}
# Under this key the alert keeps the finding's own fields.
FINDING = "original"
# The groups of Wazuh 4 that mean the same as these integrations.
_GROUPS = {
    "wazuh-vd": "vulnerability-detector",
    "wazuh-sca": "sca",
    "wazuh-fim": "syscheck",
    "wazuh-rootcheck": "rootcheck",
}
_SYSTEMS = ("windows", "sysmon", "linux", "sshd", "auditd", "system-auth", "macos")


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
    groups += _meaning(text(integration, "name"), event)
    agent = section(wazuh, "agent")
    addresses = [ip for ip in _names(section(agent, "host").get("ip")) if not is_nowhere(address(ip[:64]))]
    original = {key: value for key, value in finding.items() if key != "wazuh"}
    alert = {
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
        "agent": {"id": text(agent, "id"), "name": text(agent, "name"), "ip": min(addresses, key=_is_v6, default="")},
        "cluster": {"node": text(section(wazuh, "cluster"), "node")},
        "location": text(section(wazuh, "protocol"), "location"),
        # The fields follow the Elastic Common Schema, whose names the table of field roles knows.
        "data": original | ({"sca": _check(finding)} if "sca" in groups else {}),
        FINDING: original,
    }
    return alert | ({"syscheck": _file_change(finding)} if text(integration, "name") == "wazuh-fim" else {})


def _is_v6(ip: str) -> bool:
    return ":" in ip


def _meaning(integration: str, event: Json) -> list[str]:
    """The groups that Wazuh 4 would have given the finding."""
    groups = [_GROUPS[integration]] if integration in _GROUPS else []
    if any(system in integration for system in _SYSTEMS):
        groups += ["wazuh5_system", *(["windows"] if "windows" in integration or "sysmon" in integration else [])]
    outcomes = {"success": "authentication_success", "failure": "authentication_failed"}
    if "authentication" in _names(event.get("category")) and text(event, "outcome") in outcomes:
        groups.append(outcomes[text(event, "outcome")])
    return groups


def _check(finding: Json) -> Json:
    check = section(finding, "check")
    return {
        "check": {"title": first_text(check, "name", "title"), "result": text(check, "result")},
        "policy": text(section(finding, "policy"), "name"),
    }


def _file_change(finding: Json) -> Json:
    file, registry = section(finding, "file"), section(finding, "registry")
    hashes = section(file, "hash")
    change = {
        "path": long_text(file, "path") or long_text(registry, "path") or long_text(registry, "key"),
        "event": text(section(finding, "event"), "action"),
        "audit": {
            "user": {"name": text(section(finding, "user"), "name")},
            "process": {"name": first_text(section(finding, "process"), "executable", "name")},
        },
        **{f"{name}_after": text(hashes, name) for name in ("md5", "sha1", "sha256") if name in hashes},
    }
    return change | ({"arch": text(registry, "architecture")} if registry else {})
