"""Recorded studies: their editions, the rivals that are chosen from them, and refitting those."""

import hashlib
import json
import re
import shlex
import shutil
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tverskyml import load_results, run_study
from tverskyml._util.errors import UserError
from tverskyml._util.files import RECORDED_DIR
from tverskyml.cli import main
from tverskyml.metrics import Criterion

# The start of each edition's SHA-256. Once an edition is released, its line never changes.
EDITIONS = json.loads((Path(__file__).parent / "editions.json").read_text())
MINE = "run --config-dir conf against=board methods=[first] n_jobs=1 report=false output=mine"
RIVALS = "methods=[constant,br,logistic_threshold]", "control=constant"


def test_no_edition_has_changed():
    found = {}
    for path in RECORDED_DIR.rglob("scores.csv"):
        (record,) = json.loads(path.with_name("provenance.json").read_bytes())["records"]
        checksum = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        found[f"{record['name']}@{record['edition']}"] = checksum
    assert found == EDITIONS


@pytest.fixture
def record(lab, monkeypatch):
    """Records a study as the next edition of `board`, with the script that records ours."""
    monkeypatch.setattr("tverskyml.results.records.RECORDED_DIR", Path("recorded").resolve())
    monkeypatch.syspath_prepend(RECORDED_DIR.parents[1] / "experiments")
    script = pytest.importorskip("record", reason="experiments/ is not installed")
    monkeypatch.setattr(script, "RECORDED", Path("recorded"))
    Path("recorded").mkdir()

    def add(*words):
        assert lab.run(*words) == 0
        script.main("board", ["out"], amend=False)
        shutil.rmtree("out")

    add(*RIVALS)
    return add


def mine(*words):
    return main([*MINE.split(), *words])


def edition(folder):
    (record,) = load_results(folder).provenance.records
    return record.edition


def test_new_rows_make_a_new_edition_and_an_old_folder_keeps_its_own(lab, record):
    assert mine() == 0
    before, first = lab.scores("mine"), load_results("board").scores
    record("methods=[br,mlknn]", "base=logistic")
    assert_frame_equal(load_results("board@1").scores, first)
    assert list(load_results("board").methods) == ["constant", "br", "logistic_threshold", "mlknn"]

    assert (
        mine()
        == main(
            [
                "run",
                "--repeat",
                "mine",
                *MINE.split()[1:3],
                "report=false",
                "n_jobs=1",
                "output=again",
            ]
        )
        == 0
    )
    for folder in ("mine", "again"):
        assert edition(folder) == 1
        assert_frame_equal(lab.scores(folder), before)
    assert mine("against=board@2") == mine("output=new") == 0
    assert edition("mine") == edition("new") == 2
    with pytest.raises(UserError, match="board@1 and board@2"):
        load_results("again").merge(load_results("board"))
    with pytest.raises(UserError, match="Choose from 1 and 2"):
        load_results("board@3")


def test_only_a_rival_whose_results_have_changed_is_warned_of(record, capsys, monkeypatch):
    monkeypatch.setattr("tverskyml.study.fingerprints.code.Code.changes", lambda *_, **__: ["all"])
    assert mine() == 0
    assert "arning" not in capsys.readouterr().err
    record("methods=[br,constant]", "base=logistic")
    capsys.readouterr()
    assert mine("against=board@1") == 0
    assert "The results of br have changed since board@1" in capsys.readouterr().err
    assert mine("against=board@1", "rivals=[constant]") == mine("against=board@2") == 0
    assert "arning" not in capsys.readouterr().err


def test_a_folder_of_format_2_is_known_to_use_the_first_edition(lab):
    paper = load_results("paper").select(datasets=["sf2"], methods=["br"])
    paper.save("old")
    provenance = lab.provenance("old")
    del provenance["records"]
    provenance |= {"format_version": 2, "merged": [{"name": "paper", "commit": "another run's"}]}
    Path("old/provenance.json").write_text(json.dumps(provenance))
    assert not load_results("old").provenance.records
    provenance["merged"][0]["commit"] = paper.provenance.commit
    Path("old/provenance.json").write_text(json.dumps(provenance))
    assert edition("old") == 1


def test_the_report_opens_with_the_users_method_and_cites_the_edition(record, capsys):
    assert mine("report=all", "rivals=[constant,br]") == 0
    assert "This uses the record board, edition 1." in capsys.readouterr().out
    page = Path("mine/report.html").read_text("utf-8")
    assert re.search("<h2>(.*)</h2>", page)[1] == "Where first stands"
    assert "@misc{tverskyml-board-1," in page
    assert f"made with tverskyml {version('tverskyml')}" in page
    table = pd.read_csv("mine/tables/standing.csv")
    assert set(table["Method"]) == {"first", "constant", "br"}
    assert table["Mean"].is_monotonic_increasing
    assert {path.name for path in Path("mine/for_paper").iterdir()} == {
        *(
            "standing.tex",
            "by_dataset.tex",
            "summary.tex",
            "cost.pdf",
            "effects.pdf",
            "effects.tex",
            "references.bib",
        )
    }


def test_refitted_rivals_repeat_their_recorded_scores_and_choices(lab, record):
    recorded = load_results("board").select(methods=["logistic_threshold"])
    assert set(recorded.chosen["chosen"][0]) == {"C", "threshold", "min_labels"}
    refitted = run_study(against="board", refit=True, rivals=["logistic_threshold"])
    timeless = (each.scores.filter(regex="^(?!.*seconds)") for each in (refitted, recorded))
    assert_frame_equal(*timeless)
    assert_frame_equal(refitted.chosen, recorded.chosen)
    assert len(refitted.predictions("songs", "logistic_threshold", gamma=2, delta=1).rows) == 41


@pytest.mark.parametrize("change", ["cv.folds=3", "scenarios=[[3,1]]", "datasets=[other.csv]"])
def test_a_refusal_gives_a_command_that_works(lab, record, capsys, change):
    shutil.copy("songs.csv", "other.csv")
    assert mine(change) == 2
    command = re.search("`tverskyml (run .*)`", capsys.readouterr().err)[1]
    assert main(shlex.split(command)) == 0
    assert set(lab.scores("mine")["method"]) == {"first", "br", "logistic_threshold"}


def test_what_needs_the_rivals_predictions_names_refit(record):
    board = load_results("board")
    with pytest.raises(UserError, match=r"against=board@1 'rivals=\[br\]' refit=true"):
        board.by_label("songs", "br", gamma=1, delta=1)
    with pytest.raises(UserError, match="refit=True"):
        board.rescore([Criterion("size", lambda truth, labels: labels.mean())])
    assert "refit=True" in repr(run_study(methods=["jansche"], against="board", criteria=["ma_f1"]))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["refit=true"], "refit needs a study to run against"),
        (["against=leaderboard", "rivals=[exakt]"], "Did you mean 'exact'"),
        (["against=leaderboard", "refit=true", "rivals=[boomer]"], "cannot fit boomer"),
        (["cv=holdout", "cv.train_rows=[0]"], "cv.train_rows must be a list of whole numbers"),
    ],
)
def test_mistakes_are_named(lab, capsys, words, message):
    assert main(["run", *words]) == 2
    assert message in capsys.readouterr().err


def test_a_refit_takes_other_sizes_and_disowns_a_changed_rival(lab, record):
    words = "rivals=[br,constant]", "methods=[br]", "base=logistic", "cv.train_rows=[9]"
    assert mine("refit=true", *words) == 0
    provenance = lab.provenance("mine")
    assert provenance["datasets"]["songs"]["split"]["train_rows"] == [9]
    assert [(r["methods"], r["refitted"]) for r in provenance["records"]] == [(["constant"], True)]


def test_a_users_experiment_keeps_a_name_that_is_now_built_in(lab):
    Path("conf/experiment").mkdir()
    Path("conf/experiment/text.yaml").write_text("# @package _global_\nname: my_texts\nseed: 7")
    Path("conf/config.yaml").write_text("seed: 8")
    assert lab.run("experiment=text") == 0
    config = load_results("out").config
    assert (config["name"], config["seed"]) == ("my_texts", 7)


def test_a_users_method_keeps_a_name_that_is_now_built_in(lab):
    shutil.copy("conf/method/first.yaml", "conf/method/fasttext.yaml")
    assert lab.run("methods=[fasttext]") == 0
    assert load_results("out").methods["fasttext"].config["_target_"].startswith("probes.")
