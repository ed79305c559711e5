"""A neural network with an output for each label."""

import copy
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.base import inner_folds
from tverskyml.estimators.rivals.one_threshold import OneThreshold
from tverskyml.estimators.scaling import Scaler

_HIDDEN = 256
_PENALTIES = (0.003, 0.03, 0.3)
_MOST_EPOCHS, _PATIENCE = 200, 4
_LEAST_GAIN = 1e-3


class NeuralThreshold(OneThreshold):
    """The mean of five networks with one hidden layer, each stopped early on an inner fold.

    The first fold chooses the penalty, and all five the threshold.
    """

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        rng = check_random_state(self.random_state)
        self._scale, self._n_labels = Scaler(X), Y.shape[1]
        X, folds = self._scale(X), inner_folds(len(Y), rng)
        # With one column, scikit-learn would see two classes where we have one label.
        targets = np.repeat(Y, 2, axis=1) if Y.shape[1] == 1 else Y
        trials = (_train(X, targets, folds[0], penalty, rng) for penalty in _PENALTIES)
        first, _ = min(trials, key=lambda trial: trial[1])
        self._networks = [first] + [_train(X, targets, f, first.alpha, rng)[0] for f in folds[1:]]
        held_out = np.empty(targets.shape)
        for network, (_, test) in zip(self._networks, folds, strict=True):
            held_out[test] = network.predict_proba(X[test])
        return held_out[:, : self._n_labels], Y

    def _marginals(self, X: Matrix) -> FloatArray:
        X = self._scale(X)
        return np.mean([net.predict_proba(X) for net in self._networks], 0)[:, : self._n_labels]


def _train(
    X: Matrix, Y: BoolArray, fold: tuple[IntArray, IntArray], penalty: float, rng: Any
) -> tuple[MLPClassifier, float]:
    """The network at its best epoch, and its held-out log loss.

    scikit-learn's own early stopping watches subset accuracy, which stays at 0 with many labels.
    """
    (X, X_test), (Y, Y_test) = (X[rows] for rows in fold), (Y[rows] for rows in fold)
    network = MLPClassifier(_HIDDEN, alpha=penalty, batch_size=1, learning_rate_init=0.003)
    # One row sets the weights up, so that the outputs can start from the labels' frequencies.
    network.set_params(random_state=rng).partial_fit(X[:1], Y[:1], classes=np.arange(Y.shape[1]))
    network.intercepts_[-1][:] = logit((Y.sum(axis=0) + 0.5) / (len(Y) + 1))
    network.set_params(batch_size=min(len(Y), int(np.clip(len(Y) // 20, 32, 256))))
    least, waited = np.inf, 0
    for _ in range(_MOST_EPOCHS):
        p = network.partial_fit(X, Y).predict_proba(X_test)
        loss = -np.log(np.where(Y_test, p, 1 - p).clip(1e-7)).mean(dtype=float)
        waited = 0 if loss < least * (1 - _LEAST_GAIN) else waited + 1
        if loss < least:
            least, best = loss, copy.deepcopy((network.coefs_, network.intercepts_))
        if waited == _PATIENCE:
            break
    network.coefs_, network.intercepts_ = best
    return network, least
