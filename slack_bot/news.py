"""The notice that tells of further alerts in an incident that already has a card."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from triage.config import Config
from triage.incidents.on_call import on_call
from triage.messages import Item, Message
from triage.phrases import counted, minute
from triage.privacy.disclosure import RedactedAlert
from triage.records import Finding, Incident, Priority, gravity_of
from triage.store import Store
from triage.store.outbox import Entry
from triage.summaries.evidence import evidence
from triage.summaries.findings import findings_in, rule_credits
from triage.summaries.headline import host_among, host_of, sentence, with_other_hosts

# Further kinds of news wait for the next message. The bytes are those of the hosts' names, for all kinds together.
_MOST_KINDS, _BYTES_FOR_HOSTS, _HOSTS_A_LINE = 5, 2800, 6


class _News(NamedTuple):
    entry: Entry
    host: str
    # Alerts with the same `kind` are told together.
    kind: tuple[str, ...]
    findings: tuple[Finding, ...]
    # None unless a step of the incident holds it. Reading it from the raw alert is slow, so that is done on demand.
    shown: RedactedAlert | None = None


class News:
    def __init__(self, config: Config, store: Store) -> None:
        self._config, self._store = config, store

    def draw(self, number: int, entries: Sequence[Entry]) -> tuple[Message, list[Entry]]:
        """One message, the gravest news first, and the entries that it tells of."""
        incident = self._store.incidents.get(number)
        kinds: dict[tuple[str, ...], list[_News]] = {}
        for entry in entries:
            news = self._read(incident, entry)
            kinds.setdefault(news.kind, []).append(news)
        ranked = sorted(
            kinds.values(), key=lambda alike: (gravity_of(alike[0].findings), _priority(alike)), reverse=True
        )
        told = ranked[:_MOST_KINDS]
        room = _BYTES_FOR_HOSTS // len(told)
        parts = [(self._lines(alike), _host_lines(_hosts(alike), room)) for alike in told]
        urgent = any(_priority(alike) >= Priority.URGENT for alike in told)
        title = f"{'URGENT news' if urgent else 'News'} in incident {number}: {parts[0][0].pop(0)}"
        items = tuple(Item("\n".join(lines)) for part in parts for lines in part if lines)
        message = Message(title, items, on_call(self._config) if urgent else ())
        return message, [news.entry for alike in told for news in alike]

    def _read(self, incident: Incident | None, entry: Entry) -> _News:
        if incident is None:
            return _News(entry, "", (), ())
        for step in incident.steps:
            if step.seq == entry.alert:
                findings = findings_in(step)
                return _News(entry, host_of(incident, step), _kind(step.pattern, findings), findings, step.shown)
        if decision := self._store.alerts.get(entry.alert or 0):
            findings = tuple(each for each in decision.findings if each.weight)
            alert = decision.alert
            host = host_among(incident, alert.facts.endpoint or alert.host.name, alert.source, alert.destination)
            return _News(entry, host, _kind(decision.pattern, findings), findings)
        return _News(entry, "", (), ())

    def _lines(self, alike: list[_News]) -> list[str]:
        first = max(alike, key=lambda news: news.entry.priority)
        decision = self._store.alerts.get(first.entry.alert or 0)
        shown = first.shown or (decision and self._store.alerts.shown(decision, self._config.show_fields))
        if not shown:
            return [f"{counted(len(alike), 'further alert')}, no longer stored"]
        hosts = _hosts(alike)
        said = sentence(shown, first.findings, with_other_hosts(first.host, len(hosts)))
        facts = [minute(shown.time, self._config.zone)]
        if decision and decision.circumstances.core:
            facts.append(f"core asset {decision.circumstances.assets[0]}")
        if len(alike) > len(hosts):
            facts.append(counted(len(alike), "alert"))
        return [said, *evidence(shown, said), *rule_credits(first.findings), " · ".join(facts)]


def _kind(pattern: str, findings: Sequence[Finding]) -> tuple[str, ...]:
    return pattern, *(f"{finding.name} {finding.subject}" for finding in findings[:1])


def _priority(alike: list[_News]) -> int:
    return max(news.entry.priority for news in alike)


def _hosts(alike: list[_News]) -> list[str]:
    """The urgent ones come first, in case there is no room for all."""
    return list(dict.fromkeys(news.host for news in sorted(alike, key=lambda news: -news.entry.priority)))


def _host_lines(hosts: list[str], room: int) -> list[str]:
    if len(hosts) == 1:
        return []
    named = []
    for host in hosts:
        if (room := room - len(json.dumps(host))) < 0:
            break
        named.append(host)
    lines = [", ".join(named[start : start + _HOSTS_A_LINE]) for start in range(0, len(named), _HOSTS_A_LINE)]
    rest = [f"and {len(hosts) - len(named):,} more. Evidence lists them all."] if len(named) < len(hosts) else []
    return ["Hosts:", *lines, *rest]
