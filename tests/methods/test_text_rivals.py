from dataclasses import replace

import pandas as pd
import pytest

from tverskyml import run_study
from tverskyml.datasets import read_dataset
from tverskyml.datasets.raw_rows import RawRows
from tverskyml.methods.rivals.text import ENGLISH, MULTILINGUAL, FastText, encoder_for


@pytest.fixture
def notes(tmp_path):
    rows = [("It is COLD, and wet", "cold;wet"), ("so\nhot today!", "hot"), ("no news at all", "")]
    pd.DataFrame(rows * 10, columns=["note", "tags"]).to_csv(tmp_path / "notes.csv", index=False)
    return read_dataset(tmp_path / "notes.csv", "tags", text=["note"])


def test_the_encoder_follows_the_datasets_language(notes):
    german = replace(notes, info={"language": "de"})
    models = [encoder_for(RawRows.of(each)).model for each in (notes, german)]
    assert models == [ENGLISH, MULTILINGUAL]


def test_fasttext_learns_tags_and_rows_without_any(notes, monkeypatch):
    pytest.importorskip("fasttext", reason="the extra `peers` is missing")
    monkeypatch.setattr(FastText, "_SEARCH", ([{"updates": 5000}],))
    results = run_study(
        {"notes": notes}, ["fasttext"], scenarios=[(1, 1)], overrides=["cv=holdout"]
    )
    assert results.scores["hamming"].tolist() == [0]
