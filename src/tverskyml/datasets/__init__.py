"""Benchmark datasets by name, and a user's own files."""

from typing import TYPE_CHECKING

from tverskyml._util.lazy import on_demand

if TYPE_CHECKING:
    from tverskyml.datasets.catalog.entries import load_dataset
    from tverskyml.datasets.dataset import Dataset
    from tverskyml.datasets.files.read import read_dataset, read_like

__all__ = ["Dataset", "load_dataset", "read_dataset", "read_like"]

_HOMES = {
    "Dataset": "dataset",
    "load_dataset": "catalog.entries",
    "read_dataset": "files.read",
    "read_like": "files.read",
}
__getattr__, __dir__ = on_demand(__name__, _HOMES)
