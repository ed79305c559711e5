"""Where tasks run: in this process, in workers on this machine, or on a Dask cluster."""

from collections.abc import Generator, Mapping, Sequence
from typing import Protocol

from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.tasks import Outcome, Task
from tverskyml.datasets.folds import Folds


class Launcher(Protocol):
    def __call__(
        self, tasks: Sequence[Task], data: Mapping[str, Folds], methods: Sequence[Method]
    ) -> Generator[Outcome, None, None]:
        """Yield an outcome for every entry as it comes. Closing the generator ends the work."""
