"""Finds incidents by the hosts, accounts, addresses and activities that they share. Only shown values are indexed."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from triage.records import Incident
from triage.store.database import Database

_OUTLINE = "i.id, i.first, i.last, i.listed, i.recurring, i.host_count, i.verdict"
_WITH_INDEX = "incident_keys k CROSS JOIN incident_index i ON i.id = k.incident"


class Role(str, Enum):
    """What a value is to an incident. The names are stored."""

    # A host's identity, its name, and its own address.
    HOST = "host"
    NAME = "name"
    ADDRESS = "address"
    ACCOUNT = "account"
    # The addresses that the activity came from and went to.
    ORIGIN = "origin"
    TARGET = "target"
    # The baseline's keys: the kind of alert, and that kind together with its actor and details.
    PATTERN = "pattern"
    DEDUP_KEY = "habit"


class Key(NamedTuple):
    role: Role
    value: str


class Outline(NamedTuple):
    """Enough of an incident to tell whether it is worth reading."""

    id: int
    first: float
    last: float
    listed: bool
    recurring: bool
    host_count: int
    # `threat` if any Threat verdict stands, otherwise the latest verdict, otherwise "".
    verdict: str


def keys_of(incident: Incident) -> list[Key]:
    steps = incident.steps
    values: dict[Role, Iterable[str]] = {
        Role.HOST: incident.hosts,
        Role.NAME: incident.hosts.values(),
        Role.ADDRESS: [step.shown.address for step in steps],
        Role.ACCOUNT: [*incident.accounts, *(step.shown.account for step in steps)],
        Role.ORIGIN: incident.sources,
        Role.TARGET: incident.targets,
        Role.PATTERN: [step.pattern for step in steps],
        Role.DEDUP_KEY: [step.dedup_key for step in steps],
    }
    return [Key(role, value) for role, found in values.items() for value in dict.fromkeys(found) if value]


def extent_of(incident: Incident) -> int:
    """Each term only ever grows, so the sum changes whenever the incident gains a key."""
    newest_step = max((step.seq for step in incident.steps), default=0)
    return len(incident.hosts) + len(incident.accounts) + len(incident.sources) + len(incident.targets) + newest_step


class IncidentKeys:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, incidents: Iterable[Incident]) -> None:
        rows = [(incident.id, role.value, value) for incident in incidents for role, value in keys_of(incident)]
        self._db.write_many("INSERT OR IGNORE INTO incident_keys VALUES (?, ?, ?)", rows)

    def of(self, incident: int) -> list[Key]:
        rows = self._db.run("SELECT role, value FROM incident_keys WHERE incident = ?", incident)
        return [Key(Role(role), value) for role, value in rows.fetchall()]

    def before(self, key: Key, incident: int, most: int) -> list[Outline]:
        """The incidents with this key that were opened before the given one, the latest first."""
        return self._outlines("k.incident < ? ORDER BY k.incident DESC LIMIT ?", key, incident, most)

    def after(self, key: Key, incident: int, most: int) -> list[Outline]:
        return self._outlines("k.incident > ? ORDER BY k.incident LIMIT ?", key, incident, most)

    def _outlines(self, rest: str, key: Key, *values: int) -> list[Outline]:
        sql = f"SELECT {_OUTLINE} FROM {_WITH_INDEX} WHERE k.role = ? AND k.value = ? AND {rest}"
        return list(map(Outline._make, self._db.run(sql, key.role.value, key.value, *values)))

    def threats_before(self, incident: int) -> list[tuple[Key, Outline]]:
        """Every key that the incident shares with an earlier confirmed threat, however long ago. The latest first."""
        # Threats are few, and a key may have thousands of incidents, so the search starts from the threats.
        rows = self._db.run(
            f"""SELECT own.role, own.value, {_OUTLINE} FROM incident_index i
                CROSS JOIN incident_keys k ON k.incident = i.id
                CROSS JOIN incident_keys own ON own.incident = ?1 AND own.role = k.role AND own.value = k.value
                WHERE i.verdict = 'threat' AND i.id < ?1 ORDER BY i.id DESC""",
            incident,
        )
        return [(Key(Role(role), value), Outline(*outline)) for role, value, *outline in rows.fetchall()]

    def of_host(self, host: str) -> list[int]:
        """By name or address, the latest first. A short name also finds the same name with a domain."""
        roles = (Role.NAME, Role.ADDRESS, Role.ORIGIN, Role.TARGET)
        in_a_domain = "role = 'name' AND value > ?1 || '.' AND value < ?1 || '/' AND value GLOB '*[A-Za-z]'"
        return self._numbers(roles, in_a_domain, host)

    def of_account(self, account: str) -> list[int]:
        """The latest first. `anna` also finds `CORP\\anna` and `anna@example.org`."""
        in_a_domain = """role = 'account' AND (substr(value, 1, length(?1) + 1) = ?1 || '@' COLLATE NOCASE
                         OR substr(value, -length(?1) - 1) = '\\' || ?1 COLLATE NOCASE)"""
        return self._numbers((Role.ACCOUNT,), in_a_domain, account)

    def _numbers(self, roles: Sequence[Role], longer_form: str, value: str) -> list[int]:
        names = ", ".join(f"'{role.value}'" for role in roles)
        sql = f"""SELECT incident FROM incident_keys WHERE role IN ({names}) AND value = ?1
                  UNION SELECT incident FROM incident_keys WHERE {longer_form} ORDER BY incident DESC"""
        return [number for (number,) in self._db.run(sql, value).fetchall()]
