"""Label powerset: every label set seen in training is one class."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml._util.errors import UserError
from tverskyml.decoding.exact import distinct_sets
from tverskyml.estimators.base import MultiLabelClassifier, row_blocks
from tverskyml.estimators.estimates import (
    base_model,
    features_for,
    fit_classifier,
    has_probabilities,
)
from tverskyml.estimators.posterior.protocol import FixedSets, Rows
from tverskyml.estimators.sharing import shared


class Powerset(FixedSets):
    """The posterior of one multi-class model."""

    def __init__(self, estimator: Any, X: Matrix, Y: BoolArray, **weights: FloatArray) -> None:
        self.sets, set_of_row = distinct_sets(Y)
        with warnings.catch_warnings():
            # Label sets are often nearly as many as rows; that is no sign of a regression target.
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.model = fit_classifier(estimator, X, set_of_row, **weights)

    def weights(self, X: Matrix) -> sparse.csr_array:
        return sparse.csr_array(self.model.predict_proba(features_for(self.model, X)), dtype=float)

    def most_probable(self, X: Matrix) -> BoolArray:
        return self.sets[self.model.predict(features_for(self.model, X))]


class LabelPowersetClassifier(MultiLabelClassifier):
    """One multi-class model over the label sets seen in training.

    Parameters
    ----------
    estimator : classifier, default ``WekaNaiveBayes()``
    loss : {"zero_one", "hamming"}
        Predict the most probable set, or each label whose marginal is above ½. A base model
        without probabilities puts all its mass on the set that it predicts.
    """

    def __init__(self, estimator: Any = None, loss: str = "zero_one") -> None:
        self.estimator = estimator
        self.loss = loss

    @available_if(has_probabilities)
    def predict_proba(self, X: Matrix) -> FloatArray:
        """The probability of each label, of shape (n_rows, n_labels)."""
        return self._marginals(self._check(X))

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._check_loss()
        self._powerset = shared(Powerset, base_model(self.estimator, probabilistic=False), X, Y)

    def _predict(self, X: Matrix) -> BoolArray:
        self._check_loss()
        if self.loss == "hamming" and has_probabilities(self):
            return self._marginals(X) > 0.5
        blocks = row_blocks(X, len(self._powerset.sets))
        return np.vstack([self._powerset.most_probable(rows) for rows in blocks])

    def _check_loss(self) -> None:
        if self.loss not in ("zero_one", "hamming"):
            raise UserError(f"loss must be 'zero_one' or 'hamming', but found {self.loss!r}.")

    def _marginals(self, X: Matrix) -> FloatArray:
        blocks = row_blocks(X, len(self._powerset.sets))
        return np.vstack([self._powerset.marginals(Rows.of(rows)) for rows in blocks])
