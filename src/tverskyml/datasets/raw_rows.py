"""What a study gives a method that makes its own features."""

from dataclasses import dataclass, replace
from typing import Any, Self

from tverskyml._util.arrays import no_labels
from tverskyml.datasets.dataset import Dataset


@dataclass(frozen=True)
class RawRows:
    """A dataset's rows without their labels, in a form that a search can split."""

    dataset: Dataset

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(replace(dataset, Y=no_labels(*dataset.Y.shape), weights=None))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dataset.X.shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> "RawRows":
        return RawRows(self.dataset.take(key[0] if isinstance(key, tuple) else key))

    def copy(self) -> Self:
        return self  # nothing writes to it
