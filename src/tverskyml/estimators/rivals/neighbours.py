"""Zhang and Zhou's ML-kNN. scikit-multilearn's no longer runs on today's scikit-learn."""

import numpy as np
from sklearn.metrics import pairwise_distances_chunked

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.rivals.one_threshold import OneThreshold
from tverskyml.estimators.scaling import Scaler

_K_GRID = (5, 10, 20, 40)


class MLkNN(OneThreshold):
    """Bayes' rule on how many of a row's k neighbours carry each label, with Laplace smoothing.

    ``k_`` has the least leave-one-out log loss. Sparse data is compared by cosine.
    """

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        self._scale, self._labels = Scaler(X), Y.copy()
        self._rows = self._scale(X).astype(float)
        neighbours = self._nearest(X, max(1, min(_K_GRID[-1], len(Y) - 1)), leave_out=True)
        least = np.inf
        for k in sorted({min(k, neighbours.shape[1]) for k in _K_GRID}):
            votes = self._votes(neighbours[:, :k])
            tally = np.zeros((2, k + 1, Y.shape[1]))
            np.add.at(tally, (Y.astype(int), votes, np.arange(Y.shape[1])), 1)
            held_out = _posterior(tally, votes, left_out=(~Y, Y))
            if (loss := -np.log(np.where(Y, held_out, 1 - held_out)).sum()) < least:
                least, self.k_, self._tally, best = loss, k, tally, held_out
        return best, Y

    def _marginals(self, X: Matrix) -> FloatArray:
        neighbours = self._nearest(X, self.k_, leave_out=False)
        return _posterior(self._tally, self._votes(neighbours), left_out=(0, 0))

    def _nearest(self, X: Matrix, k: int, *, leave_out: bool) -> IntArray:
        """Ties, which short texts are full of, go to the earlier row. ``NearestNeighbors`` breaks
        them differently from one processor to another."""

        def choose(distances: FloatArray, start: int) -> IntArray:
            n_rows = distances.shape[1]
            keys = np.rint(distances * 1e9).astype(np.int64) * n_rows + np.arange(n_rows)
            if leave_out:
                np.fill_diagonal(keys[:, start:], np.iinfo(np.int64).max)
            return np.sort(np.partition(keys, k - 1)[:, :k]) % n_rows

        metric = "cosine" if self._scale.is_sparse else "euclidean"
        blocks = pairwise_distances_chunked(
            self._scale(X).astype(float),
            self._rows,
            reduce_func=choose,
            metric=metric,
            working_memory=64,
        )
        return np.vstack(list(blocks))

    def _votes(self, neighbours: IntArray) -> IntArray:
        return self._labels[neighbours].sum(axis=1)


def _posterior(tally: FloatArray, votes: IntArray, left_out: tuple[Matrix, Matrix]) -> FloatArray:
    """``tally[y, v, i]`` counts the training rows where label i is y and has v votes."""
    joint = []
    for counts, own in zip(tally, left_out, strict=True):
        n_rows, n_alike = counts.sum(axis=0) - own, np.take_along_axis(counts, votes, 0) - own
        joint.append((n_rows + 1) * (n_alike + 1) / (n_rows + len(counts)))
    return joint[1] / (joint[0] + joint[1])
