"""The one place where a line of JSON becomes an `Alert`."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from wazuh_integration.addresses import inside_test
from wazuh_integration.alert import Alert, Rule
from wazuh_integration.fields import Json, long_text, section, text
from wazuh_integration.findings import FINDING, as_alert
from wazuh_integration.hosts import HostReader
from wazuh_integration.json_repair import repaired
from wazuh_integration.roles.reader import RoleReader
from wazuh_integration.roles.table import shipped_table, site_table

MAX_ALERT_BYTES = 2 * 1024 * 1024
# Under this key `labels export` writes an alert without its raw text. Wazuh puts nothing from a log at the top level.
PARSED = "parsed_alert_v1"
_LONGEST_DESCRIPTION = 1024
_MOST_TAGS, _MOST_RULES = 64, 4096
_EPOCH, _MILLISECOND = datetime.fromtimestamp(0, timezone.utc), timedelta(milliseconds=1)
_LATEST_MS = 4_102_444_800_000  # The start of the year 2100.
_decode = msgspec.json.Decoder().decode


class NotAnAlert(ValueError):
    """The message is the cause. It never quotes the line, which may hold patient data."""


class _Head(msgspec.Struct, frozen=True, eq=False):
    """All of a rule but its description, which differs from alert to alert."""

    written: tuple[Any, Any, Any]
    id: str
    is_custom: bool
    level: int
    groups: tuple[str, ...]
    tactics: tuple[str, ...]
    techniques: tuple[str, ...]


class Parser:
    """Reads alerts with a site's own settings: its further networks, and its file of field roles."""

    def __init__(self, inside: Sequence[str] = (), roles_file: Path | None = None) -> None:
        self.is_inside = inside_test(inside)
        self._site_tables = [site_table(roles_file)] if roles_file else []
        self._heads: dict[str, _Head] = {}

    @cached_property
    def _readers(self) -> tuple[RoleReader, HostReader]:
        """Made at the first alert, so that a command that reads none does not load the shipped table."""
        tables = [*self._site_tables, shipped_table()]
        return RoleReader(tables, self.is_inside), HostReader(tables)

    def parse(self, line: bytes) -> Alert:
        fields = decode_fields(line)
        if PARSED in fields:
            return _exported(fields)
        get = fields.get
        rule = get("rule")
        if not rule or type(rule) is not dict:
            raise NotAnAlert("no `rule` object")
        time = _seconds(get("timestamp")) or _seconds(get("@timestamp"))
        if not time:
            raise NotAnAlert("no `timestamp` with a time zone, such as 2026-03-05T14:07:09.123+0100")
        node = text(section(fields, "cluster"), "node") if "cluster" in fields else ""
        node = node or text(section(fields, "manager"), "name")
        head, description = self._head_of(rule), long_text(rule, "description")[:_LONGEST_DESCRIPTION]
        roles, hosts = self._readers
        reading = roles.read(fields, description, head.groups, head.is_custom)
        return Alert(
            id=text(fields, "id"),
            time=time,
            node=node,
            rule=_rule(head, reading.signature),
            host=hosts.read(fields, node, reading),
            source=reading.origin,
            destination=reading.destination,
            account=reading.actor,
            facts=reading.facts,
            description=description,
            fields=fields,
            event=reading.event,
            finding=FINDING in fields,
        )

    def _head_of(self, rule: Json) -> _Head:
        """A rule's level, groups and tags are read once, and again only if an alert gives others."""
        rule_id, written = text(rule, "id"), (rule.get("level"), rule.get("groups"), rule.get("mitre"))
        head = self._heads.get(rule_id)
        if head is None or head.written != written:
            if len(self._heads) >= _MOST_RULES:
                self._heads.clear()
            mitre = section(rule, "mitre")
            tags = _tags(written[1]), _tags(mitre.get("tactic")), _tags(mitre.get("id"))
            # Wazuh's own rules have ids of up to five digits.
            head = self._heads[rule_id] = _Head(written, rule_id, len(rule_id) > 5, _level(written[0]), *tags)
        return head


parse = Parser().parse


def decode_fields(line: bytes) -> Json:
    """The alert's own fields, also where it is wrapped as an indexer's hit or is a Wazuh 5 finding."""
    if len(line) > MAX_ALERT_BYTES:
        raise NotAnAlert(f"longer than the limit of {MAX_ALERT_BYTES // 2**20} MB")
    try:
        fields = _json(line)
    except RecursionError:
        raise NotAnAlert("nested too deeply") from None
    except msgspec.DecodeError as error:
        if line.startswith(b"alertdate="):
            raise NotAnAlert("not JSON: add <alert_format>json</alert_format> to the <integration> block") from None
        raise NotAnAlert(f"not JSON: {error}") from None
    if type(fields) is not dict:
        raise NotAnAlert("not a JSON object")
    if "_source" not in fields and "wazuh" not in fields:
        return fields
    hit, fields = fields, section(fields, "_source") or fields
    return as_alert(fields, text(hit, "_id")) if "rule" in section(fields, "wazuh") else fields


def _json(line: bytes) -> Any:
    try:
        return _decode(line)
    except (ValueError, RecursionError):
        return _decode(repaired(line.removeprefix(BOM_UTF8).decode(errors="replace")))


def _exported(fields: Json) -> Alert:
    try:
        return msgspec.convert(fields[PARSED], Alert)
    except msgspec.ValidationError:
        raise NotAnAlert(f"`{PARSED}` is not as `labels export` wrote it") from None


@lru_cache(maxsize=_MOST_RULES)
def _rule(head: _Head, signature: str) -> Rule:
    """Equal records become one object, so that later look-ups by rule hash it only once."""
    return Rule(head.id, head.level, signature or f"rule {head.id}", head.groups, head.tactics, head.techniques)


def _seconds(stamp: Any) -> float:
    """Zero if it is no usable time."""
    try:
        # Python has no year zero and no leap second. The indexer and alerts.json agree to the millisecond only.
        moment = msgspec.convert(stamp.replace("0000-", "0001-").replace(":60", ":59"), datetime)
        milliseconds: int = (moment - _EPOCH) // _MILLISECOND
    except (msgspec.ValidationError, AttributeError, TypeError):  # It is no time, no text, or has no zone.
        return 0
    # A broken clock's alert is still decided, at the nearest time that every later step can compute with and print.
    return milliseconds / 1000 if 0 < milliseconds <= _LATEST_MS else min(max(milliseconds, 1), _LATEST_MS) / 1000


def _level(value: Any) -> int:
    try:
        return min(max(int(float(value)), 0), 16)
    except (TypeError, ValueError, OverflowError):
        return 0


def _tags(value: Any) -> tuple[str, ...]:
    """Stock rules have groups such as " WEF", and repeat a tactic for each of its techniques."""
    tags = value if type(value) is list else value.split(",") if type(value) is str else []
    return tuple(dict.fromkeys(tag.strip()[:64] for tag in tags[:_MOST_TAGS] if type(tag) is str and tag.strip()))
