r"""The fields of the Sigma log source `product: wazuh-triage`, which are the same for every vendor's alerts.

All values are in lower case, and a field without a value is left out. In commands and paths, `\` has become `/`, and
quotes, carets and repeated spaces are gone. In commands and programs, so is `.exe`.
"""

import base64
import re
from functools import lru_cache

from msgspec import Struct

from rules.detections.destinations import outside_destinations
from rules.detections.registry import setting_in_event, settings_in_command
from rules.detections.texts import clipped, command_text, path_text, program_text, word_text
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.event import Event, Family, ObjectKind
from wazuh_integration.fields import Json, long_text, section, text
from wazuh_integration.roles.wording import plain_words

ROLE_FIELDS = {
    "Command": "The whole command or script, decoded, with ` ; ` for each line break. Without one, the program. "
    "For a renamed program, the command follows once more under the original name.",
    "CommandEnds": "The two ends of the command as it was given, followed by what -EncodedCommand holds.",
    "RawCommand": "The two ends of the command, with its quotes and backslashes.",
    "Program": "The path of the program.",
    "ProgramName": "Its name.",
    "OriginalName": "The name that its maker gave it, where that is another.",
    "Parent": "The path of the program that started it.",
    "ParentName": "Its name.",
    "ParentCommand": "Its command.",
    "Object": "What was acted on.",
    "ObjectKind": "One of file, registry, group, account, url, port, service, process, setting and resource.",
    "ObjectIsHost": "`yes` where the object is the computer account of the Windows host itself.",
    "Setting": "The registry values that the event reports or the command sets, as `key/name = value`.",
    "Operation": "The event id, operation or finding, as the vendor spells it.",
    "Action": "The same, followed by its separate words: `stoplogging ; stop logging`.",
    "Parameters": "The parameters that decide, such as `public=true`, one a line.",
    "Outcome": "One of success, failure and blocked.",
    "Logon": "`yes` for an attempt to authenticate.",
    "Family": "One of windows, linux, integrity, antivirus, ids, firewall, web, cloud and container.",
    "Channel": "The Windows log that holds the event.",
    "Account": "Who acted.",
    "LoginId": "For Linux's audit log, the number of the user who logged in.",
    "Origin": "`inside` or `outside`, by the address that it came from.",
    "Outside": "The public addresses and foreign host names in the command.",
    "Severity": "The vendor's own words for the risk.",
    "Warning": "The vendor's own warning about this event, as `severity: name`.",
    "Message": "The words of the log's own message, where one Wazuh rule stands for all that a product reports.",
    "Description": "The description of Wazuh's rule, without its variable parts.",
    "Tags": "The groups, ATT&CK tactics and techniques of Wazuh's rule, as ` ; a ; b ; `.",
}

_ENCODED_COMMAND = re.compile(r"\s[-/]e[a-z]{0,13}\s+['\"]?((?:[a-z0-9+/]{4}){4,})", re.IGNORECASE | re.ASCII)
_SEVERITY_FIELDS = frozenset(
    ("severity", "Severity", "severityName", "severity_name", "SeverityName", "risk", "risk_level", "riskLevel")
) | {"riskLevelDuringSignIn", "riskLevelAggregated", "crlevel", "threat_level", "threatLevel", "priority"}
_MESSAGE_FIELDS = ("name", "msg", "message", "description")
_LONGEST_MESSAGE = 400
_WITH_CUSTOM_MESSAGES = (Family.OTHER, Family.LINUX, Family.FIREWALL)
_REGISTRY = ObjectKind.REGISTRY
_WITH_MESSAGES = (Family.ANTIVIRUS, Family.CLOUD)


class RoleValues(Struct, frozen=True, gc=False):
    """All that an alert's fields follow from, but for its account. Alerts on different hosts mostly agree in these."""

    # None where only the event counts.
    rule: Rule | None
    event: Event
    # None unless it is a Windows event about a program and its parent.
    original_name: str | None = None
    parent_command: str = ""
    # The fields that are read from the alert as it stands.
    read: tuple[tuple[str, str], ...] = ()

    def fields(self, account: str) -> dict[str, str]:
        """`account` is in lower case."""
        if self.rule is None:
            return dict(event_fields(self.event))
        fields = event_fields(self.event) | _rule_fields(self.rule) | _filled(Account=account) | dict(self.read)
        if self.original_name is not None:
            fields |= _process_fields(self.event, self.original_name, self.parent_command)
        return fields


def role_fields(alert: Alert) -> dict[str, str]:
    return role_values(alert).fields(alert.account.lower())


def role_values(alert: Alert) -> RoleValues:
    event = alert.event
    # The wording and the severity of a vulnerability or a failed check say nothing about an attack.
    if alert.facts.posture:
        return RoleValues(None, event)
    read = [("Origin", "inside" if event.inside else "outside")] if alert.source else []
    if event.command and (outside := outside_destinations(alert)):
        read.append(("Outside", " ".join(outside)))
    data = section(alert.fields, "data")
    details: Json = {}
    if type(windows := data.get("win")) is dict:
        details = section(windows, "eventdata")
        if channel := text(section(windows, "system"), "channel"):
            read.append(("Channel", channel.lower()))
        if event.object[-1:] == "$" and _is_the_host(event.object, alert.host, windows):
            read.append(("ObjectIsHost", "yes"))
    if event.object_kind is _REGISTRY and (setting := setting_in_event(event, details)):
        read.append(("Setting", setting))
    if "audit" in data and (login := text(section(data, "audit"), "auid")):
        read.append(("LoginId", login))
    if data and (severity := _severity(data)):
        read.append(("Severity", severity))
    if not event.command and (message := _message(alert, data)):
        read.append(("Message", message))
    if not (details and event.parent):
        return RoleValues(alert.rule, event, read=tuple(read))
    original_name, parent_command = text(details, "originalFileName"), long_text(details, "parentCommandLine")
    return RoleValues(alert.rule, event, original_name, parent_command, tuple(read))


@lru_cache(maxsize=2048)
def event_fields(event: Event) -> dict[str, str]:
    """The fields that follow from the event alone. Callers share the result, and must not change it."""
    program, parent = program_text(clipped(event.program)), program_text(clipped(event.parent))
    command = command_text(event.command) if event.command else ""
    from_program = _filled(CommandEnds=program)
    return (
        from_program
        | sign_fields(event.command, event.object, event.action)
        | _filled(
            Command=command or program,
            Program=program,
            ProgramName=program.rpartition("/")[2],
            Parent=parent,
            ParentName=parent.rpartition("/")[2],
            ObjectKind=event.object_kind.value,
            Setting=settings_in_command(command),
            Operation=clipped(event.action).lower(),
            Parameters=event.parameters.lower(),
            Warning=event.warning.lower(),
            Outcome=event.outcome.value,
            Logon="yes" if event.logon else "",
            Family=event.family.value,
        )
    )


def sign_fields(command: str, target: str = "", action: str = "") -> dict[str, str]:
    """The fields from which the signs of a text are read, without those that only the other rules need."""
    ends = clipped(command)
    return _filled(
        CommandEnds=program_text(ends + _encoded_script(ends)),
        RawCommand=ends.lower(),
        Object=path_text(clipped(target)),
        Action=word_text(clipped(action)),
    )


@lru_cache(maxsize=4096)
def _rule_fields(rule: Rule) -> dict[str, str]:
    tags = " ; ".join(("", *rule.groups, *rule.tactics, *rule.techniques, ""))
    return _filled(Description=clipped(rule.signature).lower(), Tags=tags.lower())


def _process_fields(event: Event, original_name: str, parent_command: str) -> dict[str, str]:
    """With the program's true name in the command, no rule needs a second form for a renamed copy."""
    known = event_fields(event)
    name, command = known.get("ProgramName", ""), known.get("Command", "")
    original = program_text(original_name).removesuffix(".mui").strip("-?")
    if (true_name := original or name) not in command:
        command += f" ; {true_name} {command.partition(f'{name} ')[2] or command}"
    return _filled(
        OriginalName=original if original != name else "",
        Command=command,
        ParentCommand=program_text(clipped(parent_command)),
    )


def _is_the_host(account: str, host: Host, windows: Json) -> bool:
    names = host.name, text(section(windows, "system"), "computer")
    return any(f"{name.partition('.')[0]}$".lower() == account.lower() for name in names)


def _filled(**fields: str) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


def _encoded_script(command: str) -> str:
    encoded = _ENCODED_COMMAND.search(command)
    return " ; " + base64.b64decode(encoded[1].encode()).decode("utf-16-le", errors="ignore") if encoded else ""


def _severity(data: Json) -> str:
    """From the top of the decoded fields, or from the vendor's part of them."""
    words = ""
    for part in (data, *data.values()):
        if type(part) is dict and not _SEVERITY_FIELDS.isdisjoint(part):
            words += "".join(f" {str(part[key])[:20]}" for key in sorted(part.keys() & _SEVERITY_FIELDS))
    return words.lower()


def _message(alert: Alert, data: Json) -> str:
    event = alert.event
    # Wazuh's own rules have ids of up to five digits.
    if not (event.family in _WITH_MESSAGES or (len(alert.rule.id) > 5 and event.family in _WITH_CUSTOM_MESSAGES)):
        return ""
    log = long_text(alert.fields, "full_log")
    texts = (event.action, "" if "{" in log else log, *(text(data, name) for name in _MESSAGE_FIELDS))
    return " ; ".join(_words(each[:_LONGEST_MESSAGE]) for each in texts if each)


_words = lru_cache(maxsize=4096)(plain_words)
