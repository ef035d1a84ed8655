"""What lies around an incident: its host's and account's other alerts, and the same evidence on other hosts."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from foundation.history import DAY
from triage.console import evidence
from triage.records import Decision
from triage.store import Store
from triage.store.raw_words import RawWords
from triage.store.unmasked_search import Query, UnmaskedSearch, host_records
from wazuh_integration.alert import Host

_NEARBY, _ROWS_BEFORE, _ROWS = 150, 10, 30
_MOST_RELATIVES = 30
_MOST_SOUGHT, _MOST_MATCHES, _SEARCH_S, _LONGEST_SOUGHT = 3, 100, 0.05, 300
# A hash names a file better than its path does, and an address is the least telling.
_SOUGHT = ("SHA256", "Command", "File", "URL", "To", "From")


class Repeat(NamedTuple):
    """Alerts that follow one another, and in which the same account did the same thing."""

    seq: int
    times: int
    last: float


class Sighting(NamedTuple):
    fact: evidence.Fact
    # The other hosts, each with its latest such alert.
    hosts: dict[Host, Decision]
    # The time of the oldest alert that was searched, unless all were.
    searched_from: float | None


def nearby(store: Store, centre: Decision) -> list[Decision]:
    """The alerts of the same host or account that came within a day of it, hidden ones too, in the order of time."""
    alert = centre.alert
    queries = [Query(hosts=host_records(store, key=alert.host.key))]
    # Every Windows host has its own SYSTEM, so only a person's account is followed to other hosts.
    if alert.account and not _is_built_in(alert.account):
        queries.append(Query(account=alert.account))
    numbers = {seq for query in queries for seq in UnmaskedSearch(store, query).around(centre.seq, _NEARBY)}
    found = (each for each in map(store.alerts.get, numbers) if each and abs(each.alert.time - alert.time) <= DAY)
    return sorted(found, key=lambda each: (each.alert.time, each.seq))


def _is_built_in(account: str) -> bool:
    return account.rpartition("\\")[2].lower() in ("root", "system", "local service", "network service")


def timeline(alerts: Sequence[Decision], centre: int) -> list[Repeat]:
    """The part of them around the alert with that number."""
    runs = [list(run) for _, run in groupby(alerts, lambda each: (each.dedup_key, each.alert.host.key, each.incident))]
    middle = next((n for n, run in enumerate(runs) if any(each.seq == centre for each in run)), 0)
    return [Repeat(run[0].seq, len(run), run[-1].alert.time) for run in runs[max(middle - _ROWS_BEFORE, 0) :][:_ROWS]]


def relatives(alerts: Sequence[Decision], own: Collection[int]) -> list[int]:
    """Those of one host's alerts that may be about ancestors or descendants of `own`, going by the programs' names."""
    found = []
    for order, wanted, offered in ((reversed(alerts), "parent", "process"), (iter(alerts), "process", "parent")):
        names, numbers = set[str](), list[int]()
        for each in order:
            facts = each.alert.facts
            if each.seq in own or (getattr(facts, offered) in names and len(numbers) < _MOST_RELATIVES):
                names |= {getattr(facts, wanted)} - {""}
                numbers.append(each.seq)
        found += numbers
    return found


def elsewhere(store: Store, wholes: Sequence[Decision]) -> Iterator[Sighting]:
    """For the gravest alerts of an incident. Each search gets only a moment, and says how far back it got."""
    sought: dict[str, tuple[evidence.Fact, Host]] = {}
    for whole in wholes:
        facts = {fact.label: fact for fact in evidence.facts(whole.alert)}
        for fact in (facts[label] for label in _SOUGHT if label in facts):
            sought.setdefault(fact.label, (fact, whole.alert.host))
    for fact, host in list(sought.values())[:_MOST_SOUGHT]:
        own = host_records(store, key=host.key)
        query = Query(words=(fact.value[:_LONGEST_SOUGHT],), other_than_hosts=own)
        matches, hosts = UnmaskedSearch(store, query).newest(_MOST_MATCHES, _SEARCH_S), dict[str, Decision]()
        for decision in filter(None, map(store.alerts.get, matches.numbers)):
            hosts.setdefault(decision.alert.host.key, decision)
        # An alert's addresses are kept for longer than its text is.
        last_unsearched = 0 if fact.label in ("To", "From") else RawWords(store).first_raw_seq() - 1
        oldest = store.alerts.get(max(matches.next_seq or 0, last_unsearched))
        yield Sighting(fact, {each.alert.host: each for each in hosts.values()}, oldest.alert.time if oldest else None)
