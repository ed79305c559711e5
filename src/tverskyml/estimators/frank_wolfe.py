"""The compiled inner loop of the structured SVM."""

import numpy as np

from tverskyml._jit import kernel
from tverskyml._typing import BoolArray, FloatArray, IntArray


@kernel(fastmath=True)
def sweep(
    X: tuple[IntArray, IntArray, FloatArray],
    Y: BoolArray,
    loss: tuple[float, float],
    C: float,
    rows: IntArray,
    state: tuple[FloatArray, FloatArray, FloatArray],
    learn: bool,
) -> float:
    """The sum of the rows' duality gaps. With ``learn``, each row then takes its best step."""
    (starts, columns, values), (alpha, mixed_loss, weights) = X, state
    n_labels = Y.shape[1]
    scores, direction = np.empty(n_labels, np.float32), np.empty(n_labels, np.float32)
    worst, order = np.empty(n_labels, np.bool_), np.empty(n_labels, np.int64)
    total_gap = 0.0
    for row in rows:
        scores[:], curvature = 0, 0.0
        for entry in range(starts[row], starts[row + 1]):
            value, column = values[entry], columns[entry]
            curvature += C * value * value
            for label in range(n_labels):
                scores[label] += value * weights[column, label]

        worst_loss = most_violating(scores, Y[row], loss[0], loss[1], worst, order)
        aligned = length = np.float32(0)
        for label in range(n_labels):
            toward = np.float32(Y[row, label]) - np.float32(worst[label]) - alpha[row, label]
            direction[label] = toward
            aligned += toward * scores[label]
            length += toward * toward
        gap = worst_loss - mixed_loss[row] - aligned
        total_gap += gap
        if not learn or gap <= 0:
            continue

        step = gap / max(gap, curvature * length)
        mixed_loss[row] += step * (worst_loss - mixed_loss[row])
        for label in range(n_labels):
            alpha[row, label] += np.float32(step) * direction[label]
        for entry in range(starts[row], starts[row + 1]):
            value, column = np.float32(C * step * values[entry]), columns[entry]
            for label in range(n_labels):
                weights[column, label] += value * direction[label]
    return total_gap


@kernel(error_model="numpy")
def most_violating(
    scores: FloatArray,
    truth: BoolArray,
    gamma: float,
    delta: float,
    out: BoolArray,
    order: IntArray,
) -> float:
    """Write to ``out`` the prediction with the greatest loss + score, and return its loss.

    It holds the best-scored true labels and the best-scored false ones, so only their counts are
    searched. For fixed TP the objective is concave in FP, so that scan stops at its first fall.
    """
    size = 0
    for label in range(len(truth)):
        out[label] = False
        if truth[label]:
            _insert(order, size, label, scores)
            size += 1

    # A false label that scores above 0 is always taken. One that scores below `floor` never is,
    # since it costs more than one more false positive can add to the loss.
    n_sure, end = 0, size
    for label in range(len(truth)):
        if not truth[label] and scores[label] > 0:
            out[label] = True
            n_sure += 1
    floor = 0.0
    for tp in range(size + 1):
        fn = size - tp
        floor = min(
            floor, _loss(tp, n_sure, fn, gamma, delta) - _loss(tp, n_sure + 1, fn, gamma, delta)
        )
    for label in range(len(truth)):
        if floor < scores[label] <= 0 and not truth[label]:
            order[end] = label
            end += 1

    best, best_tp, best_extra, hit_score, n_sorted = -np.inf, 0, 0, 0.0, size
    for tp in range(size + 1):
        if tp:
            hit_score += scores[order[tp - 1]]
        extra, total = 0, hit_score
        value = total + _loss(tp, n_sure, size - tp, gamma, delta)
        while size + extra < end:
            if size + extra == n_sorted:
                _select(order, n_sorted, end, scores)
                n_sorted += 1
            total += scores[order[size + extra]]
            further = total + _loss(tp, n_sure + extra + 1, size - tp, gamma, delta)
            if further <= value:
                break
            extra, value = extra + 1, further
        if value > best:
            best, best_tp, best_extra = value, tp, extra
    for place in range(best_tp):
        out[order[place]] = True
    for place in range(size, size + best_extra):
        out[order[place]] = True
    return _loss(best_tp, n_sure + best_extra, size - best_tp, gamma, delta)


@kernel(inline="always")
def _insert(order: IntArray, end: int, label: int, scores: FloatArray) -> None:
    while end > 0 and scores[order[end - 1]] < scores[label]:
        order[end] = order[end - 1]
        end -= 1
    order[end] = label


@kernel(inline="always")
def _select(order: IntArray, start: int, end: int, scores: FloatArray) -> None:
    """Swap the best-scored label of ``order[start:end]`` to its front."""
    best, top = start, scores[order[start]]
    for place in range(start + 1, end):
        if scores[order[place]] > top:
            best, top = place, scores[order[place]]
    order[start], order[best] = order[best], order[start]


@kernel(inline="always", error_model="numpy")
def _loss(tp: int, fp: int, fn: int, gamma: float, delta: float) -> float:
    if tp == 0:
        return 1.0 if fp or fn else 0.0
    return 1 - tp / (tp + gamma * fp + delta * fn)
