"""Studies from Python. Hydra and matplotlib are imported only when they are needed."""

import shutil
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import joblib
import pandas as pd

from tverskyml import metrics
from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.analysis.standings import analyse
from tverskyml.analysis.statistics import Comparison
from tverskyml.fingerprint.criteria import measured
from tverskyml.metrics.criterion import BUILT_IN, Criterion, as_criteria, needs_counts
from tverskyml.results.folder import read_folder, write_folder
from tverskyml.results.merging import chosen, part, union
from tverskyml.results.ownership import claim
from tverskyml.results.plain import PlainResults
from tverskyml.results.predictions import Predictions, gather
from tverskyml.results.records import find_folder, recorded_methods, refit_advice
from tverskyml.results.rescoring import with_criteria
from tverskyml.results.schema import RowKey, Scenario, as_scenarios
from tverskyml.results.store import Store

_NO_PREDICTIONS = "A recorded study, or a folder without its tasks/, holds only scores."
_NO_COUNTS = " Folders of formats 1 and 2 also lack the labels' counts in the training rows."
_NO_LABEL_SCORES = (
    "It needs a score for each label, from predict_proba or decision_function. A study keeps those "
    "only with label_scores=True, or if one of its criteria needs them."
)


class Results(PlainResults):
    """A study's scores, with what they rest on. ``run_study`` and ``load_results`` make them.

    Where there is only one scenario, the methods' ``gamma`` and ``delta`` may be left out.

    Attributes:
        scores: scores.csv, with a row for each dataset, fold, scenario and method.
        datasets, methods, criteria: By name, what is known of each.
        scenarios: The pairs (gamma, delta).
    """

    def predictions(
        self, dataset: str, method: str, *, gamma: float | None = None, delta: float | None = None
    ) -> Predictions:
        """Return every fold's predictions, aligned and sorted by row."""
        chosen("dataset", dataset, self.datasets)
        chosen("method", method, self.methods)
        scenario = self._scenario(gamma, delta)
        count = self.datasets[dataset].get("folds", 0)
        rows = [RowKey(dataset, fold, *scenario, method) for fold in range(count)]
        found = {row: self.references[row] for row in rows if row in self.references}
        place = f"{method} on {dataset} at {scenario}"
        if not found:
            advice = self._refit_advice([method])
            raise UserError(f"no predictions are stored for {place}. {_NO_PREDICTIONS}{advice}")
        if lacking := [row.fold for row in rows if row not in found]:
            warnings.warn(f"{place} has no predictions in fold {listing(lacking)}.", stacklevel=2)
        return gather(found)

    def by_label(
        self, dataset: str, method: str, *, gamma: float | None = None, delta: float | None = None
    ) -> pd.DataFrame:
        """Return each label's ``support``, ``precision``, ``recall`` and ``loss``, pooled."""
        found = self.predictions(dataset, method, gamma=gamma, delta=delta)
        weights: dict[str, Any] = self._scenario(gamma, delta)._asdict()
        return metrics.by_label(found.truth, found.labels, names=found.label_names, **weights)

    def rescore(self, criteria: Iterable[str | Criterion]) -> Self:
        """Return these results with more criteria, computed from the stored predictions.

        A row without predictions, or without the scores that a criterion needs, gets NaN.
        """

        def fail(row: RowKey, error: UserError) -> None:
            place = f"{row.method} on {row.dataset}, fold {row.fold}"
            raise UserError(f"{place}: {error}") from error.__cause__

        wanted = as_criteria(criteria)
        rescored = with_criteria(self, measured(wanted), fail)
        for criterion in wanted:
            lacking = rescored.scores[criterion.name].isna()
            cause = _NO_LABEL_SCORES if criterion.needs == "scores" else _NO_PREDICTIONS
            cause += _NO_COUNTS if needs_counts(criterion) else ""
            cause = cause if self.references or not lacking.all() else _NO_PREDICTIONS
            cause += self._refit_advice(rescored.scores["method"][lacking].unique())
            if lacking.all():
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
    ) -> Self:
        """Return the results of these datasets, methods and scenarios alone."""
        pairs = None if scenarios is None else as_scenarios(scenarios)
        return part(self, datasets, methods, pairs)

    def merge(self, other: "Results") -> Self:
        """Return the union of two results, unless a name means different things in them."""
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
        pool: bool = False,
    ) -> Comparison:
        """Rank the methods that have this criterion, and test them against the control.

        With ``pool``, each dataset counts once, by its mean over all the scenarios.
        """
        if pool and (gamma, delta) != (None, None):
            raise UserError("pool=True covers every scenario. Leave out gamma and delta.")
        standings = analyse(viewed_as(self, control=control, criterion=criterion))
        scenario = None if pool else self._scenario(gamma, delta, " Or pool them with pool=True.")
        if scenario not in (None, *standings.scenarios) or not standings.datasets:
            raise UserError(f"no dataset has all its folds' scores at {scenario or 'once'}.")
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
        folder = Path(folder).expanduser()
        with claim(folder):
            write_folder(Store(folder.resolve()), self)

    def __repr__(self) -> str:
        from tverskyml.report.glance import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from tverskyml.report.glance import as_html

        return as_html(self)

    def _refit_advice(self, methods: Iterable[str]) -> str:
        stored = {row.method for row in self.references}
        wanted = [name for name in methods if name in recorded_methods(self) and name not in stored]
        return refit_advice(self, wanted)

    def _scenario(self, gamma: float | None, delta: float | None, otherwise: str = "") -> Scenario:
        if gamma is None and delta is None and len(self.scenarios) == 1:
            return self.scenarios[0]
        if gamma is None or delta is None:
            known = listing(self.scenarios)
            raise UserError(f"give gamma and delta: the results have {known}.{otherwise}")
        return chosen("scenario", as_scenarios([(gamma, delta)]), self.scenarios)[0]


def run_study(
    datasets: Sequence[str | Path] | Mapping[str, Any] | None = None,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    scenarios: Iterable[Sequence[float]] | None = None,
    criteria: Sequence[str | Criterion] | None = None,
    cv: Any = None,
    seed: int | None = None,
    against: str | Path | Results | None = None,
    output: str | Path | None = None,
    n_jobs: int | None = None,
    label_scores: bool | None = None,
    timeout: float | None = None,
    config_dir: str | Path | None = None,
    overrides: Sequence[str] = (),
    rivals: Sequence[str] | None = None,
    refit: bool | None = None,
) -> Results:
    """Fit every method on every fold, as ``tverskyml run`` does, but write no report.

    An argument left as None takes its value from ``against``, or else from the paper's study.

    Args:
        datasets: Names or paths; or by name, a ``Dataset`` or a pair (X, Y).
        methods: Names of configs; or by name, an estimator, a config's name or a config.
        scenarios: Pairs (gamma, delta).
        criteria: Built-in names and ``Criterion`` objects, added to the paper's 11.
        cv: A number of folds, or a scikit-learn splitter.
        against: A recorded study's name, a folder or ``Results``, whose methods join without a fit.
        output: The result folder, from which a later call resumes. None keeps nothing on disk.
        n_jobs: Worker processes. -1 is one for each core, and 1 runs in this process.
            None is 1, unless a ``joblib.parallel_config`` around the call says otherwise.
        label_scores: Keep each label's score, for criteria that are added later.
        timeout: The seconds that a method may take on a fold.
        config_dir: A folder of your own configs.
        overrides: Any other setting, as on the command line: ``["base=logistic"]``.
        rivals: The methods of ``against`` that join. None is all.
        refit: Fit those here from their configs, so that any folds, scenarios and criteria do.
    """
    from tverskyml.benchmark.runner import run
    from tverskyml.config.request import from_python

    plan = from_python(
        [overrides] if isinstance(overrides, str) else overrides,
        None if config_dir is None else Path(config_dir).expanduser(),
        datasets=datasets,
        methods=methods,
        scenarios=scenarios,
        criteria=criteria,
        cv=cv,
        earlier=against,
        rivals=rivals,
        refit=refit,
        name="study" if output is None else Path(output).name or "study",
        output=None if output is None else str(output),
        seed=seed,
        n_jobs=joblib.effective_n_jobs(None) if n_jobs is None else n_jobs,
        label_scores=label_scores,
        timeout=timeout,
    )
    study = plan.study()
    if study.missing:
        warnings.warn(f"Left out, as they cannot be had: {listing(study.missing)}.", stacklevel=2)
    folder = Path(tempfile.mkdtemp(prefix="tverskyml-")) if output is None else plan.output
    store = Store(folder.resolve())
    if output is None:  # it lasts for as long as any results refer to it
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
    with claim(store.folder):
        return Results(**vars(run(study, store, command="run_study(…)", say=lambda text: None)))


def load_results(source: str | Path) -> Results:
    """Open a result folder, or a recorded study such as ``"paper"`` or ``"leaderboard@1"``."""
    return Results(**vars(read_folder(find_folder(source))))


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
    results = with_criteria(results, measured(as_criteria(dict.fromkeys(shown))))
    if criterion is not None and results.scores[view.criterion].isna().all():
        raise UserError(f"no method has {view.criterion}, which needs a score for each label.")
    return replace(results, view=view)
