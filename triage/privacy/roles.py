"""What may be shown of each role of an event. Every function returns the text to show, which may hold masks."""

import re
from collections.abc import Set

from triage.privacy.accounts import EXPLICIT_CREDENTIALS, OPERATING_SYSTEMS, is_staff, is_staff_actor
from triage.privacy.hosts import Context
from triage.privacy.known import NOTHING_KNOWN, Known
from triage.privacy.names import Leeway, redact_name
from triage.privacy.paths import is_plain, is_system_place, redact_path, redact_url, split_extension
from triage.privacy.words import MASK, folded_words
from wazuh_integration.alert import Alert
from wazuh_integration.event import Family, ObjectKind
from wazuh_integration.roles.wording import sounds_like_a_threat

# Their findings are named by the vendor.
_DETECTORS = (Family.IDS, Family.FIREWALL, Family.ANTIVIRUS)
_DETECTOR_GROUPS = frozenset({"ids", "suricata", "windows_defender"})
# As antivirus vendors build their names: Trojan:Win32/Emotet.A, or Ransom.Linux.Akira.
_MALWARE_NAME = re.compile(
    r"(?:\w{2,8}:)?(?:(?:trojan|ransom|backdoor|worm|virus|exploit|hacktool|adware|pua)[\w-]{0,12}[.:/])?"
    r"(?:w32|win32|win64|msil|linux|osx|macos)[./][\w./!-]{1,48}",
    re.IGNORECASE | re.ASCII,
)
# A year, a date or a record number, or two words as they stand in a full name.
_LIKE_A_RECORD = re.compile(r"[ _,^]|\d{4}|\d\d[._-]\d\d[._-]\d\d")
# Such as "22", "22/tcp" or "tcp 0.0.0.0:22".
_PORT = r"(?:(?:tcp|udp)6?[ /:](?:[\da-f.:*\[\]]{1,47}:)?)?\d{1,5}(?:/(?:tcp|udp))?"
_MAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,128}")
_PORTS = re.compile(f"{_PORT}(?:, ?{_PORT})*", re.IGNORECASE | re.ASCII)


def shown_account(alert: Alert, known: Known = NOTHING_KNOWN) -> str:
    """The actor, or nothing."""
    return alert.account if alert.account and is_staff_actor(alert, known) else ""


def shown_person(alert: Alert, known: Known = NOTHING_KNOWN) -> str:
    """The actor. Where that is only the machine, the person whom the event names."""
    person = alert.event.person
    if alert.facts.event_id == EXPLICIT_CREDENTIALS and alert.account.endswith("$"):
        person = alert.event.object
    return person if person and is_staff(alert, person, known) else shown_account(alert, known)


def shown_member(alert: Alert, context: Context) -> str:
    member = alert.event.member
    return member if member and is_staff(alert, member, context.known) else ""


def program_name(name: str, path: str, people: Set[str], built_as: str = "") -> str:
    """`name` is in lower case. `path` is the program's path or command line, while the raw alert is held.

    `built_as` is the name that the program's maker wrote into the file.
    """
    start = path.lower().find(name)
    if start < 0:
        return redact_name(name, Leeway.NOTHING)
    is_a_product = name == built_as.lower() or is_system_place(path[:start].lstrip('"'))
    if is_a_product and not _LIKE_A_RECORD.search(name):
        return name
    leeway = Leeway.ONE_WORD if is_a_product else Leeway.ONE_WORD_THAT_IS_NO_NAME
    return redact_name(path[start : start + len(name)], leeway, people).lower()


def service_name(name: str, people: Set[str]) -> str:
    """A scheduled task's name starts with a backslash. Any user can make one, so it gets less leeway."""
    is_users_task = name.startswith("\\") and not name.lstrip("\\").lower().startswith("microsoft\\")
    return redact_name(name, Leeway.ONE_WORD_THAT_IS_NO_NAME if is_users_task else Leeway.ONE_WORD, people)


def _is_from_a_detector(alert: Alert) -> bool:
    return alert.event.family in _DETECTORS or not _DETECTOR_GROUPS.isdisjoint(alert.rule.groups)


def finding_name(alert: Alert) -> str:
    name = alert.facts.ips_signature
    return name if _is_from_a_detector(alert) else redact_name(name, Leeway.NOTHING)


def action_name(alert: Alert, name: str, people: Set[str]) -> str:
    """An event id, operation or finding. Any log can have a field called "action", with free text in it."""
    facts, family = alert.facts, alert.event.family
    if name == facts.ips_signature:
        return finding_name(alert)
    if alert.event.doubtful_action:
        return _doubtful_name(name, people)
    is_threat = family is Family.ANTIVIRUS or "windows_defender" in alert.rule.groups
    if is_threat or (name == facts.event_id and name.isdecimal() and len(name) <= 5):
        return name
    if family is Family.CLOUD:
        return redact_name(name, Leeway.NOTHING if " " in name else Leeway.ONE_WORD, people)
    if family in (Family.INTEGRITY, Family.CONTAINER):
        return redact_name(name, Leeway.NOTHING)
    return _doubtful_name(name, people)


def shown_warning(alert: Alert, people: Set[str]) -> str:
    """The severity is one of a few fixed words. The name may be a title with a person or a file in it."""
    severity, _, name = alert.event.warning.partition(": ")
    if not name:
        return ""
    shown = action_name(alert, name, people) if name == alert.event.action else redact_name(name, Leeway.NOTHING)
    return f"{severity}: {shown or MASK}"


def _doubtful_name(name: str, people: Set[str]) -> str:
    if is_plain(name) or (_MALWARE_NAME.fullmatch(name) and people.isdisjoint(folded_words(name))):
        return name
    # The everyday words of a finding's name still say what kind it is.
    masked = redact_name(name, Leeway.NOTHING)
    return masked if sounds_like_a_threat(masked) else ""


def object_name(alert: Alert, context: Context) -> str:
    event, people = alert.event, context.people
    name, kind = event.object, event.object_kind
    if not name:
        return ""
    if kind is ObjectKind.PORT:
        return name if _PORTS.fullmatch(name) else MASK
    if kind is ObjectKind.URL:
        return redact_url(name, context)
    if kind is ObjectKind.SERVICE:
        return service_name(name, people)
    if kind is ObjectKind.ACCOUNT or (kind is ObjectKind.RESOURCE and _MAIL_ADDRESS.fullmatch(name)):
        return name if is_staff(alert, name, context.known) else MASK
    if kind is ObjectKind.GROUP and event.family in OPERATING_SYSTEMS:
        return name
    if kind is ObjectKind.GROUP and event.family is Family.CLOUD:
        # Any user of a cloud service can make a team, and name it after a patient.
        return redact_name(name, Leeway.ONE_WORD_THAT_IS_NO_NAME, people)
    if kind in (ObjectKind.FILE, ObjectKind.REGISTRY, ObjectKind.PROCESS) or "/" in name or "\\" in name:
        return redact_path(name, context)
    if kind is ObjectKind.SETTING:
        return redact_name(name, Leeway.NOTHING)
    if kind is ObjectKind.RESOURCE and event.family is not Family.OTHER and context.known.has_host(name):
        return name
    return name if is_plain(name) and "@" not in name else MASK + split_extension(name)[1]
