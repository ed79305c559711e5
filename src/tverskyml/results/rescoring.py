"""Computes criteria from stored predictions."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from tverskyml._migrations.macro_rule import with_old_rule_aside
from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.metrics.criterion import (
    BUILT_IN,
    ESTIMATE,
    Criterion,
    evaluate,
    follows_scenario,
    needs_counts,
    needs_estimate,
)
from tverskyml.metrics.loss import TverskyLoss
from tverskyml.results.records import advice_if_unstored
from tverskyml.results.results import NO_PREDICTIONS, Results
from tverskyml.results.schema import Measure, RowKey
from tverskyml.results.scores_file import rows_of, tidy

_NO_COUNTS = " Folders of formats 1 and 2 also lack the labels' counts in the training rows."
_NO_ESTIMATE = "It needs a method's estimate(), which a study calls only if a criterion needs it."
_NO_LABEL_SCORES = (
    "It needs a score for each label, from predict_proba or, unless it needs probabilities, "
    "decision_function. A study keeps those only with label_scores=True, or if one of its criteria "
    "needs them."
)


def rescored(results: Results, measured: Sequence[tuple[Criterion, Measure]]) -> Results:
    """For a user, who is told of every row that cannot have a criterion."""

    def fail(row: RowKey, error: UserError) -> None:
        place = f"{row.method} on {row.dataset}, fold {row.fold}"
        raise UserError(f"{place}: {error}") from error.__cause__

    found = with_criteria(results, measured, fail)
    for criterion, _ in measured:
        lacking = found.scores[criterion.name].isna()
        methods = found.scores["method"][lacking].unique()
        cause = _NO_LABEL_SCORES if criterion.needs != "labels" else NO_PREDICTIONS
        cause = _NO_ESTIMATE if needs_estimate(criterion) else cause
        cause += _NO_COUNTS if needs_counts(criterion) else ""
        cause = cause if results.references or not lacking.all() else NO_PREDICTIONS
        cause += advice_if_unstored(results, methods)
        if lacking.all():
            raise UserError(f"{criterion.name} cannot be computed. {cause}")
        if lacking.any():
            message = f"{criterion.name} is lacking for {listing(methods, 8)}. {cause}"
            warnings.warn(message, stacklevel=3)
    if own := [each.name for each, _ in measured if each.name not in BUILT_IN]:
        objects = list(dict.fromkeys([*results.config.get("objects", ()), *own]))
        return replace(found, config={**results.config, "objects": objects})
    return found


def with_criteria(
    results: Results,
    measured: Sequence[tuple[Criterion, Measure]],
    fail: Callable[[RowKey, UserError], None] = lambda row, error: None,
) -> Results:
    """Fill in the criteria wherever a row has its task. ``fail`` hears of what goes wrong."""
    results, criteria = with_old_rule_aside(results), [criterion for criterion, _ in measured]
    measures = {criterion.name: measure for criterion, measure in measured}
    unchanged = [name for name in measures if results.criteria.get(name) == measures[name]]
    values = results.scores[unchanged].reindex(columns=list(measures)).to_numpy(float, copy=True)
    # A user's function may read anything, so only built-in values are taken on trust.
    is_users = np.array([measure.code is not None for measure in measures.values()], bool)
    due = np.isnan(values) | is_users
    # Scenarios and methods often share their per-label scores, and ranking them is slow.
    shareable = [
        each.needs != "labels" and not (follows_scenario(each) or needs_estimate(each))
        for each in criteria
    ]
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
                    output = task.predictions if criterion.needs == "labels" else label_scores()
                    if criterion.needs == "probabilities":
                        output = task.probabilities(output)
                    scenario = TverskyLoss(row.gamma, row.delta)
                    known = scenario, task.counts, task.scores.get(ESTIMATE, np.nan)
                    shared[slot] = evaluate(criterion, task.truth, output, *known)
                values[at, column] = shared[slot]
            except UserError as error:
                fail(row, error)

    measured_now = {**results.criteria, **measures}
    scores = results.scores.assign(**dict(zip(measures, values.T, strict=True)))
    requested = tuple(dict.fromkeys([*results.view.criteria, *measures]))
    return replace(
        results,
        scores=tidy(scores, results.datasets, results.methods, results.scenarios, measured_now),
        criteria=measured_now,
        view=replace(results.view, criteria=requested),
    )
