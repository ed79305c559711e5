"""Excel workbooks: the first visible sheet that holds a table."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.cells import Row, cell_text
from tverskyml.datasets.files.formats.grid import SAMPLE_ROWS, read_grid
from tverskyml.datasets.files.table import Table, TextColumns
from tverskyml.datasets.limits import check_limit


def read_xlsx(path: Path, text_columns: TextColumns) -> Table:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which we do not read
        return read_grid(path, _rows(path), text_columns, pad_short_rows=True)


def _rows(path: Path) -> Iterator[Row]:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_limit(path, size, "bytes once decompressed")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheet = _choose_sheet(path, book)
            cells = 0
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                cells += len(values)
                check_limit(path, cells, "cells")
                check_limit(path, line, "lines")
                yield Row(line, [cell_text(value) for value in values])
    except (UserError, UserWarning, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged workbook
        raise UserError(
            f"{path}: cannot read the workbook ({error!r}). Save it again as .xlsx or .csv."
        ) from error


def _choose_sheet(path: Path, book: Any) -> Any:
    """Pass over cover sheets, which have no row of two cells."""
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tables = []
    for sheet in visible:
        sheet.reset_dimensions()  # some programs declare a wrong size, which would drop rows
        rows = sheet.iter_rows(max_row=SAMPLE_ROWS, values_only=True)
        if any(len(row) - row.count(None) > 1 for row in rows):
            tables.append(sheet)
    if len(tables) > 1:
        message = f"{path}: of its {len(tables)} sheets, only {tables[0].title!r} is read."
        warnings.warn(message, stacklevel=2)
    return (tables or visible)[0]
