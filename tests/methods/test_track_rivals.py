"""The baseline, the kernel model and the rankers."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from tverskyml.methods.rivals import kernel
from tverskyml.methods.rivals.average import AverageThreshold
from tverskyml.methods.rivals.constant import BestConstant
from tverskyml.methods.rivals.kernel import KernelThreshold
from tverskyml.methods.rivals.linear import DecodedLogistic, LogisticThreshold
from tverskyml.methods.rivals.rankers import LinearSvmThreshold, NapkinXC, Omikuji, Ranker
from tverskyml.metrics import tversky_loss

WEIGHTS = st.sampled_from([0.2, 0.5, 1, 10])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), WEIGHTS, WEIGHTS)
def test_the_constant_is_the_best_of_all_sets(seed, gamma, delta):
    rng, loss = np.random.default_rng(seed), {"gamma": gamma, "delta": delta}
    X, Y = np.zeros((15, 1)), rng.random((15, 4)) < rng.random(4)
    least = min(tversky_loss(Y, np.tile(h, (15, 1)), **loss) for h in product((0, 1), repeat=4))
    predicted = BestConstant(**loss).fit(X, Y).predict(X)
    assert tversky_loss(Y, predicted, **loss) == pytest.approx(least)


class Given(Ranker):
    """Its scores are its features."""

    _THRESHOLDS, _MIN_LABELS = np.linspace(0.1, 0.9, 9), np.arange(7)

    def _train(self, X, Y, weights, seed):
        return lambda X: X


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), WEIGHTS, WEIGHTS)
def test_the_rule_is_the_best_threshold_and_least_count(seed, gamma, delta):
    rng, loss = np.random.default_rng(seed), {"gamma": gamma, "delta": delta}
    X = rng.random((20, 5)) ** 2
    Y, place = rng.random(X.shape) < X, (-X).argsort().argsort()
    rules = product(Given._THRESHOLDS, Given._MIN_LABELS)
    least = min(tversky_loss(Y, (X > cut) | (place < k), **loss) for cut, k in rules)
    assert tversky_loss(Y, Given(**loss).fit(X, Y).predict(X), **loss) == pytest.approx(least)


def test_the_kernel_model_and_its_held_out_scores_are_scikit_learns(learnable, monkeypatch):
    X, Y = learnable[0][:50], learnable[1][:50] > 0
    model = kernel.RbfRidge(X, Y, 0)
    scaled, prior = model.scale(X), Y.mean(axis=0)

    def reference(train, test):
        ridge = KernelRidge(model.penalty, kernel="rbf", gamma=model.sharpness)
        return (prior + ridge.fit(scaled[train], Y[train] - prior).predict(scaled[test])).clip(0, 1)

    rows = np.arange(50)
    assert_allclose(model.probabilities(X), reference(rows, rows), atol=1e-3)
    left_out = np.vstack([reference(rows != row, [row]) for row in rows[:10]])
    assert_allclose(model.held_out[:10], left_out, atol=1e-3)

    monkeypatch.setattr(kernel, "_MOST_ROWS", 30)
    model, (kept, others) = (
        kernel.RbfRidge(X, Y, 0),
        np.split(np.random.RandomState(0).permutation(50), [30]),
    )
    assert_allclose(model.held_out[others], reference(kept, others), atol=1e-3)


def test_the_average_is_that_of_its_members(learnable):
    X, Y = learnable[0][:80], learnable[1][:80]
    model = AverageThreshold(random_state=0).fit(X, Y)
    trees = model._members[0]._forest
    assert type(trees).__name__ == "ExtraTreesRegressor"
    others = (kind(random_state=0).fit(X, Y) for kind in (KernelThreshold, LogisticThreshold))
    expected = (trees.predict(X) + sum(each.predict_proba(X) for each in others)) / 3
    assert_allclose(model.predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize(("share_empty", "least"), [(0, 1), (0.7, 0)])
def test_decoding_keeps_a_label_only_where_held_out_rows_favour_it(share_empty, least):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    Y = np.eye(6, dtype=int)[rng.integers(6, size=300)] * (rng.random((300, 1)) >= share_empty)
    predicted = DecodedLogistic(random_state=0).fit(X, Y).predict(X)
    assert_array_equal(predicted.any(axis=1), least)


@pytest.fixture(scope="module")
def terms():
    """Each of four labels has a word of its own, and a fifth label never occurs."""
    rng = np.random.default_rng(0)
    Y = np.c_[rng.random((200, 4)) < 0.4, np.zeros(200, bool)]
    return sparse.csr_matrix(np.c_[3 * Y, rng.poisson(0.3, (200, 10))].astype(float)), Y


def test_the_linear_svm_is_scikit_learns(terms, monkeypatch):
    monkeypatch.setattr(LinearSvmThreshold, "_SEARCH", ([{"C": 1e-6}, {"C": 1}],))
    X, Y = normalize(terms[0]), terms[1]
    model = LinearSvmThreshold(random_state=0).fit(X, Y)
    assert model.best_params_["C"] == 1
    margins = np.column_stack([LinearSVC().fit(X, y).decision_function(X) for y in Y.T[:4]])
    assert_allclose(model.predict_proba(X).toarray(), np.c_[expit(2 * margins), Y[:, 4]], atol=0.02)


@pytest.mark.parametrize("rival", [Omikuji, NapkinXC])
def test_label_trees_learn_plain_words(rival, terms):
    pytest.importorskip(rival.__name__.lower(), reason="the extra `peers` is missing")
    X, Y = terms
    assert (rival(random_state=0).fit(X[:150], Y[:150]).predict(X[150:]) != Y[150:]).mean() < 0.05


@pytest.mark.parametrize("weigh", [normalize, lambda counts: counts * 3], ids=["weights", "counts"])
def test_a_number_beside_the_terms_does_not_drown_them(weigh):
    rng = np.random.default_rng(0)
    Y = rng.random((200, 3)) < 0.4
    terms = weigh(np.c_[Y, rng.random((200, 20)) < 0.1])
    X = sparse.csr_array(np.c_[terms, rng.integers(5000, size=200)])
    model = LinearSvmThreshold(random_state=0).fit(X[:150], Y[:150])
    assert tversky_loss(Y[150:], model.predict(X[150:]), gamma=1, delta=1) < 0.05


def test_the_svm_learns_from_numbers_alone():
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = LinearSvmThreshold(random_state=0).fit(X[:150], X[:150] > 0)
    assert tversky_loss(X[150:] > 0, model.predict(X[150:]), gamma=1, delta=1) < 0.1
