"""Column operations that work alike on dense arrays and CSC matrices."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from tverskyml._typing import FloatArray, Matrix


def dense_column(matrix: Matrix, column: int) -> FloatArray:
    """One column, without the cost of SciPy's indexing."""
    if not sparse.issparse(matrix):
        return matrix[:, column]
    stored = slice(matrix.indptr[column], matrix.indptr[column + 1])
    values = np.zeros(matrix.shape[0], matrix.dtype)
    values[matrix.indices[stored]] = matrix.data[stored]
    return values


def stored_values(matrix: Matrix, column: int) -> FloatArray:
    """A column's values, of which zeros may be left out."""
    if not sparse.issparse(matrix):
        return matrix[:, column]
    return matrix.data[matrix.indptr[column] : matrix.indptr[column + 1]]


def replace_columns(X: Matrix, blocks: Mapping[int, Matrix]) -> Matrix:
    """Put a block of columns in the place of each given column of a CSC matrix."""
    if not blocks:
        return X
    kept = np.setdiff1d(np.arange(X.shape[1]), list(blocks))
    origins = [kept, *(np.full(block.shape[1], column) for column, block in blocks.items())]
    joined = sparse.hstack([X[:, kept], *map(sparse.csc_matrix, blocks.values())], format="csc")
    return joined[:, np.argsort(np.concatenate(origins), kind="stable")]
