"""A plain average of three unlike models."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml._util.sharing import shared
from tverskyml.methods.rivals.kernel import KernelThreshold
from tverskyml.methods.rivals.linear import LogisticThreshold
from tverskyml.methods.rivals.nonlinear import ForestThreshold, random_forest
from tverskyml.methods.rivals.one_threshold import OneThreshold


class AverageThreshold(OneThreshold):
    """The mean probabilities of extra trees, an RBF kernel model and logistic regression."""

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        kinds = _ExtraTreesThreshold, KernelThreshold, LogisticThreshold
        fits = [shared(_fitted, kind(random_state=self.random_state), X, Y) for kind in kinds]
        self._members, held_out = map(list, zip(*fits, strict=True))
        self._tuned = {k: value for member in self._members for k, value in member._tuned.items()}
        return np.mean(held_out, axis=0), Y

    def _marginals(self, X: Matrix) -> FloatArray:
        return np.mean([member._marginals(X) for member in self._members], axis=0)


def _fitted(member: OneThreshold, X: Matrix, Y: BoolArray) -> tuple[OneThreshold, Matrix]:
    return member, member._fit_marginals(X, Y)[0]


class _ExtraTreesThreshold(ForestThreshold):
    def _unfitted(self) -> ExtraTreesRegressor:
        return ExtraTreesRegressor(**random_forest(self.random_state).get_params())
