"""A set of Sigma rules, and the matching of an alert against it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

import msgspec

from rules.detections.fields import RoleValues, role_values
from rules.sigma.compiled import KEYWORDS, CompiledRule, LogSource, Match
from rules.sigma.fields import (
    Getter,
    Value,
    all_text,
    getter,
    is_in_record,
    path_getter,
    path_reader,
    plain_name,
    related,
    spellings,
    texts,
)
from rules.sigma.index import Column, Index, Passed
from rules.sigma.log_sources import OWN_FEED, OWN_SOURCE, Feed, Source, feeds, known_as
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.event import Family
from wazuh_integration.fields import Json, section

_NO_ALERT = Alert("", 0, "", Rule("", 0, ""), Host("", ""))
_LONGEST_SELECTOR = 256


class Detections:
    """What it returns depends on the alert alone. Threads may share it."""

    def __init__(self, rules: Sequence[CompiledRule] = ()) -> None:
        self.rules = tuple(rules)
        self._by_source: dict[LogSource | None, list[CompiledRule]] = defaultdict(list)
        for rule in rules:
            self._by_source[known_as(rule.log_source)].append(rule)
        self._own = _FeedMatcher(OWN_FEED, self._by_source)
        self._feeds = [_FeedMatcher(feed, self._by_source) for feed in feeds()]
        self._of_roles = lru_cache(maxsize=4096)(self._match_roles)
        self._stand_in = lru_cache(maxsize=16384)(self._first_alike)
        self._accounts: dict[tuple[Passed, ...], str] = {}
        self._feed_of = lru_cache(maxsize=2048)(self._find_feed)

    def matches(self, alert: Alert) -> tuple[Match, ...]:
        """Those on the roles come first. Within a log source, they are in the order of their files."""
        found = self._of_roles(role_values(alert), self._stand_in(alert.account))
        feed = self._feed_of(alert.rule, alert.event.family, *section(alert.fields, "data"))
        return found + feed.matches(alert, feed.record(alert)) if feed else found

    def match(self, fields: dict[str, str]) -> tuple[Match, ...]:
        """The matches of `product: wazuh-triage` alone, for fields that come from no alert."""
        return self._own.matches(_NO_ALERT, fields)

    @cached_property
    def by_id(self) -> dict[str, Match]:
        return {rule.match.id: rule.match for rule in self.rules}

    @cached_property
    def digest(self) -> str:
        """It changes when a rule is added, removed or changed, but not when its file is moved."""
        meaning = [(rule.match, rule.log_source, rule.checks, rule.condition) for rule in self.rules]
        return sha256(msgspec.msgpack.encode(meaning)).hexdigest()

    def _match_roles(self, values: RoleValues, account: str) -> tuple[Match, ...]:
        return self.match(values.fields(account))

    def _first_alike(self, account: str) -> str:
        """An account that no rule can tell from this one, so that thousands of accounts share their matches."""
        account = account.lower()
        index = self._own.index(OWN_SOURCE)
        if not (account and index) or index.references or KEYWORDS in index.columns:
            return account
        columns = [
            column for field, column in index.columns.items() if plain_name(field.partition(".")[0]) == "account"
        ]
        return self._accounts.setdefault(tuple([column.read(account) for column in columns]), account)

    def _find_feed(self, rule: Rule, family: Family, *keys: str) -> "_FeedMatcher | None":
        names, groups = spellings(keys).keys(), {group.strip() for group in rule.groups}
        for matcher in self._feeds:
            feed = matcher.feed
            has = any(names >= set(map(plain_name, together.split())) for together in feed.has)
            if has or not groups.isdisjoint(feed.groups) or family.value in feed.families:
                return matcher if matcher.sources else None
        return None


class _FeedMatcher:
    """Works out once, for each kind of event and each set of keys that it comes with, what has to be read."""

    def __init__(self, feed: Feed, by_source: dict[LogSource | None, list[CompiledRule]]) -> None:
        self.feed, self._by_source = feed, by_source
        self.sources = [source for source in feed.sources if feed.log_source(source) in by_source]
        self._records = [path_reader(path) for path in feed.record]
        # The fields whose values, and those whose mere presence, say which log sources an event belongs to.
        has_ids = bool(feed.places("EventID"))
        self._named = sorted(
            {name for source in self.sources for name in source.when} | ({"EventID"} if has_ids else set())
        )
        self._needed = sorted({name for source in self.sources for name in source.needs})
        self._named_getters = [self._getter(name) for name in self._named]
        self._needed_getters = [self._getter(name) for name in self._needed]
        self._indexes: dict[tuple[int, ...], Index] = {}
        self._plans: Callable[..., list[_Plan]] = lru_cache(maxsize=1024)(self._plan)

    def _getter(self, field: str, source: Source | None = None) -> Getter:
        places = self.feed.places(field, source)
        return getter(places) if places else path_getter(field)

    def record(self, alert: Alert) -> Json:
        for read in self._records:
            if type(record := read(alert.fields)) is dict:
                if not self.feed.beside:
                    return record
                parts = [part for key, part in record.items() if key != self.feed.beside and type(part) is dict]
                return parts[0] if len(parts) == 1 else {key: value for part in parts for key, value in part.items()}
        return {}

    def matches(self, alert: Alert, record: Json) -> tuple[Match, ...]:
        selectors: list[Any] = [get(alert, record) for get in self._named_getters] if self._named else []
        if self._needed:
            selectors += [get(alert, record) is not None for get in self._needed_getters]
        found: tuple[Match, ...] = ()
        for plan in self._plans(*selectors, *record):
            found += plan.matches(alert, record)
        return found

    def _plan(self, *arguments: Any) -> list["_Plan"]:
        """It is given the named fields' values, whether the needed fields are there, and the record's keys."""
        given = iter(arguments)
        known: dict[str, Value] = dict(zip(self._named, given, strict=False))
        present = {name for name, is_there in zip(self._needed, given, strict=False) if is_there}
        keys = spellings(tuple(given))
        lowered = {name: str(value)[:_LONGEST_SELECTOR].lower() for name, value in known.items()}
        plans: dict[LogSource, _Plan | None] = {}
        for source in self.sources:
            log_source = self.feed.log_source(source)
            if log_source not in plans and present.issuperset(source.needs) and _agrees(source, lowered):
                index = self.index(log_source, lowered.get("EventID"))
                plans[log_source] = self._plan_for(index, source, known, keys) if index else None
        return [plan for plan in plans.values() if plan]

    def index(self, log_source: LogSource, event_id: str | None = None) -> Index | None:
        """Of only those rules that an event with this id can match."""
        rules = self._by_source.get(log_source, [])
        rules = [rule for rule in rules if event_id is None or not rule.event_ids or event_id in rule.event_ids]
        key = tuple(map(id, rules))
        if rules and key not in self._indexes:
            self._indexes[key] = Index(rules, self.feed.readings, self.feed.left_out)
        return self._indexes.get(key)

    def _plan_for(self, index: Index, source: Source, known: dict[str, Value], keys: dict[str, str]) -> "_Plan":
        plan = _Plan(index)
        for field, column in index.columns.items():
            if field == KEYWORDS:
                plan.keywords = column, getter([self.feed.keywords]) if self.feed.keywords else None
            elif field in known and field not in source.fields:
                plan.settled.append(column[known[field]])
            else:
                mapped = self.feed.places(field, source)
                # A path can lead nowhere unless the record has the key that it starts with.
                places = [
                    place
                    for place in mapped or [field]
                    if (mapped and not is_in_record(place))
                    or not keys.keys().isdisjoint(map(plain_name, (str(place), str(place).partition(".")[0])))
                ]
                if not places:
                    plan.settled += [column[None]] if column[None].written else []
                elif (not mapped or is_in_record(places[0])) and (key := keys.get(plain_name(str(places[0])))):
                    plan.direct.append((key, column))
                else:
                    plan.fetched.append((getter(places) if mapped else path_getter(field), column))
        for check, passed in index.references:
            kind, _, other = check.values[0].partition(" ")
            plan.references.append((kind, self._getter(check.field, source), self._getter(other, source), passed))
        return plan


def _agrees(source: Source, values: dict[str, str]) -> bool:
    return all(
        values[name] in map(str.lower, [wanted] if isinstance(wanted, str) else wanted)
        for name, wanted in source.when.items()
    )


class _Plan:
    """How to read the fields that one index needs."""

    def __init__(self, index: Index) -> None:
        self._matches = index.matches
        # What the fields pass that are the same in all events of this kind.
        self.settled: list[Passed] = []
        # Fields that are a key of the record, and those that take more work.
        self.direct: list[tuple[str, Column]] = []
        self.fetched: list[tuple[Getter, Column]] = []
        self.references: list[tuple[str, Getter, Getter, Passed]] = []
        self.keywords: tuple[Column, Getter | None] | None = None

    def matches(self, alert: Alert, record: Json) -> tuple[Match, ...]:
        passed = [column[value if type(value := record[key]) is str else texts(value)] for key, column in self.direct]
        for get, column in self.fetched:
            passed.append(column[get(alert, record)])
        for kind, get, get_other, if_related in self.references:
            if related(kind, get(alert, record), get_other(alert, record)):
                passed.append(if_related)
        if self.keywords:
            column, get_text = self.keywords
            text = get_text and get_text(alert, record)
            passed.append(column.read(text if isinstance(text, str) else all_text(record)))
        return self._matches(*passed, *self.settled)
