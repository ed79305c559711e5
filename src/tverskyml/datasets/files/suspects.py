"""What can be read, but is probably a mistake."""

from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize

import numpy as np

from tverskyml._util.arrays import Matrix, dense_column, stored_values
from tverskyml.datasets.dataset import Dataset


def suspect_features(X: Matrix, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """The name of each doubtful feature, and the doubt. X is the dataset's, dense or CSC."""
    n_rows = len(dataset.Y)
    labels = {
        np.flatnonzero(y).tobytes(): name
        for name, y in zip(dataset.label_names, (dataset.Y == 1).T, strict=True)
        if 0 < y.sum() < n_rows
    }
    sizes = {len(rows) // np.intp().itemsize for rows in labels}
    for feature, name in enumerate(dataset.feature_names):
        if not len(values := stored_values(X, feature)):
            continue
        categories = () if feature in dataset.kinds else dataset.categories.get(feature, ())
        may_be_copy = (values == 1).sum() in sizes and np.isin(values, (-1, 0, 1)).all()
        rows = np.flatnonzero(dense_column(X, feature) == 1).tobytes() if may_be_copy else b""
        if label := labels.get(rows):
            yield name, f"this feature equals the label {label!r}, so scores will be too good."
        elif spellings := other_spellings(categories):
            yield name, f"these spellings are read as different categories: {spellings[:10]}."
        elif np.isnan(values).sum() == n_rows:
            yield name, "every value is missing."


def other_spellings(words: Sequence[str]) -> list[str]:
    """The words that differ from another only in case, width, spaces, a "#" or a full stop."""
    folded = ("".join(normalize("NFKC", word).casefold().split()) for word in words)
    keys = [word.lstrip("#").rstrip(".") for word in folded]
    counts = Counter(keys)
    return [word for word, key in zip(words, keys, strict=True) if counts[key] > 1]
