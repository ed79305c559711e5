"""Logistic regression that chooses its own penalty: the ``logistic`` base model.

scikit-learn's ``LogisticRegressionCV`` fails on classes rarer than its folds, which are the rule
here, and fits labels one at a time.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax
from sklearn.utils.validation import check_is_fitted, validate_data

from tverskyml._util.arrays import FEATURES, BoolArray, FloatArray, Matrix, canonical
from tverskyml.classifier.base import tuning_folds
from tverskyml.classifier.base_models.fitting import LogProbaClassifier
from tverskyml.classifier.base_models.scaling import Scaler

_C_GRID = 4.0 ** np.arange(-1, 8)


@dataclass(kw_only=True, eq=False, repr=False)
class TunedLogistic(LogProbaClassifier):
    """Multinomial for a 1-D ``y``; for a 0/1 matrix, a binary model per column with one penalty.

    Unless ``C`` is given, it is raised for as long as the log loss on held-out training rows falls.
    """

    C: float | None = None
    random_state: Any = None

    def fit(self, X: Matrix, y: Matrix) -> Self:
        """Fit on X (n_rows, n_features) and y (n_rows,) or (n_rows, n_labels). Return self."""
        X, y = validate_data(self, canonical(X), y, multi_output=True, **FEATURES)
        self._scale = Scaler(X)
        self._multinomial = y.ndim == 1
        if self._multinomial:
            self.classes_: Any = np.unique(y)
        else:
            self.classes_ = [np.array([False, True])] * y.shape[1]
        X, targets = self._scale(X), y[:, None] == self.classes_ if self._multinomial else y != 0

        self.C_, start = (self.C, None) if self.C else self._choose_c(X, targets)
        self._weights = fit_weights(X, targets, self.C_, start, multinomial=self._multinomial)
        return self

    def predict_log_proba(self, X: Matrix) -> Any:
        """Return log probabilities of shape (n_rows, n_classes), or a list for a 2-D ``y``."""
        check_is_fitted(self)
        X = self._scale(validate_data(self, canonical(X), reset=False, **FEATURES))
        logits = _logits(X, self._weights).astype(float)
        if self._multinomial:
            return log_softmax(logits, axis=1)
        return list(log_expit(np.stack([-logits.T, logits.T], axis=2)))

    def _choose_c(self, X: Matrix, targets: BoolArray) -> tuple[float, Any]:
        """The best C, and weights near its solution."""
        folds = tuning_folds(len(targets), self.random_state)
        fits: list[Any] = [None] * len(folds)
        kind = self._multinomial
        best, least = _C_GRID[0], np.inf
        for C in _C_GRID:
            trial, held_out_loss = [], 0.0
            for (train, test), start in zip(folds, fits, strict=True):
                trial.append(fit_weights(X[train], targets[train], C, start, multinomial=kind))
                held_out_loss += _loss(_logits(X[test], trial[-1]), targets[test], kind)[0]
            if held_out_loss >= least:
                break
            best, least, fits = C, held_out_loss, trial
        return best, np.mean(fits, axis=0)


def fit_weights(
    X: Matrix,
    targets: BoolArray,
    C: float,
    start: FloatArray | None = None,
    *,
    multinomial: bool = False,
    free: BoolArray | None = None,
    row_weights: FloatArray | None = None,
) -> FloatArray:
    """The weights, with the intercepts as their last row. Those not marked ``free`` stay at 0.

    ``row_weights`` are for binary models.
    """
    # The intercepts are pulled weakly to the smoothed prior, so an absent class stays finite.
    prior = (targets.sum(axis=0) + 0.5) / (len(targets) + 1)
    centre = np.zeros((X.shape[1] + 1, targets.shape[1]))
    centre[-1] = np.log(prior if multinomial else prior / (1 - prior))
    penalty = np.r_[np.full(X.shape[1], 1 / C), 0.1][:, None]
    # Rescaled by the Hessian's diagonal at the prior, so rare and common labels converge alike.
    squares = np.r_[(X * X).sum(axis=0), len(targets)][:, None]
    unit = (squares * prior * (1 - prior) + penalty) ** -0.5
    if free is not None:
        unit[:-1] *= free

    def objective(flat: FloatArray) -> tuple[float, FloatArray]:
        offset = flat.reshape(centre.shape) * unit
        loss, residual = _loss(_logits(X, centre + offset), targets, multinomial, row_weights)
        gradient = np.vstack([X.T @ residual, residual.sum(axis=0)]) + penalty * offset
        return loss + np.sum(penalty * offset**2) / 2, (gradient * unit).ravel()

    first = np.zeros(centre.size) if start is None else ((start - centre) / unit).ravel()
    options = {"maxiter": 200, "maxcor": 5, "ftol": 1e-4}
    solution = minimize(objective, first, jac=True, method="L-BFGS-B", options=options)
    return centre + solution.x.reshape(centre.shape) * unit


def _loss(
    logits: FloatArray, targets: BoolArray, multinomial: bool, row_weights: FloatArray | None = None
) -> tuple[float, FloatArray]:
    """The summed log loss, and its gradient in the logits."""
    if multinomial:
        log_proba = log_softmax(logits, axis=1)
        return -log_proba[targets].sum(dtype=float), np.exp(log_proba) - targets
    odds = np.exp(logits.clip(-60, 60))
    if row_weights is not None:
        weights = row_weights.astype(odds.dtype)[:, None]
        losses = np.log(1 + odds) - targets * logits.clip(max=60)
        return (weights * losses).sum(dtype=float), weights * (odds / (1 + odds) - targets)
    loss = np.log(1 + odds).sum(dtype=float) - logits[targets].clip(max=60).sum(dtype=float)
    return loss, odds / (1 + odds) - targets


def _logits(X: Matrix, weights: FloatArray) -> FloatArray:
    weights = weights.astype(np.float32)
    return X @ weights[:-1] + weights[-1]
