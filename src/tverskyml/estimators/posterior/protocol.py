"""What a posterior offers to the classifier that decodes it."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

from scipy import sparse

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.decoding.averages import HeldOut
from tverskyml.decoding.exact import Distribution
from tverskyml.estimators.posterior.keys import row_keys


@runtime_checkable
class Posterior(Protocol):
    """A user's model of label sets, passed to ``TverskyClassifier`` as its ``estimator``."""

    def fit(self, X: Matrix, Y: Matrix) -> Any:
        """Y is 0/1, with NaN if the user's is. ``sample_weight=`` is passed if weights differ."""

    def predict_sets(self, X: Matrix) -> tuple[Matrix, Matrix]:
        """``decode_exact``'s ``label_sets`` and ``weights``. The sets may differ between calls."""


class Rows(NamedTuple):
    """Features, and keys that are equal where a row is repeated."""

    X: Matrix
    keys: IntArray

    @classmethod
    def of(cls, X: Matrix) -> Self:
        return cls(X, row_keys(X))

    def take(self, rows: slice | IntArray) -> "Rows":
        return Rows(self.X[rows], self.keys[rows])


class FittedPosterior(ABC):
    """Every posterior, once fitted. A row's result must not depend on the rows beside it."""

    held_out: HeldOut | None = None
    """Marginals of training rows, on which the macro and micro averages are tuned."""

    @abstractmethod
    def distribution(self, rows: Rows) -> Distribution: ...

    def marginals(self, rows: Rows) -> FloatArray:
        return self.distribution(rows).marginals()


class FixedSets(FittedPosterior):
    """A posterior over the label sets seen in training."""

    sets: BoolArray

    @abstractmethod
    def weights(self, X: Matrix) -> sparse.csr_array:
        """Rows × sets. Each row sums to 1."""

    def distribution(self, rows: Rows) -> Distribution:
        return Distribution(sparse.csr_array(self.sets), self.weights(rows.X))
