"""What else happened on an incident's host at the time. It is looked up when somebody wants it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import tzinfo

from triage.records import Decision, Step
from triage.store import Store
from triage.store.surroundings import neighbours
from triage.summaries.details import step_line

AROUND_S = 900
_MOST_READ, _MOST_LINES = 100, 5


def context(store: Store, step: Step, zone: tzinfo, show_fields: Sequence[str]) -> tuple[str, ...]:
    """A line for each of the gravest kinds of alert that are in no incident, or in another one."""
    decision = store.alerts.get(step.seq)
    if decision is None:
        return ()
    kinds: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for other in neighbours(store, decision, AROUND_S, _MOST_READ):
        if other.incident != decision.incident:
            kinds[other.alert.rule.id, other.pattern].append(other)
    ranked = sorted(kinds.values(), key=lambda alike: (alike[0].forwarded, alike[0].score), reverse=True)
    lines = []
    for alike in sorted(ranked[:_MOST_LINES], key=lambda alike: alike[0].seq):
        first = alike[0]
        line = step_line(store.alerts.shown(first, show_fields), (), len(alike), zone)
        lines.append(f"{line} (incident {first.incident})" if first.incident else line)
    rest = len(ranked) - _MOST_LINES
    return (*lines, f"and {rest} more. Evidence shows them all.") if rest > 0 else tuple(lines)
