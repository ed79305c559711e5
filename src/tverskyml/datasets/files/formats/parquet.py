"""Parquet files, through the optional pyarrow."""

from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml.datasets.files.formats.typed import typed_table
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
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            check_names(str(path), names)
            frame = file.read(names).to_pandas(ignore_metadata=True, integer_object_nulls=True)
            return typed_table(path, frame.set_axis(frame.index + 1), text_columns)
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise UserError(f"{path}: cannot read it as Parquet ({error}).") from error


def _check_size(path: Path, metadata: Any) -> None:
    # Not by column chunk: on a damaged one, pyarrow aborts the process.
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_limit(path, metadata.num_rows, "lines")
    check_limit(path, sum(group.total_byte_size for group in groups), "bytes once decompressed")
    check_limit(path, metadata.num_rows * metadata.num_columns, "cells")
