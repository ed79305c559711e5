"""The rule that most rivals share: each label's probability against one tuned threshold."""

from abc import abstractmethod
from typing import Any

import numpy as np

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml.estimators.base import LossAwareClassifier

# Each threshold alone, then each with the top label kept. Saved models hold counts in this order.
_RULES = [(step / 100, keep_top) for keep_top in (False, True) for step in range(1, 100)]


class OneThreshold(LossAwareClassifier):
    """Held-out rows choose the threshold, and whether a row always keeps its top label.

    They are judged by the example-based loss. Changing ``gamma`` or ``delta`` needs no refit.
    """

    def __init__(self, *, gamma: float = 1, delta: float = 1, random_state: Any = None) -> None:
        self.gamma = gamma
        self.delta = delta
        self.random_state = random_state

    def predict_proba(self, X: Matrix) -> FloatArray:
        """Return each label's probability, as an array of shape (n_rows, n_labels)."""
        X = self._check(X)
        return self._marginals(X).astype(float)

    @abstractmethod
    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        """Fit, and return the marginals and the labels of rows that were held out."""

    @abstractmethod
    def _marginals(self, X: Matrix) -> FloatArray: ...

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        held_out, truth = self._fit_marginals(X, Y)
        predictions = (_decide(held_out, *rule) for rule in _RULES)
        counts = [((h & truth).sum(axis=1), h.sum(axis=1)) for h in predictions]
        tp, predicted = np.stack(counts, axis=1, dtype=np.int32)
        self._counts = tp, predicted - tp, truth.sum(axis=1, dtype=np.int32) - tp

    def _predict(self, X: Matrix) -> BoolArray:
        losses = self._loss()(*self._counts).mean(axis=1)
        return _decide(self._marginals(X), *_RULES[losses.argmin()])


def _decide(marginals: FloatArray, threshold: float, keep_top: bool) -> BoolArray:
    predicted = marginals > threshold
    predicted[np.arange(len(marginals)), marginals.argmax(axis=1)] |= keep_top
    return predicted
