"""Which of a table's rows are related."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tverskyml._util.arrays import BoolArray, IntArray, as_csr, dense, stacked
from tverskyml.classifier.holding_out.groups import (
    N_FOLDS,
    Link,
    RelatedRows,
    copies_in,
)
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.reading.header import NAMES_AN_IDENTIFIER, Header
from tverskyml.metrics.intervals import widened

# With fewer values, or more rows for each, it is a category that new rows will share.
_FEWEST_IDENTIFIERS, _MOST_ROWS_PER_IDENTIFIER = 10, 20


def groups_in(table: Dataset, n_folds: int = N_FOLDS) -> RelatedRows:
    """Its own groups, which we never merge; or else its repeated identifiers and its copies."""
    if table.groups is not None:
        return RelatedRows.given(table.groups, table.n_rows, "the group column")
    return RelatedRows.found(_links(table), table.n_rows, n_folds)


def related_across(train: Dataset, test: Dataset) -> tuple[BoolArray, BoolArray]:
    """The rows of each that are related to a row of the other. Each may number its rows anew."""
    if train.groups is not None and test.groups is not None:
        ours, theirs = train.groups, test.groups
    else:
        labels = widened(train.Y, (train.n_rows, test.Y.shape[1]))
        X, Y = (stacked([as_csr(a), as_csr(b)]) for a, b in ((train.X, test.X), (labels, test.Y)))
        both = replace(test, X=X, Y=Y)
        found = RelatedRows.found(_copies(both, list(identifiers_in(train))), both.n_rows).numbers
        ours, theirs = np.split(np.arange(both.n_rows) if found is None else found, [train.n_rows])
    return np.isin(ours, theirs), np.isin(theirs, ours)


def _links(table: Dataset) -> Iterator[Link]:
    if table.ids is not None:
        yield "the identifier", _same(pd.Series(table.ids).replace("", None))
    identifiers = list(identifiers_in(table))
    for column in identifiers:
        yield f"the identifier {table.feature_names[column]!r}", _same(_cells(table, column))
    yield from _copies(table, identifiers)


def _copies(table: Dataset, identifiers: list[int]) -> Iterator[Link]:
    columns = np.setdiff1d(np.arange(len(table.feature_names)), identifiers)
    texts = {
        table.feature_names[column]: _texts(table, column)
        for column, kind in table.kinds.items()
        if kind == "text"
    }
    if len(columns):
        yield from copies_in(table.X[:, columns] if identifiers else table.X, table.Y, texts)


def _texts(table: Dataset, column: int) -> list[str]:
    return _cells(table, column).map(dict(enumerate(table.categories[column]))).fillna("").tolist()


def identifiers_in(table: Dataset) -> Iterator[int]:
    """The columns that were read as such, and those that are so named and have many values."""
    categorical = table.layout.options.categorical if table.layout else ()
    declared = Header(Path(table.name), table.feature_names).select(categorical, None)
    fewest = max(_FEWEST_IDENTIFIERS, table.n_rows / _MOST_ROWS_PER_IDENTIFIER)
    for column, name in enumerate(table.feature_names):
        is_named = NAMES_AN_IDENTIFIER.search(name) and column not in declared
        if table.kinds.get(column) == "identifier" or (
            is_named and _cells(table, column).nunique() >= fewest
        ):
            yield column


def _cells(table: Dataset, column: int) -> pd.Series:
    return pd.Series(dense(table.X[:, [column]]).ravel())


def _same(cells: pd.Series) -> IntArray:
    """Empty cells join no rows."""
    codes = pd.factorize(cells)[0]
    return np.where(codes < 0, ~np.arange(len(codes)), codes)
