"""Kernel ridge regression that tunes itself by its closed-form leave-one-out error."""

from typing import Self

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tverskyml._typing import FloatArray, IntArray, Matrix
from tverskyml._validation import dense
from tverskyml.estimators.base import row_blocks
from tverskyml.estimators.posterior.examples import Examples, soft_logit
from tverskyml.estimators.scaling import Scaler

_GAMMAS = (0.125, 0.5, 1.0, 2.0)  # for rows of about unit length
_PENALTIES = 2.0 ** np.arange(-5, 6)
_TUNING_ROWS = 600
_EXACT_ROWS = 5000
_LANDMARKS = 2500  # of Nyström's method, which fits more rows than that in linear time


class KernelRidge:
    """Scores the labels, with one Gaussian kernel for all. An unknown label counts as its prior."""

    def fit(self, examples: Examples, rng: np.random.RandomState) -> tuple[Self, FloatArray]:
        """Also returns the leave-one-out ``features`` of the held-out examples."""
        self.scale, self.mean = Scaler(examples.X), examples.prior
        X, weight, rows = self.scale(examples.X), examples.weight, examples.held_out
        known = examples.cell_weight / weight[:, None]
        targets = (examples.truth - self.mean) * known / known.mean(axis=0).clip(0.01)
        shuffled = rng.permutation(len(weight))
        sample = shuffled[:_TUNING_ROWS]
        self.gamma, penalty = _tune(X[sample], targets[sample], weight[sample])
        if len(weight) <= _EXACT_ROWS:
            self.landmarks, solve = X, self._solve_exactly
        else:
            self.landmarks, solve = X[np.sort(shuffled[:_LANDMARKS])], self._solve_on_landmarks
        self.coefficients, held_out = solve(X, targets, penalty / weight, rows)
        return self, self._features(held_out + self.mean)

    def predict(self, X: Matrix) -> FloatArray:
        # In double precision, so that a row's result does not depend on the rows beside it.
        distances = _distances(self.scale(X).astype(float), self.landmarks.astype(float))
        kernel = _gaussian(distances, self.gamma).astype(np.float32)
        return kernel.astype(float) @ self.coefficients + self.mean

    def features(self, X: Matrix) -> FloatArray:
        return self._features(self.predict(X))

    def _features(self, scores: FloatArray) -> FloatArray:
        return np.array(
            [soft_logit(scores, 0.02) - soft_logit(self.mean, 0.02), 4 * (scores - self.mean)]
        )

    def _solve_exactly(
        self, X: Matrix, targets: FloatArray, noise: FloatArray, rows: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        """The coefficients, and the leave-one-out predictions for ``rows``."""
        # With those rows last, their part of the inverse's diagonal needs only the factor's corner.
        order = np.r_[np.setdiff1d(np.arange(len(noise)), rows), rows]
        self.landmarks, targets = X[order], targets[order]
        kernel = _gaussian(_distances(self.landmarks, self.landmarks), self.gamma)
        kernel[np.diag_indices(len(noise))] += noise[order].clip(1e-2, 1e9)
        factor = linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        coefficients = linalg.cho_solve(
            (factor, True), targets.astype(np.float32), check_finite=False
        )
        n = len(rows)
        corner = linalg.lapack.strtri(factor[-n:, -n:], lower=True)[0]
        errors = coefficients[-n:] / np.square(corner).sum(axis=0)[:, None]
        return coefficients.astype(float), targets[-n:] - errors

    def _solve_on_landmarks(
        self, X: Matrix, targets: FloatArray, noise: FloatArray, rows: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        def kernel(X: Matrix) -> FloatArray:
            return _gaussian(_distances(X, self.landmarks), self.gamma).astype(float)

        gram = kernel(self.landmarks) + 1e-3 * np.eye(_LANDMARKS)
        moments, unit = np.zeros((_LANDMARKS, targets.shape[1])), noise[:, None] ** -0.5
        for block in row_blocks(np.arange(len(noise)), _LANDMARKS):
            weighted = kernel(X[block]) * unit[block]
            gram += weighted.T @ weighted
            moments += weighted.T @ (targets[block] * unit[block])
        factor = linalg.cholesky(gram, lower=True)
        coefficients, held = linalg.cho_solve((factor, True), moments), kernel(X[rows])
        whitened = linalg.solve_triangular(factor, (held * unit[rows]).T, lower=True)
        leverage = np.square(whitened).sum(axis=0)[:, None].clip(max=0.999)
        return coefficients, (held @ coefficients - leverage * targets[rows]) / (1 - leverage)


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
    """Squared distances, rows × landmarks."""
    if sparse.issparse(X) and landmarks.nnz > 0.01 * np.prod(landmarks.shape):
        products = landmarks @ dense(X).T if X is not landmarks else (A := dense(X)) @ A.T
        products = products.T if X is not landmarks else products
    else:
        products = safe_sparse_dot(X, landmarks.T, dense_output=True)
    products *= -2
    products += row_norms(X, squared=True)[:, None]
    products += row_norms(landmarks, squared=True)
    return products


def _gaussian(distances: FloatArray, gamma: float) -> FloatArray:
    """The kernel, in place."""
    distances *= -gamma
    return np.exp(distances.clip(-30, 0, out=distances), out=distances)
