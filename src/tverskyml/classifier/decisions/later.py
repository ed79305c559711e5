"""Later rows, as models of the earlier ones score them, and whether to favour recent rows."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml._util.progress import report
from tverskyml.classifier.decisions.known import Calibration
from tverskyml.classifier.decisions.policy import Beliefs
from tverskyml.classifier.few_labels.examples import Units
from tverskyml.classifier.holding_out.folds import Split
from tverskyml.classifier.holding_out.keys import group_rows
from tverskyml.classifier.holding_out.times import Horizon, later_splits
from tverskyml.decoding.averages import HeldOut
from tverskyml.metrics.intervals import Sampling

# A window of later rows is a tenth of all; or up to a fifth, to have enough rows.
_WINDOW_SHARE, _ENOUGH_ROWS, _MOST_ROWS = (0.1, 0.2), 500, 2500
_FEWEST_ROWS = 10  # on each side of the cuts
_N_PERIODS = 4
_RISE = 10.0  # from the first row's weight to the last one's
_TRIAL_ROWS, _TRIAL_LABELS = 1500, 100


def windows(times: FloatArray, groups: IntArray | None, weights: FloatArray) -> list[Split]:
    """The last two, each with the rows before it; or none, if the times cannot part the rows."""
    times = np.where(weights > 0, times, np.nan)
    share = np.clip(_ENOUGH_ROWS / max(1, np.sum(~np.isnan(times))), *_WINDOW_SHARE)
    splits = later_splits(times, groups, [1 - 2 * share, 1 - share])
    usable = [
        (train, _in_order(test, times)) for train, test in splits if len(train) >= _FEWEST_ROWS
    ]
    return usable if sum(len(test) for _, test in usable) >= _FEWEST_ROWS else []


def later_rows(
    judge: Callable[[IntArray, IntArray], tuple[Beliefs, HeldOut | None]],
    splits: Sequence[Split],
    truth: sparse.csr_array,
    weights: FloatArray,
    groups: IntArray | None,
) -> Calibration:
    """``judge`` fits a model on some rows, and gives its beliefs of others and its ``held_out``."""
    found = []
    for train, test in splits:
        report(f"fitting on the {len(train):,} earlier rows, to score {len(test):,} later ones")
        found.append(judge(train, test))
    beliefs, held_out = zip(*found, strict=True)
    rows = np.concatenate([test for _, test in splits])
    sampling = Sampling(
        None if groups is None else group_rows(groups[rows])[1],
        periods_of(np.arange(len(rows))),
    )
    return Calibration.of(beliefs, truth[rows], weights[rows], sampling, held_out[0])


def periods_of(times: FloatArray | IntArray) -> IntArray:
    """Equal stretches of the rows in time. A row with no time is in the last."""
    return group_rows(np.argsort(np.argsort(times, kind="stable")) * _N_PERIODS // len(times))[1]


def _in_order(rows: IntArray, times: FloatArray) -> IntArray:
    sample = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    return sample[np.argsort(times[sample], kind="stable")]


def by_recency(weights: FloatArray, times: FloatArray, rise: float = _RISE) -> FloatArray:
    """A row with no time counts as one from the middle."""
    rank = pd.Series(times).where(weights > 0).rank(pct=True).fillna(0.5)
    return weights * rise ** rank.to_numpy()


def recency_helps(
    X: Matrix, Y: sparse.csr_array, weights: FloatArray, times: FloatArray, splits: Sequence[Split]
) -> bool:
    """Whether kernel ridge regression on the earlier rows then errs less on the later ones."""
    truth = Y == 1
    truth = truth[:, np.argsort(-truth.sum(axis=0), kind="stable")[:_TRIAL_LABELS]].astype(float)
    gains = []
    for train, test in (map(_sample, split) for split in splits):
        scale = Units(X[train], power=1, evenness=1)
        earlier, later = scale(X[train]), scale(Horizon.of(X, times, train).at_the_end()(X[test]))
        known, errors = truth[train].toarray(), []
        for weight in weights[train], by_recency(weights[train], times[train]):
            mean = np.average(known, axis=0, weights=weight)
            model = KernelRidge(alpha=0.5, kernel="rbf", gamma=0.5)
            model.fit(earlier, known - mean, weight / weight.mean())
            errors.append(
                np.square(model.predict(later) + mean - truth[test].toarray()).sum(axis=1)
            )
        gains.append(weights[test] * (errors[0] - errors[1]))
    return bool(np.concatenate(gains).sum() > 0)


def _sample(rows: IntArray) -> IntArray:
    return np.random.default_rng(0).permutation(rows)[:_TRIAL_ROWS]
