"""``tverskyml inspect``: how a file would be read."""

import shlex
import warnings
from argparse import Namespace
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tverskyml._util.errors import UserError
from tverskyml._util.words import counted, printable
from tverskyml.cli.table_arguments import given
from tverskyml.datasets.files import layout, stray_rows
from tverskyml.datasets.files.columns import Header
from tverskyml.datasets.files.guesses import likely_labels
from tverskyml.datasets.files.numerals import means_missing
from tverskyml.datasets.files.options import OPTIONS, ReadOptions
from tverskyml.datasets.files.read import dataset_of, key_columns, label_columns, open_table
from tverskyml.datasets.files.streams import existing_file
from tverskyml.datasets.files.table import Table

_MOST_COLUMNS, _MOST_TAGS, _EXAMPLE_WIDTH = 60, 10, 50


def inspect(arguments: Namespace) -> int:
    options = ReadOptions(**given(arguments, OPTIONS))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            table = open_table(existing_file(arguments.file), options)
            is_labelled = options.labels is not None or table.labels is not None
            print(*(_labelled if is_labelled else _unlabelled)(table, options), sep="\n\n")
        finally:
            for doubt in dict.fromkeys(str(each.message) for each in caught):
                print(f"\nwarning: {doubt}")
    return 0


def _labelled(table: Table, options: ReadOptions) -> Iterator[str]:
    dataset, targets = dataset_of(table, options), label_columns(table, options)
    kind = "tags" if layout.remembered_by(dataset).tags else "marks"
    roles = {
        name: (each, "left out" if each == "identifier" else "feature")
        for name, each in dataset.column_kinds().items()
    }
    roles |= {table.names[column]: (kind, "label") for column in targets}
    for key, column in key_columns(Header(table.path, table.names), options).items():
        roles[table.names[column]] = "", key.removesuffix("_column")
    is_set = dataset.Y == 1
    sizes = is_set.sum(axis=1)
    yield (
        f"{table.path}: {len(is_set):,} rows with {len(dataset.label_names):,} labels. A row has "
        f"{sizes.mean():.2f} on average, and {(sizes == 0).sum():,} rows have none."
    )
    with warnings.catch_warnings(action="ignore"):  # reading has told of these rows
        table = table.take(stray_rows.data_rows(table, options, None))
    yield _columns(table, roles)
    counts = pd.Series(is_set.sum(axis=0), dataset.label_names).sort_values(
        ascending=False, kind="stable"
    )
    tags = [f"{name!r} ({count:,})" for name, count in counts.items()]
    yield f"Commonest tags: {', '.join(tags[:_MOST_TAGS])}"
    yield f"Rarest tags: {', '.join(tags[::-1][:_MOST_TAGS])}"


def _unlabelled(table: Table, options: ReadOptions) -> Iterator[str]:
    table = table.take(stray_rows.data_rows(table, options, None))
    declared, roles = layout.declared_kinds(Header(table.path, table.names), options), {}
    for column in layout.feature_columns(table, options, declared, ())[:_MOST_COLUMNS]:
        try:
            kind = (
                layout.features_of(table, [column], declared, options)[0]
                .column_kinds()
                .popitem()[1]
            )
        except UserError as error:
            kind = "unreadable"
            warnings.warn(f"as a feature: {error}", stacklevel=1)
        roles[table.names[column]] = kind, "left out" if kind == "identifier" else "feature"
    yield f"{table.path}: {len(table.lines):,} rows and {counted(len(table.names), 'column')}."
    yield _columns(table, roles)
    guesses = [f"--labels {shlex.quote(each)}" for each in likely_labels(table)]
    yield (
        f"Likely labels: {'  or  '.join(guesses)}"
        if guesses
        else "No column looks like labels. Name them with --labels."
    )


def _columns(table: Table, roles: Mapping[str, tuple[str, str]]) -> str:
    """Of a wide table, the first columns and the last."""
    count, half = len(table.names), _MOST_COLUMNS // 2
    rows = [("column", "kind", "role", "example")]
    for column in (
        range(count) if count <= _MOST_COLUMNS else [*range(half), *range(count - half, count)]
    ):
        name = table.names[column]
        example = next((cell for cell in table.written(column) if not means_missing(cell)), "")
        rows.append(
            (
                printable(name),
                *roles.get(name, ("", "left out")),
                printable(example[:_EXAMPLE_WIDTH]),
            )
        )
    widths = np.max([list(map(len, row)) for row in rows], axis=0)
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if count > _MOST_COLUMNS:
        lines.insert(half + 1, f"… {count - _MOST_COLUMNS:,} more columns")
    return "\n".join(lines)
