"""Posteriors over the label sets seen in training, and the label powerset method."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize
from sklearn.utils.metaestimators import available_if

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix, row_blocks
from tverskyml._util.errors import UserError
from tverskyml.decoding.exact import distinct_sets, one_hot
from tverskyml.estimators.base import MultiLabelClassifier
from tverskyml.estimators.estimates import (
    base_model,
    features_for,
    fit_classifier,
    has_probabilities,
)
from tverskyml.estimators.posterior.protocol import FixedSets, Rows
from tverskyml.estimators.sharing import shared


class Leaves(FixedSets):
    """A scikit-learn forest, whose trees each share their weight among the rows in the leaf of x.

    The trees are grown on the labels. Growing them on one class per label set would store a
    count of every set in every node: gigabytes for a few thousand sets.
    """

    def __init__(self, forest: Any, X: Matrix, Y: BoolArray, **weights: FloatArray) -> None:
        self.sets, set_of_row = distinct_sets(Y)
        targets = Y.astype(int) if Y.shape[1] > 1 else Y[:, 0].astype(int)
        self.forest = clone(forest).fit(X, targets, **weights)
        n_nodes = [tree.tree_.node_count for tree in self.forest.estimators_]
        self.first_node = np.cumsum([0, *n_nodes])
        members = one_hot(set_of_row, len(self.sets), weights.get("sample_weight"))
        counts = self._leaves(X).T @ members
        self.sets_of_leaf = normalize(counts, "l1") / len(n_nodes)

    def weights(self, X: Matrix) -> sparse.csr_array:
        return self._leaves(X) @ self.sets_of_leaf

    def _leaves(self, X: Matrix) -> sparse.csr_array:
        nodes = self.forest.apply(X) + self.first_node[:-1]
        starts = np.arange(0, nodes.size + 1, nodes.shape[1])
        return sparse.csr_array(
            (np.ones(nodes.size), nodes.ravel(), starts), (len(nodes), self.first_node[-1])
        )


class Powerset(FixedSets):
    """The posterior of one multi-class model, in which each label set is a class."""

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
    """One multi-class model over the label sets seen in training. In a study it is ``powerset``.

    Its ``score`` is the share of rows that it predicts exactly.

    Args:
        estimator: The multi-class classifier. None means ``WekaNaiveBayes()``. One without
            probabilities puts all its mass on the set that it predicts, and leaves no
            ``predict_proba``.
        loss: ``"zero_one"`` predicts the most probable set, and ``"hamming"`` each label whose
            marginal is above ½.
    """

    def __init__(self, estimator: Any = None, loss: str = "zero_one") -> None:
        self.estimator = estimator
        self.loss = loss

    @available_if(has_probabilities)
    def predict_proba(self, X: Matrix) -> FloatArray:
        """Return each label's probability, as an array of shape (n_rows, n_labels)."""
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
