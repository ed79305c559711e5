"""Rivals made of logistic regressions."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.utils import check_random_state

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml._util.sharing import shared
from tverskyml.classifier.base import inner_folds
from tverskyml.classifier.base_models.logistic import TunedLogistic, fit_weights
from tverskyml.classifier.base_models.scaling import Scaler
from tverskyml.decoding import decode_independent
from tverskyml.methods.paper.estimates import Marginals
from tverskyml.methods.paper.pillai import out_of_fold_scores
from tverskyml.methods.rivals.one_threshold import OneThreshold
from tverskyml.metrics import tversky_loss


class LogisticThreshold(OneThreshold):
    """Logistic regression, with its threshold tuned on five inner folds."""

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        self._model = shared(Marginals, TunedLogistic(random_state=self.random_state), X, Y)
        self._tuned = {"C": self._model.models.C_}
        same_penalty = TunedLogistic(**self._tuned)
        return expit(shared(out_of_fold_scores, same_penalty, X, Y, self.random_state)), Y

    def _marginals(self, X: Matrix) -> FloatArray:
        return self._model.probabilities(X)


class DecodedLogistic(LogisticThreshold):
    """The same probabilities, decoded as if the labels were independent.

    Each row keeps at least one label if that lowers the loss on the inner folds.
    """

    @property
    def best_params_(self) -> dict[str, Any]:
        return {**self._tuned, "min_labels": int(np.argmin(self._held_out_losses()))}

    def estimate(self) -> float:
        return min(self._held_out_losses())

    def _held_out_losses(self) -> list[float]:
        (marginals, truth), weights = self._held_out, vars(self._loss())
        trials = (shared(decode_independent, marginals, **weights, min_labels=k) for k in (0, 1))
        return [tversky_loss(truth, labels, **weights) for labels in trials]

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._held_out = self._fit_marginals(X, Y)

    def _predict(self, X: Matrix) -> Matrix:
        least = self.best_params_["min_labels"]
        return decode_independent(self._marginals(X), **vars(self._loss()), min_labels=least)


class _Ensemble(OneThreshold):
    """The mean probabilities of ten members, each of which takes the labels in a random order.

    Each leaves out a fifth of the rows, on which the threshold is tuned. All have the penalty that
    suits independent logistic regressions.
    """

    _member: type["Chain | Powersets"]

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        C = shared(Marginals, TunedLogistic(random_state=self.random_state), X, Y).models.C_
        rng, self._tuned = check_random_state(self.random_state), {"C": C}
        self._scale, self._members, held_out = Scaler(X), [], np.zeros(Y.shape)
        X = self._scale(X)
        for train, test in inner_folds(len(Y), rng) + inner_folds(len(Y), rng):
            self._members.append(self._member(X[train], Y[train], rng.permutation(Y.shape[1]), C))
            held_out[test] += self._members[-1].probabilities(X[test]) / 2
        return held_out, Y

    def _marginals(self, X: Matrix) -> FloatArray:
        X = self._scale(X)
        return np.mean([member.probabilities(X) for member in self._members], axis=0)


class Chain:
    """Each label from the features and the labels before it in ``order``."""

    def __init__(self, X: Matrix, Y: BoolArray, order: IntArray, C: float) -> None:
        # Links train on the true labels, so all can be fitted at once, with later ones masked.
        place, labels = order.argsort(), Y.astype(np.float32)
        free = np.vstack([np.ones((X.shape[1], len(order)), bool), place[:, None] < place])
        if sparse.issparse(X):
            inputs = sparse.hstack([X, sparse.csr_array(labels)], format="csr")
        else:
            inputs = np.hstack([X, labels])
        weights = fit_weights(inputs, Y, C, free=free).astype(np.float32)
        self.order = order
        self.of_features, self.of_labels, self.intercepts = np.split(weights, [X.shape[1], -1])

    def probabilities(self, X: Matrix) -> FloatArray:
        """Each link's, given the decisions of the links before it."""
        logits = X @ self.of_features + self.intercepts
        for label in self.order:
            logits[logits[:, label] > 0] += self.of_labels[label]
        return expit(logits)


class Powersets:
    """A multinomial model of the label sets in each successive three labels of ``order``."""

    def __init__(self, X: Matrix, Y: BoolArray, order: IntArray, C: float) -> None:
        self.order, self.groups = order, []
        for start in range(0, len(order), 3):
            sets, classes = np.unique(Y[:, order[start : start + 3]], axis=0, return_inverse=True)
            targets = classes.reshape(-1, 1) == np.arange(len(sets))
            weights = fit_weights(X, targets, C, multinomial=True).astype(np.float32)
            self.groups.append((sets, weights))

    def probabilities(self, X: Matrix) -> FloatArray:
        parts = [softmax(X @ w[:-1] + w[-1], axis=1) @ sets for sets, w in self.groups]
        return np.hstack(parts)[:, self.order.argsort()].clip(max=1)


class ChainEnsemble(_Ensemble):
    """An ensemble of ten classifier chains."""

    _member = Chain


class RakelEnsemble(_Ensemble):
    """RAkEL with overlapping groups of three labels, ten of which vote on each label."""

    _member = Powersets
