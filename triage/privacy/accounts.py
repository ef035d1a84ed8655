"""An account is shown only where there is evidence that it is staff's or a system's.

Guests, outside viewers, federated users and visitors on the Wi-Fi have accounts in the same logs as staff, and in a
hospital they are patients. A name that somebody typed may also be their password.
"""

import re

from triage.privacy.known import Known, is_mail_provider
from wazuh_integration.alert import Alert, Standing, leaves
from wazuh_integration.event import IN_VAIN, Family
from wazuh_integration.fields import text, windows_section

# Their accounts and groups are made by administrators, where an application's may belong to patients.
OPERATING_SYSTEMS = (Family.WINDOWS, Family.LINUX)
_OF_A_SYSTEM = re.compile(
    r"""root | system | administrator | krbtgt | [a-z0-9-]{1,15}\$ | s-1-[\d-]+
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
      | system:[a-z0-9:.-]+ | (?:serviceaccount:)?[\w.-]+@[a-z0-9.-]+\.gserviceaccount\.com | app@sharepoint
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_GUEST = re.compile(r"#ext#|urn(:|%3a)spo", re.IGNORECASE)
EXPLICIT_CREDENTIALS = "4648"


def is_staff_actor(alert: Alert, known: Known) -> bool:
    name, facts = alert.account, alert.facts
    if "@" in name:
        # A failed sign-in to a cloud service gives an address, and one of the site's own is no password.
        return (facts.system_account or alert.event.family is Family.CLOUD) and _is_staff_address(alert, name, known)
    if not facts.system_account:
        return False
    if facts.standing is not Standing.DOUBTFUL:
        return True
    if (address := _with_its_realm(alert, name)) != name:
        return _is_staff_address(alert, address, known)
    return is_known_account(name, known)


def is_known_account(name: str, known: Known) -> bool:
    return bool(_OF_A_SYSTEM.fullmatch(name)) or known.has_account(name)


def is_staff(alert: Alert, name: str, known: Known) -> bool:
    """For an account that was acted on."""
    event, facts = alert.event, alert.facts
    if "@" in (name := _with_its_realm(alert, name)):
        return event.family is not Family.OTHER and _is_staff_address(alert, name, known)
    if event.family in OPERATING_SYSTEMS:
        if not _was_typed(alert):
            return True
        return is_known_account(name, known) or (name.lower() == alert.account.lower() and is_staff_actor(alert, known))
    if event.family in (Family.CLOUD, Family.CONTAINER):
        has_only_staff = facts.service in ("iam.amazonaws.com", "sts.amazonaws.com") or "github" in alert.rule.groups
        return has_only_staff or is_known_account(name, known)
    return False


def _was_typed(alert: Alert) -> bool:
    """Whether the system may have logged the name without finding such an account."""
    if alert.facts.event_id == EXPLICIT_CREDENTIALS:
        # The GUID is filled in only once Kerberos has accepted the name.
        return not text(windows_section(alert.fields), "targetLogonGuid").strip("{}0-")
    failed = alert.event.outcome in IN_VAIN
    return failed or (alert.event.logon and not alert.facts.system_account)


def _is_staff_address(alert: Alert, address: str, known: Known) -> bool:
    if _GUEST.search(address):
        return False
    domain = address.rpartition("@")[2].lower()
    if known.has_domain(domain) or _OF_A_SYSTEM.fullmatch(address) or _is_domain_of_the_computer(alert, domain):
        return True
    if domain == alert.facts.staff_domain and (
        alert.facts.standing is Standing.VOUCHED or not known.are_domains_configured
    ):
        # A guest who signs in with a code by mail has no other tenant, and may be logged as at home in this one.
        return not is_mail_provider(domain) or alert.facts.standing is Standing.VOUCHED
    # Whoever administers the service is staff. Once the site's domains are known, they decide.
    vouched = alert.facts.standing is Standing.VOUCHED and alert.account.lower().endswith(f"@{domain}")
    return vouched and not is_mail_provider(domain) and not known.has_any_domain()


def _is_domain_of_the_computer(alert: Alert, domain: str) -> bool:
    computer = text(windows_section(alert.fields, "system"), "computer").lower()
    return "." in domain and computer.endswith(f".{domain}")


def _with_its_realm(alert: Alert, name: str) -> str:
    """Windows accounts are read without what follows the @, which may be an outsider's mail domain."""
    values = (value for _, value in leaves(windows_section(alert.fields)) if "@" in value)
    # It may follow a domain and a backslash, or be the first part of a distinguished name.
    parts = (part for value in values for part in re.split(r"[\\=,]", value))
    return next((part for part in parts if part.startswith(f"{name}@")), name)
