"""The typed alert that every other part works on."""

from functools import lru_cache
from typing import Any

from msgspec import Struct, field

from foundation.hashing import identity_hash
from wazuh_integration.event import Event, Label

CORE_PRIOR, ORDINARY_PRIOR = 1.2, 0.8
_LONGEST_PATH = 256
# The paths of a larger object, or of one with longer keys, are not remembered.
_MOST_KEYS, _USUAL_KEY = 64, 32
_ONLY_TEXT = frozenset({str})


class Rule(Struct, frozen=True, cache_hash=True):
    """What fired. `signature` is the description without its variable parts."""

    id: str
    level: int
    signature: str
    groups: tuple[str, ...] = ()
    tactics: tuple[str, ...] = ()
    techniques: tuple[str, ...] = ()


class HostKind(Label):
    AGENT = "agent"
    # A machine without an agent, which sends syslog.
    DEVICE = "device"
    # The account of a cloud service or identity provider.
    TENANT = "tenant"


# Looking up a member of an enum is slow, and `Alert.subject` is asked for many times for each alert.
_TENANT = HostKind.TENANT


class Host(Struct, frozen=True, cache_hash=True):
    """The machine or cloud tenant where it happened. Names can repeat, so `key` is its identity."""

    key: str
    name: str
    address: str = ""
    aliases: tuple[str, ...] = ()
    labels: tuple[tuple[str, str], ...] = ()
    kind: HostKind = HostKind.AGENT
    # The relay, collector or manager that carried the alert, where that is not the host itself.
    reporter: str = ""
    # The reporter's own key. Duplicates are found under it, so that a change to the field roles makes no alert new.
    reporter_key: str = ""


class Standing(Label):
    """What the log says about whether its actor is staff."""

    # Administrators make this log's accounts. A mail address may still be an outsider's.
    USUAL = ""
    # Guests, patients or other outsiders have accounts here too.
    DOUBTFUL = "doubtful"
    # Only staff or a system can have done this.
    VOUCHED = "vouched"


class Facts(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """Details that tell one occurrence of a rule from another. None holds a path, URL or command line."""

    source_port: str = ""
    destination_port: str = ""
    process: str = ""
    parent: str = ""
    service: str = ""
    folder: str = ""
    extension: str = ""
    logon_type: str = ""
    event_id: str = ""
    operation: str = ""
    ips_signature: str = ""
    ips_severity: str = ""
    action: str = ""
    # For a firewall, the inside address concerned.
    endpoint: str = ""
    # For a vulnerability or configuration result, its CVE or check.
    posture: str = ""
    # The actor is an account of the site's directories, and no application's user or mistyped password.
    system_account: bool = False
    standing: Standing = Standing.USUAL
    # A mail domain that the log shows to be the site's own.
    staff_domain: str = ""


class Alert(Struct, frozen=True):
    id: str
    time: float
    node: str
    rule: Rule
    host: Host
    source: str = ""
    destination: str = ""
    account: str = ""
    facts: Facts = Facts()
    # These three may hold patient data.
    description: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    event: Event = Event()
    # It is a finding of Wazuh 5, and `id` is its document's id in the indexer.
    finding: bool = False

    @property
    def subject(self) -> str:
        """What the alert is about: the endpoint behind a firewall, a cloud tenant's actor, or else the host."""
        if self.host.kind is _TENANT:
            return f"{self.host.key}/{(self.account or self.source).lower()}"
        return self.facts.endpoint or self.host.key

    @property
    def identity(self) -> tuple[int, int]:
        """Milliseconds and a hash. `id` alone repeats across cluster nodes and after a rotation."""
        parts = f"{self.node}\0{self.id or self.fields}\0{self.rule.id}\0{self.host.reporter_key or self.host.key}"
        return round(self.time * 1000), identity_hash(parts)


def leaves(value: Any, path: str = "") -> list[tuple[str, str]]:
    """Every text and number in a JSON value, with its dotted path, from the last to the first.

    A path is cut at 256 characters. Otherwise one long key would be copied into the path of each of its children.
    """
    found: list[tuple[str, str]] = []
    stack = [(path, value)]
    while stack:
        path, value = leaf = stack.pop()
        if type(value) is str:
            found.append(leaf)
        elif isinstance(value, dict):
            keys = tuple(value)
            is_usual = len(keys) <= _MOST_KEYS and sum(map(len, keys)) <= _MOST_KEYS * _USUAL_KEY
            children = zip((_remembered_paths if is_usual else _paths)(path, keys), value.values(), strict=True)
            if _ONLY_TEXT.issuperset(map(type, value.values())):
                found += [*children][::-1]
            else:
                stack += children
        elif isinstance(value, list):
            stack += [(path, item) for item in value]
        elif value is not None:
            found.append((path, str(value).lower() if isinstance(value, bool) else str(value)))
    return found


def _paths(path: str, keys: tuple[str, ...]) -> list[str]:
    return [(f"{path}.{key}" if path else key)[:_LONGEST_PATH] for key in keys]


# Alerts of one kind have the same keys.
_remembered_paths = lru_cache(maxsize=512)(_paths)
