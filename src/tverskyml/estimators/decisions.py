"""What ``TverskyClassifier`` and ``TverskyDecoder`` share: from a posterior to predictions."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from tverskyml._util.arrays import FloatArray, IntArray, Matrix, as_dense_indicator, dense
from tverskyml._util.errors import UserError
from tverskyml.decoding.averages import decode_pooled
from tverskyml.decoding.exact import Decision, check_budget, decode_distinct, expected_loss
from tverskyml.decoding.limits import label_limits
from tverskyml.estimators.base import LossAwareClassifier
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.progress import report, reporting
from tverskyml.estimators.sharing import shared
from tverskyml.metrics import tversky_loss
from tverskyml.metrics.inputs import row_weights, split_unknown

_BLOCK_ROWS = 256


class PosteriorClassifier(LossAwareClassifier):
    """Decodes a posterior over label sets. Subclasses give ``_rows`` and ``_fit_posterior``."""

    max_nodes: int
    n_jobs: int | None
    # These defaults serve models that were saved before the parameters existed.
    average: str = "samples"
    min_labels: int = 0
    max_labels: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: Matrix,
        y: Matrix = None,
        sample_weight: ArrayLike | None = None,
        *,
        Y: Matrix = None,
    ) -> Self:
        """Fit on X (n_rows, n_features) and labels y (n_rows, n_labels), also called ``Y``.

        A label is 0, 1 or NaN for unknown. Only the ratios of ``sample_weight`` matter, and a
        weight of 0 leaves its row out.
        """
        self._check_parameters()
        Y = self._given_labels(y, Y)
        X, labels = self._validate(X, reset=True), _with_unknown(Y)
        if (n_rows := X.shape[0] if hasattr(X, "shape") else len(X)) != len(labels):
            raise UserError(f"X has {n_rows} rows but Y has {len(labels)}. They must match.")
        label_limits(self.min_labels, self.max_labels, labels.shape[1])
        weights = row_weights(sample_weight, n_rows) * ~np.isnan(labels).all(axis=1)
        if not weights.any():
            raise UserError("every row has a weight of zero or only unknown labels (NaN).")
        with reporting(self.verbose):
            self._posterior = self._fit_posterior(X, labels, weights)
            report("fitted")
        return self._name_labels(Y, labels.shape[1])

    def decide(self, X: Matrix) -> Decision:
        """The predictions, with each row's expected loss and a lower bound on it.

        Both are relative to the estimated posterior, not the true one. They are the row's own
        loss, whatever ``average`` is.
        """
        rows = self._check(X)
        decision = self._decide(rows)
        if self.average == "samples":
            return decision
        labels = self._predict(rows)
        risks = [
            expected_loss(labels[start : start + _BLOCK_ROWS], distribution, self._loss())
            for start, distribution in self._blocks(self._posterior.distribution, rows)
        ]
        risk = np.concatenate(risks).clip(decision.lower_bound)
        return Decision(labels, risk, decision.lower_bound)

    def predict_proba(self, X: Matrix) -> FloatArray:
        """The probability of each label, of shape (n_rows, n_labels)."""
        return self._marginals(self._check(X))

    def score(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None = None) -> float:
        """One minus the Tversky loss under this model's ``average``, so that higher is better."""
        loss: dict[str, Any] = {"gamma": self.gamma, "delta": self.delta, "average": self.average}
        return 1 - tversky_loss(y, self.predict(X), sample_weight=sample_weight, **loss)

    @abstractmethod
    def _validate(self, X: Matrix, *, reset: bool) -> Matrix: ...

    @abstractmethod
    def _fit_posterior(self, X: Matrix, Y: FloatArray, weights: FloatArray) -> FittedPosterior:
        """Y holds NaN for unknown labels, and some weights may be 0."""

    @abstractmethod
    def _rows(self, X: Matrix) -> Rows:
        """New rows, as the posterior takes them."""

    def _check_parameters(self) -> None:
        self._loss()
        check_budget(self.max_nodes)
        if self.average not in ("samples", "macro", "micro"):
            raise UserError(
                f"average must be 'samples', 'macro' or 'micro', but found {self.average!r}."
            )

    def _check(self, X: Matrix) -> Rows:
        check_is_fitted(self, "classes_")
        self._check_parameters()
        return self._rows(self._validate(X, reset=False))

    def _predict(self, rows: Rows) -> IntArray:
        if self.average == "samples":
            return self._decide(rows).labels
        if self._posterior.held_out is None:
            raise UserError(
                f"average={self.average!r} is tuned on held-out rows, which this model did not "
                "keep. Fit it again with that average; after that, any average needs no refit."
            )
        marginals, held_out = self._marginals(rows), self._posterior.held_out
        labels = decode_pooled(marginals, held_out, self._loss(), self.average, self._limits())
        return labels.astype(np.int64)

    def _decide(self, rows: Rows) -> Decision:
        loss, limits = self._loss(), self._limits()
        with reporting(self.verbose):
            parts = Parallel(self.n_jobs, require="sharedmem")(
                delayed(decode_distinct)(*distribution, loss, limits, self.max_nodes)
                for _, distribution in self._blocks(self._posterior.distribution, rows)
            )
        return Decision(*map(np.concatenate, zip(*parts, strict=True)))

    def _marginals(self, rows: Rows) -> FloatArray:
        with reporting(self.verbose):
            return np.vstack([block for _, block in self._blocks(self._posterior.marginals, rows)])

    def _blocks(self, estimate: Callable[[Rows], Any], rows: Rows) -> Iterator[tuple[int, Any]]:
        """An estimate for a few rows at a time, with the number of the first."""
        n_rows = rows.X.shape[0]
        for start in range(0, n_rows, _BLOCK_ROWS):
            if start and start % (40 * _BLOCK_ROWS) == 0:
                report(f"predicted {start:,} of {n_rows:,} rows")
            yield start, shared(estimate, rows.take(slice(start, start + _BLOCK_ROWS)))

    def _limits(self) -> tuple[int, int]:
        return label_limits(self.min_labels, self.max_labels, len(self.classes_))


def _with_unknown(Y: Matrix) -> FloatArray:
    truth, unknown = split_unknown(Y, "Y")
    labels = as_dense_indicator(truth, "Y").astype(np.float32)
    if unknown is not None:
        labels[dense(unknown)] = np.nan
    return labels
