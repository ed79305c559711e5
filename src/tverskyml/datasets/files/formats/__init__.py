"""A reader per file format. Each returns a ``Table``."""

import re
from itertools import islice
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.arff import read_arff
from tverskyml.datasets.files.formats.delimited import read_delimited
from tverskyml.datasets.files.formats.parquet import read_parquet
from tverskyml.datasets.files.formats.svmlight import read_svmlight
from tverskyml.datasets.files.formats.xlsx import read_xlsx
from tverskyml.datasets.files.streams import COMPRESSION_SUFFIXES, read_lines, text_encoding
from tverskyml.datasets.files.table import Table, TextColumns

_SVMLIGHT_ROW = re.compile(r"[-+\d,]*(\s+\d+:[-+.\w]+)+\s*(#.*)?")


def read_table(path: Path, text_columns: TextColumns) -> Table:
    """Read ``path`` in the format that its suffix names or, failing that, its first lines show."""
    name = Path(path.stem) if path.suffix.lower() in COMPRESSION_SUFFIXES else path
    suffix = name.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return read_xlsx(path, text_columns)
    if suffix in (".parquet", ".pq"):
        return read_parquet(path, text_columns)
    if suffix in (".xls", ".ods", ".numbers", ".json", ".jsonl"):
        raise UserError(f"{path}: {suffix} files are not supported. Save it as .csv or .xlsx.")
    encoding = text_encoding(path)
    if suffix not in (".csv", ".tsv", ".arff", ".svm", ".svmlight", ".libsvm"):
        suffix = _guess_suffix(path, encoding)
    if suffix in (".csv", ".tsv"):
        return read_delimited(path, encoding, text_columns)
    if suffix == ".arff":
        return read_arff(path, encoding, text_columns)
    return read_svmlight(path, encoding)


def _guess_suffix(path: Path, encoding: str) -> str:
    lines = (line.rstrip() for line in read_lines(path, encoding))
    for line in islice((line for line in lines if line.lstrip()[:1] not in "%#"), 2):
        if line.lstrip().lower().startswith("@relation"):
            return ".arff"
        if _SVMLIGHT_ROW.fullmatch(line if ":" not in line.split()[0] else f" {line}"):
            return ".svm"
    return ".csv"
