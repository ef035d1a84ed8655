"""Searches the table for one layout of fields, and returns a plan: the steps that read each role."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter

from msgspec import Struct

from wazuh_integration.event import ActionOutcome, Family
from wazuh_integration.roles.layout import LOG_FIELDS, Layout, Route
from wazuh_integration.roles.spelling import NOTHING, Spellings, joined_arguments, spellings, unescaped
from wazuh_integration.roles.table import OBJECT_KINDS, TEXT_ROLES, Roles, Source, Table, compiled, plain, selector

Values = Sequence[str]
_Place = tuple[tuple[int, ...], Callable[[Values], str] | None]
_MOST_OF_A_LIST = 16
_LONGEST_SEARCHED = 8192
# A common name under one of these sections is about somebody else: `target.user.name` is not who acted.
_SOMEBODY_ELSE = re.compile(
    r"target|dest|dst|victim|affected|patient|member|recipient|owner|assignee|resource|entity|new|old"
)
_SOMEWHERE_ELSE = re.compile(r"target|dest|dst|victim|patient|server|host|agent|observer|sensor|local|manager|nat")
# In `where`, this stands for the value of that field. A GUID in braces has hyphens, and is a value.
_ANOTHER_FIELD = re.compile(r"\{[\w.]+\}")
_NOT_UNDER = {
    "actor": _SOMEBODY_ELSE,
    "origin": _SOMEWHERE_ELSE,
    "country": _SOMEWHERE_ELSE,
    "program": re.compile("parent"),
    "command": re.compile("parent"),
}
# A value of these roles is what the alert is about, and stays in its signature.
_KEPT_ROLES = frozenset({"event_id", "severity", "result", "posture"})


class Step(Struct, frozen=True):
    """One place in which to look for a role."""

    role: str
    positions: tuple[int, ...]
    # Makes the role's value from the values at those positions. Without it, the one position holds the value.
    make: Callable[[Values], str] | None
    spelt: Spellings
    object_kind: str = ""
    # The field was recognised by a common name alone, so nothing is known about what it may hold.
    guessed: bool = False


class Plan(Struct, frozen=True, eq=False):
    steps: tuple[Step, ...]
    family: Family
    accounts: str
    # Whoever acts here is staff, even under a mail address of an unknown domain.
    vouched: bool
    # The site's own file says that every actor here is staff, so the actor's mail domain is the site's.
    all_staff: bool
    outcome: ActionOutcome
    logon: bool | None
    escaped: bool
    # The name and place of each part of the alert that holds the parameters of the request.
    request: tuple[tuple[str, Route], ...]
    # The positions of the values that a rule may have pasted into its description, and that are no fixed labels.
    pastable: tuple[int, ...]
    paths: Sequence[str]
    # These pick, from all the values, those that may have been pasted and those that the steps read.
    pick_pastable: Callable[[Values], tuple[str, ...]]
    pick_read: Callable[[Values], tuple[str, ...]]


class _Match(Struct, frozen=True):
    """A source that recognises the layout. Its conditions on values are checked for each alert."""

    source: Source
    under: tuple[str, ...]
    conditions: tuple[tuple[int, frozenset[str]], ...]
    # Pairs of positions whose values must be the same.
    equal: tuple[tuple[int, int], ...]
    is_variant: bool
    # The source is in the site's own file.
    own: bool


class Planner:
    """The plans for one layout and one set of rule groups. They differ by the values that `where` tests."""

    def __init__(self, tables: Sequence[Table], layout: Layout, groups: Iterable[str]) -> None:
        self._tables, self._layout, self._groups = tables, layout, frozenset(groups)
        self._matches = [
            match
            for table in tables
            for source in table.sources
            for match in self._recognise(_Match(source, ("data",), (), (), False, table is not tables[-1]))
        ]
        self._equal = list(dict.fromkeys(pair for match in self._matches for pair in match.equal))
        self._tested: dict[int, frozenset[str]] = {}
        for position, wanted in chain.from_iterable(match.conditions for match in self._matches):
            self._tested[position] = self._tested.get(position, frozenset()) | wanted
        self._plans: dict[tuple[str, ...], Plan] = {}
        self._pick_tested = _picker([*self._tested, *chain.from_iterable(self._equal)])
        self._last: tuple[tuple[str, ...], Plan] | None = None

    def plan(self, values: Values) -> Plan:
        """Alerts of one layout mostly have the same event id and channel as the last."""
        tested, last = self._pick_tested(values), self._last
        if not last or last[0] != tested:
            last = self._last = tested, self._plan(values)
        return last[1]

    def _plan(self, values: Values) -> Plan:
        key = tuple([value if (value := values[at].lower()) in wanted else "" for at, wanted in self._tested.items()])
        if self._equal:
            key += tuple(["same" if values[one] == values[other] != "" else "" for one, other in self._equal])
        plan = self._plans.get(key)
        if plan is None:
            plan = self._plans[key] = self._make(values)
        return plan

    def _recognise(self, outer: _Match) -> Iterator[_Match]:
        """`outer` has the source to try, with the sections and conditions of the source that it is a variant of."""
        source, conditions, equal = outer.source, outer.conditions, outer.equal
        under, marks = _where_to_look(source, outer.under, outer.is_variant)
        if (source.groups or marks) and self._groups.isdisjoint(source.groups) and not self._layout.has_any(marks):
            return
        for name, wanted in source.where.items():
            if not (positions := self._positions(name, under)):
                return
            if not (len(wanted) == 1 and _ANOTHER_FIELD.fullmatch(wanted[0])):
                conditions += ((positions[0], frozenset(map(str.lower, wanted))),)
            elif others := self._positions(wanted[0].strip("{}"), under):
                equal += ((positions[0], others[0]),)
            else:
                return
        for variant in source.variants:
            yield from self._recognise(_Match(variant, under, conditions, equal, True, outer.own))
        yield _Match(source, under, conditions, equal, outer.is_variant, outer.own)

    def _make(self, values: Values) -> Plan:
        matches, last = [], False
        for match in self._matches:
            holds = all(values[position].lower() in wanted for position, wanted in match.conditions)
            if holds and all(values[one] == values[other] != "" for one, other in match.equal):
                matches.append(match)
                last = last or match.source.last
                if last and not match.is_variant:
                    break
        sources = [match.source for match in matches]
        escaped = any(source.escaped for source in sources)
        steps = [step for match in matches for step in self._steps(match, escaped)]
        labels = {at for match in matches for name in match.source.labels for at in self._positions(name, match.under)}
        labels |= {step.positions[0] for step in steps if step.role in _KEPT_ROLES and not step.make}
        if not last:
            steps += [step for table in self._tables for step in self._common_steps(table.common)]
        steps = self._fields_before_text(steps)
        positions = chain.from_iterable(self._layout.positions.values())
        pastable = tuple(at for at in positions if at not in labels and at >= len(LOG_FIELDS))
        accounts = next((source.accounts for source in sources if source.accounts), "private")
        return Plan(
            steps=tuple(steps),
            family=Family(next((source.family for source in sources if source.family), "")),
            accounts=accounts,
            vouched=any(source.vouched for source in sources),
            all_staff=any(match.own and match.source.accounts in ("staff", "verified") for match in matches),
            request=self._request(matches, last),
            outcome=ActionOutcome(next((source.outcome for source in sources if source.outcome), "")),
            logon=next((source.logon for source in sources if source.logon is not None), None),
            escaped=escaped,
            pastable=pastable,
            pick_pastable=_picker(pastable),
            pick_read=_picker(sorted({at for step in steps for at in step.positions})),
            paths=self._layout.paths,
        )

    def _request(self, matches: list[_Match], last: bool) -> tuple[tuple[str, Route], ...]:
        """The first source that names any part of the request decides."""
        routes = self._layout.routes
        candidates = [
            [path for name in match.source.request for path in _paths(name, match.under)] for match in matches
        ]
        if not last and not any(candidates):
            names = {plain(name) for table in self._tables for name in table.common.request}
            candidates = [[path for path in routes if path.startswith("data.") and path.rpartition(".")[2] in names]]
        paths = next(filter(None, ([path for path in paths if path in routes] for paths in candidates)), [])
        return tuple((path.rpartition(".")[2], routes[path]) for path in paths[:_MOST_OF_A_LIST])

    def _fields_before_text(self, steps: list[Step]) -> list[Step]:
        """An address in a log line may be one that the attacker typed, so it counts only where no field holds one."""
        from_text = [step for step in steps if step.role == "origin" and step.make]
        from_fields = [step for step in steps if step.role != "origin" or not step.make]
        return from_fields if "data.srcip" in self._layout.positions else from_fields + from_text

    def _steps(self, match: _Match, escaped: bool) -> Iterator[Step]:
        for role, kind, entry in match.source.entries():
            if role == "arguments":
                yield from self._arguments(_paths(entry, match.under), guessed=False)
            elif role != "request":
                yield from (_step(role, kind, place, escaped) for place in self._places(entry, match.under, escaped))
        for name, patterns in match.source.patterns.items():
            for position in self._positions(name, match.under)[:1]:
                for pattern in patterns:
                    for group in compiled(pattern).groupindex:
                        place = (position,), partial(_matched, pattern, group, position, escaped)
                        is_object = group in OBJECT_KINDS and group not in TEXT_ROLES
                        yield _step("object", group, place) if is_object else _step(group, "", place)

    def _common_steps(self, common: Roles) -> Iterator[Step]:
        endings = self._layout.by_ending()
        for role, kind, entry in common.entries():
            name = plain(entry).replace(".", "")
            for path in endings.get(name, ())[:_MOST_OF_A_LIST]:
                above = path.replace(".", "").removesuffix(name)
                if role in _NOT_UNDER and _NOT_UNDER[role].search(above):
                    continue
                if role == "arguments":
                    yield from self._arguments([path], guessed=True)
                elif role != "request":
                    yield _step(role, kind, ((self._layout.positions[path][0],), None), guessed=True)

    def _arguments(self, paths: Sequence[str], guessed: bool) -> Iterator[Step]:
        """A command line that is logged word by word: as a list, or as auditd's a0, a1 and so on."""
        for path in paths:
            numbered = (self._layout.positions.get(f"{path}.a{number}", []) for number in range(64))
            if positions := self._layout.positions.get(path) or list(chain.from_iterable(numbered)):
                yield _step("command", "", (tuple(positions), partial(joined_arguments, positions)), guessed=guessed)

    def _positions(self, name: str, under: tuple[str, ...]) -> list[int]:
        known = self._layout.positions
        return [at for path in _paths(name, under) if path in known for at in known[path][:_MOST_OF_A_LIST]]

    def _places(self, entry: str, under: tuple[str, ...], escaped: bool) -> Iterator[_Place]:
        if entry.startswith("="):
            yield (), partial(_filled, (entry[1:],), (), False)
        elif "{" in entry:
            parts = re.split(r"[{}]", entry)
            positions = [self._positions(name, under) for name in parts[1::2]]
            if all(positions):
                firsts = tuple(found[0] for found in positions)
                yield firsts, partial(_filled, tuple(parts[::2]), firsts, escaped)
        elif "[" in entry:
            items, key, wanted, name = selector(entry)
            holders = self._layout.holders
            keys = {holders[at]: at for at in self._positions(f"{items}.{key}", under)}
            pairs = [(keys[holders[at]], at) for at in self._positions(f"{items}.{name}", under) if holders[at] in keys]
            if pairs:
                yield tuple(chain.from_iterable(pairs)), partial(_selected, pairs, wanted.lower())
        else:
            yield from (((at,), None) for at in self._positions(entry, under))


@lru_cache(maxsize=1024)
def _where_to_look(source: Source, outer: tuple[str, ...], is_variant: bool) -> tuple[tuple[str, ...], frozenset[str]]:
    """The sections that the source's fields are under, and the whole paths of its `has`."""
    under = tuple(path for name in source.under for path in _paths(name, ("data",))) or outer
    # A source's own `has` may name the very section that its roles are under.
    places = under if is_variant else ("data", *under)
    return under, frozenset(path for name in source.has for path in _paths(name, places))


@lru_cache(maxsize=8192)
def _paths(name: str, under: tuple[str, ...]) -> tuple[str, ...]:
    """The whole paths that a name in the table can mean."""
    path = plain(name)
    if (
        path.startswith("data.")
        or path.partition(".")[0] in ("syscheck", "geolocation")
        or path in map(plain, LOG_FIELDS)
    ):
        return (path,)
    return ("data",) if path == "data" and under == ("data",) else tuple(f"{section}.{path}" for section in under)


def _step(role: str, kind: str, place: _Place, escaped: bool = False, guessed: bool = False) -> Step:
    positions, make = place
    return Step(role, positions, make, spellings(role, kind, escaped and not make), kind, guessed)


def _picker(positions: Sequence[int]) -> Callable[[Values], tuple[str, ...]]:
    # `itemgetter` returns a tuple only for two positions or more.
    return itemgetter(*positions) if len(positions) > 1 else lambda values: tuple([values[at] for at in positions])


def _filled(texts: tuple[str, ...], positions: tuple[int, ...], escaped: bool, values: Values) -> str:
    result = texts[0]
    for position, after in zip(positions, texts[1:], strict=True):
        value = values[position]
        if value in NOTHING:
            return ""
        result += (unescaped(value) if escaped else value) + after
    return result


def _selected(pairs: list[tuple[int, int]], wanted: str, values: Values) -> str:
    return next((values[value].strip('"') for key, value in pairs if values[key].lower() == wanted), "")


def _matched(pattern: str, group: str, position: int, escaped: bool, values: Values) -> str:
    value = values[position][:_LONGEST_SEARCHED]
    return _groups(pattern, unescaped(value) if escaped else value).get(group, "") if value else ""


@lru_cache(maxsize=16)
def _groups(pattern: str, value: str) -> dict[str, str]:
    """Remembered, because the next step asks for the next group of the same match."""
    match = compiled(pattern).search(value)
    return match.groupdict("") if match else {}
