"""Thresholds for the macro- and micro-averaged losses, tuned on held-out rows.

These losses pool counts over rows, so no row has an expected loss of its own to minimise. The best
rule sets each label's probability against a threshold, which the micro average shares among labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tverskyml._util.arrays import BoolArray, FloatArray
from tverskyml.loss import TverskyLoss

_THRESHOLDS = expit(np.linspace(-10, 10, 401))

# Hits are counted partly as the probabilities expect them, which steadies a rare label's threshold.
_EXPECTED_SHARE = 0.5


@dataclass(frozen=True)
class HeldOut:
    """Training rows × labels, as a model that had not seen each row scored it."""

    probabilities: FloatArray
    truth: FloatArray
    weight: FloatArray
    """0 where a label is unknown."""


def decode_pooled(
    probabilities: FloatArray,
    held_out: HeldOut,
    loss: TverskyLoss,
    average: str,
    limits: tuple[int, int],
) -> BoolArray:
    """The labels above their thresholds. A row keeps within ``limits`` by its labels' gains."""
    thresholds = _tune(held_out.probabilities, held_out, loss, average)
    if limits == (0, probabilities.shape[1]):
        return probabilities > thresholds
    # A hit moves the macro average by more, the rarer its label.
    support = (held_out.weight * held_out.truth).sum(axis=0) + 1 if average == "macro" else 1

    def limited(p: FloatArray) -> FloatArray:
        rank = np.argsort(np.argsort((thresholds - p) / support, axis=1, kind="stable"), axis=1)
        return np.where(rank < limits[0], np.inf, np.where(rank < limits[1], p, -np.inf))

    return limited(probabilities) > _tune(limited(held_out.probabilities), held_out, loss, average)


def _tune(scores: FloatArray, held_out: HeldOut, loss: TverskyLoss, average: str) -> FloatArray:
    """Each label's best threshold on ``scores``, or one for all. Ties go to the middle one."""
    n_columns = scores.shape[1] if average == "macro" else 1
    n_passed = np.searchsorted(_THRESHOLDS, scores)
    cell = n_passed * n_columns + np.arange(n_columns)

    def from_the_top(values: FloatArray) -> FloatArray:
        sums = np.bincount(cell.ravel(), values.ravel(), (len(_THRESHOLDS) + 1) * n_columns)
        return sums.reshape(-1, n_columns)[::-1].cumsum(axis=0)[::-1]

    truth = held_out.truth + _EXPECTED_SHARE * (held_out.probabilities - held_out.truth)
    true, false = from_the_top(held_out.weight * truth), from_the_top(held_out.weight * (1 - truth))
    losses = loss(true[1:], false[1:], true[0] - true[1:])
    n_best = np.cumsum(losses == losses.min(axis=0), axis=0)
    return _THRESHOLDS[(2 * n_best > n_best[-1]).argmax(axis=0)]
