"""Labels from indicator columns, or from one column of tags."""

import re
import warnings
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._errors import UserError
from tverskyml._typing import FloatArray
from tverskyml.datasets.files.formats.cells import MISSING, parse_number
from tverskyml.datasets.files.suspects import other_spellings
from tverskyml.datasets.files.table import Table
from tverskyml.datasets.limits import check_limit

TRUTH_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_TAG_SEPARATORS = ";|,"


def indicator_labels(table: Table, columns: Sequence[int]) -> NDArray[np.uint8]:
    Y = _empty_labels(table, len(columns))
    for label, column in enumerate(columns):
        values = _truth_values(table, column)
        rule = "a label must be 0/1, true/false or yes/no"
        table.refuse(~np.isin(values, (-1, 0, 1)), column, rule)
        if (values == 0).any():
            advice = "A column may use -1/+1 or 0/1, but beside 0 a -1 may mean unknown."
            table.refuse(values == -1, column, rule, advice)
        Y[:, label] = values == 1
    return Y


def holds_tags(table: Table, columns: Sequence[int]) -> bool:
    """Whether the labels are one column of tags, rather than indicators."""
    if len(columns) != 1 or not table.has_words(columns[0]):
        return False
    words = set(table.words(columns[0]))
    is_truth = np.isin(_truth_values(table, columns[0]), (-1, 0, 1))
    return not is_truth.any() or (not is_truth.all() and _separator(words) is not None)


def tag_labels(
    table: Table, column: int, known: Sequence[str] | None = None
) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
    """Indicators of the ``known`` tags, or of all the column's tags in sorted order."""
    codes, cells = pd.factorize(table.words(column))
    is_unknown = np.array([cell != "" and cell.lower() in MISSING for cell in cells])
    rule = "a cell must list the row's tags, or be empty if it has none"
    table.refuse(is_unknown[codes], column, rule)
    separator = _separator(set(cells)) or _TAG_SEPARATORS[0]
    tag_sets = [
        {normalize("NFC", tag.strip()) for tag in cell.split(separator)} - {""} for cell in cells
    ]
    found = set().union(*tag_sets)
    # Tags that are numbers sort as numbers.
    names = known or sorted(found, key=lambda tag: (tag.isdecimal() * len(tag), tag))
    place = f"{table.path}, column {table.names[column]!r}"
    if not names:
        raise UserError(f"{place}: no row has a label.")
    if unseen := sorted(found - set(names)):
        message = f"{place}: tags that the training file lacks are ignored: {unseen[:10]}."
        warnings.warn(message, stacklevel=2)
    if known is None and (doubtful := _doubtful_tags(names)):
        message = f"{place}: these look like other spellings or lists of tags: {doubtful[:10]}."
        warnings.warn(f"{message} Each is read as a label of its own.", stacklevel=2)
    positions = {name: label for label, name in enumerate(names)}
    Y = _empty_labels(table, len(names))
    for row, code in enumerate(codes):
        Y[row, [positions[tag] for tag in tag_sets[code] if tag in positions]] = 1
    return Y, tuple(names)


def _doubtful_tags(tags: Sequence[str]) -> list[str]:
    """Such as "Rock" beside "rock", or "rock, pop" in a column that semicolons separate."""
    known = {tag.casefold() for tag in tags}
    parts = {tag: re.split(f"[{_TAG_SEPARATORS}]", tag.casefold()) for tag in tags}
    lists = [tag for tag in tags if parts[tag][1:] and known & set(map(str.strip, parts[tag]))]
    return other_spellings(tags) + lists


def _separator(cells: set[str]) -> str | None:
    return next((mark for mark in _TAG_SEPARATORS if any(mark in cell for cell in cells)), None)


def _empty_labels(table: Table, n_labels: int) -> NDArray[np.uint8]:
    check_limit(table.path, len(table.lines) * n_labels, "label cells (rows × labels)")
    return np.zeros((len(table.lines), n_labels), np.uint8)


def _truth_values(table: Table, column: int) -> FloatArray:
    """The column as numbers, with true and yes as 1, false and no as 0, and other words NaN."""
    if not table.has_words(column):
        return table.values(column)
    codes, words = pd.factorize(table.words(column))
    meanings = np.array([TRUTH_WORDS.get(w.lower(), parse_number(w)) for w in words], dtype=float)
    return np.where((words == "")[codes], table.values(column), meanings[codes])
