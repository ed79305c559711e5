"""What practitioners use in place of a Tversky classifier, for the study to compare with."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils import check_random_state

from tverskyml._typing import BoolArray, FloatArray, Matrix
from tverskyml.estimators.base import LossAwareClassifier, MultiLabelClassifier
from tverskyml.estimators.estimates import Marginals, features_for, fit_classifier
from tverskyml.estimators.leaves import Leaves
from tverskyml.estimators.logistic import TunedLogistic
from tverskyml.estimators.sharing import shared
from tverskyml.estimators.threshold import out_of_fold_scores

_THRESHOLDS = np.arange(1, 100) / 100


class _OneThreshold(LossAwareClassifier):
    """Marginals against the one threshold with the least example-based loss on held-out rows."""

    def __init__(self, *, gamma: float = 1, delta: float = 1, random_state: Any = None) -> None:
        self.gamma = gamma
        self.delta = delta
        self.random_state = random_state

    @abstractmethod
    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> FloatArray:
        """Fit, and return each training row's held-out marginals."""

    @abstractmethod
    def _marginals(self, X: Matrix) -> FloatArray: ...

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        held_out = self._fit_marginals(X, Y)
        tp = np.array([((held_out > t) & Y).sum(axis=1) for t in _THRESHOLDS])
        predicted = np.array([(held_out > t).sum(axis=1) for t in _THRESHOLDS])
        self._counts = tp, predicted - tp, Y.sum(axis=1) - tp

    def _predict(self, X: Matrix) -> BoolArray:
        losses = self._loss()(*self._counts).mean(axis=1)
        return self._marginals(X) > _THRESHOLDS[losses.argmin()]


class LogisticThreshold(_OneThreshold):
    """Logistic regression, with its threshold tuned on five inner folds."""

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> FloatArray:
        self._model = Marginals(TunedLogistic(random_state=self.random_state), X, Y)
        same_penalty = TunedLogistic(C=self._model.models.C_)
        return expit(out_of_fold_scores(same_penalty, X, Y, self.random_state))

    def _marginals(self, X: Matrix) -> FloatArray:
        return self._model.probabilities(X)


class ForestThreshold(_OneThreshold):
    """A multi-output random forest, with its threshold tuned out of bag."""

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> FloatArray:
        self._forest = shared(Leaves, random_forest(self.random_state), X, Y).forest
        return self._forest.oob_prediction_.reshape(Y.shape)

    def _marginals(self, X: Matrix) -> FloatArray:
        return shared(self._forest.predict, X).reshape(X.shape[0], -1)


class ForestPowerset(MultiLabelClassifier):
    """The label set with the most weight in the leaves of the same forest."""

    def __init__(self, *, random_state: Any = None) -> None:
        self.random_state = random_state

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._leaves = shared(Leaves, random_forest(self.random_state), X, Y)

    def _predict(self, X: Matrix) -> BoolArray:
        return self._leaves.sets[self._leaves.weights(X).argmax(axis=1).ravel()]


def random_forest(random_state: Any = None) -> RandomForestRegressor:
    # On 0/1 labels squared error is Gini impurity, so these are RandomForestClassifier's trees,
    # in half the memory.
    return RandomForestRegressor(max_features="sqrt", oob_score=True, random_state=random_state)


class OrConstant(ClassifierMixin, BaseEstimator):
    """``estimator``, or a constant for one class, on which scikit-multilearn's methods crash."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.model_ = fit_classifier(self.estimator, X, np.ravel(y))
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        return self.model_.predict(features_for(self.model_, X))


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
