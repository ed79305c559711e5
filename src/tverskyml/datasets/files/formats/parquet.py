"""Parquet files, through the optional pyarrow."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.cells import Row, build_table, cell_text
from tverskyml.datasets.files.table import Table, TextColumns, check_names
from tverskyml.datasets.limits import check_limit


def read_parquet(path: Path, text_columns: TextColumns) -> Table:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        raise UserError(f"{path}: Parquet needs pyarrow. Run `pip install pyarrow`.") from error
    try:
        with parquet.ParquetFile(path) as file:
            _check_size(path, file.metadata)
            # pandas stores a frame's unnamed index under this name.
            fields = [f for f in file.schema_arrow if not f.name.startswith("__index_level_")]
            for field in fields:
                if pyarrow.types.is_nested(getattr(field.type, "value_type", field.type)):
                    raise UserError(
                        f"{path}, column {field.name!r}: a cell must be a value or a list of "
                        f"tags, but its type is {field.type}. Flatten the column."
                    )
            names = [field.name.strip() for field in fields]
            check_names(str(path), names)
            rows = _rows(file, [field.name for field in fields])
            return build_table(path, names, rows, text_columns(names))
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise UserError(f"{path}: cannot read it as Parquet ({error}).") from error


def _check_size(path: Path, metadata: Any) -> None:
    # Not by column chunk: on a damaged one, pyarrow aborts the process.
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_limit(path, metadata.num_rows, "lines")
    check_limit(path, sum(group.total_byte_size for group in groups), "bytes once decompressed")
    check_limit(path, metadata.num_rows * metadata.num_columns, "cells")


def _rows(file: Any, names: list[str]) -> Iterator[Row]:
    line = 0
    for batch in file.iter_batches(batch_size=1024):
        for values in zip(*(batch.column(name).to_pylist() for name in names), strict=True):
            line += 1
            yield Row(line, [cell_text(value) for value in values])
