"""Blend the forest's scales, then re-rank the label sets that it proposes.

Both steps minimise one proper score on held-out training rows: the squared error of the expected
label vector, plus half that of the probabilities of whole sets. The first term rewards a near
miss, as the Tversky loss does; the second matters as the loss approaches exact match.
"""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import minimize, nnls
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from tverskyml._jit import kernel
from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml._validation import dense
from tverskyml.decoding.exact import distinct_sets, one_hot
from tverskyml.estimators.posterior.forest import SCALES, Forest
from tverskyml.estimators.posterior.ridge import KernelRidge

_VALIDATION_ROWS = 1500
_WHOLE_SET_SHARE = 0.5
_MIX_PENALTY = 3.0  # pulls the blend toward equal shares when rows are few
_FLOOR = 0.02  # added before taking the logarithm of a label's score
NO_RERANKING = np.eye(7)[0]


class RerankedForest:
    """P(label set | x) over the label sets seen in training, of which there must be two or more."""

    def __init__(self, X: Matrix, Y: BoolArray, random_state: Any, n_jobs: int | None) -> None:
        rng = check_random_state(random_state)
        self.sets, set_of_row = distinct_sets(Y)
        self.counts = np.bincount(set_of_row)
        # "No label" counts as one more label, and each set has unit length, as each row counts
        # equally in the loss.
        self.members = sparse.csr_array(np.c_[self.sets, ~self.sets.any(axis=1)], dtype=float)
        self.vectors = normalize(self.members)

        rows = np.sort(rng.permutation(len(Y))[:_VALIDATION_ROWS])
        targets = self.vectors[set_of_row]
        self.forest = Forest(X, targets, set_of_row, rng, n_jobs)
        self.ridge = KernelRidge(X, targets, rows, rng)
        by_scale = [self.forest.weights(X[rows], only, rows) for only in np.eye(len(SCALES))]
        self.mix = self._fit_mix(by_scale, set_of_row[rows])
        proposed = self.forest.weights(X[rows], self.mix, rows)
        self.coefficients = self._fit_reranker(proposed, self.ridge.held_out, set_of_row[rows])

    def weights(self, X: Matrix) -> sparse.csr_array:
        proposed = self.forest.weights(X, self.mix)
        evidence = self._evidence(proposed, self.ridge.predict(X), self.counts[proposed.indices])
        return _softmax(self.coefficients @ evidence, proposed)

    def _fit_mix(self, by_scale: list[sparse.csr_array], truth: IntArray) -> FloatArray:
        """The blend with the least score: a quadratic problem on the simplex."""
        errors = [weights - one_hot(truth, len(self.sets)) for weights in by_scale]
        in_labels = np.array([dense(error @ self.vectors).ravel() for error in errors])
        in_sets = np.array([[(a * b).sum() for a in errors] for b in errors])
        gram = in_labels @ in_labels.T + _WHOLE_SET_SHARE * in_sets
        root = linalg.cholesky((gram + _MIX_PENALTY * np.eye(len(gram))) / len(truth))
        mix = nnls(np.vstack([root, np.ones(len(root))]), np.eye(len(root) + 1)[-1])[0]
        return mix / mix.sum()

    def _fit_reranker(
        self, proposed: sparse.csr_array, ridge_scores: FloatArray, truth: IntArray
    ) -> FloatArray:
        row_of = _row_of_entry(proposed)
        is_true = proposed.indices == truth[row_of]
        evidence = self._evidence(proposed, ridge_scores, self.counts[proposed.indices] - is_true)
        true_vectors, starts = dense(self.vectors[truth]), proposed.indptr[:-1]

        def score(coefficients: FloatArray) -> tuple[float, FloatArray]:
            weights = _softmax(coefficients @ evidence, proposed)
            p, error = weights.data, dense(weights @ self.vectors) - true_vectors
            moved = coefficients - NO_RERANKING
            value = np.sum(error**2) + _WHOLE_SET_SHARE * p @ (p - 2 * is_true)
            slope = _set_sums(error, self.vectors, proposed) + _WHOLE_SET_SHARE * (p - is_true)
            slope = p * (slope - np.add.reduceat(p * slope, starts)[row_of])
            return value + moved @ moved / 2, 2 * evidence @ slope + moved

        options = {"gtol": 0.05, "maxiter": 40}
        return minimize(score, NO_RERANKING, jac=True, method="BFGS", options=options).x

    def _evidence(
        self, proposed: sparse.csr_array, ridge_scores: FloatArray, counts: IntArray
    ) -> FloatArray:
        """The re-ranker's seven features of each proposed set."""
        evidence = [np.log(proposed.data + 1e-5), np.log(counts.clip(1))]
        evidence.append(np.diff(self.members.indptr)[proposed.indices])
        for scores in (dense(proposed @ self.vectors), ridge_scores):
            evidence.append(_set_sums(scores, self.vectors, proposed))
            evidence.append(_set_sums(np.log(scores.clip(0) + _FLOOR), self.members, proposed))
        return np.array(evidence)


def _softmax(logits: FloatArray, pattern: sparse.csr_array) -> sparse.csr_array:
    """Each row's softmax over the entries of ``pattern``."""
    starts, lengths = pattern.indptr[:-1], np.diff(pattern.indptr)
    p = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), lengths))
    p /= np.repeat(np.add.reduceat(p, starts), lengths)
    return sparse.csr_array((p, pattern.indices, pattern.indptr), pattern.shape)


def _row_of_entry(matrix: sparse.csr_array) -> IntArray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _set_sums(scores: FloatArray, sets: sparse.csr_array, pattern: sparse.csr_array) -> FloatArray:
    """``scores @ sets.T`` at the entries of ``pattern`` only."""
    return _sampled_product(
        scores, (sets.indptr, sets.indices, sets.data), (pattern.indptr, pattern.indices)
    )


@kernel()
def _sampled_product(
    scores: FloatArray,
    sets: tuple[IntArray, IntArray, FloatArray],
    pattern: tuple[IntArray, IntArray],
) -> FloatArray:
    (set_starts, labels, values), (row_starts, row_sets) = sets, pattern
    sums = np.empty(len(row_sets))
    for row in range(len(scores)):
        for entry in range(row_starts[row], row_starts[row + 1]):
            total = 0.0
            for member in range(set_starts[row_sets[entry]], set_starts[row_sets[entry] + 1]):
                total += scores[row, labels[member]] * values[member]
            sums[entry] = total
    return sums
