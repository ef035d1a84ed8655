"""Tells the leads which of their rules now hide less: a rule must name a strong finding to excuse it."""

import logging
from collections import defaultdict
from collections.abc import Callable

from rules.suppression import STRONG_FINDINGS
from triage.engine.site import Site
from triage.messages import Item, Message
from triage.phrases import some
from triage.reasons import read_reason
from triage.store import Store
from triage.store.rule_history import RuleHistory
from triage.store.upgrade import SecondRelease

log = logging.getLogger(__name__)
_TITLE = "Suppress rules no longer hide tampering or known attack tools, unless they name the finding"
# Of each rule's hidden alerts, one of each dedup key is looked at, and this many in all.
_MOST_ALERTS = 3000


def list_narrowed_rules(store: Store, site: Site, now: float, still_working: Callable[[], None]) -> list[str]:
    """Returns the lines that it has logged and queued for Slack."""
    rules = {rule.id: rule for rule in site.all_rules(store) if rule.suppresses and not rule.spares_floors}
    if not rules:
        return []
    history, detections = RuleHistory(store), site.knowledge.detections
    hid: dict[str, set[str]] = defaultdict(set)
    for seq, reason in SecondRelease(store).hidden_by_rules(history.first_raw_seq() or 0, _MOST_ALERTS):
        still_working()
        if (rule := rules.get(read_reason(reason)[1])) and (alert := history.whole_alert(seq, site.parser)):
            found = {match.finding for match in detections.matches(alert)}
            hid[rule.id] |= {name for name in found.intersection(STRONG_FINDINGS) if not rule.names(name)}
    lines = [
        f"The rule {name} has hidden such alerts, which will now notify. To go on hiding them, add "
        f"`findings: [{', '.join(sorted(found))}]` to it."
        for name, found in hid.items()
        if found
    ]
    if others := [name for name in rules if not hid[name]]:
        lines.append(f"These rules have hidden none lately, and will let one through if it comes: {some(others)}.")
    log.warning("%s. %s", _TITLE, " ".join(lines))
    store.outbox.queue_message(Message(_TITLE, tuple(map(Item, lines))), now)
    return lines
