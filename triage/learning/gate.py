"""The gate that a retrained model must pass. It may cost no attack, and it must gain something."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foundation.history import DAY, HOUR
from model.bundle import Bundle
from model.scorer import Scorer
from triage.config import Config
from triage.incidents.labels import LabelledIncident, sample_of
from triage.learning.guard import lost_guard_cases
from triage.learning.second_look import Verdicts, outcomes
from triage.phrases import counted, some
from triage.records import Outcome, Sample
from triage.store import Store
from triage.store.marks import baseline_key

_SUPPRESSED_TRIED = 2000


@dataclass(frozen=True)
class Result:
    promoted: bool
    why: str
    candidate: str = ""


class _Noise(NamedTuple):
    """A notification weighs more than any number of lines on the list."""

    notifications: int
    listed: int


class _Contender:
    def __init__(self, bundle: Bundle, config: Config) -> None:
        self.scorer = Scorer(bundle, "cpu")
        self._threshold = config.threshold or bundle.manifest.threshold

    def by_dedup_key(self, incidents: Sequence[LabelledIncident], verdicts: Verdicts) -> list[dict[str, Outcome]]:
        """For each incident, the most that analysts would see of each of its dedup keys."""
        samples = [sample for incident in incidents for sample in incident.samples]
        ruled = outcomes(self.scorer, self._threshold, samples, verdicts)
        found: list[dict[str, Outcome]] = [{} for _ in incidents]
        for incident, dedup_keys in zip(incidents, found, strict=True):
            for sample in incident.samples:
                dedup_keys[sample.decision.dedup_key] = max(
                    next(ruled), dedup_keys.get(sample.decision.dedup_key, Outcome.SUPPRESS)
                )
        return found

    def noise(self, harmless: Sequence[LabelledIncident], suppressed: Sequence[Sample], verdicts: Verdicts) -> _Noise:
        """Each harmless incident counts once, and so does each hour in which a host's suppressed alerts would show."""
        hours: dict[tuple[str, float], Outcome] = {}
        ruled = outcomes(self.scorer, self._threshold, suppressed, verdicts)
        for sample, outcome in zip(suppressed, ruled, strict=True):
            hour = sample.decision.alert.subject, sample.decision.alert.time // HOUR
            hours[hour] = max(outcome, hours.get(hour, outcome))
        seen = [*(max(dedup_keys.values()) for dedup_keys in self.by_dedup_key(harmless, verdicts)), *hours.values()]
        return _Noise(seen.count(Outcome.NOTIFY), seen.count(Outcome.LIST))


def _recently_suppressed(store: Store, now: float) -> list[Sample]:
    """An even sample of the last week, without those that have a verdict."""
    numbers = store.statistics.suppressed(store.alerts.first_seq_since(now - 7 * DAY))
    step = max(len(numbers) // _SUPPRESSED_TRIED, 1)
    decisions = filter(None, map(store.alerts.get, numbers[::step]))
    return [sample_of(store, decision) for decision in decisions if not store.actions.about(None, decision.seq)]


def _dedup_keys(incidents: Sequence[LabelledIncident], threat: bool) -> set[tuple[str, str]]:
    """Imported labels only train: they clear and bar nothing in the pipeline."""
    return {
        (sample.decision.dedup_key, sample.decision.alert.subject)
        for incident in incidents
        if (incident.verdict == "threat") == threat and not incident.imported
        for sample in incident.samples
    }


def judge(
    config: Config,
    store: Store,
    current: Bundle,
    candidate: Bundle,
    earlier: Sequence[LabelledIncident],
    later: Sequence[LabelledIncident],
    now: float,
) -> Result:
    """The candidate was trained on the `earlier` incidents, and has not seen the `later` ones."""
    old, new = _Contender(current, config), _Contender(candidate, config)
    # Threats are judged on their merits, as if they came to a host where no verdict bars or clears them.
    threats = [incident for incident in (*earlier, *later) if incident.verdict == "threat"]
    had, has = old.by_dedup_key(threats, Verdicts()), new.by_dedup_key(threats, Verdicts())
    pairs = list(zip(had, has, strict=True))
    if lost := sum(any(after[dedup_key] < outcome for dedup_key, outcome in before.items()) for before, after in pairs):
        return Result(False, f"It would lose a step of {counted(lost, 'confirmed threat')}.")
    cleared = [sample.decision.alert for each in earlier if each.verdict != "threat" for sample in each.samples]
    if guards := lost_guard_cases(config, baseline_key(store), old.scorer, new.scorer, cleared):
        return Result(False, f"It would lose an attack of the guard cases: {some(guards)}.")

    unseen = pairs[sum(incident.verdict == "threat" for incident in earlier) :]
    caught = sum(max(before.values()) < max(after.values()) for before, after in unseen)
    harmless, suppressed = [each for each in later if each.verdict != "threat"], _recently_suppressed(store, now)
    verdicts = Verdicts(cleared=_dedup_keys(earlier, threat=False), barred=_dedup_keys(earlier, threat=True))
    noise, new_noise = (model.noise(harmless, suppressed, verdicts) for model in (old, new))
    figures = (
        f"On {counted(len(later), 'later incident')} it gives {counted(new_noise.notifications, 'false notification')} "
        f"and lists {new_noise.listed:,}, against {noise.notifications:,} and {noise.listed:,}"
    )
    if new_noise < noise:
        return Result(True, f"{figures}.")
    if not caught:
        return Result(False, f"{figures}, and catches no missed threat.")
    if new_noise.notifications > noise.notifications + max(noise.notifications * config.learning.noise_budget, 1):
        return Result(False, f"{figures}, which is over `learning.noise_budget`.")
    return Result(True, f"{figures}, and catches {counted(caught, 'missed threat')}.")
