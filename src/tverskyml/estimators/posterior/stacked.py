"""The default posterior: models of single labels are blended, and then weigh label sets."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from tverskyml._typing import BoolArray, FloatArray, Matrix
from tverskyml.decoding.averages import HeldOut
from tverskyml.decoding.exact import Distribution
from tverskyml.estimators.base import row_blocks
from tverskyml.estimators.posterior.blend import Blend
from tverskyml.estimators.posterior.boosting import BoostedTrees
from tverskyml.estimators.posterior.examples import Examples, soft_logit
from tverskyml.estimators.posterior.linear import LinearModels
from tverskyml.estimators.posterior.mixture import Mixture
from tverskyml.estimators.posterior.neighbours import Neighbours
from tverskyml.estimators.posterior.proposals import Evidence, IndependentDraws, SeenSets
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.repeats import Repeats
from tverskyml.estimators.posterior.ridge import KernelRidge
from tverskyml.estimators.posterior.specialists import fit_if_useful
from tverskyml.estimators.progress import report

_CERTAIN = 40.0
_MIXTURE_ROWS = 1500


def fit_default(rows, Y, weights, random_state, n_jobs):
    return StackedPosterior([KernelRidge()], [LinearModels(), BoostedTrees()]).fit(
        rows, Y, weights, random_state, n_jobs
    )


def fit_on_scores(rows, Y, weights, random_state, n_jobs):
    return StackedPosterior([KernelRidge(), GivenScores()], []).fit(
        rows, Y, weights, random_state, n_jobs
    )


class GivenScores:
    def fit(self, examples, rng):
        self.mean = examples.X.mean(axis=0)
        self.low, self.high = examples.X.min(axis=0), examples.X.max(axis=0)
        self.unit = 2 / ((examples.X - self.mean).std() or 1)
        return self, self.features(examples.X[examples.held_out])

    def features(self, X):
        return ((X.clip(self.low, self.high) - self.mean) * self.unit)[None]


class StackedPosterior(FittedPosterior):
    def __init__(self, scorers: list[Any], specialists: list[Any]) -> None:
        self.scorers, self.specialists = scorers, specialists

    def fit(
        self, rows: Rows, Y: FloatArray, weights: FloatArray, random_state: Any, n_jobs: int | None
    ) -> Self:
        rng = check_random_state(random_state)
        weights = (weights / weights.max()).clip(1e-9)
        examples = Examples.merge(rows, Y, weights, rng)
        features = self._fit_parts(examples, rng, n_jobs)
        self._fit_rest(examples, features, rows, Y, weights, rng)
        return self

    def _fit_parts(self, examples, rng, n_jobs):
        held = examples.held_out
        report("forest")
        self.neighbours = Neighbours().fit(examples, rng, n_jobs)
        near = self.neighbours.weights(examples.X[held], held)
        features = [self._forest_features(self.neighbours.marginals(near))]
        report("kernel")
        features += [scorer.fit(examples, rng)[1] for scorer in self.scorers]
        report("specialists")
        for specialist in self.specialists:
            scores = fit_if_useful(
                specialist, examples, np.concatenate(features), rng.randint(2**30), n_jobs
            )
            if scores is not None:
                self.scorers.append(specialist)
                features.append(scores)
        self.specialists = []
        return near, np.concatenate(features)

    def _fit_rest(self, examples, features, rows, Y, weights, rng):
        near, features = features
        held = examples.held_out
        report("blend")
        self.least = np.where((Y == 0).any(axis=0) | ~(Y == 1).any(axis=0), -_CERTAIN, _CERTAIN)
        self.most = np.where((Y == 1).any(axis=0), _CERTAIN, -_CERTAIN)
        cells = examples.truth[held], examples.cell_weight[held]
        self.blend = Blend(examples.prior)
        logits = self.blend.fit(features, *cells).clip(self.least, self.most)
        self.held_out = HeldOut(expit(logits), *cells)
        report("sets")
        Y = self._complete(examples, Y, logits, rng)
        first = slice(_MIXTURE_ROWS)
        evidence = Evidence(
            logits[first], near[first], self.neighbours.marginals(near[first]), held[first]
        )
        seen = SeenSets().fit(examples, Y, weights)
        sizes = np.bincount(Y.sum(axis=1), weights / weights.mean(), Y.shape[1] + 1)
        proposers = [seen, IndependentDraws().fit(evidence, sizes, rng)]
        truth = Distribution(seen.sets, seen.sets_of_example[held[first]])
        self.mixture = Mixture(proposers).fit(
            [p.propose(evidence) for p in proposers], truth, examples.weight[held[first]]
        )
        known = Distribution(seen.sets, seen.sets_of_example)
        self.repeats = Repeats().fit(examples, rows.keys, Y, weights, expit(logits), known)

    def distribution(self, rows: Rows) -> Distribution:
        return self.repeats.mix(rows.keys, self.mixture.distribution(self._evidence(rows.X)))

    def marginals(self, rows: Rows) -> FloatArray:
        return self.repeats.mix_marginals(rows.keys, expit(self._evidence(rows.X).logits))

    def _evidence(self, X: Matrix) -> Evidence:
        near = self.neighbours.weights(X)
        marginals = self.neighbours.marginals(near)
        features = [self._forest_features(marginals), *(s.features(X) for s in self.scorers)]
        logits = self.blend.logits(np.concatenate(features)).clip(self.least, self.most)
        return Evidence(logits, near, marginals, None)

    def _forest_features(self, marginals):
        return (soft_logit(marginals) - soft_logit(self.neighbours.prior))[None]

    def _complete(self, examples, Y, logits, rng) -> BoolArray:
        if not np.isnan(Y).any():
            return Y == 1
        p = np.vstack([self._evidence(X).logits for X in row_blocks(examples.X, 10_000)])
        p[examples.held_out] = logits
        return np.where(np.isnan(Y), rng.random_sample(Y.shape) < expit(p)[examples.of_row], Y == 1)
