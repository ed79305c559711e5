"""Computes criteria from stored predictions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from tverskyml._util.errors import UserError
from tverskyml.loss import TverskyLoss
from tverskyml.metrics.criterion import Criterion, evaluate, follows_scenario
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import Measure, RowKey
from tverskyml.results.scores_file import rows_of, tidy

_R = TypeVar("_R", bound=PlainResults)


def with_criteria(
    results: _R,
    measured: Sequence[tuple[Criterion, Measure]],
    fail: Callable[[RowKey, UserError], None] = lambda row, error: None,
) -> _R:
    """Fill in the criteria wherever a row has its task. ``fail`` hears of what goes wrong."""
    criteria = [criterion for criterion, _ in measured]
    measures = {criterion.name: measure for criterion, measure in measured}
    unchanged = [name for name in measures if results.criteria.get(name) == measures[name]]
    values = results.scores[unchanged].reindex(columns=list(measures)).to_numpy(float, copy=True)
    # A user's function may read anything, so only built-in values are taken on trust.
    is_users = np.array([measure.code is not None for measure in measures.values()], bool)
    due = np.isnan(values) | is_users
    # Scenarios and methods often share their per-label scores, and ranking them is slow.
    shareable = [each.needs == "scores" and not follows_scenario(each) for each in criteria]
    shared: dict[tuple[Any, ...], float] = {}

    for at, row in enumerate(rows_of(results.scores)):
        if not due[at].any() or (reference := results.references.get(row)) is None:
            continue
        try:
            task = reference.task()
        except UserError as error:
            fail(row, error)
            continue
        label_scores = cache(partial(reference.label_scores, task))
        for column in np.flatnonzero(due[at]).tolist():
            criterion = criteria[column]
            slot = row.dataset, row.fold, task.label_scores if shareable[column] else at, column
            try:
                if slot not in shared:
                    output = label_scores() if criterion.needs == "scores" else task.predictions
                    scenario = TverskyLoss(row.gamma, row.delta)
                    shared[slot] = evaluate(criterion, task.truth, output, scenario, task.counts)
                values[at, column] = shared[slot]
            except UserError as error:
                fail(row, error)

    known = {**results.criteria, **measures}
    scores = results.scores.assign(**dict(zip(measures, values.T, strict=True)))
    requested = tuple(dict.fromkeys([*results.view.criteria, *measures]))
    return replace(
        results,
        scores=tidy(scores, results.datasets, results.methods, results.scenarios, known),
        criteria=known,
        view=replace(results.view, criteria=requested),
    )
