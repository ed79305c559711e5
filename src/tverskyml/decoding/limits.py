"""Limits on the number of labels in a prediction."""

from numbers import Integral
from typing import Any

from tverskyml._util.errors import UserError


def label_limits(min_labels: Any, max_labels: Any, n_labels: int) -> tuple[int, int]:
    """The least and the most labels that a prediction may have."""
    if not _is_count(min_labels):
        raise UserError(f"min_labels must be a whole number, at least 0, but found {min_labels!r}.")
    if max_labels is not None and not (_is_count(max_labels) and max_labels >= min_labels):
        raise UserError(
            f"max_labels must be None or a whole number, at least min_labels ({min_labels}), "
            f"but found {max_labels!r}."
        )
    if min_labels > n_labels:
        raise UserError(f"min_labels is {min_labels}, but there are only {n_labels} labels.")
    return int(min_labels), n_labels if max_labels is None else min(int(max_labels), n_labels)


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0
