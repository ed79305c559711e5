import itertools

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from tverskyml import TverskyClassifier
from tverskyml.decoding import decode_exact
from tverskyml.loss import TverskyLoss


def dependent_labels(n_rows):
    """X, Y and the true posterior over the 8 label sets; each label depends on the one before."""
    rng = np.random.default_rng(0)
    X, sets = rng.normal(size=(n_rows, 3)), np.array(list(itertools.product([0, 1], repeat=3)))
    logits = 1.5 * X[:, None, :] + 3 * np.c_[np.full(8, 0.5), sets[:, :2]] - 1.5
    posterior = (1 / (1 + np.exp(np.where(sets, -logits, logits)))).prod(axis=2)
    return X, sets[[rng.choice(8, p=p) for p in posterior]], sets, posterior


def test_it_comes_near_the_bayes_risk_and_knows_its_own():
    X, Y, sets, posterior = dependent_labels(1600)
    model = TverskyClassifier(random_state=0).fit(X[:800], Y[:800])
    assert np.abs(model.predict_proba(X[800:]) - posterior[800:] @ sets).mean() < 0.05
    for gamma, delta in [(1, 1), (10, 1), (0.2, 0.5)]:
        tp = sets @ sets.T
        risks = posterior[800:] @ TverskyLoss(gamma, delta)(
            tp, sets.sum(1) - tp, sets.sum(1)[:, None] - tp
        )
        decision = model.set_params(gamma=gamma, delta=delta).decide(X[800:])
        true_risk = risks[np.arange(800), decision.labels @ [4, 2, 1]]
        assert true_risk.mean() < risks.min(axis=1).mean() + 0.015
        assert decision.risk.mean() == pytest.approx(true_risk.mean(), abs=0.03)
        assert (decision.risk == decision.lower_bound).all()


def test_without_signal_it_falls_back_on_the_prior():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(500, 20)), rng.random((300, 3)) < 0.15
    assert TverskyClassifier(random_state=0).fit(X[:300], Y).predict(X[300:]).mean() < 0.02


def test_missingness_can_carry_the_signal():
    Y = np.random.default_rng(0).random((100, 2)) < 0.5
    X = np.where(Y, np.nan, 1.0)
    assert (TverskyClassifier(random_state=0).fit(X, Y).predict(X) == Y).all()


def test_results_depend_on_the_seed_and_not_on_threads(learnable):
    X, Y = learnable
    one, two, other = (
        TverskyClassifier(random_state=seed, n_jobs=n_jobs)
        .fit(X, Y)
        .decide(np.tile(X, (3, 1)))
        .risk
        for seed, n_jobs in [(0, 1), (0, 2), (1, 1)]
    )
    assert (one == two).all()
    assert (one != other).any()


def test_a_neighbour_model_is_decoded_exactly(learnable):
    X, Y = learnable
    neighbours = NearestNeighbors(n_neighbors=9).fit(X).kneighbors_graph(X)
    model = TverskyClassifier(KNeighborsClassifier(9), gamma=3).fit(X, Y)
    assert model.decide(X).risk == pytest.approx(decode_exact(Y, neighbours, gamma=3, delta=1).risk)


def test_a_forests_leaves_give_the_forests_own_marginals(learnable):
    X, Y = learnable
    forest = ExtraTreesClassifier(10, min_samples_leaf=5, random_state=0)
    ours = TverskyClassifier(forest).fit(X, Y).predict_proba(X + 0.1)
    np.testing.assert_allclose(ours, np.array(forest.fit(X, Y).predict_proba(X + 0.1))[:, :, 1].T)
