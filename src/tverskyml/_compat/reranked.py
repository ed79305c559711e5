"""The default posterior of the first release, kept so that its pickles predict as they did."""

import numpy as np
from scipy import sparse

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml.decoding.exact import one_hot, row_of_entry
from tverskyml.estimators.posterior.forest import Forest
from tverskyml.estimators.posterior.mixture import softmax_by_row
from tverskyml.estimators.posterior.protocol import FixedSets
from tverskyml.estimators.posterior.ridge import KernelRidge


class RerankedForest(FixedSets):
    """A forest's label sets, re-ranked by a log-linear model. Only unpickling makes one."""

    forest: Forest
    ridge: KernelRidge
    members: sparse.csr_array
    vectors: sparse.csr_array
    counts: IntArray
    mix: FloatArray
    coefficients: FloatArray

    def weights(self, X: Matrix) -> sparse.csr_array:
        set_of_row = one_hot(vars(self.forest)["set_of_row"], len(self.sets))
        proposed = self.forest.neighbours(X, self.mix) @ set_of_row
        row, sets = row_of_entry(proposed), proposed.indices
        evidence = [np.log(proposed.data + 1e-5), np.log(self.counts[sets])]
        evidence.append(np.diff(self.members.indptr)[sets])
        for scores in ((proposed @ self.vectors).toarray(), self.ridge.predict(X)):
            evidence.append((self.vectors @ scores.T)[sets, row])
            evidence.append((self.members @ np.log(scores.clip(0) + 0.02).T)[sets, row])
        proposed.data = softmax_by_row(self.coefficients @ np.array(evidence), proposed.indptr)
        return proposed
