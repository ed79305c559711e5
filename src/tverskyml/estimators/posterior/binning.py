"""Features as one byte each, by rank, so that trees treat dense, sparse and missing data alike."""

import numpy as np
from scipy import sparse

from tverskyml._jit import kernel
from tverskyml._typing import FloatArray, IntArray, Matrix

_N_EDGES = 254  # bin 0 is for missing cells
_CELL_BUDGET = 2**25


class Binner:
    """Of very wide sparse data it keeps only the most frequent columns."""

    def __init__(self, X: Matrix) -> None:
        X = sparse.csc_array(X)
        n_rows, n_filled = X.shape[0], np.diff(X.indptr)
        kept = n_filled >= n_rows / 10
        kept[np.argsort(-n_filled, kind="stable")[: max(1024, _CELL_BUDGET // n_rows)]] = True
        kept &= n_filled > 0
        kept[0] = True  # at least one column stays
        self.columns = np.flatnonzero(kept)
        self.edges = np.full((len(self.columns), _N_EDGES), np.inf)
        for column, edges in zip(self.columns, self.edges, strict=True):
            values = X.data[X.indptr[column] : X.indptr[column + 1]]
            values = np.unique(np.r_[values[~np.isnan(values)], [0] * (len(values) < n_rows)])
            between = values[:-1] / 2 + values[1:] / 2
            if len(between) > _N_EDGES:
                between = between[np.linspace(0, len(between) - 1, _N_EDGES).astype(int)]
            edges[: len(between)] = between

    def __call__(self, X: Matrix) -> IntArray:
        """Bins, rows × kept columns."""
        X = sparse.csr_array(X[:, self.columns])
        X.sum_duplicates()
        return _bin(X.indptr, X.indices, X.data, self.edges)


@kernel()
def _bin(starts: IntArray, columns: IntArray, values: FloatArray, edges: FloatArray) -> IntArray:
    bins = np.empty((len(starts) - 1, len(edges)), np.uint8)
    zero_row = np.array([1 + np.searchsorted(column, 0.0) for column in edges]).astype(np.uint8)
    for row in range(len(bins)):
        bins[row] = zero_row
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            bins[row, column] = 0 if np.isnan(value) else 1 + np.searchsorted(edges[column], value)
    return bins
