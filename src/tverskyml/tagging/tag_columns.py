"""Predictions that refuse to be stacked under another model's tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tverskyml._util.errors import UserError


class TagColumns(np.ndarray):
    """An array that knows which tags its columns are. Whatever is made from it is a plain one.

    Each fold of ``cross_val_predict`` finds its own tags, and scikit-learn then stacks the folds'
    predictions with no word to the estimator.
    """

    tags: Sequence[Any] = ()

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        axis = args[1] if len(args) > 1 else kwargs.get("axis", 0)
        is_stacking = func is np.concatenate and axis == 0 and self.tags
        if is_stacking and any(
            getattr(each, "tags", ()) not in ((), self.tags) for each in args[0]
        ):
            raise UserError(
                "these predictions come from models with different tags, as where a fold of "
                "cross_val_predict lacks a rare one, so their columns do not line up. Make y a "
                "column for each tag first, with MultiLabelBinarizer or Series.str.get_dummies."
            )
        return super().__array_function__(func, types, args, kwargs)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return np.asarray(array)[()]

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __reduce__(self) -> Any:  # joblib's workers pickle their results
        return with_tags, (np.asarray(self), self.tags)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def with_tags(array: np.ndarray, tags: Sequence[Any]) -> TagColumns:
    marked = array.view(TagColumns)
    marked.tags = tags
    return marked
