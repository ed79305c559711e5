"""The one object behind every table, figure and sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from tverskyml.analysis.names import HEADLINE, Scenario
from tverskyml.analysis.results import Results
from tverskyml.analysis.statistics import Comparison, compare

_CELL = ["gamma", "delta", "dataset", "method"]


@dataclass(frozen=True, eq=False)
class Study:
    """A run's means over folds, and the block of them that is ranked.

    A cell (scenario, dataset, method) that lacks any fold is a gap. ``scenarios``, ``datasets``
    and ``methods`` span a block without gaps, so that every rank and mean in the report is over
    the same datasets. They are empty if no such block exists.
    """

    results: Results
    means: pd.DataFrame
    deviations: pd.DataFrame
    gaps: pd.Series  # folds lacking, by cell
    scenarios: tuple[Scenario, ...]
    datasets: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    control: str = ""
    _comparisons: dict[tuple[Scenario, str], Comparison] = field(default_factory=dict, init=False)

    @property
    def alpha(self) -> float:
        return self.results.config.get("alpha", 0.05)

    def losses(self, scenario: Scenario, column: str) -> pd.DataFrame:
        """Means over folds for all the run's datasets × methods; NaN marks a gap."""
        return self._grid(self.means, scenario, column)

    def spreads(self, scenario: Scenario, column: str) -> pd.DataFrame:
        """Standard deviations over folds, laid out as :meth:`losses`."""
        return self._grid(self.deviations, scenario, column)

    def ranked(self, scenario: Scenario, column: str) -> pd.DataFrame:
        return self.losses(scenario, column).loc[list(self.datasets), list(self.methods)]

    def cells(self, column: str) -> pd.DataFrame:
        """The ranked means of all scenarios: a row per scenario and dataset."""
        return pd.concat({str(s): self.ranked(s, column) for s in self.scenarios})

    def has(self, column: str) -> bool:
        return column in self.means and bool(self.means[column].notna().any())

    def comparison(self, scenario: Scenario, column: str = HEADLINE) -> Comparison:
        if (scenario, column) not in self._comparisons:
            table = self.ranked(scenario, column)
            found = compare(table, control=self.control, alpha=self.alpha)
            self._comparisons[scenario, column] = found
        return self._comparisons[scenario, column]

    def among(self, methods: Iterable[str], control: str) -> "Study":
        """The study of these methods alone. It has no dataset unless one has them all."""
        methods = tuple(methods)
        complete = self._complete.reindex(columns=list(methods), fill_value=False)
        datasets = tuple(complete.index[complete.all(axis=1)])
        return replace(self, datasets=datasets, methods=methods, control=control)

    @cached_property
    def one_per_family(self) -> "Study":
        """The study of the first dataset of each family: this one, if no two are related."""
        firsts: dict[str, str] = {}
        for name in self.datasets:
            firsts.setdefault(self.results.facts(name).get("family") or name, name)
        datasets = tuple(firsts.values())
        return self if datasets == self.datasets else replace(self, datasets=datasets)

    @cached_property
    def _complete(self) -> pd.DataFrame:
        """Datasets × methods: whether no scenario has a gap there."""
        present = [self.losses(scenario, HEADLINE).notna() for scenario in self.scenarios]
        return pd.concat(present).groupby(level=0, sort=False).all()

    def _grid(self, by_cell: pd.DataFrame, scenario: Scenario, column: str) -> pd.DataFrame:
        # The cells are the product of scenarios, datasets and methods, in that order.
        run = self.results
        values = by_cell[column].to_numpy().reshape(-1, len(run.datasets), len(run.methods))
        return pd.DataFrame(values[run.scenarios.index(scenario)], run.datasets, run.methods)


def analyse(results: Results) -> Study:
    """Average over folds, find the gaps, and choose what can be ranked."""
    scores = results.scores
    cells = pd.MultiIndex.from_tuples(
        [(*s, d, m) for s in results.scenarios for d in results.datasets for m in results.methods],
        names=_CELL,
    )
    by_cell = scores.drop(columns="fold").groupby(_CELL)
    seen = scores.groupby("dataset")["fold"].nunique()
    folds = {d: max(results.facts(d).get("folds", 1), seen.get(d, 0)) for d in results.datasets}
    expected = cells.get_level_values("dataset").map(folds).to_numpy()
    lacking = expected - by_cell.size().reindex(cells, fill_value=0)
    whole = by_cell.count().reindex(cells).eq(expected, axis=0)
    scored = {cell[:2] for cell in cells[lacking == 0]}
    study = Study(
        results,
        means=by_cell.mean().reindex(cells).where(whole),
        deviations=by_cell.std().reindex(cells).where(whole),
        gaps=lacking[lacking > 0],
        scenarios=tuple(scenario for scenario in results.scenarios if scenario in scored),
    )
    if not study.scenarios:
        return study

    # A gap costs the ranks a dataset. Only where that would leave none does it cost a method.
    complete = study._complete
    if not complete.any(axis=None):
        return study
    while not complete.all(axis=1).any():
        complete = complete.drop(columns=complete.sum().iloc[::-1].idxmin())
    control = str(results.config.get("control"))
    return study.among(complete.columns, control if control in complete else complete.columns[0])
