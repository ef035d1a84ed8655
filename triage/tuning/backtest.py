"""What a rule would have done to past alerts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import structs

from rules.conditions import Condition
from rules.enrichment import EnrichedAlert
from rules.matching import WITHOUT_RAW_ALERT
from rules.suppression import Rulebook, SiteRule
from triage.engine.site import Site
from triage.phrases import counted, some
from triage.policy.excuses import rule_excuses
from triage.reasons import Reason
from triage.records import Decision, Finding, Strength
from triage.store import Store
from triage.store.alerts import decode_facts, findings_of
from triage.store.marks import LAST_SEQ
from triage.store.rule_history import RuleHistory
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.write_back import is_our_own

_RULE_KEYS = ("rule_id", "group", "level", "tactic", "technique", "signature")
_HOST_KEYS = ("host", "host_id", "host_kind", "reporter")


def findings_warning(names: Iterable[str]) -> str:
    listed = " ".join(f"{name}: {Reason(name).sentence.format('a value')}." for name in names)
    return f"Warning: it would excuse findings that call for a person. {listed}"


@dataclass
class BackTest:
    rule: SiteRule
    alerts: int = 0
    matched: int = 0
    # Matches whose verdict the rule would have changed, and the incidents that those were in.
    changed: int = 0
    incidents: set[int] = field(default_factory=set)
    # By key, since two hosts can have one name, and one host several.
    hosts: Counter[str] = field(default_factory=Counter)
    host_names: dict[str, str] = field(default_factory=dict)
    assets: Counter[str] = field(default_factory=Counter)
    # By name, the findings above the list that it would excuse, and those that would stand in spite of it.
    excused: Counter[str] = field(default_factory=Counter)
    standing: Counter[str] = field(default_factory=Counter)
    threats: list[str] = field(default_factory=list)
    # Alerts that may match, but whose raw form is no longer held.
    unchecked: int = 0

    @property
    def blocked(self) -> bool:
        return bool(self.threats) and not self.rule.text.allow_threats

    def add(self, enriched: EnrichedAlert, forwarded: bool, findings: Sequence[Finding], incident: int | None) -> None:
        if self.rule.suppresses:
            calling = [finding for finding in findings if finding.strength > Strength.MINOR]
            if left := {finding.name for finding in calling if not rule_excuses(self.rule, finding)}:
                self.standing.update(left)
                return
            self.excused.update({finding.name for finding in calling})
        self.matched += 1
        host = enriched.alert.host
        self.hosts[host.key] += 1
        self.host_names[host.key] = host.name
        for asset in enriched.assets:
            self.assets[f"{asset.name} (core)" if asset.core else asset.name] += 1
        if forwarded == self.rule.suppresses:
            self.changed += 1
            if incident:
                self.incidents.add(incident)

    def lines(self) -> list[str]:
        share = f"{self.matched:,} of {counted(self.alerts, 'past alert')}"
        lines = [
            f"It would hide {share}. {self.changed:,} of them were forwarded, in "
            f"{counted(len(self.incidents), 'incident')}."
            if self.rule.suppresses
            else f"It would forward {share}. {self.changed:,} of them were suppressed."
        ]
        for label, counts, names in (("Hosts", self.hosts, self.host_names), ("Assets", self.assets, {})):
            if counts:
                most = [f"{names.get(key, key)} ({count:,})" for key, count in counts.most_common(5)]
                lines.append(f"{label}: {some(most, len(counts))}")
        if not (self.matched or self.standing):
            lines.append("Warning: no past alert matches. Check each value against an alert.")
        if self.unchecked:
            older = counted(self.unchecked, "older alert")
            lines.append(f"Warning: {older} could not be checked, as the raw fields are gone.")
        if self.excused:
            lines.append(findings_warning(self.excused))
        if self.standing:
            left = ", ".join(f"{name} ({count:,})" for name, count in self.standing.most_common())
            lines.append(f"It matches further alerts with findings that it does not excuse, and which stand: {left}.")
        if self.threats:
            lines.append(threat_warning(self.threats, self.blocked))
        return lines


def threat_warning(threats: list[str], blocked: bool = True) -> str:
    outcome = "so it is blocked" if blocked else "which `allow_threats` overrides"
    return f"It would hide a confirmed threat, {outcome}: {some(threats)}."


def _forward_rules_ahead(rule: SiteRule, site: Site) -> list[SiteRule]:
    """Only the rules file has forward rules."""
    return [other for other in site.file_rules if not other.suppresses] if rule.suppresses else []


def _applies(rule: SiteRule, ahead: Rulebook, enriched: EnrichedAlert) -> bool:
    """The rule's own expiry is left out: the question is what it does to alerts like these."""
    return rule.covers(enriched) and not ahead.consult(enriched)[0]


def test_on_decisions(rules: list[SiteRule], site: Site, decided: Iterable[tuple[Decision, str]]) -> list[BackTest]:
    """Each decision comes with the attack step that it is labelled as, if any."""
    knowledge, tests = site.knowledge, [(BackTest(rule), Rulebook(_forward_rules_ahead(rule, site))) for rule in rules]
    for decision, step in decided:
        enriched = knowledge.enrich(decision.alert)
        for test, ahead in tests:
            test.alerts += 1
            if _applies(test.rule, ahead, enriched) and not is_our_own(decision.alert):
                test.add(enriched, decision.forwarded, decision.findings, decision.incident)
                if step and test.rule.suppresses and step not in test.threats:
                    test.threats.append(step)
    return [test for test, _ in tests]


def _reads_raw_alert(condition: Condition) -> bool:
    """The kind of attack and of device can be told without the raw alert, but better with it."""
    return condition.needs_raw_alert or condition.key in ("kind", "device")


def test_on_history(rule: SiteRule, site: Site, store: Store) -> BackTest:
    first, last = store.alerts.first_seq_since(0), LAST_SEQ.read(store)
    test = BackTest(rule, alerts=last - first + 1, threats=site.threats_hidden_by(rule, store))
    history, knowledge, forward_rules = RuleHistory(store), site.knowledge, _forward_rules_ahead(rule, site)
    ahead, first_raw = Rulebook(forward_rules), history.first_raw_seq() or last + 1
    conditions = [condition for each in (rule, *forward_rules) for condition in each.match.all_conditions]
    needs_raw = any(map(_reads_raw_alert, conditions)) or knowledge.indicators.has_names
    # If so, alerts with the same stored columns get the same answer, and the answer is remembered.
    columns_decide = not needs_raw and not forward_rules and not rule.schedule

    @lru_cache(maxsize=65536)
    def from_columns(
        rule_number: int, host_number: int, source: str, destination: str, account: str, facts: bytes
    ) -> EnrichedAlert | None:
        """None if the stored columns alone rule a match out."""
        node, host = store.alerts.record(host_number, tuple[str, Host])
        wazuh_rule = store.alerts.record(rule_number, Rule)
        alert = Alert("", 0, node, wazuh_rule, host, source, destination, account, decode_facts(facts))
        enriched = knowledge.enrich(alert)
        fits = rule.covers(enriched) if columns_decide else rule.match.may_hold(enriched, _reads_raw_alert)
        return enriched if fits else None

    rows = history.alerts(first, last, *_narrowed(rule, history))
    for seq, ms, forwarded, stored, reason, outcome, incident, *columns in rows:
        if not (enriched := from_columns(*columns)):
            continue
        findings = findings_of(stored, reason, outcome)
        if columns_decide:
            test.add(enriched, forwarded, findings, incident)
            continue
        if whole := history.whole_alert(seq, site.parser) if needs_raw and seq >= first_raw else None:
            enriched = knowledge.enrich(whole)
        else:
            enriched = structs.replace(enriched, alert=structs.replace(enriched.alert, time=ms / 1000))
        if not whole and not rule.match.surely_holds(enriched, WITHOUT_RAW_ALERT):
            test.unchecked += rule.may_cover(enriched, WITHOUT_RAW_ALERT)
        elif _applies(rule, ahead, enriched):
            test.add(enriched, forwarded, findings, incident)
    return test


def _narrowed(rule: SiteRule, history: RuleHistory) -> Iterator[list[int] | None]:
    """The stored rules and hosts that can match, so that SQLite skips the other alerts."""
    blank = Alert("", 0, "", Rule("", 0, ""), Host("", ""))
    for part, keys, records in (("rule", _RULE_KEYS, history.rules), ("host", _HOST_KEYS, history.hosts)):
        conditions = [condition for condition in rule.match.conditions if condition.key in keys]
        if not conditions:
            yield None
            continue
        alerts = {n: EnrichedAlert(structs.replace(blank, **{part: record})) for n, record in records().items()}
        yield [number for number, alert in alerts.items() if all(condition.holds(alert) for condition in conditions)]
