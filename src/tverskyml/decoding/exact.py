"""The prediction with the least expected Tversky loss under weights on label sets."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tverskyml._errors import UserError
from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml._validation import as_dense_indicator
from tverskyml.decoding.branch_and_bound import solve_rows
from tverskyml.decoding.linear import chord
from tverskyml.loss import TverskyLoss

MAX_NODES = 1000


class Decision(NamedTuple):
    """Predictions with their expected losses. A row is proved optimal where the two are equal."""

    labels: IntArray
    """0/1, of shape (n_rows, n_labels)."""
    risk: FloatArray
    """The expected loss of ``labels`` under the given posterior, of shape (n_rows,)."""
    lower_bound: FloatArray
    """No prediction has a lower expected loss under that posterior."""


def decode_exact(
    label_sets: Matrix, weights: Matrix, *, gamma: float, delta: float, max_nodes: int = MAX_NODES
) -> Decision:
    """Minimise the expected Tversky loss over all 2^L predictions, by branch and bound.

    Parameters
    ----------
    label_sets : 0/1 matrix of shape (n_sets, n_labels)
        The possible truths. Repeated sets are merged.
    weights : dense or sparse matrix of shape (n_rows, n_sets)
        Each row's posterior over them. Rows are normalised.
    max_nodes : int
        The search budget per row. Under any budget the prediction is at least as good as
        ``decode_linear``'s and as the most probable set.
    """
    loss = TverskyLoss(gamma, delta)
    check_budget(max_nodes)
    sets, set_of = distinct_sets(as_dense_indicator(label_sets, "label_sets"))
    weights = _as_weights(weights, len(set_of)) @ one_hot(set_of, len(sets))
    return decode_distinct(sparse.csr_array(sets), weights, loss, max_nodes)


def decode_distinct(
    sets: sparse.csr_array, weights: sparse.csr_array, loss: TverskyLoss, max_nodes: int
) -> Decision:
    """``decode_exact`` for distinct sets, and weights whose rows sum to 1."""
    sizes, size_of = np.unique(np.diff(sets.indptr).astype(np.int64), return_inverse=True)
    return Decision(
        *solve_rows(
            _lists(sets),
            _lists(weights),
            weights.data,
            sizes,
            size_of,
            chord(sets.shape[1], sizes, loss),
            (loss.gamma, loss.delta),
            int(max_nodes),
        )
    )


def check_budget(max_nodes: object) -> None:
    if not isinstance(max_nodes, Integral) or int(max_nodes) < 1:
        raise UserError(f"max_nodes must be a whole number, at least 1, but found {max_nodes!r}.")


def distinct_sets(labels: BoolArray) -> tuple[BoolArray, IntArray]:
    """The distinct rows of ``labels`` in lexical order, and each row's index among them."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return labels[first], index


def one_hot(index: IntArray, n_values: int) -> sparse.csr_array:
    """The matrix whose row r is 1 at ``index[r]``."""
    n_rows = len(index)
    return sparse.csr_array((np.ones(n_rows), index, np.arange(n_rows + 1)), (n_rows, n_values))


def _lists(matrix: sparse.csr_array) -> tuple[IntArray, IntArray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


def _as_weights(weights: Matrix, n_sets: int) -> sparse.csr_array:
    if not sparse.issparse(weights):
        try:
            weights = np.asarray(weights, float)
        except (TypeError, ValueError) as error:
            raise UserError(f"weights must be a matrix of numbers: {error}") from None
    if weights.ndim != 2 or weights.shape[1] != n_sets:
        raise UserError(
            f"weights must be rows × {n_sets}, with a column for each row of label_sets, "
            f"but its shape is {weights.shape}."
        )
    weights = sparse.csr_array(weights, dtype=float, copy=True)
    weights.eliminate_zeros()
    lengths = np.diff(weights.indptr)
    stray = np.flatnonzero(~(np.isfinite(weights.data) & (weights.data > 0)))
    if stray.size:
        row = np.searchsorted(weights.indptr, stray[0], side="right") - 1
        raise UserError(
            f"weights must be finite and at least 0, but row {row} holds {weights.data[stray[0]]}."
        )
    if not lengths.all():
        raise UserError(
            f"row {lengths.argmin()} of weights is all zero. Give at least one label set a weight."
        )
    # Scaled by the largest first, so that the sum cannot overflow.
    for reduce in (np.maximum.reduceat, np.add.reduceat):
        weights.data /= np.repeat(reduce(weights.data, weights.indptr[:-1]), lengths)
    return weights
