"""cv=shift, the methods' own estimates, and the track that is recorded with both."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from tverskyml import TverskyClassifier, load_results, run_study
from tverskyml._util.errors import UserError
from tverskyml.datasets.arrays import as_dataset
from tverskyml.datasets.shift import dealt_anew, shifted
from tverskyml.metrics import Criterion

SEEDS, SIZES = st.integers(0, 1000), st.integers(2, 80)


def toy(seed=0, **arrival):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 3))
    found = {"groups": rng.integers(20, size=120), "times": rng.integers(40, size=120) * 1.0}
    data = as_dataset("toy", (X, X + rng.normal(size=X.shape) > 0))
    return replace(data, **{name: found[name] for name in arrival})


def sides(folds):
    return [(folds.train(fold), test) for fold, test in enumerate(folds.tests)]


@settings(max_examples=25)
@given(SEEDS, SIZES, SIZES)
def test_a_fold_in_time_has_the_rows_nearest_to_its_cut(seed, most_train, most_test):
    data = toy(seed, times=True)
    found = sides(shifted(data, None, 3, most_train, most_test, seed))
    assert len(found) == 3
    for train, test in found:
        cut = data.times[test].min()
        assert data.times[train].max() < cut
        earlier, later = (
            np.sort(data.times[data.times < cut]),
            np.sort(data.times[data.times >= cut]),
        )
        assert_array_equal(np.sort(data.times[train]), earlier[-most_train:])
        assert_array_equal(np.sort(data.times[test]), later[: len(test)])
        assert len(test) <= most_test


@settings(max_examples=25)
@given(SEEDS, SIZES, SIZES)
def test_groups_stay_apart_until_the_same_rows_are_dealt_anew(seed, most_train, most_test):
    data = toy(seed, groups=True)
    folds = shifted(data, data.groups, 3, most_train, most_test, seed)
    shuffled = dealt_anew(folds, seed)
    assert shuffled.split(0)[0].groups is None
    for (train, test), dealt in zip(sides(folds), sides(shuffled), strict=True):
        assert not {*data.groups[train]} & {*data.groups[test]}
        assert (len(train), len(test)) <= (most_train, most_test)
        assert list(map(len, dealt)) == [len(train), len(test)]
        assert sorted(np.concatenate(dealt)) == sorted([*train, *test])


def test_rows_with_neither_are_refused():
    with pytest.raises(UserError, match="time_column or its group_column"):
        run_study({"toy": toy()}, ["br"], overrides=["cv=shift"])


class Hopeful(KNeighborsClassifier):
    def estimate(self):
        return 0.25


def study(methods, **options):
    return run_study({"toy": toy(groups=True)}, methods, scenarios=[(2, 1)], **options)


def test_each_estimate_is_recorded_and_ranked_by_its_error(tmp_path):
    methods = {"hopeful": Hopeful(), "silent": KNeighborsClassifier(), "constant": "constant"}
    results = study(methods, overrides=["cv=shift"])
    scores = results.scores.set_index("method")
    assert set(scores["estimated_loss"]["hopeful"]) == {0.25}
    assert scores["estimate_error"]["silent"].isna().all()
    errors = (scores["ex_tversky"] - scores["estimated_loss"]).abs()
    assert_allclose(scores["estimate_error"], errors)

    page = results.report(tmp_path).read_text("utf-8")
    assert "silent lacks estimate_error" in page
    table = pd.read_csv(tmp_path / "tables/estimates.csv", index_col="Method")["Error mean"]
    expected = errors.groupby("method").mean().dropna().sort_values()
    assert list(table.index) == list(expected.index)
    assert_allclose(table, expected)


@pytest.mark.parametrize("said", [37, "low", np.inf])
def test_an_estimate_that_is_no_loss_is_named(said, monkeypatch):
    monkeypatch.setattr(Hopeful, "estimate", lambda self: said)
    results = study({"hopeful": Hopeful(), "br": "br"}, overrides=["cv=shift"])
    assert "estimate() of method 'hopeful'" in results.provenance.failures[0].error


def test_a_search_gives_the_estimate_of_its_choice():
    search = GridSearchCV(Hopeful(), {"n_neighbors": [1, 3]}, cv=2)
    results = study({"search": search}, overrides=["cv.max_train_rows=50"])
    assert set(results.scores["estimated_loss"]) == {0.25}


def test_the_classifiers_estimate_is_that_of_its_training_groups():
    model, data = TverskyClassifier(gamma=2, random_state=0), toy(groups=True)
    results = study({"ours": model}, overrides=["cv=shift"])
    found = results.predictions("toy", "ours")
    train = data.take(found.rows[found.folds != 0])
    alone = model.fit(train.X, train.Y, groups=train.groups).estimate()["value"]["ex_tversky"]
    assert results.scores["estimated_loss"][0] == pytest.approx(alone)


def test_an_estimate_is_asked_for_only_where_a_criterion_needs_it(tmp_path):
    plain = study({"hopeful": Hopeful()}, cv=2, output=tmp_path)
    assert "estimated_loss" not in plain.scores
    with pytest.raises(UserError, match=r"estimate\(\)"):
        plain.rescore(["estimate_error"])
    own = Criterion("hope", lambda truth, labels, estimated_loss: 1 - estimated_loss)
    again = study({"hopeful": Hopeful()}, cv=2, output=tmp_path, criteria=[own])
    assert again.scores["hope"].tolist() == [0.75, 0.75]


def test_the_track_says_how_far_shuffling_flatters(tmp_path):
    tracks = [
        load_results(name).select(datasets=["casino", "nber"])
        for name in ("shift", "shift_shuffled")
    ]
    assert len({each.provenance.records[0].edition for each in tracks}) == 1
    tracks[0].report(tmp_path)
    table = pd.read_csv(tmp_path / "tables/shuffling.csv", index_col="Dataset")
    assert table["Split by"].tolist()[:2] == ["group", "time"]
    for track, column in zip(tracks, ["Mean loss unshuffled", "Mean loss shuffled"], strict=True):
        losses = track.scores.groupby("dataset")["ex_tversky"].mean()
        assert_allclose(table[column], [*losses, losses.mean()])


def test_the_track_still_reports_once_it_is_merged_with_other_data(tmp_path):
    track = load_results("shift").select(datasets=["casino"], scenarios=[(1, 1)])
    other = run_study({"toy": toy()}, ["constant"], scenarios=[(1, 1), (2, 1)], cv=2)
    assert track.merge(other).report(tmp_path).exists()
