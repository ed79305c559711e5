"""Data frames of any library, and their columns by name."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import pandas as pd

from tverskyml._util.errors import UserError


def as_pandas(data: Any) -> Any:
    """A frame or a series of polars, Arrow and the like as pandas'. Anything else is unchanged."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    found = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(found, nw.DataFrame):
        return pd.DataFrame({column.name: _series(column) for column in found.iter_columns()})
    return _series(found) if isinstance(found, nw.Series) else data


def labels_in_order(y: Any, names: Sequence[Any]) -> Any:
    """A frame's columns in the order of ``names``. If it calls them otherwise, it is unchanged."""
    y = as_pandas(y)
    if not isinstance(y, pd.DataFrame) or list(y.columns) == list(names):
        return y
    if y.columns.is_unique and set(names) <= set(y.columns):
        return y[list(names)]
    for column, name in zip(y.columns, names, strict=False):
        if column != name and column in names:
            lacking = next((each for each in names if each not in y.columns), name)
            raise UserError(
                f"y has the model's labels in another order, and no single column {lacking!r}. "
                "Give it the columns that the model was fitted on."
            )
    return y


def _series(column: Any) -> pd.Series:
    """Through a list, since polars' own conversion needs pyarrow."""
    is_category = column.dtype in (nw.Categorical, nw.Enum)
    return pd.Series(column.to_list(), name=column.name, dtype="category" if is_category else None)
