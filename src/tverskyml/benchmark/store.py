"""Finished entries on disk: a NumPy archive each, named by its key."""

import json
from pathlib import Path

import numpy as np

from tverskyml._files import atomic_write
from tverskyml.benchmark.tasks import Entry, Result

FORMAT_VERSION = 1


def save_result(folder: Path, result: Result) -> None:
    record = {
        "format_version": FORMAT_VERSION,
        "key": result.entry.key,
        **result.entry.identity(),
        "n_labels": result.predictions.shape[1],
        "scores": dict(result.scores),
        "worker_seconds": result.worker_seconds,
        "worker_peak_bytes": result.worker_peak_bytes,
    }
    with atomic_write(_path(folder, result.entry)) as file:
        np.savez_compressed(
            file,
            record=np.array(json.dumps(record, default=float).encode()),
            predictions=np.packbits(result.predictions, axis=1),
        )


def load_result(folder: Path, entry: Entry) -> Result | None:
    """The stored result, or None if it is absent, damaged or in another format."""
    try:
        with _path(folder, entry).open("rb") as file, np.load(file) as archive:
            record = json.loads(archive["record"].item())
            predictions = np.unpackbits(archive["predictions"], axis=1, count=record["n_labels"])
        if (record["format_version"], record["key"]) != (FORMAT_VERSION, entry.key):
            return None
        usage = record["worker_seconds"], record["worker_peak_bytes"]
        return Result(entry, record["scores"], predictions, *usage)
    except Exception:  # the archive's checksums notice damage, but it surfaces in many forms
        return None


def _path(folder: Path, entry: Entry) -> Path:
    return folder / "tasks" / f"{entry.key}.npz"
