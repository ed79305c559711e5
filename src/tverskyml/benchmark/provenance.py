"""Where a run's scores came from: code, machine, data and effort."""

import platform
import re
import subprocess
from collections import defaultdict
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from tverskyml._files import CHECKOUT
from tverskyml.benchmark.fingerprint import numerical_versions
from tverskyml.benchmark.inputs import Inputs
from tverskyml.benchmark.tasks import Result

FORMAT_VERSION = 1
_OTHER_PACKAGES = ("hydra-core", "joblib", "matplotlib", "pandas", "scikit-posthocs")


def origin(command: str, inputs: Inputs) -> dict[str, Any]:
    """What is known when a run starts."""
    others = {name: metadata.version(name) for name in _OTHER_PACKAGES}
    return {
        "format_version": FORMAT_VERSION,
        "command": command,
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **numerical_versions(), **others},
        "hardware": {
            "cpu": _cpu(),
            "cores": joblib.cpu_count(),
            "system": f"{platform.system()} {platform.machine()}",
        },
        "datasets": {
            name: {**folds.dataset.facts(), "folds": len(folds.tests)}
            for name, folds in inputs.folds.items()
        },
        "missing_datasets": inputs.missing,
    }


def effort(results: Collection[Result], reused: int) -> dict[str, Any]:
    """What the workers spent on the results, in this run or in those that stored them."""
    methods: dict[str, float] = defaultdict(float)
    datasets: dict[str, float] = defaultdict(float)
    tasks: dict[tuple[str, int], float] = defaultdict(float)
    for result in results:
        entry = result.entry
        methods[entry.method.name] += result.worker_seconds
        datasets[entry.dataset] += result.worker_seconds
        tasks[entry.dataset, entry.fold] += result.worker_seconds
    return {
        "entries_computed": len(results) - reused,
        "entries_reused": reused,
        "seconds_by_method": {name: round(value, 3) for name, value in methods.items()},
        "seconds_by_dataset": {name: round(value, 3) for name, value in datasets.items()},
        "longest_task_seconds": round(max(tasks.values(), default=0), 3),
        "peak_worker_bytes": max((result.worker_peak_bytes for result in results), default=0),
    }


def _commit() -> str | None:
    """The checkout's commit, marked if its code or configs have changed since."""
    if CHECKOUT is None or not (CHECKOUT / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        run = subprocess.run(["git", *arguments], cwd=CHECKOUT, capture_output=True, check=True)
        return run.stdout.decode(errors="replace").strip()

    try:
        changed = git("--no-optional-locks", "status", "--porcelain", "src", "conf")
        return git("rev-parse", "HEAD") + ("-dirty" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
