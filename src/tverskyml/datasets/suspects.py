"""Features that can be read, but are probably mistakes."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tverskyml.datasets.dataset import Dataset

_FEWEST_ROWS_FOR_IDENTIFIER = 10


def suspect_features(dataset: Dataset) -> Iterator[tuple[str, str]]:
    """The name of each feature that gives a label away, names its row or is empty, and why."""
    X, n_rows = sparse.csc_matrix(dataset.X), len(dataset.Y)
    labels = {
        np.flatnonzero(y).tobytes(): name
        for name, y in zip(dataset.label_names, dataset.Y.T, strict=True)
        if 0 < y.sum() < n_rows
    }
    for feature in np.flatnonzero(np.diff(X.indptr)).tolist():
        name, stored = dataset.feature_names[feature], slice(*X.indptr[feature : feature + 2])
        values, rows = X.data[stored], X.indices[stored].astype(np.intp)
        if (abs(values) == 1).all() and (label := labels.get(rows[values == 1].tobytes())):
            yield name, f"this feature equals the label {label!r}, so scores will be too good."
        elif len(dataset.categories.get(feature, ())) == n_rows >= _FEWEST_ROWS_FOR_IDENTIFIER:
            yield name, "every row has another text. Should it be the identifier column?"
        elif np.isnan(values).sum() == n_rows:
            yield name, "every value is missing."
