"""Reviewing, explaining, serving and saving a Tagger."""

import copy
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from tverskyml import Promise, Rules, Tagger, load_model, review_labels
from tverskyml._util.errors import UserError

WORDS = {"heat": "radiator", "power": "socket", "water": "tap"}


def requests(n_rows, seed):
    """A word gives each trade, a high price makes it costly, and an old house makes it slow."""
    rng = np.random.default_rng(seed)
    tags = [sorted(set(rng.choice(list(WORDS), 2).tolist())) for _ in range(n_rows)]
    fillers = ["please", "come", "soon", "again", "the", "is", "broken", "today"]
    notes = [" ".join(rng.permutation([*map(WORDS.get, t), *rng.choice(fillers, 5)])) for t in tags]
    X = pd.DataFrame({"note": notes, "price": rng.integers(100, size=n_rows)})
    X["house"], X["day"] = rng.choice(["old", "new", "listed"], n_rows), "2024-03-01"
    X["day"] = pd.to_datetime(X["day"]) + pd.to_timedelta(rng.integers(90, size=n_rows), "D")
    more = zip(tags, X["price"] > 70, X["house"] == "old", strict=True)
    return X, [[*row, *["costly"] * costly, *["slow"] * slow] for row, costly, slow in more]


@pytest.fixture(scope="module")
def fitted():
    return Tagger(text=["note"], random_state=0).fit(*requests(300, 0))


@pytest.fixture
def tagger(fitted):
    return copy.deepcopy(fitted)


ROW = {
    "note": "The Socket is broken, the socket!",
    "price": 95,
    "house": "old",
    "day": "2024-04-02",
}


@pytest.mark.parametrize("estimator", [None, LogisticRegression(max_iter=5000)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_each_tag_is_explained_by_its_cause(fitted, estimator):
    tagger = (
        Tagger(estimator, text=["note"], ignore=["day"]).fit(*requests(200, 0))
        if estimator
        else fitted
    )
    rows = pd.DataFrame([ROW | {"price": 3, "house": "new"}, ROW], [7, 7])
    found = tagger.explain(rows)
    assert list(found) == ["row", "label", "column", "piece", "effect"]
    top = found.groupby(["row", "label"]).first()
    assert top[["column", "piece"]].apply(tuple, axis=1).to_dict() == {
        (0, "power"): ("note", "Socket"),
        (1, "costly"): ("price", "95"),
        (1, "power"): ("note", "Socket"),
        (1, "slow"): ("house", "old"),
    }
    without = tagger.predict_proba([ROW, ROW | {"note": "The is broken, the !"}])
    power = list(tagger.label_names_).index("power")
    assert top.loc[(1, "power"), "effect"] == pytest.approx(-np.diff(without[:, power])[0])


def test_empty_unseen_and_very_long_cells_are_explained(tagger):
    long = " ".join(f"w{n}" for n in range(900)) + " tap" * 2
    rows = [dict.fromkeys(ROW), ROW | {"house": "tent"}, ROW | {"note": long}]
    found = tagger.set_params(min_labels=4).explain(rows)
    assert found.groupby("row")["label"].nunique().min() >= 4
    assert found.query("row == 2 and label == 'water'")["piece"].iloc[0] == "w899 tap tap"
    assert tagger.set_params(min_labels=0, max_labels=0).explain(rows).empty


def test_one_row_may_be_a_dict_and_columns_still_may(tagger):
    frame = pd.DataFrame([ROW, ROW | {"price": 1}])
    assert_allclose(tagger.predict_proba(ROW), tagger.predict_proba(frame)[:1], atol=1e-6)
    assert_array_equal(tagger.predict(ROW | {"price": [95, 1]}), tagger.predict(frame))
    with pytest.raises(UserError, match="'price'"):
        tagger.predict({"note": "tap", "house": "old", "day": "2024-04-02"})
    vectors = np.random.default_rng(0).normal(size=(30, 3)).tolist()
    tagger = Tagger().fit({"vector": vectors}, np.array(vectors) > 0)
    assert_allclose(
        tagger.predict_proba({"vector": vectors[0]}), tagger.predict_proba({"vector": vectors[:1]})
    )


def test_rules_promises_and_calibration_go_into_the_file(tagger, tmp_path):
    X, tags = requests(200, 1)
    rules = Rules([["heat", "water"]], {"costly": "slow"})
    tagger.calibrate(X, tags).set_params(rules=rules, promise=Promise(loss=0.2))
    tagger.save(str(tmp_path / "m"))
    loaded = load_model(str(tmp_path / "m"))
    assert (loaded.rules, loaded.promise) == (rules, Promise(loss=0.2))
    assert not any({"heat", "water"} <= set(row) for row in loaded.predict_tags(X))
    assert_array_equal(loaded.accept(X), tagger.accept(X))
    assert loaded.explain(ROW).equals(tagger.explain(ROW))
    assert loaded.set_params(gamma=2).estimate().equals(tagger.set_params(gamma=2).estimate())
    with zipfile.ZipFile(tmp_path / "m") as archive:
        schema = " ".join(archive.read("schema.json").decode().split())
    assert '"__class__": "float64", "__module__": "numpy"' in schema
    assert '"__class__": "bool", "__module__": "numpy"' not in schema  # NumPy 1 has none


@pytest.mark.parametrize("form", [list, ";".join])
def test_in_calibration_a_tag_that_the_model_lacks_is_a_miss(form):
    (X, tags), (new, new_tags) = requests(100, 0), requests(50, 1)
    tagger = Tagger(text=["note"], random_state=0).fit(X, list(map(form, tags)))
    recall = tagger.calibrate(new, list(map(form, new_tags))).estimate().loc["mi_recall", "value"]
    tagger.calibrate(new, [form([*row, "unheard"]) for row in new_tags])
    n = sum(map(len, new_tags))
    assert tagger.estimate().loc["mi_recall", "value"] == pytest.approx(recall * n / (n + 50))


def test_scikit_learns_estimators_are_saved_but_no_function_of_the_users(tmp_path):
    X, tags = requests(60, 0)
    tagger = Tagger(LinearSVC(), text=["note"]).fit(X[["note"]], tags)
    tagger.save(tmp_path / "m")
    assert load_model(tmp_path / "m").predict_tags(X) == tagger.predict_tags(X)
    tagger.set_params(estimator=make_pipeline(FunctionTransformer(lambda X: X), LinearSVC()))
    with pytest.raises(UserError, match=r"lambda.*joblib"):
        tagger.fit(X[["note"]], tags).save(tmp_path / "m")
    assert isinstance(load_model(tmp_path / "m").estimator, LinearSVC)


def test_a_file_from_newer_libraries_is_not_called_damaged(tagger, tmp_path):
    tagger.save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        schema, manifest = json.loads(members["schema.json"]), json.loads(members["tverskyml.json"])
        members["schema.json"] = json.dumps(schema | {"protocol": 99, "_skops_version": "9.1"})
        manifest["libraries"]["numpy"] = "7.0"
        for name, content in (members | {"tverskyml.json": json.dumps(manifest)}).items():
            new.writestr(name, content)
    with pytest.raises(
        UserError, match=rf"numpy 7.0.*skops 9.1.*here are numpy {np.__version__}"
    ) as caught:
        load_model(tmp_path / "new")
    assert "damaged" not in str(caught.value).replace(str(tmp_path), "")


def test_a_review_finds_each_kind_of_mistake_and_mends_it():
    X, true = requests(300, 0)
    X.index, tags = X.index[::-1] * 2, copy.deepcopy(true)
    single = [row for row in range(300) if true[row] == ["heat"]][:6]
    wrong = [["water"], ["heat", "power"], []] * 2
    for row, planted in zip(single, wrong, strict=True):
        tags[row] = planted
    found = review_labels(
        X[["note", "house", "price"]], tags, Tagger(text=["note"], random_state=0)
    )
    assert found.index.equals(X.index)
    assert found["suspicion"].between(0, 1).all()
    assert average_precision_score(np.isin(range(300), single), found["suspicion"]) > 0.8
    assert found["add"].iloc[single].tolist() == [["heat"], [], ["heat"]] * 2
    assert found["remove"].iloc[single].tolist() == [["water"], ["power"], []] * 2
    assert (found["add"] + found["remove"]).map(bool).mean() < 0.08


def test_a_review_takes_any_classifier_sparse_features_and_unknown_labels():
    X, tags = requests(150, 0)
    Y = pd.DataFrame({name: [float(name in row) for row in tags] for name in WORDS})
    Y.loc[5, "heat"], Y.loc[6:20, "water"] = 1 - Y.loc[5, "heat"], np.nan
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
    terms = sparse.csr_array(TfidfVectorizer().fit_transform(X["note"]))
    for found in (review_labels(X["note"], Y, pipeline), review_labels(terms, Y)):
        assert found["suspicion"].idxmax() == 5
        assert found.loc[5, "add"] + found.loc[5, "remove"] == ["heat"]
        assert not any("water" in row for row in found.loc[6:20, "add"])
    with pytest.raises(UserError, match="at least 5 rows"):
        review_labels(terms[:3], Y[:3])


def test_the_estimate_of_shortlists_counts_tags_that_only_one_row_has(long_tail):
    (texts, tags), rows = long_tail[:2], np.random.default_rng(0).permutation(900)
    train, test = (
        [[each[row] for row in part] for each in (texts, tags)] for part in np.split(rows, [750])
    )
    tagger = Tagger(random_state=0).fit(*train)
    assert len(tagger.classes_) > 500
    _, low, high = tagger.estimate().loc["ex_tversky"]
    assert low - 0.04 < tagger.calibrate(*test).estimate().loc["ex_tversky", "value"] < high + 0.04


def test_shortlists_have_all_of_it_too(long_tail):
    texts, tags, new, new_tags = long_tail
    tagger = Tagger(random_state=0).fit(texts, tags)
    first, second = next(row for row in tagger.predict_tags(new) if len(row) > 1)[:2]
    for promise in (None, Promise(precision=0.8)):
        tagger.set_params(rules=Rules([[first, second]]), promise=promise)
        predicted = tagger.predict_tags(new)
        assert not any({first, second} <= set(row) for row in predicted)
    hits = sum(len(set(row) & set(true)) for row, true in zip(predicted, new_tags, strict=True))
    assert hits >= 0.8 * sum(map(len, predicted)) > 0
    assert set(tagger.explain(new[:3])["label"]) == set().union(*predicted[:3])
