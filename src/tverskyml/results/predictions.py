"""Stored predictions, by row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tverskyml._util.arrays import IntArray, Matrix, dense_unless_huge, stacked
from tverskyml.results.schema import RowKey
from tverskyml.results.store import Reference


@dataclass(frozen=True, eq=False)
class Predictions:
    """One method's predictions on one dataset. The arrays are aligned, and sorted by row.

    Those of rows × labels are dense up to 500 million cells, and CSR arrays beyond.

    Attributes:
        rows: The dataset's rows, counted from 0. One that several folds test occurs once for each.
        folds: The fold that tested each row.
        truth, labels: The true and the predicted 0/1 labels, rows × labels.
        scores: The method's score for each row and label, or None if they were not kept.
        label_names: The name of each column.
    """

    rows: IntArray
    folds: IntArray
    truth: Matrix
    labels: Matrix
    scores: Matrix | None
    label_names: tuple[str, ...]


def gather(references: Mapping[RowKey, Reference]) -> Predictions:
    """The predictions of several folds as one."""
    tasks = [reference.task() for reference in references.values()]
    rows = np.concatenate([task.rows for task in tasks]).astype(np.int64)
    folds = np.repeat([row.fold for row in references], [len(task.rows) for task in tasks])
    order = np.lexsort([folds, rows])
    scores = [r.label_scores(task) for r, task in zip(references.values(), tasks, strict=True)]
    kept = [each for each in scores if each is not None]

    def joined(parts: list[Matrix], dtype: type) -> Matrix:
        return dense_unless_huge(stacked(parts)[order].astype(dtype))

    return Predictions(
        rows[order],
        folds[order],
        joined([task.truth for task in tasks], np.int64),
        joined([task.predictions for task in tasks], np.int64),
        joined(kept, np.float64) if len(kept) == len(scores) else None,
        tasks[0].label_names,
    )
