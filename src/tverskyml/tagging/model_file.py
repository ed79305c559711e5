"""Open the file that ``Tagger.save`` or ``tverskyml fit`` wrote."""

import os
from pathlib import Path

from tverskyml._util.errors import UserError
from tverskyml.tagging.tagger import Tagger


def load_model(path: str | os.PathLike[str]) -> Tagger:
    """Return the ``Tagger`` in a model file. No code from the file is run.

    Args:
        path: A file from ``Tagger.save`` or ``tverskyml fit``.
    """
    from tverskyml.tagging.archive import unpacked  # skops is slow to import

    tagger = unpacked(path, Path(path).expanduser().read_bytes())
    if not (isinstance(tagger, Tagger) and hasattr(tagger, "estimator_")):
        raise UserError(
            f"{path}: the file holds a {type(tagger).__name__}, not a fitted Tagger. "
            "Use a file that `tverskyml fit` wrote."
        )
    return tagger
