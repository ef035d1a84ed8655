"""One spelling for one thing: values as the roles hold them, whatever the vendor's and Wazuh's way of writing them."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cache

from wazuh_integration.addresses import address
from wazuh_integration.fields import LONGEST_NAME

# What logs write where they have no value. 4294967295 is auditd's "no user".
_BLANKS = ("", " ", "-", "--", "?", "n/a", "null", "(null)", "none", "(none)", "unknown", "(unknown)", "unset")
NOTHING = frozenset(
    {*_BLANKS, *map(str.upper, _BLANKS), *map(str.title, _BLANKS), "4294967295", "-1", "S-1-0-0", "Not Available"}
)
_BY_NUMBER = {"0": "root", "S-1-5-18": "SYSTEM", "S-1-5-19": "LOCAL SERVICE", "S-1-5-20": "NETWORK SERVICE"}
_LONGEST_PATH, _LONGEST_COMMAND = 1024, 32768
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 256, 2048
_ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&apos;", "'"), ("&amp;", "&"))
_SURELY_ESCAPED = re.compile(r'[^\s\\"=]\\\\|(?:^|\s)\\"')
_COMMON_NAME = re.compile(r"(?:cn|uid)=((?:\\.|[^,\\])+)", re.IGNORECASE)
_HEX = re.compile(r"(?:[0-9A-F]{2}){3,}")
_COUNTRY = re.compile(r"[^\W\d_][\w .,'()-]{1,47}")
_BETWEEN_TASK_PARTS = re.compile(r"</Command>[^<]*<Arguments>")
_FILE_SCHEME = re.compile(r"^file://(?:/(?=[A-Za-z]:)|(?=/))")
# Windows writes these flags of an account as the numbers of its messages.
_ACCOUNT_FLAGS = {
    "%%2082": "Change account: password not required",
    "%%2091": "Change account: reversible password encryption",
    "%%2093": "Change account: trusted for delegation",
    "%%2095": "Change account: weak encryption only",
    "%%2096": "Change account: Kerberos pre-authentication not required",
    "%%2098": "Change account: trusted to authenticate for delegation",
}
_SEVERITIES = {"1": "high", "2": "medium", "3": "low", "4": "low"} | {
    word: word for word in ("critical", "high", "medium", "low", "info", "informational")
}
# "cleared" is for a warning that the vendor, or its user, has withdrawn.
_RISKS = {word: word for word in ("critical", "high", "medium", "low", "cleared")} | {
    **dict.fromkeys(("severe", "emergency", "alert"), "critical"),
    **dict.fromkeys(("malicious", "error"), "high"),
    **dict.fromkeys(("moderate", "suspicious", "warning"), "medium"),
    **dict.fromkeys(("informational", "info", "notice"), "low"),
}
_DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+")


def unescaped(value: str) -> str:
    """Undo what Wazuh does to a Windows event: it doubles backslashes, escapes quotes, and keeps XML's entities."""
    if "\\" in value:
        marked = value.replace("\\\\", "\0").replace('\\"', '"')
        # A tab or line break is escaped too. C:\temp is told from that by having nothing else that is escaped.
        if "\\" in marked and marked != value and _SURELY_ESCAPED.search(value):
            marked = marked.replace("\\t", "\t").replace("\\r", "\r").replace("\\n", "\n")
        # A backslash on its own shows that this text was not escaped, and that \\server is meant as it stands.
        if "\\" not in marked:
            value = marked.replace("\0", "\\")
    return _without_entities(value)


def _without_entities(value: str) -> str:
    if "&" in value:
        for entity, character in _ENTITIES:
            value = value.replace(entity, character)
    return value


def account(value: str) -> str:
    """The name alone: `HOSP\\mhuber`, `CN=mhuber,OU=Staff` and `mhuber(uid=1000)` are all `mhuber`."""
    value = value[:LONGEST_NAME]
    if "=" in value:
        name = _COMMON_NAME.match(value)
        value = name[1].replace("\\", "") if name else value.partition("(uid=")[0]
    if value.startswith("arn:"):
        value = value.rpartition(":")[2].rpartition("/")[2]
    value = value.rpartition("\\")[2].strip(" \"'<>")
    return "" if value in NOTHING else _BY_NUMBER.get(value, value)


def _windows_account(value: str) -> str:
    """Kerberos adds the realm, where every other event names the domain apart."""
    name = account(unescaped(value[: 2 * LONGEST_NAME]))
    return name.partition("@")[0] or name


def _address(value: str) -> str:
    # A proxy lists the client first.
    return address(value[:64].partition(",")[0].strip())


def _port(value: str) -> str:
    return value if len(value) <= 5 and value.isascii() and value.isdecimal() else ""


def _country(value: str) -> str:
    # Firewalls write "Reserved", or a range of addresses, for a private network.
    is_country = _COUNTRY.fullmatch(value) and not re.search(r"\d|^(reserved|private)", value, re.IGNORECASE)
    return "" if not is_country else value.upper() if len(value) <= 3 else value


def _action(value: str) -> str:
    return _ACCOUNT_FLAGS.get(value) or value[:LONGEST_NAME].strip(' "')


def _severity(value: str) -> str:
    return _SEVERITIES.get(value.lower(), "")


def _risk(value: str) -> str:
    return _RISKS.get(value.lower(), "")


def _risk_score(value: str) -> str:
    """From 0 to 10, in the bands of GuardDuty and CVSS."""
    if not re.fullmatch(r"\d\d?(\.\d+)?", value, re.ASCII):
        return ""
    return ("low", "medium", "high", "critical")[bisect((4, 7, 9), float(value))]


def _parameter(value: str) -> str:
    text = " ".join(value[:LONGEST_NAME].lower().split())
    return text.replace("auto start", "automatic").replace("demand start", "manual")


def _domain(value: str) -> str:
    """The domain of a mail address, or a domain on its own."""
    domain = value[:LONGEST_NAME].rpartition("@")[2].lower()
    return domain if _DOMAIN.fullmatch(domain) and "#" not in value else ""


def _file(clean: Callable[[str], str]) -> Callable[[str], str]:
    """Some antivirus products write a path as a URL."""
    return lambda value: _FILE_SCHEME.sub("", clean(value))


def _command(clean: Callable[[str], str]) -> Callable[[str], str]:
    """A scheduled task's XML has the program apart from its arguments, and escapes them once more."""

    def joined(value: str) -> str:
        command = clean(value)
        if "</Command>" not in command:
            return command
        command, is_task = _BETWEEN_TASK_PARTS.subn(" ", command, count=1)
        return _without_entities(command) if is_task else command

    return joined


def _text(longest: int, escaped: bool, around: str) -> Callable[[str], str]:
    def clean(value: str) -> str:
        value = value[:longest]
        # Other vendors' agents double the backslashes of a Windows path too.
        return (unescaped(value) if escaped or ":\\\\" in value else value).strip(around)

    return clean


class Spellings(dict[str, str]):
    """Gives a role's spelling of any value, or "" for one that cannot fill the role. Short values are remembered."""

    def __init__(self, clean: Callable[[str], str]) -> None:
        self._clean = clean

    def __missing__(self, value: str) -> str:
        spelt = "" if value in NOTHING else self._clean(value)
        if len(value) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[value] = spelt
        return spelt


@cache
def spellings(role: str, object_kind: str, escaped: bool) -> Spellings:
    return Spellings(_cleaner(role, object_kind, escaped))


def _cleaner(role: str, object_kind: str, escaped: bool) -> Callable[[str], str]:
    if role in ("actor", "member", "person") or object_kind == "account":
        return _windows_account if escaped else account
    if role in ("origin", "destination"):
        return _address
    if role in ("origin_port", "destination_port", "logon_type") or object_kind == "port":
        return _port
    if role == "action" and not escaped:
        return _action
    special = {
        "country": _country,
        "severity": _severity,
        "risk": _risk,
        "risk_score": _risk_score,
        "parameter": _parameter,
        "staff_domain": _domain,
    }
    longest = {"command": _LONGEST_COMMAND, "object": _LONGEST_PATH, "program": _LONGEST_PATH, "parent": _LONGEST_PATH}
    clean = special.get(role) or _text(longest.get(role, LONGEST_NAME), escaped, " " if role == "command" else ' "')
    return _file(clean) if object_kind == "file" else _command(clean) if role == "command" else clean


def joined_arguments(positions: Sequence[int], values: Sequence[str]) -> str:
    return " ".join([_argument(values[position]) for position in positions])


def _argument(word: str) -> str:
    """auditd writes an argument in hexadecimal if it holds a space, a quote or a character outside ASCII."""
    if _HEX.fullmatch(word):
        decoded = bytes.fromhex(word).decode(errors="replace")
        if "\ufffd" not in decoded and re.search(r'[\s"]|[^\0-\x7f]', decoded) and re.search(r"[^\W\d]{2}", decoded):
            return decoded
    return word
