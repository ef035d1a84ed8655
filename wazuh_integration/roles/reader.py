"""Finds the plan for an alert's layout, and remembers what was read: most alerts repeat an earlier one's roles."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from wazuh_integration.fields import LONGEST_NAME, Json, section, text
from wazuh_integration.roles.layout import Layout, Route, flatten
from wazuh_integration.roles.listeners import is_listing
from wazuh_integration.roles.messages import pairs_in
from wazuh_integration.roles.parameters import deciding_parameters
from wazuh_integration.roles.plan import Plan, Planner
from wazuh_integration.roles.reading import Reading, follow
from wazuh_integration.roles.table import Table
from wazuh_integration.signature import pasted_values

# In characters of the keys under which they are remembered.
_PLANNERS_SIZE, _READINGS_SIZE = 1 << 20, 8 << 20
_OVERHEAD = 400
_Value = TypeVar("_Value")


class _Memory(dict[Hashable, _Value]):
    """A cache with a limit on its total size, since attackers choose how long an alert's keys and values are."""

    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0

    def keep(self, key: Hashable, value: _Value, size: int) -> None:
        if self._size > self._limit:
            self.clear()
            self._size = 0
        self[key] = value
        self._size += size + _OVERHEAD


class RoleReader:
    def __init__(self, tables: Sequence[Table], is_inside: Callable[[str], bool]) -> None:
        self._tables, self._is_inside = tables, is_inside
        self._planners: _Memory[Planner] = _Memory(_PLANNERS_SIZE)
        self._readings: _Memory[Reading] = _Memory(_READINGS_SIZE)

    def read(self, fields: Json, description: str, groups: tuple[str, ...], custom_rule: bool) -> Reading:
        get = fields.get
        log, location, data = get("full_log", ""), get("location", ""), get("data")
        log, location = log if type(log) is str else "", location[:LONGEST_NAME] if type(location) is str else ""
        if log or "data" in fields or "syscheck" in fields:
            program = text(section(fields, "predecoder"), "program_name") if "predecoder" in fields else ""
            root = {"full_log": log, "program_name": program, "data": data}
            if custom_rule and not data:
                root["data"] = pairs_in(log) or None
            if "syscheck" in fields:
                root["syscheck"] = fields["syscheck"]
            if "GeoLocation" in fields:
                root["GeoLocation"] = fields["GeoLocation"]
        else:
            root, custom_rule = {"full_log": "", "program_name": "", "data": None}, False
        values, shape = flatten(root)
        plan = (self._planners.get((groups, shape)) or self._new_planner(root, groups, shape)).plan(values)
        pasted, read = pasted_values(description, values, plan, location, custom_rule), plan.pick_read(values)
        key = description, plan, read, pasted
        # These two are also read from text that is not in the key.
        is_read_whole = custom_rule or (log and is_listing(log))
        if is_read_whole or (reading := self._readings.get(key)) is None:
            reading = follow(plan, values, fields, description, groups, custom_rule, pasted, self._is_inside)
            if not is_read_whole:
                self._readings.keep(key, reading, sum(map(len, read + pasted), len(description)))
        return _with_parameters(reading, plan, root) if plan.request else reading

    def _new_planner(self, root: Json, groups: tuple[str, ...], shape: Hashable) -> Planner:
        layout = Layout(root)
        planner = Planner(self._tables, layout, groups)
        self._planners.keep((groups, shape), planner, layout.key_bytes)
        return planner


def _at(route: Route, node: Any) -> Any:
    for key in route:
        node = node[key]
    return node


def _with_parameters(reading: Reading, plan: Plan, root: Json) -> Reading:
    event = reading.event
    request = [(name, _at(route, root)) for name, route in plan.request]
    ours = f"{reading.actor} @{reading.facts.staff_domain} {reading.tenant}"
    lines = deciding_parameters(request, event.action, ours)
    if not lines:
        return reading
    return replace(reading, event=replace(event, parameters="\n".join([*event.parameters.splitlines(), *lines])))
