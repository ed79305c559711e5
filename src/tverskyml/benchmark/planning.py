"""Lists a study's entries, and packs the missing ones into tasks."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from scipy import sparse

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
    """A guess at a task's time, in no unit: a pass over the data for each label and entry."""
    dataset = data[task.dataset].dataset
    cells = dataset.X.nnz if sparse.issparse(dataset.X) else dataset.X.size
    return int((cells + dataset.Y.size) * dataset.Y.shape[1] * len(task.entries))


def _seed(study: Study, dataset: str, fold: int) -> int:
    return derive_seed(study.config["seed"], dataset, fold)
