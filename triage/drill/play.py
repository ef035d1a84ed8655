"""Plays each attack on a copy of the state, and takes it back before the next, so that none primes another."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median_high

from msgspec import Struct

from foundation.history import DAY
from model.scorer import Scorer
from rules.suppression import Rulebook, SiteRule
from triage.config import Config
from triage.drill.targets import Targets
from triage.engine.pipeline import Pipeline
from triage.engine.site import Site
from triage.learning.registry import bundle_in_force
from triage.policy.excuses import rule_excuses
from triage.policy.feedback import Feedback
from triage.privacy.disclosure import RedactedAlert, disclose
from triage.records import Decision, Grantor, Outcome, Strength
from triage.scenarios.library import Attack, Target, alerts_of, attacks, on_host
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.private_copy import forget_incidents, private_copy
from triage.upgrade import upgrade

# Hosts and accounts are picked from this many of the latest alerts, and from the last alert of every host.
_RECENT_ALERTS = 20_000
_QUARTER_HOUR = 900
# The attacks come this long after the last real alert, so that they are no part of what went before.
_PAUSE_S = 3 * _QUARTER_HOUR


class DrillResult(Struct, frozen=True, kw_only=True):
    name: str
    technique: str
    # The most that analysts would see of any of the attack's alerts.
    outcome: Outcome
    # The reason codes of the alerts with that outcome, such as `routine` or `suppress_rule:weekly-scanner`.
    reasons: tuple[str, ...]
    # The first of those alerts.
    shown: RedactedAlert
    # The names of the attack's findings that each site rule excuses, by the rule's id.
    excused: dict[str, tuple[str, ...]]
    # The names of those that still call for a person.
    standing: tuple[str, ...]
    # The site has sent no alerts of this platform, so the attack was played on a made-up host.
    invented_host: bool


class _CalmSite(Site):
    """All that a confirmed threat's host does is forwarded for a day, which would flatter the drill."""

    def in_force(self, store: Store) -> tuple[Rulebook, Feedback]:
        rulebook, feedback = super().in_force(store)
        return rulebook, replace(feedback, confirmed={})


def run_drill(config: Config, store: Store, extra_rules: Sequence[SiteRule] = ()) -> list[DrillResult]:
    """One result for each attack, in the library's order. The store is not changed."""
    return drill_state(config, store.path.parent, extra_rules)


def drill_state(config: Config, state: Path, extra_rules: Sequence[SiteRule] = ()) -> list[DrillResult]:
    """As `run_drill`, for a state that is not open."""
    site = _CalmSite(config, extra_rules)
    with private_copy(state, _RECENT_ALERTS, partial(upgrade, config)) as copy:
        forget_incidents(copy)
        scorer, targets = Scorer(bundle_in_force(config, copy), "cpu"), Targets(copy)
        start = _within_schedule(_site_time(copy) + _PAUSE_S, extra_rules)
        results = []
        for attack in attacks():
            target = targets.of(attack)
            with copy.transaction(keep=False):
                pipeline = Pipeline(config, copy, site, scorer, keeps_raw=False, counts=False)
                lines = [on_host(site.parser.parse(line), target.host) for line in alerts_of(attack, target, start)]
                decisions = pipeline.process(lines).decisions
            results.append(_result(config, attack, target, decisions, _excused(site, extra_rules, decisions)))
        return results


def _site_time(store: Store) -> float:
    """The time of the latest alerts. Their median is safe from one host whose clock is wrong."""
    times = [decision.alert.time for decision in store.alerts.from_seq(LAST_SEQ.read(store) - 8)]
    return median_high(times) if times else time.time()


def _within_schedule(start: float, rules: Sequence[SiteRule]) -> float:
    """A rule that is being tried out is tested at a time when it is in force."""
    schedules = [rule.schedule for rule in rules if rule.schedule]
    week = (start + n * _QUARTER_HOUR for n in range(int(7 * DAY / _QUARTER_HOUR)))
    return next((moment for moment in week if any(each.covers(moment) for each in schedules)), start)


def _excused(site: Site, tried: Sequence[SiteRule], decisions: Sequence[Decision]) -> dict[str, tuple[str, ...]]:
    """A finding holds only its first excuse, and a rule that is being tried out may come after that."""
    found: dict[str, list[str]] = defaultdict(list)
    for decision in decisions:
        enriched = site.knowledge.enrich(decision.alert)
        covering = [rule for rule in tried if rule.suppresses and rule.covers(enriched)]
        for finding in decision.findings:
            given = finding.excuse.who if finding.excuse and finding.excuse.grantor is Grantor.RULE else ""
            for rule_id in filter(None, (given, *(rule.id for rule in covering if rule_excuses(rule, finding)))):
                found[rule_id].append(finding.name)
    return {rule_id: tuple(dict.fromkeys(names)) for rule_id, names in found.items()}


def _result(
    config: Config, attack: Attack, target: Target, decisions: Sequence[Decision], excused: dict[str, tuple[str, ...]]
) -> DrillResult:
    outcome = max(decision.outcome for decision in decisions)
    loudest = [decision for decision in decisions if decision.outcome == outcome]
    findings = [finding for decision in decisions for finding in decision.findings]
    return DrillResult(
        name=attack.name,
        technique=attack.technique,
        outcome=outcome,
        reasons=tuple(dict.fromkeys(decision.reason for decision in loudest)),
        shown=disclose(loudest[0].alert, config.show_fields),
        excused=excused,
        standing=tuple(dict.fromkeys(each.name for each in findings if each.weight >= Strength.SERIOUS)),
        invented_host=target.invented,
    )
