"""What a suppress rule would cost in the drill: which of the synthetic attacks it would hide."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from msgspec import structs

from rules.schedule import Schedule
from rules.suppression import SiteRule
from triage.config import Config
from triage.drill import DrillResult, run_drill
from triage.phrases import counted, some
from triage.records import Outcome
from triage.store import Store


def drill_costs(rules: Sequence[SiteRule], config: Config, store: Store) -> dict[str, str]:
    """A sentence for each suppress rule, by its id. It takes seconds, so nothing that Slack times may wait for it."""
    # The drill is played at a time when the rules are in force, so each schedule needs a drill of its own.
    by_schedule: dict[Schedule | None, list[SiteRule]] = defaultdict(list)
    for rule in rules:
        if rule.suppresses:
            # As in a back-test, neither the expiry nor a block counts: the question is what the rule covers.
            by_schedule[rule.schedule].append(
                replace(rule, text=structs.replace(rule.text, allow_threats=True), ends=inf)
            )
    costs: dict[str, str] = {}
    for together in by_schedule.values():
        results = run_drill(config, store, together)
        costs |= {rule.id: _cost(rule, results) for rule in together}
    return costs


def _cost(rule: SiteRule, results: list[DrillResult]) -> str:
    touched = [result for result in results if rule.id in result.excused]
    attacks = counted(len(results), "synthetic attack")
    if not touched:
        return f"In the drill it hides none of {attacks}."
    silent = [f"{each.name} ({each.technique})" for each in touched if each.outcome is not Outcome.NOTIFY]
    told = [
        f"{each.name} ({each.technique}), by {', '.join(each.standing)}"
        for each in touched
        if each.outcome is Outcome.NOTIFY
    ]
    findings = list(dict.fromkeys(name for each in touched for name in each.excused[rule.id]))
    sentences = [
        f"Warning: in the drill it hides alerts of {len(touched)} of {attacks}.",
        f"It excuses these findings: {some(findings, most=10)}.",
    ]
    if silent:
        sentences.append(f"Nobody would be notified of: {some(silent)}.")
    if told:
        sentences.append(f"Findings that it does not excuse would still notify of: {'; '.join(told[:5])}.")
    return " ".join(sentences)
