"""Parts that make scikit-multilearn's methods run."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from tverskyml._util.arrays import Matrix
from tverskyml.estimators.estimates import features_for, fit_classifier


class OrConstant(ClassifierMixin, BaseEstimator):
    """``estimator``, or a constant for one class, on which scikit-multilearn's methods crash.

    With ``binary``, even a constant gives the probabilities of both 0 and 1, as a chain expects.
    """

    binary = False  # for models saved without it

    def __init__(self, estimator: Any, *, binary: bool = False) -> None:
        self.estimator = estimator
        self.binary = binary

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.model_ = fit_classifier(self.estimator, X, np.ravel(y))
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        return self.model_.predict(features_for(self.model_, X))

    def predict_proba(self, X: Matrix) -> np.ndarray:
        proba = self.model_.predict_proba(features_for(self.model_, X))
        return proba @ np.eye(2)[self.model_.classes_.astype(int)] if self.binary else proba


class RandomGroups(BaseEstimator):
    """RAkEL's disjoint groups of labels.

    scikit-multilearn's own take no seed, and crash unless ``size`` divides the number of labels.
    """

    def __init__(self, size: int = 3, random_state: Any = None) -> None:
        self.size = size
        self.random_state = random_state

    def fit_predict(self, X: Matrix, Y: Matrix) -> list[list[int]]:
        labels = check_random_state(self.random_state).permutation(Y.shape[1]).tolist()
        return [labels[start : start + self.size] for start in range(0, len(labels), self.size)]
