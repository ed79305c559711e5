"""Exact decoding in place of a rival's threshold."""

from copy import copy
from typing import Any

from sklearn.base import clone

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.base import LossAwareClassifier
from tverskyml.estimators.decoder import TverskyDecoder
from tverskyml.estimators.rivals.one_threshold import OneThreshold
from tverskyml.estimators.sharing import shared


class DecodedRival(LossAwareClassifier):
    """``TverskyDecoder`` on the held-out marginals that would have tuned ``rival``'s threshold.

    ``TverskyDecoder(rival)`` would fit the rival five more times to get such marginals.
    """

    def __init__(
        self, rival: OneThreshold, *, gamma: float = 1, delta: float = 1, random_state: Any = None
    ) -> None:
        self.rival = rival
        self.gamma = gamma
        self.delta = delta
        self.random_state = random_state

    def predict_proba(self, X: Matrix) -> FloatArray:
        """The probability of each label, of shape (n_rows, n_labels)."""
        X = self._check(X)
        return self._decoder.predict_proba(self._rival._marginals(X))

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        # A study sets the rival's loss too, and so fits again in each scenario. It has no effect.
        rival = clone(self.rival).set_params(gamma=1, delta=1)
        self._rival, self._decoder = shared(_fit_both, rival, X, Y, self.random_state)

    def _predict(self, X: Matrix) -> IntArray:
        decoder = copy(self._decoder).set_params(gamma=self.gamma, delta=self.delta)
        return decoder.predict(self._rival._marginals(X))


def _fit_both(
    rival: OneThreshold, X: Matrix, Y: BoolArray, random_state: Any
) -> tuple[OneThreshold, TverskyDecoder]:
    return rival, TverskyDecoder(random_state=random_state).fit(*rival._fit_marginals(X, Y))
