"""Turn text categories into indicator columns, learning from the training rows alone."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tverskyml._typing import Matrix
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.features import replace_columns
from tverskyml.datasets.files.table import dense_column
from tverskyml.datasets.limits import check_limit


def encode(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Give each category seen in ``train`` a 0/1 column; two categories share one.

    A missing value is missing in all of its indicators. A category that ``train`` lacks sets
    none of them, or is missing where there is only one. Both datasets must use the same codes,
    as they do from ``take`` and ``read_like``.
    """
    if not train.categories:
        return train, test
    X = sparse.csc_matrix(train.X)
    seen = {}
    for column, values in train.categories.items():
        codes = np.unique(dense_column(X, column))
        seen[column] = [values[int(code)] for code in codes[~np.isnan(codes)]]
    return _encoded(train, seen), _encoded(test, seen)


def _encoded(dataset: Dataset, seen: dict[int, list[str]]) -> Dataset:
    names: list[str] = []
    nominal: dict[int, int] = {}
    for column, name in enumerate(dataset.feature_names):
        values = seen.get(column, [])
        new = [f"{name}={value}" for value in (values if len(values) > 2 else values[1:])] or [name]
        if column in dataset.nominal:
            count = 2 if column in seen else dataset.nominal[column]
            nominal |= dict.fromkeys(range(len(names), len(names) + len(new)), count)
        names += new
    is_sparse = sparse.issparse(dataset.X)
    if not is_sparse:
        check_limit(f"{dataset.name}, as indicators", len(dataset.Y) * len(names), "cells")
    X = sparse.csc_matrix(dataset.X)
    blocks = {
        column: _indicators(dense_column(X, column), dataset.categories[column], values)
        for column, values in seen.items()
    }
    X = replace_columns(X, blocks).tocsr()
    return replace(
        dataset,
        X=X if is_sparse else X.toarray(),
        feature_names=tuple(names),
        nominal=nominal,
        categories={},
    )


def _indicators(codes: Matrix, values: tuple[str, ...], seen: list[str]) -> Matrix:
    positions = {value: position for position, value in enumerate(seen)}
    is_missing = np.isnan(codes)
    lookup = np.array([*(positions.get(value, -1) for value in values), -1])
    position = lookup[np.where(is_missing, -1, codes).astype(int)]
    if len(seen) <= 2:
        return sparse.csc_matrix(np.where(position < 0, np.nan, position)[:, None])
    rows = np.flatnonzero(position >= 0)
    ones = sparse.csc_matrix((np.ones(len(rows)), (rows, position[rows])), (len(codes), len(seen)))
    gaps = sparse.csc_matrix(np.where(is_missing, np.nan, 0)[:, None])
    return ones + gaps[:, np.zeros(len(seen), int)]
