"""Turn the data frame that a library has read into a ``Table``. Its index gives the lines."""

import json
import math
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_list_like

from tverskyml._util.arrays import FloatArray
from tverskyml._util.errors import UserError
from tverskyml.datasets.files.numerals import (
    DECIMALS,
    EITHER,
    OTHER_MARK,
    notations,
    parse_number,
    shown_by_decimals,
    shown_by_thousands,
)
from tverskyml.datasets.files.table import Table, cell_place

_NUMERIC = ("integer", "floating", "mixed-integer-float")
_AMBIGUOUS = "is ambiguous: the mark may separate decimals or thousands."
_SETTLE = "Say which mark separates decimals, with --decimal . or --decimal ,"


def build_table(
    path: Path,
    frame: pd.DataFrame,
    as_text: Collection[int],
    decimal: str | None = None,
    separator: str | None = None,
    parsed_with: str | None = None,
) -> Table:
    """Numbers stay as they are, and strings become numbers where they spell one.

    Args:
        as_text: the columns whose cells all stay words.
        decimal: the decimal mark, if the user named it.
        parsed_with: the decimal mark that the library's numbers were seen to have.
    """
    if not len(frame):
        raise UserError(f"{path}: the file has no rows of data.")
    names, lines = tuple(frame.columns), frame.index.to_numpy()
    matrix = np.empty(frame.shape, order="F")
    texts, spelled = {}, {}
    examples = {(parsed_with, DECIMALS): (0, "")} if parsed_with else {}
    for column, (name, cells) in enumerate(frame.items()):
        if column not in as_text and infer_dtype(cells) in _NUMERIC:
            with suppress(OverflowError, TypeError):  # a huge integer, or pd.NA among objects
                matrix[:, column] = cells.array.astype(float)
                continue
        values = cells.astype(object).to_numpy(na_value="")
        if infer_dtype(values) != "string":
            where = f"{path}, column {name!r}"
            values = np.array([_plain(where, cell, column in as_text) for cell in values], object)
        codes, distinct = pd.factorize(values)
        words = np.array([cell_text(cell) for cell in distinct], object)
        matrix[:, column], has_words = np.nan, any(words)
        if column not in as_text:
            numbers = _parsed(distinct, None)
            matrix[:, column] = np.array(numbers, float)[codes]
            has_words = None in numbers
            if 2 * numbers.count(None) <= len(numbers):
                spelled[column] = values
                for form, word in notations(c for c in distinct if isinstance(c, str)).items():
                    examples.setdefault(form, (column, word))
        if has_words:
            texts[column] = words[codes]
    table = Table(path, names, lines, matrix, texts, separator=separator)

    def place(column: int, word: str) -> str:
        line = lines[(spelled[column] == word).argmax()]
        return f"{cell_place(path, line, names[column])}: {word!r}"

    if decimal := decimal or shown_by_thousands(examples):
        other = OTHER_MARK[decimal]
        if (other, EITHER) in examples and (other, DECIMALS) in examples:
            raise UserError(f"{place(*examples[other, EITHER])} {_AMBIGUOUS} {_SETTLE}")
        for column in spelled if (other, EITHER) in examples else ():
            matrix[:, column] = np.array(_parsed(spelled[column], decimal), float)
        return replace(table, decimal=decimal)

    shown = shown_by_decimals(examples)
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


def _plain(place: str, cell: Any, keep_whole: bool) -> str | float:
    """A list is kept whole, as JSON, unless it is to be a feature."""
    if not is_list_like(cell):
        return cell if isinstance(cell, float) else cell_text(cell)
    is_deep = isinstance(cell, dict) or any(map(is_list_like, cell))
    if keep_whole:
        if all(isinstance(item, dict) for item in cell):
            items = list(cell)
        else:
            items = [cell] if is_deep else list(map(cell_text, cell))
        return json.dumps(
            items, ensure_ascii=False, default=lambda v: list(v) if is_list_like(v) else str(v)
        )
    if is_deep or any(isinstance(item, float | np.floating) for item in cell):
        raise UserError(
            f"{place}: a feature must be a value or a list of words, but found {str(cell)[:60]}. "
            "Give each value a column, or leave it out with --ignore."
        )
    return "".join(f"{cell_text(item)};" for item in cell)


def _parsed(cells: NDArray[Any], decimal: str | None) -> list[float | None]:
    return [
        parse_number(cell_text(cell), None if isinstance(cell, float) else decimal)
        for cell in cells
    ]


def _mixes_whole_numbers(words: NDArray[Any], values: FloatArray) -> bool:
    """Whether "1,200" stands beside "950", as it does where the comma separates thousands."""
    return len({"," in str(word) for word in words[np.nan_to_num(values) != 0]}) == 2
