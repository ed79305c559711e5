"""What a row's own copies in the training data say of it.

The other parts are judged on rows that they have never seen, so their risks are honest for new
rows. Where features take few values most rows are not new, and their copies are the best evidence.
"""

import numpy as np
from scipy import sparse

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray
from tverskyml.decoding.exact import Distribution, one_hot, row_of_entry
from tverskyml.estimators.posterior.examples import Examples
from tverskyml.estimators.posterior.mixture import merge

_STRENGTHS = 2.0 ** np.arange(10, -4, -1)


class Repeats:
    """With n copies, they get the share n / (n + strength), and the other parts the rest."""

    def fit(
        self, examples: Examples, Y: BoolArray, truth: Distribution, held_out: FloatArray
    ) -> None:
        """Y and ``truth`` label the rows and the examples; ``held_out`` holds the marginals."""
        n_copies = np.bincount(examples.of_row)
        place = np.full(len(n_copies), -1)
        place[examples.held_out] = np.arange(len(held_out))

        # Predict each copy from the other copies and the other parts.
        rows = np.flatnonzero(((n_copies > 1) & (place >= 0))[examples.of_row])
        of_row, own, weight = examples.of_row[rows], Y[rows], examples.row_weight[rows, None]
        copies = one_hot(of_row, len(n_copies))
        rest = (copies @ (copies.T @ weight) - weight).clip(1e-300)
        others = ((copies @ (copies.T @ (weight * own)) - weight * own) / rest).clip(0, 1)
        n, model = n_copies[of_row, None] - 1, held_out[place[of_row]]
        errors = [
            np.sum(weight * ((n * others + s * model) / (n + s) - own) ** 2) for s in _STRENGTHS
        ]
        strength = _STRENGTHS[np.argmin(errors)]

        kept = np.flatnonzero(n_copies > 1)
        kept = kept[np.argsort(examples.keys[kept])]
        self.keys, self.share = examples.keys[kept], n_copies[kept] / (n_copies[kept] + strength)
        self.sets, self.weights = truth.sets, truth.weights[kept]

    def mix_marginals(self, keys: IntArray, marginals: FloatArray) -> FloatArray:
        copies = self._copies(keys)
        return (1 - copies.sum(axis=1))[:, None] * marginals + (copies @ self.sets).toarray()

    def mix(self, keys: IntArray, model: Distribution) -> Distribution:
        copies = self._copies(keys)
        if not copies.nnz:
            return model
        row = row_of_entry(model.weights)
        return merge(
            np.r_[row, row_of_entry(copies)],
            sparse.vstack([model.sets[model.weights.indices], self.sets[copies.indices]], "csr"),
            np.r_[model.weights.data * (1 - copies.sum(axis=1))[row], copies.data],
        )

    def _copies(self, keys: IntArray) -> sparse.csr_array:
        """Rows × sets: the part of each row's distribution that its copies give."""
        rows = np.flatnonzero(np.isin(keys, self.keys))
        found = np.searchsorted(self.keys, keys[rows])
        shares = sparse.csr_array((self.share[found], (rows, found)), (len(keys), len(self.keys)))
        return shares @ self.weights
