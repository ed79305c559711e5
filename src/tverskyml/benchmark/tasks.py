"""The units of work, and their outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tverskyml.benchmark.methods import Method
from tverskyml.loss import TverskyLoss


@dataclass(frozen=True)
class Entry:
    """One row of scores.csv. ``key`` is a digest of all that decides it."""

    dataset: str
    fold: int
    method: Method
    scenario: TverskyLoss
    key: str

    def identity(self) -> dict[str, str | float]:
        return {
            "dataset": self.dataset,
            "fold": self.fold,
            "gamma": self.scenario.gamma,
            "delta": self.scenario.delta,
            "method": self.method.name,
        }


@dataclass(frozen=True, eq=False)
class Task:
    """What a worker is sent: one fold's missing entries, so that they share their estimates."""

    dataset: str
    fold: int
    seed: int
    rank_loss: bool
    entries: tuple[Entry, ...]

    def by_method(self) -> list[tuple[Entry, ...]]:
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(entry.method.name, []).append(entry)
        return [tuple(group) for group in groups.values()]


@dataclass(frozen=True)
class Result:
    """A finished entry.

    ``worker_seconds`` is the time really spent on it. The times among the ``scores`` say what
    the method would have cost alone.
    """

    entry: Entry
    scores: Mapping[str, float]
    predictions: NDArray[np.uint8]
    worker_seconds: float
    worker_peak_bytes: int


@dataclass(frozen=True)
class Failure:
    """Entries of one method and fold that one error brought down."""

    entries: tuple[Entry, ...]
    error: str
    traceback: str


Outcome = Result | Failure
