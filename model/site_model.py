"""What a site's verdicts have taught: a forest that refines the network's score.

The forest changes a score only for dedup keys that have verdicts. It may lower the score of a dedup key that analysts
cleared in several incidents, up to the rate that they saw. It may raise that of a dedup key that they confirmed as a
threat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from foundation.history import DAY, HOUR
from model.bundle import SITE_FOREST, SITE_MEMORY, Bundle
from model.features import POSITION, SECOND_FEATURES
from model.noise_list import within
from model.runtime import open_session

_OF_VERDICTS = ("cleared here", "cleared anywhere", "confirmed", "hours from cleared")
# What later features say reaches the forest through the score.
SITE_FEATURES = (*SECOND_FEATURES, "core", "score", *_OF_VERDICTS)
# Separate incidents needed on one host; and hosts and analysts needed for the whole estate.
_INCIDENTS, _HOSTS, _ANALYSTS = 2, 3, 2
# The manifest's `data` has this under "site_format". A forest without it is the first release's, and is not used.
SITE_FORMAT = 2


class Case(NamedTuple):
    dedup_key: str
    host: str
    time: float
    # The alert's features, and the byte that marks a core alert.
    features: bytes
    # For an alert without a telling detail, its key from `rules.coarse_keys`.
    coarse_key: str = ""


class Record(msgspec.Struct):
    """The verdicts on one dedup key, on one host or anywhere. Each incident counts once."""

    cleared: int = 0
    confirmed: int = 0
    # The hour of the day of each cleared incident, and the highest counts within them.
    hours: list[float] = []
    highest: tuple[int, int] = (0, 0)
    hosts: int = 0
    analysts: int = 0


_BLANK = Record()


class Memory(msgspec.Struct):
    on_host: dict[str, Record]
    anywhere: dict[str, Record]

    def records(self, case: Case) -> tuple[Record, Record]:
        """On the case's host, and anywhere. Verdicts on its coarse key count if they say more than its own."""
        own = self._records(case.dedup_key, case.host)
        if case.coarse_key not in self.anywhere:
            return own
        coarse = self._records(case.coarse_key, case.host)
        return max(own, coarse, key=lambda pair: (pair[1].confirmed, pair[0].cleared, pair[1].cleared))

    def _records(self, dedup_key: str, host: str) -> tuple[Record, Record]:
        return self.on_host.get(f"{dedup_key} {host}", _BLANK), self.anywhere.get(dedup_key, _BLANK)

    def knows(self, case: Case) -> bool:
        return case.dedup_key in self.anywhere or case.coarse_key in self.anywhere

    def knows_threat(self, case: Case) -> bool:
        return self.knows(case) and self.records(case)[1].confirmed > 0

    def may_lower(self, case: Case) -> bool:
        if not self.knows(case):
            return False
        here, anywhere = self.records(case)
        if anywhere.confirmed and (here.confirmed or here.cleared < _INCIDENTS):
            return False
        # A dedup key without an actor is too broad to clear everywhere.
        widely = (
            bool(case.features[POSITION["has actor"]]) and anywhere.hosts >= _HOSTS and anywhere.analysts >= _ANALYSTS
        )
        return (here.cleared >= _INCIDENTS and within(here.highest, case.features)) or (
            widely and within(anywhere.highest, case.features)
        )


def hour_of_day(time: float) -> float:
    return round(time % DAY / HOUR, 2)


def site_row(case: Case, score: float, here: Record, anywhere: Record) -> list[float]:
    apart = [abs(hour_of_day(case.time) - hour) for hour in here.hours]
    nearest = min((min(hours, 24 - hours) for hours in apart), default=12)
    verdicts = (min(count, 5) for count in (here.cleared, anywhere.cleared, anywhere.confirmed))
    return [*case.features[: len(SECOND_FEATURES)], case.features[-1], score, *verdicts, nearest]


def has_site_model(bundle: Bundle) -> bool:
    return SITE_FOREST in bundle.files and bundle.manifest.data.get("site_format") == SITE_FORMAT


class SiteModel:
    def __init__(self, bundle: Bundle) -> None:
        self.memory = msgspec.json.decode(bundle.files[SITE_MEMORY], type=Memory)
        self._session = open_session(bundle.files[SITE_FOREST])

    def votes(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """The share of the forest's weight that says threat."""
        votes: NDArray[np.float32] = self._session.run(None, {"rows": rows})[0][:, 0]
        return votes

    def refine(self, cases: Sequence[Case], scores: Sequence[float], threshold: float) -> list[float]:
        refined, memory = list(scores), self.memory
        known = [n for n, case in enumerate(cases) if memory.knows(case)]
        if not known:
            return refined
        rows = np.array([site_row(cases[n], scores[n], *memory.records(cases[n])) for n in known], np.float32)
        # An even vote lands on the threshold.
        opinions = np.interp(self.votes(rows), (0, 0.5, 1), (0, threshold, 1)).round(6).tolist()
        for n, opinion in zip(known, opinions, strict=True):
            if memory.may_lower(cases[n]):
                refined[n] = min(scores[n], opinion)
            elif memory.knows_threat(cases[n]):
                refined[n] = max(scores[n], opinion)
        return refined
