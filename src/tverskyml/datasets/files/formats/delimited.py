"""Text separated by commas, semicolons, tabs, bars or spaces.

pandas parses the cells. It pads short rows and counts no lines, so the rows are measured first.
"""

import csv
import io
import re
import warnings
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._errors import UserError
from tverskyml._typing import IntArray
from tverskyml.datasets.files.formats.cells import build_table
from tverskyml.datasets.files.formats.grid import Sheet, find_grid
from tverskyml.datasets.files.formats.separators import as_csv, split
from tverskyml.datasets.files.numerals import DECIMALS, THOUSANDS, notations, parse_number
from tverskyml.datasets.files.table import Hints, Table, TextColumns, Words
from tverskyml.datasets.limits import LIMITS

_MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
# Before 3.1, pandas' default could be wrong in the last digit.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(path: Path, lines: list[str], text_columns: TextColumns, hints: Hints) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["bytes in a line"]))
    separator, lines = as_csv(lines, hints, is_tsv=".tsv" in path.name.lower())
    starts, widths, records = _records(path, lines, separator)
    blank = f'{separator}" \t\xa0'

    def cells(row: int) -> list[str]:
        return [cell.strip() for cell in next(split([records[row]], separator), [])]

    is_filled = np.array([bool(record.strip(blank).strip()) for record in records])
    sheet = Sheet(path, starts, is_filled, widths, cells)
    grid = find_grid(sheet, hints)
    as_text = text_columns(grid.names)

    width = len(grid.heading)
    empty = '""' + f'{separator}""' * (width - 1)
    body = np.where(is_filled, records, empty)[grid.rows]
    head = [cells(row)[:width] for row in grid.rows[:50] if is_filled[row]]
    kept = {grid.named[column] for column in as_text}
    columns, shown = _columns(body, head, separator, width, hints.decimal, kept)
    return build_table(
        path,
        grid.names,
        sheet.lines[grid.rows],
        grid.named_columns(columns),
        as_text,
        decimal=hints.decimal,
        separator=separator,
        parsed_with=shown,
    )


def _columns(
    body: Words,
    head: list[list[str]],
    separator: str,
    width: int,
    decimal: str | None,
    kept: set[int],
) -> tuple[list[NDArray[Any]], str | None]:
    """The columns, and the decimal mark that the first rows show.

    pandas may parse numbers itself only where their spelling cannot raise a doubt.
    """
    first = list(zip(*head, strict=True))
    worded = kept | {i for i, column in enumerate(first) if None in map(parse_number, column)}
    seen = notations(cell for i, column in enumerate(first) if i not in worded for cell in column)
    shown = next((mark for mark in ",." if (mark, DECIMALS) in seen), None)
    mark = decimal or shown or (None if separator == ";" else ".")
    columns = _parse(body, separator, width, mark, worded)
    if mark == "." and not decimal:
        unparsed = (c for i, c in enumerate(columns) if c.dtype == object and i not in worded)
        seen |= notations(cell for c in unparsed for cell in set(c) if isinstance(cell, str))
        if seen.keys() & {(",", DECIMALS), (".", THOUSANDS)}:
            columns = _parse(body, separator, width, None, worded)
    return columns, shown


class _Stream(io.TextIOBase):
    """Rows as a file. Joining them all at once would take as long as parsing them."""

    def __init__(self, rows: Words) -> None:
        self._pieces = (rows[start : start + 256] for start in range(0, len(rows), 256))

    def read(self, size: int | None = -1) -> str:
        return "\n".join([*next(self._pieces, ()), ""])


def _parse(
    body: Words, separator: str, width: int, decimal: str | None, worded: Collection[int]
) -> list[NDArray[Any]]:
    """Without a ``decimal`` mark every column stays text, as the ``worded`` ones do."""
    as_text = range(width) if decimal is None or decimal == separator else worded
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            _Stream(body),
            sep=separator,
            header=None,
            usecols=range(width),
            dtype=dict.fromkeys(as_text, object),
            na_values={column: _MISSING for column in range(width) if column not in as_text},
            keep_default_na=False,
            decimal=decimal or ".",
            skipinitialspace=True,
            skip_blank_lines=False,
            **_EXACT,
        )
    return [
        column.to_numpy(None if column.dtype.kind in "iuf" else object)
        for _, column in frame.items()
    ]


def _records(path: Path, lines: list[str], separator: str) -> tuple[IntArray, IntArray, Words]:
    """Each row's first line, its number of cells, and its text."""
    quoted = re.compile(rf'"(?<![^{re.escape(separator)}]")[^"]*(?:""[^"]*)*"')
    bare = (quoted.sub("", line) if '"' in line else line for line in lines)
    # A count will do for most lines. The others, marked 0, need a parser.
    widths = np.array([0 if '"' in b or separator == " " else b.count(separator) + 1 for b in bare])
    records, is_start = np.array(lines, object), np.ones(len(lines), bool)
    for start in np.flatnonzero(widths == 0).tolist():
        if not is_start[start]:
            continue
        # Strict parsing would refuse spaces after a closing quote. So an unclosed quote is found
        # by one more line, which only such a quote can swallow.
        rest = (f"{lines[index]}\n" for index in range(start, len(lines)))
        reader, place = split(chain(rest, [""]), separator), f"{path}, line {start + 1}"
        try:
            cells = next(reader)
            if (end := start + reader.line_num) > len(lines):
                raise csv.Error("the file ends inside a quoted cell")
        except csv.Error as error:
            raise UserError(f"{place}: {error}. Look for an unclosed quote.") from error
        if end > start + 1 and _hides_rows(cells, separator):
            message = f"{place}: a quoted cell runs over what look like whole rows."
            warnings.warn(f"{message} Is a quote stray?", stacklevel=2)
        widths[start], records[start] = len(cells), "\n".join(lines[start:end])
        is_start[start + 1 : end] = False
    return np.flatnonzero(is_start) + 1, widths[is_start], records[is_start]


def _hides_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotes have joined rows: each line break came with a row's separators."""
    return len(cells) > 2 and any(
        "\n" in cell and cell.count(separator) == cell.count("\n") * (len(cells) - 1)
        for cell in cells
    )
