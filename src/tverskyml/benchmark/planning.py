"""Lists a study's entries, and packs the missing ones into tasks."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from tverskyml._util.digest import digest
from tverskyml.benchmark.study import Study
from tverskyml.benchmark.tasks import Entry, Task
from tverskyml.datasets.folds import Folds
from tverskyml.loss import TverskyLoss


def list_entries(study: Study) -> list[Entry]:
    """Every entry of the methods that are fitted, fold by fold."""
    entries = []
    for name, folds in study.data.items():
        for fold in range(len(folds.tests)):
            split = folds.checksum(fold), study.seed_of(name, fold)
            for scenario in study.scenarios:
                for method in study.fitted:
                    key = digest(split, method.fingerprint, scenario)[:32]
                    entries.append(Entry(name, fold, method.name, TverskyLoss(*scenario), key))
    return entries


def pack_tasks(study: Study, entries: Iterable[Entry]) -> list[Task]:
    """A task for each fold, the longest first so that no worker is left with one at the end."""
    tasks = [
        Task(*fold, study.seed_of(*fold), tuple(group), study.keeps_label_scores, study.timeout)
        for fold, group in groupby(entries, lambda entry: (entry.dataset, entry.fold))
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
