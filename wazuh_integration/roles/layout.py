"""An alert's fields as one flat list of values, and the layout that says which field each value came from.

Alerts of one kind have the same keys in the same order. So the table is searched once for each layout, and after that
a role is read by its position in the list.
"""

from collections.abc import Hashable
from typing import Any

from wazuh_integration.fields import Json
from wazuh_integration.roles.table import plain

# Text from outside `data` that the table can name. It comes first in the list of values, in this order.
LOG_FIELDS = ("full_log", "program_name")
_LONGEST_KEY, _LONGEST_PATH = 64, 256
_LONGEST_COMMON_NAME, _DEEPEST_ROUTE = 4, 16
_ONLY_TEXT = frozenset({str})
Route = tuple[str | int, ...]


def flatten(root: Json) -> tuple[list[str], tuple[Hashable, ...]]:
    """Every value as text, breadth first, with "" in the place of an object or a list; and the shape of the whole."""
    values: list[str] = []
    shape: list[Hashable] = []
    nodes: list[Any] = [root]
    add = values.append
    for node in nodes:
        if type(node) is dict:
            shape.append(tuple(node))
            node = node.values()
            # The larger objects of an alert mostly hold nothing but text, which can be taken over at once.
            if len(node) > 4 and _ONLY_TEXT.issuperset(map(type, node)):
                values += node
                continue
        else:
            shape.append(-1 - len(node))
        for item in node:
            if type(item) is str:
                add(item)
            elif type(item) is dict or type(item) is list:
                shape.append(len(values))
                nodes.append(item)
                add("")
            else:
                add("" if item is None else str(item).lower())
    return values, tuple(shape)


class Layout:
    """The path of each value that `flatten` returns for `root`. Items of a list have the path of the list."""

    def __init__(self, root: Json) -> None:
        self.paths: list[str] = []
        # For each value, the position of the object or list that holds it.
        self.holders: list[int] = []
        self.positions: dict[str, list[int]] = {}
        self.sections: set[str] = set()
        # For each path, the keys that lead from the root to its first value.
        self.routes: dict[str, Route] = {}
        self.key_bytes = 0
        nodes: list[tuple[int, str, Route, Any]] = [(-1, "", (), root)]
        for holder, prefix, route, node in nodes:
            for step, item in node.items() if type(node) is dict else enumerate(node):
                key = step if type(step) is str else ""
                self.key_bytes += len(key) + 8
                path = f"{prefix}.{plain(key[:_LONGEST_KEY])}".strip(".")[:_LONGEST_PATH]
                if len(route) < _DEEPEST_ROUTE:
                    self.routes.setdefault(path, (*route, step))
                if type(item) is dict or type(item) is list:
                    nodes.append((len(self.paths), path, (*route, step)[:_DEEPEST_ROUTE], item))
                    self.sections.add(path)
                else:
                    self.positions.setdefault(path, []).append(len(self.paths))
                self.paths.append(path)
                self.holders.append(holder)

    def has_any(self, paths: frozenset[str]) -> bool:
        return not (self.sections.isdisjoint(paths) and self.positions.keys().isdisjoint(paths))

    def by_ending(self) -> dict[str, list[str]]:
        """The paths under `data` by how they end, without dots: `a.source.ip` is under `ip` and `sourceip`."""
        endings: dict[str, list[str]] = {}
        for path in self.positions:
            section, *names = path.split(".")
            if section == "data":
                for count in range(1, min(len(names), _LONGEST_COMMON_NAME) + 1):
                    endings.setdefault("".join(names[-count:]), []).append(path)
        return endings
