"""Per-label models, which cost a fit per label and fold, and so must earn their place."""

from typing import Any, Protocol

import numpy as np

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml.estimators.posterior.blend import Blend
from tverskyml.estimators.posterior.examples import Examples, log_losses
from tverskyml.estimators.progress import report

_TRIAL_LABELS = 12
_LEAST_GAIN, _LEAST_NATS = 0.003, 1.5


class Specialist(Protocol):
    """Its scores are logits less those of the prior, averaged over the folds that it was given."""

    name: str

    def prepare(self, examples: Examples, n_jobs: int | None) -> Any:
        """Start afresh, and return the features in the form that ``add_fold`` takes."""

    def add_fold(
        self, prepared: Any, examples: Examples, fold: IntArray, labels: IntArray, seed: int
    ) -> FloatArray:
        """Fit ``labels`` without the rows of ``fold``, and return those rows' scores."""

    def features(self, X: Matrix) -> FloatArray:
        """1 × rows × labels."""


def fit_if_useful(
    specialist: Specialist, examples: Examples, others: FloatArray, seed: int, n_jobs: int | None
) -> FloatArray | None:
    """The held-out ``features``; or None if a trial adds too little to the features ``others``.

    The trial is one fold of a few labels.
    """
    prepared, (fold, *later_folds) = specialist.prepare(examples, n_jobs), examples.folds
    labels, tried = np.arange(len(examples.prior)), _trial_labels(examples.prior)
    scores = np.zeros((len(fold), len(labels)))
    scores[:, tried] = specialist.add_fold(prepared, examples, fold, tried, seed)

    def loss(features: FloatArray) -> float:
        cells = examples.truth[fold][:, tried], examples.cell_weight[fold][:, tried]
        logits = Blend(examples.prior[tried]).fit(features[..., tried], *cells)
        return log_losses(logits, *cells).sum()

    before = loss(others[:, : len(fold)])
    gain = before - loss(np.r_[others[:, : len(fold)], scores[None]])
    is_useful = gain > _LEAST_GAIN * before + _LEAST_NATS
    share, verdict = gain / (before + 1e-9), "kept" if is_useful else "left out"
    report(f"{specialist.name}: {share:.1%} off the log loss in a trial; {verdict}")
    if not is_useful:
        return None
    held_out = [scores, *(np.zeros((len(rows), len(labels))) for rows in later_folds)]
    for number, (rows, scores) in enumerate(zip(examples.folds, held_out, strict=True)):
        report(f"fitting {specialist.name}, fold {number + 1} of {len(held_out)}")
        for block in examples.label_blocks(labels if number else np.setdiff1d(labels, tried)):
            scores[:, block] = specialist.add_fold(prepared, examples, rows, block, seed + number)
    return np.vstack(held_out)[None]


def _trial_labels(prior: FloatArray) -> IntArray:
    """Labels from common to rare, spread as the positive cells are."""
    if len(prior) <= _TRIAL_LABELS:
        return np.arange(len(prior))
    order = np.argsort(-prior, kind="stable")
    share = np.cumsum(prior[order]) / prior.sum()
    marks = (np.arange(_TRIAL_LABELS) + 0.5) / _TRIAL_LABELS
    return np.unique(order[np.searchsorted(share, marks)])
