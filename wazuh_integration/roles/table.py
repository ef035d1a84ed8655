"""The table of field roles: its records, and reading it from the shipped file and from a site's own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

import re2
from msgspec import Struct, field

from foundation.documents import read_yaml, suggestion, to_record
from foundation.errors import InputError
from wazuh_integration.event import ObjectKind

Fields = tuple[str, ...]
OBJECT_KINDS = [kind.value for kind in ObjectKind if kind.value]
_SELECTOR = re.compile(r"([^\[\]{}]+)\[([^=\]]+)=([^\]]+)\]\.([^\[\]{}]+)")
_TEMPLATE = re.compile(r"[^{}]*(\{[^{}\[\]]+\}[^{}]*)+")


class Roles(Struct, frozen=True, kw_only=True):
    """For each role, the fields that may hold it, best first."""

    host: Fields = ()
    tenant: Fields = ()
    actor: Fields = ()
    origin: Fields = ()
    origin_port: Fields = ()
    destination: Fields = ()
    destination_port: Fields = ()
    country: Fields = ()
    action: Fields = ()
    category: Fields = ()
    event_id: Fields = ()
    threat: Fields = ()
    possible_threat: Fields = ()
    signature: Fields = ()
    severity: Fields = ()
    response: Fields = ()
    result: Fields = ()
    error: Fields = ()
    member: Fields = ()
    program: Fields = ()
    parent: Fields = ()
    command: Fields = ()
    arguments: Fields = ()
    service: Fields = ()
    logon_type: Fields = ()
    posture: Fields = ()
    warning: Fields = ()
    risk: Fields = ()
    risk_score: Fields = ()
    parameter: Fields = ()
    request: Fields = ()
    person: Fields = ()
    staff_domain: Fields = ()
    # These three only say that something is so, by holding any value.
    administrator: Fields = ()
    insider: Fields = ()
    outsider: Fields = ()
    housekeeping: Fields = ()
    object: dict[str, Fields] = field(default_factory=dict)

    def entries(self) -> Iterator[tuple[str, str, str]]:
        """The role, the kind of object if the role is `object`, and the field."""
        yield from ((role, "", entry) for role in TEXT_ROLES for entry in getattr(self, role))
        for kind, entries in self.object.items():
            yield from (("object", kind, entry) for entry in entries)


TEXT_ROLES = [role for role in Roles.__struct_fields__ if role != "object"]


class Source(Roles, frozen=True, kw_only=True, eq=False):
    """One kind of log: how to recognise it, what is true of all its alerts, and where it keeps each role."""

    name: str = ""
    groups: Fields = ()
    has: Fields = ()
    where: dict[str, Fields] = field(default_factory=dict)
    under: Fields = ()
    family: (
        Literal["windows", "linux", "integrity", "antivirus", "ids", "firewall", "web", "cloud", "container"] | None
    ) = None
    accounts: Literal["private", "mixed", "staff", "verified"] | None = None
    vouched: bool = False
    outcome: Literal["success", "failure", "blocked"] | None = None
    logon: bool | None = None
    escaped: bool = False
    last: bool = False
    labels: Fields = ()
    patterns: dict[str, Fields] = field(default_factory=dict)
    variants: tuple[Source, ...] = ()


class Table(Struct, frozen=True):
    relays: Fields = ()
    own_logs: Fields = ()
    sources: tuple[Source, ...] = ()
    common: Roles = field(default_factory=Roles)


@cache
def shipped_table() -> Table:
    path = Path(__file__).with_name("field_roles.yaml")
    return to_record(read_yaml(path), Table, str(path))


def site_table(path: Path) -> Table:
    """A site's own file, with every mistake in it named."""
    content = read_yaml(path) or {}
    if isinstance(content, list):
        content = {"sources": content}
    table = to_record(content, Table, str(path))
    problems = [f"`common`: {problem}" for problem in _role_problems(table.common)]
    for number, source in enumerate(table.sources, 1):
        found = list(source_problems(source))
        if not (source.groups or source.has or source.where):
            found.append("nothing says which alerts it is for. Add `groups`, `has` or `where`.")
        problems += [f"source {source.name or number}: {problem}" for problem in found]
    if problems:
        raise InputError("\n".join(f"{path}: {problem}" for problem in problems))
    return table


def source_problems(source: Source) -> Iterator[str]:
    yield from _role_problems(source)
    known = [*TEXT_ROLES, *OBJECT_KINDS]
    for pattern in (pattern for patterns in source.patterns.values() for pattern in patterns):
        try:
            names = compiled(pattern).groupindex
        except re2.error:
            yield f"`patterns`: {pattern!r} is no regular expression in RE2's syntax. Correct it."
            continue
        if not names:
            yield f"`patterns`: {pattern!r} fills no role. Name a group after one, as in (?P<actor>\\S+)."
        yield from (
            f"`patterns`: `{name}` is no role. {suggestion(name, known)}" for name in names if name not in known
        )
    for variant in source.variants:
        yield from source_problems(variant)


def _role_problems(roles: Roles) -> Iterator[str]:
    for kind in roles.object:
        if kind not in OBJECT_KINDS:
            yield f"`object`: `{kind}` is no kind of object. {suggestion(kind, OBJECT_KINDS)}"
    for role, _, entry in roles.entries():
        if not entry.strip() or (re.search(r"[\[\]{}]", entry) and not (selector(entry) or _TEMPLATE.fullmatch(entry))):
            yield f"`{role}`: {entry!r} names no field. Write a.b, '{{a.b}} {{a.c}}' or 'list[name=x].value'."


def selector(entry: str) -> tuple[str, ...]:
    """The four parts of `list[name=wanted].value`, or nothing if the entry has another form."""
    parts = _SELECTOR.fullmatch(entry)
    return parts.groups() if parts else ()


@cache
def compiled(pattern: str) -> Any:
    """Patterns run on text that attackers write, so they use RE2, whose time is linear in the text."""
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    """A field's name or path without case and punctuation, so that `Client_IP` and `clientIp` are one name."""
    return re.sub(r"[^\w.]|_", "", name.lower())
