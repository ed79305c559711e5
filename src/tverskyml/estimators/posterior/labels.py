"""The first half of the default posterior: each label's probability, from several parts."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from tverskyml._typing import FloatArray, IntArray, Matrix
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

    def take(self, rows: slice) -> "Evidence":
        own = None if self.own is None else self.own[rows]
        return Evidence(
            self.logits[rows], self.neighbours[rows], self.neighbour_marginals[rows], own
        )


class Scorer(Protocol):
    """A part that can score a training row as if it had been left out, and so needs no folds."""

    name: str

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        """Returns the ``features`` of ``examples.held_out``."""

    def features(self, X: Matrix) -> FloatArray:
        """Kinds × rows × labels, for the blend."""


class GivenScores:
    """For X that holds another model's score for each label."""

    name = "the given scores"

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        scores = examples.X
        self.mean, self.range = scores.mean(axis=0), (scores.min(axis=0), scores.max(axis=0))
        self.unit = 2 / (float(np.std(scores - self.mean)) or 1)
        return self.features(scores[examples.held_out])

    def features(self, X: Matrix) -> FloatArray:
        return ((X.clip(*self.range) - self.mean) * self.unit)[None]


class LabelModel:
    """Blends the forest, the ``scorers``, and those ``specialists`` that prove useful."""

    def __init__(self, scorers: Sequence[Scorer], specialists: Sequence[Specialist]) -> None:
        self.scorers, self.specialists = list(scorers), list(specialists)

    def fit(self, examples: Examples, rng: np.random.RandomState, n_jobs: int | None) -> Evidence:
        """Returns the evidence on ``examples.held_out``, from parts that did not see each row."""
        held = examples.held_out
        report("fitting the forest")
        self.neighbours = Neighbours().fit(examples, rng, n_jobs)
        near = self.neighbours.weights(examples.X[held], held)
        marginals = self.neighbours.marginals(near)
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
        logits = self.blend.fit(np.concatenate(features), examples)
        return Evidence(logits.clip(*self.range), near, marginals, held)

    def evidence(self, X: Matrix) -> Evidence:
        near = self.neighbours.weights(X)
        marginals = self.neighbours.marginals(near)
        features = [self._forest_features(marginals)]
        features += [scorer.features(X) for scorer in self.scorers]
        features += [specialist.features(X) for specialist in self.specialists]
        logits = self.blend.logits(np.concatenate(features))
        return Evidence(logits.clip(*self.range), near, marginals)

    def _forest_features(self, marginals: FloatArray) -> FloatArray:
        return (soft_logit(marginals) - soft_logit(self.neighbours.prior))[None]
