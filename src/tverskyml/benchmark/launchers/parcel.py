"""What a Dask worker receives once, so that it needs no disk in common with the driver."""

import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import cloudpickle
import distributed

from tverskyml._util.errors import UserError
from tverskyml.benchmark.launchers.worker import Worker
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.tasks import Outcome, Task
from tverskyml.datasets.folds import Folds
from tverskyml.fingerprint.sources import (
    numerical_versions,
    source_digest,
    source_files,
    users_files,
)


class Parcel(distributed.WorkerPlugin):
    """The datasets, methods and user's modules. Dask hands it also to workers that start later."""

    def __init__(self, data: Mapping[str, Folds], methods: Sequence[Method]) -> None:
        self.data = {name: cloudpickle.dumps(folds) for name, folds in data.items()}
        self.makers = {method.name: method.pickled() for method in methods}
        self.modules = {method.name: method.modules for method in methods}
        self.expected = self._environment()
        self.sources = {
            _place(name, path): path.read_bytes()
            for method in methods
            for name, path in users_files(source_files(method.modules)).items()
        }

    def setup(self, worker: distributed.Worker) -> None:
        self.folder = tempfile.mkdtemp(dir=worker.local_directory)
        for relative, source in self.sources.items():
            path = self.folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source)
        sys.path.insert(0, self.folder)
        self.found = self._environment()
        self.processes: dict[int, Worker] = {}

    def teardown(self, worker: distributed.Worker) -> None:
        for process in list(self.processes.values()):
            process.close()
        sys.path.remove(self.folder)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _environment(self) -> dict[str, str]:
        return {
            "Python": ".".join(platform.python_version_tuple()[:2]),
            **numerical_versions(),
            **{
                f"for {name!r} the source": source_digest(source_files(modules))[:12]
                for name, modules in self.modules.items()
            },
        }


def check_worker(parcel_name: str, dask_worker: distributed.Worker) -> None:
    """Refuse a worker whose results would be stored under the wrong key."""
    parcel = cast(Parcel, dask_worker.plugins[parcel_name])
    for name, ours in parcel.expected.items():
        if parcel.found[name] != ours:
            raise UserError(
                f"the Dask worker {dask_worker.address} has {name} {parcel.found[name]}, but this "
                f"machine has {ours}. Install the same libraries and versions everywhere, and "
                "restart the workers."
            )


def run_from_parcel(task: Task, parcel_name: str) -> list[Outcome]:
    """Each of the Dask worker's threads hands its tasks to a process of its own."""
    dask_worker = distributed.get_worker()
    check_worker(parcel_name, dask_worker)
    parcel = cast(Parcel, dask_worker.plugins[parcel_name])
    process = parcel.processes.setdefault(threading.get_ident(), Worker(parcel.makers))
    return list(process.run(task, lambda: parcel.data[task.dataset]))


def _place(module: str, path: Path) -> Path:
    """Where a module's file lies, relative to a folder on ``sys.path``."""
    stem = Path(*module.split("."))
    return stem / path.name if path.name == "__init__.py" else stem.with_suffix(".py")
