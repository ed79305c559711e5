"""The baseline: what can be had without looking at the features."""

from typing import Any

import numpy as np

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix, as_csr
from tverskyml._util.sharing import shared
from tverskyml.decoding.exact import MAX_NODES, Distribution, as_distribution
from tverskyml.methods.rivals.trials import TriedInKind
from tverskyml.metrics.loss import TverskyLoss

_Trial = tuple[Distribution, Matrix]  # the label sets of some rows, and the labels of others


class BestConstant(TriedInKind):
    """For every row, the one label set with the least mean loss on the training rows.

    With times, the Jaccard loss on later rows chooses how much more the recent ones weigh.
    """

    @property
    def best_params_(self) -> dict[str, Any]:
        return {"labels": np.flatnonzero(_best_set(self._sets, self._loss())).tolist()}

    def estimate(self) -> float:
        """Return the example-based loss on held-out rows, of the best set for the others."""
        return _loss_in(self._held_out, self._loss()) if self._held_out else np.nan

    def predict_proba(self, X: Matrix) -> FloatArray:
        """Return each label's frequency, as an array of shape (n_rows, n_labels)."""
        n_rows = self._check(X).shape[0]
        return np.tile(self._sets.marginals(), (n_rows, 1))

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        trials = self._trials(len(Y), random_state=0)

        def sets(rows: IntArray, rise: float) -> Distribution:
            weights = trials.weights(rows, rise)
            return as_distribution(Y[rows], [np.ones(len(rows)) if weights is None else weights])

        tried = {
            rise: [(sets(train, rise), as_csr(Y[test])) for train, test in trials.folds]
            for rise in trials.rises
        }
        rise = 1
        if len(tried) > 1:
            rise = min(tried, key=lambda rise: _loss_in(tried[rise], TverskyLoss(1, 1)))
        self._sets, self._held_out = sets(np.arange(len(Y)), rise), tried[rise]

    def _predict(self, X: Matrix) -> IntArray:
        return np.tile(_best_set(self._sets, self._loss()), (X.shape[0], 1))


def _best_set(sets: Distribution, loss: TverskyLoss) -> IntArray:
    return shared(sets.decide, loss, (0, sets.sets.shape[1]), MAX_NODES).labels[0]


def _loss_in(trials: list[_Trial], loss: TverskyLoss) -> float:
    losses = []
    for sets, truth in trials:
        predicted = _best_set(sets, loss).astype(int)
        tp = truth @ predicted
        losses.append(loss(tp, predicted.sum() - tp, truth.sum(axis=1) - tp))
    return float(np.concatenate(losses).mean())
