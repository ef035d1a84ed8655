"""Drafts the narrowest rule that covers some alerts. A value that a card may not show is named by its hash."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

import msgspec
import yaml

from foundation.history import DAY
from rules.conditions import folded, hash_of
from rules.suppression import STRONG_FINDINGS, Rulebook, RuleText
from triage.engine.site import Site
from triage.incidents.labels import labelled_incidents
from triage.phrases import counted
from triage.privacy.disclosure import RedactedAlert, disclose, shown_signature
from triage.privacy.names import shown_country
from triage.records import Strength
from triage.store import Store
from triage.store.rule_history import RuleHistory
from triage.store.tuning import HASH_KEY
from wazuh_integration.alert import Alert

DEFAULT_DAYS = 30
_FEW, _MOST_HOSTS, _MOST_ALERTS = 5, 50, 200
_FACTS = ("process", "parent", "service", "folder", "extension", "logon_type", "operation", "ips_signature")
# Where these have more than a few values, the draft leaves them open and says so. It never leaves another key open.
_MAY_VARY = {
    "host_id": "hosts",
    "origin": "source addresses",
    "destination_ip": "destinations",
    "country": "countries",
}
# These hold no free text, and are named as they are.
_NEVER_WITHHELD = ("rule_id", "host_id", "origin", "destination_ip", "outcome", "folder", "extension", "logon_type")
_HASH_NOTE = "A `hash` stands for one exact value that may not be shown here."


class DraftedMatch(NamedTuple):
    match: dict[str, Any]
    # What a reader should know about its width.
    notes: list[str]


def _values_of(alert: Alert) -> dict[str, str]:
    """By the key that matches each, in the order in which a draft names them."""
    facts, event = alert.facts, alert.event
    is_named_already = event.action in (facts.operation, facts.ips_signature)
    return {
        "rule_id": alert.rule.id,
        # One rule id can stand for thousands of signatures.
        "signature": alert.rule.signature,
        "host_id": alert.host.key,
        "actor": alert.account,
        "origin": alert.source,
        "country": shown_country(event.country),
        "destination_ip": alert.destination,
        "action": facts.action or ("" if is_named_already else event.action),
        "outcome": event.outcome.value,
        "object": event.object,
        "member": event.member,
        "command": event.command,
        **{fact: getattr(facts, fact) for fact in _FACTS},
    }


def _deed(alert: Alert) -> tuple[str, ...]:
    """Who did what to what."""
    return tuple(folded(value) for key, value in _values_of(alert).items() if key not in _MAY_VARY)


def _is_shown(key: str, value: str, alert: Alert, shown: RedactedAlert) -> bool:
    if key == "signature":
        return shown_signature(alert) == value
    if key in ("object", "command"):
        return shown.object_whole if key == "object" else shown.command_whole
    named = (shown.account, shown.member, shown.action, shown.program, shown.parent, shown.country)
    return key in _NEVER_WITHHELD or value in named or any(value == detail for _, detail in shown.details)


def narrowest_match(alerts: Sequence[Alert], hash_key: str) -> DraftedMatch:
    """It covers those of the alerts in which the same actor did the same thing as in the first."""
    deed, shown = _deed(alerts[0]), disclose(alerts[0])
    same = [_values_of(alert) for alert in alerts if _deed(alert) == deed]
    match, notes = {}, []
    if len(same) < len(alerts):
        others = counted(len(alerts) - len(same), "similar alert")
        notes.append(f"It leaves out {others} with another actor, object or command.")
    for key, first in same[0].items():
        if not first.strip():
            continue
        values = sorted({each[key] for each in same} - {""}) if key in _MAY_VARY else [first]
        # A rollout starts the same program or service everywhere, and will reach further hosts.
        is_rollout = key == "host_id" and bool(same[0]["service"] or same[0]["process"])
        if len(values) > (_MOST_HOSTS if key == "host_id" and not is_rollout else _FEW):
            notes.append(f"It covers all {_MAY_VARY[key]}, as the alerts had {len(values):,}.")
        elif _is_shown(key, first, alerts[0], shown):
            # An asterisk in an alert is text, and must not become a wildcard.
            exact = [{"is": value} if "*" in value else value for value in values]
            match[key] = exact[0] if len(exact) == 1 else exact
        else:
            match[key] = {"hash": hash_of(first, hash_key)}
            notes += [] if _HASH_NOTE in notes else [_HASH_NOTE]
    return DraftedMatch(match, notes)


def expiry(now: float, days: int) -> str:
    return datetime.fromtimestamp(now + days * DAY, timezone.utc).date().isoformat()


class IncidentDraft(NamedTuple):
    drafted: DraftedMatch
    # The alert that names the card, and those of its findings that a rule excuses only by naming them.
    alert: Alert
    strong: tuple[str, ...]


def draft_for(store: Store, site: Site, incident: int, step_seq: int, last_seq: int) -> IncidentDraft | None:
    """For the step that begins with `step_seq`. None without its raw alert, as its object and command are unknown."""
    history = RuleHistory(store)
    decisions = store.alerts.of_incident(incident, step_seq, last_seq, _MOST_ALERTS)
    if not decisions or not (first := history.whole_alert(step_seq, site.parser)):
        return None
    later = [each.seq for each in decisions[1:] if each.alert.rule == decisions[0].alert.rule]
    alerts = [first, *filter(None, (history.whole_alert(seq, site.parser) for seq in later))]
    found = {each.name for each in decisions[0].findings if each.strength is Strength.STRONG}
    strong = tuple(name for name in STRONG_FINDINGS if name in found)
    return IncidentDraft(narrowest_match(alerts, HASH_KEY.read(store)), first, strong)


class Suggestion(NamedTuple):
    rule: RuleText
    notes: list[str]


def suggestions(store: Store, site: Site, least: int, owner: str, now: float) -> Iterator[Suggestion]:
    """A rule for each dedup key that analysts cleared in `least` incidents or more, and never called a threat.

    What a rule already covers is left out, even if that rule is still waiting for a lead.
    """
    hash_key, history, knowledge = HASH_KEY.read(store), RuleHistory(store), site.knowledge
    known = [*site.all_rules(store), *(draft.compiled(hash_key) for draft in store.tuning.waiting_drafts())]
    existing, number = Rulebook(rule for rule in known if rule.ends > now), 0
    for dedup_key, incidents in _cleared_repeatedly(store, least):
        latest_first = sorted((seq for seqs in incidents for seq in seqs), reverse=True)
        held = filter(None, (history.whole_alert(seq, site.parser) for seq in latest_first[:_MOST_ALERTS]))
        if not (alerts := [alert for alert in held if not existing.consult(knowledge.enrich(alert))[0]]):
            continue
        number += 1
        match, notes = narrowest_match(alerts, hash_key)
        shown = disclose(alerts[0])
        rule = RuleText(
            f"rule-{shown.rule_id}-{dedup_key[:4]}-{number}",
            "suppress",
            match,
            owner=owner,
            reason=f"Cleared by analysts in {counted(len(incidents), 'incident')}: {shown.description}",
            expires=expiry(now, DEFAULT_DAYS),
        )
        yield Suggestion(rule, notes)


def _cleared_repeatedly(store: Store, least: int) -> list[tuple[str, list[list[int]]]]:
    """Each dedup key with the numbers of its cleared alerts, by incident. The most often cleared come first.

    A host with enough incidents of its own gets an entry of its own. The other hosts of a dedup key share one.
    """
    cleared: dict[tuple[str, str], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    threats = set()
    for number, labelled in enumerate(labelled_incidents(store)):
        for decision in (sample.decision for sample in labelled.samples):
            if labelled.verdict == "threat":
                threats.add(decision.dedup_key)
            elif decision.forwarded:
                cleared[decision.dedup_key, decision.alert.host.key][number].append(decision.seq)
    for dedup_key, host in [key for key, incidents in cleared.items() if len(incidents) < least]:
        for number, seqs in cleared.pop((dedup_key, host)).items():
            cleared[dedup_key, ""][number] += seqs
    repeated = [
        (dedup_key, list(incidents.values()))
        for (dedup_key, _), incidents in cleared.items()
        if len(incidents) >= least and dedup_key not in threats
    ]
    return sorted(repeated, key=lambda entry: -len(entry[1]))


def as_yaml(value: Any) -> str:
    """Lists and maps of plain values stay on one line."""
    plain = msgspec.to_builtins(value)
    return yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000).strip()


class _Dumper(yaml.SafeDumper):
    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        return super().represent_mapping(tag, mapping, list(mapping) in (["hash"], ["is"], ["regex"]))

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, all(isinstance(item, str) for item in sequence))
