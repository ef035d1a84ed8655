"""Turns the examples in examples/*.yaml into alerts. All of them are invented.

An example is a command, a Windows event (`id`, `channel`, `provider` and its data), a record of Linux's audit log
(`audit`), or the roles of an event.
"""

import json
from pathlib import Path

import msgspec
import yaml

from rules.sigma.shipped import shipped_detections
from tests.wazuh_integration.raw_alerts import line, windows
from wazuh_integration.addresses import is_inside
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.event import Event
from wazuh_integration.parser import parse

EXAMPLES = {
    rule_id: examples
    for path in sorted(Path(__file__).with_name("examples").glob("*.yaml"))
    for rule_id, examples in yaml.safe_load(path.read_bytes()).items()
}


def alert_of(example):
    given = {"command": example} if isinstance(example, str) else dict(example)
    if "id" in given:
        return _windows_event(given)
    if "audit" in given:
        record = dict(pair.split("=") for pair in given["audit"].split())
        return parse(line("audit", {"audit": record}, full_log=given["audit"]))
    rule = Rule("1", 3, given.pop("description", "Something happened"), tuple(given.pop("groups", "").split()))
    account, source = given.pop("account", ""), given.pop("source", "")
    event = msgspec.convert(given | {"inside": is_inside(source)}, Event)
    return Alert("1", 0, "", rule, Host("1", "pc1.own.example"), source, account=account, event=event)


def tampering(alert):
    """`logs_cleared`, `protection_off`, or nothing."""
    findings = {match.finding for match in shipped_detections().matches(alert)}
    return min(findings & {"logs_cleared", "protection_off"}, default="")


def _windows_event(given):
    event_id, provider = given.pop("id"), given.pop("provider", "")
    channel = given.pop("channel", "Microsoft-Windows-Sysmon/Operational" if int(event_id) < 30 else "Security")
    fields = json.loads(windows(event_id, channel, **given))
    fields["data"]["win"]["system"]["providerName"] = provider
    return parse(json.dumps(fields).encode())
