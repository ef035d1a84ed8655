"""Finds alerts by what cards show of them. A match on withheld text would give that text away, so there is none."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from triage.privacy.disclosure import RedactedAlert
from triage.records import Decision
from triage.store import Store
from triage.store.search import alerts_by_columns, alerts_by_text, incidents_by_text

# Redacting an alert takes time, so each way of finding candidates gets only so many tries.
_MOST_TRIES = 200
_EXACT, _WHOLE_WORD, _PART_OF_A_WORD = range(3)


class Found(NamedTuple):
    seq: int
    shown: RedactedAlert
    # None for a suppressed alert.
    incident: int | None
    reason: str


def found_of(store: Store, decision: Decision, show_fields: Sequence[str]) -> Found:
    incident = decision.incident if decision.forwarded else None
    return Found(decision.seq, store.alerts.shown(decision, show_fields), incident, decision.reason)


def _closeness(words: Sequence[str], shown: RedactedAlert, names: Sequence[str] = ()) -> int | None:
    """Lower is closer. None unless every word is in the shown text, or among the `names` of its host."""
    roles = [shown.id, shown.rule_id, shown.host, shown.address, shown.source, shown.destination, shown.account]
    roles += (shown.member, shown.action, shown.program, shown.parent, shown.object, shown.country, shown.reporter)
    roles += (shown.domain, shown.change, shown.warning, shown.decoded, shown.parent_command, *shown.hashes)
    values = {value.lower() for value in (*roles, *names, *shown.techniques, *(value for _, value in shown.details))}
    text = "\n".join([*values, shown.description, shown.command, shown.kind, shown.device, *shown.tactics]).lower()
    total = 0
    for word in words:
        if word not in text:
            return None
        is_whole = re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)
        total += _EXACT if word in values else _WHOLE_WORD if is_whole else _PART_OF_A_WORD
    return total


class Search:
    """One search. It keeps the newest match of each rule, host and account."""

    def __init__(self, store: Store, show_fields: Sequence[str], words: Sequence[str], suppressed_only: bool) -> None:
        self._store, self._show_fields, self._suppressed_only = store, show_fields, suppressed_only
        # What is copied from a card comes with its links defanged.
        self._words = [word.lower().replace("[.]", ".").replace("[:]", ":") for word in words]
        self._matches: dict[tuple[str, str, str, bool], tuple[int, Found]] = {}
        self._settled: set[tuple[object, ...]] = set()

    def results(self, most: int) -> tuple[list[Found], bool]:
        """The closest matches, and whether there are more."""
        store, words, suppressed_only = self._store, self._words, self._suppressed_only
        self._try_alerts(iter(alerts_by_columns(store, words, suppressed_only, exact=True)), most)
        if not suppressed_only:
            self._try_incidents()
        if len(self._matches) <= most:
            self._try_alerts(iter(alerts_by_columns(store, words, suppressed_only, exact=False)), most)
            self._try_alerts(alerts_by_text(store, words), most)
        ranked = sorted(self._matches.values(), key=lambda match: (match[0], -match[1].seq))
        return [found for _, found in ranked[:most]], len(ranked) > most

    def _try_incidents(self) -> None:
        """An incident's steps keep their description after the whole alerts have been removed."""
        numbers = incidents_by_text(self._store, self._words, _MOST_TRIES)
        for incident in filter(None, map(self._store.incidents.get, numbers)):
            for step in incident.steps:
                self._offer(Found(step.seq, step.shown, incident.id, step.reason), list(incident.assets))

    def _try_alerts(self, numbers: Iterator[int], most: int) -> None:
        decisions = filter(None, map(self._store.alerts.get, numbers))
        for decision in islice(filter(self._is_worth_a_try, decisions), _MOST_TRIES):
            if self._offer(found_of(self._store, decision, self._show_fields), decision.alert.host.aliases):
                self._settled.add(_group(decision))
            if sum(closeness == _EXACT for closeness, _ in self._matches.values()) > most:
                return

    def _is_worth_a_try(self, decision: Decision) -> bool:
        return _group(decision) not in self._settled and not (self._suppressed_only and decision.forwarded)

    def _offer(self, found: Found, names: Sequence[str] = ()) -> bool:
        if (closeness := _closeness(self._words, found.shown, names)) is None:
            return False
        key = found.shown.rule_id, found.shown.host, found.shown.account, found.incident is None
        best = self._matches.get(key)
        if best is None or (closeness, -found.seq) < (best[0], -best[1].seq):
            self._matches[key] = closeness, found
        return True


def _group(decision: Decision) -> tuple[object, ...]:
    alert = decision.alert
    return alert.rule, alert.subject, alert.account, decision.forwarded
