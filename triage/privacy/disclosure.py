"""The one place that decides what of an alert may leave the service.

It works by allow-list, because no pattern can find a patient's name. Cards, replies, digests, reports, webhooks and
events written back to Wazuh are all drawn from `RedactedAlert`.
"""

import re
from collections.abc import Sequence, Set
from functools import cache
from itertools import chain
from operator import itemgetter

from msgspec import Struct, structs

from foundation.commands import decoded
from triage.privacy.changes import shown_change
from triage.privacy.commands import masked_command
from triage.privacy.hosts import Context, shown_domain
from triage.privacy.known import NOTHING_KNOWN, Known
from triage.privacy.masking import mask
from triage.privacy.names import shown_country
from triage.privacy.paths import is_plain, is_well_known, server_of, split_extension
from triage.privacy.roles import (
    action_name,
    finding_name,
    object_name,
    program_name,
    service_name,
    shown_account,
    shown_member,
    shown_person,
    shown_warning,
)
from triage.privacy.withheld import Withheld
from triage.privacy.words import MASK
from wazuh_integration.alert import Alert, leaves
from wazuh_integration.event import ObjectKind
from wazuh_integration.fields import text, windows_section
from wazuh_integration.processes import Process, process_of

# The path and value of each of some fields.
_Values = list[tuple[str, str]]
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
_RUN_OF_MASKS = re.compile(rf"{re.escape(MASK)}(?:(?:\W|\b\w\b){{0,32}}?{re.escape(MASK)})+")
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


def disclose(
    alert: Alert, listed: Sequence[str] = (), kind: str = "", device: str = "", known: Known = NOTHING_KNOWN
) -> RedactedAlert:
    """`listed` has the paths of further fields that the administrator chose to show."""
    chosen = [(path, value) for path, value in leaves(alert.fields) if path in listed] if listed else []
    values = _logged_values(alert, listed)
    shown, secrets = _roles(alert, Context(known, Withheld(values).people), chosen)
    if alert.fields:
        public = _public(alert, shown, known) + [value for _, value in chosen]
        description = mask(alert.description, Withheld(values + secrets), public)
        description = description or finding_name(alert) or f"Rule {shown.rule_id}"
    else:
        # Without the raw alert there is no telling which words were pasted in.
        description = f"Rule {shown.rule_id} ({', '.join(alert.rule.groups) or 'no group'})"
    return structs.replace(shown, description=_cut(description), kind=kind, device=device)


@cache
def level_alone(level: int) -> RedactedAlert:
    """Stands in for an alert that has not been masked."""
    return RedactedAlert("", 0, "", "", level, "", (), (), "", "", "", "", "", ())


def shown_signature(alert: Alert) -> str:
    """The rule's signature without withheld values. It is made from the description, so it may hold the same."""
    # Once the raw alert has expired, any word of the signature could have been pasted in.
    words = [("signature", word) for word in alert.rule.signature.split()]
    values = _logged_values(alert, ()) if alert.fields else words
    shown, secrets = _roles(alert, Context(people=Withheld(values).people), [])
    return mask(alert.rule.signature, Withheld(values + secrets), _public(alert, shown, NOTHING_KNOWN))


def _logged_values(alert: Alert, listed: Sequence[str]) -> _Values:
    fields = alert.fields
    sections = [leaves(fields[section], section) for section in _FROM_THE_LOG if section in fields]
    values = filter(itemgetter(1), chain.from_iterable(sections))
    return [pair for pair in values if pair[0] not in listed] if listed else list(values)


def _roles(alert: Alert, context: Context, chosen: _Values) -> tuple[RedactedAlert, _Values]:
    """Everything but the description, and the possible passwords that were masked in its commands."""
    facts, event, rule, people = alert.facts, alert.event, alert.rule, context.people
    details = shown_details(alert, people)
    action = action_name(alert, event.action, people) if event.action else ""
    if MASK in action and action not in details.values():
        details["event"] = action
    program, parent = _if_whole(details.get("process", "")), _if_whole(details.get("parent", ""))
    process = process_of(alert) if event.program or event.object_kind is ObjectKind.FILE else Process()
    plain = decoded(event.command)
    command = masked_command(event.command, program, context)
    inner = masked_command(plain if plain != event.command else "", program, context)
    outer = masked_command(process.parent_command, parent, context)
    target, line = _cut(object_name(alert, context)), _cut_command(command.text)
    shown = RedactedAlert(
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
        account=shown_person(alert, context.known),
        details=tuple((name, _cut(value)) for name, value in (*details.items(), *chosen[:_MOST_LISTED])),
        action=_if_whole(action),
        outcome=event.outcome.value,
        object=target,
        object_kind=event.object_kind.value,
        member=_if_whole(shown_member(alert, context)),
        program=program,
        parent=parent,
        command=line,
        country=shown_country(event.country),
        reporter=alert.host.name if facts.endpoint else alert.host.reporter,
        source_port=facts.source_port,
        destination_port=facts.destination_port,
        object_whole=bool(target) and target == event.object,
        command_whole=bool(line) and line == event.command,
        family=event.family.value,
        logon=event.logon,
        change=_cut(shown_change(alert, context)),
        warning=_cut(shown_warning(alert, people)),
        domain=_outside_domain(alert, context, command.domains + inner.domains),
        decoded=_cut_command(inner.text) if inner.text != command.text else "",
        parent_command=_cut_command(outer.text),
        hashes=tuple(f"{name.upper()}={digits}" for name, digits in process.hashes),
    )
    secrets = [*command.secrets, *inner.secrets, *outer.secrets, *([event.command] if command.secrets else [])]
    return shown, [("command", secret) for secret in secrets]


def _outside_domain(alert: Alert, context: Context, in_the_command: tuple[str, ...]) -> str:
    event = alert.event
    hosts = [server_of(event.object)] if event.object_kind is ObjectKind.URL else []
    hosts.append(text(windows_section(alert.fields), "destinationHostname"))
    domains = [*in_the_command, *(shown_domain(host, context) for host in hosts if host)]
    own = tuple(f".{name}".lower() for name in (alert.host.name, *alert.host.aliases))
    outside = (domain for domain in domains if domain and not context.known.has_domain(domain))
    return next((domain for domain in outside if not any(name.endswith(f".{domain}") for name in own)), "")


def shown_details(alert: Alert, people: Set[str] = frozenset()) -> dict[str, str]:
    facts, event = alert.facts, alert.event
    built_as = text(windows_section(alert.fields), "originalFileName") if facts.event_id == "1" else ""
    is_renamed = is_well_known(split_extension(built_as)[0]) and facts.process not in ("", built_as.lower())
    details = {
        "process": facts.process and program_name(facts.process, event.program or event.command, people, built_as),
        "built as": built_as if is_renamed else "",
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


def _public(alert: Alert, shown: RedactedAlert, known: Known) -> list[str]:
    """What is shown anyway, or was written by the rule's author. None of it needs masking in a description."""
    return [
        *(value for _, value in shown.details),
        *(alert.host.name, *alert.host.aliases, alert.host.address, shown.host, shown.reporter),
        *(shown.source, shown.source_port, shown.destination, shown.destination_port, shown.country),
        *(shown.account, shown_account(alert, known), shown.member, shown.action, shown.object, shown.command),
        *(shown.domain, alert.facts.event_id, alert.facts.posture, *alert.rule.groups),
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _cut_command(text: str) -> str:
    """A long script is mostly masks and signs, which are merged. What it is for mostly stands at its end."""
    if len(text) > _LONGEST:
        text = _RUN_OF_MASKS.sub(MASK, text)
    if len(text) <= _LONGEST:
        return text
    head, tail = text[: _LONGEST // 3], text[3 - 2 * _LONGEST // 3 :]
    return f"{head.rpartition(' ')[0] or head} … {tail[max(tail.find(';', 0, 40), tail.find(' ', 0, 40)) + 1 :]}"


def _if_whole(text: str) -> str:
    return "" if MASK in text or len(text) > _LONGEST else text
