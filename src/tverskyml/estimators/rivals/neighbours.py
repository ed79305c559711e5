"""Zhang and Zhou's ML-kNN. scikit-multilearn's no longer runs on today's scikit-learn."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.rivals.one_threshold import OneThreshold
from tverskyml.estimators.scaling import Scaler

_K_GRID = (5, 10, 20, 40)


class MLkNN(OneThreshold):
    """Bayes' rule on how many of a row's k neighbours carry each label, with Laplace smoothing.

    ``k_`` has the least leave-one-out log loss. Sparse data is compared by cosine.
    """

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        self._scale, self._labels = Scaler(X), Y.copy()
        metric = "cosine" if self._scale.is_sparse else "euclidean"
        self._index = NearestNeighbors(metric=metric, algorithm="brute").fit(self._scale(X))
        most = min(_K_GRID[-1], len(Y) - 1)
        neighbours = self._index.kneighbors(None, most, False) if most else np.zeros((1, 1), int)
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
        neighbours = self._index.kneighbors(self._scale(X), self.k_, return_distance=False)
        return _posterior(self._tally, self._votes(neighbours), left_out=(0, 0))

    def _votes(self, neighbours: IntArray) -> IntArray:
        return self._labels[neighbours].sum(axis=1)


def _posterior(tally: FloatArray, votes: IntArray, left_out: tuple[Matrix, Matrix]) -> FloatArray:
    """``tally[y, v, i]`` counts the training rows where label i is y and has v votes."""
    joint = []
    for counts, own in zip(tally, left_out, strict=True):
        n_rows, n_alike = counts.sum(axis=0) - own, np.take_along_axis(counts, votes, 0) - own
        joint.append((n_rows + 1) * (n_alike + 1) / (n_rows + len(counts)))
    return joint[1] / (joint[0] + joint[1])
