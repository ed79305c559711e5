"""The compiled inner loops of the structured SVM.

Training amplifies any change in rounding. So every sum here has a fixed order, without
``fastmath`` or BLAS, and gives the same bits on any processor.
"""

from typing import NamedTuple

import numpy as np

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray
from tverskyml._util.jit import kernel
from tverskyml.estimators.svm.violation import most_violating, workspace

_MOST_STEPS = 8
_GAP_LEFT = 0.2  # a row's visit ends when its gap has fallen to this share
_NO_GAP = 1e-7  # single precision's noise


class SparseRows(NamedTuple):
    """A CSR matrix of single precision."""

    starts: IntArray
    columns: IntArray
    values: FloatArray
    squared_lengths: FloatArray


@kernel(error_model="numpy")
def sweep(
    X: SparseRows,
    Y: BoolArray,
    loss: tuple[float, float],
    C: float,
    rows: IntArray,
    state: tuple[FloatArray, FloatArray, FloatArray],
    learn: bool,
) -> float:
    """The sum of the rows' duality gaps. With ``learn``, each row then takes its best steps."""
    alpha, mixed_loss, weights = state
    n_labels, width = Y.shape[1], weights.shape[1]
    scores, change = np.empty(width, np.float32), np.zeros(width, np.float32)
    direction, worst = np.empty(n_labels, np.float32), np.empty(n_labels, np.bool_)
    moved, space, total_gap = np.empty(width, np.uint32), workspace(n_labels), 0.0
    for row in rows:
        columns, values = _entries(X, row)
        truth, block, curvature = Y[row], alpha[row], C * X.squared_lengths[row]
        _multiply(columns, values, weights, scores)
        # Further steps need no product with the weights, so they pay in a long row of few labels.
        n_steps = min(_MOST_STEPS, 1 + len(columns) // (3 * truth.sum() + 3))
        n_taken, enough = 0, _NO_GAP
        while n_taken < n_steps:
            worst_loss = most_violating(scores, truth, loss[0], loss[1], worst, space)
            for label in range(n_labels):
                direction[label] = np.float32(truth[label] - worst[label]) - block[label]
            aligned = length = np.float32(0)
            n_moved = _find_nonzero(direction, moved)
            for label in moved[:n_moved]:
                aligned += direction[label] * scores[label]
                length += direction[label] * direction[label]
            gap = worst_loss - mixed_loss[row] - aligned
            if not n_taken:
                total_gap, enough = total_gap + gap, max(_NO_GAP, _GAP_LEFT * gap)
                change[:] = 0
            if not learn or gap <= enough:
                break

            step, n_taken = gap / max(gap, curvature * length), n_taken + 1
            mixed_loss[row] += step * (worst_loss - mixed_loss[row])
            for label in moved[:n_moved]:
                block[label] += np.float32(step) * direction[label]
                change[label] += np.float32(C * step) * direction[label]
                scores[label] += np.float32(curvature * step) * direction[label]
        if n_taken:
            _add_outer(columns, values, change, weights, moved)
    return total_gap


@kernel()
def multiply(X: SparseRows, weights: FloatArray) -> FloatArray:
    """X·weights."""
    product = np.empty((len(X.starts) - 1, weights.shape[1]), np.float32)
    for row in range(len(product)):
        columns, values = _entries(X, row)
        _multiply(columns, values, weights, product[row])
    return product


@kernel()
def add_rows(X: SparseRows, rows: IntArray, alpha: FloatArray, weights: FloatArray) -> None:
    """Add X[rows]ᵀ·alpha[rows] to the first columns of ``weights``."""
    moved = np.empty(alpha.shape[1], np.uint32)
    for row in rows:
        columns, values = _entries(X, row)
        _add_outer(columns, values, alpha[row], weights, moved)


@kernel(inline="always")
def _entries(X: SparseRows, row: int) -> tuple[IntArray, FloatArray]:
    start, end = X.starts[row], X.starts[row + 1]
    return X.columns[start:end], X.values[start:end]


@kernel(inline="always")
def _find_nonzero(values: FloatArray, out: IntArray) -> int:
    count = 0
    for at in range(len(values)):
        out[count] = at  # written either way, as a branch would be mispredicted
        count += values[at] != 0
    return count


@kernel()
def _multiply(columns: IntArray, values: FloatArray, weights: FloatArray, out: FloatArray) -> None:
    out[:] = 0
    in_fours = len(columns) // 4 * 4  # four entries at once spare most trips to memory
    for at in range(0, in_fours, 4):
        a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
        u, v, w, x = values[at], values[at + 1], values[at + 2], values[at + 3]
        for label in range(len(out)):
            first = u * weights[a, label] + v * weights[b, label]
            out[label] += first + (w * weights[c, label] + x * weights[d, label])
    for at in range(in_fours, len(columns)):
        column, value = columns[at], values[at]
        for label in range(len(out)):
            out[label] += value * weights[column, label]


@kernel()
def _add_outer(
    columns: IntArray, values: FloatArray, change: FloatArray, weights: FloatArray, moved: IntArray
) -> None:
    """weights += row ⊗ change, in whichever order is quicker. Both give the same bits."""
    n_moved = _find_nonzero(change, moved)
    if n_moved <= 4 + len(change) // 8:
        for label in moved[:n_moved]:
            amount = change[label]
            for at in range(len(columns)):
                weights[columns[at], label] += values[at] * amount
    else:
        for at in range(len(columns)):
            column, value = columns[at], values[at]
            for label in range(len(change)):
                weights[column, label] += value * change[label]
