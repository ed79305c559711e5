"""What a scikit-learn user would write in place of TverskyClassifier: a model per label.

Each model gives out-of-fold scores for the training rows and scores for the test rows.
"""

from itertools import product
from typing import Any

import numpy as np
from problems import Problem
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, normalize

from tverskyml.metrics import tversky_loss

Scores = tuple[np.ndarray, np.ndarray]


def logistic(problem: Problem) -> Scores:
    """With the one penalty that has the least out-of-fold log loss."""
    X, Y, X_test, _ = problem
    scale = normalize if sparse.issparse(X) else StandardScaler().fit(X).transform
    X, X_test = scale(X), scale(X_test)
    best, least = None, np.inf
    for C in 3.0 ** np.arange(0 if sparse.issparse(X) else -5, 7):
        model = LogisticRegression(C=C, max_iter=300)
        held_out = _out_of_fold(model, X, Y)
        if (loss := log_loss(Y.ravel(), held_out.ravel())) >= least:
            break
        best, least = (model, held_out), loss
    return best[1], _per_label(best[0], X, Y, X_test)


def boosted(problem: Problem) -> Scores:
    """Twelve leaves at a rate of 0.1, stopped early."""
    X, X_test = (A.toarray() if sparse.issparse(A) else A for A in (problem.X, problem.X_test))
    model = HistGradientBoostingClassifier(
        max_leaf_nodes=12, max_iter=300, early_stopping=True, random_state=0
    )
    return _out_of_fold(model, X, problem.Y), _per_label(model, X, problem.Y, X_test)


def thresholded(
    scores: Scores, Y: np.ndarray, top: tuple[bool, ...], gamma: float, delta: float
) -> np.ndarray:
    """The labels above the best threshold. ``top`` holds the choices for adding the top label."""

    def rule(p: np.ndarray, threshold: float, keep_top: bool) -> np.ndarray:
        return (p > threshold) | keep_top & (np.arange(p.shape[1]) == p.argmax(axis=1)[:, None])

    best = min(
        product(np.arange(1, 50) / 50, top),
        key=lambda choice: tversky_loss(Y, rule(scores[0], *choice), gamma=gamma, delta=delta),
    )
    return rule(scores[1], *best)


def _out_of_fold(model: Any, X: Any, Y: np.ndarray) -> np.ndarray:
    scores = np.empty(Y.shape)
    for train, test in KFold(3, shuffle=True, random_state=0).split(Y):
        scores[test] = _per_label(model, X[train], Y[train], X[test])
    return scores


def _per_label(model: Any, X: Any, Y: np.ndarray, X_new: Any) -> np.ndarray:
    scores = np.tile(Y.mean(axis=0), (X_new.shape[0], 1))
    for label in np.flatnonzero(np.minimum(Y.sum(axis=0), (1 - Y).sum(axis=0)) >= 2):
        scores[:, label] = clone(model).fit(X, Y[:, label]).predict_proba(X_new)[:, 1]
    return scores
