"""The examples of docs/own-data.md."""

import re
import shlex

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder

from tverskyml._util.files import CHECKOUT
from tverskyml.cli import main
from tverskyml.datasets import read_dataset, read_like


@pytest.fixture
def first_block(write, tmp_path, monkeypatch):
    if CHECKOUT is None:
        pytest.skip("the docs are not installed")
    page = (CHECKOUT / "docs/own-data.md").read_text("utf-8")

    def block(language):
        return re.findall(rf"```{language}\n(.*?)```", page, re.S)[0]

    plots = ["Two thieves plan a job.", "A clown finds true love."]
    rows = [
        f"g{i},{plots[i % 2]},Peru,2020-01-{i + 1:02},9{i},{['crime;drama', 'comedy'][i % 2]}\n"
        for i in range(30)
    ]
    for name, part in {"films.csv": rows, "test.csv": rows[:4], "new.csv": rows[1:2]}.items():
        write(name, block("csv") + "".join(part))
    monkeypatch.chdir(tmp_path)
    return block


def test_commands(first_block):
    assert [main(shlex.split(line)[1:]) for line in first_block("sh").splitlines()] == [0] * 4
    assert pd.read_csv("out.csv")["tags"].tolist() == ["crime;drama", "comedy"]


def test_python(first_block):
    exec(first_block("python"), names := {})
    assert names["tags"] == [["crime", "drama"], ["comedy"]]


def test_codes_still_suit_the_pipeline_that_version_0_1_recommended(first_block):
    films = read_dataset("films.csv", "genres", id_column="id")
    encoder = make_column_transformer((OneHotEncoder(), list(films.categories))).fit(films.X)
    new = read_like("new.csv", films.take([0]), labelled=False)
    assert (encoder.transform(new.X) != encoder.transform(films.X[[0, 2]])).sum() == 0
