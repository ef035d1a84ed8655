"""The pipeline with one part added, taken away or replaced, to show what that part is worth."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import structs

from benchmarks.folds import OURS, Folds, community_detections
from model.bundle import TEXT_MODEL, assemble, pack_text_model
from model.scorer import Scorer
from model.text import TextModel
from rules.enrichment import Knowledge
from rules.sigma.detections import Detections
from rules.sigma.shipped import shipped_detections
from triage.config import Config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.site import Site
from triage.records import Decision
from triage.store import scratch_store


class Variant(NamedTuple):
    # Empty for none.
    network: str = OURS
    text_model: bool = True
    own_rules: bool = True
    community_rules: bool = False


DEFAULT, WITH_SIGMAHQ = "Default", "With SigmaHQ's rules"
VARIANTS = {
    DEFAULT: Variant(),
    WITH_SIGMAHQ: Variant(community_rules=True),
    "Without our Sigma rules": Variant(own_rules=False),
    "Without the text model": Variant(text_model=False),
    "Without the network": Variant(network=""),
    "Logistic regression as the network": Variant(network="Logistic regression"),
    "Plain LSTM as the network": Variant(network="LSTM"),
}


class _NoNetwork(Scorer):
    def scores(self, windows: Sequence[bytes]) -> list[float]:
        return [0.0] * len(windows)


class _SiteWith(Site):
    def __init__(self, detections: Detections) -> None:
        super().__init__(Config())
        self._detections = detections

    @property
    def knowledge(self) -> Knowledge:
        return structs.replace(super().knowledge, detections=self._detections)


@cache
def _scorer(folds: Folds, variant: Variant, left_out: str | None) -> Scorer:
    bundle = folds.model(left_out, variant.network or OURS)
    if not variant.text_model:
        text = folds.text_model(None)
        silent = TextModel(text.weights, np.zeros_like(text.lines))
        bundle = assemble(bundle.manifest, bundle.files | {TEXT_MODEL: pack_text_model(silent)})
    return (Scorer if variant.network else _NoNetwork)(bundle, "cpu")


@cache
def _detections(folds: Folds, variant: Variant) -> Detections:
    if variant.community_rules:
        return community_detections(folds)
    # The signs are written as Sigma rules too. They stay, since they are the network's inputs.
    return Detections([rule for rule in shipped_detections().rules if variant.own_rules or rule.match.sign])


def decisions(folds: Folds, variant: Variant, left_out: str | None, lines: Iterable[bytes]) -> Iterator[Decision]:
    """From a blank history, with the model of the fold that leaves out this AIT network."""
    site, scorer = _SiteWith(_detections(folds, variant)), _scorer(folds, variant, left_out)
    with scratch_store() as store:
        pipeline = Pipeline(Config(), store, site, scorer, keeps_raw=False)
        for batch in batches(lines):
            yield from pipeline.process(batch).decisions
