"""The forest as a part of the posterior: which training rows speak for a new one."""

from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import nnls

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml.estimators.posterior.examples import Examples
from tverskyml.estimators.posterior.forest import SCALES, Forest

_MIX_PENALTY = 3.0  # pulls the blend toward equal shares when rows are few
_MOST_TREES = 200  # larger data gets down to half as many
_MIX_ROWS = 800


class Neighbours:
    """Blends the forest's scales so as to predict the labels of held-out rows best."""

    def fit(self, examples: Examples, rng: np.random.RandomState, n_jobs: int | None) -> Self:
        n_trees = min(_MOST_TREES, max(_MOST_TREES // 2, 300_000 // len(examples.weight)))
        self.forest = Forest(n_trees).fit(examples, rng, n_jobs)
        self.weight, self.prior = examples.weight, examples.prior
        known = examples.cell_weight / examples.weight[:, None]
        self.positive = sparse.csr_array(examples.truth * known)
        self.unknown = sparse.csr_array((1 - known) * (known < 0.999))

        rows = examples.held_out[:_MIX_ROWS]
        truth = examples.truth[rows]
        scale = np.sqrt(examples.cell_weight[rows] / truth.sum(axis=1, keepdims=True).clip(1))
        errors = []
        for self.mix in np.eye(len(SCALES)):
            marginals = self.marginals(self.weights(examples.X[rows], rows))
            errors.append((scale * (marginals - truth)).ravel())
        # A quadratic problem on the simplex.
        gram = np.inner(errors, errors) + _MIX_PENALTY * np.eye(len(SCALES))
        root = linalg.cholesky(gram / gram.max())
        mix = nnls(np.vstack([root, np.ones(len(root))]), np.eye(len(root) + 1)[-1])[0]
        self.mix = mix / mix.sum()
        return self

    def weights(self, X: Matrix, own: IntArray | None = None) -> sparse.csr_array:
        """Rows × examples, each row summing to 1. See ``Forest.neighbours`` for ``own``."""
        weights = self.forest.neighbours(X, self.mix, own)
        weights.data *= self.weight[weights.indices]
        weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
        return weights

    def marginals(self, weights: sparse.csr_array) -> FloatArray:
        """Each label's share among the neighbours in which it is known."""
        known = weights.sum(axis=1)[:, None] - (weights @ self.unknown).toarray()
        return ((weights @ self.positive).toarray() + 0.01 * self.prior) / (known + 0.01)
