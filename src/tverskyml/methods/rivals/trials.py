"""How a rival tries its settings: on splits of its training rows, of the study's own kind."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tverskyml._util.arrays import FloatArray, IntArray, Matrix
from tverskyml.classifier.base import LossAwareClassifier, inner_folds
from tverskyml.classifier.decisions.later import by_recency, windows
from tverskyml.classifier.holding_out.folds import Split, folds_by_key
from tverskyml.classifier.holding_out.groups import N_FOLDS, RelatedRows
from tverskyml.classifier.holding_out.times import Times

_RISES = (1, 3, 10, 30, 100)  # from the first row's weight to the last one's
_ROWS_WORTH_ONE = 4  # rows of one group or period say less than shuffled ones


@dataclass(frozen=True, eq=False)
class Trials:
    """Five folds, with whole groups; or with times, the later rows that judge our classifier."""

    folds: list[Split]
    times: FloatArray | None = None
    rows_worth_one: int = _ROWS_WORTH_ONE

    @classmethod
    def of(cls, n_rows: int, groups: Any, times: Any, random_state: Any) -> Self:
        numbers = None if groups is None else RelatedRows.given(groups, n_rows).numbers
        if times is not None:
            when = Times.given(times, n_rows).values
            if later := windows(when, numbers, np.ones(n_rows)):
                return cls(later[::-1], when)
        if numbers is None:
            return cls(inner_folds(n_rows, random_state), rows_worth_one=1)
        return cls(folds_by_key(numbers, N_FOLDS, random_state))

    def holding_out(self, n_rows: int) -> list[Split]:
        """As many folds as it takes to know as much as from so many shuffled rows."""
        sizes = np.cumsum([len(held_out) for _, held_out in self.folds])
        return self.folds[: 1 + np.searchsorted(sizes, n_rows * self.rows_worth_one)]

    @property
    def rises(self) -> tuple[int, ...]:
        """By how much a rival may favour recent rows."""
        return (1,) if self.times is None else _RISES

    def weights(self, rows: IntArray, rise: float) -> FloatArray | None:
        """Their mean is 1, so that a penalty keeps its meaning. None is equal weights."""
        if self.times is None or rise == 1:
            return None
        weights = by_recency(np.ones(len(rows)), self.times[rows], rise)
        return weights / weights.mean()


class TriedInKind(LossAwareClassifier):
    """A rival to which a study gives its rows' groups and times."""

    _arrival: tuple[Any, Any] = None, None

    def fit(
        self,
        X: Matrix,
        y: Matrix = None,
        *,
        Y: Matrix = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Fit the model, and return it. The arguments are those of ``TverskyClassifier.fit``."""
        self._arrival = groups, times
        super().fit(X, y, Y=Y)
        del self._arrival
        return self

    def _trials(self, n_rows: int, random_state: Any) -> Trials:
        return Trials.of(n_rows, *self._arrival, random_state)
