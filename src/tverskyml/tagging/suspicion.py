"""How likely a row's labels are to be wrong, given its out-of-fold probabilities.

A row may have a false label, lack a true one, or have one in place of another. For each of these,
a logistic regression over all cells gives the odds against the label that the row has.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit, logsumexp
from sklearn.linear_model import LogisticRegression

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix, as_csr
from tverskyml._util.entries import from_entries, top_entries
from tverskyml.decoding.exact import row_of_entry

_LISTED = 30  # of a row's likeliest labels; any other is looked at only if the row has it
_SUREST, _MOST_FITTED = 1e-4, 200_000
_PRIOR_ODDS = 1 / 27  # of each kind of mistake, if a tenth of the rows have one
_CLEAR = np.log(10)  # at such odds, a change is proposed beside the likeliest one


class _KnownCells(NamedTuple):
    """Known cells, in the order of their rows."""

    row: IntArray
    label: IntArray
    is_set: BoolArray
    p: FloatArray
    is_listed: BoolArray


def suspect(Y: sparse.csr_array, probabilities: Matrix) -> tuple[FloatArray, sparse.csr_array]:
    """Each row's suspicion, and the changes to propose: 1 to add a label, −1 to remove it."""
    true, probabilities, (n_rows, n_labels) = Y == 1, as_csr(probabilities), Y.shape
    listed = from_entries(top_entries(probabilities, _LISTED)[0], True, n_labels)
    row, label = ((listed + true) > (Y != Y)).nonzero()
    is_set, p, is_listed = (each[row, label] for each in (true, probabilities, listed))
    cells = _KnownCells(row, label, is_set, p.clip(_SUREST, 1 - _SUREST), is_listed)
    alone, in_a_swap = _log_odds_against(cells, true)

    def strongest(odds: FloatArray, is_wanted: BoolArray) -> tuple[FloatArray, IntArray]:
        """By row: the highest odds, and their cell."""
        by_row = pd.Series(odds)[is_wanted].groupby(row[is_wanted])
        best = by_row.idxmax().reindex(range(n_rows), fill_value=-1).to_numpy(int)
        return np.r_[odds, -np.inf][best], best

    (false, extra), (missed, lacking) = strongest(alone, is_set), strongest(alone, ~is_set)
    (wrong, old), (right, new) = strongest(in_a_swap, is_set), strongest(in_a_swap, ~is_set)
    # A mistake picks one of all the labels to add, and one of the row's own to drop.
    size, odds = true.sum(axis=1), np.array([false, missed, wrong + right])
    n_ways = np.array([np.full(n_rows, n_labels), size + 1, n_labels * size.clip(1)])
    weighed = odds - np.log(n_ways)
    kind, is_changed = weighed.argmax(axis=0), np.minimum(alone, in_a_swap) > _CLEAR
    for number, chosen in ((0, extra), (1, lacking), (2, old), (2, new)):
        is_changed[chosen[(kind == number) & (odds[number] > 0)]] = True
    signs = np.where(is_set, -1, 1)[is_changed]
    changes = sparse.csr_array((signs, (row[is_changed], label[is_changed])), Y.shape)
    return expit(logsumexp(weighed, axis=0) + np.log(_PRIOR_ODDS)), changes


def _log_odds_against(cells: _KnownCells, true: sparse.csr_array) -> tuple[FloatArray, FloatArray]:
    """Given all the row's other labels; and given them only pair by pair.

    The first would explain a swap away: with the right label gone, the wrong one fills its place.
    """
    row, label, is_set, p, _ = cells
    companions = true[row]
    cell, companion = row_of_entry(companions), companions.indices
    cell, companion = cell[is_other := companion != label[cell]], companion[is_other]
    by_pairs = np.bincount(cell, _excess(is_set[cell], p[cell], label[cell], companion), len(row))
    n_others = true.sum(axis=1)[row] - is_set
    pairwise = [logit(p), _excess(is_set, p, label), by_pairs / np.sqrt(n_others.clip(1))]

    marks = np.random.default_rng(0).integers(2**40, size=true.shape[1])
    other_labels = (true @ marks)[row] - is_set * marks[label]
    whole = [_excess(is_set, p, n_others), _excess(is_set, p, label, other_labels)]
    return _regressed(cells, pairwise + whole), _regressed(cells, pairwise)


def _excess(is_set: BoolArray, p: FloatArray, *context: IntArray) -> FloatArray:
    """Among the other cells of the same context: the log odds of being set, over those expected."""
    cells = pd.DataFrame({"set": is_set * 1.0, "expected": p, "all": 1.0})
    n_set, n_expected, n_all = (cells.groupby(list(context)).transform("sum") - cells).to_numpy().T
    return logit((n_set + 1) / (n_all + 2)) - logit((n_expected + 1) / (n_all + 2))


def _regressed(cells: _KnownCells, features: list[FloatArray]) -> FloatArray:
    # Cells that are not listed were chosen for being set, so they would bias the fit.
    fitted = np.random.default_rng(0).permutation(np.flatnonzero(cells.is_listed))[:_MOST_FITTED]
    X, y, logits = np.column_stack(features), cells.is_set[fitted], logit(cells.p)
    if y.any() and not y.all():
        logits = LogisticRegression(max_iter=500).fit(X[fitted], y).decision_function(X)
    return np.where(cells.is_set, -logits, logits)
