"""O-BA of Fu et al. (2024): a bat search over subsets of features. model/README.md gives each departure."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Mask = NDArray[np.bool_]
_INERTIA, _SELF_LEARNING = (0.9, 0.4), (0.4, 0.9)
_FADING, _QUICKENING = 0.95, 0.1
# Beyond this the sigmoid is so flat that a feature could never be tried the other way.
_REACH = 4.0


class BatSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Fitness is the macro-F1 of `estimator` (a decision tree by default) on held-out rows, less a cost per feature.

    After `fit`, `support_` has the best subset and `convergence_` its fitness after each round.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_bats: int = 16,
        n_iterations: int = 20,
        n_subgroups: int = 4,
        feature_cost: float = 0.001,
        max_features: int | None = None,
        max_rows_per_class: int = 2000,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_bats = n_bats
        self.n_iterations = n_iterations
        self.n_subgroups = n_subgroups
        self.feature_cost = feature_cost
        self.max_features = max_features
        self.max_rows_per_class = max_rows_per_class
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def fit(self, X: Any, y: Any, groups: Any = None) -> "BatSelector":
        """Rows that share a value in `groups` are held out together."""
        X, y = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(y)
        rng = check_random_state(self.random_state)
        fitness = self._fitness(X, y, np.arange(len(y)) if groups is None else np.asarray(groups), rng)
        count, shape = self.n_bats, (self.n_bats, X.shape[1])
        position, velocity = rng.uniform(-2, 2, shape), np.zeros(shape)
        loudness, first_pulse = rng.uniform(0.7, 1, count), rng.uniform(0.5, 1, count)
        pulse = np.zeros(count)
        subsets = [self._subset(bat, rng) for bat in position]
        own_best, own_fitness = position.copy(), np.array([fitness(subset.tobytes()) for subset in subsets])
        self.support_: Mask = subsets[own_fitness.argmax()]
        self.convergence_ = [float(own_fitness.max())]

        for z in range(1, self.n_iterations + 1):
            progress = z / self.n_iterations
            inertia = _INERTIA[0] - (_INERTIA[0] - _INERTIA[1]) * progress  # eq. 8
            learning = _SELF_LEARNING[0] + np.ptp(_SELF_LEARNING) * (1 - np.arccos(1 - 2 * progress) / np.pi)  # eq. 9
            leaders = self._leaders(position, own_fitness, rng)
            # A bat follows the best of its subgroup, and that one the best of all.
            guides = own_best[np.where(leaders == np.arange(count), own_fitness.argmax(), leaders)]
            frequency = rng.uniform(0, 1, (count, 1))  # eq. 1
            velocity = (
                inertia * velocity + (guides - position) * frequency + (own_best - position) * learning
            )  # eq. 2 and 7
            walk = guides + rng.uniform(-1, 1, shape) * loudness.mean()  # eq. 4
            position = np.where(rng.rand(count, 1) < pulse[:, None], walk, position + velocity).clip(
                -_REACH, _REACH
            )  # eq. 3

            best = self.convergence_[-1]
            for bat in range(count):
                subset = self._subset(position[bat], rng)
                found = fitness(subset.tobytes())
                if found > best:
                    best, self.support_ = found, subset
                if found > own_fitness[bat] and rng.rand() < loudness[bat]:
                    # The sigmoid draws at random, so it is the subset that worked that must be remembered.
                    own_best[bat], own_fitness[bat] = np.where(subset, 1, -1) * np.maximum(abs(position[bat]), 2), found
                    loudness[bat] *= _FADING  # eq. 5
                    pulse[bat] = first_pulse[bat] * (1 - np.exp(-_QUICKENING * z))  # eq. 6
            self.convergence_.append(best)
        return self

    def _subset(self, position: NDArray[np.float64], rng: np.random.RandomState) -> Mask:
        """A feature is in with the chance sigmoid(position). There is at least one, and at most `max_features`."""
        margin = 1 / (1 + np.exp(-position)) - rng.rand(len(position))
        size = np.clip((margin > 0).sum(), 1, self.max_features or len(position))
        return np.isin(np.arange(len(position)), np.argsort(-margin)[:size])

    def _leaders(
        self, position: NDArray[np.float64], fitness: NDArray[np.float64], rng: np.random.RandomState
    ) -> NDArray[np.intp]:
        """For each bat, the fittest one of its k-means subgroup."""
        with warnings.catch_warnings():
            # Bats that have converged make fewer subgroups, as they should.
            warnings.simplefilter("ignore", ConvergenceWarning)
            labels = KMeans(min(self.n_subgroups, len(position)), n_init=1, random_state=rng).fit_predict(position)
        return np.array([np.where(labels == label, fitness, -np.inf).argmax() for label in labels])

    def _fitness(
        self, X: NDArray[Any], y: NDArray[Any], groups: NDArray[Any], rng: np.random.RandomState
    ) -> Callable[[bytes], float]:
        training, held = [], []
        for label in np.unique(y):
            rows = rng.permutation(np.flatnonzero(y == label))[: self.max_rows_per_class]
            names = rng.permutation(np.unique(groups[rows]))
            out = np.isin(groups[rows], names[: (len(names) + 1) // 3])
            training.append(rows[~out])
            held.append(rows[out] if out.any() else rows)
        fit, check = np.concatenate(training), np.concatenate(held)
        judge = (
            DecisionTreeClassifier(random_state=rng.randint(2**31 - 1)) if self.estimator is None else self.estimator
        )

        @cache
        def fitness(subset: bytes) -> float:
            mask = np.frombuffer(subset, np.bool_)
            predicted = clone(judge).fit(X[fit][:, mask], y[fit]).predict(X[check][:, mask])
            return float(
                f1_score(y[check], predicted, average="macro", zero_division=0) - self.feature_cost * mask.sum()
            )

        return fitness
