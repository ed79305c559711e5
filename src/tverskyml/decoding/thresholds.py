"""A threshold per label that minimises the micro-averaged Tversky loss."""

from dataclasses import dataclass

import numpy as np

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray
from tverskyml.loss import TverskyLoss


@dataclass(frozen=True)
class Cuts:
    """Each label's useful thresholds, strictest first, with the counts that ``score > t`` gives.

    The labels' lists are joined end to end; label i's begins at ``starts[i]``.
    """

    thresholds: FloatArray
    tp: IntArray
    fp: IntArray
    starts: IntArray
    n_positive: int


def find_cuts(scores: FloatArray, truth: BoolArray) -> Cuts:
    """The cuts of finite ``scores`` against ``truth``, both rows × labels."""
    per_label = [_label_cuts(*pair) for pair in zip(scores.T, truth.T, strict=True)]
    thresholds, tp, fp = (np.concatenate(parts) for parts in zip(*per_label, strict=True))
    starts = np.cumsum([0] + [len(cuts[0]) for cuts in per_label[:-1]])
    return Cuts(thresholds, tp, fp, starts, int(truth.sum()))


def best_thresholds(cuts: Cuts, loss: TverskyLoss) -> FloatArray:
    """The global optimum, by Dinkelbach's iteration.

    At a given utility λ the labels decouple: each maximises (1 − λ(1 − δ))·TP − λγ·FP.
    """
    lengths = np.diff(cuts.starts, append=len(cuts.tp))
    best, utility = cuts.starts, 0.0
    while True:
        value = (1 - utility * (1 - loss.delta)) * cuts.tp - utility * loss.gamma * cuts.fp
        peaks = np.flatnonzero(value == np.repeat(np.maximum.reduceat(value, cuts.starts), lengths))
        chosen = peaks[np.searchsorted(peaks, cuts.starts)]
        tp, fp = cuts.tp[chosen].sum(), cuts.fp[chosen].sum()
        reached = 1 - float(loss(tp, fp, cuts.n_positive - tp))
        if reached <= utility:
            return cuts.thresholds[best]
        best, utility = chosen, reached


def _label_cuts(scores: FloatArray, truth: BoolArray) -> tuple[FloatArray, IntArray, IntArray]:
    # Only a cut just below a positive row can be best; the first cut predicts nothing.
    ranked, positives = np.sort(scores), np.sort(scores[truth])
    levels = np.unique(positives)[::-1]
    n_below = np.searchsorted(ranked, levels)
    tp = len(positives) - np.searchsorted(positives, levels)
    below = np.where(n_below > 0, ranked[n_below - 1], -np.inf)
    midway = np.minimum(below / 2 + levels / 2, np.nextafter(levels, -np.inf))
    return np.r_[np.inf, midway], np.r_[0, tp], np.r_[0, len(scores) - n_below - tp]
