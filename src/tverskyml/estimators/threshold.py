"""Pillai's method: a threshold per label, tuned for the micro-averaged loss."""

from typing import Any

import numpy as np

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml.decoding.averages import best_thresholds, find_cuts
from tverskyml.estimators.base import inner_folds
from tverskyml.estimators.estimates import Marginals
from tverskyml.estimators.plug_in import PlugInClassifier
from tverskyml.estimators.sharing import shared


class ThresholdTverskyClassifier(PlugInClassifier):
    """Thresholds with the least micro-averaged loss on five inner folds: a study's ``pillai``.

    Args:
        estimator: A classifier with ``predict_proba``, which is copied for each label. Its log-odds
            are thresholded. None means ``WekaNaiveBayes()``.
        gamma: The weight of false positives. ``set_params`` changes it with no refit.
        delta: The weight of false negatives, likewise.
        random_state: Shuffles the inner folds.
    """

    def __init__(
        self, estimator: Any = None, *, gamma: float = 1, delta: float = 1, random_state: Any = None
    ) -> None:
        super().__init__(estimator, gamma=gamma, delta=delta)
        self.random_state = random_state

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        super()._fit(X, Y)
        self._cuts = find_cuts(out_of_fold_scores(self._base_model(), X, Y, self.random_state), Y)

    def _predict(self, X: Matrix) -> BoolArray:
        return shared(self._marginals.scores, X) > best_thresholds(self._cuts, self._loss())


def out_of_fold_scores(estimator: Any, X: Matrix, Y: BoolArray, random_state: Any) -> FloatArray:
    """Each row's log-odds from models that did not see it."""
    scores = np.empty(Y.shape)
    for train, held_out in inner_folds(len(Y), random_state):
        scores[held_out] = Marginals(estimator, X[train], Y[train]).scores(X[held_out])
    return scores
