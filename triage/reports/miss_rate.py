"""Estimates the share of threats among suppressed alerts, from the samples that analysts reviewed."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from msgspec import Struct

from triage.incidents.actions import Origin
from triage.incidents.verdicts import all_active_verdicts, current
from triage.phrases import counted
from triage.store import Store
from triage.store.draws import Draws
from triage.store.statistics import Period

_Z_95 = 1.96


class MissRate(Struct, frozen=True, kw_only=True):
    reviewed: int
    threats: int
    estimate: float
    # The 95% interval.
    low: float
    high: float

    def __str__(self) -> str:
        return (
            f"{self.threats} of {counted(self.reviewed, 'reviewed sample')} were threats. Weighted by what each "
            f"stands for, that is {self.estimate:.1%} of suppressed alerts (95% interval: {self.low:.1%} to "
            f"{self.high:.1%})"
        )


def miss_rate(store: Store, period: Period) -> MissRate | None:
    """From the samples that were reviewed in that period, if any were."""
    weights = Draws(store).weights()
    # Digests from before weights were stored drew all alerts alike, so each of their samples has the mean weight.
    mean_weight = fmean(weights.values()) if weights else 1
    reviews = [
        (weights.get(seq, mean_weight), verdict.kind == "threat")
        for (incident, seq), rounds in all_active_verdicts(store).items()
        if incident is None and seq and period.holds((verdict := current(rounds[0])).time)
        # An alert that somebody searched for is no sample, unless a digest also drew it.
        if seq in weights or verdict.text == Origin.SAMPLE
    ]
    return estimate(reviews) if reviews else None


def estimate(reviews: Sequence[tuple[float, bool]]) -> MissRate:
    """Each review is a sample's weight, and whether it was a threat.

    Unequal weights carry less information than equal ones, so Wilson's interval is taken for a smaller, effective
    number of samples: Kish's, or the one that the estimate's own variance implies if that is smaller still.
    """
    total = sum(weight for weight, _ in reviews)
    share = sum(weight for weight, threat in reviews if threat) / total
    effective = total**2 / sum(weight**2 for weight, _ in reviews)
    if variance := sum((weight * (threat - share)) ** 2 for weight, threat in reviews) / total**2:
        effective = min(effective, share * (1 - share) / variance)
    # The continuity correction. Without it the interval is too narrow while only a few threats have been found.
    low = _wilson(max(share * effective - 0.5, 0), effective)[0]
    high = _wilson(min(share * effective + 0.5, effective), effective)[1]
    threats = sum(threat for _, threat in reviews)
    return MissRate(reviewed=len(reviews), threats=threats, estimate=share, low=low, high=high)


def _wilson(hits: float, trials: float) -> tuple[float, float]:
    """The 95% interval of a share."""
    centre, scale = hits + _Z_95**2 / 2, trials + _Z_95**2
    half = _Z_95 * sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4)
    return max((centre - half) / scale, 0), min((centre + half) / scale, 1)
