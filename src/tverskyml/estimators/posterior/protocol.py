"""What a posterior takes and offers: rows, with keys that find their repeats, and distributions."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.decoding.averages import HeldOut
from tverskyml.decoding.exact import Distribution
from tverskyml.decoding.shortlist import Shortlists


@runtime_checkable
class Posterior(Protocol):
    """A user's model of label sets, passed to ``TverskyClassifier`` as its ``estimator``."""

    def fit(self, X: Matrix, Y: Matrix) -> Any:
        """Y is 0/1, with NaN if the user's is. ``sample_weight=`` is passed if weights differ."""

    def predict_sets(self, X: Matrix) -> tuple[Matrix, Matrix]:
        """``decode_exact``'s ``label_sets`` and ``weights``. The sets may differ between calls."""


class Rows(NamedTuple):
    """Features, and keys that are equal where a row is repeated."""

    X: Matrix
    keys: IntArray
    views: tuple[Matrix, ...] = ()
    """The same rows in other forms, such as embeddings. Each has a part of its own."""

    @classmethod
    def of(cls, X: Matrix) -> Self:
        return cls(X, row_keys(X))

    def take(self, rows: slice | IntArray) -> "Rows":
        return Rows(self.X[rows], self.keys[rows], tuple(view[rows] for view in self.views))


class HeldRows(NamedTuple):
    """Training rows that a posterior can score as if it had not seen them."""

    truth: sparse.csr_array
    """NaN is an unknown label."""
    weight: FloatArray
    places: IntArray
    """Each one's row of ``held_out``. Copies share one."""


class FittedPosterior(ABC):
    """Every posterior, once fitted. A row's result must not depend on the rows beside it."""

    held_out: HeldOut | None = None
    """Marginals of training rows, on which the macro and micro averages are tuned."""
    held_rows: HeldRows | None = None

    def held_distribution(self, block: slice) -> Distribution | Shortlists:
        """For a block of ``held_rows``. Only a posterior that has those needs this and the next."""
        raise NotImplementedError

    def held_marginals(self, block: slice) -> Matrix:
        raise NotImplementedError

    @abstractmethod
    def distribution(self, rows: Rows) -> Distribution | Shortlists: ...

    @abstractmethod
    def marginals(self, rows: Rows) -> Matrix:
        """Rows × labels: dense, or CSR beside ``Shortlists``."""


class FixedSets(FittedPosterior):
    """A posterior over the label sets seen in training."""

    sets: BoolArray

    @abstractmethod
    def weights(self, X: Matrix) -> sparse.csr_array:
        """Rows × sets. Each row sums to 1."""

    def distribution(self, rows: Rows) -> Distribution:
        return Distribution(sparse.csr_array(self.sets), self.weights(rows.X))

    def marginals(self, rows: Rows) -> FloatArray:
        return self.distribution(rows).marginals()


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


def joint_keys(first: IntArray, *others: IntArray) -> IntArray:
    """Keys that are equal where all the given ones are."""
    for keys in others:
        first = _scramble(first) + keys
    return first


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
