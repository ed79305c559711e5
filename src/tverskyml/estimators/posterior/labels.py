"""The first half of the default posterior: each label's probability, from several parts."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.special import expit

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml.estimators.base import row_blocks
from tverskyml.estimators.posterior.blend import BlendInContext
from tverskyml.estimators.posterior.examples import Examples, soft_logit
from tverskyml.estimators.posterior.neighbours import Neighbours
from tverskyml.estimators.posterior.specialists import Specialist, fit_if_useful
from tverskyml.estimators.progress import report

_CERTAIN = 40.0  # the logit of a label that never varies


class Evidence(NamedTuple):
    """What is known of some rows before their label sets are weighed."""

    logits: FloatArray
    """Rows × labels, from the blend."""
    neighbours: sparse.csr_array
    """Rows × examples."""
    neighbour_marginals: FloatArray
    own: IntArray | None = None
    """Which examples these rows are, if they are held out."""


class Scorer(Protocol):
    """A part that can score a training row as if it had been left out, and so needs no folds."""

    name: str

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        """Returns the ``features`` of ``examples.held_out``."""

    def features(self, X: Matrix) -> FloatArray:
        """Kinds × rows × labels, for the blend."""


class GivenScores:
    """For X that holds another model's logit or margin for each label."""

    name = "the given scores"

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        self.range = examples.X.min(axis=0), examples.X.max(axis=0)
        forms = self._forms(examples.X)
        self.mean = forms.mean(axis=1, keepdims=True)
        self.unit = 2 / (forms - self.mean).std(axis=(1, 2), keepdims=True).clip(1e-9)
        return self.features(examples.X[examples.held_out])

    def features(self, X: Matrix) -> FloatArray:
        return (self._forms(X) - self.mean) * self.unit

    def _forms(self, scores: FloatArray) -> FloatArray:
        """As they are, and softened, since many models are too sure of their extremes."""
        scores = scores.clip(*self.range)
        return np.array([scores, soft_logit(expit(scores))])


class LabelModel:
    """Blends the forest, the ``scorers``, and those ``specialists`` that prove useful."""

    def __init__(self, scorers: Sequence[Scorer], specialists: Sequence[Specialist]) -> None:
        self.scorers, self.specialists = list(scorers), list(specialists)

    def fit(self, examples: Examples, rng: np.random.RandomState, n_jobs: int | None) -> FloatArray:
        """Returns the logits of ``examples.held_out``, from parts that did not see each row."""
        report("fitting the forest")
        self.neighbours = Neighbours().fit(examples, rng, n_jobs)
        blocks = row_blocks(examples.held_out, 4000)
        marginals = np.vstack([self._near(examples.X[own], own)[1] for own in blocks])
        features = [self._forest_features(marginals)]
        for scorer in self.scorers:
            report(f"fitting {scorer.name}")
            features.append(scorer.fit(examples, rng))
        for specialist in list(self.specialists):
            seed = rng.randint(2**30)
            scores = fit_if_useful(specialist, examples, np.concatenate(features), seed, n_jobs)
            if scores is None:
                self.specialists.remove(specialist)
            else:
                features.append(scores)

        is_seen = examples.truth.any(axis=0)
        is_missed = (examples.cell_weight * (1 - examples.truth)).any(axis=0)
        self.range = _CERTAIN * np.where([is_seen & ~is_missed, is_seen], 1, -1)
        self.blend = BlendInContext()
        return self.blend.fit(np.concatenate(features), examples).clip(*self.range)

    def held_out_evidence(self, examples: Examples, logits: FloatArray) -> Evidence:
        """For the first held-out examples, whose ``logits`` came from ``fit``."""
        own = examples.held_out[: len(logits)]
        return Evidence(logits, *self._near(examples.X[own], own), own)

    def evidence(self, X: Matrix) -> Evidence:
        near, marginals = self._near(X)
        features = [self._forest_features(marginals)]
        features += [scorer.features(X) for scorer in self.scorers]
        features += [specialist.features(X) for specialist in self.specialists]
        logits = self.blend.logits(np.concatenate(features))
        return Evidence(logits.clip(*self.range), near, marginals)

    def _near(self, X: Matrix, own: IntArray | None = None) -> tuple[sparse.csr_array, FloatArray]:
        weights = self.neighbours.weights(X, own)
        return weights, self.neighbours.marginals(weights)

    def _forest_features(self, marginals: FloatArray) -> FloatArray:
        return (soft_logit(marginals) - soft_logit(self.neighbours.prior))[None]
