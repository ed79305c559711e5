"""What each release stored, through write.py, opens today and gives what it gave."""

import json
import pickle
import shutil
from importlib.metadata import version
from inspect import ismodule
from pathlib import Path

import joblib
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone

from tverskyml import load_results
from tverskyml._util.arrays import dense
from tverskyml.cli import main
from tverskyml.datasets import read_dataset, read_like
from tverskyml.results.schema import SECONDS, USAGE

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/paths.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_every_path_in_its_configs_and_its_manual_imports(release):
    for path in json.loads(Path("paths.json").read_text()):
        module, _, name = path.rpartition(".")
        found = getattr(__import__(module, fromlist=[name]), name)
        assert callable(found) or ismodule(found), path


def test_pickled_estimators_predict_as_they_did_also_when_pickled_again(release):
    for name, (model, X, expected) in joblib.load("pickles.joblib")["models"].items():
        for each in (model, pickle.loads(pickle.dumps(model))):
            assert_array_equal(dense(each.predict(X)), dense(expected), err_msg=name)
            assert clone(each).get_params().keys() == each.get_params().keys()


def test_a_pickled_dataset_still_guides_the_reading_of_a_file(release):
    old = joblib.load("pickles.joblib")["dataset"]
    new = read_like("parcels.csv", old, labelled=True)
    assert_array_equal(new.X, old.X)
    assert_array_equal(new.Y, old.Y)


def test_a_model_file_predicts_as_it_did(release):
    if not Path("parcels.model").exists():
        pytest.skip("this release wrote no model files")
    words = "predict --model parcels.model parcels.csv --probabilities -o today.csv"
    assert main(words.split()) == 0
    assert_frame_equal(pd.read_csv("today.csv"), pd.read_csv("predicted.csv"), atol=2e-4)


def test_a_folder_on_a_table_with_dates_and_units_keeps_its_predictions(release):
    load_results("study").save("copy")
    truth = read_dataset("parcels.csv", "tags").Y
    for results in map(load_results, ("study", "copy")):
        found = results.predictions("parcels", "br")
        assert_array_equal(found.truth, truth)
        stored = results.scores.query("method == 'br'")["hamming"].mean()
        assert (found.labels != truth).mean() == pytest.approx(stored)


def test_that_folder_repeats_with_the_same_scores_and_merges(release):
    assert main(["run", "--repeat", "study", "output=again", "n_jobs=1", "report=false"]) == 0
    old, new = load_results("study"), load_results("again")
    columns = old.scores.columns.difference([*SECONDS, *USAGE])
    assert_frame_equal(new.scores[columns], old.scores[columns])
    assert len(old.merge(new).scores) == len(old.scores)


def test_a_run_against_that_folder_reuses_it_and_says_that_other_code_made_it(release, capsys):
    assert main(["run", "against=study", "methods=[br,powerset]", "n_jobs=1", "output=new"]) == 0
    assert load_results("new").provenance.work["entries_computed"] == 2
    if load_results("study").provenance.versions["tverskyml"] != version("tverskyml"):
        assert "other code" in capsys.readouterr().err
        assert "other code" in Path("new/report.html").read_text("utf-8")
