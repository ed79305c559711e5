"""What the classifiers that decode a posterior have in common."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix, as_csr, check_room, dense
from tverskyml._util.errors import UserError
from tverskyml.decoding.allowed import Allowed
from tverskyml.decoding.exact import Decision, check_budget, label_limits
from tverskyml.estimators.base import LossAwareClassifier
from tverskyml.estimators.decisions.known import Calibration, KnownRows
from tverskyml.estimators.decisions.policy import Beliefs, Policy
from tverskyml.estimators.decisions.promises import Promise, check_promise, cut_off
from tverskyml.estimators.decisions.rules import Rules, allowed_by, warn_of_broken_rules
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.progress import report, reporting
from tverskyml.estimators.sharing import shared
from tverskyml.metrics import tversky_loss
from tverskyml.metrics.label_sets import check_average, row_weights, split_unknown


class PosteriorClassifier(LossAwareClassifier):
    """Decodes a posterior over label sets. Subclasses check the rows and fit the posterior."""

    max_nodes: int
    n_jobs: int | None
    # These defaults serve models that were saved before the parameters existed.
    average: str = "samples"
    min_labels: int = 0
    max_labels: int | None = None
    sparse_output: bool = False
    promise: Promise | None = None
    rules: Rules | None = None
    verbose: bool = False
    _calibration: Calibration | None = None
    _tags: Sequence[Any] = ()  # the labels' names, where a Tagger knows them

    def fit(
        self,
        X: Matrix,
        y: Matrix = None,
        sample_weight: ArrayLike | None = None,
        *,
        Y: Matrix = None,
    ) -> Self:
        """Fit the model, and return it.

        X and y may each be an array, a data frame or a sparse matrix. The columns of data frames
        are kept as ``feature_names_in_`` and ``label_names_``.

        Args:
            X: The features, of shape (n_rows, n_features).
            y: The labels, of shape (n_rows, n_labels). Each is 0, 1, or NaN if it is unknown.
            sample_weight: A weight for each row. Only their ratios matter, and 0 leaves a row out.
            Y: Another name for ``y``.
        """
        self._check_parameters()
        Y = self._given_labels(y, Y)
        X, labels = self._validate(X, reset=True), sparse_labels(Y)
        weights = _weights(X, labels, sample_weight)
        names = self._tags or list(getattr(Y, "columns", range(labels.shape[1])))
        warn_of_broken_rules(self._allowed(names), labels, names)
        with reporting(self.verbose):
            self._posterior = self._fit_posterior(X, labels, weights)
            report("fitted")
        return self._name_labels(Y, labels.shape[1])._rely_on(None)

    def calibrate(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None = None) -> Self:
        """Keep labelled rows that are new to the model, for ``promise`` and ``estimate``.

        They take the place of its held-out rows, or of earlier ones, until the next ``fit``. No
        probability changes. The arguments are as in ``fit``. Returns the model.
        """
        check_is_fitted(self, "classes_")
        truth = sparse_labels(self._truth(y))
        if truth.shape[1] != len(self.classes_):
            raise UserError(
                f"y has {truth.shape[1]} labels, but the model has {len(self.classes_)}."
            )
        return self._calibrate(X, truth, sample_weight)

    def predict(self, X: Matrix) -> Matrix:
        """Return the predicted 0/1 labels, of shape (n_rows, n_labels)."""
        return self._output(self._predict(self._check_output(X)), np.int64)

    def decide(self, X: Matrix) -> Decision:
        """Return a ``Decision``: the predictions, each row's expected loss, and a bound on it.

        The loss and its lower bound are relative to the estimated posterior, not the true one. They
        are the row's own loss, whatever ``average`` is.
        """
        decision = self._decide(self._check_output(X))
        return decision._replace(labels=self._output(decision.labels, np.int64))

    def predict_proba(self, X: Matrix) -> Matrix:
        """Return each label's probability, of shape (n_rows, n_labels).

        With over 500 labels, those outside a row's shortlist get 0.
        """
        with reporting(self.verbose):
            return self._output(self._check_output(X).marginals(), np.float64)

    def accept(self, X: Matrix) -> BoolArray:
        """Under ``Promise(loss=…)``, return True for each row that needs no second look."""
        beliefs = self._check(X)
        self._policy()  # a promise that the rows cannot support says so first
        if (most_risk := self._most_risk()) is None:
            raise UserError(
                "accept needs a promise of a loss: set_params(promise=Promise(loss=0.1))."
            )
        return self._decide(beliefs).risk <= most_risk

    def estimate(self) -> pd.DataFrame:
        """Return how good the predictions on new rows should be, under the current settings.

        It needs no further fit: it scores the held-out rows, or those given to ``calibrate``.

        Returns:
            A frame of ``value``, ``low`` and ``high``, which is a 95% interval. Its index holds
            ``{ex,ma,mi}_{tversky,f1,precision,recall}``, ``hamming`` and ``zero_one``. A promise of
            a loss adds ``accepted``, the share of such rows, and ``accepted_tversky``, their loss.
        """
        check_is_fitted(self, "classes_")
        self._check_parameters()
        return self._known_rows("an estimate").estimate(self._policy(), self._most_risk())

    def score(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None = None) -> float:
        """Return one minus the Tversky loss under the model's ``average``, so higher is better."""
        loss: dict[str, Any] = {"gamma": self.gamma, "delta": self.delta, "average": self.average}
        predicted = self._predict(self._check(X))
        return 1 - tversky_loss(self._truth(y), predicted, sample_weight=sample_weight, **loss)

    @abstractmethod
    def _validate(self, X: Matrix, *, reset: bool) -> Matrix: ...

    @abstractmethod
    def _fit_posterior(self, X: Matrix, Y: Matrix, weights: FloatArray) -> FittedPosterior:
        """Y is CSR. It holds NaN for unknown labels, and some weights may be 0."""

    @abstractmethod
    def _rows(self, X: Matrix) -> Rows:
        """New rows, as the posterior takes them."""

    def _check_parameters(self) -> None:
        self._loss()
        check_budget(self.max_nodes)
        check_average(self.average)
        check_promise(self.promise)

    def _check(self, X: Matrix) -> Beliefs:
        check_is_fitted(self, "classes_")
        self._check_parameters()
        return self._beliefs(self._rows(self._validate(X, reset=False)))

    def _check_output(self, X: Matrix) -> Beliefs:
        beliefs = self._check(X)
        if not self.sparse_output:
            shape = beliefs.n_rows, len(self.classes_)
            check_room("the output", shape, "Set sparse_output=True.")
        return beliefs

    def _beliefs(self, rows: Rows) -> Beliefs:
        return Beliefs(
            len(rows.keys),
            lambda block: shared(self._posterior.marginals, rows.take(block)),
            lambda block: shared(self._posterior.distribution, rows.take(block)),
        )

    def _output(self, matrix: Matrix, dtype: type) -> Matrix:
        matrix = matrix.astype(dtype, copy=False)
        return sparse.csr_matrix(matrix).sorted_indices() if self.sparse_output else dense(matrix)

    def _predict(self, beliefs: Beliefs) -> Matrix:
        with reporting(self.verbose):
            return self._policy().predict(beliefs)

    def _decide(self, beliefs: Beliefs) -> Decision:
        with reporting(self.verbose):
            return self._policy().decide(beliefs)

    def _allowed(self, names: Sequence[Any]) -> Allowed:
        limits = label_limits(self.min_labels, self.max_labels, len(names))
        return allowed_by(self.rules, names, limits)

    def _policy(self) -> Policy:
        if self.promise is None:
            return self._policy_without_promise()
        found = self._cut_off(self.promise)
        threshold = found if self.promise.loss is None else None
        return replace(self._policy_without_promise(), threshold=threshold)

    def _policy_without_promise(self) -> Policy:
        allowed, held_out = (
            self._allowed(self._tags or self.label_names_.tolist()),
            self._posterior.held_out,
        )
        return Policy(self._loss(), self.average, allowed, self.max_nodes, held_out, self.n_jobs)

    def _most_risk(self) -> float | None:
        return self._cut_off(self.promise) if self.promise and self.promise.loss else None

    def _cut_off(self, promise: Promise) -> float:
        known = self._known_rows("a promise")
        settings = self._loss(), self.average, self.min_labels, self.max_labels, self.max_nodes
        if (key := repr((promise, self.rules, *settings))) not in self._cut_offs:
            self._cut_offs[key] = cut_off(promise, known, self._policy_without_promise())
        return self._cut_offs[key]

    def _known_rows(self, purpose: str) -> KnownRows:
        if self._calibration is not None:
            return self._calibration.rows()
        if (held_out := KnownRows.held_out_of(self._posterior)) is None:
            raise UserError(
                f"{purpose} needs labelled rows that the model did not learn from, and this model "
                "kept none: it has a given estimator, or an earlier version saved it. Pass new "
                "rows to calibrate(X, y), or to --calibrate."
            )
        return held_out

    def _calibrate(
        self, X: Matrix, truth: sparse.csr_array, sample_weight: ArrayLike | None
    ) -> Self:
        """``truth`` is that of ``KnownRows``."""
        self._check_parameters()
        X = self._validate(X, reset=False)
        kept = np.flatnonzero(weights := _weights(X, truth, sample_weight))
        beliefs = self._beliefs(self._rows(X).take(kept))
        with reporting(self.verbose):
            calibration = Calibration.of(beliefs, truth[kept], weights[kept] / weights.max())
        return self._rely_on(calibration)

    def _rely_on(self, calibration: Calibration | None) -> Self:
        self._calibration, self._cut_offs = calibration, dict[str, float]()
        try:
            self._policy()
        except UserError as error:  # the fit is not lost, and another promise needs no new one
            warnings.warn(str(error), stacklevel=3)
        return self


def _weights(X: Matrix, labels: sparse.csr_array, sample_weight: ArrayLike | None) -> FloatArray:
    """A row with no known label gets 0."""
    if (n_rows := X.shape[0] if hasattr(X, "shape") else len(X)) != labels.shape[0]:
        raise UserError(f"X has {n_rows} rows but Y has {labels.shape[0]}. They must match.")
    has_known = (labels != labels).sum(axis=1) < labels.shape[1]
    if not (weights := row_weights(sample_weight, n_rows) * has_known).any():
        raise UserError("every row has a weight of zero or only unknown labels (NaN).")
    return weights


def sparse_labels(Y: Matrix) -> sparse.csr_array:
    """Checked labels as CSR, with NaN where one is unknown."""
    truth, unknown = split_unknown(Y, "Y")
    labels = as_csr(truth).astype(np.float32)
    if unknown is not None:
        labels = labels + (as_csr(unknown) > 0) * np.float32(np.nan)
    labels.eliminate_zeros()
    return labels


def dense_labels(Y: sparse.csr_array) -> FloatArray:
    """For a given ``estimator``, which may take no others."""
    check_room("the estimator's labels", Y.shape, "Leave out estimator, or the rarest labels.")
    return Y.toarray()
