"""Turn categories, text and dates into numbers, learning from the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tverskyml._util.arrays import FloatArray, Matrix, dense_column, replace_columns
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.limits import LIMITS
from tverskyml.features.terms import Terms, learn_terms

_MOST_INDICATORS = 1000


def encode(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Both datasets with the features that ``train`` calls for, and their kinds in ``nominal``."""
    if not (train.categories or train.kinds):
        return train, test
    encoder, encoded = learn_encoder(train)
    return encoded, encoder(test)


@dataclass(frozen=True)
class Indicators:
    """A 0/1 column for each category seen in training; two categories share one.

    Any other category sets none of them, or is missing where there is only one. A missing value
    is missing in all of them if ``marks_gaps``, which would fill a sparse matrix.
    """

    seen: tuple[str, ...]
    marks_gaps: bool

    def names(self, name: str) -> list[str]:
        values = self.seen if len(self.seen) > 2 else self.seen[1:]
        return [f"{name}={value}" for value in values] or [name]

    def __call__(self, codes: FloatArray, values: Sequence[str]) -> Matrix:
        positions = {value: position for position, value in enumerate(self.seen)}
        is_missing = np.isnan(codes)
        lookup = np.array([*(positions.get(value, -1) for value in values), -1])
        position = lookup[np.where(is_missing, -1, codes).astype(int)]
        if len(self.seen) <= 2:
            return np.where(position < 0, np.nan, position)[:, None]
        rows, shape = np.flatnonzero(position >= 0), (len(codes), len(self.seen))
        ones = sparse.csc_matrix((np.ones(len(rows)), (rows, position[rows])), shape)
        gaps = sparse.csc_matrix(np.where(is_missing & self.marks_gaps, np.nan, 0)[:, None])
        return ones + gaps[:, np.zeros(len(self.seen), int)]


@dataclass(frozen=True)
class DateParts:
    """The time itself, and the parts of the calendar that vary in training."""

    parts: tuple[str, ...]
    origin: float

    def names(self, name: str) -> list[str]:
        return [name, *(f"{name}:{part}" for part in self.parts)]

    def __call__(self, days: FloatArray, _: Sequence[str]) -> Matrix:
        calendar = _calendar(days)
        return np.column_stack([days - self.origin, *(calendar[part] for part in self.parts)])


@dataclass(frozen=True)
class Encoder:
    """What each column becomes, with None for one that is left out. Numbers are not listed."""

    columns: dict[int, Indicators | DateParts | Terms | None]
    is_sparse: bool

    def __call__(self, dataset: Dataset, ready: dict[int, Matrix] | None = None) -> Dataset:
        """``ready`` holds the blocks that learning has already made."""
        if not self.columns:
            return dataset
        X, blocks = sparse.csc_matrix(dataset.X), dict(ready or {})
        names: list[str] = []
        nominal: dict[int, int] = {}
        for column, name in enumerate(dataset.feature_names):
            if column not in self.columns:
                new, count = [name], dataset.nominal.get(column)
            elif (rule := self.columns[column]) is None:
                new, count, blocks[column] = [], None, np.empty((X.shape[0], 0))
            else:
                new, count = rule.names(name), 2 if isinstance(rule, Indicators) else None
                if column not in blocks:
                    blocks[column] = rule(
                        dense_column(X, column), dataset.categories.get(column, ())
                    )
            if count:
                nominal |= dict.fromkeys(range(len(names), len(names) + len(new)), count)
            names += new
        if not names:
            raise UserError(
                f"{dataset.name}: no feature is left ({dataset.reading()}). "
                "Name the columns to learn from in --text or --categorical."
            )
        X = replace_columns(X, blocks).tocsr()
        is_sparse = self.is_sparse or sparse.issparse(dataset.X)
        return replace(
            dataset,
            X=X if is_sparse else X.toarray(),
            feature_names=tuple(names),
            nominal=nominal,
            categories={},
            kinds={},
        )


def learn_encoder(train: Dataset) -> tuple[Encoder, Dataset]:
    """The encoder, and ``train`` encoded."""
    X = sparse.csc_matrix(train.X) if sparse.issparse(train.X) else train.X
    seen = {
        column: _commonest(dense_column(X, column), values)
        for column, values in train.categories.items()
        if column not in train.kinds
    }
    is_large = X.shape[0] * sum(map(len, seen.values())) > LIMITS["cells"]
    is_sparse = is_large or "text" in train.kinds.values()
    columns: dict[int, Any] = {i: Indicators(values, not is_sparse) for i, values in seen.items()}
    ready = {}
    for column, kind in train.kinds.items():
        values = dense_column(X, column)
        if kind == "text":
            columns[column], ready[column] = learn_terms(values, train.categories[column])
        else:
            columns[column] = _date_parts(values) if kind == "date" else None
    encoder = Encoder(columns, is_sparse)
    return encoder, encoder(train, ready)


def _commonest(codes: FloatArray, values: Sequence[str]) -> tuple[str, ...]:
    found, counts = np.unique(codes[~np.isnan(codes)].astype(int), return_counts=True)
    kept = np.sort(found[np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]])
    return tuple(values[code] for code in kept)


def _date_parts(days: FloatArray) -> DateParts:
    days = days[~np.isnan(days)]
    parts = tuple(part for part, values in _calendar(days).items() if len(np.unique(values)) > 1)
    return DateParts(parts, float(days.min()) if len(days) else 0.0)


def _calendar(days: FloatArray) -> dict[str, NDArray[Any]]:
    seconds = np.rint(np.nan_to_num(days) * 86400).astype(np.int64)
    dates = (seconds // 86400).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    parts = {
        "month": months.astype(int) % 12 + 1,
        "day": (dates - months).astype(int) + 1,
        "weekday": (dates.astype(int) + 3) % 7,  # 1970 began on a Thursday; Monday is 0
        "hour": seconds % 86400 // 3600,
    }
    return {part: np.where(np.isnan(days), np.nan, values) for part, values in parts.items()}
