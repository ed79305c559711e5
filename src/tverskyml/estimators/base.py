"""What every multi-label estimator here has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import KFold
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tverskyml._errors import UserError
from tverskyml._typing import BoolArray, IntArray, Matrix
from tverskyml._validation import FEATURES, as_dense_indicator
from tverskyml.loss import TverskyLoss
from tverskyml.metrics import tversky_loss

_BLOCK_CELLS = 2**22


class MultiLabelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Checks input at the edge; subclasses give ``_fit`` and ``_predict``."""

    def fit(self, X: Matrix, Y: Matrix) -> Self:
        """Fit on features X (n_rows, n_features) and 0/1 labels Y (n_rows, n_labels)."""
        if Y is None:
            raise UserError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        X = validate_data(self, X, **FEATURES)
        labels = as_dense_indicator(Y, "Y")
        if X.shape[0] != len(labels):
            raise UserError(f"X has {X.shape[0]} rows but Y has {len(labels)}. They must match.")
        self._fit(X, labels)
        self.classes_ = np.arange(labels.shape[1])
        self.label_names_ = np.asarray(getattr(Y, "columns", self.classes_), dtype=object)
        return self

    def predict(self, X: Matrix) -> IntArray:
        """A 0/1 array of shape (n_rows, n_labels)."""
        return self._predict(self._check(X)).astype(np.int64, copy=False)

    @abstractmethod
    def _fit(self, X: Matrix, Y: BoolArray) -> None: ...

    @abstractmethod
    def _predict(self, X: Matrix) -> np.ndarray: ...

    def _check(self, X: Matrix) -> Matrix:
        check_is_fitted(self, "classes_")
        return validate_data(self, X, reset=False, **FEATURES)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        base = getattr(self, "estimator", None)
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = base is None or get_tags(base).input_tags.allow_nan
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        return tags


class LossAwareClassifier(MultiLabelClassifier):
    """A classifier for the Tversky loss with weights ``gamma`` and ``delta``."""

    gamma: float
    delta: float

    fit_depends_on_loss = False
    """Whether ``set_params(gamma=…, delta=…)`` must be followed by a new ``fit``."""

    def fit(self, X: Matrix, Y: Matrix) -> Self:
        """Fit on features X (n_rows, n_features) and 0/1 labels Y (n_rows, n_labels)."""
        self._loss()
        return super().fit(X, Y)

    def score(self, X: Matrix, y: Matrix) -> float:
        """One minus the example-based Tversky loss, so that higher is better."""
        return 1 - tversky_loss(y, self.predict(X), gamma=self.gamma, delta=self.delta)

    def _loss(self) -> TverskyLoss:
        return TverskyLoss(self.gamma, self.delta)


def row_blocks(X: Matrix, cells_per_row: int) -> Iterator[Matrix]:
    """X in blocks small enough that an array of ``cells_per_row`` for each row stays small."""
    step = max(1, _BLOCK_CELLS // cells_per_row)
    return (X[start : start + step] for start in range(0, X.shape[0], step))


def inner_folds(n_rows: int, random_state: Any) -> list[tuple[IntArray, IntArray]]:
    """Five shuffled (train, held-out) splits of the training rows, or as many as they allow."""
    if n_rows == 1:
        return [(np.arange(1), np.arange(1))]
    return list(KFold(min(5, n_rows), shuffle=True, random_state=random_state).split(range(n_rows)))


def tuning_folds(n_rows: int, random_state: Any) -> list[tuple[IntArray, IntArray]]:
    """As many inner folds as it takes to hold out 400 rows, enough to choose one number."""
    folds = inner_folds(n_rows, random_state)
    return folds[: math.ceil(400 / len(folds[0][1]))]
