"""Shows what is well known of a path, registry key or URL, and masks the rest."""

import re
from collections.abc import Iterable
from functools import lru_cache

from triage.privacy.allow_lists import allow_list
from triage.privacy.hosts import NO_CONTEXT, Context, is_address, redact_host
from triage.privacy.words import MASK, Kind, unescaped, words_in

# Folders and keys that hold software and its settings, where people do not keep documents.
_SYSTEM_PLACE = re.compile(
    r"""(?: [\\/](?:etc|usr|s?bin|lib(?:64)?|boot|opt|proc|sys|var[\\/](?:log|ossec|spool[\\/]cron))
          | (?:[\\/]+\?+[\\/])?[a-z]:[\\/]+(?:windows|program\ files(?:\ \(x86\))?)
          | %(?:systemroot|windir|programfiles)% | [\\/]systemroot | system32
          | hk(?:ey_\w+|lm|cu|cr|u):?
        )[\\/]""",
    re.IGNORECASE | re.VERBOSE,
)
_SCRATCH_FOLDER = re.compile(r"[\\/](?:temp|tmp|spool[\\/]+printers)[\\/]", re.IGNORECASE)
_SEPARATOR = re.compile(r"([\\/]+)")
_DRIVE = re.compile(r"[A-Za-z][:$]|[?*]{1,2}")
_URL = re.compile(r"(?:(https?|ftps?|sftp|file|smb|ldaps?|tcp|wss?)://([^/?#]*))?([^?#]*)(.*)", re.I | re.DOTALL)
_SHARE = re.compile(r"(\\\\)([\w-][\w.-]*)(.*)", re.DOTALL)
_RUNNABLE = frozenset(
    {"asp", "aspx", "bat", "cmd", "dll", "exe", "hta", "js", "jsp", "ko", "php", "pl", "ps1", "py", "sh", "so", "vbs"}
)
_HOMES = frozenset({"home", "users"})
_SHARED_HOMES = frozenset({"public", "default", "administrator", "all users"})
_LONGEST = 1024
_MASK = re.escape(MASK)


def is_system_place(path: str) -> bool:
    return bool(_SYSTEM_PLACE.match(path)) and not _SCRATCH_FOLDER.search(path)


def is_well_known(name: str) -> bool:
    name = name.lower().replace(" ", "_")
    if name in allow_list("security_products"):
        return name not in allow_list("also_names")
    return name in allow_list("system_names") or name in allow_list("programs")


def is_runnable(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _RUNNABLE


def is_plain(name: str) -> bool:
    """Whether it is made of everyday words, with at most one short number and one word that is also a name."""
    return len(name) <= _LONGEST and _is_plain(name)


@lru_cache(maxsize=4096)
def _is_plain(name: str) -> bool:
    words = words_in(name)
    numbers = [word.folded for word in words if word.kind is Kind.NUMBER]
    kinds = [word.kind for word in words]
    return (
        len(numbers) <= 1
        and len("".join(numbers)) <= 2
        and Kind.UNKNOWN not in kinds
        and kinds.count(Kind.ALSO_NAME) <= 1
        and len(numbers) < len(words)
    )


def split_extension(name: str) -> tuple[str, str]:
    """The name without its known extensions, and those with their dots: "a.dcm.locked" has two."""
    stem = name
    for _ in range(2):
        before, _, extension = stem.rpartition(".")
        if before and extension.lower() in allow_list("extensions"):
            stem = before
    return stem, name[len(stem) :]


def redact_file_name(name: str, in_system_place: bool = False) -> str:
    """Everyday words may name a system file or a script. Any other file shows its name only if it is well known."""
    if not name or is_well_known(name):
        return name
    stem, extensions = split_extension(name)
    is_script = extensions[1:].lower() in _RUNNABLE and not any(w.kind is Kind.ALSO_NAME for w in words_in(stem))
    is_software = in_system_place or is_script
    return name if is_well_known(stem) or (is_software and is_plain(stem)) else MASK + extensions


def redact_path(path: str, context: Context = NO_CONTEXT) -> str:
    """For example `/etc/sudoers`, or `C:\\Users\\[withheld]\\AppData\\Local\\Temp\\[withheld].dcm`."""
    if share := _SHARE.fullmatch(path[:_LONGEST]):
        return merge_masks([share[1], redact_host(share[2], context), _redacted_path(share[3], False)], r"\\+")
    return _redacted_path(path[:_LONGEST], is_system_place(path))


@lru_cache(maxsize=2048)
def _redacted_path(path: str, system: bool) -> str:
    parts, previous = _SEPARATOR.split(path), ""
    for n in range(0, len(parts), 2):
        name = parts[n]
        if previous in _HOMES and name and name.lower() not in _SHARED_HOMES:
            parts[n] = MASK
        elif not (_DRIVE.fullmatch(name) or _is_port_of(previous, name) or is_address(name)):
            hive = n == 0 and is_well_known(name.removesuffix(":"))
            parts[n] = name if hive else redact_file_name(name, system)
        previous = name.lower()
    return merge_masks(parts, r"[\\/]+")


def _url_parts(url: str) -> tuple[str, str, str, str]:
    """The scheme, server, path and query. The log of a proxy or of DNS may give a server without a scheme."""
    parts = _URL.fullmatch(url[:_LONGEST])
    assert parts, "every text matches"
    scheme, server, path, query = parts.groups("")
    if not scheme and "." in (first := path.partition("/")[0]) and split_extension(first)[1] in ("", ".com"):
        server, path = first, path[len(first) :]
    return scheme, server, path, query


def server_of(url: str) -> str:
    """The host name, without an account, password or port."""
    return _url_parts(url)[1].rpartition("@")[2].partition(":")[0].rstrip(".")


def redact_url(url: str, context: Context = NO_CONTEXT) -> str:
    """The scheme, the registered domain or address, and the well-known parts of the path. A query is masked."""
    if is_address(url):
        return url
    scheme, server, path, query = _url_parts(url)
    _, at, host = server.rpartition("@")
    start = (f"{scheme}://" if scheme else "") + (f"{MASK}@" if at else "")
    start += redact_host(host.rstrip("."), context) if host else ""
    names = [redact_file_name(unescaped(name)) for name in path.split("/")]
    shown = start + merge_masks(["/".join(names)], "/")
    if shown.strip("/") == MASK:
        return MASK
    return f"{shown}?{MASK}" if query else shown


def _is_port_of(previous: str, name: str) -> bool:
    return name.isdecimal() and len(name) <= 5 and is_address(previous)


def merge_masks(parts: Iterable[str], between: str) -> str:
    """Joins the parts, with one mask in place of several that only `between` separates."""
    text = "".join(parts)
    return re.sub(f"{_MASK}(?:{between}{_MASK})+", MASK, text) if text.count(MASK) > 1 else text
