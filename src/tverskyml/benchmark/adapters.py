"""Fits features to what an estimator accepts, and its output to what the metrics expect."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.impute import SimpleImputer

from tverskyml._util.arrays import Matrix, canonical, dense
from tverskyml._util.errors import UserError
from tverskyml.benchmark.conventions import accepts


def features_for(estimator: Any, train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """Copies, so that a method that writes to its input cannot affect the next."""
    if not accepts(estimator, "allow_nan") and (_has_nan(train) or _has_nan(test)):
        imputer = SimpleImputer(keep_empty_features=True).fit(train)
        train, test = imputer.transform(train), imputer.transform(test)
    if sparse.issparse(train) and not accepts(estimator, "sparse"):
        return dense(train), dense(test)
    return train.copy(), test.copy()


def label_matrix(output: Any, shape: tuple[int, ...], method: str) -> Matrix:
    labels = _with_shape(output, shape, f"method {method!r} predicted")
    values = _values(labels)
    valid = (values == 0) | (values == 1)
    if not valid.all():
        raise UserError(
            f"method {method!r} must predict 0 or 1, but predicted {values[~valid].tolist()[0]!r}."
        )
    return labels.astype(np.uint8)


def label_scores(estimator: Any, X: Matrix, train_labels: Matrix, method: str) -> Matrix | None:
    """A score for each row and label, if the estimator gives one."""
    rule = getattr(estimator, "predict_proba", None) or getattr(
        estimator, "decision_function", None
    )
    if rule is None:
        return None
    scores = rule(X)
    if isinstance(scores, list):  # for each label, a column for each class seen in training
        scores = np.column_stack([proba[:, -1] for proba in scores]) * (
            train_labels.sum(axis=0) > 0
        )
    shape = X.shape[0], train_labels.shape[1]
    if np.shape(scores) == (shape[0], 2) and shape[1] == 1:  # one label, seen as two classes
        scores = scores[:, 1]
    scores = _with_shape(scores, shape, f"method {method!r} scored").astype(np.float64)
    if _has_nan(scores):
        raise UserError(f"method {method!r} gave NaN as a label's score.")
    return scores


def _with_shape(output: Any, shape: tuple[int, ...], source: str) -> Matrix:
    array = sparse.csr_array(canonical(output)) if sparse.issparse(output) else np.asarray(output)
    if array.ndim == 1 and shape == (array.shape[0], 1):
        array = array[:, np.newaxis]
    if array.shape != shape:
        raise UserError(f"{source} an array of shape {array.shape}, but rows × labels is {shape}.")
    return array


def _values(matrix: Matrix) -> Matrix:
    return matrix.data if sparse.issparse(matrix) else matrix


def _has_nan(X: Matrix) -> bool:
    return bool(np.isnan(_values(X)).any())
