"""Rows that are no items of their own: further headers, totals, skipped answers, and repeats."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._util.arrays import BoolArray, IntArray, dense, stored_values
from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.datasets.files.numerals import TRUTH_WORDS, means_missing, parse_number
from tverskyml.datasets.files.table import Table, unnumbered

# A column, its values in a row that nobody answered, and a column that shows whose export it is.
_SKIPPED = (
    ("answer", ("ignore", "reject"), r"accept|_task_hash|_input_hash|_view_id"),  # Prodigy
    ("status", ("pending", "discarded"), r"responses\..+|.+\.responses"),  # Argilla
    ("total_annotations", ("0",), r"cancelled_annotations"),  # Label Studio
)
_TOTAL = re.compile(r"((grand|sub)[- ]?)?(totale?s?|sum(me|a)?|gesamt|razem|average|mean):?", re.I)
_MOST_HEADERS, _MOST_TOTALS, _SAMPLE = 3, 3, 30


def data_rows(table: Table, is_unlabelled: Callable[[int], bool] | None) -> BoolArray:
    """Which rows to keep. Rows that are to be predicted, with None, lose only further headers."""
    found = {"the header repeated or continued": _headers(table)}
    if is_unlabelled is not None:
        found["answers that were skipped or rejected"] = np.zeros(len(table.lines), bool)
        for column, values in answer_columns(table).items():
            found["answers that were skipped or rejected"] |= np.isin(table.written(column), values)
        found["totals"] = np.isin(np.arange(len(table.lines)), list(_totals(table, is_unlabelled)))
    for what, rows in found.items():
        if rows.any():
            place = f"{'lines' if rows.sum() > 1 else 'line'} {listing(table.lines[rows], 10)}"
            message = f"{table.path}, {place}: left out, as {what}. --keep-rows reads them as data."
            warnings.warn(message, stacklevel=2)
    if not (kept := ~np.any(list(found.values()), axis=0)).any():
        raise UserError(f"{table.path}: the file has no rows of data.")
    return kept


def answer_columns(table: Table) -> dict[int, tuple[str, ...]]:
    """Those that say whether a row was answered. They are no features."""
    return {
        table.names.index(name): values
        for name, values, witness in _SKIPPED
        if name in table.names and any(re.fullmatch(witness, other) for other in table.names)
    }


def _headers(table: Table) -> BoolArray:
    """A header gives every column a word, so most tables need no look."""
    is_header = np.full(len(table.lines), len(table.texts) == len(table.names) > 1)
    if not is_header.any():
        return is_header
    for column, name in enumerate(table.names):
        is_header &= table.words(column) == unnumbered(name)
    rows = [
        [cells[row] for cells in table.texts.values()]
        for row in range(min(_SAMPLE, len(is_header)))
    ]
    for count in range(min(_MOST_HEADERS, len(rows) - 1), 0, -1):
        if _is_heading(rows[count - 1], rows[count:]):
            is_header[:count] = True
            break
    return is_header


def _is_heading(row: list[str], below: list[list[str]]) -> bool:
    """Whether it has Qualtrics' ids, or different words above two columns of numbers or more."""
    if all(cell.startswith('{"ImportId"') for cell in row):
        return True
    columns = ([parse_number(cell) for cell in cells] for cells in zip(*below, strict=True))
    is_numeric = [None not in numbers and any(n == n for n in numbers) for numbers in columns]
    above = [cell for cell, numeric in zip(row, is_numeric, strict=True) if numeric]
    words = {
        cell for cell in above if re.match(r"[(\[]?[^\W\d]", cell) and parse_number(cell) is None
    }
    return len({word.lower() for word in words} - TRUTH_WORDS.keys()) == len(above) > 1


def _totals(table: Table, is_unlabelled: Callable[[int], bool]) -> Iterator[int]:
    """The last rows, while they have no labels of their own and are named so or add up."""
    for row in range(len(table.lines) - 1, max(len(table.lines) - 1 - _MOST_TOTALS, 1), -1):
        numbers = dense(table.matrix[[row]]).ravel()
        cells = (cells[row] for column, cells in table.texts.items() if np.isnan(numbers[column]))
        words = [cell for cell in cells if parse_number(cell.lstrip("$€£")) is None]
        is_named = any(map(_TOTAL.fullmatch, words))
        n_filled, n_sums = len(words) + np.isfinite(numbers).sum(), _count_sums(table, row, numbers)
        is_total = (is_named and len(table.names) > 2) or n_sums > (2 * n_filled > len(numbers))
        if not (is_total and len(words) <= 1 and is_unlabelled(row)):
            if n_sums > 1:
                message = f"{table.path}, line {table.lines[row]}: this looks like a row of totals."
                warnings.warn(f"{message} It is read as data.", stacklevel=2)
            return
        yield row


def _count_sums(table: Table, row: int, numbers: NDArray[Any]) -> int:
    """In how many columns the row is the sum of those above it."""
    count = 0
    for column in np.flatnonzero(np.nan_to_num(numbers)).tolist():
        above = stored_values(table.matrix, column)[: row - len(table.lines)]
        is_sum = abs(np.nansum(above) - numbers[column]) <= 1e-5 * abs(numbers[column])
        count += bool(is_sum and np.count_nonzero(above) > 2)
    return count


def has_no_labels(table: Table, columns: Collection[int], row: int) -> bool:
    """Whether the row's label cells are empty, or hold counts and shares where marks belong."""
    if any(table.has_words(column) and table.words(column)[row] for column in columns):
        return all(means_missing(table.words(column)[row]) for column in columns)
    values = dense(table.matrix[[row]]).ravel()[list(columns)]
    return bool(np.isnan(values).all() or (values > 1).any())


def items_of(table: Table, identifier: int | None, features: Sequence[int]) -> IntArray:
    """For each row, the number of its item: by the identifier, or else by all the features."""
    keys = pd.DataFrame(
        {c: _keys(table, c) for c in (features if identifier is None else [identifier])}
    )
    if identifier is not None:  # rows that have none are not one item
        keys["own"] = np.where(table.written(identifier) == "", np.arange(len(keys)), -1)
    return keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()


def merged(
    table: Table, Y: NDArray[Any], items: IntArray, features: Sequence[int]
) -> tuple[IntArray, NDArray[Any]]:
    """Each item's first row, and the labels of all its rows."""
    firsts = np.unique(items, return_index=True)[1]
    for column in features:
        codes = pd.factorize(_keys(table, column))[0]
        advice = "Make them agree, or leave the column out with --ignore."
        rule = "the rows of one item must have the same features"
        table.refuse(codes != codes[firsts][items], column, rule, advice)
    union = Y[firsts]
    np.fmax.at(union, items, Y)
    return firsts, union


def warn_of_repeats(table: Table, Y: NDArray[Any], items: IntArray, column: int) -> None:
    """For a table in which no row has two tags. ``column`` tells the items apart."""
    tag = np.where((Y == 1).any(axis=1), (Y == 1).argmax(axis=1), -1)
    if (differs := tag != tag[np.unique(items, return_index=True)[1]][items]).any():
        example = table.written(column)[differs.argmax()][:60]
        warnings.warn(
            f"{table.place(column)}: an identifier or text such as {example!r} is repeated with "
            "another tag. If an item has a row for each of its tags, join them with --merge-rows.",
            stacklevel=2,
        )


def _keys(table: Table, column: int) -> NDArray[Any]:
    return table.texts.get(column, table.values(column))
