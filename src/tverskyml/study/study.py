"""A study as objects, and the entries and tasks that it comes to."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product
from operator import attrgetter
from typing import Any

from tverskyml._util.digest import derive_seed, digest
from tverskyml.datasets.folds import Folds
from tverskyml.metrics.criterion import Criterion, needs_estimate
from tverskyml.metrics.loss import TverskyLoss
from tverskyml.results.provenance import Record
from tverskyml.results.results import Results
from tverskyml.results.schema import Scenario, View
from tverskyml.study.launchers.launcher import Launcher
from tverskyml.study.methods import Method
from tverskyml.study.outside import OutsidePredictions
from tverskyml.study.tasks import Entry, Task


@dataclass(frozen=True, eq=False)
class Study:
    """Every method on every fold of every dataset, in every scenario.

    Attributes:
        criteria: those wanted besides the paper's 11.
        rivals: earlier results on the same folds, which join these.
        records: the recorded studies that those, or some of the methods, came from.
        seeds: how often a method that takes a seed is fitted on each fold.
        label_scores: keep each label's score, even if no criterion needs it.
        timeout: the seconds that a method may take on a fold.
        missing: why each dataset that was asked for is not in ``data``.
        notes: what the user should know of the rivals.
        config: the settings that it was built from, which are only recorded.
    """

    data: Mapping[str, Folds]
    methods: tuple[Method | OutsidePredictions, ...]
    scenarios: tuple[Scenario, ...]
    launcher: Launcher
    criteria: tuple[Criterion, ...] = ()
    rivals: Results | None = None
    records: Sequence[Record] = ()
    seed: int = 0
    seeds: int = 1
    label_scores: bool = False
    timeout: float | None = None
    view: View = field(default_factory=View)
    missing: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    config: Mapping[str, Any] = field(default_factory=dict)
    load_seconds: float = 0

    def __post_init__(self) -> None:
        """Refuse now what would otherwise be refused only after the work."""
        for method in self.methods:
            if isinstance(method, OutsidePredictions):
                deque(method.outcomes(self.data, self.scenarios), maxlen=0)

    @property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {name: folds.facts for name, folds in self.data.items()}

    @property
    def fitted(self) -> list[Method]:
        return [method for method in self.methods if isinstance(method, Method)]

    @property
    def keeps_label_scores(self) -> bool:
        return self.label_scores or any(each.needs != "labels" for each in self.criteria)

    @property
    def asks_for_estimates(self) -> bool:
        return any(map(needs_estimate, self.criteria))

    def seed_of(self, dataset: str, fold: int, repeat: int) -> int:
        return derive_seed(self.seed, dataset, fold, *[repeat] if repeat else ())


def list_entries(study: Study, methods: Sequence[Method], repeats: Sequence[int]) -> list[Entry]:
    """Fold by fold."""
    entries = []
    for name, folds in study.data.items():
        for fold, repeat in product(range(len(folds.tests)), repeats):
            split = folds.checksum(fold), study.seed_of(name, fold, repeat)
            for scenario, method in product(study.scenarios, methods):
                key = digest(split, method.fingerprint, scenario)[:32]
                entries.append(Entry(name, fold, method.name, TverskyLoss(*scenario), key, repeat))
    return entries


def pack_tasks(study: Study, entries: Iterable[Entry]) -> list[Task]:
    """One for each fold and seed, the longest first so that none is left over at the end."""
    asked: Any = study.keeps_label_scores, study.timeout, study.asks_for_estimates
    tasks = [
        Task(fit[0], fit[1], study.seed_of(*fit), tuple(group), *asked)
        for fit, group in groupby(entries, attrgetter("dataset", "fold", "repeat"))
    ]
    return sorted(tasks, key=lambda task: -task_cost(task, study.data))


def task_cost(task: Task, data: Mapping[str, Folds]) -> int:
    """A guess at a task's time, in no unit. The weights are fitted to the paper's study.

    The data's size alone is a poor guide: the iterative methods need fewer passes over many rows
    than over few, and more passes over numeric columns than over nominal ones.
    """
    dataset = data[task.dataset].dataset
    n_rows, n_labels = dataset.Y.shape
    n_numeric = dataset.X.shape[1] - len(dataset.nominal)
    stored_cells = dataset.X.size  # of a sparse matrix, the non-zeros
    per_label = 280_000 + n_rows + stored_cells
    return len(task.entries) * (1_000_000 + 60_000 * n_numeric + n_labels * per_label)
