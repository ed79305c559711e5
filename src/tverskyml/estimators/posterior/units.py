"""Features in the units that the kernel and the linear models expect."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from tverskyml._util.arrays import FloatArray, Matrix
from tverskyml.estimators.scaling import Scaler

_OUTLIER = 6.0


class Units:
    """Rows with a squared length of about 1, in single precision.

    Dense data is standardised. In sparse data so are the mostly filled columns, such as numbers
    beside text. The others are divided by their largest magnitude and raised to ``power``, and
    each row is divided by its length to the power ``evenness``.
    """

    def __init__(self, X: Matrix, *, power: float, evenness: float) -> None:
        self.power, self.evenness, self.scaler = power, evenness, Scaler(X)
        self.emphasis: FloatArray | None = None
        """A further factor for each column of sparse data."""
        if self.scaler.is_sparse:
            X = sparse.csc_array(X)
            self.numbers = np.flatnonzero((X != 0).sum(axis=0) > 0.9 * X.shape[0])
            self.standardise = Scaler(X[:, self.numbers].toarray()) if len(self.numbers) else None
            self.length = 1.0
            self.length = float(np.sqrt(row_norms(self(X), squared=True).mean())) or 1.0

    @np.errstate(over="ignore")
    def __call__(self, X: Matrix) -> Matrix:
        if not self.scaler.is_sparse:
            return self.scaler(X)
        X = sparse.csr_array(X)
        factor = self.scaler.factor.copy()
        factor[self.numbers] = 0
        values = (np.nan_to_num(X.data) * factor[X.indices]).clip(-_OUTLIER, _OUTLIER)
        values = np.sign(values) * abs(values) ** self.power
        scaled = sparse.csr_array((values, X.indices, X.indptr), X.shape)
        if self.standardise:
            places = sparse.eye_array(X.shape[1], format="csr")[self.numbers]
            scaled = scaled + sparse.csr_array(self.standardise(X[:, self.numbers])) @ places
        if self.emphasis is not None:
            scaled.data *= self.emphasis[scaled.indices]
        lengths = self.length * row_norms(scaled).clip(1e-9) ** self.evenness
        scaled.data /= np.repeat(lengths, np.diff(scaled.indptr))
        scaled = scaled.astype(np.float32)
        scaled.eliminate_zeros()
        return scaled
