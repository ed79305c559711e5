"""A table's features as a dataset's: found afresh, or matched by name to a training set's."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tverskyml._util.arrays import Matrix, replace_columns
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.columns import Header, is_row_index
from tverskyml.datasets.files.dates import ORDERS, date_order
from tverskyml.datasets.files.features import convert
from tverskyml.datasets.files.kinds import IF_MISSING, Reading, find_reading, is_word
from tverskyml.datasets.files.numerals import parse_number
from tverskyml.datasets.files.placeholders import without_placeholders
from tverskyml.datasets.files.roles import Roles
from tverskyml.datasets.files.suspects import ends_with_totals, suspect_features
from tverskyml.datasets.files.table import Table

Names = str | Sequence[str]


def declared_kinds(
    header: Header, text: Names, categorical: Names, ignore: Names
) -> dict[int, str]:
    """The columns that the user calls "text" or "category", or says to "ignore"."""
    kinds: dict[int, str] = {}
    for kind, names in {"text": text, "category": categorical, "ignore": ignore}.items():
        option = "--categorical" if kind == "category" else f"--{kind}"
        for column in header.select(names, option):
            if kinds.setdefault(column, kind) != kind:
                raise UserError(
                    f"{header.path}: the column {header.names[column]!r} is in more than one of "
                    "--text, --categorical and --ignore. Choose one."
                )
    return kinds


def new_dataset(
    table: Table,
    Y: NDArray[Any],
    label_names: tuple[str, ...],
    roles: Roles,
    declared: dict[int, str],
    taken: Collection[int] = (),
    order: str | None = None,
) -> Dataset:
    """Every column is a feature, but for those ``taken`` for other roles, ignored, or an index."""
    if order not in (None, *ORDERS):
        raise UserError(f"the order of dates must be dmy or mdy, but found {order!r}.")
    columns = [
        column
        for column, name in enumerate(table.names)
        if column not in taken
        and (declared[column] != "ignore" if column in declared else not is_row_index(name))
    ]
    if not columns:
        raise UserError(f"{table.path}: no column is left to be a feature.")
    table = without_placeholders(table, columns, roles.missing)
    readings = {}
    for column in columns:
        if column in declared:
            readings[column] = Reading(declared[column])
        elif table.has_words(column):
            is_nominal = column in table.nominal
            readings[column] = (
                Reading("category") if is_nominal else find_reading(table, column, order)
            )
    X, nominal, categories = convert(table, columns, readings, dict.fromkeys(declared))
    kinds = {
        feature: readings[column].kind
        for feature, column in enumerate(columns)
        if column in readings and readings[column].kind not in ("number", "category")
    }
    forms = {
        table.names[i]: form for i, (kind, form) in readings.items() if kind in ("number", "date")
    }
    dataset = Dataset(
        _laid_out(X, table.is_sparse),
        Y,
        tuple(table.names[column] for column in columns),
        label_names,
        nominal,
        info={"roles": replace(roles, forms=forms)},
        categories=categories,
        kinds=kinds,
    )
    for name, doubt in suspect_features(X, dataset):
        warnings.warn(f"{table.path}, column {name!r}: {doubt}", stacklevel=3)
    if ends_with_totals(X):
        message = f"{table.path}, line {table.lines[-1]}: this looks like a row of totals."
        warnings.warn(f"{message} It is read as data.", stacklevel=3)
    return dataset


def roles_of(dataset: Dataset) -> Roles:
    return dataset.info.get("roles", Roles())


def needed_features(like: Dataset) -> list[str]:
    return [name for name, kind in like.column_kinds().items() if kind != "identifier"]


def written_columns(header: Header, like: Dataset) -> set[int]:
    """The columns to keep as written: all but those that ``like`` has as plain numbers."""
    forms = roles_of(like).forms or {}
    plain = (
        n for i, n in enumerate(like.feature_names) if i not in like.categories and n not in forms
    )
    labels = () if roles_of(like).tags else map(str, like.label_names)
    return set(range(len(header.names))) - {header.get(name) for name in (*plain, *labels)}


def dataset_like(
    table: Table, like: Dataset, order: str | None = None, missing: Sequence[str] = ()
) -> Dataset:
    """The table's rows with the features of ``like``, and no label set."""
    header = Header(table.path, table.names)
    optional = {name for name, kind in like.column_kinds().items() if kind == "identifier"}
    optional = set(like.feature_names) if table.is_open_ended else optional
    table = _with_zero_columns(
        table, [n for n in like.feature_names if n in optional and header.get(n) is None]
    )
    header, forms = Header(table.path, table.names), roles_of(like).forms or {}
    columns = [header.find(name, "a feature of the training file") for name in like.feature_names]
    table = without_placeholders(table, columns, missing or roles_of(like).missing)
    readings = {}
    for (name, kind), (feature, column) in zip(
        like.column_kinds().items(), enumerate(columns), strict=True
    ):
        if kind == "date":
            readings[column] = Reading(kind, date_order(table, column, order or forms.get(name)))
        elif feature in like.categories or name in forms:
            readings[column] = Reading(kind, forms.get(name, ""))
        else:
            table = _as_numbers(table, column, binary=feature in like.nominal)
    known = {columns[feature]: values for feature, values in like.categories.items()}
    X, nominal, categories = convert(table, columns, readings, known)
    return replace(
        like,
        X=_laid_out(X, sparse.issparse(like.X) or table.is_sparse),
        Y=np.zeros((len(table.lines), len(like.label_names)), np.uint8),
        nominal={**like.nominal, **{feature: nominal[feature] for feature in categories}},
        categories=categories,
        ids=None,
        groups=None,
        weights=None,
    )


def _as_numbers(table: Table, column: int, *, binary: bool) -> Table:
    """Where the training file has numbers, a column typed as text may spell them."""
    rule = f"the training file has {'0 or 1' if binary else 'numbers'} in this column"
    if table.has_words(column):
        table.refuse(is_word(table, column), column, rule, IF_MISSING)
        values = np.array([parse_number(word) for word in table.words(column)])
        table = replace(table, matrix=replace_columns(table.numbers, {column: values[:, None]}))
    if binary:
        table.require_binary(column, rule)
    return table


def _laid_out(X: Matrix, is_sparse: bool) -> Matrix:
    if is_sparse:
        return sparse.csr_matrix(X)
    return X.toarray(order="C") if sparse.issparse(X) else np.ascontiguousarray(X)


def _with_zero_columns(table: Table, names: Sequence[str]) -> Table:
    if not names:
        return table
    zeros = sparse.csc_matrix((len(table.lines), len(names)))
    matrix = sparse.hstack([table.numbers, zeros], format="csc")
    return replace(table, names=(*table.names, *names), matrix=matrix)
