"""One way to scale features for every linear or kernel model."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from tverskyml._typing import Matrix
from tverskyml._validation import dense

_SPARSE_BELOW = 0.15
_OUTLIER = 6.0


class Scaler:
    """Fills missing cells, and scales so that a row's squared length is about 1.

    Mostly-zero data, such as text, stays sparse: columns are divided by their largest magnitude
    and rows by their length. Other data is standardised, with outliers clipped. The content
    decides, not the container, so dense and sparse copies give the same model.
    """

    def __init__(self, X: Matrix) -> None:
        n_filled = X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X)
        self.is_sparse = n_filled < _SPARSE_BELOW * X.shape[0] * X.shape[1]
        if self.is_sparse:
            largest = dense(abs(_without_nan(X)).max(axis=0)).ravel()
            self.factor = np.divide(1, largest, out=np.zeros(len(largest)), where=largest > 0)
            return
        X = dense(X)
        known = ~np.isnan(X)
        n_known = np.maximum(known.sum(axis=0), 1)
        self.mean = X.sum(axis=0, where=known) / n_known
        deviation = np.sqrt(np.square(X - self.mean).sum(axis=0, where=known) / n_known)
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
        # Standardising an indicator would blow up the rare ones.
        two_valued = ((X == low) | (X == high) | ~known).all(axis=0)
        spread = np.where(two_valued, (high - low) / 2, deviation)
        self.factor = np.divide(1, spread, out=np.zeros(len(spread)), where=high > low)
        self.length = np.sqrt(np.square(deviation * self.factor).sum()) or 1.0

    def __call__(self, X: Matrix) -> Matrix:
        """X scaled, in single precision."""
        if self.is_sparse:
            X = _without_nan(X)
            X.data *= self.factor[X.indices]
            return normalize(X, copy=False).astype(np.float32)
        standard = np.nan_to_num((dense(X) - self.mean) * self.factor, copy=False)
        return np.ascontiguousarray(standard.clip(-_OUTLIER, _OUTLIER) / self.length, np.float32)


def _without_nan(X: Matrix) -> sparse.csr_array:
    X = sparse.csr_array(X, dtype=float, copy=True)
    X.sum_duplicates()
    X.data[np.isnan(X.data)] = 0
    X.eliminate_zeros()
    return X
