"""Two sources of label sets for a row: those seen in training, and draws of independent labels."""

from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import qmc

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml.decoding.exact import Distribution, row_of_entry
from tverskyml.estimators.posterior.examples import Examples, soft_logit
from tverskyml.estimators.posterior.keys import entry_keys
from tverskyml.estimators.posterior.labels import Evidence

_SHORTLIST, _MOST_SEEN = 600, 96
_N_DRAWS = 128


class Proposals(NamedTuple):
    """At least one label set for each row, in the order of the rows."""

    row: IntArray
    sets: sparse.csr_array
    features: FloatArray
    """Kinds × proposals."""


class Proposer(Protocol):
    start: tuple[float, ...]
    """Coefficients for its features that give fair log-probabilities before any fitting."""

    def fit(
        self,
        examples: Examples,
        truth: Distribution,
        held_out: Evidence,
        rng: np.random.RandomState,
    ) -> None:
        """``truth`` holds the label sets of all examples."""

    def propose(self, evidence: Evidence) -> Proposals: ...


class SeenSets:
    """The label sets of the row's neighbours and the common ones. They carry label dependence."""

    start: tuple[float, ...] = (0.5, 0, 0.5, -0.25, 0, 0, 0, 0, 0)

    def fit(
        self,
        examples: Examples,
        truth: Distribution,
        held_out: Evidence,
        rng: np.random.RandomState,
    ) -> None:
        (self.sets, self.sets_of_example), self.offset = truth, logit(examples.prior)
        self.weight, self.counts = examples.weight, examples.weight @ truth.weights

    def propose(self, evidence: Evidence) -> Proposals:
        seen, near = self._shortlist(evidence.neighbours)
        n_rows, near_logits = len(seen), soft_logit(evidence.neighbour_marginals)
        row, counts = np.indices(seen.shape)[0], self.counts[seen]
        if evidence.own is not None:  # a held-out row does not vouch for its own set
            own = self.sets_of_example[evidence.own] * self.weight[evidence.own, None]
            counts = counts - sparse.csr_array(own)[row.ravel(), seen.ravel()].reshape(seen.shape)
        log_near = np.log(near + self._floor(counts.clip(0)) + 1e-12)

        # Keep the sets that look likeliest once the blend has corrected the forest.
        cells = by_cell(row.ravel(), self.sets[seen.ravel()], n_rows)
        rough = log_near + 0.7 * (cells @ (evidence.logits - near_logits).ravel()).reshape(
            seen.shape
        )
        rough[counts < 1e-9] = -np.inf
        ranked = np.sort(rough, axis=1)
        is_kept = rough >= np.maximum(ranked[:, -_MOST_SEEN:][:, :1], ranked[:, -1:] - 12)
        row, sets, cells = row[is_kept], self.sets[seen[is_kept]], cells[is_kept.ravel()]

        size = np.diff(sets.indptr)
        length = np.sqrt(size.clip(1))
        features = [
            log_near[is_kept],
            np.log(counts[is_kept].clip(0.1)),
            cells @ evidence.logits.ravel(),
            cells @ near_logits.ravel(),
            sets @ self.offset / 2,
            size,
            size == 0,
            cells @ expit(evidence.logits).ravel() / length,
            cells @ evidence.neighbour_marginals.ravel() / length,
        ]
        return Proposals(row, sets, np.array(features))

    def _shortlist(self, neighbours: sparse.csr_array) -> tuple[IntArray, FloatArray]:
        """Rows × places: the sets with most weight among the neighbours or overall; the former."""
        near = neighbours @ self.sets_of_example
        common = np.argsort(-self.counts, kind="stable")[:_SHORTLIST]
        seen, weights = np.empty((near.shape[0], len(common)), int), []
        mass = np.zeros(len(self.counts))
        floor = self._floor(self.counts) + 1e-15 * np.arange(len(mass))  # breaks ties
        for row, (start, stop) in enumerate(pairwise(near.indptr)):
            found = near.indices[start:stop]
            mass[found] = near.data[start:stop]
            pool = np.concatenate([found, common[mass[common] == 0]])
            seen[row] = pool[
                np.argpartition(mass[pool] + floor[pool], -len(common))[-len(common) :]
            ]
            weights.append(mass[seen[row]])
            mass[found] = 0
        return seen, np.array(weights)

    def _floor(self, counts: FloatArray) -> FloatArray:
        return 0.02 * counts / len(self.weight)


class IndependentDraws:
    """Sets drawn as if labels were independent given the row. They need not have been seen.

    The random numbers are fixed, so a row's draws do not depend on the rows beside it.
    """

    start: tuple[float, ...] = (1, 1, 0, 0)

    def fit(
        self,
        examples: Examples,
        truth: Distribution,
        held_out: Evidence,
        rng: np.random.RandomState,
    ) -> None:
        n_labels = len(examples.prior)
        # Sobol points spread the draws evenly over the combinations of the likeliest labels.
        points = rng.random_sample((_N_DRAWS, n_labels))
        points[:, :32] = qmc.Sobol(min(n_labels, 32), scramble=False).random(_N_DRAWS)
        self.draws_of_rank = np.argsort(points, axis=0).T.copy()
        self.rounding = rng.random_sample(n_labels)
        # Independent labels get the sizes wrong: they may give an empty set where no row has one.
        seen = np.bincount(
            np.diff(truth.sets.indptr), examples.weight @ truth.weights, n_labels + 1
        )
        drawn = np.bincount(np.diff(self._draw(held_out.logits[:500]).indptr), minlength=len(seen))
        self.size_odds = np.log((seen + 1) / (drawn * (seen.sum() / drawn.sum()) + 1))

    def propose(self, evidence: Evidence) -> Proposals:
        draws = self._draw(evidence.logits)
        row = np.arange(draws.shape[0]) // _N_DRAWS
        _, first, count = np.unique(entry_keys(row, draws), return_index=True, return_counts=True)
        row, sets = row[first], draws[first]
        size = np.diff(sets.indptr)
        odds = by_cell(row, sets, len(evidence.logits)) @ evidence.logits.ravel()
        return Proposals(row, sets, np.array([np.log(count), self.size_odds[size], size, odds / 2]))

    def _draw(self, logits: FloatArray) -> sparse.csr_array:
        """(Rows · draws) × labels. Each label is in its share of a row's draws."""
        n_rows, n_labels = logits.shape
        ranked = np.argsort(-logits, axis=1, kind="stable")
        p = expit(np.take_along_axis(logits, ranked, axis=1))
        counts = (p * _N_DRAWS + self.rounding).astype(int).clip(max=_N_DRAWS).ravel()
        cell = np.repeat(np.arange(counts.size), counts)
        turn = np.arange(len(cell)) - (np.cumsum(counts) - counts)[cell]
        draw = cell // n_labels * _N_DRAWS + self.draws_of_rank[cell % n_labels, turn]
        members = np.ones(len(cell)), (draw, ranked.ravel()[cell])
        return sparse.csr_array(members, (n_rows * _N_DRAWS, n_labels))


def by_cell(row: IntArray, sets: sparse.csr_array, n_rows: int) -> sparse.csr_array:
    """Sets × (rows · labels): multiplying by it sums each set's scores in its own row."""
    cells = row[row_of_entry(sets)] * sets.shape[1] + sets.indices
    return sparse.csr_array((sets.data, cells, sets.indptr), (len(row), n_rows * sets.shape[1]))
