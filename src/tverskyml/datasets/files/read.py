"""Read a user's own file as a dataset."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tverskyml._errors import UserError
from tverskyml._typing import Matrix
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.columns import Header
from tverskyml.datasets.files.features import read_features
from tverskyml.datasets.files.formats import read_table
from tverskyml.datasets.files.labels import holds_tags, indicator_labels, tag_labels
from tverskyml.datasets.files.streams import COMPRESSION_SUFFIXES
from tverskyml.datasets.files.suspects import ends_with_totals, suspect_features
from tverskyml.datasets.files.table import Labels, Table


@dataclass(frozen=True)
class _Roles:
    """The columns, by name, that ``read_like`` cannot tell from the dataset itself."""

    id: str | None = None
    group: str | None = None
    tags: str | None = None


def read_dataset(
    path: str | os.PathLike[str],
    labels: Labels | None = None,
    *,
    id_column: str | None = None,
    group_column: str | None = None,
    categorical: str | Sequence[str] = (),
) -> Dataset:
    """Read a CSV, TSV, xlsx, Parquet, ARFF or multi-label svmlight file.

    Args:
        labels: column names, a glob, a count (n first, -n last, as in MEKA) or a Mulan XML file.
            One column may hold tags, such as ``rock;pop``. ARFF and svmlight files usually
            declare their own labels.
        id_column, group_column: kept out of the features, as ``ids`` and ``groups``.
        categorical: names or globs of columns that hold categories although some or all of their
            cells are numbers.

    Returns:
        The dataset. Text features are category codes, listed in ``nominal``.
    """
    file = _existing_file(path)

    def text_columns(names: Sequence[str]) -> set[int]:
        header = Header(file, names)
        chosen = {} if labels is None else header.labels(labels)
        may_be_tags = chosen if len(chosen) == 1 else ()
        keys = _key_columns(header, id_column, group_column)
        return {*keys, *may_be_tags, *header.select(categorical, "categories")}

    with _within_memory(file):
        table = read_table(file, text_columns)
        if table.bag is not None:
            raise UserError(
                f"{file}, column {table.names[table.bag]!r}: multi-instance bags are read only "
                "through a dataset config, which sets their `mds_dimensions`."
            )
        header = Header(file, table.names)
        targets = header.labels(table.labels if labels is None else labels)
        keys = _key_columns(header, id_column, group_column)
        for column in targets.keys() & keys:
            name = table.names[column]
            raise UserError(f"{file}: the identifier or group column {name!r} cannot be a label.")
        columns = [i for i in range(len(table.names)) if i not in targets and i not in keys]
        if not columns:
            raise UserError(f"{file}: no column is left to be a feature.")

        tags = None
        if holds_tags(table, list(targets)):
            ((column, tags),) = targets.items()
            Y, label_names = tag_labels(table, column)
        else:
            Y, label_names = indicator_labels(table, list(targets)), tuple(targets.values())
        declared = dict.fromkeys(header.select(categorical, "categories"))
        features = read_features(table, columns, declared)
        dataset = Dataset(
            features.X,
            Y,
            tuple(table.names[column] for column in columns),
            label_names,
            features.nominal,
            name=_name(file),
            ids=_ids(table, header, id_column),
            groups=_groups(table, header, group_column),
            info={"roles": _Roles(id_column, group_column, tags)},
            categories=features.categories,
        )
        for name, doubt in suspect_features(dataset):
            warnings.warn(f"{file}, column {name!r}: {doubt}", stacklevel=2)
        if ends_with_totals(features.X):
            message = f"{file}, line {table.lines[-1]}: this looks like a row of totals."
            warnings.warn(f"{message} It is read as data.", stacklevel=2)
        return replace(dataset, X=_laid_out(features.X, table.is_sparse))


def read_like(path: str | os.PathLike[str], like: Dataset, *, labelled: bool) -> Dataset:
    """Read test or new rows, matching columns by name to ``like``, which ``read_dataset`` gave.

    Categories keep their codes. Other columns are ignored. Unless ``labelled``, so are the
    labels, and ``Y`` is all zeros.
    """
    file = _existing_file(path)
    roles = like.info.get("roles", _Roles())

    def text_columns(names: Sequence[str]) -> set[int]:
        wanted = [roles.id, roles.tags, *(like.feature_names[i] for i in like.categories)]
        found = map(Header(file, names).get, filter(None, wanted))
        return {column for column in found if column is not None}

    with _within_memory(file):
        table = read_table(file, text_columns)
        if table.is_open_ended:
            table = _with_zero_columns(table, like.feature_names)
        header = Header(file, table.names)
        columns = [
            header.find(name, "a feature of the training file") for name in like.feature_names
        ]
        for feature, column in enumerate(columns):
            if feature not in like.categories:
                binary = feature in like.nominal
                rule = f"the training file has {'0 or 1' if binary else 'numbers'} in this column"
                table.require_numbers(column, rule, binary=binary)
        known = {columns[feature]: values for feature, values in like.categories.items()}
        features = read_features(table, columns, known)
        if not labelled:
            Y = np.zeros((len(table.lines), len(like.label_names)), np.uint8)
        elif roles.tags:
            Y, _ = tag_labels(table, header.find(roles.tags, "the tags"), like.label_names)
        else:
            Y = indicator_labels(table, [header.find(name, "a label") for name in like.label_names])
        return replace(
            like,
            X=_laid_out(features.X, sparse.issparse(like.X) or table.is_sparse),
            Y=Y,
            name=_name(file),
            ids=_ids(table, header, roles.id),
            groups=None,
        )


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


def _laid_out(X: Matrix, is_sparse: bool) -> Matrix:
    return X.tocsr() if is_sparse else X.toarray(order="C")


def _key_columns(header: Header, *names: str | None) -> set[int]:
    return {header.find(name, "identifiers or groups") for name in names if name is not None}


def _ids(table: Table, header: Header, name: str | None) -> NDArray[Any] | None:
    return None if name is None else table.words(header.find(name, "identifiers"))


def _groups(table: Table, header: Header, name: str | None) -> NDArray[Any] | None:
    if name is None:
        return None
    column = header.find(name, "groups")
    table.refuse(table.words(column) == "", column, "every row must have a group")
    return table.words(column)


def _with_zero_columns(table: Table, names: Sequence[str]) -> Table:
    present = set(table.names)
    names = (*table.names, *(name for name in names if name not in present))
    numbers, word_codes = table.numbers.copy(), table.word_codes.copy()
    for matrix in (numbers, word_codes):
        matrix.resize(len(table.lines), len(names))
    return replace(table, names=names, numbers=numbers, word_codes=word_codes)
