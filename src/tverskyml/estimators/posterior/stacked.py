"""The default posterior: models of single labels are blended, and then weigh label sets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.utils import check_random_state

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, row_blocks
from tverskyml.decoding.averages import HeldOut
from tverskyml.decoding.exact import Distribution, one_hot, row_of_entry
from tverskyml.estimators.posterior.boosting import BoostedTrees
from tverskyml.estimators.posterior.examples import Examples
from tverskyml.estimators.posterior.labels import GivenScores, LabelModel, Scorer
from tverskyml.estimators.posterior.linear import LinearModels
from tverskyml.estimators.posterior.mixture import Mixture, merge
from tverskyml.estimators.posterior.proposals import IndependentDraws, Proposer, SeenSets
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.ridge import KernelRidge
from tverskyml.estimators.progress import report

_STRENGTHS = 2.0 ** np.arange(10, -4, -1)
_MIXTURE_ROWS = 1000


class Repeats:
    """What a row's own copies in the training data say of it.

    The other parts are judged on rows that they have never seen, so their risks are honest for new
    rows. Where features take few values most rows are not new, and their copies are the best
    evidence. With n copies, they get the share n / (n + strength), and the other parts the rest.
    """

    def fit(
        self, examples: Examples, Y: BoolArray, truth: Distribution, held_out: FloatArray
    ) -> None:
        """Y and ``truth`` label the rows and the examples; ``held_out`` holds the marginals."""
        n_copies = np.bincount(examples.of_row)
        place = np.full(len(n_copies), -1)
        place[examples.held_out] = np.arange(len(held_out))

        # Predict each copy from the other copies and the other parts.
        rows = np.flatnonzero(((n_copies > 1) & (place >= 0))[examples.of_row])
        of_row, own, weight = examples.of_row[rows], Y[rows], examples.row_weight[rows, None]
        copies = one_hot(of_row, len(n_copies))
        rest = (copies @ (copies.T @ weight) - weight).clip(1e-300)
        others = ((copies @ (copies.T @ (weight * own)) - weight * own) / rest).clip(0, 1)
        n, model = n_copies[of_row, None] - 1, held_out[place[of_row]]
        errors = [
            np.sum(weight * ((n * others + s * model) / (n + s) - own) ** 2) for s in _STRENGTHS
        ]
        strength = _STRENGTHS[np.argmin(errors)]

        kept = np.flatnonzero(n_copies > 1)
        kept = kept[np.argsort(examples.keys[kept])]
        self.keys, self.share = examples.keys[kept], n_copies[kept] / (n_copies[kept] + strength)
        self.sets, self.weights = truth.sets, truth.weights[kept]

    def mix_marginals(self, keys: IntArray, marginals: FloatArray) -> FloatArray:
        copies = self._copies(keys)
        return (1 - copies.sum(axis=1))[:, None] * marginals + (copies @ self.sets).toarray()

    def mix(self, keys: IntArray, model: Distribution) -> Distribution:
        copies = self._copies(keys)
        if not copies.nnz:
            return model
        row = row_of_entry(model.weights)
        return merge(
            np.r_[row, row_of_entry(copies)],
            sparse.vstack([model.sets[model.weights.indices], self.sets[copies.indices]], "csr"),
            np.r_[model.weights.data * (1 - copies.sum(axis=1))[row], copies.data],
        )

    def _copies(self, keys: IntArray) -> sparse.csr_array:
        """Rows × sets: the part of each row's distribution that its copies give."""
        rows = np.flatnonzero(np.isin(keys, self.keys))
        found = np.searchsorted(self.keys, keys[rows])
        shares = sparse.csr_array((self.share[found], (rows, found)), (len(keys), len(self.keys)))
        return shares @ self.weights


class StackedPosterior(FittedPosterior):
    """``labels`` gives each label's probability, and ``proposers`` the sets that it then weighs."""

    def __init__(self, labels: LabelModel, proposers: Sequence[Proposer]) -> None:
        self.labels, self.mixture, self.repeats = labels, Mixture(proposers), Repeats()

    def fit(
        self, rows: Rows, Y: FloatArray, weights: FloatArray, random_state: Any, n_jobs: int | None
    ) -> Self:
        """Y may hold NaN, and every weight is positive."""
        rng = check_random_state(random_state)
        examples = Examples.merge(rows, Y, weights, rng)
        logits = self.labels.fit(examples, rng, n_jobs)
        held, marginals = examples.held_out[: len(logits)], expit(logits)
        examples = replace(examples, folds=[held])
        self.held_out = HeldOut(marginals, examples.truth[held], examples.cell_weight[held])

        report("weighing label sets")
        complete = self._fill_unknown(Y, examples, logits, rng)
        truth = examples.label_sets(complete)
        evidence = self.labels.held_out_evidence(examples, logits[:_MIXTURE_ROWS])
        self.mixture.fit(examples, truth, evidence, rng)
        self.repeats.fit(examples, complete, truth, marginals)
        return self

    def distribution(self, rows: Rows) -> Distribution:
        return self.repeats.mix(rows.keys, self.mixture.distribution(self.labels.evidence(rows)))

    def marginals(self, rows: Rows) -> FloatArray:
        return self.repeats.mix_marginals(rows.keys, expit(self.labels.evidence(rows).logits))

    def _fill_unknown(
        self, Y: FloatArray, examples: Examples, held_out: FloatArray, rng: np.random.RandomState
    ) -> BoolArray:
        """Whole label sets, with each unknown label drawn from its probability."""
        if not np.isnan(Y).any():
            return Y == 1
        logits = np.empty(examples.truth.shape)
        logits[examples.held_out] = held_out
        for rows in row_blocks(np.setdiff1d(np.arange(len(logits)), examples.held_out), 10_000):
            logits[rows] = self.labels.evidence(examples.rows.take(rows)).logits
        drawn = rng.random_sample(Y.shape) < expit(logits)[examples.of_row]
        return np.where(np.isnan(Y), drawn, Y == 1)


def fit_default(*arguments: Any, viewers: Sequence[Scorer] = ()) -> StackedPosterior:
    """``TverskyClassifier``'s posterior. The arguments are those of ``StackedPosterior.fit``."""
    labels = LabelModel([KernelRidge()], [LinearModels(), BoostedTrees()], viewers)
    return StackedPosterior(labels, [SeenSets(), IndependentDraws()]).fit(*arguments)


def fit_on_scores(*arguments: Any) -> StackedPosterior:
    """``TverskyDecoder``'s posterior, whose features are another model's scores."""
    labels = LabelModel([KernelRidge(), GivenScores()], [])
    return StackedPosterior(labels, [SeenSets(), IndependentDraws()]).fit(*arguments)
