"""The units of work, and their outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tverskyml._util.arrays import Matrix
from tverskyml.metrics.loss import TverskyLoss
from tverskyml.study.fingerprints.code import Code


class Recipe(NamedTuple):
    """What a fit needs of a ``Method``, in the process that fits it."""

    make: Callable[[], Any]
    code: Code
    memory: Callable[[], str]
    reads: dict[Path, str]
    """The files that its fits here have read. A later fit may use them from memory."""


@dataclass(frozen=True)
class Entry:
    """One row of scores.csv. ``key`` is a digest of all that is known of it before the fit."""

    dataset: str
    fold: int
    method: str
    scenario: TverskyLoss
    key: str
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Task:
    """What a worker is sent: one fold's missing entries, so that they share their estimates.

    ``timeout`` bounds each method, in seconds.
    """

    dataset: str
    fold: int
    seed: int
    entries: tuple[Entry, ...]
    label_scores: bool = False
    timeout: float | None = None
    estimates: bool = False

    def by_method(self) -> list[tuple[Entry, ...]]:
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(entry.method, []).append(entry)
        return [tuple(group) for group in groups.values()]


@dataclass(frozen=True, eq=False)
class Success:
    """A finished entry. ``usage`` holds the fields of a ``StoredTask`` that only a worker knows."""

    entry: Entry
    scores: Mapping[str, float]
    predictions: Matrix
    label_scores: Matrix | None
    chosen: Mapping[str, Any]
    usage: Mapping[str, Any]

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.entry,)


@dataclass(frozen=True)
class Failure:
    """Entries of one method and fold that one error brought down."""

    entries: tuple[Entry, ...]
    error: str
    traceback: str


Outcome = Success | Failure
Keep = Callable[[Outcome], None]
