"""Promises, rules, explanations, reviews and the page, from the command line."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tverskyml import Promise, load_model
from tverskyml.cli import main

FIT = "fit train.csv --labels tags --id-column id --text note"
WORDS = {"mild": "slight", "severe": "terrible", "=sum": "invoice", "<b>": "bold"}


def run(command):
    return main(command.split())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("decisions"), np.random.default_rng(0), []
    for number in range(700):
        tags = [rng.choice(["mild", "severe"]), *(t for t in ("=sum", "<b>") if rng.random() < 0.3)]
        said = [WORDS[tag] for tag in tags if rng.random() < 0.85]
        note = " ".join(["=<script>", *said, *(f"w{n}" for n in rng.integers(30, size=3))])
        rows.append({"id": f"R{number}", "note": note, "tags": ";".join(tags)})
    rows[0] |= {"note": "a slight thing", "tags": "severe"}
    for name, part in {"train": rows[:300], "more": rows[300:500], "test": rows[500:]}.items():
        pd.DataFrame(part).to_csv(folder / f"{name}.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert run(f"{FIT} -o plain.model") == 0
    return folder


@pytest.fixture(autouse=True)
def inside(files, monkeypatch):
    monkeypatch.chdir(files)


def test_fit_ends_with_the_estimate_and_mentions_exclusive_labels(capsys):
    assert run(f"{FIT} --precision 0.9 --confidence 0.8 --calibrate more.csv -o p.model") == 0
    out, err = capsys.readouterr()
    tagger = load_model("p.model")
    assert (tagger.promise, err) == (Promise(precision=0.9, confidence=0.8), "")
    assert re.search("--exclusive (mild,severe|severe,mild)\n", out)
    assert "from 200 calibration rows" in out
    value, low, high = tagger.estimate().loc["mi_recall"]
    assert out.endswith(f"pooled recall    {value:.3f}  ({low:.3f} to {high:.3f})\n")


def test_near_copies_of_training_rows_do_not_calibrate(capsys):
    rng = np.random.default_rng(0)
    notes = [" ".join(f"w{n}" for n in row) for row in rng.integers(2000, size=(300, 12))]
    rows = pd.DataFrame({"note": notes, "tags": rng.choice(["a", "b", "c"], 300)})
    rows[:200].to_csv("posts.csv", index=False)
    shared = rows[:80].assign(note="RT " + rows["note"][:80])
    pd.concat([shared, rows[200:]]).to_csv("shared.csv", index=False)
    assert run("fit posts.csv --labels tags --text note --calibrate shared.csv -o posts.model") == 0
    out, err = capsys.readouterr()
    assert "from 100 calibration rows" in out
    assert "80 of the 180 rows" in err


def test_a_promise_that_fails_loses_no_model(capsys):
    assert run(f"{FIT} --precision 0.9999 --exclusive mild,severe -o greedy.model") == 0
    out, err = capsys.readouterr()
    assert "They support 0.9" in err
    assert "--exclusive" not in out
    predict = "predict --model greedy.model test.csv -o out.csv"
    assert [run(f"{predict} {more}") for more in ("", "--precision 0.8", "--no-promise")] == [
        2,
        0,
        0,
    ]


def test_predict_marks_rows_keeps_rules_and_explains():
    flags = "--max-loss 0.15 --exclusive mild,severe --implies <b> =sum --delta 3 --explain"
    assert run(f"predict --model plain.model test.csv --tags -o out.csv {flags}") == 0
    out = pd.read_csv("out.csv")
    assert (out["mild"] + out["severe"]).max() == 1
    assert (out["<b>"] <= out["'=sum"]).all()
    worst = out.groupby("accepted")["expected_loss"].agg(["min", "max"])
    assert worst.loc[1, "max"] <= worst.loc[0, "min"]
    said = pd.read_csv("test.csv")["note"].str.contains("terrible")
    assert out["explanation"][said].str.contains(r"severe: terrible \+0\.").all()
    assert not out["explanation"].str.startswith("=").any()


def test_evaluate_writes_one_page_on_which_text_stays_text(capsys):
    for _ in range(2):
        assert run("evaluate --model plain.model test.csv --max-loss 0.15 -o page") == 0
    assert re.search(r"at most 0.15.\nHere it is 0.\d+ .*% of the rows", capsys.readouterr().out)
    page = Path("page/evaluation.html").read_text("utf-8")
    assert page.count("data:image/png") == 3
    assert page.count("<script>") == 1
    assert all(text in page for text in ("=&lt;script&gt;", "&lt;b&gt;", ">R5", "Weakest labels"))
    assert run("evaluate --model plain.model test.csv --max-labels 0 -o page") == 0


def test_review_puts_the_wrong_row_first():
    assert run("review train.csv --labels tags --id-column id --text note -o suspects.csv") == 0
    found = pd.read_csv("suspects.csv")
    assert len(found) == 300
    assert found["suspicion"].is_monotonic_decreasing
    assert found.iloc[0].drop("suspicion").tolist() == [
        "R0",
        "mild",
        "severe",
        "severe",
        "a slight thing",
    ]
    assert found["cells"][1].startswith("'=")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--precision 0.9 --recall 0.9", "exclude each other"),
        ("--precision 90", "between 0 and 1"),
        ("--confidence 0.9", "needs a promise"),
        ("--exclusive mild,sever", "Did you mean 'severe'"),
        ("--exclusive mild,severe --implies mild severe", "contradict"),
        ("--calibrate nowhere.csv", "nowhere.csv"),
        ("--calibrate train.csv", "new to the model"),
    ],
)
def test_mistaken_flags_are_refused(flags, message, capsys):
    assert run(f"{FIT} {flags} -o never.model") == 2
    assert message in capsys.readouterr().err
    assert not Path("never.model").exists()
