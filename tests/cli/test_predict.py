import csv
from pathlib import Path

import pandas as pd
import pytest

from tverskyml import TverskyClassifier
from tverskyml.cli import main

FEATURES, LABELS = ["tempo", "pitch", "volume"], ["happy", "sad", "loud"]


def predict(*words):
    return main(["predict", "songs.csv", "new.csv", "--labels", ",".join(LABELS), *words])


@pytest.fixture
def songs(lab):
    songs = pd.read_csv("songs.csv")
    songs[FEATURES][:6].to_csv("new.csv", index=False)
    return songs


def test_output_is_the_classifiers_decision_with_columns_matched_by_name(songs):
    new = songs[FEATURES][:6] + 0.5
    new[FEATURES[::-1]].assign(comment="ignored").to_csv("new.csv", index=False)
    assert predict("--gamma", "5", "--delta", "0.5", "-o", "out.csv") == 0
    model = TverskyClassifier(gamma=5, delta=0.5, random_state=0)
    decision = model.fit(songs[FEATURES], songs[LABELS]).decide(pd.read_csv("new.csv")[FEATURES])
    output = pd.read_csv("out.csv")
    assert list(output) == [*LABELS, "expected_loss"]
    assert (output[LABELS].to_numpy() == decision.labels).all()
    assert output["expected_loss"].tolist() == pytest.approx(decision.risk, abs=1e-4)


def test_messy_export_goes_to_predictions_in_one_command(lab):
    rows = [
        f"{n:03};{n},5;{'drums' if n % 2 else 'harp'};{'rock' if n % 2 else '=folk'}"
        for n in range(40)
    ]
    header = "My songs;;;\r\nTitle;Tempo;Instrument;Tags\r\n"
    Path("train.csv").write_text(header + "\r\n".join(rows), "utf-16", newline="")
    Path("new.csv").write_text("instrument,title,tempo\ndrums,007,\nharp,=1+1,20\n")
    words = ["--labels", "tags", "--id-column", "title", "-o", "out.csv"]
    assert main(["predict", "train.csv", "new.csv", *words]) == 0
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8").splitlines()))
    assert [(row["title"], row["rock"], row["'=folk"]) for row in rows] == [
        ("007", "1", "0"),
        ("'=1+1", "0", "1"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "new.csv"], "would overwrite the input new.csv"),
        (["-o", "link.csv"], "would overwrite the input songs.csv"),
        (["-o", "out.xlsx"], "must end in .csv"),
        (["-o", "out.csv", "--gamma", "-1"], "gamma and delta must be"),
        (["-o", "out.csv", "--seed", "-1"], "--seed must be"),
        (["-o", "out.csv", "--labels", "hapy"], "hapy"),
        (["-o", "out.csv", "--labels", "happy"], "sad"),
    ],
)
def test_mistake_gets_one_line_and_changes_no_file(songs, capsys, words, message):
    Path("link.csv").symlink_to("songs.csv")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert predict(*words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
