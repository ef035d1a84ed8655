"""Follows the table's plan for an alert, and makes its event, facts and signature from what it finds."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from msgspec import Struct

from wazuh_integration.addresses import own_public_addresses
from wazuh_integration.alert import Facts, Standing
from wazuh_integration.event import IN_VAIN, ActionOutcome, Event, Family, ObjectKind
from wazuh_integration.fields import LONGEST_NAME, Json
from wazuh_integration.roles.listeners import is_listing, listener_change
from wazuh_integration.roles.messages import roles_in
from wazuh_integration.roles.paths import command_facts, file_facts, program_facts
from wazuh_integration.roles.plan import Plan, Step, Values
from wazuh_integration.roles.wording import is_finding, is_operation, is_plain_wording, is_warning, logon_and_outcome
from wazuh_integration.signature import finding_name, signature

_KINDS = {kind.value: kind for kind in ObjectKind}
_NEVER_MISTYPED = ("root", "administrator")
_WRITE_SENTENCES = (Family.OTHER, Family.LINUX, Family.FIREWALL)
# A finding in one of these logs comes from the vendor's own detector. An IDS's signatures have their own role.
_WARN = (Family.CLOUD, Family.CONTAINER, Family.ANTIVIRUS)
_NO_PERSON = re.compile(
    r".*\$|system|(local|network) service|(dwm|umfd)-\d+|anonymous logon|s-1-[\d-]+|", re.IGNORECASE
)
_GUESTS = ("#ext#", "urn:spo:", "anonymous@")
# Looking up a member of an enum is slow.
_NO_KIND, _FILE, _REGISTRY = ObjectKind.NONE, ObjectKind.FILE, ObjectKind.REGISTRY
_FIREWALL, _CLOUD, _USUAL = Family.FIREWALL, Family.CLOUD, Standing.USUAL
_Record = TypeVar("_Record", Event, Facts)


class Reading(Struct, frozen=True):
    signature: str
    event: Event
    facts: Facts
    actor: str = ""
    origin: str = ""
    destination: str = ""
    # The machine or cloud tenant that the log itself names as the place where it happened.
    host: str = ""
    tenant: str = ""


def follow(
    plan: Plan,
    values: Values,
    fields: Json,
    description: str,
    groups: tuple[str, ...],
    custom_rule: bool,
    pasted: tuple[str, ...],
    is_inside: Callable[[str], bool],
) -> Reading:
    """`pasted` has the values that the rule pasted into its description."""
    found, steps = _take_steps(plan, values)
    kind = _KINDS[steps["object"].object_kind] if "object" in steps else _NO_KIND
    log = values[0]
    if log and is_listing(log):
        found |= listener_change(fields)
        kind = ObjectKind.PORT if "object" in found else kind
    elif custom_rule and plan.family in _WRITE_SENTENCES and "command" not in found:
        found = found if "{" in log else roles_in(log) | found

    get = found.get
    if "housekeeping" in found:
        # The vendor's own service works on mailboxes and settings whose names are new every day.
        found.pop("object", "")
        kind = _NO_KIND
    is_doubtful = "threat" not in found and "signature" not in found
    if "threat" not in found and "possible_threat" in found:
        found |= _accepted_threat(found, steps["possible_threat"], plan, f"{description} {' '.join(groups)}")
    said = operation = get("action", "")
    if "action" in steps and steps["action"].guessed and (said == get("response") or not is_operation(said)):
        operation = ""
    finding = get("signature", "") or (finding_name(found["threat"]) if "threat" in found else "")
    sign = signature(description, pasted, operation, finding)
    logon, outcome = logon_and_outcome(
        # A rule about a command, a file or a key may well mention logons, as in "Winlogon key changed".
        False if plan.logon is None and ("command" in found or kind is _REGISTRY) else plan.logon,
        plan.outcome,
        groups,
        sign,
        said,
        get("category", ""),
        get("response", ""),
        get("result", ""),
        get("error", ""),
    )
    origin = get("origin", "")
    may_warn = finding or operation or logon or "warning" in found
    event = Event(
        family=plan.family,
        action=finding or operation or get("event_id", ""),
        outcome=outcome,
        logon=logon,
        inside=bool(origin) and is_inside(origin),
        country=get("country", ""),
        object=get("object", ""),
        object_kind=kind,
        member=get("member", ""),
        program=get("program", ""),
        parent=get("parent", ""),
        command=get("command", ""),
        doubtful_action=is_doubtful and bool(finding),
        warning=_warning(found, plan, "" if is_doubtful else finding, operation, logon) if may_warn else "",
        parameters=get("parameter", ""),
        person=_person(found) if "person" in found else "",
        housekeeping="housekeeping" in found,
        own_addresses=own_public_addresses(found["command"], is_inside) if "command" in found else (),
    )
    facts = _facts(plan, values, found, steps, event, "" if "signature" in found else finding or operation, is_inside)
    return Reading(
        sign,
        _shared(event),
        _shared(facts),
        get("actor", ""),
        origin,
        get("destination", ""),
        get("host", ""),
        get("tenant", ""),
    )


@lru_cache(maxsize=4096)
def _shared(record: _Record) -> _Record:
    """Equal records become one object, which later look-ups then need neither hash nor compare."""
    return record


def _facts(
    plan: Plan,
    values: Values,
    found: dict[str, str],
    steps: dict[str, Step],
    event: Event,
    operation: str,
    is_inside: Callable[[str], bool],
) -> Facts:
    """Facts are stored and shown, so they take free text from no field that was only guessed at."""
    get = found.get
    process = folder = extension = parent = endpoint = ""
    if event.program:
        process, folder = program_facts(event.program)
        if "program" in steps and steps["program"].guessed and not (folder == "system" or process[-4:] == ".exe"):
            process = ""
    elif event.command and not steps["command"].guessed and get("event_id") not in ("4103", "4104"):
        process, folder = command_facts(event.command[:LONGEST_NAME])
    if event.parent and not steps["parent"].guessed:
        parent = program_facts(event.parent)[0]
    if event.object_kind is _FILE:
        folder, extension = file_facts(event.object)
    elif event.object_kind is _REGISTRY:
        folder = "registry"
    if plan.family is _FIREWALL:
        endpoint = next(filter(is_inside, (get("destination", ""), get("origin", ""))), "")
    response = get("response", "")
    # A failed logon may give any address at all.
    is_failed_logon = event.logon and event.outcome is ActionOutcome.FAILURE
    own_domain = get("actor", "").partition("@")[2].lower() if plan.all_staff else ""
    is_system_account = "actor" in steps and _is_in_a_directory(found["actor"], steps["actor"], plan, event)
    return Facts(
        source_port=get("origin_port", ""),
        destination_port=get("destination_port", ""),
        process=process,
        parent=parent,
        service=get("service", ""),
        folder=folder,
        extension=extension,
        logon_type=get("logon_type", ""),
        event_id=get("event_id", ""),
        operation=operation,
        ips_signature=get("signature", ""),
        ips_severity=get("severity", ""),
        action=response.lower() if response and is_plain_wording(response) else "",
        endpoint=endpoint,
        posture=get("posture", ""),
        system_account=is_system_account,
        standing=_standing(found, steps["actor"], plan, values, event) if is_system_account else _USUAL,
        staff_domain="" if is_failed_logon or "outsider" in found else get("staff_domain", own_domain),
    )


def _take_steps(plan: Plan, values: Values) -> tuple[dict[str, str], dict[str, Step]]:
    """The value of each role, and the step that found it."""
    found: dict[str, str] = {}
    steps: dict[str, Step] = {}
    for step in plan.steps:
        role = step.role
        if role not in found and (value := step.spelt[step.make(values) if step.make else values[step.positions[0]]]):
            found[role], steps[role] = value, step
    return found, steps


def _accepted_threat(found: dict[str, str], step: Step, plan: Plan, rule_text: str) -> dict[str, str]:
    name, field = found["possible_threat"], plan.paths[step.positions[0]] if step.positions else ""
    is_connection = "origin" in found and "destination" in found
    return {"threat": name} if is_finding(name, field, rule_text.replace(name, ""), is_connection) else {}


def _warning(found: dict[str, str], plan: Plan, finding: str, operation: str, logon: bool) -> str:
    risk = found.get("risk") or found.get("risk_score", "")
    if "warning" in found:
        name = finding_name(found["warning"])
    elif finding and plan.family in _WARN and "signature" not in found:
        name = finding
    elif operation and plan.family in (Family.CLOUD, Family.OTHER) and is_warning(operation):
        name = operation
    else:
        # In an unknown log, a `risk_level` may be a patient's, unless the event is a logon.
        name = "risky logon" if logon and risk in ("medium", "high", "critical") else ""
    return f"{risk or 'unrated'}: {name}" if name and risk != "cleared" else ""


def _person(found: dict[str, str]) -> str:
    is_behind_the_actor = _NO_PERSON.fullmatch(found.get("actor", "")) and not _NO_PERSON.fullmatch(found["person"])
    return found["person"] if is_behind_the_actor else ""


def _standing(found: dict[str, str], step: Step, plan: Plan, values: Values, event: Event) -> Standing:
    if "outsider" in found:
        return Standing.DOUBTFUL
    # Anybody with an address can try to administer a cloud service.
    only_tried = "@" in found["actor"] and event.outcome in IN_VAIN
    administers = (plan.vouched or "administrator" in found) and not only_tried
    if administers or plan.all_staff or "housekeeping" in found:
        return Standing.VOUCHED
    # Windows accounts are read without their realm, which may be an outsider's mail domain.
    lost_its_domain = "@" not in found["actor"] and not step.make and "@" in values[step.positions[0]]
    is_mixed = plan.accounts == "mixed" and "insider" not in found
    return Standing.DOUBTFUL if is_mixed or lost_its_domain else _USUAL


def _is_in_a_directory(actor: str, step: Step, plan: Plan, event: Event) -> bool:
    """An application's user may be a patient, and the name in a failed logon may be a password typed too early."""
    if step.guessed or plan.accounts == "private":
        return False
    if plan.family is _CLOUD and any(mark in actor.lower() for mark in _GUESTS):
        return False
    unconfirmed = event.logon and event.outcome is not ActionOutcome.SUCCESS
    return not unconfirmed or plan.accounts == "verified" or actor.lower() in _NEVER_MISTYPED
