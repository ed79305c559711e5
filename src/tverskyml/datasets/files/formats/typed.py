"""Columns that carry their own types: a data frame's, a Parquet file's or those of JSON."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from tverskyml.datasets.files.formats.cells import build_table
from tverskyml.datasets.files.table import Table, TextColumns, check_names
from tverskyml.datasets.limits import check_limit


def typed_table(
    path: Path, frame: pd.DataFrame, text_columns: TextColumns, *, has_schema: bool = True
) -> Table:
    """A column of strings stays text, whatever they spell.

    Without a schema it does so only if a leading zero shows them to be codes, since programs
    often quote the numbers in JSON.
    """
    names = [str(name).strip() for name in frame.columns]
    check_names(str(path), names)
    check_limit(path, len(names), "columns")
    strings = frozenset(
        column
        for column, (_, cells) in enumerate(frame.items())
        if cells.dtype.kind not in "iuf"
        and pd.api.types.infer_dtype(cells.astype(object)) == "string"
        and (has_schema or cells.str.match(r"0\d").any())
    )
    table = build_table(path, frame.set_axis(names, axis=1), {*text_columns(names), *strings})
    return replace(table, typed_text=strings)
