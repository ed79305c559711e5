"""The Tversky loss, the study's 11 criteria, rank loss and a scikit-learn scorer.

Labels are 0/1 matrices of rows × labels, dense or sparse. Lower is better throughout.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from tverskyml._errors import UserError
from tverskyml._typing import IntArray, Matrix
from tverskyml._validation import as_indicator, dense
from tverskyml.loss import TverskyLoss

__all__ = ["criteria", "make_tversky_scorer", "rank_loss", "tversky_loss"]

_Counts = tuple[IntArray, IntArray, IntArray]
_PREFIXES = {"samples": "ex", "macro": "ma", "micro": "mi"}
_BLOCK_CELLS = 2**20


def tversky_loss(
    y_true: Matrix, y_pred: Matrix, *, gamma: float, delta: float, average: str = "samples"
) -> float:
    """The Tversky loss, averaged by row (``"samples"``), by label (``"macro"``) or pooled
    (``"micro"``).

    ``gamma`` weights false positives and ``delta`` false negatives. Where the denominator is 0,
    the loss is 0 if truth and prediction are both empty, and 1 otherwise.
    """
    loss = TverskyLoss(gamma, delta)
    _check_average(average)
    return float(loss(*_confusion(y_true, y_pred)[average]).mean())


def criteria(y_true: Matrix, y_pred: Matrix, *, gamma: float, delta: float) -> dict[str, float]:
    """``hamming``, ``zero_one``, and ``{ex,ma,mi}_{fdr,fnr,tversky}``."""
    losses = {
        "fdr": TverskyLoss(1, 0),
        "fnr": TverskyLoss(0, 1),
        "tversky": TverskyLoss(gamma, delta),
    }
    counts = _confusion(y_true, y_pred)
    _, fp, fn = counts["samples"]
    n_labels = len(counts["macro"][0])
    scores = {
        "hamming": float(np.mean(fp + fn)) / n_labels,
        "zero_one": float(np.mean(fp + fn > 0)),
    }
    for average, prefix in _PREFIXES.items():
        for name, loss in losses.items():
            scores[f"{prefix}_{name}"] = float(loss(*counts[average]).mean())
    return scores


def rank_loss(y_true: Matrix, scores: Matrix, *, normalize: bool = True) -> float:
    """The mean over rows of the (true, false) label pairs that ``scores`` puts in the wrong order.

    A tie counts ½. With ``normalize``, each row is divided by its number of pairs; a row
    without pairs counts 0.
    """
    y_true = as_indicator(y_true, "y_true")
    scores = sparse.csr_array(scores) if sparse.issparse(scores) else np.asarray(scores, float)
    _check_shapes(y_true, scores, "scores")
    n_rows, n_labels = y_true.shape
    step = max(1, _BLOCK_CELLS // n_labels)
    total = 0.0
    for start in range(0, n_rows, step):
        truth, block = dense(y_true[start : start + step]), dense(scores[start : start + step])
        if np.isnan(block).any():
            raise UserError("scores must be numbers, but it holds NaN.")
        size = truth.sum(axis=1)
        pairs = size * (n_labels - size)
        # Mann and Whitney's identity counts the pairs in order from the ranks.
        in_order = (rankdata(block, axis=1) * truth).sum(axis=1) - size * (size + 1) / 2
        total += np.sum((pairs - in_order) / (np.maximum(pairs, 1) if normalize else 1))
    return float(total / n_rows)


@dataclass(frozen=True)
class TverskyScorer:
    """Minus the Tversky loss of an estimator's predictions, since scikit-learn maximises."""

    gamma: float
    delta: float
    average: str = "samples"

    def __post_init__(self) -> None:
        TverskyLoss(self.gamma, self.delta)
        _check_average(self.average)

    def __call__(self, estimator: Any, X: Matrix, y_true: Matrix) -> float:
        return -tversky_loss(
            y_true, estimator.predict(X), gamma=self.gamma, delta=self.delta, average=self.average
        )


def make_tversky_scorer(*, gamma: float, delta: float, average: str = "samples") -> TverskyScorer:
    """A ``scoring=`` argument for scikit-learn. It returns minus the loss."""
    return TverskyScorer(gamma, delta, average)


def _confusion(y_true: Matrix, y_pred: Matrix) -> dict[str, _Counts]:
    """(TP, FP, FN) for each kind of average."""
    y_true, y_pred = as_indicator(y_true, "y_true"), as_indicator(y_pred, "y_pred")
    _check_shapes(y_true, y_pred, "y_pred")
    if sparse.issparse(y_true) or sparse.issparse(y_pred):
        y_true, y_pred = sparse.csr_array(y_true), sparse.csr_array(y_pred)
    hits = y_true * y_pred

    def along(axis: int) -> _Counts:
        tp, true, predicted = (matrix.sum(axis=axis) for matrix in (hits, y_true, y_pred))
        return tp, predicted - tp, true - tp

    tp, fp, fn = along(0)
    return {"samples": along(1), "macro": (tp, fp, fn), "micro": (tp.sum(), fp.sum(), fn.sum())}


def _check_shapes(y_true: Matrix, other: Matrix, name: str) -> None:
    if y_true.shape != other.shape:
        raise UserError(
            f"y_true has shape {y_true.shape} but {name} has shape {other.shape}. "
            "Both must be rows × labels."
        )


def _check_average(average: str) -> None:
    if average not in _PREFIXES:
        raise UserError(f"average must be 'samples', 'macro' or 'micro', but found {average!r}.")
