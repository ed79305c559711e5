"""Data frames and lists of tags, read by the same rules as files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer

from tverskyml._util.arrays import Matrix, dense
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files import layout
from tverskyml.datasets.files.columns import Header, listed
from tverskyml.datasets.files.formats.typed import typed_table
from tverskyml.datasets.files.labels import find_tags, indicator_labels, tag_labels
from tverskyml.datasets.files.layout import Names
from tverskyml.datasets.files.roles import Roles
from tverskyml.datasets.files.table import Table, TextColumns

_X, _Y = Path("X"), Path("y")  # what messages call them


def read_frame(
    X: Matrix,
    y: Matrix,
    *,
    text: Names,
    categorical: Names,
    ignore: Names,
    tag_separator: str | None,
    date_order: str | None,
    missing: Names,
    unknown_labels: bool,
) -> Dataset:
    frame = _as_frame(X)
    header = Header(_X, [str(name).strip() for name in frame.columns])
    declared = layout.declared_kinds(header, text, categorical, ignore)
    if _are_texts(X):
        declared = {0: "text"} | declared
    declared = (
        dict.fromkeys(np.flatnonzero(frame.dtypes == "category").tolist(), "category") | declared
    )
    table = _table(_X, frame, lambda _: declared)
    roles = Roles(
        tag_separator=tag_separator, unknown_labels=unknown_labels, missing=listed(missing)
    )
    Y, names, roles = _labels(y, roles, ())
    if len(Y) != len(frame):
        raise UserError(f"X has {len(frame)} rows but y has {len(Y)}. They must match.")
    return replace(layout.new_dataset(table, Y, names, roles, declared, (), date_order), name="X")


def frame_like(X: Matrix, like: Dataset) -> Dataset:
    frame, needed = _as_frame(X), layout.needed_features(like)
    if _are_texts(X) and len(needed) == 1:
        frame.columns = needed
    table = _table(_X, frame, lambda names: layout.written_columns(Header(_X, names), like))
    return layout.dataset_like(table, like)


def labels_like(y: Matrix, like: Dataset) -> NDArray[Any]:
    return _labels(y, layout.roles_of(like), like.label_names)[0]


def _are_texts(X: Matrix) -> bool:
    if isinstance(X, list | tuple):
        return all(pd.api.types.is_scalar(cell) for cell in X)
    return getattr(X, "ndim", None) == 1


def _as_frame(X: Matrix) -> pd.DataFrame:
    if _are_texts(X):
        return pd.DataFrame({getattr(X, "name", None) or "text": list(X)})
    if sparse.issparse(X) or isinstance(X, str):
        raise UserError(f"X must be a data frame or a list of texts, not a {type(X).__name__}.")
    return pd.DataFrame(X)


def _table(name: Path, frame: pd.DataFrame, text_columns: TextColumns) -> Table:
    return typed_table(name, frame.set_axis(range(1, len(frame) + 1)), text_columns)


def _labels(y: Matrix, roles: Roles, known: Sequence[Any]) -> tuple[NDArray[Any], Any, Roles]:
    """The 0/1 matrix, the labels' names, and how tags are written."""
    y = dense(y)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1 and not _is_binary(y.iloc[:, 0]):
        y = y.iloc[:, 0]
    if isinstance(y, pd.DataFrame) or _is_matrix(y):
        frame = pd.DataFrame(list(y) if getattr(y, "ndim", 1) == 1 else y)
        table = _table(_Y, frame, lambda _: ())
        columns: Sequence[int] = range(len(table.names))
        if known and isinstance(y, pd.DataFrame):
            columns = [Header(_Y, table.names).find(str(name), "a label") for name in known]
        Y = indicator_labels(table, columns, allow_unknown=True)
        return Y, tuple(frame.columns.tolist()), roles
    rows = [None if pd.api.types.is_scalar(row) and pd.isna(row) else row for row in y]
    if all(row is None or isinstance(row, str) for row in rows):
        table = _table(_Y, pd.DataFrame({"tags": rows}), lambda _: [0])
        if not known:
            roles, known = find_tags(table, 0, roles, ())
        return tag_labels(table, 0, roles, known), known, roles
    return *_binarized(rows, known, roles.unknown_labels), roles


def _is_binary(values: Iterable[Any]) -> bool:
    return all(pd.api.types.is_scalar(v) and (pd.isna(v) or v in (0, 1)) for v in values)


def _is_matrix(y: Matrix) -> bool:
    if getattr(y, "ndim", 1) == 2:
        return np.asarray(y).dtype.kind in "biuf" or _is_binary(np.ravel(y))
    is_row = (isinstance(row, list | tuple | np.ndarray) and _is_binary(row) for row in y)
    return all(is_row) and len(set(map(len, y))) == 1


def _binarized(rows: list[Any], known: Sequence[Any], unknown: bool) -> tuple[NDArray[Any], Any]:
    if any(row is not None and pd.api.types.is_scalar(row) for row in rows):
        raise UserError("y must be 0/1 columns, or a list of tags or a string for every row.")
    lists = [() if row is None else row for row in rows]
    binarizer = MultiLabelBinarizer(classes=known or None)
    Y = binarizer.fit_transform(lists).astype(np.uint8)
    if not Y.shape[1]:
        raise UserError("y: no row has a label.")
    is_unknown = np.array([[unknown and row is None] for row in rows])
    return np.where(is_unknown, np.nan, Y) if is_unknown.any() else Y, tuple(
        binarizer.classes_.tolist()
    )
