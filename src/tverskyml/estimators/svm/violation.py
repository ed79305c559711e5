"""Loss-augmented inference: the prediction that most violates the structured SVM's margin."""

import math
from typing import NamedTuple

import numpy as np

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml._util.jit import kernel

_NO_KEY = 2**63 - 1


class Workspace(NamedTuple):
    """The arrays that are reused from row to row. The last four are ``most_violating``'s."""

    scores: FloatArray
    direction: FloatArray  # from the row's block to the prediction that most violates the margin
    change: FloatArray  # the row's steps so far, times C
    moved: IntArray  # the labels at which one of those two is not 0
    hits: IntArray  # the true labels, by falling score
    extras: IntArray  # the false labels that score 0 or less, likewise, as far as they are needed
    extra_scores: FloatArray  # the total score of the first so many extras
    keys: IntArray  # by label; the least is that of the next extra


def workspace(n_labels: int) -> Workspace:
    width = math.ceil(n_labels / 8) * 8  # whole vector registers
    scores, direction, change = (np.zeros(n, np.float32) for n in (width, n_labels, width))
    moved, hits, extras = np.zeros((3, width), np.uint32)
    keys = np.full(math.ceil(n_labels / 32) * 32, _NO_KEY)
    return Workspace(scores, direction, change, moved, hits, extras, np.zeros(n_labels + 1), keys)


@kernel(error_model="numpy", _nrt=False)
def most_violating(
    scores: FloatArray,
    truth: IntArray,
    gamma: float,
    delta: float,
    out: FloatArray,
    space: Workspace,
) -> float:
    """Find the prediction h with the greatest loss + score, write y − h, and return its loss.

    ``truth`` lists the labels of y. The prediction holds every false label that scores above 0, the
    best-scored true labels and the best-scored extras, so only two counts are searched. For fixed
    TP the objective is concave in FP, so a walk uphill from the last TP's peak finds the next.
    """
    hits, extras, extra_scores, keys = space.hits, space.extras, space.extra_scores, space.keys
    n_labels, size, n_sure = len(out), len(truth), 0
    for label in range(n_labels):
        score = scores[label]
        out[label] = -1 if score > 0 else 0
        n_sure += score > 0
        # A float's bits sort as its magnitude does, and a search among integers is vectorised.
        key = np.int64(np.float32(abs(score)).view(np.int32)) << 32 | label
        keys[label] = _NO_KEY if score > 0 else key
    for place, true in enumerate(truth):
        _insert(hits, place, true, scores)
        out[true], keys[true] = 1, _NO_KEY
        n_sure -= scores[true] > 0

    best, best_tp, best_extra, hit_score, extra, n_sorted = -np.inf, 0, 0, 0.0, 0, 0
    for tp in range(size + 1):
        fn = size - tp
        if tp:
            hit_score += scores[hits[tp - 1]]
        value = extra_scores[extra] + _loss(tp, n_sure + extra, fn, gamma, delta)
        while n_sure + extra < n_labels - size:
            if extra == n_sorted:
                if extra and tp:
                    cost = -scores[extras[extra - 1]]
                    ceiling = _ceiling(tp, n_sure + extra, fn, gamma, delta, cost)
                    if hit_score + extra_scores[extra] + ceiling <= best:
                        break
                extras[extra] = label = _pop_least(keys)
                extra_scores[extra + 1] = extra_scores[extra] + scores[label]
                n_sorted += 1
            more = extra_scores[extra + 1] + _loss(tp, n_sure + extra + 1, fn, gamma, delta)
            if more <= value:
                break
            extra, value = extra + 1, more
        while extra:
            fewer = extra_scores[extra - 1] + _loss(tp, n_sure + extra - 1, fn, gamma, delta)
            if fewer < value:
                break
            extra, value = extra - 1, fewer
        if hit_score + value > best:
            best, best_tp, best_extra = hit_score + value, tp, extra
    for place in range(best_tp):
        out[hits[place]] = 0
    for place in range(best_extra):
        out[extras[place]] = -1
    return _loss(best_tp, n_sure + best_extra, size - best_tp, gamma, delta)


@kernel(inline="always")
def _insert(order: IntArray, end: int, label: int, scores: FloatArray) -> None:
    while end > 0 and scores[order[end - 1]] < scores[label]:
        order[end] = order[end - 1]
        end -= 1
    order[end] = label


@kernel(inline="always")
def _pop_least(keys: IntArray) -> int:
    least = _NO_KEY
    for label in range(len(keys)):
        least = min(least, keys[label])
    label = least & 0xFFFFFFFF
    keys[label] = _NO_KEY
    return label


@kernel(inline="always", error_model="numpy")
def _loss(tp: int, fp: int, fn: int, gamma: float, delta: float) -> float:
    if tp == 0:
        return 1.0 if fp or fn else 0.0
    return 1 - tp / (tp + gamma * fp + delta * fn)


@kernel(inline="always", error_model="numpy")
def _ceiling(tp: int, fp: int, fn: int, gamma: float, delta: float, cost: float) -> float:
    """The peak, over real x, of the loss with x more false positives, less ``cost`` for each."""
    price = cost / gamma
    return 1 - 2 * math.sqrt(tp * price) + price * (tp + gamma * fp + delta * fn)
