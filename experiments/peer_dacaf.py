"""DaCaF's predictions for the leaderboard. It needs NumPy 1, so it runs apart:

    tverskyml export experiment=leaderboard output=results/leaderboard_export
    python3.11 -m venv .peers/dacaf && .peers/dacaf/bin/pip install dacaf-mlc==1.3.0
    .peers/dacaf/bin/python experiments/peer_dacaf.py results/leaderboard_export results/dacaf

As in its authors' pipeline, it is a chain of logistic regressions on standardised features. Inner
folds choose their C by log loss. For each scenario they also choose among its rules: Hamming,
subset accuracy, and F-beta at nine values of beta, which include the scenario's own.

It scores all 2^L label sets of each row, so it runs on the datasets with up to 14 labels. The next
have 19, which is 32 times the work for a row.
"""

import math
from typing import Any, Self

import numpy as np
from dacaf_mlc import probability_classifier_chains as dacaf
from exported import Ways, main
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

C_GRID = 4.0 ** np.arange(-5, 3)
BETAS = 10 ** np.linspace(-1, 1, 9)
BATCH_CELLS = 2**21


class Link(BaseEstimator):
    """Logistic regression, which also takes a label that never varies."""

    def __init__(self, C: float) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        self.mean_ = y.mean()
        varies = 0 < self.mean_ < 1
        self.model_ = LogisticRegression(C=self.C, max_iter=5000).fit(X, y) if varies else None
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        if self.model_ is None:
            return np.tile([1 - self.mean_, self.mean_], (len(X), 1))
        return self.model_.predict_proba(X)


def ways(C: float, X: Any, Y: Any, X_new: Any) -> Ways:
    chain = dacaf.ProbabilisticClassifierChain(Link(C))
    chain.fit(X, Y)
    batch = max(1, BATCH_CELLS // (X.shape[1] << Y.shape[1]))
    stats = chain.compute_stats(X_new, batch_size=batch)
    found = {f"F-beta at {beta:.3g}": dacaf.bop_fmeasure(stats, beta) for beta in BETAS}
    return found | {"Hamming": dacaf.bop_hamming(stats), "subset": dacaf.bop_subset(stats)}


def peer(X: Any, Y: Any, X_new: Any) -> Any:
    X, X_new = (each.toarray() if sparse.issparse(each) else each for each in (X, X_new))
    X, X_new = map(StandardScaler().fit(X).transform, (X, X_new))
    folds = list(KFold(5, shuffle=True, random_state=0).split(X))
    folds = folds[: math.ceil(400 / len(folds[0][1]))]

    def log_loss(C: float) -> float:
        total = 0.0
        for train, test in folds:
            for label, y in enumerate(Y.T):
                inputs = np.c_[X, Y[:, :label]]
                chances = Link(C).fit(inputs[train], y[train]).predict_proba(inputs[test])
                total -= np.log(chances[np.arange(len(test)), y[test]].clip(1e-6)).sum()
        return total

    C = min(C_GRID, key=log_loss)
    trials = [ways(C, X[train], Y[train], X[test]) for train, test in folds]
    held_out = {way: np.vstack([trial[way] for trial in trials]) for way in trials[0]}
    return np.vstack([Y[test] for _, test in folds]), held_out, ways(C, X, Y, X_new), {"C": C}


if __name__ == "__main__":
    main(peer, most_labels=14)
