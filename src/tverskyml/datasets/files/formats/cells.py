"""Turn columns, as a library has parsed them, into a ``Table``."""

import math
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._errors import UserError
from tverskyml._typing import FloatArray, IntArray
from tverskyml.datasets.files.numerals import (
    DECIMALS,
    EITHER,
    OTHER_MARK,
    notations,
    parse_number,
    shown_by_thousands,
)
from tverskyml.datasets.files.table import Table, cell_place

_AMBIGUOUS = "is ambiguous: the mark may separate decimals or thousands."
_SETTLE = "Say which mark separates decimals, with --decimal . or --decimal ,"


def build_table(
    path: Path,
    names: Sequence[str],
    lines: IntArray,
    columns: Sequence[NDArray[Any]],
    as_text: Collection[int],
    *,
    decimal: str | None = None,
    separator: str | None = None,
    parsed_with: str | None = None,
) -> Table:
    """Each column is an array of numbers, or of objects that are strings or numbers.

    Args:
        as_text: the columns whose cells all stay words.
        decimal: the decimal mark, if the user named it.
        parsed_with: the decimal mark that the arrays of numbers were seen to have.
    """
    if not len(lines):
        raise UserError(f"{path}: the file has no rows of data.")
    matrix = np.empty((len(lines), len(names)), order="F")
    texts, spelled = {}, {}
    examples = {(parsed_with, DECIMALS): (0, "")} if parsed_with else {}
    for column, cells in enumerate(columns):
        if cells.dtype != object and column not in as_text:
            matrix[:, column] = cells
            continue
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        words = np.array([cell_text(cell) for cell in distinct.tolist()], object)
        matrix[:, column], has_words = np.nan, any(words)
        if column not in as_text:
            numbers = _parsed(distinct, None)
            matrix[:, column] = np.array(numbers, float)[codes]
            has_words = None in numbers
            if 2 * numbers.count(None) <= len(numbers):
                spelled[column] = words[codes]
                for form, word in notations(c.strip() for c in distinct if type(c) is str).items():
                    examples.setdefault(form, (column, word))
        if has_words:
            texts[column] = words[codes]
    table = Table(path, tuple(names), lines, matrix, texts, separator=separator)

    def place(column: int, word: str) -> str:
        line = lines[(spelled[column] == word).argmax()]
        return f"{cell_place(path, line, names[column])}: {word!r}"

    if decimal := decimal or shown_by_thousands(examples):
        other = OTHER_MARK[decimal]
        if (other, EITHER) in examples and (other, DECIMALS) in examples:
            raise UserError(f"{place(*examples[other, EITHER])} {_AMBIGUOUS} {_SETTLE}")
        for column in spelled if (other, EITHER) in examples else ():
            matrix[:, column] = np.array(_parsed(columns[column], decimal), float)
        return replace(table, decimal=decimal)

    shown = next((mark for mark in ",." if (mark, DECIMALS) in examples), None)
    likely = shown or ("," if separator == ";" else ".")
    if doubtful := examples.get((OTHER_MARK[likely], EITHER)):
        raise UserError(f"{place(*doubtful)} {_AMBIGUOUS} {_SETTLE}")
    if not shown and likely == "," and (doubtful := examples.get((",", EITHER))):
        if any(_mixes_whole_numbers(words, matrix[:, i]) for i, words in spelled.items()):
            raise UserError(f"{place(*doubtful)} {_AMBIGUOUS} {_SETTLE}")
        message = f"{place(*doubtful)} {_AMBIGUOUS} It is read as decimals. {_SETTLE}"
        warnings.warn(message, stacklevel=2)
    return replace(table, decimal=shown)


def cell_text(value: object) -> str:
    """A cell as it would stand in a CSV file, without the spaces around it."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value).replace("\0", "").strip()


def _parsed(cells: NDArray[Any], decimal: str | None) -> list[float | None]:
    return [
        parse_number(cell_text(cell), None if isinstance(cell, float) else decimal)
        for cell in cells
    ]


def _mixes_whole_numbers(words: NDArray[Any], values: FloatArray) -> bool:
    """Whether "1,200" stands beside "950", as it does where the comma separates thousands."""
    return len({"," in word for word in words[np.nan_to_num(values) != 0]}) == 2
