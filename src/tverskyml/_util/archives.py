"""Matrices in NumPy archives, which hold no sparse ones unless they are pickled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from tverskyml._util.arrays import Matrix

_PARTS = ("data", "indices", "indptr", "shape")


def as_arrays(name: str, matrix: Matrix) -> dict[str, Any]:
    """A dense or CSR matrix, as the keywords of ``np.savez``."""
    if not sparse.issparse(matrix):
        return {name: matrix}
    return {f"{name}_{part}": np.asarray(getattr(matrix, part)) for part in _PARTS}


def from_arrays(name: str, archive: Mapping[str, Any]) -> Matrix:
    if name in archive:
        return archive[name]
    *arrays, shape = (archive[f"{name}_{part}"] for part in _PARTS)
    matrix = sparse.csr_array(tuple(arrays), tuple(shape))
    matrix.check_format()
    return matrix
