"""Text separated by commas, semicolons, tabs, bars or spaces.

pandas parses the cells. It pads short rows and counts no lines, so the rows are measured first.
"""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._errors import UserError
from tverskyml._typing import IntArray
from tverskyml.datasets.files.columns import fold
from tverskyml.datasets.files.formats.cells import build_table
from tverskyml.datasets.files.formats.grid import SAMPLE_ROWS, Sheet, find_grid
from tverskyml.datasets.files.numerals import DECIMALS, THOUSANDS, notations, parse_number
from tverskyml.datasets.files.table import Hints, Table, TextColumns, Words
from tverskyml.datasets.limits import LIMITS

_NO_SEPARATOR = "\x1f"
_MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
# Before 3.1, pandas' default could be wrong in the last digit.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(path: Path, lines: list[str], text_columns: TextColumns, hints: Hints) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["bytes in a line"]))
    sample = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    separator = hints.separator or _separator(sample, hints)
    if separator == " ":
        lines = [_spaced(line) for line in lines]
    if separator == "\t" and _has_bare_quotes(lines):
        lines = ['"' + line.replace('"', '""').replace("\t", '"\t"') + '"' for line in lines]
    if separator in " \t" and _lacks_index_name(lines, separator):
        lines = [f'""{separator}{lines[0]}', *lines[1:]]
    starts, widths, records = _records(path, lines, separator)
    blank = f'{separator}" \t\xa0'

    def cells(row: int) -> list[str]:
        return [cell.strip() for cell in next(_reader([records[row]], separator), [])]

    is_filled = np.array([bool(record.strip(blank).strip()) for record in records])
    sheet = Sheet(path, starts, is_filled, widths, cells)
    grid = find_grid(sheet, hints)
    as_text = text_columns(grid.names)

    width = len(grid.heading)
    empty = '""' + f'{separator}""' * (width - 1)
    body = np.where(is_filled, records, empty)[grid.rows]
    head = list(zip(*(cells(row) for row in grid.rows[:50] if is_filled[row]), strict=False))
    worded = {i for i, column in enumerate(head[:width]) if None in map(parse_number, column)}
    worded |= {grid.named[column] for column in as_text}
    seen = notations(cell for i, column in enumerate(head) if i not in worded for cell in column)
    shown = next((mark for mark in ",." if (mark, DECIMALS) in seen), None)

    # pandas may parse numbers itself only if their spelling cannot raise a doubt.
    mark = hints.decimal or shown or (None if separator == ";" else ".")
    columns = _parse(body, separator, width, mark, worded)
    if mark == "." and not hints.decimal:
        unparsed = (c for i, c in enumerate(columns) if c.dtype == object and i not in worded)
        seen |= notations(cell for c in unparsed for cell in set(c) if isinstance(cell, str))
        if seen.keys() & {(",", DECIMALS), (".", THOUSANDS)}:
            columns = _parse(body, separator, width, None, worded)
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


def _reader(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _spaced(line: str) -> str:
    return line.replace("\t", " ").strip()


def _separator(sample: list[str], hints: Hints) -> str:
    """The mark that splits most rows to one width.

    Decimal commas and tag separators lose, since the header lacks them. ``csv.Sniffer`` is
    misled by both, and by titles.
    """
    marks = [*(hints.usual_separator or "").strip(" "), *"\t;,|"]
    scores = {mark: _regularity(sample, mark) for mark in marks}
    spaces = _regularity(list(map(_spaced, sample)), " ")
    if hints.layouts:
        widths = set(map(len, hints.layouts))
        scores[" "] = spaces
        best = max(scores, key=lambda mark: (scores[mark][1] in widths, scores[mark][0]))
    else:
        best = max(scores, key=scores.__getitem__)
        # If the first line that it splits is data, then the mark only separates tags.
        first = next((line.split() for line in sample if best in line), ["0"])
        if spaces[0] > scores[best][0] and any(parse_number(word) is not None for word in first):
            best, scores[" "] = " ", spaces
    if len(hints.needed) == 1:  # a lone column of text needs no quotes around its commas
        if any(fold(line.strip('" ')) == fold(hints.needed[0]) for line in sample):
            return _NO_SEPARATOR
        is_whole = hints.layouts and scores[best] == (len(sample), len(hints.layouts[0]))
        is_named = fold(hints.needed[0]) in map(fold, next(_reader(sample[:1], best), []))
        if hints.layouts and not (is_whole or is_named or best == hints.usual_separator):
            return _NO_SEPARATOR
    return best


def _regularity(sample: list[str], separator: str) -> tuple[int, int]:
    """How many rows the separator splits to one width, and that width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(map(len, _reader(sample, separator)))
    return max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))


def _lacks_index_name(lines: list[str], separator: str) -> bool:
    """R's write.table quotes the names of rows, and gives them no place in the header."""
    if len(lines) < 2 or not all(line.startswith('"') for line in lines[:2]):
        return False
    header, row = (next(_reader([line], separator)) for line in lines[:2])
    return len(row) == len(header) + 1 > 2 and bool(row[-1])


def _has_bare_quotes(lines: list[str]) -> bool:
    """Whether each line is a whole row although a quote opens a cell and stays open.

    Programs that write tabs often quote nothing.
    """
    odd = (line for line in lines if line.count('"') % 2)
    return any(next(_reader([line, "\n"], "\t"))[-1].endswith("\n") for line in odd) and (
        len({line.count("\t") for line in lines if line}) == 1
    )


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
        reader, place = _reader(chain(rest, [""]), separator), f"{path}, line {start + 1}"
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
