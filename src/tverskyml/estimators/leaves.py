"""A scikit-learn forest as a posterior over label sets."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml.decoding.exact import distinct_sets, one_hot
from tverskyml.estimators.posterior.protocol import FixedSets


class Leaves(FixedSets):
    """Each tree shares its weight among the training rows in the leaf that x falls into.

    The trees are grown on the labels. Growing them on one class per label set would store a
    count of every set in every node: gigabytes for a few thousand sets.
    """

    def __init__(self, forest: Any, X: Matrix, Y: BoolArray, **weights: FloatArray) -> None:
        self.sets, set_of_row = distinct_sets(Y)
        targets = Y.astype(int) if Y.shape[1] > 1 else Y[:, 0].astype(int)
        self.forest = clone(forest).fit(X, targets, **weights)
        n_nodes = [tree.tree_.node_count for tree in self.forest.estimators_]
        self.first_node = np.cumsum([0, *n_nodes])
        counts = self._leaves(X).T @ one_hot(
            set_of_row, len(self.sets), weights.get("sample_weight")
        )
        self.sets_of_leaf = normalize(counts, "l1") / len(n_nodes)

    def weights(self, X: Matrix) -> sparse.csr_array:
        return self._leaves(X) @ self.sets_of_leaf

    def _leaves(self, X: Matrix) -> sparse.csr_array:
        nodes = self.forest.apply(X) + self.first_node[:-1]
        starts = np.arange(0, nodes.size + 1, nodes.shape[1])
        return sparse.csr_array(
            (np.ones(nodes.size), nodes.ravel(), starts), (len(nodes), self.first_node[-1])
        )
