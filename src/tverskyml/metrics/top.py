"""Metrics of each row's k best-scored labels, as extreme classification reports them.

Of labels with equal scores, the one in the lower column ranks higher. An unknown label is not
ranked, and a row with no known label is left out.
"""

import numpy as np
from scipy import sparse

from tverskyml._util.arrays import IntArray, Matrix, as_csr, dense
from tverskyml._util.entries import entries_at, top_columns, top_entries
from tverskyml.metrics.label_sets import split_unknown

_PROPENSITY_A, _PROPENSITY_B = 0.55, 1.5  # what Jain, Prabhu and Varma (2016) advise in general


def precision_at(k: int, y_true: Matrix, scores: Matrix) -> float:
    """The share of the top k that is true."""
    return float(entries_at(*_ranked(k, y_true, scores)).sum(axis=1).mean() / k)


def recall_at(k: int, y_true: Matrix, scores: Matrix) -> float:
    """The share of a row's true labels that is in its top k. A row with none counts 0."""
    truth, top = _ranked(k, y_true, scores)
    return float((entries_at(truth, top).sum(axis=1) / truth.sum(axis=1).clip(1)).mean())


def ndcg_at(k: int, y_true: Matrix, scores: Matrix) -> float:
    """Hits discounted by log₂(1 + rank), as a share of the most possible. No label counts 0."""
    truth, top = _ranked(k, y_true, scores)
    hits, sizes = entries_at(truth, top), truth.sum(axis=1)
    worth = 1 / np.log2(2 + np.arange(hits.shape[1]))
    return float((hits @ worth / worth.cumsum()[sizes.clip(1, len(worth)) - 1]).mean())


def psp_at(
    k: int, y_true: Matrix, scores: Matrix, *, train_counts: IntArray, n_train: int
) -> float:
    """Propensity-scored precision, in which a rare label is worth more; 1 is the most possible."""
    scale = max(np.log(n_train) - 1, 0) * (_PROPENSITY_B + 1) ** _PROPENSITY_A
    inverse_propensity = 1 + scale * (train_counts + _PROPENSITY_B) ** -_PROPENSITY_A
    truth, top = _ranked(k, y_true, scores)
    worth = truth @ sparse.diags_array(inverse_propensity)
    most = top_entries(worth, k)[1].sum()
    return float(entries_at(worth, top).sum() / most) if most else 0.0


def _ranked(k: int, y_true: Matrix, scores: Matrix) -> tuple[sparse.csr_array, IntArray]:
    """The truth, and each row's top k columns."""
    truth, unknown = split_unknown(y_true)
    if unknown is not None:
        rows = ~(unknown := dense(unknown)).all(axis=1)
        truth, scores = truth[rows], np.where(unknown, -np.inf, dense(scores))[rows]
    return as_csr(truth), top_columns(scores, k)
