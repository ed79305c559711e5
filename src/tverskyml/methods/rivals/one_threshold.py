"""The rule that most rivals share: each label's probability against one tuned threshold."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy import sparse

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml._util.entries import from_entries, top_entries
from tverskyml._util.errors import UserError
from tverskyml.classifier.base import LossAwareClassifier


@dataclass(kw_only=True, eq=False, repr=False)
class OneThreshold(LossAwareClassifier):
    """Held-out rows choose the threshold, and how many top labels a row always keeps.

    They are judged by the example-based loss. Changing ``gamma`` or ``delta`` needs no refit.
    """

    # Saved models hold counts for each pair of these two.
    _MIN_LABELS = np.arange(2)
    _THRESHOLDS = np.arange(1, 100) / 100
    _MOST_LABELS = np.inf
    _tuned = cast("Mapping[str, Any]", {})  # what else the fit has chosen

    random_state: Any = None

    def __post_init__(self) -> None:
        self._library()  # so that a study stops before its first fit

    @property
    def best_params_(self) -> dict[str, Any]:
        """What the training rows have chosen, for the current ``gamma`` and ``delta``."""
        best = self._loss()(*self._counts).mean(axis=1).argmin()
        least, threshold = divmod(best, len(self._THRESHOLDS))
        rule = {"threshold": self._THRESHOLDS[threshold], "min_labels": self._MIN_LABELS[least]}
        return {**self._tuned, **rule}

    def estimate(self) -> float:
        """Return the example-based loss of the chosen rule on the rows that were held out."""
        return float(self._loss()(*self._counts).mean(axis=1).min())

    def predict_proba(self, X: Matrix) -> Matrix:
        """Return each label's probability, of shape (n_rows, n_labels)."""
        X = self._check(X)
        return self._marginals(X).astype(float)

    @staticmethod
    def _library() -> Any:
        """Import the optional library that the rival wraps, if there is one."""

    @abstractmethod
    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[Matrix, BoolArray]:
        """Fit, and return the marginals and the labels of rows that were held out."""

    @abstractmethod
    def _marginals(self, X: Matrix) -> Matrix: ...

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._counts = self._counts_by_rule(*self._fit_marginals(X, Y))

    def _counts_by_rule(self, marginals: Matrix, truth: BoolArray) -> tuple[IntArray, ...]:
        """True positives, false positives and false negatives, each as rules × rows."""
        columns, values = self._ranked(marginals)
        n_above = np.array([(values > threshold).sum(axis=1) for threshold in self._THRESHOLDS])
        sizes = np.vstack([np.maximum(n_above, least) for least in self._MIN_LABELS])
        sizes = sizes.clip(max=columns.shape[1]).astype(np.int32)
        hits = np.pad(np.take_along_axis(truth, columns, axis=1), ((0, 0), (1, 0)))
        tp = hits.cumsum(axis=1, dtype=np.int32)[np.arange(len(truth)), sizes]
        return tp, sizes - tp, truth.sum(axis=1, dtype=np.int32) - tp

    def _predict(self, X: Matrix) -> BoolArray:
        marginals, rule = self._marginals(X), self.best_params_
        columns, values = self._ranked(marginals)
        is_kept = (values > rule["threshold"]) | (np.arange(values.shape[1]) < rule["min_labels"])
        return from_entries(columns, is_kept, marginals.shape[1]).toarray()

    def _ranked(self, marginals: Matrix) -> tuple[IntArray, FloatArray]:
        most = int(min(marginals.shape[1], self._MOST_LABELS))
        return top_entries(sparse.csr_array(marginals), most)


@contextmanager
def from_extra(extra: str, more: str = "") -> Iterator[None]:
    """Around the import of an optional library."""
    try:
        yield
    except (ImportError, OSError) as error:
        raise UserError(
            f"this method's library cannot be imported ({error}). Install the extra: `pip install "
            f"'.[{extra}]'` in tverskyml's folder.{more}"
        ) from error
