import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from tverskyml import BinaryRelevanceClassifier, Tagger, TverskyClassifier
from tverskyml._util.errors import UserError
from tverskyml.datasets import read_dataset, read_like

NAMES = ["big", "red", "wet", "winter"]


def rows(n, seed):
    """Each label follows a column of another kind."""
    rng = np.random.default_rng(seed)
    filler, is_wet = ["the", "a", "day", "was", "so", "long", "here", "quite"], rng.random(n) < 0.5
    frame = pd.DataFrame(
        {
            "size": rng.choice([1.0, 2.0, 8.0, 9.0], n),
            "colour": rng.choice(["red", "green", "blue"], n),
            "note": [" ".join([*rng.choice(filler, 3), "rain" if w else "sun"]) for w in is_wet],
            "day": pd.to_datetime([f"{2000 + i % 20}-{rng.choice([1, 7])}-15" for i in range(n)]),
        }
    )
    labels = [frame["size"] > 5, frame["colour"] == "red", is_wet, frame["day"].dt.month == 1]
    return frame, pd.DataFrame(dict(zip(NAMES, labels, strict=True))).astype(int)


def as_lists(Y):
    return [[name for name in NAMES if row[name]] for _, row in Y.iterrows()]


def quick(**options):
    return Tagger(BinaryRelevanceClassifier(), **options)


@pytest.fixture(scope="module")
def fitted():
    X, Y = rows(200, 0)
    return Tagger(random_state=0).fit(X, as_lists(Y))


def test_every_kind_of_column_is_learnt(fitted):
    X, Y = rows(60, 1)
    assert list(fitted.kinds_.values()) == ["number", "category", "text", "date"]
    assert (fitted.predict(X) == Y).mean().min() > 0.9
    assert fitted.predict_tags(X) == as_lists(pd.DataFrame(fitted.predict(X), columns=NAMES))
    assert fitted.score(X, Y[NAMES[::-1]]) == fitted.score(X, as_lists(Y)) > 0.9


def test_a_rows_answer_depends_on_neither_its_batch_nor_the_order_of_columns(fitted):
    X, _ = rows(20, 2)
    shuffled = X[X.columns[::-1]].assign(extra="x").iloc[[7]]
    assert fitted.predict_proba(shuffled)[0] == pytest.approx(fitted.predict_proba(X)[7])


def test_the_users_frame_is_left_as_it_was():
    X, Y = rows(30, 0)
    X["kept"] = pd.Series([True, False] * 15, dtype=object)
    before = X.copy()
    quick().fit(X, Y).predict(X)
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize("dtype", ["Int64", "Float32", object])
def test_numbers_with_gaps_are_numbers_in_any_type(dtype):
    X, Y = rows(30, 0)
    X.loc[3, "size"] = np.nan
    typed = X.assign(size=X["size"].astype("Int64").astype(dtype))
    assert_array_equal(quick().fit(typed, Y).predict_proba(X), quick().fit(X, Y).predict_proba(X))


def test_placeholders_count_as_gaps():
    X, tags = pd.DataFrame({"age": [31, "unknown", 45, -999] * 5}), ["a", "b"] * 10
    gaps = pd.DataFrame({"age": [31, np.nan, 45, np.nan] * 5})
    tagger = Tagger(BinaryRelevanceClassifier(), missing=["unknown", -999]).fit(X, tags)
    expected = Tagger(BinaryRelevanceClassifier()).fit(gaps, tags).predict_proba(gaps)
    assert_array_equal(tagger.predict_proba(X), expected)


def test_the_loss_changes_without_a_refit(fitted):
    X, _ = rows(20, 3)
    tagger = pickle.loads(pickle.dumps(fitted))
    assert (tagger.set_params(max_labels=1).predict(X).sum(axis=1) <= 1).all()
    assert_array_equal(tagger.set_params(max_labels=None).predict(X), fitted.predict(X))
    assert tagger.set_params(gamma=0).predict(X).sum() > fitted.predict(X).sum()


def test_every_form_of_labels_gives_one_model():
    X, Y = rows(40, 0)
    lists = as_lists(Y)
    strings = pd.Series([";".join(tags) or None for tags in lists])
    forms = [
        Y.to_numpy(),
        pd.Series(Y.to_numpy().tolist()),
        Y == 1,
        lists,
        pd.Series(lists),
        strings,
    ]
    expected = quick().fit(X, Y).predict_proba(X)
    for y in [*forms, list(map(set, lists)), list(map(str, lists)), strings.to_frame()]:
        assert_array_equal(quick().fit(X, y).predict_proba(X), expected)


def test_a_frame_and_its_file_give_one_model(tmp_path):
    X, Y = rows(40, 0)
    X.join(Y).to_csv(path := tmp_path / "d.csv", index=False)
    train = read_dataset(path, NAMES)
    from_file, expected = quick().fit(train), quick().fit(X, Y).predict_proba(X)
    assert_array_equal(from_file.predict_proba(X), expected)
    assert_array_equal(from_file.predict_proba(read_like(path, train, labelled=False)), expected)


def test_a_list_of_texts_and_a_foreign_classifier():
    X, Y = rows(60, 0)
    tagger = Tagger(LogisticRegression(C=100), random_state=0)
    tagger.fit(list(X["note"]), [[3, 7] if wet else [5] for wet in Y["wet"]])
    assert tagger.predict_tags(["so long a rain", "the sun was here"]) == [[3, 7], [5]]


def test_weights_and_unknown_labels_reach_the_classifier():
    X, Y = rows(30, 0)
    X, Y, weights = X[["size"]], Y.mask(np.eye(30, 4, dtype=bool)), np.arange(30.0)
    direct = TverskyClassifier(random_state=0).fit(X, Y, sample_weight=weights)
    tagger = Tagger(random_state=0).fit(X, Y, sample_weight=weights)
    assert_array_equal(tagger.predict_proba(X), direct.predict_proba(X))


def test_scikit_learn_can_clone_and_cross_validate_it():
    X, Y = rows(60, 0)
    assert clone(Tagger(text=["note"])).text == ["note"]
    by_hand = quick().fit(X[30:], Y[30:]).score(X[:30], Y[:30])
    assert cross_val_score(quick(), X, Y, cv=2)[0] == by_hand


def test_mistakes_are_explained(fitted):
    X, Y = rows(20, 0)
    for call, message in [
        (lambda: fitted.predict(X.drop(columns="note")), "no column 'note'"),
        (lambda: fitted.predict(X.assign(size="big")), "column 'size'.*'big'"),
        (lambda: quick().fit(X, Y[:5]), "20 rows but y has 5"),
        (lambda: quick().fit(X), "needs the labels"),
        (lambda: quick().fit(X, Y * 2), "0/1"),
        (lambda: quick(text="nope").fit(X, Y), "no column 'nope'"),
        (lambda: quick(gamma=2).fit(X, Y), "has no gamma"),
    ]:
        with pytest.raises(UserError, match=message):
            call()
