"""Results as plain data. ``tverskyml.api`` adds what a user does with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tverskyml.results.schema import KEY, Definition, Measure, RowKey, Scenario, View
from tverskyml.results.scores_file import rows_of
from tverskyml.results.store import Reference


@dataclass(frozen=True, eq=False, repr=False)
class PlainResults:
    """A study's scores, with what they rest on."""

    scores: pd.DataFrame
    datasets: Mapping[str, Mapping[str, Any]]
    methods: Mapping[str, Definition]
    scenarios: tuple[Scenario, ...]
    criteria: Mapping[str, Measure]
    view: View
    config: Mapping[str, Any]
    provenance: Mapping[str, Any]
    references: Mapping[RowKey, Reference] = field(default_factory=dict)
    recorded_choices: Mapping[RowKey, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def tasks(self) -> pd.DataFrame:
        """A frame with the stored ``task`` of each row of scores, and what it has ``chosen``."""
        traced = ((row, self.references.get(row)) for row in rows_of(self.scores))
        rows = [(*row, each.key, each.chosen) for row, each in traced if each and each.key]
        return pd.DataFrame(rows, columns=[*KEY, "task", "chosen"])

    @property
    def chosen(self) -> pd.DataFrame:
        """A frame with the parameters that each row of scores has ``chosen``, if it chose any."""
        found = {**self.recorded_choices, **{row: r.chosen for row, r in self.references.items()}}
        rows = [(*row, found[row]) for row in rows_of(self.scores) if found.get(row)]
        return pd.DataFrame(rows, columns=[*KEY, "chosen"])

    @property
    def records(self) -> tuple[Mapping[str, Any], ...]:
        """The recorded studies that these results use, each with its ``name`` and ``edition``."""
        return tuple(self.provenance.get("records", ()))

    def real_name(self, method: str) -> str:
        """A method's name in configs and commands, where a report shows another."""
        return str(self.provenance.get("real_names", {}).get(method, method))

    def machines(self, method: str) -> list[Mapping[str, Any]]:
        """The hardware on which a method was timed."""
        elsewhere = self.methods[method].machines
        return [self.provenance.get("hardware", {})] if elsewhere is None else elsewhere
