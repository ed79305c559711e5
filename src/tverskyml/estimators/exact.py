"""From a posterior over label sets to predictions, and the classifier to use."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted, validate_data

from tverskyml._util.arrays import (
    FEATURES,
    FloatArray,
    IntArray,
    Matrix,
    are_many_labels,
    as_csr,
    canonical,
    check_room,
    dense,
    stacked,
)
from tverskyml._util.errors import UserError
from tverskyml.decoding.averages import decode_pooled
from tverskyml.decoding.exact import (
    MAX_NODES,
    Decision,
    check_budget,
    label_limits,
)
from tverskyml.estimators.base import LossAwareClassifier, refuse_frozen
from tverskyml.estimators.posterior.given import fit_given
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.shortlist.posterior import fit_shortlists
from tverskyml.estimators.posterior.stacked import fit_default
from tverskyml.estimators.posterior.views import Viewed
from tverskyml.estimators.progress import report, reporting
from tverskyml.estimators.sharing import shared
from tverskyml.metrics import tversky_loss
from tverskyml.metrics.label_sets import check_average, row_weights, split_unknown

_BLOCK_ROWS = 256
_HARMLESS_EMPTY_COLUMNS = 2000


class PosteriorClassifier(LossAwareClassifier):
    """Decodes a posterior over label sets. Subclasses check the rows and fit the posterior."""

    max_nodes: int
    n_jobs: int | None
    # These defaults serve models that were saved before the parameters existed.
    average: str = "samples"
    min_labels: int = 0
    max_labels: int | None = None
    sparse_output: bool = False
    verbose: bool = False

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
        X, labels = self._validate(X, reset=True), _with_unknown(Y)
        if (n_rows := X.shape[0] if hasattr(X, "shape") else len(X)) != labels.shape[0]:
            raise UserError(f"X has {n_rows} rows but Y has {labels.shape[0]}. They must match.")
        label_limits(self.min_labels, self.max_labels, labels.shape[1])
        weights = row_weights(sample_weight, n_rows) * (
            (labels != labels).sum(axis=1) < labels.shape[1]
        )
        if not weights.any():
            raise UserError("every row has a weight of zero or only unknown labels (NaN).")
        with reporting(self.verbose):
            self._posterior = self._fit_posterior(X, labels, weights)
            report("fitted")
        return self._name_labels(Y, labels.shape[1])

    def predict(self, X: Matrix) -> Matrix:
        """Return the predicted 0/1 labels, of shape (n_rows, n_labels)."""
        return self._output(self._predict(self._check_output(X)), np.int64)

    def decide(self, X: Matrix) -> Decision:
        """Return a ``Decision``: the predictions, each row's expected loss, and a bound on it.

        The loss and its lower bound are relative to the estimated posterior, not the true one. They
        are the row's own loss, whatever ``average`` is.
        """
        rows = self._check_output(X)
        labels, risk, lower_bound = self._decide(rows)
        if self.average != "samples":
            labels = self._predict(rows)
            risks = [
                distribution.risk(labels[start : start + _BLOCK_ROWS], self._loss())
                for start, distribution in self._blocks(self._posterior.distribution, rows)
            ]
            risk = np.concatenate(risks).clip(lower_bound)
        return Decision(self._output(labels, np.int64), risk, lower_bound)

    def predict_proba(self, X: Matrix) -> Matrix:
        """Return each label's probability, of shape (n_rows, n_labels).

        With over 500 labels, those outside a row's shortlist get 0.
        """
        return self._output(self._marginals(self._check_output(X)), np.float64)

    def score(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None = None) -> float:
        """Return one minus the Tversky loss under the model's ``average``, so higher is better."""
        loss: dict[str, Any] = {"gamma": self.gamma, "delta": self.delta, "average": self.average}
        return 1 - tversky_loss(
            y, self._predict(self._check(X)), sample_weight=sample_weight, **loss
        )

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

    def _check(self, X: Matrix) -> Rows:
        check_is_fitted(self, "classes_")
        self._check_parameters()
        return self._rows(self._validate(X, reset=False))

    def _check_output(self, X: Matrix) -> Rows:
        rows = self._check(X)
        if not self.sparse_output:
            check_room(
                "the output", (len(rows.keys), len(self.classes_)), "Set sparse_output=True."
            )
        return rows

    def _output(self, matrix: Matrix, dtype: type) -> Matrix:
        matrix = matrix.astype(dtype, copy=False)
        return sparse.csr_matrix(matrix).sorted_indices() if self.sparse_output else dense(matrix)

    def _predict(self, rows: Rows) -> Matrix:
        if self.average == "samples":
            return self._decide(rows).labels
        if self._posterior.held_out is None:
            raise UserError(
                f"average={self.average!r} is tuned on held-out rows, which this model did not "
                "keep. Fit it again with that average; after that, any average needs no refit."
            )
        marginals, held_out = self._marginals(rows), self._posterior.held_out
        return decode_pooled(marginals, held_out, self._loss(), self.average, self._limits())

    def _decide(self, rows: Rows) -> Decision:
        loss, limits = self._loss(), self._limits()
        with reporting(self.verbose):
            parts = Parallel(self.n_jobs, require="sharedmem")(
                delayed(distribution.decide)(loss, limits, self.max_nodes)
                for _, distribution in self._blocks(self._posterior.distribution, rows)
            )
        labels, *by_row = zip(*parts, strict=True)
        return Decision(stacked(labels), *map(np.concatenate, by_row))

    def _marginals(self, rows: Rows) -> Matrix:
        with reporting(self.verbose):
            return stacked([block for _, block in self._blocks(self._posterior.marginals, rows)])

    def _blocks(self, estimate: Callable[[Rows], Any], rows: Rows) -> Iterator[tuple[int, Any]]:
        """An estimate for a few rows at a time, with the number of the first."""
        n_rows = rows.X.shape[0]
        for start in range(0, n_rows, _BLOCK_ROWS):
            if start and start % (40 * _BLOCK_ROWS) == 0:
                report(f"predicted {start:,} of {n_rows:,} rows")
            yield start, shared(estimate, rows.take(slice(start, start + _BLOCK_ROWS)))

    def _limits(self) -> tuple[int, int]:
        return label_limits(self.min_labels, self.max_labels, len(self.classes_))


def _with_unknown(Y: Matrix) -> sparse.csr_array:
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


class TverskyClassifier(PosteriorClassifier):
    """Predicts the label set with the least expected Tversky loss.

    Features may be dense or sparse, on any scale, with NaN for missing values. Only ``estimator``
    and ``random_state`` shape the fit: ``set_params`` changes the others with no refit.

    Args:
        estimator: The model of label sets: a scikit-learn forest; any classifier with
            ``predict_proba``, which gets a class per label set; or an object with ``fit`` and
            ``predict_sets``. None is the default posterior, which needs no tuning and is usually
            best.
        gamma: The weight of false positives. With ``delta``, (1, 1) is Jaccard and (½, ½) is F1.
        delta: The weight of false negatives.
        average: The loss to minimise: by row (``"samples"``), by label (``"macro"``) or over pooled
            counts (``"micro"``). The last two use thresholds tuned on held-out training rows. With
            an ``estimator``, choose one of them before ``fit``.
        min_labels: The least number of labels in a row's prediction.
        max_labels: The most labels in a row's prediction. None sets no limit.
        max_nodes: The search budget for each row.
        sparse_output: Whether ``predict``, ``predict_proba`` and ``decide`` give CSR matrices.
        random_state: Seeds the default posterior and the inner folds. A given ``estimator`` keeps
            its own seed.
        n_jobs: The threads for the default posterior's trees and for decoding. None is one, and −1
            is one for each core.
        verbose: Whether to report progress on standard error.

    Example:
        >>> from sklearn.datasets import make_multilabel_classification
        >>> X, Y = make_multilabel_classification(random_state=0)
        >>> TverskyClassifier(gamma=2, delta=1).fit(X, Y).predict(X[:3]).shape
        (3, 5)
    """

    _columns: IntArray | None = None  # those that the posterior gets, if not all

    def __init__(
        self,
        estimator: Any = None,
        *,
        gamma: float = 1,
        delta: float = 1,
        average: str = "samples",
        min_labels: int = 0,
        max_labels: int | None = None,
        max_nodes: int = MAX_NODES,
        sparse_output: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.gamma = gamma
        self.delta = delta
        self.average = average
        self.min_labels = min_labels
        self.max_labels = max_labels
        self.max_nodes = max_nodes
        self.sparse_output = sparse_output
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _validate(self, X: Matrix, *, reset: bool) -> Viewed:
        given = X if isinstance(X, Viewed) else Viewed(X)
        return replace(given, X=validate_data(self, canonical(given.X), reset=reset, **FEATURES))

    def _fit_posterior(self, X: Viewed, Y: Matrix, weights: FloatArray) -> FittedPosterior:
        refuse_frozen(self)
        rows, seed = X.rows(), self.random_state
        if not (kept := weights > 0).all():
            rows, Y, weights = rows.take(np.flatnonzero(kept)), Y[kept], weights[kept]
        self._columns = _filled_columns(rows.X) if self.estimator is None else None
        if self.estimator is not None:
            holds_out = self.average != "samples"
            return fit_given(self.estimator, rows, dense_labels(Y), weights, holds_out, seed)
        fit, Y = (fit_shortlists, Y) if are_many_labels(Y.shape[1]) else (fit_default, Y.toarray())
        return shared(fit, self._narrowed(rows), Y, weights, seed, self.n_jobs, viewers=X.parts())

    def _rows(self, X: Viewed) -> Rows:
        return self._narrowed(X.rows())

    def _narrowed(self, rows: Rows) -> Rows:
        return rows if self._columns is None else rows._replace(X=rows.X[:, self._columns])


def _filled_columns(X: Matrix) -> IntArray | None:
    """None if the empty ones are too few to cost time."""
    filled = np.union1d(0, np.flatnonzero((X != 0).sum(axis=0)))  # at least one stays
    return filled if X.shape[1] - len(filled) > _HARMLESS_EMPTY_COLUMNS else None
