"""The checks that all metrics share."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tverskyml._util.arrays import FloatArray, Matrix, as_indicator
from tverskyml._util.errors import UserError


def split_unknown(y_true: Matrix, name: str = "y_true") -> tuple[Matrix, Matrix | None]:
    """The truth with its unknown cells false, and a mask of those cells if there are any."""
    if sparse.issparse(y_true):
        if not np.isnan(sparse.coo_array(y_true).data).any():
            return as_indicator(y_true, name), None
        truth = sparse.csr_array(y_true, copy=True)
        unknown = sparse.csr_array((np.isnan(truth.data), truth.indices, truth.indptr), truth.shape)
        unknown = unknown.copy()
        truth.data[unknown.data] = 0
        return as_indicator(truth, name), unknown
    unknown = np.asarray(pd.isna(y_true if hasattr(y_true, "shape") else np.array(y_true, object)))
    if not unknown.any():
        return as_indicator(y_true, name), None
    if unknown.all():
        raise UserError(f"{name} holds only unknown labels (NaN). At least one must be 0 or 1.")
    return as_indicator(np.where(unknown, 0, y_true), name), unknown


def check_shapes(y_true: Matrix, other: Matrix, name: str) -> None:
    if y_true.shape != other.shape:
        raise UserError(
            f"y_true has shape {y_true.shape} but {name} has shape {other.shape}. "
            "Both must be rows × labels."
        )


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> FloatArray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_rows,):
        raise UserError(
            f"sample_weight must hold one weight for each of the {n_rows} rows, but its shape is "
            f"{weights.shape}."
        )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise UserError("sample_weight must be finite, at least 0 and not all zero.")
    return weights
