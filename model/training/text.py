"""Fit the text model, and scale its scores by harmless texts that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from model.text import BUCKETS, ODD_TEXT, SUSPICIOUS_TEXT, Kind, Text, TextModel, buckets, normalised

Floats = NDArray[np.float64]
_INVERSE_PENALTY = 300
# An n-gram that only one text has is a name or an accident.
_FEWEST_TEXTS = 2


class Sample(NamedTuple):
    text: Text
    hostile: bool
    # Each source has a style. A large one must not outweigh the others, or its style passes for the label.
    source: str
    # Texts that are variants of one another must share a fold.
    fold: int


class TextModels(NamedTuple):
    whole: TextModel
    # For each fold, a model that has not seen it.
    without: dict[int, TextModel]


def source_weights(samples: Sequence[Sample]) -> Floats:
    """Half for each label. Within a label, a source counts by the fourth root of its size."""
    sizes = Counter((sample.source, sample.hostile) for sample in samples)
    weights = np.array([sizes[sample.source, sample.hostile] ** -0.75 for sample in samples])
    hostile = np.array([sample.hostile for sample in samples])
    for label in (hostile, ~hostile):
        weights[label] /= 2 * weights[label].sum()
    return weights


def fit_text_models(samples: Sequence[Sample]) -> TextModels:
    """Every kind of text needs both labels in at least two folds."""
    folds = sorted({sample.fold for sample in samples})
    # The last of these leaves out no fold.
    weights = np.zeros((len(folds) + 1, len(Kind), BUCKETS), np.int8)
    lines = np.zeros((len(folds) + 1, len(Kind), 2))
    for kind in Kind:
        own = [sample for sample in samples if sample.text.kind is kind]
        rows, sample_of = _pieces(own)
        hostile, fold_of = np.array([(sample.hostile, sample.fold) for sample in own]).T
        importance = source_weights(own)
        # The pieces of a long text share its weight.
        shared = (importance / np.bincount(sample_of))[sample_of] * min(len(own), 2000)
        held_out = np.full(len(own), -np.inf)
        for number, fold in enumerate([*folds, None]):
            seen = fold_of[sample_of] != fold
            weights[number, kind], unit, bias = _fit(rows[seen], hostile[sample_of][seen], shared[seen])
            lines[number, kind] = unit, bias
            np.maximum.at(held_out, sample_of[~seen], rows[~seen] @ weights[number, kind] * unit + bias)
        slope, intercept = _scale(held_out[hostile == 0], importance[hostile == 0])
        lines[:, kind] = lines[:, kind] * slope + (0, intercept)
    *partial, whole = map(TextModel, weights, lines)
    return TextModels(whole, dict(zip(folds, partial, strict=True)))


def _pieces(samples: Sequence[Sample]) -> tuple[csr_matrix, NDArray[np.intp]]:
    """One row of unit length for each piece of each text, and the number of the row's sample."""
    pieces = [(number, piece) for number, sample in enumerate(samples) for piece in buckets(normalised(sample.text))]
    sizes = np.array([len(piece) for _, piece in pieces])
    columns = np.concatenate([piece for _, piece in pieces])
    rows = csr_matrix((np.repeat(sizes**-0.5, sizes), columns, [0, *sizes.cumsum()]), (len(pieces), BUCKETS))
    return rows, np.array([number for number, _ in pieces])


def _fit(rows: csr_matrix, hostile: NDArray[np.intp], importance: Floats) -> tuple[NDArray[np.int8], float, float]:
    """The weights as bytes, what one step of a byte is worth, and the bias."""
    used = np.flatnonzero(rows.getnnz(0) >= _FEWEST_TEXTS)
    regression = LogisticRegression(C=_INVERSE_PENALTY, solver="liblinear", random_state=0)
    found = regression.fit(rows[:, used], hostile, importance).coef_[0]
    weights, unit = np.zeros(BUCKETS, np.int8), float(abs(found).max() / 127)
    weights[used] = (found / unit).round()
    return weights, unit, float(regression.intercept_[0])


def exceeded_by(share: float, values: Floats, weights: Floats) -> float:
    """The value that this share of the weight lies above."""
    order = values.argsort()
    return float(np.interp(1 - share, weights[order].cumsum() / weights.sum(), values[order]))


def _scale(harmless: Floats, weights: Floats) -> tuple[float, float]:
    """The line that takes logits to scores."""
    odd, suspicious = (exceeded_by(share, harmless, weights) for share in (0.1, 0.01))
    slope = (SUSPICIOUS_TEXT - ODD_TEXT) / (suspicious - odd)
    return slope, ODD_TEXT - slope * odd
