"""Lists a study's entries, and packs the missing ones into tasks."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from tverskyml.benchmark.fingerprint import numerical_versions, source_digest
from tverskyml.benchmark.splits import Folds, derive_seed, digest
from tverskyml.benchmark.study import Study
from tverskyml.benchmark.tasks import Entry, Task


def list_entries(study: Study, data: Mapping[str, Folds]) -> list[Entry]:
    """Every entry, in the order of scores.csv."""
    shared = numerical_versions(), study.config["rank_loss"]
    code = {m.name: digest(m.config, source_digest(m.config), shared) for m in study.methods}
    entries = []
    for name, folds in data.items():
        for fold in range(len(folds.tests)):
            split = folds.checksum(fold), _seed(study, name, fold)
            for loss in study.scenarios:
                for method in study.methods:
                    key = digest(split, code[method.name], loss.gamma, loss.delta)
                    entries.append(Entry(name, fold, method, loss, key[:32]))
    return entries


def pack_tasks(study: Study, data: Mapping[str, Folds], entries: Iterable[Entry]) -> list[Task]:
    """A task for each fold, the longest first so that no worker is left with one at the end."""
    tasks = [
        Task(name, fold, _seed(study, name, fold), study.config["rank_loss"], tuple(group))
        for (name, fold), group in groupby(entries, lambda entry: (entry.dataset, entry.fold))
    ]
    return sorted(tasks, key=lambda task: -task_cost(task, data))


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


def _seed(study: Study, dataset: str, fold: int) -> int:
    return derive_seed(study.config["seed"], dataset, fold)
