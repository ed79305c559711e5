"""A study's exact data and folds, for programs that do not import this package."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd
from scipy import sparse

from tverskyml._util.arrays import dense
from tverskyml._util.errors import UserError
from tverskyml._util.files import spreadsheet_text
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.folds import Folds
from tverskyml.results.ownership import replace_files

_MANIFEST = ".export-files.json"
_RESERVED = ("row", "fold", "gamma", "delta")


def write_folds(data: Mapping[str, Folds], output: Path) -> None:
    for name, folds in data.items():
        numbers = np.repeat(np.arange(len(folds.tests)), [len(test) for test in folds.tests])
        tested = pd.DataFrame({"row": np.concatenate(folds.tests), "fold": numbers})
        files = {"folds.csv": _csv(tested.sort_values(["row", "fold"])), **_files(folds.dataset)}
        if folds.test_set is not None:
            files |= {f"test/{file}": text for file, text in _files(folds.test_set).items()}
        contents = {file: text.encode() for file, text in files.items()}
        replace_files(output / name, contents, _MANIFEST)


def label_columns(dataset: Dataset) -> list[str]:
    """The labels' names, with a prefix where a file of predictions needs the name itself."""
    return [f"label:{name}" if name in _RESERVED else name for name in dataset.label_names]


def _files(dataset: Dataset) -> dict[str, str]:
    if sparse.issparse(dataset.Y):
        raise UserError(
            f"{dataset.name}: the export has a column for each label, which is too large here. "
            "Leave out the rarest labels with min_count."
        )
    labels = label_columns(dataset)
    tags = "".join(f"<label name={quoteattr(name)}/>\n" for name in labels)
    files = {
        "labels.csv": _csv(_numbered(pd.DataFrame(dataset.Y, columns=labels))),
        "data.arff": "".join(f"{line}\n" for line in _arff(dataset, labels)),
        "labels.xml": f'<labels xmlns="http://mulan.sourceforge.net/labels">\n{tags}</labels>\n',
    }
    if not _is_sparse(dataset):
        features = _numbered(_features(dataset, spreadsheet_text))
        return files | {"features.csv": _csv(features)}
    rows = zip(dataset.Y, _sparse_rows(dataset.X), strict=True)
    lines = (
        " ".join([",".join(map(str, np.flatnonzero(y))), *(f"{at}:{x!r}" for at, x in cells)])
        # Readers skip an empty line, which would shift every later row.
        or " 0:0"
        for y, cells in rows
    )
    return files | {"features.svm": "".join(f"{line}\n" for line in lines)}


def _arff(dataset: Dataset, labels: Sequence[str]) -> Iterator[str]:
    """Labels first, with their count in the relation's name, as MEKA expects."""
    yield f"@relation {_quoted(f'{dataset.name}: -C {len(labels)}')}"
    yield from (f"@attribute {_quoted(name)} {{0,1}}" for name in labels)
    for column, name in enumerate(dataset.feature_names):
        kind = "string" if column in dataset.categories else "numeric"
        if column in dataset.nominal:
            values = dataset.categories.get(column) or range(dataset.nominal[column])
            kind = f"{{{','.join(_quoted(str(value)) for value in values)}}}"
        yield f"@attribute {_quoted(name)} {kind}"
    yield "@data"
    if _is_sparse(dataset):
        for cells in _sparse_rows(sparse.hstack([sparse.csr_array(dataset.Y), dataset.X])):
            yield f"{{{','.join(f'{at} {_arff_cell(value)}' for at, value in cells)}}}"
    else:
        for y, cells in zip(dataset.Y.tolist(), _features(dataset, _quoted).values, strict=True):
            yield ",".join(map(_arff_cell, [*y, *cells]))


def _is_sparse(dataset: Dataset) -> bool:
    return sparse.issparse(dataset.X) and not dataset.categories


def _features(dataset: Dataset, escape: Callable[[str], str]) -> pd.DataFrame:
    """With text in place of its codes. Each program learns its own encoding in each fold."""
    table = pd.DataFrame(dense(dataset.X))
    for column, values in dataset.categories.items():
        table[column] = table[column].map(dict(enumerate(map(escape, values))))
    return table.set_axis(list(dataset.feature_names), axis=1)


def _sparse_rows(X: sparse.csr_array) -> Iterator[list[tuple[int, float]]]:
    X = sparse.csr_array(X).sorted_indices()
    for cells in map(slice, X.indptr, X.indptr[1:]):
        yield list(zip(X.indices[cells].tolist(), X.data[cells].tolist(), strict=True))


def _arff_cell(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return "?" if np.isnan(value) else repr(float(value)).removesuffix(".0")


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
    return f"'{text.translate(str.maketrans(escapes))}'"


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"row": "feature:row"}).reset_index(names="row")


def _csv(table: pd.DataFrame) -> str:
    return table.rename(columns=spreadsheet_text).to_csv(index=False, lineterminator="\n")
