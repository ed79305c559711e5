"""Kernel ridge regression that tunes itself by its closed-form leave-one-out error."""

import numpy as np
from scipy import linalg, sparse
from sklearn.metrics.pairwise import rbf_kernel

from tverskyml._typing import FloatArray, IntArray, Matrix
from tverskyml._validation import dense
from tverskyml.estimators.base import row_blocks
from tverskyml.estimators.scaling import Scaler

_GAMMAS = (0.125, 0.5, 1.0, 2.0)  # for rows of about unit length
_PENALTIES = 3.0 ** np.arange(-4, 4)
_TUNING_ROWS = 800
_LANDMARKS = 2500  # more rows than this are fitted by Nyström's method, in linear time


class KernelRidge:
    """``held_out`` holds leave-one-out predictions for the training rows ``validation``."""

    def __init__(
        self, X: Matrix, targets: sparse.csr_array, validation: IntArray, rng: np.random.RandomState
    ) -> None:
        self.scale, self.mean = Scaler(X), targets.mean(axis=0)
        X, centred = self.scale(X), (dense(targets) - self.mean).astype(np.float32)
        shuffled = rng.permutation(len(centred))
        sample = shuffled[:_TUNING_ROWS]
        self.landmarks = X[sample]
        everyone = np.arange(len(sample))
        self.gamma = min(
            _GAMMAS, key=lambda g: self._fit(X[sample], centred[sample], everyone, g)[0]
        )
        self.landmarks = X[np.sort(shuffled[:_LANDMARKS])]
        _, self.coefficients, held_out = self._fit(X, centred, validation, self.gamma)
        self.held_out = held_out + self.mean

    def predict(self, X: Matrix) -> FloatArray:
        kernel = _kernel(self.scale(X), self.landmarks, self.gamma)
        return kernel.astype(float) @ self.coefficients + self.mean

    def _fit(
        self, X: Matrix, targets: FloatArray, validation: IntArray, gamma: float
    ) -> tuple[float, FloatArray, FloatArray]:
        """At the best penalty: the leave-one-out error, coefficients and predictions."""
        # The features kernel(X) @ basis are orthogonal, with squared lengths `energy`.
        among_landmarks = _kernel(self.landmarks, self.landmarks, gamma)
        if len(targets) == len(among_landmarks):
            energy, vectors = linalg.eigh(among_landmarks, driver="evd")
            energy = energy.clip(1e-5)
            basis, features = vectors / np.sqrt(energy), vectors * np.sqrt(energy)
            projected, features = features.T @ targets, features[validation]
        else:
            gram, moments = (
                np.zeros(among_landmarks.shape),
                np.zeros((_LANDMARKS, targets.shape[1])),
            )
            for rows in row_blocks(np.arange(len(targets)), _LANDMARKS):
                kernel = _kernel(X[rows], self.landmarks, gamma).astype(float)
                gram += kernel.T @ kernel
                moments += kernel.T @ targets[rows]
            energy, basis = linalg.eigh(gram, among_landmarks + 1e-3 * np.eye(_LANDMARKS))
            projected = basis.T @ moments
            features = _kernel(X[validation], self.landmarks, gamma) @ basis

        truth, squares, trials = targets[validation], features**2, []
        for penalty in _PENALTIES.astype(features.dtype):
            shrink = 1 / (energy + penalty)
            leverage = (squares @ shrink)[:, None]
            held_out = (features @ (shrink[:, None] * projected) - leverage * truth) / (
                1 - leverage
            )
            trials.append((np.square(held_out - truth).sum(), shrink, held_out))
        error, shrink, held_out = min(trials, key=lambda trial: trial[0])
        return error, basis @ (shrink[:, None] * projected).astype(float), held_out


def _kernel(X: Matrix, landmarks: Matrix, gamma: float) -> FloatArray:
    # In double precision, so that a row's result does not depend on the rows beside it.
    return rbf_kernel(X.astype(float), landmarks.astype(float), gamma).astype(np.float32)
