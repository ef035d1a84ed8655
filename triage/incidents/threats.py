"""Finds the suppress rules that would hide a confirmed threat. Such a rule is blocked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from math import inf

from rules.coarse_keys import is_coarse
from rules.conditions import Condition, folded
from rules.enrichment import EnrichedAlert, Knowledge
from rules.former_spellings import hid_the_actor, may_be_former_signature
from rules.match_index import MatchIndex
from rules.suppression import SiteRule
from triage.incidents.labels import is_imported
from triage.incidents.verdicts import Target, active_verdicts, overall
from triage.records import Decision
from triage.store import Store
from triage.store.rule_history import RuleHistory
from wazuh_integration.parser import Parser


@dataclass(frozen=True, eq=False)
class Threat:
    """One of the alerts that were kept with a Threat verdict."""

    # Its incident, or the alert itself, in words.
    name: str
    seq: int
    enriched: EnrichedAlert
    # Whether the raw alert is still held.
    whole: bool = True
    # Keys whose stored value cannot be relied on.
    doubtful: tuple[str, ...] = ()

    def may_lack(self, condition: Condition) -> bool:
        """Goes by the key alone."""
        return not self.whole and (condition.needs_raw_alert or condition.key in ("signature", *self.doubtful))

    def is_unknown(self, condition: Condition) -> bool:
        if condition.key == "signature" and not self.whole:
            signature = folded(self.enriched.alert.rule.signature)
            return any(may_be_former_signature(written, signature) for written in condition.literals)
        return self.may_lack(condition)

    def may_be_hidden_by(self, rule: SiteRule) -> bool:
        """What can no longer be checked counts as hidden."""
        return rule.may_cover(self.enriched, self.is_unknown)

    def describe(self, rule: SiteRule) -> str:
        is_certain = rule.match.surely_holds(self.enriched, self.is_unknown)
        return self.name if is_certain else f"{self.name} (its raw alert is gone, so this cannot be ruled out)"


class ThreatGuard:
    """Takes up new rules and new verdicts one by one, and compares each only with those that it could meet."""

    def __init__(self, knowledge: Knowledge, parser: Parser) -> None:
        self._knowledge, self._parser = knowledge, parser
        # Each blocked rule, with a threat that it would hide.
        self.blocked: dict[SiteRule, Threat] = {}
        self._unblocked: MatchIndex[SiteRule] = MatchIndex(stored_keys_first=True)
        self._threats: dict[Target, list[Threat]] = {}
        # The same threats by rule id and by host id, which most rules name.
        self._by_value: dict[tuple[str, str], set[Threat]] = defaultdict(set)
        self._last_action = 0
        self._first_raw_seq: float = 0

    def add(self, rule: SiteRule) -> None:
        if not rule.suppresses or rule.text.allow_threats:
            return
        if threat := next(self.hidden_by(rule), None):
            self.blocked[rule] = threat
        else:
            self.blocked.pop(rule, None)
            self._unblocked.add(rule.match, rule)

    def remove(self, rule: SiteRule) -> None:
        self.blocked.pop(rule, None)
        self._unblocked.remove(rule)

    def hidden_by(self, rule: SiteRule) -> Iterator[Threat]:
        narrowed = [
            [self._by_value.get((condition.key, value), set()) for value in condition.literals]
            for condition in rule.match.conditions
            if condition.key in ("rule_id", "host_id") and not condition.regexes and not condition.hashes
        ]
        groups: Iterable[Iterable[Threat]] = (
            min(narrowed, key=lambda sets: sum(map(len, sets))) if narrowed else self._threats.values()
        )
        return (threat for threat in chain.from_iterable(groups) if threat.may_be_hidden_by(rule))

    def catch_up(self, store: Store) -> None:
        """Takes up new verdicts, and lets go of the raw fields of alerts that have been pruned."""
        last_action, first_raw_seq = store.actions.count(), RuleHistory(store).first_raw_seq() or inf
        changed: list[Target] = []
        if last_action != self._last_action:
            changed += [
                (incident, alert)
                for incident, alert, kind in store.actions.kinds_after(self._last_action)
                if kind == "threat" or (incident, alert) in self._threats
            ]
        if first_raw_seq != self._first_raw_seq:
            changed += [
                target
                for target, threats in self._threats.items()
                if any(threat.whole and threat.seq < first_raw_seq for threat in threats)
            ]
        for target in dict.fromkeys(changed):
            self._replace(target, self._read(store, target))
        self._last_action, self._first_raw_seq = last_action, first_raw_seq

    def _replace(self, target: Target, threats: list[Threat]) -> None:
        old = self._threats.pop(target, [])
        for threat in old:
            for value in _values(threat):
                self._by_value[value].discard(threat)
        if threats:
            self._threats[target] = threats
        for threat in threats:
            for value in _values(threat):
                self._by_value[value].add(threat)
            for rule in self._unblocked.candidates(threat.enriched).union(self._unblocked.undecided(threat.may_lack)):
                if threat.may_be_hidden_by(rule):
                    self.blocked[rule] = threat
                    self._unblocked.remove(rule)
        for rule in [rule for rule, threat in self.blocked.items() if threat in old] if old else ():
            self.add(rule)

    def _read(self, store: Store, target: Target) -> list[Threat]:
        rounds = active_verdicts(store.actions.about(*target))
        if not rounds or (verdict := overall(rounds)).kind != "threat":
            return []
        decisions = (sample.decision for sample in store.actions.samples(*target))
        return [self._threat(store, target, decision) for decision in decisions if decision.seq <= verdict.last_seq]

    def _threat(self, store: Store, target: Target, decision: Decision) -> Threat:
        incident, stored = target[0], decision.alert
        name = f"incident {incident}" if incident and not is_imported(incident) else f"alert {stored.id}"
        if alert := RuleHistory(store).whole_alert(decision.seq, self._parser):
            return Threat(name, decision.seq, self._knowledge.enrich(alert))
        enriched, facts = self._knowledge.enrich(stored), stored.facts
        from_first_release = not decision.dedup_key or is_coarse(decision.dedup_key)
        doubtful = [
            *(("account", "actor") if from_first_release and hid_the_actor(stored) else ()),
            *(("kind",) if enriched.kind != decision.circumstances.kind else ()),
            # A firewall or virus scanner may be known as one by its raw fields alone.
            *(("device",) if not enriched.device and (facts.endpoint or facts.action or facts.operation) else ()),
        ]
        return Threat(name, decision.seq, enriched, whole=False, doubtful=tuple(doubtful))


def _values(threat: Threat) -> tuple[tuple[str, str], ...]:
    rule, host = threat.enriched.alert.rule, threat.enriched.alert.host
    return ("rule_id", folded(rule.id)), ("host_id", folded(host.key)), ("host_id", folded(host.reporter_key))
