"""Features from a table's columns: numbers stay numbers, and text becomes category codes."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import sparse

from tverskyml._typing import FloatArray, Matrix
from tverskyml.datasets.files.formats.cells import MISSING
from tverskyml.datasets.files.labels import TRUTH_WORDS
from tverskyml.datasets.files.table import Table
from tverskyml.datasets.limits import LIMITS

# Such as "1,200.50", "$5", "12%" and "3 kg".
_FORMATTED_NUMBER = re.compile(
    r"['(]?[-+−]?([$€£¥] ?)?-?\d[\d.,'’\s]*([%$€£¥]|(?<=\s)[A-Za-z°µ/]{1,4})?\)?"
)
_ADVICE = "Correct the cell or leave it empty, or declare the column categorical."


class Features(NamedTuple):
    """A CSC matrix, with ``nominal`` and ``categories`` as ``Dataset`` has them."""

    X: Matrix
    nominal: dict[int, int]
    categories: dict[int, tuple[str, ...]]


def read_features(
    table: Table, columns: Sequence[int], categorical: Mapping[int, tuple[str, ...] | None]
) -> Features:
    """Besides ``categorical``, a column holds categories if none of its cells is a number.

    ``categorical`` maps a column to its categories, or to None if they are to be found.
    """
    nominal, categories, coded = {}, {}, {}
    for feature, column in enumerate(columns):
        if column in categorical or table.has_words(column):
            if column not in categorical and column not in table.nominal:
                _refuse_numbers_among_words(table, column)
            codes, categories[feature] = _categories(table, column, categorical.get(column))
            nominal[feature] = max(len(categories[feature]), 2)
            coded[feature] = sparse.csc_matrix(codes[:, None])
        elif column in table.nominal:
            nominal[feature] = 2
    X = replace_columns(table.numbers[:, columns], coded)
    for stored in np.flatnonzero(np.isinf(X.data))[:1]:
        column = columns[np.searchsorted(X.indptr, stored, side="right") - 1]
        advice = "It is infinite, or too large. Leave the cell empty if the value is unknown."
        table.refuse(np.isinf(table.values(column)), column, "a number must be finite", advice)
    X.data[np.isnan(X.data)] = np.nan  # one bit pattern, for the checksum
    return Features(X, nominal, categories)


def replace_columns(X: Matrix, blocks: Mapping[int, Matrix]) -> Matrix:
    """Put a block of columns in the place of each given column of a CSC matrix."""
    if not blocks:
        return X
    kept = np.setdiff1d(np.arange(X.shape[1]), list(blocks))
    origins = [kept, *(np.full(block.shape[1], column) for column, block in blocks.items())]
    joined = sparse.hstack([X[:, kept], *blocks.values()], format="csc")
    return joined[:, np.argsort(np.concatenate(origins), kind="stable")]


def _refuse_numbers_among_words(table: Table, column: int) -> None:
    words = table.words(column)
    is_word, is_number = words != "", ~np.isnan(table.values(column))
    if is_word.sum() > is_number.sum():
        table.refuse(is_number, column, "most of the column is text", _ADVICE)
    if is_number.any():
        table.refuse(is_word, column, "the column holds numbers", _ADVICE)
    if all(_FORMATTED_NUMBER.fullmatch(word) for word in set(words[is_word])):
        rule = "a number must have no unit, currency or thousands separator"
        table.refuse(is_word, column, rule, _ADVICE)


def _categories(
    table: Table, column: int, known: tuple[str, ...] | None
) -> tuple[FloatArray, tuple[str, ...]]:
    codes, words = pd.factorize(table.words(column))
    limit = LIMITS["categories"]
    rule = f"a text column may have at most {limit:,} categories"
    table.refuse(codes > limit, column, rule, "Name it as the identifier column, or remove it.")
    missing = {""} if column in table.nominal else MISSING
    # Programs differ in how they spell TRUE, and in how they store an accent.
    words = [
        word.lower() if word.lower() in TRUTH_WORDS else normalize("NFC", word) for word in words
    ]
    found = {word for word in words if word.lower() not in missing}
    values = tuple(sorted(found)) if known is None else known
    if unseen := sorted(found - set(values)):
        warnings.warn(
            f"{table.path}, column {table.names[column]!r}: categories that the training file "
            f"lacks count as missing: {unseen[:10]}.",
            stacklevel=2,
        )
    positions = {value: code for code, value in enumerate(values)}
    return np.array([positions.get(word, np.nan) for word in words], dtype=float)[codes], values
