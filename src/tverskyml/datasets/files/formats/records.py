"""JSON Lines, or one JSON array of objects."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from tverskyml._util.errors import UserError
from tverskyml.datasets.files.formats.typed import typed_table
from tverskyml.datasets.files.table import Table, TextColumns
from tverskyml.datasets.limits import check_limit


def read_records(path: Path, lines: list[str], text_columns: TextColumns) -> Table:
    """A key that a record lacks is a missing value. ``{"a": {"b": 1}}`` has the column ``a.b``."""
    if next(filter(str.strip, lines), "").lstrip().startswith("["):
        records = dict(enumerate(_parse(path, 1, "".join(lines)), 1))
    else:
        records = {n: _parse(path, n, text) for n, text in enumerate(lines, 1) if text.strip()}
    if not records:
        raise UserError(f"{path}: the file has no rows of data.")
    for line, record in records.items():
        if not isinstance(record, dict):
            raise UserError(
                f'{path}, line {line}: a row must be an object such as {{"text": "…"}}, '
                f"but found {json.dumps(record)[:60]}."
            )
    # pandas' json_normalize would round long whole numbers in a column that has gaps.
    rows = [dict(_flat(path, record, "", 1)) for record in records.values()]
    check_limit(path, len(rows) * len(set().union(*rows)), "cells")
    frame = pd.DataFrame(rows, list(records), dtype=object)
    return typed_table(path, frame, text_columns, has_schema=False)


def _parse(path: Path, line: int, text: str) -> Any:
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise UserError(
            f"{path}, line {line}: this is not valid JSON ({getattr(error, 'msg', error)}). "
            "Write one object on each line, or one array of objects."
        ) from error


def _flat(path: Path, record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    check_limit(path, depth, "levels of nesting")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(path, value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value
