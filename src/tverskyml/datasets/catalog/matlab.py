"""Multi-instance data in the MATLAB layout of the MIML toolboxes."""

import io
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml._util.errors import UserError
from tverskyml.datasets.files.streams import open_bytes


def read_bags(path: Path, struct: str) -> tuple[list[FloatArray], IntArray]:
    """The bags of the training half and then of the test half, and their 0/1 labels.

    ``struct`` is the dotted path to the struct that holds both halves.
    """
    with open_bytes(path) as file:
        content = loadmat(io.BytesIO(file.read()), simplify_cells=True)
    try:
        for key in struct.split("."):
            content = content[key]
        halves = [(content[f"{h}_bags"], content[f"{h}_target"]) for h in ("train", "test")]
    except KeyError as error:
        raise UserError(f"{path}: there is no field {error}. Check the entry's `bags`.") from None
    bags = [np.atleast_2d(bag).astype(float) for bags, _ in halves for bag in bags]
    return bags, np.vstack([targets.T > 0 for _, targets in halves]).astype(np.uint8, order="C")
