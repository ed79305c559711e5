"""Checks on the arrays that users pass in."""

from typing import Any

import numpy as np
from scipy import sparse

from tverskyml._errors import UserError
from tverskyml._typing import BoolArray, FloatArray, Matrix

# How every estimator asks scikit-learn to check its features.
FEATURES: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": float,
    "ensure_all_finite": "allow-nan",
}

# Probabilities from float32 arithmetic can stray this far outside [0, 1].
_ROUNDING = 1e-6


def canonical(X: Matrix) -> Matrix:
    """X, or a tidy copy of a sparse matrix that SciPy would sooner or later sort in place."""
    if sparse.issparse(X) and not getattr(X, "has_canonical_format", True):
        X = X.copy()
        X.sum_duplicates()
    return X


def as_indicator(labels: Matrix, name: str, *, if_unknown: str = "") -> Matrix:
    """``labels`` as a boolean matrix of rows × labels. Sparse input stays sparse.

    ``if_unknown`` is the advice that the error gives where a cell is NaN.
    """
    if sparse.issparse(labels):
        labels = sparse.csr_array(labels, copy=True)
        labels.sum_duplicates()
        values = labels.data
    else:
        labels = values = _as_numbers(labels, name, "a 0/1 matrix (see MultiLabelBinarizer)")
    if labels.ndim != 2 or 0 in labels.shape:
        raise UserError(
            f"{name} must be a 0/1 matrix with a row per example and a column per label, "
            f"but its shape is {labels.shape}. MultiLabelBinarizer or LabelBinarizer makes one."
        )
    if values.dtype != bool and values.size:
        whole = values.dtype.kind in "iu"
        if not (whole and values.min() >= 0 and values.max() <= 1):
            stray = values[(values != 0) & (values != 1)]
            if stray.size:
                advice = if_unknown if np.isnan(stray[0]) else ""
                raise UserError(f"{name} must hold only 0 and 1, but it holds {stray[0]}.{advice}")
    return labels.astype(bool, copy=False)


def as_dense_indicator(labels: Matrix, name: str, *, if_unknown: str = "") -> BoolArray:
    """``labels`` as a dense boolean matrix of rows × labels."""
    return np.ascontiguousarray(dense(as_indicator(labels, name, if_unknown=if_unknown)))


def as_probabilities(values: Matrix, name: str, axes: tuple[str, ...]) -> FloatArray:
    """``values`` as a float array in [0, 1] that has the named axes."""
    array = _as_numbers(dense(values), name, "an array of probabilities").astype(float, copy=False)
    if array.ndim != len(axes) or 0 in array.shape[1:]:
        raise UserError(f"{name} must be {' × '.join(axes)}, but its shape is {array.shape}.")
    stray = array[~((array >= -_ROUNDING) & (array <= 1 + _ROUNDING))]
    if stray.size:
        raise UserError(f"{name} must hold probabilities from 0 to 1, but it holds {stray[0]}.")
    return np.ascontiguousarray(array.clip(0, 1))


def dense(matrix: Matrix) -> Matrix:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _as_numbers(values: Matrix, name: str, expected: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype == object and hasattr(values, "isna"):  # pandas' NA is no float
            array = np.where(values.isna(), np.nan, array)
        if array.dtype.kind == "c":
            raise TypeError("it holds complex numbers.")
        return array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must be {expected}: {error}") from None
