"""Drafts an asset inventory, and finds the gaps in one."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from foundation.errors import InputError
from foundation.tables import read_table
from rules.asset_cells import matches_in
from rules.assets import Asset, Inventory
from rules.subnets import looks_like_address
from wazuh_integration.addresses import address, is_nowhere
from wazuh_integration.alert import Alert, Host
from wazuh_integration.fields import section
from wazuh_integration.server_api import Agent, agent_from

# For each kind of core system: the words that host names use for it, and the ports that only it listens on.
_ROLES = {
    "EHR": ("ehr emr his kis epic cerner meditech orbis", ""),
    "PACS": ("pacs dicom vna ris imaging radiology", "104 2761 2762 11112"),
    "Laboratory": ("lis lims lab labor laboratory pathology", ""),
    "Pharmacy": ("pharmacy pharm pharma rx pyxis omnicell", ""),
    "Domain controller": ("dc pdc addc domaincontroller", "88 464 3268 3269"),
    "HL7 interface": ("hl7 mirth rhapsody cloverleaf fhir", "2575"),
}
_BY_WORD = {word: role for role, (words, _) in _ROLES.items() for word in words.split()}
_BY_PORT = {port: role for role, (_, ports) in _ROLES.items() for port in ports.split()}
# Only a domain controller issues Kerberos tickets.
_KERBEROS_EVENTS = ("4768", "4769", "4771")
_REFUSED = re.compile(r"block|drop|den[yi]|reset|reject")
_COLUMNS = "name", "match", "core", "owner", "phone", "why"
# A spreadsheet cuts a cell at 32,767 characters.
_MOST_HOSTS_IN_A_ROW = 100
_AGENT_LINE = re.compile(r"ID: *(\d+), Name: *([^,]+?)(?: \(server\))?, IP: *([^,\s]+)")


def read_agents(path: Path) -> list[Agent]:
    """From the API's `GET /agents`, the dashboard's CSV export, or `agent_control -l`."""
    content = path.read_text("utf-8-sig", "replace")
    if content.lstrip().startswith(("{", "[")):
        agents = _from_json(path, content)
    elif _AGENT_LINE.search(content):
        agents = list(_from_agent_control(path, content))
    else:
        agents = [_from_row(f"{path}, line {line}", row) for line, row in read_table(path, ("name",))]
    if not agents:
        raise InputError(
            f"{path}: lists no agent. Save the output of `agent_control -l`, or the answer to `GET /agents`."
        )
    return agents


def _from_json(path: Path, content: str) -> list[Agent]:
    try:
        listed = msgspec.json.decode(content)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}. Save the answer to `GET /agents` again.") from None
    total = None
    if isinstance(listed, dict):
        data = section(listed, "data")
        listed, total = data.get("affected_items", listed.get("data")), data.get("total_affected_items")
    agents = [agent_from(item if type(item) is dict else {}) for item in listed] if isinstance(listed, list) else []
    if not all(agent.name for agent in agents):
        raise InputError(f"{path}: has an agent without a name. Save the answer to `GET /agents` again, whole.")
    if type(total) is int and total > len(agents):
        raise InputError(f"{path}: holds {len(agents):,} of {total:,} agents. Ask for them with ?limit={total}.")
    return agents


def _from_agent_control(path: Path, content: str) -> Iterator[Agent]:
    for number, line in enumerate(content.splitlines(), 1):
        if found := _AGENT_LINE.search(line):
            yield Agent(found[1], found[2], address(found[3]))
        elif "ID:" in line:
            raise InputError(f"{path}, line {number}: is cut short or changed. Save `agent_control -l` again.")


def _from_row(where: str, row: dict[str, str]) -> Agent:
    if not row["name"]:
        raise InputError(f"{where}: `name` is empty. Fill it in, or remove the row.")
    groups = re.findall(r"[\w.-]+", row.get("group_s") or row.get("groups") or row.get("group", ""))
    return Agent(
        row.get("id", ""), row["name"], address(row.get("ip_address", row.get("ip", ""))), groups=tuple(groups)
    )


def _host_of(agent: Agent) -> Host:
    """The manager gives its address as 127.0.0.1."""
    return Host(agent.name, agent.name, "" if is_nowhere(agent.address) else agent.address)


def _role_by_name(name: str) -> tuple[str, str] | None:
    short = name.lower().partition(".")[0]
    for word in re.findall(r"hl7|[a-z]+", short):
        # Long words are telling even inside a name, as in "srvpacs01".
        for known, role in _BY_WORD.items():
            if known == word or (known in word and (len(known) > 4 or known == "pacs")):
                return role, f"its name has '{known}'"
    return None


def draft_inventory(alerts: Iterable[Alert], agents: Sequence[Agent], is_inside: Callable[[str], bool]) -> str:
    """As CSV, likely core systems first. The column `why` is for the reader, and is ignored when loading.

    Each agent group gets a row. A host gets its own if it looks like a core system, or is in no group but the default.
    """
    hosts = {agent.name: _host_of(agent) for agent in agents}
    grouped = {agent.name for agent in agents if set(agent.groups) - {"default"}}
    roles: dict[str, tuple[str, str]] = {}
    for alert in alerts:
        hosts.setdefault(alert.host.name, alert.host)
        facts = alert.facts
        if facts.event_id in _KERBEROS_EVENTS:
            roles[alert.host.name] = "Domain controller", "it issues Kerberos tickets"
        elif "dicom" in alert.rule.groups:
            roles[alert.host.name] = "PACS", "it sends DICOM audit messages"
        if facts.destination_port in _BY_PORT and is_inside(alert.destination) and not _REFUSED.search(facts.action):
            roles[alert.destination] = (
                _BY_PORT[facts.destination_port],
                f"it is reached on port {facts.destination_port}",
            )
    rows = list(_group_rows(agents))
    for name, host in hosts.items():
        role = roles.pop(name, None) or roles.pop(host.address, None) or _role_by_name(name)
        roles.pop(host.address, None)
        if role:
            rows.append((f"{role[0]} {name}", _match(host, core=True), "yes", role[1]))
        elif name not in grouped:
            rows.append((name, _match(host, core=False), "no", ""))
    rows += [(f"{role} {ip}", ip, "yes", why) for ip, (role, why) in roles.items()]
    table = io.StringIO()
    ordered = sorted(rows, key=lambda row: (row[2] == "no", row[0].lower()))
    csv.writer(table, lineterminator="\n").writerows(
        [_COLUMNS, *(map(_inert, (*row, "", "", why)) for *row, why in ordered)]
    )
    return table.getvalue()


def _group_rows(agents: Iterable[Agent]) -> Iterator[tuple[str, str, str, str]]:
    members: defaultdict[str, list[Host]] = defaultdict(list)
    for agent in agents:
        for group in sorted(set(agent.groups) - {"default"}):
            members[group].append(_host_of(agent))
    for group, hosts in members.items():
        role = _role_by_name(group.replace(".", " "))
        why = f"an agent group, likely {role[0]}: {role[1]}" if role else "an agent group"
        for first in range(0, len(hosts), _MOST_HOSTS_IN_A_ROW):
            match = ", ".join(_match(host, bool(role)) for host in hosts[first : first + _MOST_HOSTS_IN_A_ROW])
            yield group, match, "yes" if role else "no", why


def _match(host: Host, core: bool) -> str:
    """With its address, a core system is also known as the source or destination of another host's alert."""
    pattern = _pattern(host.name)
    return f"{pattern}, {host.address}" if core and host.address not in ("", host.name) else pattern


def _pattern(name: str) -> str:
    """Matches this name. A character that would start a formula or be read as syntax is matched by a wildcard."""
    if address(name):
        return name
    pattern = re.sub(r"^\W|[^\w.$@-]|(?<=\.)\.|\.$", "?", name)
    with suppress(ValueError):
        if not looks_like_address(pattern) and list(matches_in(pattern)) == [pattern]:
            return pattern
    # It would be taken for an address or a number. A character in brackets stands for itself.
    return f"[{pattern[:1]}]{pattern[1:]}" if name else "?"


def _inert(cell: str) -> str:
    cell = re.sub(r"[\x00-\x1f\x7f]", " ", cell).strip()
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "#")) else cell


def check_inventory(inventory: Inventory, alerts: Iterable[Alert], agents: Iterable[Agent] = ()) -> Iterator[str]:
    unmatched: Counter[str] = Counter()
    used: set[Asset] = set()
    for host in map(_host_of, agents):
        used.update(inventory.of_host(host))
        if not inventory.of_host(host):
            unmatched[host.name] += 0
    for alert in alerts:
        used.update(inventory.of(alert))
        if not inventory.of_host(alert.host):
            unmatched[alert.host.name] += 1
    for name, count in unmatched.most_common():
        likely = _role_by_name(name)
        yield f"unmatched host: {name} ({count:,} alerts){f', likely core: {likely[0]}' if likely else ''}"
    yield from (
        f"unused entry: {asset.name} ({', '.join(asset.match)})" for asset in inventory.assets if asset not in used
    )
