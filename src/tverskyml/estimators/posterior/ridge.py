"""Kernel ridge regression that tunes itself by its closed-form leave-one-out error."""

import math

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tverskyml._util.arrays import FloatArray, IntArray, Matrix, dense, row_blocks
from tverskyml.estimators.posterior.examples import Examples, Units, relevance, soft_logit

_GAMMAS = (0.125, 0.5, 1.0, 2.0)  # for rows of about unit length
_PENALTIES = 2.0 ** np.arange(-5, 6)
_TUNING_ROWS = 600
_HIDDEN_SHARE = 0.41  # of the rows, at most, while features are weighed
_EXACT_ROWS = 5000
_LANDMARKS = 2500  # of Nyström's method, which fits more rows than that in linear time


class KernelRidge:
    """Scores the labels, with one Gaussian kernel for all. An unknown label counts as its prior.

    On sparse data, the kernel weighs each feature by its relevance to the labels.
    """

    name = "kernel ridge regression"
    coefficients: FloatArray

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        """Returns the ``features`` of the held-out examples, each as if it had been left out."""
        self.scale, self.mean = Units(examples.X, power=1, evenness=1), examples.prior
        weight = examples.weight
        known = examples.cell_weight / weight[:, None]
        targets = (examples.truth - self.mean) * known / known.mean(axis=0).clip(0.01)
        shuffled, plain = rng.permutation(len(weight)), self.scale(examples.X)

        groups = _hidden_in_turn(examples) if sparse.issparse(plain) else [examples.held_out]
        # The last column tells how a row's score moves with the mean, which it has helped to set.
        with_ones = np.c_[targets, np.ones(len(targets))]
        held_out: list[FloatArray] = []
        for rows in groups:
            if sparse.issparse(plain):
                self.scale.emphasis = _emphasis(plain, examples, rows)
            X = self.scale(examples.X)
            if not held_out:
                sample = np.r_[rows, shuffled[~np.isin(shuffled, rows)]][:_TUNING_ROWS]
                self.gamma, penalty = _tune(X[sample], targets[sample], weight[sample])
            if len(weight) <= _EXACT_ROWS:
                held_out.append(self._solve_exactly(X, with_ones, penalty / weight, rows))
            else:
                self.landmarks = X[np.sort(shuffled[:_LANDMARKS])]
                held_out.append(self._solve_on_landmarks(X, with_ones, penalty / weight, rows))
        self.coefficients = np.ascontiguousarray(self.coefficients[:, :-1])
        scores, of_ones = np.hsplit(np.vstack(held_out), [-1])
        mean = examples.prior_without(examples.held_out)
        return _features(mean + scores + of_ones * (self.mean - mean), mean)

    def predict(self, X: Matrix) -> FloatArray:
        # In double precision, so that a row's result does not depend on the rows beside it.
        distances = _distances(self.scale(X).astype(float), self.landmarks.astype(float))
        kernel = _gaussian(distances, self.gamma).astype(np.float32)
        return kernel.astype(float) @ self.coefficients + self.mean

    def features(self, X: Matrix) -> FloatArray:
        return _features(self.predict(X), self.mean)

    def _solve_exactly(
        self, X: Matrix, targets: FloatArray, noise: FloatArray, rows: IntArray
    ) -> FloatArray:
        """Set the coefficients, and return the leave-one-out predictions for ``rows``."""
        # With those rows last, their part of the inverse's diagonal needs only the factor's corner.
        order = np.r_[np.setdiff1d(np.arange(len(noise)), rows), rows]
        self.landmarks, targets = X[order], targets[order].astype(np.float32)
        kernel = _gaussian(_distances(self.landmarks, self.landmarks), self.gamma)
        kernel[np.diag_indices(len(noise))] += noise[order].clip(1e-2, 1e9)
        factor = linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        self.coefficients = linalg.cho_solve((factor, True), targets, check_finite=False)
        if not (n := len(rows)):
            return targets[:0]
        corner = linalg.lapack.strtri(factor[-n:, -n:], lower=True)[0]
        return targets[-n:] - self.coefficients[-n:] / np.square(corner).sum(axis=0)[:, None]

    def _solve_on_landmarks(
        self, X: Matrix, targets: FloatArray, noise: FloatArray, rows: IntArray
    ) -> FloatArray:
        def kernel(X: Matrix) -> FloatArray:
            return _gaussian(_distances(X, self.landmarks), self.gamma).astype(float)

        gram = kernel(self.landmarks) + 1e-3 * np.eye(_LANDMARKS)
        moments, unit = np.zeros((_LANDMARKS, targets.shape[1])), noise[:, None] ** -0.5
        for block in row_blocks(np.arange(len(noise)), _LANDMARKS):
            weighted = kernel(X[block]) * unit[block]
            gram += weighted.T @ weighted
            moments += weighted.T @ (targets[block] * unit[block])
        factor = linalg.cholesky(gram, lower=True)
        self.coefficients = linalg.cho_solve((factor, True), moments)
        if not len(rows):
            return targets[:0]
        held = kernel(X[rows])
        whitened = linalg.solve_triangular(factor, (held * unit[rows]).T, lower=True)
        leverage = np.square(whitened).sum(axis=0)[:, None].clip(max=0.999)
        return (held @ self.coefficients - leverage * targets[rows]) / (1 - leverage)


def _features(scores: FloatArray, mean: FloatArray) -> FloatArray:
    return np.array([soft_logit(scores, 0.02) - soft_logit(mean, 0.02), 4 * (scores - mean)])


def _hidden_in_turn(examples: Examples) -> list[IntArray]:
    """The held-out rows in groups: none may help to weigh the features that then predict it.

    Where that hides many rows, a last, empty group gives a final model that uses them all.
    """
    held, n_rows = examples.held_out, len(examples.weight)
    groups = np.array_split(held, min(math.ceil(len(held) / (_HIDDEN_SHARE * n_rows)), len(held)))
    return [*groups, held[:0]] if len(held) > n_rows / 5 else groups


def _emphasis(X: Matrix, examples: Examples, hidden: IntArray) -> FloatArray:
    """Each feature's relevance to the labels at large, times its inverse document frequency."""
    spread, mean_square = examples.prior * (1 - examples.prior), np.zeros(X.shape[1])
    for labels in examples.label_blocks(np.arange(len(spread))):
        scores = relevance(X, examples.truth[:, labels], examples.training_weight(hidden, labels))
        mean_square += scores**2 @ (spread[labels] / spread.sum())
    n_filled = np.bincount(X.indices, minlength=X.shape[1])
    return np.sqrt(mean_square + 0.01) * (1 + np.log((X.shape[0] + 1) / (n_filled + 1)))


def _tune(X: Matrix, targets: FloatArray, weight: FloatArray) -> tuple[float, float]:
    """The kernel's width and the penalty with the least leave-one-out error."""
    root = np.sqrt(weight, dtype=np.float32)[:, None]
    distances, targets, trials = _distances(X, X), targets.astype(np.float32) * root, []
    for gamma in _GAMMAS:
        kernel = root * _gaussian(distances.copy(), gamma) * root.T
        energy, vectors = linalg.eigh(kernel, driver="evd", check_finite=False)
        projected, squares = vectors.T @ targets, vectors**2
        for penalty in _PENALTIES.tolist():
            shrink = 1 / (energy.clip(0) + penalty)
            errors = vectors @ (shrink[:, None] * projected) / (squares @ shrink)[:, None]
            trials.append((np.square(errors).sum(dtype=float), gamma, penalty))
    return min(trials)[1:]


def _distances(X: Matrix, landmarks: Matrix) -> FloatArray:
    """Squared distances, rows × landmarks. Dense products are faster from 1% of cells filled."""
    if not sparse.issparse(X) or landmarks.nnz < 0.01 * math.prod(landmarks.shape):
        products = safe_sparse_dot(X, landmarks.T, dense_output=True)
    elif X is landmarks and X.shape[1] < X.shape[0]:
        products = (full := dense(X)) @ full.T
    else:
        products = (landmarks @ dense(X).T).T
    products *= -2
    products += row_norms(X, squared=True)[:, None]
    products += row_norms(landmarks, squared=True)
    return products


def _gaussian(distances: FloatArray, gamma: float) -> FloatArray:
    """The kernel, in place."""
    distances *= -gamma
    return np.exp(distances.clip(-30, 0, out=distances), out=distances)
