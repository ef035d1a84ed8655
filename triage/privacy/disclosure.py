"""The one place that decides what of an alert may leave the service.

It works by allow-list, because no pattern can find a patient's name. Cards, replies, digests, reports, webhooks and
events written back to Wazuh are all drawn from `RedactedAlert`.
"""

import re
from collections.abc import Sequence, Set
from itertools import chain

from msgspec import Struct, structs

from triage.privacy.commands import redact_command
from triage.privacy.masking import mask
from triage.privacy.names import shown_country
from triage.privacy.paths import is_plain
from triage.privacy.roles import (
    action_name,
    finding_name,
    object_name,
    program_name,
    service_name,
    shown_account,
    shown_member,
)
from triage.privacy.withheld import Withheld
from triage.privacy.words import MASK
from wazuh_integration.alert import Alert, leaves

_LOGON_TYPES = {
    "2": "interactive",
    "3": "network",
    "4": "batch",
    "5": "service",
    "7": "unlock",
    "10": "remote desktop",
    "11": "cached",
}
# The parts of an alert that come from the log, and that a rule can therefore paste into its description.
_FROM_THE_LOG = (
    "data",
    "syscheck",
    "full_log",
    "previous_log",
    "previous_output",
    "location",
    "predecoder",
    "agentless",
    "original",
)
_LONGEST = 300
_MOST_LISTED = 8


class RedactedAlert(Struct, frozen=True):
    """It is stored with incidents, so new fields go at the end and have defaults."""

    id: str
    time: float
    node: str
    rule_id: str
    level: int
    description: str
    tactics: tuple[str, ...]
    techniques: tuple[str, ...]
    host: str
    address: str
    source: str
    destination: str
    account: str
    # Further facts, each with its name. A value may hold masks.
    details: tuple[tuple[str, str], ...]
    kind: str = ""
    device: str = ""
    # The event id, operation or finding, and how it ended.
    action: str = ""
    outcome: str = ""
    # What was acted on, with its withheld parts masked.
    object: str = ""
    object_kind: str = ""
    member: str = ""
    # The names of the program and its parent, if they are shown whole, and the command line with masks in it.
    program: str = ""
    parent: str = ""
    command: str = ""
    country: str = ""
    reporter: str = ""
    source_port: str = ""
    destination_port: str = ""
    # Whether nothing of the object, or of the command, is masked or cut off. Only then may a drafted rule name it.
    object_whole: bool = False
    command_whole: bool = False
    family: str = ""
    logon: bool = False
    # The values that decide, in words, such as "start type: automatic to disabled".
    change: str = ""
    # The vendor's own warning, such as "high: unfamiliarFeatures".
    warning: str = ""
    # The registered domain of the outside destination that the command or object names.
    domain: str = ""
    # What an encoded command does, with masks in it. It is empty if nothing was encoded.
    decoded: str = ""
    parent_command: str = ""
    # Such as "SHA256=9f86…".
    hashes: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        return f"{self.host} ({self.address})" if self.address and self.address != self.host else self.host


def disclose(alert: Alert, listed: Sequence[str] = (), kind: str = "", device: str = "") -> RedactedAlert:
    """`listed` has the paths of further fields that the administrator chose to show."""
    chosen = [(path, value) for path, value in leaves(alert.fields) if path in listed] if listed else []
    withheld = _withheld(alert, listed)
    shown = _roles(alert, withheld.people, chosen)
    if alert.fields:
        public = _public(alert, shown) + [value for _, value in chosen]
        description = mask(alert.description, withheld, public) or finding_name(alert) or f"Rule {shown.rule_id}"
    else:
        # Without the raw alert there is no telling which words were pasted in.
        description = f"Rule {shown.rule_id} ({', '.join(alert.rule.groups) or 'no group'})"
    return structs.replace(shown, description=_cut(description), kind=kind, device=device)


def shown_signature(alert: Alert) -> str:
    """The rule's signature without withheld values. It is made from the description, so it may hold the same."""
    withheld = _withheld(alert, ())
    if not alert.fields:
        # The raw alert has expired, so any word of the signature could have been pasted in.
        withheld = Withheld([("signature", word) for word in alert.rule.signature.split()])
    return mask(alert.rule.signature, withheld, _public(alert, _roles(alert, withheld.people, [])))


def _withheld(alert: Alert, listed: Sequence[str]) -> Withheld:
    fields = alert.fields
    sections = [leaves(fields[section], section) for section in _FROM_THE_LOG if section in fields]
    return Withheld([pair for pair in chain.from_iterable(sections) if pair[1] and pair[0] not in listed])


def _roles(alert: Alert, people: Set[str], chosen: list[tuple[str, str]]) -> RedactedAlert:
    """Everything but the description."""
    facts, event, rule = alert.facts, alert.event, alert.rule
    details = shown_details(alert, people)
    action = action_name(alert, event.action, people) if event.action else ""
    if MASK in action and action not in details.values():
        details["event"] = action
    program = _if_whole(details.get("process", ""))
    target, command = _cut(object_name(alert, people)), _cut(redact_command(event.command, program))
    return RedactedAlert(
        id=alert.id if re.fullmatch(r"[\w.:-]{1,80}", alert.id) else "",
        time=alert.time,
        node=alert.node,
        rule_id=rule.id[:64],
        level=rule.level,
        description="",
        tactics=rule.tactics[:6],
        techniques=rule.techniques[:6],
        host=facts.endpoint or alert.host.name,
        address="" if facts.endpoint else alert.host.address,
        source=alert.source,
        destination=alert.destination,
        account=shown_account(alert),
        details=tuple((name, _cut(value)) for name, value in (*details.items(), *chosen[:_MOST_LISTED])),
        action=_if_whole(action),
        outcome=event.outcome.value,
        object=target,
        object_kind=event.object_kind.value,
        member=_if_whole(shown_member(alert)),
        program=program,
        parent=_if_whole(details.get("parent", "")),
        command=command,
        country=shown_country(event.country),
        reporter=alert.host.name if facts.endpoint else alert.host.reporter,
        source_port=facts.source_port,
        destination_port=facts.destination_port,
        object_whole=bool(target) and target == event.object,
        command_whole=bool(command) and command == event.command,
        family=event.family.value,
        logon=event.logon,
    )


def shown_details(alert: Alert, people: Set[str] = frozenset()) -> dict[str, str]:
    facts, event = alert.facts, alert.event
    details = {
        "process": facts.process and program_name(facts.process, event.program or event.command, people),
        "parent": facts.parent and program_name(facts.parent, event.parent, people),
        "service": facts.service and service_name(facts.service, people),
        "folder": facts.folder,
        "extension": facts.extension,
        "logon type": _LOGON_TYPES.get(facts.logon_type, facts.logon_type),
        "operation": facts.operation and action_name(alert, facts.operation, people),
        "IPS signature": facts.ips_signature and finding_name(alert),
        "IPS severity": facts.ips_severity if is_plain(facts.ips_severity) else "",
        "action": facts.action if is_plain(facts.action) else "",
    }
    return {name: value for name, value in details.items() if value}


def _public(alert: Alert, shown: RedactedAlert) -> list[str]:
    """What is shown anyway, or was written by the rule's author. None of it needs masking in a description."""
    return [
        *(value for _, value in shown.details),
        *(alert.host.name, *alert.host.aliases, alert.host.address, shown.host, shown.reporter),
        *(shown.source, shown.source_port, shown.destination, shown.destination_port, shown.country),
        *(shown.account, shown.member, shown.action, shown.object, shown.command),
        *(alert.facts.event_id, alert.facts.posture, *alert.rule.groups),
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _if_whole(text: str) -> str:
    return "" if MASK in text or len(text) > _LONGEST else text
