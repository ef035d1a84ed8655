"""All of an alert that its details depend on, and nothing else.

Every alert has its own time, ids and ports, and most name their own host. Without those, few alerts differ, so what
follows from a gist is worked out once for all the alerts that share it.
"""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from foundation.commands import decoded
from foundation.hashing import short_hash
from rules.detections.destinations import outside_destinations
from wazuh_integration.alert import Alert, Facts, Rule, leaves
from wazuh_integration.event import ActionOutcome, Event, Family, ObjectKind
from wazuh_integration.fields import section, text

MOST_OTHER_FIELDS, _MOST_LEAVES, _MOST_NAMES, _LONGEST_OTHER = 16, 64, 512, 1024
# A line with more `key=value` pairs is a record, which its fields describe better than its text.
_MOST_PAIRS = 4
_BOOKKEEPING = re.compile(r"win\.system\.|.*(time|date|stamp|guid|uuid|id|port|bytes|duration)$", re.IGNORECASE)
_SESSION_ACCOUNT = re.compile(r"^(dwm|umfd)-\d+$")
# Looking up a member of an enum is slow, and these are needed for every alert.
_FAILURE, _ACCOUNT = ActionOutcome.FAILURE, ObjectKind.ACCOUNT
_OF_FILES_AND_PROGRAMS, _OF_SERVERS = (Family.WINDOWS, Family.INTEGRITY), (Family.LINUX, Family.WEB)


class Gist(Struct, frozen=True, gc=False):
    rule: Rule
    event: Event
    # Without the source's port.
    facts: Facts
    source: str
    destination: str
    # In one spelling. The unknown name in a failed logon is no actor: it is a typo, or one of a thousand guesses.
    actor: str
    # The name that a failed logon gave, whether or not there is such an account.
    tried: str
    # The actor added itself to a group.
    adds_itself: bool
    # The host's name in lower case, if the command holds it.
    host_name: str
    # The places outside the site that the command names.
    outside: tuple[str, ...]
    # PAM and others log a remote host by name, which Wazuh puts where the address would be.
    named_origin: str
    # The path and value of each field that fills no role.
    others: tuple[tuple[str, str], ...]
    # Of a record with more such fields than are compared, a hash of which fields it has.
    field_names: str


def gist_of(alert: Alert) -> Gist:
    event, facts, account = alert.event, alert.facts, alert.account
    failed_logon = event.logon and event.outcome is _FAILURE
    host_name = alert.host.name.lower() if event.command else ""
    named_origin = text(section(alert.fields, "data"), "srcip") if event.logon and not alert.source else ""
    others = () if _is_well_read(alert) else _other_fields(alert)
    return Gist(
        rule=alert.rule,
        event=event,
        facts=replace(facts, source_port="") if facts.source_port else facts,
        source=alert.source,
        destination=alert.destination,
        actor="" if failed_logon and not facts.system_account else _actor(account),
        tried=account.lower() if failed_logon else "",
        adds_itself=bool(event.member) and event.member.lower() == account.lower(),
        host_name=host_name if host_name and host_name in _both_spellings(event.command) else "",
        outside=outside_destinations(alert) if event.command else (),
        named_origin="" if named_origin == "localhost" else named_origin,
        others=others,
        field_names=_field_names(alert) if len(others) >= MOST_OTHER_FIELDS else "",
    )


@lru_cache(maxsize=16384)
def _actor(account: str) -> str:
    account = account.lower().rpartition("\\")[2]
    return "machine$" if account.endswith("$") else _SESSION_ACCOUNT.sub(r"\1", account)


@lru_cache(maxsize=1024)
def _both_spellings(command: str) -> str:
    plain = decoded(command)
    return (command if plain == command else f"{command}\n{plain}").lower()


def _is_well_read(alert: Alert) -> bool:
    """Whether the roles hold the detail that decides. Otherwise the remaining fields are looked at too."""
    event = alert.event
    family = event.family
    if event.housekeeping:  # The vendor's own service works on names that are new every day.
        return True
    if family in _OF_FILES_AND_PROGRAMS:
        # The accounts that a help desk changes churn, and what it changed is in the other fields.
        has_object = event.object and event.object_kind is not _ACCOUNT
        return bool(has_object or event.command or event.logon or event.program or alert.source)
    if family in _OF_SERVERS:
        return bool(event.object or event.command or event.logon or event.program)
    if family in (Family.IDS, Family.FIREWALL):
        dropped = event.outcome is ActionOutcome.BLOCKED
        return bool(alert.facts.ips_signature or event.command or event.logon or dropped)
    return False


def _other_fields(alert: Alert) -> tuple[tuple[str, str], ...]:
    event, data = alert.event, alert.fields.get("data")
    message: tuple[tuple[str, str], ...] = ()
    log = alert.fields.get("full_log")
    # A decoder may take only the user and the address from a line, and leave what was done.
    has_detail = event.action or event.object or event.command or event.logon
    if log and type(log) is str and not (data and (has_detail or "{" in log or log.count("=") > _MOST_PAIRS)):
        # After a syslog header, which holds the time and the host.
        message = (("full_log", (log.partition(": ")[2] or log)[:_LONGEST_OTHER]),)
    if not data:
        return message
    roles = alert.account, alert.source, alert.destination, alert.host.name, event.object, event.command, event.action
    found = [
        (path, value[:_LONGEST_OTHER])
        for path, value in leaves(data)[:_MOST_LEAVES]
        if value and not _is_bookkeeping(path) and value not in roles
    ]
    return (*message, *found[:MOST_OTHER_FIELDS])


def _field_names(alert: Alert) -> str:
    return short_hash(*sorted({path for path, _ in leaves(alert.fields["data"])[:_MOST_NAMES]}))


@lru_cache(maxsize=4096)
def _is_bookkeeping(path: str) -> bool:
    return _BOOKKEEPING.match(path) is not None
