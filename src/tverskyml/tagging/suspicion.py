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


class _Swaps(NamedTuple):
    """Each way to replace a row's label by one that it lacks. ``old`` and ``new`` are cells."""

    log_odds: FloatArray
    old: IntArray
    new: IntArray


def suspect(Y: sparse.csr_array, probabilities: Matrix) -> tuple[FloatArray, sparse.csr_array]:
    """Each row's suspicion, and the changes to propose: 1 to add a label, −1 to remove it."""
    true, probabilities, (n_rows, n_labels) = Y == 1, as_csr(probabilities), Y.shape
    listed = from_entries(top_entries(probabilities, _LISTED)[0], True, n_labels)
    row, label = ((listed + true) > (Y != Y)).nonzero()
    is_set, p, is_listed = (each[row, label] for each in (true, probabilities, listed))
    cells = _KnownCells(row, label, is_set, p.clip(_SUREST, 1 - _SUREST), is_listed)
    alone, (swapped, old, new) = _log_odds_against(cells, true)

    def strongest(odds: FloatArray, rows: IntArray, **changed: IntArray) -> pd.DataFrame:
        """By row: the highest odds, and the cells that they would change."""
        found = pd.DataFrame({"odds": odds, **changed}, rows)
        found = found.sort_values("odds", ascending=False, kind="stable")
        return found[~found.index.duplicated()]

    had, lacked = np.flatnonzero(is_set), np.flatnonzero(~is_set)
    mistakes = (
        strongest(alone[had], row[had], old=had),
        strongest(alone[lacked], row[lacked], new=lacked),
        strongest(swapped, row[old], old=old, new=new),
    )
    odds = np.array([each["odds"].reindex(range(n_rows), fill_value=-np.inf) for each in mistakes])
    # A mistake picks one of all the labels to add, and one of the row's own to drop.
    size = true.sum(axis=1)
    weighed = odds - np.log([np.full(n_rows, n_labels), size + 1, n_labels * size.clip(1)])
    signs, likeliest = np.where(is_set, -1, 1), weighed.argmax(axis=0)
    is_changed = np.minimum(alone, signs * logit(cells.p)) > _CLEAR
    for kind, found in enumerate(mistakes):
        chosen = found[(likeliest[found.index] == kind) & (found["odds"] > 0)]
        is_changed[chosen.drop(columns="odds").to_numpy()] = True
    changes = sparse.csr_array((signs[is_changed], (row[is_changed], label[is_changed])), Y.shape)
    return expit(logsumexp(weighed, axis=0) + np.log(_PRIOR_ODDS)), changes


def _log_odds_against(cells: _KnownCells, true: sparse.csr_array) -> tuple[FloatArray, _Swaps]:
    """Of each cell, given the row's other labels; and of each swap, given the labels that stay."""
    row, label, is_set, p, _ = cells
    had, size = np.flatnonzero(is_set), true.sum(axis=1)[row]
    in_its_row = sparse.csr_array((had + 1, (row[had], label[had])), true.shape)[row]
    cell, companion = row_of_entry(in_its_row), in_its_row.data - 1
    cell, companion = cell[is_other := companion != cell], companion[is_other]
    affinity = _excess(is_set[cell], p[cell], label[cell], label[companion])
    affinities = np.bincount(cell, affinity, len(row))
    own = np.column_stack([logit(p), _excess(is_set, p, label)])

    marks = np.random.default_rng(0).integers(2**40, size=true.shape[1])
    n_others, other_labels = size - is_set, (true @ marks)[row] - is_set * marks[label]
    whole = _excess(is_set, p, n_others), _excess(is_set, p, label, other_labels)
    alone = _regressed(cells, own, affinities / np.sqrt(n_others.clip(1)), *whole)

    # A label that would take another's place is not judged by it: the two may exclude each other.
    is_swap = ~is_set[cell]
    old, new = companion[is_swap], cell[is_swap]
    rivals = np.r_[had, new]
    with_the_rest = affinities[rivals] - np.r_[np.zeros(len(had)), affinity[is_swap]]
    odds = _regressed(
        _KnownCells._make(each[rivals] for each in cells),
        own[rivals],
        with_the_rest / np.sqrt((size[rivals] - 1).clip(1)),
    )
    return alone, _Swaps(odds[np.searchsorted(had, old)] + odds[len(had) :], old, new)


def _excess(is_set: BoolArray, p: FloatArray, *context: IntArray) -> FloatArray:
    """Among the other cells of the same context: the log odds of being set, over those expected."""
    cells = pd.DataFrame({"set": is_set * 1.0, "expected": p, "all": 1.0})
    n_set, n_expected, n_all = (cells.groupby(list(context)).transform("sum") - cells).to_numpy().T
    return logit((n_set + 1) / (n_all + 2)) - logit((n_expected + 1) / (n_all + 2))


def _regressed(cells: _KnownCells, *features: FloatArray) -> FloatArray:
    # Cells that are not listed were chosen for being set, so they would bias the fit.
    fitted = np.random.default_rng(0).permutation(np.flatnonzero(cells.is_listed))[:_MOST_FITTED]
    X, y, logits = np.column_stack(features), cells.is_set[fitted], logit(cells.p)
    if y.any() and not y.all():
        logits = LogisticRegression(max_iter=500).fit(X[fitted], y).decision_function(X)
    return np.where(cells.is_set, -logits, logits)
