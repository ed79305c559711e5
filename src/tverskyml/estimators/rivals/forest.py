"""Two rules on one random forest."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix
from tverskyml.estimators.base import MultiLabelClassifier
from tverskyml.estimators.leaves import Leaves
from tverskyml.estimators.rivals.one_threshold import OneThreshold
from tverskyml.estimators.sharing import shared

_LARGEST = 1e30  # trees work in single precision


class ForestThreshold(OneThreshold):
    """A multi-output random forest, with its threshold tuned out of bag."""

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        self._forest = shared(Leaves, random_forest(self.random_state), _for_trees(X), Y).forest
        return self._forest.oob_prediction_.reshape(Y.shape), Y

    def _marginals(self, X: Matrix) -> FloatArray:
        return shared(self._forest.predict, _for_trees(X)).reshape(X.shape[0], -1)


class ForestPowerset(MultiLabelClassifier):
    """The label set with the most weight in the leaves of the same forest."""

    def __init__(self, *, random_state: Any = None) -> None:
        self.random_state = random_state

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._leaves = shared(Leaves, random_forest(self.random_state), _for_trees(X), Y)

    def _predict(self, X: Matrix) -> BoolArray:
        return self._leaves.sets[self._leaves.weights(_for_trees(X)).argmax(axis=1).ravel()]


def random_forest(random_state: Any = None) -> RandomForestRegressor:
    # On 0/1 labels squared error is Gini impurity, so these are RandomForestClassifier's trees,
    # in half the memory.
    return RandomForestRegressor(
        200, max_features="sqrt", oob_score=True, random_state=random_state
    )


def _for_trees(X: Matrix) -> Matrix:
    """scikit-learn's trees take NaN only in dense data."""
    if sparse.issparse(X) and not np.isnan(X.data).any():
        return sparse.csr_matrix((X.data.clip(-_LARGEST, _LARGEST), X.indices, X.indptr), X.shape)
    return (X.toarray() if sparse.issparse(X) else X).clip(-_LARGEST, _LARGEST)
