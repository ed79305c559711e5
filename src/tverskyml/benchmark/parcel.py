"""What a Dask worker receives once, so that it needs no disk in common with the driver."""

import importlib
import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from distributed import Worker, WorkerPlugin, get_worker

from tverskyml._errors import UserError
from tverskyml.benchmark.evaluation import run_task
from tverskyml.benchmark.fingerprint import (
    is_installed,
    numerical_versions,
    source_digest,
    source_files,
)
from tverskyml.benchmark.methods import Method, describe
from tverskyml.benchmark.splits import Folds
from tverskyml.benchmark.tasks import Outcome, Task

# A task seeds NumPy's global generator, so two in one process would spoil each other's scores.
_ONE_TASK_AT_A_TIME = threading.Lock()


class Parcel(WorkerPlugin):
    """The datasets and the user's modules. Dask hands it also to workers that start later."""

    def __init__(self, data: Mapping[str, Folds], methods: Sequence[Method]) -> None:
        self.data = data
        self.methods = methods
        self.expected = _environment(methods)
        self.modules = {
            name: (_place(name, path), path.read_bytes())
            for method in methods
            for name, path in source_files(method.config).items()
            if name.partition(".")[0] != "tverskyml" and not is_installed(path)
        }

    def setup(self, worker: Worker) -> None:
        self.folder = tempfile.mkdtemp(dir=worker.local_directory)
        for name, (relative, source) in self.modules.items():
            path = self.folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source)
            sys.modules.pop(name, None)  # an earlier run's version
        sys.path.insert(0, self.folder)
        importlib.invalidate_caches()
        self.mismatch = self._compare()

    def teardown(self, worker: Worker) -> None:
        sys.path.remove(self.folder)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _compare(self) -> str | None:
        try:
            found = _environment(self.methods)
        except ImportError as error:
            return f"cannot import a method ({describe(error)})"
        for name, ours in self.expected.items():
            if found[name] != ours:
                return f"has {name} {found[name]}, but this machine has {ours}"
        return None


def check_worker(parcel_name: str, dask_worker: Worker) -> None:
    """Refuse a worker whose results would be stored under the wrong key."""
    mismatch = cast(Parcel, dask_worker.plugins[parcel_name]).mismatch
    if mismatch is not None:
        raise UserError(
            f"the Dask worker {dask_worker.address} {mismatch}. "
            "Install the same versions everywhere, and restart the workers."
        )


def run_from_parcel(task: Task, parcel_name: str) -> list[Outcome]:
    worker = get_worker()
    check_worker(parcel_name, worker)
    with _ONE_TASK_AT_A_TIME:
        return run_task(task, cast(Parcel, worker.plugins[parcel_name]).data[task.dataset])


def _place(module: str, path: Path) -> Path:
    """Where a module's file lies, relative to a folder on ``sys.path``."""
    stem = Path(*module.split("."))
    return stem / path.name if path.name == "__init__.py" else stem.with_suffix(".py")


def _environment(methods: Sequence[Method]) -> dict[str, str]:
    return {
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **numerical_versions(),
        **{f"for {m.name!r} the source": source_digest(m.config)[:12] for m in methods},
    }
