import gzip
import re
import zipfile

import pandas as pd
import pytest

from tverskyml._util.errors import UserError
from tverskyml.datasets import read_dataset
from tverskyml.datasets.limits import LIMITS

FRAME = pd.DataFrame({"x": range(50), "c": [f"c{i // 2}" for i in range(50)], "y": 1, "z": 0})


@pytest.mark.parametrize("suffix", [".csv.gz", ".xlsx", ".parquet"])
@pytest.mark.parametrize(
    "unit", [u for u in LIMITS if not re.search("line$|XML|nesting|merged", u)]
)
def test_each_format_keeps_to_each_limit(unit, suffix, tmp_path, monkeypatch):
    path = tmp_path / f"d{suffix}"
    if suffix == ".parquet":
        pytest.importorskip("pyarrow")
    {".xlsx": FRAME.to_excel, ".parquet": FRAME.to_parquet}.get(suffix, FRAME.to_csv)(
        path, index=False
    )
    assert read_dataset(path, -2).X.shape == (50, 2)
    monkeypatch.setitem(LIMITS, unit, 3)
    monkeypatch.setattr("tverskyml._util.arrays.MOST_DENSE_CELLS", 3)
    with pytest.raises(UserError, match=f" 3 {unit.split()[0]}"):
        read_dataset(path, -2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv.gz", gzip.compress(b"a" * 2**20) * 4096, "bytes in a line"),
        ("d.csv.gz", gzip.compress(b"\n" * 2**20) * 4096, "lines"),
        ("d.csv.gz", gzip.compress((b"1," * 512 + b"\n") * 1024) * 4096, "cells"),
        ("d.svm", "1 99999999999:1\n", "line 1: .* columns"),
        ("d.arff", "@relation r\n" + "@attribute b relational\n" * 100, "nesting"),
    ],
    ids=["long line", "many lines", "many cells", "wide", "deep"],
)
def test_small_file_that_claims_much_is_refused(name, content, message, write):
    with pytest.raises(UserError, match=f"{message}, which is the limit"):
        read_dataset(write(name, content), 1)


def test_workbook_entities_are_not_expanded(tmp_path):
    plain, path = tmp_path / "plain.xlsx", tmp_path / "d.xlsx"
    FRAME.to_excel(plain, index=False)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if b">c0<" in content:
                body = content.split(b"?>")[-1].replace(b">c0<", b">&e;<")
                content = b'<!DOCTYPE d [<!ENTITY e "c0">]>' + body
            target.writestr(name, content)
    with pytest.raises(UserError, match="cannot read the workbook"):
        read_dataset(path, -2)
