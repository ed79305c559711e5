"""Columns that carry their own types: a data frame's, a Parquet file's or those of JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._errors import UserError
from tverskyml._typing import IntArray
from tverskyml.datasets.files.formats.cells import build_table, cell_text
from tverskyml.datasets.files.table import Table, TextColumns, check_names
from tverskyml.datasets.limits import check_limit

_NESTED = (list, tuple, set, frozenset, dict, np.ndarray)


def typed_table(
    path: Path,
    names: Sequence[str],
    lines: IntArray,
    columns: Sequence[NDArray[Any]],
    text_columns: TextColumns,
    *,
    has_schema: bool = True,
) -> Table:
    """Missing cells are None or NaN.

    A column of strings stays text, whatever they spell. Without a schema it does so only if a
    leading zero shows them to be codes, since programs often quote the numbers in JSON.
    """
    names = [name.strip() for name in names]
    check_names(str(path), names)
    check_limit(path, len(names), "columns")
    as_text, strings, plain = set(text_columns(names)), set(), []
    for column, cells in enumerate(columns):
        if cells.dtype == object:
            if pd.api.types.infer_dtype(cells, skipna=True) == "string":
                if has_schema or any(
                    re.match(r"0\d", cell or "") for cell in cells if cell == cell
                ):
                    strings.add(column)
            else:
                place = f"{path}, column {names[column]!r}"
                cells = np.array([_plain(place, cell, column in as_text) for cell in cells], object)
        plain.append(cells)
    table = build_table(path, names, lines, plain, as_text | strings)
    return replace(table, typed_text=frozenset(strings))


def _plain(place: str, cell: Any, keep_whole: bool) -> str | float:
    """A list is kept whole, as JSON, unless it is to be a feature."""
    if not isinstance(cell, _NESTED):
        return cell if isinstance(cell, float) else cell_text(cell)
    is_deep = isinstance(cell, dict) or any(isinstance(item, _NESTED) for item in cell)
    if keep_whole:
        items = [cell] if is_deep else [cell_text(item) for item in cell]
        return json.dumps(items, ensure_ascii=False, default=str)
    if is_deep or any(isinstance(item, float | np.floating) for item in cell):
        raise UserError(
            f"{place}: a feature must be a value or a list of words, but found {str(cell)[:60]}. "
            "Give each value a column, or leave it out with --ignore."
        )
    return "".join(f"{cell_text(item)};" for item in cell)
