"""Benchmark datasets by name, and a user's own files."""

from tverskyml.datasets.catalog.entries import load_dataset
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.read import read_dataset, read_like

__all__ = ["Dataset", "load_dataset", "read_dataset", "read_like"]
