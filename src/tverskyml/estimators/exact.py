"""The classifier to use: a posterior over label sets, decoded exactly."""

from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.decoding.exact import MAX_NODES, Decision, check_budget, decode_distinct
from tverskyml.estimators.base import LossAwareClassifier
from tverskyml.estimators.estimates import base_model
from tverskyml.estimators.leaves import Leaves
from tverskyml.estimators.posterior.reranked import RerankedForest
from tverskyml.estimators.powerset import Posterior, Powerset, marginals, weight_blocks
from tverskyml.estimators.sharing import shared

_FORESTS = (
    RandomForestClassifier,
    RandomForestRegressor,
    ExtraTreesClassifier,
    ExtraTreesRegressor,
)


class TverskyClassifier(LossAwareClassifier):
    """Predicts the label set with the least expected Tversky loss.

    Features may be dense or sparse, on any scale, with NaN for missing values.

    Parameters
    ----------
    estimator : classifier, optional
        Models the label sets: a scikit-learn forest, or any classifier with ``predict_proba``,
        which gets a class per label set. The default needs no tuning, and is usually best.
    gamma, delta : float
        The weights of false positives and false negatives: (1, 1) is Jaccard and (½, ½) is F1.
        Changing them needs no refit.
    max_nodes : int
        The search budget per row. Changing it needs no refit.
    random_state : int, RandomState or None
        Seeds the default posterior. A given ``estimator`` keeps its own seed.
    n_jobs : int, optional
        Threads for the default posterior's trees and for decoding; −1 is one per core.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> TverskyClassifier(gamma=2, delta=1).fit(X, Y).predict(X[:3]).shape
    (3, 5)
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        gamma: float = 1,
        delta: float = 1,
        max_nodes: int = MAX_NODES,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.gamma = gamma
        self.delta = delta
        self.max_nodes = max_nodes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def decide(self, X: Matrix) -> Decision:
        """The predictions, with each row's expected loss and a lower bound on it.

        Both are relative to the estimated posterior, not the true one.
        """
        return self._decide(self._check(X))

    def predict_proba(self, X: Matrix) -> FloatArray:
        """The probability of each label, of shape (n_rows, n_labels)."""
        X = self._check(X)
        return marginals(self._posterior, X)

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        check_budget(self.max_nodes)
        self._posterior: Posterior
        if isinstance(self.estimator, _FORESTS):
            self._posterior = shared(Leaves, self.estimator, X, Y)
        elif self.estimator is not None or (Y[0] == Y).all():
            self._posterior = shared(Powerset, base_model(self.estimator, probabilistic=True), X, Y)
        else:
            self._posterior = shared(RerankedForest, X, Y, self.random_state, self.n_jobs)

    def _predict(self, X: Matrix) -> IntArray:
        return self._decide(X).labels

    def _decide(self, X: Matrix) -> Decision:
        loss, sets = self._loss(), sparse.csr_array(self._posterior.sets)
        check_budget(self.max_nodes)
        parts = Parallel(self.n_jobs, require="sharedmem")(
            delayed(decode_distinct)(sets, weights, loss, self.max_nodes)
            for weights in weight_blocks(self._posterior, X)
        )
        return Decision(*map(np.concatenate, zip(*parts, strict=True)))
