"""Hydra's habits."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

from tverskyml.cli import main

KNN = "method_configs.knn._target_=sklearn.neighbors.KNeighborsClassifier"


@pytest.fixture
def shown(lab, capsys):
    def run(*words):
        assert lab.run("--cfg", "job", *words) == 0
        return yaml.safe_load(capsys.readouterr().out)

    return run


def test_a_sweep_over_a_parameter_gives_variants_a_plot_and_repeats(lab):
    words = "methods=[knn,first]", KNN, "scenarios=[[1,1]]"
    assert lab.run("-m", *words, "method_configs.knn.n_neighbors=1,9", "report=true") == 0
    swept = lab.scores()
    assert swept["method"].unique().tolist() == [
        "knn[n_neighbors=1]",
        "knn[n_neighbors=9]",
        "first",
    ]
    assert Path("out/figures/sweep_n_neighbors.png").exists()
    assert len(lab.fits("first")) == 4
    alone = lab.undisturbed_scores(*words, "method_configs.knn.n_neighbors=9")
    assert len(swept.merge(alone.replace("knn", "knn[n_neighbors=9]"))) == len(alone)
    assert main(["run", "--repeat", "out", "output=again", "n_jobs=1", "report=false"]) == 0
    assert_frame_equal(lab.scores("again"), swept)


def test_variants_are_named_after_the_keys_that_change_them(shown):
    words = "methods=[br,ssvm,first]", "base=forest,logistic", "method_configs.ssvm.C=range(1,3)"
    config = shown("-m", *words)
    assert config["methods"] == [
        *("br[base=forest]", "br[base=logistic]", "ssvm[C=1]", "ssvm[C=2]", "first")
    ]
    assert config["control"] == "br[base=forest]"
    assert "Logistic" in config["method_configs"]["br[base=logistic]"]["estimator"]["_target_"]


def test_variants_keep_their_display_name(shown):
    config = shown("-m", "methods=[ssvm]", "method_configs.ssvm.C=1,2", "display_names.ssvm=SVM")
    assert config["display_names"]["ssvm[C=2]"] == "SVM[C=2]"


def test_a_change_to_a_method_that_is_not_run_is_pointed_out(lab, capsys):
    assert lab.run("--cfg", "job", "method_configs.ssvm.C=1") == 0
    assert "method_configs.ssvm changes a method that is not run" in capsys.readouterr().err


def test_a_sweep_over_another_key_gives_a_folder_for_each(lab):
    assert lab.run("-m", "seed=1,2") == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["seed=1", "seed=2"]
    assert_frame_equal(lab.scores("out/seed=2"), lab.undisturbed_scores("seed=2"))


def test_a_parameter_of_the_base_changes_in_one_method_alone(shown):
    words = "methods=[br,proposed]", "base=forest", "method_configs.br.estimator.max_depth=2"
    config = shown(*words)
    assert config["method_configs"]["br"]["estimator"] == config["base"] | {"max_depth": 2}
    assert config["method_configs"]["proposed"]["estimator"] == config["base"]


def test_a_step_of_a_pipeline_changes_by_its_position(shown):
    config = shown("methods=[br]", "base=linear_svm", "method_configs.br.estimator._args_.1.C=3")
    scaler, svm = config["base"]["_args_"]
    assert config["method_configs"]["br"]["estimator"]["_args_"] == [scaler, svm | {"C": 3}]


@pytest.mark.parametrize(
    "word",
    [
        "base@method_configs.br.estimator=logistic",
        "method_configs.br.estimator._target_=tverskyml.classifier.base_models.logistic.TunedLogistic",
    ],
)
def test_one_method_may_take_another_base(shown, word):
    estimator = shown("methods=[br]", "base=forest", word)["method_configs"]["br"]["estimator"]
    assert estimator == {"_target_": "tverskyml.classifier.base_models.logistic.TunedLogistic"}


def test_help_lists_the_groups_and_their_choices(lab, capsys):
    with pytest.raises(SystemExit):
        main(["run", "--config-dir", "conf", "--help"])
    text = " ".join(capsys.readouterr().out.split())
    for words in (
        "cv: fixed, holdout, kfold, shift, stratified",
        "first, second",
        "launcher: dask, local",
    ):
        assert words in text


def test_a_sweep_takes_paths_as_typed_and_a_glob_of_configs(lab, capsys):
    for name in ("old set.csv", "données.csv"):
        Path(name).write_bytes(Path("songs.csv").read_bytes())
    assert lab.run("-m", "datasets=[old set.csv],[données.csv]", "methods=[first]") == 0
    names = {
        name for path in Path("out").glob("*/scores.csv") for name in pd.read_csv(path)["dataset"]
    }
    assert names == {"old set", "données"}
    assert lab.run("-m", "methods=[br]", "base=glob(l*)", "--cfg", "job") == 0
    assert "br[base=linear_svm]" in capsys.readouterr().out


@pytest.mark.parametrize(("flag", "advice"), [("-cn", "experiment=NAME"), ("--info", "--show")])
def test_hydras_other_flags_are_refused_with_our_way(flag, advice, capsys):
    with pytest.raises(SystemExit):
        main(["run", flag])
    assert advice in capsys.readouterr().err
