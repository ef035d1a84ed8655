"""What each finding and each excuse adds, worked out from the findings that one replay stored with its decisions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from model.training.scenarios import FALSE_ALARM, THREAT
from triage.records import Decision, Strength

FINDING_COLUMNS = ("Steps it calls for", "Steps only it calls for", "False notifications", "Of those, by it alone")
EXCUSE_COLUMNS = ("False alarms kept off the list", "False calls dropped", "Distinct ones", "Threats' calls dropped")
_RECEIPT = "receipt"


@dataclass
class Contributions:
    """One network. Taking a finding away would also move receipts and holds, which this cannot show."""

    # By attack step, the findings that called for a person.
    steps: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # By the findings that called for a person in them.
    false_notifications: Counter[frozenset[str]] = field(default_factory=Counter)
    # By grantor and by the column of `EXCUSE_COLUMNS`.
    excused: Counter[tuple[str, int]] = field(default_factory=Counter)
    _fingerprints: set[tuple[str, str]] = field(default_factory=set)

    def add(self, decision: Decision, label: int, step: str) -> None:
        calling = frozenset(each.name for each in decision.findings if each.weight >= Strength.SERIOUS)
        excused = [
            (each, each.excuse.grantor.name.lower().replace("_", " ")) for each in decision.findings if each.excuse
        ]
        dropped = {(grantor, each.fingerprint) for each, grantor in excused if each.strength >= Strength.SERIOUS}
        grantors = {grantor for grantor, _ in dropped}
        if label == THREAT:
            self.steps[step] |= calling
            self.excused.update((grantor, 3) for grantor in grantors)
        elif label == FALSE_ALARM:
            if decision.notified:
                self.false_notifications[calling] += 1
            elif calling:
                self.excused[_RECEIPT, 1] += 1
            if not decision.forwarded:
                self.excused.update({(grantor, 0) for _, grantor in excused})
            self.excused.update((grantor, 1) for grantor in grantors)
            self.excused.update((grantor, 2) for grantor, _ in dropped - self._fingerprints)
            self._fingerprints |= dropped


def finding_rows(networks: Sequence[Contributions]) -> Iterator[list[object]]:
    steps = [names for network in networks for names in network.steps.values()]
    false = [names for network in networks for names in network.false_notifications.elements()]
    for name in sorted(set().union(*steps, *false)):
        counts = [(sum(name in names for names in part), part.count({name})) for part in (steps, false)]
        yield [name, *counts[0], *counts[1]]


def excuse_rows(networks: Sequence[Contributions]) -> Iterator[list[object]]:
    counts = sum((network.excused for network in networks), Counter[tuple[str, int]]())
    for grantor in sorted({grantor for grantor, _ in counts}):
        cells = [f"{counts[grantor, column]:,}" for column in range(len(EXCUSE_COLUMNS))]
        yield [grantor, *(["-", cells[1], "-", "-"] if grantor == _RECEIPT else cells)]
