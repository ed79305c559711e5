"""A score per row and label from any scikit-learn classifier, in or out of fold."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as take_rows  # public, despite its name
from sklearn.utils import get_tags

from tverskyml._util.arrays import FloatArray, IntArray, Matrix, dense
from tverskyml._util.errors import UserError
from tverskyml.estimators.posterior.given import weight_arguments
from tverskyml.estimators.posterior.keys import folds_by_key
from tverskyml.estimators.progress import report

_SURE_MARGIN = 3.0  # the score of a constant label, where the others have margins


def label_scores(model: Any, X: Matrix) -> FloatArray:
    """Rows × labels: the fitted model's probabilities, or else its margins."""
    if not hasattr(model, "predict_proba"):
        scores = _scoring_method(model)(X)
    elif isinstance(scores := model.predict_proba(X), list):  # an array per label
        pairs = zip(scores, model.classes_, strict=True)
        scores = np.column_stack([p @ (np.asarray(classes) == 1) for p, classes in pairs])
    scores = np.asarray(dense(scores), float)
    if not np.isfinite(scores).all():
        raise UserError(f"{type(model).__name__} gave scores that are not finite numbers.")
    return scores.reshape(len(scores), -1)


def cross_fit(
    estimator: Any,
    X: Matrix,
    Y: FloatArray,
    weights: FloatArray,
    cv: Any,
    keys: IntArray,
    random_state: Any,
) -> tuple[Any, FloatArray]:
    """A model of all the rows that have weight, and those rows' out-of-fold scores."""
    _scoring_method(estimator)
    kept = np.flatnonzero(weights)
    if not isinstance(cv, Integral):
        splits = check_cv(cv).split(X, np.nan_to_num(Y).astype(int))
        folds = [(np.intersect1d(a, kept), np.intersect1d(b, kept)) for a, b in splits]
    elif int(cv) >= 2:
        folds = [(kept[a], kept[b]) for a, b in folds_by_key(keys[kept], int(cv), random_state)]
    else:
        raise UserError(f"cv must be at least 2, but found {cv}.")
    if not np.array_equal(np.sort(np.concatenate([test for _, test in folds])), kept):
        raise UserError("cv must hold out each row exactly once, as KFold and GroupKFold do.")

    def fitted(rows: IntArray) -> Any:
        return _fit(estimator, take_rows(X, rows), Y[rows], weights[rows])

    scores = np.empty(Y.shape)
    for number, (train, test) in enumerate(folds, 1):
        report(f"cross-fitting {type(estimator).__name__}, fold {number} of {len(folds)}")
        if len(test):
            scores[test] = label_scores(fitted(train), take_rows(X, test))
    report(f"fitting {type(estimator).__name__} on all rows")
    return fitted(kept), scores[kept]


class PerLabel:
    """A model per label, each fitted on the rows where its label is known.

    A label with one class among those rows has that class in place of a model.
    """

    def __init__(self, models: list[Any], sure: tuple[float, float]) -> None:
        self.models, self.sure = models, sure

    def decision_function(self, X: Matrix) -> FloatArray:
        scores = np.empty((X.shape[0] if hasattr(X, "shape") else len(X), len(self.models)))
        for label, model in enumerate(self.models):
            is_constant = isinstance(model, int)
            scores[:, label] = self.sure[model] if is_constant else label_scores(model, X)[:, -1]
        return scores


def _fit(estimator: Any, X: Matrix, Y: FloatArray, weights: FloatArray) -> Any:
    def fitted(X: Matrix, y: FloatArray, weights: FloatArray) -> Any:
        return clone(estimator).fit(X, y.astype(int), **weight_arguments(estimator, weights))

    if isinstance(estimator, OneVsRestClassifier) and np.ptp(weights):
        estimator = estimator.estimator  # it passes weights on only with metadata routing
    last = estimator
    while isinstance(last, Pipeline):
        last = last.steps[-1][1]
    tags = get_tags(last)
    takes_all = tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
    # These two hand a constant label to their base model, which most often refuses it.
    if isinstance(last, MultiOutputClassifier | ClassifierChain):
        takes_all = bool(np.ptp(Y, axis=0).all())
    if takes_all and Y.shape[1] > 1 and not np.isnan(Y).any():
        return fitted(X, Y, weights)
    models: list[Any] = []
    for y in Y.T:
        known = np.flatnonzero(~np.isnan(y))
        if len(np.unique(y[known])) < 2:
            models.append(int(y[known].any()))
        else:
            target = y[known] if tags.target_tags.single_output else y[known, None]
            models.append(fitted(take_rows(X, known), target, weights[known]))
    has_probabilities = hasattr(estimator, "predict_proba")
    return PerLabel(models, (0, 1) if has_probabilities else (-_SURE_MARGIN, _SURE_MARGIN))


def _scoring_method(model: Any) -> Any:
    for name in ("predict_proba", "decision_function"):
        if hasattr(model, name):
            return getattr(model, name)
    raise UserError(
        f"{type(model).__name__} has neither predict_proba nor decision_function. "
        "Compute its scores yourself, and pass them to TverskyDecoder() as X."
    )
