"""Rows as unit vectors, and the training rows that are nearest to one."""

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.preprocessing import normalize

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml._util.entries import from_entries, products_at, pruned, top_entries
from tverskyml.estimators.posterior.examples import Units
from tverskyml.estimators.progress import report

Near = tuple[IntArray, FloatArray]  # rows × places: training rows, and their cosines, from the top

_N_NEIGHBOURS = 64
_ROWS_PER_TERM = 400  # the index lists a term's heaviest rows, so a search does not grow with them
_BLOCK_ROWS = 256


class Index:
    def __init__(self, X: Matrix) -> None:
        self.units = Units(X, power=0.5, evenness=1)
        if self.units.scaler.is_sparse:
            n_filled = np.bincount(self.units(X).indices, minlength=X.shape[1])
            self.units.emphasis = 1 + np.log((X.shape[0] + 1) / (n_filled + 1))
        self.vectors = self.vectors_of(X)
        self.by_term = pruned(self.vectors.T, _ROWS_PER_TERM) if self.is_sparse else None

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.vectors)

    def vectors_of(self, X: Matrix) -> Matrix:
        if sparse.issparse(scaled := self.units(X)):
            return sparse.csr_array(normalize(scaled, copy=False))
        # With a constant beside them, the cosine tells lengths apart as well as directions.
        return normalize(np.c_[scaled, np.ones(len(scaled), np.float32)], copy=False)

    def near(self, vectors: Matrix) -> Near:
        if not self.is_sparse:
            # In double precision, so that a row's result does not depend on the rows beside it.
            cosines = vectors.astype(float) @ self.vectors.T.astype(float)
            rows, shifted = top_entries(2 + cosines.astype(np.float32), _N_NEIGHBOURS)
            return rows, shifted - 2
        found, rough = top_entries(vectors @ self.by_term, 2 * _N_NEIGHBOURS)
        cosines = products_at(vectors, self.vectors, found) * (rough != 0)
        return top_entries(from_entries(found, cosines, self.vectors.shape[0]), _N_NEIGHBOURS)

    def near_each(self, n_jobs: int | None) -> Near:
        """For the training rows themselves."""
        n_rows = self.vectors.shape[0]
        blocks = Parallel(n_jobs, require="sharedmem", return_as="generator")(
            delayed(self.near)(self.vectors[start : start + _BLOCK_ROWS])
            for start in range(0, n_rows, _BLOCK_ROWS)
        )
        parts = []
        for number, (rows, cosines) in enumerate(blocks):
            if number % 100 == 0:
                report(f"finding similar rows: {number * _BLOCK_ROWS:,} of {n_rows:,} done")
            parts.append((rows, cosines.astype(np.float32)))
        return np.vstack([rows for rows, _ in parts]), np.vstack([cosines for _, cosines in parts])
