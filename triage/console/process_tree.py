"""Which program started which, as far as a host's alerts tell. Wazuh raises no alert for most processes."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from triage.records import Decision
from wazuh_integration.processes import process_of

_DEEPEST = 12


@dataclass(eq=False)
class Node:
    program: str
    pid: str
    guid: str = ""
    command: str = ""
    # The alerts about this process. One that is known only as another's parent has none.
    alerts: list[Decision] = field(default_factory=list)
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return _name(self.program) or "unknown program"

    def lineage(self) -> list["Node"]:
        """Itself, its parent, and so on."""
        return [self, *self.parent.lineage()] if self.parent else [self]


def _name(program: str) -> str:
    return re.split(r"[\\/]", program)[-1]


class _Processes:
    """The alerts must come in the order of time, since a process id stands for the latest process that had it."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Node] = {}
        self.nodes: list[Node] = []

    def add(self, decision: Decision) -> None:
        event, process = decision.alert.event, process_of(decision.alert)
        has_parent = event.parent or process.parent_pid
        if not event.program or not (has_parent or process.pid or process.guid):
            return
        parent = self._node(process.parent_guid, process.parent_pid, event.parent) if has_parent else None
        is_certain = (process.guid, "") in self._known and process.guid
        node = self._node(process.guid, process.pid, event.program)
        is_another_run = node.alerts and event.command and (node.command, node.parent) != (event.command, parent)
        if node is parent or (is_another_run and parent and node.parent and not is_certain):
            node = self._node(process.guid, process.pid, event.program, is_new=True)
        node.alerts.append(decision)
        node.command = event.command if parent or not node.command else node.command
        # The ids come from the log, and may form a circle.
        if parent and not node.parent and node not in parent.lineage():
            node.parent, parent.command = parent, parent.command or process.parent_command
            parent.children.append(node)

    def _node(self, guid: str, pid: str, program: str, is_new: bool = False) -> Node:
        """Without a GUID or an id, the latest run of the same program is taken to be meant."""
        name = _name(program).lower()
        keys = [(guid, "")] * bool(guid) + [(pid, name)] + [(pid, "")] * bool(pid) + [("", name)]
        node = self._known.get(keys[0])
        # Where Sysmon runs beside the Security log, a process may so far be known by its id alone.
        if node is None and pid and (by_id := self._known.get((pid, name))) and not by_id.guid:
            node = by_id
        if node is None or is_new:
            self.nodes.append(node := Node(program, pid))
        node.guid = guid or node.guid
        self._known |= dict.fromkeys(keys, node)
        return node


def process_trees(alerts: Iterable[Decision], of: Collection[int]) -> list[tuple[int, Node]]:
    """The processes of the alerts numbered `of`, with their ancestors and descendants. Each comes with its depth."""
    processes = _Processes()
    for decision in sorted(alerts, key=lambda each: (each.alert.time, each.seq)):
        processes.add(decision)
    chosen = {node for node in processes.nodes if any(each.seq in of for each in node.alerts)}
    wanted = {ancestor for node in chosen for ancestor in node.lineage()}
    wanted |= {node for node in processes.nodes if not chosen.isdisjoint(node.lineage())}
    rows, waiting = [], [(0, node) for node in reversed(processes.nodes) if node in wanted and not node.parent]
    while waiting:
        rows.append(row := waiting.pop())
        waiting += [(min(row[0] + 1, _DEEPEST), child) for child in reversed(row[1].children) if child in wanted]
    return rows if any(depth for depth, _ in rows) else []
