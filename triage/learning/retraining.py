"""Trains a candidate on the earlier verdicts, and promotes it if it passes the gate on the later ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from model.bundle import Bundle
from model.features import WIDTH
from model.meaning import meaning
from model.training.examples import Examples
from model.training.site_forest import Judged, fit_site_model, rows_of
from triage.config import Config, optional_path
from triage.incidents.labels import LabelledIncident, labelled_incidents
from triage.learning import registry
from triage.learning.gate import Result, judge
from triage.learning.second_look import case_of
from triage.store import Store

log = logging.getLogger(__name__)
LEAST_LABELLED = 20
_LATER_SHARE = 0.3


def _fine_tuned(bundle: Bundle, earlier: Sequence[LabelledIncident]) -> Bundle:
    from model.training.fitting import fine_tune

    window = bundle.manifest.settings.window
    # The network cannot tell hosts apart, so it must not learn what is only expected on one.
    picks = [
        (labelled.samples[n], labelled.verdict == "threat")
        for turn, labelled in enumerate(earlier)
        if labelled.verdict != "expected"
        for n in rows_of(len(labelled.samples), turn)
    ]
    if not picks:
        return bundle
    steps = np.frombuffer(b"".join(sample.padded(window) for sample, _ in picks), np.uint8).reshape(
        -1, window, WIDTH + 1
    )
    threat = np.array([threat for _, threat in picks])
    kinds = np.array([meaning(sample.decision.alert.rule)[0] for sample, _ in picks])
    return fine_tune(
        bundle,
        Examples(
            steps[:, :, :WIDTH],
            threat,
            kinds,
            np.where(threat, "site", ""),
            np.ones(len(picks)),
            np.full(len(picks), "site"),
        ),
    )


def train_candidate(current: Bundle, earlier: Sequence[LabelledIncident], fine_tune: bool = False) -> Bundle:
    base, window = _fine_tuned(current, earlier) if fine_tune else current, current.manifest.settings.window
    judged = [
        Judged(each.verdict, each.analyst, list(map(case_of, each.samples)), [s.padded(window) for s in each.samples])
        for each in earlier
    ]
    return fit_site_model(base, judged)


def _attempt(
    config: Config, store: Store, current: Bundle, now: float, fine_tune: bool
) -> tuple[Result, Bundle | None]:
    """Stores nothing. There is no candidate if there is nothing to learn."""
    taught = labelled_incidents(store)
    if (needed := LEAST_LABELLED - len(taught)) > 0:
        why = (
            f"Retraining needs verdicts on {LEAST_LABELLED} incidents, and has {len(taught)}: {needed} more are needed."
        )
        return Result(False, why), None
    split = len(taught) - round(len(taught) * _LATER_SHARE)
    candidate = registry.signed(train_candidate(current, taught[:split], fine_tune), config)
    if candidate.name == current.name:
        return Result(False, "The verdicts give the model that is already in force."), None
    result = judge(config, store, current, candidate, taught[:split], taught[split:], now)
    return replace(result, candidate=candidate.name), candidate


def _record(config: Config, store: Store, result: Result, candidate: Bundle, who: str, now: float) -> None:
    with store.transaction():
        note = f"{registry.PASSED if result.promoted else registry.FAILED} {result.why}"
        store.models.add(candidate.name, candidate.files, note, now)
        if result.promoted:
            registry.promote(config, store, candidate.name, who, now, result.why)
        else:
            store.audit.record(who, "model not promoted", now, model=candidate.name, why=result.why)


def retrain(config: Config, store: Store, who: str, now: float, fine_tune: bool = False) -> Result:
    if registry.base_has_changed(config, store):
        moved = follow_base_model(config, store, who, now)
        if not fine_tune:
            return moved
    result, candidate = _attempt(config, store, registry.bundle_in_force(config, store), now, fine_tune)
    if candidate:
        _record(config, store, result, candidate, who, now)
    return result


def follow_base_model(config: Config, store: Store, who: str, now: float) -> Result:
    """Retires the promoted models of a former network, and trains their verdicts onto today's.

    If that fails the gate, or fails altogether, the base model alone is in force.
    """
    base = registry.bundle_at(optional_path(config.model), config)
    try:
        result, candidate = _attempt(config, store, base, now, fine_tune=False)
    except Exception as error:  # Whatever broke, the service must start, and not with the former network.
        log.exception("The site model could not be trained on the new network")
        result, candidate = (
            Result(False, f"Retraining failed ({type(error).__name__}). Run `wazuh-triage retrain`."),
            None,
        )
    with store.transaction():
        store.models.add(base.name, base.files, "base model", now)
        registry.retire_promoted(store, who, now)
        if candidate:
            _record(config, store, result, candidate, who, now)
    outcome = "The site model has moved to it." if result.promoted else "It is in force without a site model."
    return replace(result, why=f"The base network has changed. {outcome} {result.why}")
