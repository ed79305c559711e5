"""Find repeated rows by hashing them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state

from tverskyml._util.arrays import IntArray, Matrix


def row_keys(X: Matrix) -> IntArray:
    """64 bits for each row, the same for a dense matrix as for a sparse one."""
    if not sparse.issparse(X):
        table = pd.DataFrame(X if np.ndim(X[:1]) < 3 else np.reshape(X, (len(X), -1)))
        if table.select_dtypes(["number", "bool"]).shape != table.shape:
            return pd.util.hash_pandas_object(table.astype(str), index=False).to_numpy()
        X = table.to_numpy(float, na_value=np.nan)
    X = sparse.csr_array(X, dtype=float)
    bits = np.where(np.isnan(X.data), np.nan, X.data).view(np.uint64)
    cells = _scramble(bits + _scramble(X.indices.astype(np.uint64) + 1)) * (X.data != 0)
    return _sum_by_row(cells, X.indptr)


def entry_keys(row: IntArray, sets: sparse.csr_array) -> IntArray:
    """A key for each pair of a row and a label set. Keys sort by row, of which there may be 2¹⁴."""
    labels = _scramble(np.arange(1, sets.shape[1] + 1, dtype=np.uint64))
    of_set = _sum_by_row(labels[sets.indices], sets.indptr)
    return row.astype(np.uint64) << np.uint64(50) | of_set >> np.uint64(14)


def group_rows(keys: IntArray) -> tuple[IntArray, IntArray]:
    """The first row of each key, and each row's group, in the order of appearance."""
    group = pd.factorize(keys)[0]
    return np.unique(group, return_index=True)[1], group


def folds_by_key(
    keys: IntArray, n_folds: int, random_state: Any
) -> list[tuple[IntArray, IntArray]]:
    """Shuffled (train, held-out) splits that keep a row's copies together."""
    first, group = group_rows(keys)
    if len(first) == 1:
        return [(np.arange(len(keys)),) * 2]
    fold = check_random_state(random_state).permutation(len(first))[group] % n_folds
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def _sum_by_row(cells: IntArray, starts: IntArray) -> IntArray:
    # Sums wrap around, so a row's is exact whatever came before it.
    return np.diff(np.r_[np.uint64(0), np.cumsum(cells)][starts])


def _scramble(bits: IntArray) -> IntArray:
    """SplitMix64's finaliser. Saved models hold its results, so it must never change."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
