"""O-RF of Fu et al. (2024): a forest for unbalanced classes. model/README.md gives each departure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class WeightedForest(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`class_shares` has each class's share of the first sampling weight, by label; by default they are equal.

    `small_class_boost` is the paper's alpha for the smallest class. It falls to 1 for the largest.
    `min_error` bounds a tree's say, which eq. 11 makes infinite for a flawless one. The default is high
    because full-grown trees are nearly flawless on their own data, and strong reweighting then chases a few outliers.
    `max_samples` is the number of draws for each tree. By default it is small where a class is rare, so that the trees
    generalise from its few rows instead of fencing each one in.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        class_shares: dict[Any, float] | None = None,
        small_class_boost: float = 1.05,
        min_error: float = 0.4,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: Any = "sqrt",
        max_samples: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.class_shares = class_shares
        self.small_class_boost = small_class_boost
        self.min_error = min_error
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "WeightedForest":
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        rng = check_random_state(self.random_state)
        self.classes_, labels, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if self.class_shares and not all(self.class_shares.get(name, 0) > 0 for name in self.classes_):
            raise ValueError(f"class_shares needs a positive share for each of {self.classes_.tolist()}")
        shares = np.array([(self.class_shares or {}).get(name, 1) for name in self.classes_], float)
        weights = (shares / shares.sum() / sizes)[labels]  # eq. 10
        smallness = np.log(sizes.max() / sizes)
        alpha = (self.small_class_boost ** (smallness / (smallness.max() or 1)))[labels]

        draws = min(self.max_samples or max(20 * sizes.min(), 1000), len(y))
        self.estimators_, says = [], []
        for _ in range(self.n_estimators):
            drawn = rng.multinomial(draws, weights)
            tree = DecisionTreeClassifier(
                max_depth=self.max_depth,
                min_samples_leaf=self.min_samples_leaf,
                max_features=self.max_features,
                random_state=rng.randint(2**31 - 1),
            ).fit(X[drawn > 0], labels[drawn > 0], drawn[drawn > 0])
            wrong = tree.predict(X, check_input=False) != labels
            error = np.clip(weights[wrong].sum(), self.min_error, 0.499)
            say = np.log((1 - error) / error) / 2  # eq. 11
            weights = weights * alpha * np.exp(np.where(wrong, say, -say))  # eq. 12
            weights /= weights.sum()  # eq. 13
            self.estimators_.append(tree)
            says.append(say)
        self.estimator_weights_ = np.array(says) / sum(says)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the weighted vote."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree, say in zip(self.estimators_, self.estimator_weights_, strict=True):
            votes[np.arange(len(X)), tree.predict(X, check_input=False)] += say
        return votes

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(1)
        names: NDArray[Any] = self.classes_[winners]
        return names
