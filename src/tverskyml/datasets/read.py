"""Datasets pickled by version 0.1 name this class."""

from tverskyml.datasets.files.roles import Roles as _Roles

__all__ = ["_Roles"]
