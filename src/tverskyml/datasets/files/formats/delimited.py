"""CSV and TSV, with any of the usual separators."""

import csv
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.cells import Row
from tverskyml.datasets.files.formats.grid import SAMPLE_ROWS, read_grid
from tverskyml.datasets.files.streams import read_lines
from tverskyml.datasets.files.table import Table, TextColumns


def read_delimited(path: Path, encoding: str, text_columns: TextColumns) -> Table:
    sample = list(islice(filter(str.strip, read_lines(path, encoding)), SAMPLE_ROWS))
    separator = max("\t;,|", key=lambda separator: _regularity(sample, separator))
    rows = _rows(path, read_lines(path, encoding), separator)
    return read_grid(path, rows, text_columns, expect_decimal_comma=separator == ";")


def _regularity(sample: list[str], separator: str) -> tuple[int, int]:
    """How many rows the separator splits to one width, and that width.

    Decimal commas and tag separators lose, since the header lacks them. ``csv.Sniffer`` is
    misled by both, and by titles.
    """
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(sample, delimiter=separator, skipinitialspace=True):
            widths[len(cells)] += 1
    return max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))


def _rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    # Strict parsing would refuse spaces after a closing quote. So an unclosed quote is found by
    # an empty last line, which only such a quote can swallow.
    ended = False

    def lines_then_end() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True
        yield "\n"

    reader = csv.reader(lines_then_end(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended and cells:
                raise csv.Error("the file ends inside a quoted cell")
            if reader.line_num > line and _hides_rows(cells, separator):
                message = f"{path}, line {line}: a quoted cell runs over what look like whole rows."
                warnings.warn(f"{message} Is a quote stray?", stacklevel=2)
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: {error}. Look for an unclosed quote.") from error


def _hides_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotes have joined rows: each line break came with a row's separators."""
    return len(cells) > 2 and any(
        "\n" in cell and cell.count(separator) == cell.count("\n") * (len(cells) - 1)
        for cell in cells
    )
