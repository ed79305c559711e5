"""What can be read, but is probably a mistake."""

from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize

import numpy as np
from scipy import sparse

from tverskyml._typing import Matrix
from tverskyml.datasets.dataset import Dataset

_FEWEST_ROWS_FOR_IDENTIFIER = 10


def suspect_features(dataset: Dataset) -> Iterator[tuple[str, str]]:
    """The name of each doubtful feature, and the doubt."""
    X, n_rows = sparse.csc_matrix(dataset.X), len(dataset.Y)
    labels = {
        np.flatnonzero(y).tobytes(): name
        for name, y in zip(dataset.label_names, dataset.Y.T, strict=True)
        if 0 < y.sum() < n_rows
    }
    for feature in np.flatnonzero(np.diff(X.indptr)).tolist():
        name, stored = dataset.feature_names[feature], slice(*X.indptr[feature : feature + 2])
        values, rows = X.data[stored], X.indices[stored].astype(np.intp)
        categories = dataset.categories.get(feature, ())
        if (abs(values) == 1).all() and (label := labels.get(rows[values == 1].tobytes())):
            yield name, f"this feature equals the label {label!r}, so scores will be too good."
        elif len(categories) == n_rows >= _FEWEST_ROWS_FOR_IDENTIFIER:
            yield name, "every row has another text. Should it be the identifier column?"
        elif spellings := other_spellings(categories):
            yield name, f"these spellings are read as different categories: {spellings[:10]}."
        elif np.isnan(values).sum() == n_rows:
            yield name, "every value is missing."


def other_spellings(words: Sequence[str]) -> list[str]:
    """The words that differ from another only in case, width, spaces or a full stop."""
    keys = ["".join(normalize("NFKC", word).casefold().split()).rstrip(".") for word in words]
    counts = Counter(keys)
    return [word for word, key in zip(words, keys, strict=True) if counts[key] > 1]


def ends_with_totals(X: Matrix) -> bool:
    """Whether the last row is the sum of those above it, in two columns or more."""
    last, above = X[-1].toarray().ravel(), X[:-1]
    above.data = np.nan_to_num(above.data)
    is_total = np.isclose(np.asarray(above.sum(axis=0)).ravel(), last, atol=0)
    return bool((is_total & (above.getnnz(axis=0) > 2) & (last != 0)).sum() >= 2)
