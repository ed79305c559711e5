"""Find the table in a sheet as people lay it out: under a title, among empty rows and columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.cells import Row, build_table, parse_number
from tverskyml.datasets.files.table import Table, TextColumns, check_names
from tverskyml.datasets.limits import check_limit

SAMPLE_ROWS = 30


def read_grid(
    path: Path,
    rows: Iterable[Row],
    text_columns: TextColumns,
    *,
    pad_short_rows: bool = False,
    expect_decimal_comma: bool = False,
) -> Table:
    rows = (row for row in rows if any(map(str.strip, row.cells)))
    sample = []
    for row in islice(rows, SAMPLE_ROWS):
        check_limit(path, len(row.cells), "columns")
        sample.append(row)
    if not sample:
        raise UserError(f"{path}: the file is empty.")
    start = _header_position(sample)
    header = sample[start]
    names = [name.strip() for name in header.cells if name.strip()]
    place = f"{path}, line {header.line}"
    # 0, 1, 2, … are the names that pandas gives by default.
    if not any(map(_is_word, names)) and names != [str(i) for i in range(len(names))]:
        raise UserError(f"{place}: expected column names, but found numbers. Add a header row.")
    check_names(place, names)
    body = _named_cells(path, header, chain(sample[start + 1 :], rows), pad_short_rows)
    return build_table(
        path, names, body, text_columns(names), expect_decimal_comma=expect_decimal_comma
    )


def _is_word(text: str) -> bool:
    return parse_number(text) is None


def _header_position(sample: list[Row]) -> int:
    """Skip titles: rows much narrower than the table, or a few cells above a full row of names."""
    filled = [[cell.strip() for cell in row.cells if cell.strip()] for row in sample]
    counts = Counter(len(cells) for cells in filled if len(cells) > 1)
    width = max(counts, key=lambda count: (counts[count], count), default=1)
    for position, (cells, below) in enumerate(pairwise(filled)):
        above_names = len(cells) <= 3 and len(below) > len(cells) and all(map(_is_word, below))
        if not (2 * len(cells) <= width or above_names):
            return position
    return len(sample) - 1


def _named_cells(path: Path, header: Row, rows: Iterable[Row], pad: bool) -> Iterator[Row]:
    named = [column for column, name in enumerate(header.cells) if name.strip()]
    width = named[-1] + 1
    gaps = sorted(set(range(width)) - set(named))
    for line, cells, _ in rows:
        if pad:
            cells = [*cells, *[""] * (width - len(cells))]
        if len(cells) < width or any(map(str.strip, cells[width:])):
            column = repr(header.cells[len(cells)]) if len(cells) < width else width + 1
            raise UserError(
                f"{path}, line {line}, column {column}: the row has {len(cells)} cells, but the "
                f"header on line {header.line} names {width}. "
                "Look for a missing or stray separator or quote."
            )
        for gap in gaps:
            if cells[gap].strip():
                raise UserError(
                    f"{path}, line {header.line}, column {gap + 1}: the column has values but "
                    "no name. Name it, or delete it if it only numbers the rows."
                )
        yield Row(line, [cells[column] for column in named] if gaps else cells[:width])
