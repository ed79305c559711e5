"""The object that a study returns."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tverskyml import metrics
from tverskyml._errors import UserError
from tverskyml._words import listing
from tverskyml.loss import TverskyLoss
from tverskyml.metrics.criterion import BUILT_IN, Criterion, as_criteria
from tverskyml.results.merging import chosen, part, union
from tverskyml.results.ownership import claim
from tverskyml.results.predictions import Predictions, gather
from tverskyml.results.rescoring import with_criteria
from tverskyml.results.schema import (
    KEY,
    Definition,
    Measure,
    RowKey,
    Scenario,
    View,
)
from tverskyml.results.scores_file import rows_of
from tverskyml.results.store import Reference, Store

if TYPE_CHECKING:
    from tverskyml.analysis import Comparison

_NO_PREDICTIONS = "A recorded study, or a folder without its tasks/, holds only scores."
_NO_LABEL_SCORES = (
    "It needs a score for each label, from predict_proba or decision_function. A study keeps those "
    "only with label_scores=True, or if one of its criteria needs them."
)


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A study's scores, with what they rest on. ``run_study`` and ``load_results`` make them.

    Attributes:
        scores: scores.csv, with a row for each dataset, fold, scenario and method.
        datasets, methods, criteria: by name, what is known of each.
        scenarios: the pairs (gamma, delta).
    """

    scores: pd.DataFrame
    datasets: Mapping[str, Mapping[str, Any]]
    methods: Mapping[str, Definition]
    scenarios: tuple[Scenario, ...]
    criteria: Mapping[str, Measure]
    view: View
    config: Mapping[str, Any]
    provenance: Mapping[str, Any]
    references: Mapping[RowKey, Reference] = field(default_factory=dict)

    @property
    def tasks(self) -> pd.DataFrame:
        """For each row of scores that has one: its ``task``, and the parameters ``chosen``."""
        traced = ((row, self.references.get(row)) for row in rows_of(self.scores))
        rows = [(*row, each.key, each.chosen) for row, each in traced if each and each.key]
        return pd.DataFrame(rows, columns=[*KEY, "task", "chosen"])

    def predictions(
        self, dataset: str, method: str, *, gamma: float | None = None, delta: float | None = None
    ) -> Predictions:
        """Every fold's predictions, by row. The scenario may be left out if there is only one."""
        chosen("dataset", dataset, self.datasets)
        chosen("method", method, self.methods)
        scenario = self._scenario(gamma, delta)
        count = self.datasets[dataset].get("folds", 0)
        rows = [RowKey(dataset, fold, *scenario, method) for fold in range(count)]
        found = {row: self.references[row] for row in rows if row in self.references}
        place = f"{method} on {dataset} at {scenario}"
        if not found:
            raise UserError(f"no predictions are stored for {place}. {_NO_PREDICTIONS}")
        if lacking := [row.fold for row in rows if row not in found]:
            warnings.warn(f"{place} has no predictions in fold {listing(lacking)}.", stacklevel=2)
        return gather(found)

    def by_label(
        self, dataset: str, method: str, *, gamma: float | None = None, delta: float | None = None
    ) -> pd.DataFrame:
        """Each label's ``support``, ``precision``, ``recall`` and ``loss``, pooled over folds."""
        found = self.predictions(dataset, method, gamma=gamma, delta=delta)
        weights: dict[str, Any] = self._scenario(gamma, delta)._asdict()
        return metrics.by_label(found.truth, found.labels, names=found.label_names, **weights)

    def rescore(self, criteria: Iterable[str | Criterion]) -> "Results":
        """These results with more criteria, computed from the stored predictions.

        A row without predictions, or without the scores that a criterion needs, gets NaN.
        """

        def fail(row: RowKey, error: UserError) -> None:
            place = f"{row.method} on {row.dataset}, fold {row.fold}"
            raise UserError(f"{place}: {error}") from error.__cause__

        wanted = as_criteria(criteria)
        rescored = with_criteria(self, wanted, fail)
        for criterion in wanted:
            lacking = rescored.scores[criterion.name].isna()
            cause = _NO_LABEL_SCORES if criterion.needs == "scores" else _NO_PREDICTIONS
            if lacking.all():
                cause = cause if self.references else _NO_PREDICTIONS
                raise UserError(f"{criterion.name} cannot be computed. {cause}")
            if lacking.any():
                names = listing(rescored.scores["method"][lacking].unique(), 8)
                warnings.warn(f"{criterion.name} is lacking for {names}. {cause}", stacklevel=2)
        if own := [each.name for each in wanted if each.name not in BUILT_IN]:
            objects = list(dict.fromkeys([*self.config.get("objects", ()), *own]))
            return replace(rescored, config={**self.config, "objects": objects})
        return rescored

    def select(
        self,
        *,
        datasets: Iterable[str] | None = None,
        methods: Iterable[str] | None = None,
        scenarios: Iterable[Sequence[float]] | None = None,
    ) -> "Results":
        """The results of these datasets, methods and scenarios alone."""
        pairs = None if scenarios is None else as_scenarios(scenarios)
        return part(
            self,
            chosen("dataset", datasets, self.datasets),
            chosen("method", methods, self.methods),
            chosen("scenario", pairs, self.scenarios),
        )

    def merge(self, other: "Results") -> "Results":
        """The union of two results. It is refused if a name means different things in them."""
        if not isinstance(other, Results):
            raise UserError(f"merge takes Results, not {other!r}. Open it with load_results.")
        return union(self, other)

    def compare(
        self,
        criterion: str | None = None,
        *,
        gamma: float | None = None,
        delta: float | None = None,
        control: str | None = None,
    ) -> "Comparison":
        """Rank the methods that have this criterion, and test them against the control."""
        from tverskyml.analysis.standings import analyse

        viewed = viewed_as(self, control=control, criterion=criterion)
        standings, scenario = analyse(viewed), self._scenario(gamma, delta)
        if scenario not in standings.scenarios or not standings.datasets:
            raise UserError(f"no dataset has all its folds' scores at {scenario}.")
        if control is not None and standings.control != control:
            raise UserError(f"the control {control!r} lacks {standings.criterion}.")
        return standings.comparison(scenario)

    def report(
        self,
        folder: str | Path,
        *,
        control: str | None = None,
        criterion: str | None = None,
        display_names: Mapping[str, str] | None = None,
    ) -> Path:
        """Write ``tables/``, ``figures/`` and ``report.html``, and return the page's path."""
        from tverskyml.report.files import write_report
        from tverskyml.reproduction.sections import full_report

        viewed = viewed_as(self, control=control, criterion=criterion)
        if display_names:
            chosen("method", display_names, self.methods)
            viewed = replace(viewed, view=replace(viewed.view, display_names=display_names))
        return write_report(full_report(viewed), Path(folder).expanduser())

    def save(self, folder: str | Path) -> None:
        """Write a result folder, with copies of the stored predictions."""
        from tverskyml.results.folder import write_folder

        folder = Path(folder).expanduser()
        with claim(folder):
            write_folder(Store(folder.resolve()), self)

    def machines(self, method: str) -> list[Mapping[str, Any]]:
        """The hardware on which a method was timed."""
        elsewhere = self.methods[method].machines
        return [self.provenance.get("hardware", {})] if elsewhere is None else elsewhere

    def __repr__(self) -> str:
        from tverskyml.report.glance import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from tverskyml.report.glance import as_html

        return as_html(self)

    def _scenario(self, gamma: float | None, delta: float | None) -> Scenario:
        if gamma is None and delta is None and len(self.scenarios) == 1:
            return self.scenarios[0]
        if gamma is None or delta is None:
            raise UserError(f"give gamma and delta: the results have {listing(self.scenarios)}.")
        return chosen("scenario", as_scenarios([(gamma, delta)]), self.scenarios)[0]


def as_scenarios(pairs: Any) -> tuple[Scenario, ...]:
    try:
        scenarios = [Scenario(**vars(TverskyLoss(*pair))) for pair in pairs]
    except UserError as error:
        raise UserError(f"scenarios: {error}") from None
    except TypeError:
        scenarios = []
    if not scenarios:
        raise UserError(
            f"scenarios must be a list of [gamma,delta] pairs such as [[2,1]], but found {pairs!r}."
        )
    return tuple(scenarios)


def viewed_as(
    results: Results, *, control: str | None = None, criterion: str | Criterion | None = None
) -> Results:
    """The results under another control or heading criterion, which is computed if need be."""
    if control is not None:
        (control,) = chosen("method", control, results.methods)
        results = replace(results, view=replace(results.view, control=control))
    if criterion is not None:
        if not (isinstance(criterion, str) and criterion in results.criteria):
            results = results.rescore([criterion])
        name = criterion if isinstance(criterion, str) else criterion.name
        results = replace(results, view=replace(results.view, criterion=name))
    # After a merge, one side may lack a criterion that its stored predictions can give.
    view = results.view
    shown = [name for name in (view.criterion, *view.criteria) if name in BUILT_IN]
    results = with_criteria(results, as_criteria(dict.fromkeys(shown)), lambda row, error: None)
    if criterion is not None and results.scores[view.criterion].isna().all():
        raise UserError(f"no method has {view.criterion}, which needs a score for each label.")
    return replace(results, view=view)
