"""Criteria as objects: the built-in ones, and a user's own."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tverskyml._util.arrays import IntArray, Matrix, dense_unless_huge
from tverskyml._util.errors import UserError, describe, suggestion
from tverskyml.metrics import ranking
from tverskyml.metrics.calibration import brier, ece, log_loss
from tverskyml.metrics.label_sets import (
    FDR,
    FNR,
    PREFIXES,
    criteria,
    loss_by_occurring_label,
    tversky_loss,
)
from tverskyml.metrics.loss import TverskyLoss

NEEDS = {
    "labels": "stored predictions",
    "scores": "a stored score for each label",
    "probabilities": "a stored probability for each label",
}
ESTIMATE = "estimated_loss"  # a column of the scores, and a parameter of a criterion's function
ESTIMATE_ERROR = "estimate_error"


@dataclass(frozen=True)
class Criterion:
    """A way to score one fold's predictions: a criterion of your own for a study.

    Args:
        name: Its column in the scores, made of letters, digits and underscores.
        function: It takes two arrays of shape (n_rows, n_labels), the truth first, and returns a
            number. If it has parameters named ``gamma`` and ``delta``, they are set to the
            scenario. ``train_counts`` and ``n_train`` get each label's count in the training rows,
            and the number of those rows. ``estimated_loss`` gets what the method's own
            ``estimate()`` said before it saw the test rows.
        needs: What the second array holds: the predicted ``"labels"``; each label's
            ``"scores"``, which may be margins; or its ``"probabilities"``, which never are.
        greater_is_better: Whether it is a score, not a loss.
    """

    name: str
    function: Callable[..., float]
    _: KW_ONLY
    needs: str = "labels"
    greater_is_better: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"\w+", self.name)):
            raise UserError(
                f"a criterion's name must be letters, digits and underscores, not {self.name!r}."
            )
        for valid, key, wanted in (
            (callable(self.function), "function", "a function of (truth, prediction)"),
            (self.needs in NEEDS, "needs", "'labels', 'scores' or 'probabilities'"),
            (isinstance(self.greater_is_better, bool), "greater_is_better", "true or false"),
        ):
            if not valid:
                raise UserError(
                    f"criterion {self.name!r}: {key} must be {wanted}, but found "
                    f"{getattr(self, key)!r}."
                )


class LabelCounts(NamedTuple):
    """How many training rows have each label, and how many rows there are."""

    train_counts: IntArray
    n_train: int


def evaluate(
    criterion: Criterion,
    truth: Matrix,
    output: Matrix | None,
    scenario: TverskyLoss,
    counts: LabelCounts | None = None,
    estimate: float = np.nan,
) -> float:
    """Its value on the labels or scores that it needs. It is NaN if those were not kept."""
    keywords = dict(vars(scenario)) if follows_scenario(criterion) else {}
    if output is None or (needs_counts(criterion) and counts is None):
        return np.nan
    if counts is not None and needs_counts(criterion):
        keywords |= counts._asdict()
    if needs_estimate(criterion):
        if np.isnan(estimate):
            return np.nan
        keywords[ESTIMATE] = estimate
    arrays = truth, output
    if criterion.name not in BUILT_IN:  # copies, in types whose differences do not wrap round
        truth, output = map(dense_unless_huge, arrays)
        arrays = truth.astype(int), output.astype(int if criterion.needs == "labels" else float)
    name = f"criterion {criterion.name!r}"
    try:
        value = criterion.function(*arrays, **keywords)
    except Exception as error:
        raise UserError(f"{name} raised {describe(error)}") from error
    if not (np.ndim(value) == 0 and np.asarray(value).dtype.kind in "biuf"):
        raise UserError(f"{name} must return one number, not {type(value).__name__}.")
    if not np.isfinite(value):
        raise UserError(f"{name} returned {value}. Give it a rule for such folds.")
    return float(value)


def follows_scenario(criterion: Criterion) -> bool:
    return {"gamma", "delta"} <= inspect.signature(criterion.function).parameters.keys()


def needs_counts(criterion: Criterion) -> bool:
    return set(LabelCounts._fields) <= inspect.signature(criterion.function).parameters.keys()


def needs_estimate(criterion: Criterion) -> bool:
    return ESTIMATE in inspect.signature(criterion.function).parameters


def as_criteria(items: Iterable[Any]) -> tuple[Criterion, ...]:
    """Built-in names and ``Criterion`` objects, without repeats."""
    found: dict[str, Criterion] = {}
    for item in [items] if isinstance(items, str | Criterion) else items:
        if isinstance(item, str) and item not in BUILT_IN:
            raise UserError(
                f"unknown criterion {item!r}.{suggestion(item, BUILT_IN)} Choose from "
                f"{', '.join(BUILT_IN)}, or define your own."
            )
        criterion = BUILT_IN[item] if isinstance(item, str) else item
        if not isinstance(criterion, Criterion):
            raise UserError(
                f"a criterion must be a name or a Criterion, but found {item!r}. For a function, "
                "pass Criterion(name, function, greater_is_better=…)."
            )
        if (BUILT_IN | found).get(criterion.name, criterion) != criterion:
            raise UserError(f"two different criteria are named {criterion.name!r}. Rename yours.")
        found[criterion.name] = criterion
    return tuple(found.values())


def _paper(name: str, truth: Matrix, labels: Matrix, *, gamma: float, delta: float) -> float:
    return criteria(truth, labels, gamma=gamma, delta=delta)[name]


def _estimate_error(
    truth: Matrix, labels: Matrix, *, gamma: float, delta: float, estimated_loss: float
) -> float:
    return abs(tversky_loss(truth, labels, gamma=gamma, delta=delta) - estimated_loss)


def _similarity(loss: TverskyLoss, average: str, truth: Matrix, labels: Matrix) -> float:
    if average == "macro":
        return 1 - loss_by_occurring_label(truth, labels, loss)
    return 1 - tversky_loss(truth, labels, gamma=loss.gamma, delta=loss.delta, average=average)


def _over_all_labels(loss: TverskyLoss, truth: Matrix, labels: Matrix) -> float:
    return 1 - tversky_loss(truth, labels, gamma=loss.gamma, delta=loss.delta, average="macro")


_SIMILARITIES = {
    "f1": TverskyLoss(0.5, 0.5),
    "jaccard": TverskyLoss(1, 1),
    "precision": FDR,
    "recall": FNR,
}
# Beside each macro score, the one that counts an absent label as perfect, as the paper does.
OVER_ALL_LABELS = {f"ma_{name}": f"ma_{name}_all_labels" for name in _SIMILARITIES}
_AT_THE_TOP: dict[str, Callable[..., float]] = {
    "precision_at": ranking.precision_at,
    "recall_at": ranking.recall_at,
    "ndcg_at": ranking.ndcg_at,
    "psp_at": ranking.psp_at,
}
PAPER_CRITERIA = (
    "hamming",
    "zero_one",
    *(f"{prefix}_{loss}" for prefix in PREFIXES.values() for loss in ("fdr", "fnr", "tversky")),
)
BUILT_IN = {
    criterion.name: criterion
    for criterion in (
        *(Criterion(name, partial(_paper, name)) for name in PAPER_CRITERIA),
        *(
            Criterion(f"{prefix}_{name}", partial(_similarity, loss, by), greater_is_better=True)
            for by, prefix in PREFIXES.items()
            for name, loss in _SIMILARITIES.items()
        ),
        *(
            Criterion(name, partial(_over_all_labels, loss), greater_is_better=True)
            for name, loss in zip(OVER_ALL_LABELS.values(), _SIMILARITIES.values(), strict=True)
        ),
        Criterion(ESTIMATE_ERROR, _estimate_error),
        *(Criterion(each.__name__, each, needs="probabilities") for each in (brier, log_loss, ece)),
        *(
            Criterion(name, function, needs="scores", greater_is_better=greater_is_better)
            for name, function, greater_is_better in (
                ("ma_auc", partial(ranking.auc, average="macro"), True),
                ("mi_auc", partial(ranking.auc, average="micro"), True),
                ("average_precision", ranking.average_precision, True),
                ("one_error", ranking.one_error, False),
                ("coverage", ranking.coverage, False),
                ("rank_loss", ranking.rank_loss, False),
            )
        ),
        *(
            Criterion(f"{name}_{k}", partial(metric, k), needs="scores", greater_is_better=True)
            for name, metric in _AT_THE_TOP.items()
            for k in (1, 3, 5)
        ),
    )
}
