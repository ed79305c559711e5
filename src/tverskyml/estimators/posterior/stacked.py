"""The default posterior: models of single labels are blended, and then weigh label sets."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from tverskyml._util.arrays import BoolArray, FloatArray
from tverskyml.decoding.averages import HeldOut
from tverskyml.decoding.exact import Distribution
from tverskyml.estimators.base import row_blocks
from tverskyml.estimators.posterior.boosting import BoostedTrees
from tverskyml.estimators.posterior.examples import Examples
from tverskyml.estimators.posterior.labels import GivenScores, LabelModel
from tverskyml.estimators.posterior.linear import LinearModels
from tverskyml.estimators.posterior.mixture import Mixture
from tverskyml.estimators.posterior.proposals import IndependentDraws, Proposer, SeenSets
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.repeats import Repeats
from tverskyml.estimators.posterior.ridge import KernelRidge
from tverskyml.estimators.progress import report

_MIXTURE_ROWS = 1000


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
        held, marginals = examples.held_out, expit(logits)
        self.held_out = HeldOut(marginals, examples.truth[held], examples.cell_weight[held])

        report("weighing label sets")
        complete = self._fill_unknown(Y, examples, logits, rng)
        truth = examples.label_sets(complete)
        evidence = self.labels.held_out_evidence(examples, logits[:_MIXTURE_ROWS])
        self.mixture.fit(examples, truth, evidence, rng)
        self.repeats.fit(examples, complete, truth, marginals)
        return self

    def distribution(self, rows: Rows) -> Distribution:
        return self.repeats.mix(rows.keys, self.mixture.distribution(self.labels.evidence(rows.X)))

    def marginals(self, rows: Rows) -> FloatArray:
        return self.repeats.mix_marginals(rows.keys, expit(self.labels.evidence(rows.X).logits))

    def _fill_unknown(
        self, Y: FloatArray, examples: Examples, held_out: FloatArray, rng: np.random.RandomState
    ) -> BoolArray:
        """Whole label sets, with each unknown label drawn from its probability."""
        if not np.isnan(Y).any():
            return Y == 1
        logits = np.empty(examples.truth.shape)
        logits[examples.held_out] = held_out
        for rows in row_blocks(np.setdiff1d(np.arange(len(logits)), examples.held_out), 10_000):
            logits[rows] = self.labels.evidence(examples.X[rows]).logits
        drawn = rng.random_sample(Y.shape) < expit(logits)[examples.of_row]
        return np.where(np.isnan(Y), drawn, Y == 1)


def fit_default(*arguments: Any) -> StackedPosterior:
    """``TverskyClassifier``'s posterior. The arguments are those of ``StackedPosterior.fit``."""
    labels = LabelModel([KernelRidge()], [LinearModels(), BoostedTrees()])
    return StackedPosterior(labels, [SeenSets(), IndependentDraws()]).fit(*arguments)


def fit_on_scores(*arguments: Any) -> StackedPosterior:
    """``TverskyDecoder``'s posterior, whose features are another model's scores."""
    labels = LabelModel([KernelRidge(), GivenScores()], [])
    return StackedPosterior(labels, [SeenSets(), IndependentDraws()]).fit(*arguments)
