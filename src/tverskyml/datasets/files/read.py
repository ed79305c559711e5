"""Read a user's own file as a dataset."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from tverskyml._util.arrays import FloatArray
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files import layout
from tverskyml.datasets.files.columns import Header, fold, listed
from tverskyml.datasets.files.formats import read_table
from tverskyml.datasets.files.labels import find_tags, holds_tags, indicator_labels, tag_labels
from tverskyml.datasets.files.layout import Names
from tverskyml.datasets.files.numerals import parse_number
from tverskyml.datasets.files.roles import Roles
from tverskyml.datasets.files.streams import COMPRESSION_SUFFIXES, read_lines
from tverskyml.datasets.files.table import Hints, Labels, Table, Words, check_names


def read_dataset(
    path: str | os.PathLike[str],
    labels: Labels | None = None,
    *,
    id_column: str | None = None,
    group_column: str | None = None,
    weight_column: str | None = None,
    categorical: Names = (),
    text: Names = (),
    ignore: Names = (),
    unknown_labels: bool = False,
    tag_separator: str | None = None,
    tag_names: Names | Path = (),
    columns: Names = (),
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Names = (),
) -> Dataset:
    """Read a delimited, xlsx, Parquet, JSON Lines, ARFF or multi-label svmlight file.

    Args:
        labels: column names, a glob, a count (n first, -n last, as in MEKA) or a Mulan XML file.
            One column may hold tags, such as ``rock;pop``. ARFF and svmlight files usually
            declare their own labels.
        id_column, group_column, weight_column: kept out of the features, as ``ids``, ``groups``
            and ``weights``.
        categorical, text, ignore: names or globs of columns to read so, whatever they look like.
        unknown_labels: read an empty label cell as unknown, which is NaN in ``Y``.
        tag_separator: what separates tags, if not the first of ``;|,`` that the column uses.
        tag_names: names for tags that are numbers from 0, or a file with a name on each line.
        columns: the names of the columns, for a file that has no header.
        encoding: for a file that is not in UTF-8, UTF-16 or Windows-1252.
        separator, decimal, date_order: settle what the file leaves in doubt. The last is "dmy"
            or "mdy".
        missing: words or numbers that stand for no value in a feature, such as "Unknown".

    Returns:
        The dataset. Categories and texts are codes, and ``kinds`` tells them apart.
    """
    file, names = _existing_file(path), _tag_names(tag_names)
    hints = _hints(encoding, separator, decimal, columns)
    roles = Roles(id_column, group_column, None, weight_column, _unescaped(tag_separator))

    def key_columns(header: Header) -> set[int]:
        keys = {"identifiers": id_column, "groups": group_column, "weights": weight_column}
        return {header.find(name, role) for role, name in keys.items() if name is not None}

    def text_columns(names: Sequence[str]) -> set[int]:
        header = Header(file, names)
        chosen = {} if labels is None else header.labels(labels)
        declared = layout.declared_kinds(header, text, categorical, ignore)
        weights = {header.get(weight_column)} if weight_column else set()
        return {*key_columns(header), *(chosen if len(chosen) == 1 else ()), *declared} - weights

    with _within_memory(file):
        table = read_table(file, text_columns, hints)
        if table.bag is not None:
            raise UserError(
                f"{file}, column {table.names[table.bag]!r}: multi-instance bags are read only "
                "through a dataset config, which sets their `mds_dimensions`."
            )
        header = Header(file, table.names)
        declared = layout.declared_kinds(header, text, categorical, ignore)
        chosen, keys = (
            header.labels(table.labels if labels is None else labels),
            key_columns(header),
        )
        targets = {i: name for i, name in chosen.items() if declared.get(i) != "ignore"}
        if not targets:
            raise UserError(f"{file}: --ignore leaves no label column.")
        for column in targets.keys() & keys:
            raise UserError(
                f"{table.place(column)}: an identifier, group or weight cannot be a label."
            )
        roles = replace(
            roles,
            unknown_labels=unknown_labels,
            columns=next(iter(hints.layouts), ()),
            encoding=encoding,
            separator=table.separator,
            decimal=decimal,
            missing=listed(missing),
        )
        if (names or tag_separator) and len(targets) > 1:
            raise UserError(f"{file}: --tag-names and --tag-separator need one column of tags.")
        if names or tag_separator or holds_tags(table, list(targets)):
            ((column, tags),) = targets.items()
            roles, names = find_tags(
                table, column, replace(roles, tags=tags), names or table.label_names
            )
            Y = tag_labels(table, column, roles, names)
        else:
            Y = indicator_labels(table, list(targets), allow_unknown=unknown_labels)
            names = tuple(targets.values())
        return replace(
            layout.new_dataset(table, Y, names, roles, declared, {*targets, *keys}, date_order),
            name=_name(file),
            ids=_ids(table, header, id_column),
            groups=_groups(table, header, group_column),
            weights=_weights(table, header, weight_column),
        )


def read_like(
    path: str | os.PathLike[str],
    like: Dataset,
    *,
    labelled: bool,
    columns: Names = (),
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    unknown_labels: bool = False,
    missing: Names = (),
) -> Dataset:
    """Read test or new rows, matching columns by name to ``like``, which ``read_dataset`` gave.

    Categories keep their codes. Other columns are ignored. Unless ``labelled``, so are the
    labels, and ``Y`` is all zeros. The options are those of ``read_dataset``, for a file that is
    written otherwise than the first.
    """
    file, roles = _existing_file(path), layout.roles_of(like)
    roles = replace(roles, unknown_labels=unknown_labels or roles.unknown_labels)
    label_columns = (roles.tags,) if roles.tags else like.label_names
    needed = (*layout.needed_features(like), *filter(None, [roles.id]))
    needed += label_columns if labelled else ()
    hints = _hints(encoding, separator, decimal or roles.decimal, columns)
    hints = replace(
        hints,
        layouts=hints.layouts or _layouts(roles.columns, label_columns, needed),
        usual_encoding=roles.encoding,
        usual_separator=roles.separator,
        needed=needed,
        keeps_empty_rows=not labelled and roles.id is None,
    )

    with _within_memory(file):
        table = read_table(
            file, lambda names: layout.written_columns(Header(file, names), like), hints
        )
        header = Header(file, table.names)
        new = layout.dataset_like(table, like, date_order, listed(missing))
        new = replace(new, name=_name(file), ids=_ids(table, header, roles.id))
        if not labelled:
            return new
        targets = [header.find(name, "a label") for name in label_columns]
        if roles.tags:
            Y = tag_labels(table, targets[0], roles, like.label_names)
        else:
            Y = indicator_labels(table, targets, allow_unknown=roles.unknown_labels)
        has_weights = roles.weight is not None and header.get(roles.weight) is not None
        weights = _weights(table, header, roles.weight if has_weights else None)
        return replace(new, Y=Y, weights=weights)


def _hints(
    encoding: str | None, separator: str | None, decimal: str | None, columns: Names
) -> Hints:
    if decimal not in (None, ".", ","):
        raise UserError(f"the decimal mark must be . or , but found {decimal!r}.")
    separator = _unescaped(separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\n\r\0'):
        raise UserError(f"the separator must be one ASCII character, but found {separator!r}.")
    names = listed(columns)
    return Hints(encoding, separator, decimal, (names,) if names else ())


def _layouts(
    columns: Sequence[str], labels: Sequence[str], needed: Sequence[str]
) -> tuple[tuple[str, ...], ...]:
    """A file with no header has the training file's columns, with or without the unneeded ones."""
    wanted, unwanted = set(map(fold, needed)), set(map(fold, labels)) - set(map(fold, needed))
    unlabelled = tuple(name for name in columns if fold(name) not in unwanted)
    fewest = tuple(name for name in columns if fold(name) in wanted)
    return (tuple(columns), unlabelled, fewest) if columns else ()


def _unescaped(separator: str | None) -> str | None:
    """A tab is hard to type."""
    return "\t" if separator in ("\\t", "tab") else separator


def _tag_names(names: Names | Path) -> tuple[str, ...]:
    if isinstance(names, Path) or (isinstance(names, str) and "," not in names):
        names = list(filter(str.strip, read_lines(_existing_file(names))))
    check_names("--tag-names", tags := listed(names))
    return tags


def _existing_file(path: str | os.PathLike[str]) -> Path:
    if not (file := Path(path).expanduser()).is_file():
        raise UserError(f"{file}: {'this is not a file' if file.exists() else 'no such file'}.")
    return file


@contextmanager
def _within_memory(file: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise UserError(f"{file}: the file does not fit in the memory available.") from error


def _name(file: Path) -> str:
    return Path(file.stem).stem if file.suffix.lower() in COMPRESSION_SUFFIXES else file.stem


def _ids(table: Table, header: Header, name: str | None) -> Words | None:
    return None if name is None else table.words(header.find(name, "identifiers"))


def _groups(table: Table, header: Header, name: str | None) -> Words | None:
    if name is None:
        return None
    column = header.find(name, "groups")
    table.refuse(table.words(column) == "", column, "every row must have a group")
    return table.words(column)


def _weights(table: Table, header: Header, name: str | None) -> FloatArray | None:
    if name is None:
        weights = table.weights
    else:
        column = header.find(name, "weights")
        weights = table.values(column).copy()
        if table.has_words(column):
            weights = np.array([parse_number(w, table.decimal) for w in table.words(column)], float)
        is_valid = np.isfinite(weights) & (weights >= 0)
        table.refuse(~is_valid, column, "a weight must be a number, 0 or more")
    if weights is not None and not weights.any():
        raise UserError(f"{table.path}: every row's weight is 0.")
    return weights
