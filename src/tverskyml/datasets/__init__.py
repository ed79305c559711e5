"""Benchmark datasets by name, and a user's own files."""

from tverskyml.datasets.dataset import Dataset

__all__ = ["Dataset"]
