"""The result folder: one run at a time, and never half of one run beside half of another."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from filelock import FileLock, Timeout

from tverskyml._errors import UserError
from tverskyml._files import atomic_write, spreadsheet_text
from tverskyml.benchmark.tasks import Failure

_COLUMNS = [
    *("dataset", "fold", "gamma", "delta", "method", "hamming", "zero_one"),
    *(f"{average}_{loss}" for average in ("ex", "ma", "mi") for loss in ("fdr", "fnr", "tversky")),
    *("fit_seconds", "predict_seconds"),
]
_OPTIONAL_COLUMNS = ["rank_loss", "expected_loss", "proved_optimal"]


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold the folder for one run. The system frees the lock when its process ends."""
    if _visible(folder) and not _holds_a_run(folder):
        raise UserError(
            f"{folder} holds other files, which a run could overwrite. Choose a new output folder."
        )
    (folder / "tasks").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"another run is using {folder}. Wait for it, or choose another output folder."
        ) from None
    try:
        for leftover in folder.rglob(".*.partial"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def _holds_a_run(folder: Path) -> bool:
    """A run that has not finished has only ``tasks``, a name that other projects use too."""
    tasks = folder / "tasks"
    return (folder / "provenance.json").exists() or (
        tasks.is_dir() and all(path.suffix == ".npz" for path in _visible(tasks))
    )


def _visible(folder: Path) -> list[Path]:
    return list(folder.glob("[!.]*"))


def save_traceback(folder: Path, failure: Failure) -> str:
    """Write the failure's traceback, and return its path within the folder."""
    name = f"failures/{failure.entries[0].key}.txt"
    with atomic_write(folder / name) as file:
        file.write(failure.traceback.encode(errors="backslashreplace"))
    return name


def publish(
    folder: Path,
    config: Mapping[str, Any],
    rows: Sequence[Mapping[str, Any]],
    provenance: Mapping[str, Any],
) -> None:
    """Replace the three files that describe a run, and drop what was derived from the old ones."""
    contents = {
        "provenance.json": json.dumps(provenance, indent=2, ensure_ascii=False) + "\n",
        "scores.csv": _scores_csv(rows),
        "config.yaml": yaml.safe_dump(
            dict(config), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    }
    # All are written before any is renamed, so a full disk leaves the old ones. A crash between
    # the renames leaves no provenance.json, which is renamed last, and so no readable mixture.
    with ExitStack() as renames:
        for name, text in contents.items():
            file = renames.enter_context(atomic_write(folder / name))
            file.write(text.encode(errors="backslashreplace"))
            file.flush()
        for name in ("provenance.json", "report.html"):
            (folder / name).unlink(missing_ok=True)
        for name in ("tables", "figures"):
            shutil.rmtree(folder / name, ignore_errors=True)
    current = {folder / failure["traceback"] for failure in provenance["failures"]}
    for path in set(folder.glob("failures/*.txt")) - current:
        path.unlink()


def _scores_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    optional = [name for name in _OPTIONAL_COLUMNS if any(name in row for row in rows)]
    table = pd.DataFrame(list(rows), columns=_COLUMNS + optional)
    for name in ("dataset", "method"):
        table[name] = table[name].map(spreadsheet_text)
    table = table.round({"fit_seconds": 5, "predict_seconds": 5})
    return table.to_csv(index=False, lineterminator="\n")
