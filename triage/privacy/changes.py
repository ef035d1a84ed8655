"""What an event set, in words that may be shown: "start type: automatic to disabled", "open to everybody"."""

import re

from triage.privacy.accounts import is_staff
from triage.privacy.hosts import Context, shown_domain
from triage.privacy.names import Leeway, redact_name
from triage.privacy.paths import is_plain
from triage.privacy.words import MASK
from wazuh_integration.alert import Alert
from wazuh_integration.fields import first_text, windows_section

_IN_WORDS = {
    "public=true": "open to everybody",
    "forward_outside=true": "mail leaves the site",
    "shared_outside=true": "shared outside the site",
    "hides_mail=true": "hides or deletes mail",
    "legacy_protocol=on": "a legacy protocol is on",
    "flow=device code": "signed in with a device code",
    "audit=off": "auditing is off",
    "mfa=off": "the second factor is off",
    "mfa=unused": "no second factor was used",
    "protection=off": "a protection is off",
    "privileged=true": "privileged",
}
_RECIPIENTS = {"forward_to": "forwards to", "shared_with": "shared with"}
_FLAG = "Change account: "
# A small number is a switch or a mode. A larger one could be a date or a record number.
_SMALL_NUMBER = re.compile(r"(?:DWORD \(|.* = )?(?:0x0*([0-9a-fA-F]{1,2})|(\d{1,2}))\)?")
_MOST = 4


def shown_change(alert: Alert, context: Context) -> str:
    event = alert.event
    said = [_parameter(alert, line, context) for line in event.parameters.splitlines()[:_MOST]]
    if event.action.startswith(_FLAG) and is_plain(event.action.replace("Kerberos", "")):
        said.append(event.action.removeprefix(_FLAG))
    return "; ".join(dict.fromkeys(filter(None, [*said, _registry_value(alert)])))


def _parameter(alert: Alert, line: str, context: Context) -> str:
    if line in _IN_WORDS:
        return _IN_WORDS[line]
    name, _, value = line.partition("=")
    if name in _RECIPIENTS:
        return f"{_RECIPIENTS[name]} {shown}" if (shown := _recipient(alert, value, context)) != MASK else ""
    if not is_plain(name):
        return ""
    # Administrators name policies and roles.
    shown = redact_name(value, Leeway.ONE_WORD if name in ("policy", "role") else Leeway.NOTHING, context.people)
    return f"{name.replace('_', ' ')}: {shown}" if MASK not in shown else ""


def _recipient(alert: Alert, recipient: str, context: Context) -> str:
    if "@" not in recipient:
        is_aws_account = re.fullmatch(r"\d{12}", recipient) and alert.facts.service.endswith(".amazonaws.com")
        return f"account {recipient}" if is_aws_account else MASK
    if is_staff(alert, recipient, context.known):
        return recipient
    # A family's own domain has its name in it.
    account, _, host = recipient.partition("@")
    domain = shown_domain(host, context)
    return f"{MASK}@{domain}" if domain and domain.partition(".")[0] not in account else MASK


def _registry_value(alert: Alert) -> str:
    details = windows_section(alert.fields)
    before, after = (
        str(int(found[1], 16) if found[1] else found[2]) if (found := _SMALL_NUMBER.fullmatch(value)) else ""
        for value in (
            first_text(details, "oldValue", "old Value"),
            first_text(details, "details", "newValue", "new Value"),
        )
    )
    return f"value: {before} to {after}" if before and after else after and f"value: {after}"
