"""Exact decoding in place of a rival's threshold."""

from typing import Any

from sklearn.base import clone

from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.base import LossAwareClassifier
from tverskyml.estimators.decoder import TverskyDecoder
from tverskyml.estimators.rivals.one_threshold import OneThreshold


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
        self._rival = clone(self.rival)
        held_out, truth = self._rival._fit_marginals(X, Y)
        self._decoder = TverskyDecoder(random_state=self.random_state).fit(held_out, truth)

    def _predict(self, X: Matrix) -> IntArray:
        self._decoder.set_params(gamma=self.gamma, delta=self.delta)
        return self._decoder.predict(self._rival._marginals(X))
