"""A study, as objects."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tverskyml._util.digest import derive_seed
from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.benchmark.launchers.launcher import Launcher
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.outside import OutsidePredictions
from tverskyml.datasets.folds import Folds
from tverskyml.metrics import Criterion
from tverskyml.results.compatibility import check_datasets
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import Scenario, View

AGAINST = "this run and the one that it is against"


@dataclass(frozen=True, eq=False)
class Study:
    """Every method on every fold of every dataset, in every scenario.

    Attributes:
        criteria: those wanted besides the paper's 11.
        rivals: earlier results on the same folds, which join these.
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
    rivals: PlainResults | None = None
    seed: int = 0
    label_scores: bool = False
    timeout: float | None = None
    view: View = field(default_factory=View)
    missing: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    config: Mapping[str, Any] = field(default_factory=dict)
    load_seconds: float = 0

    def __post_init__(self) -> None:
        """Refuse now what would otherwise be refused only after the work."""
        if self.rivals is not None:
            if unknown := [name for name in self.data if name not in self.rivals.datasets]:
                raise UserError(
                    f"the run that this one is against has no dataset {unknown[0]!r}. Choose from "
                    f"{listing(self.rivals.datasets)}."
                )
            check_datasets(self.facts, self.rivals.datasets, AGAINST)
        for method in self.methods:
            if isinstance(method, OutsidePredictions):
                deque(method.outcomes(self.data, self.scenarios), maxlen=0)

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {name: folds.facts() for name, folds in self.data.items()}

    @property
    def fitted(self) -> list[Method]:
        return [method for method in self.methods if isinstance(method, Method)]

    @property
    def keeps_label_scores(self) -> bool:
        return self.label_scores or any(each.needs == "scores" for each in self.criteria)

    def seed_of(self, dataset: str, fold: int) -> int:
        return derive_seed(self.seed, dataset, fold)
