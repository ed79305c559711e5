import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tverskyml.estimators import rivals
from tverskyml.estimators.logistic import TunedLogistic
from tverskyml.estimators.scaling import Scaler
from tverskyml.metrics import tversky_loss


def test_logistic_matches_scikit_learn(learnable):
    X, Y = learnable
    scaled, reference = Scaler(X)(X), LogisticRegression(C=4, tol=1e-8)
    for ours, y in zip(TunedLogistic(C=4).fit(X, Y).predict_proba(X), Y.T, strict=True):
        np.testing.assert_allclose(ours, reference.fit(scaled, y).predict_proba(scaled), atol=0.01)
    y = Y[:, 0] + Y[:, 1]
    expected = reference.fit(scaled, y).predict_proba(scaled)
    np.testing.assert_allclose(TunedLogistic(C=4).fit(X, y).predict_proba(X), expected, atol=0.01)


def test_logistic_penalises_noise_more_than_signal(learnable):
    X, Y = learnable
    noise, signal = (TunedLogistic(random_state=0).fit(X, labels).C_ for labels in (Y[::-1], X > 0))
    assert noise <= 1 < 64 <= signal


@pytest.mark.parametrize("rival", [rivals.ForestThreshold, rivals.LogisticThreshold])
def test_the_threshold_follows_the_loss(rival, learnable):
    X, Y = learnable
    model = rival(random_state=0).fit(X[:160], np.c_[Y[:160], np.zeros(160)])
    few, many = (
        model.set_params(gamma=g, delta=d).predict(X[160:]) for g, d in [(20, 0.1), (0.1, 20)]
    )
    assert (few <= many).all()
    assert few.sum() < many.sum()
    assert not many[:, -1].any()


def test_forest_powerset_is_as_good_as_a_forest_over_label_sets(learnable):
    X, Y = learnable
    sets, classes = np.unique(Y[:160], axis=0, return_inverse=True)
    plain = sets[RandomForestClassifier(random_state=0).fit(X[:160], classes).predict(X[160:])]
    ours = rivals.ForestPowerset(random_state=0).fit(X[:160], Y[:160]).predict(X[160:])
    ours, plain = (tversky_loss(Y[160:], h, gamma=1, delta=1) for h in (ours, plain))
    assert ours < plain + 0.03


def test_random_groups_cover_each_label_once():
    groups = rivals.RandomGroups(3, random_state=0).fit_predict(None, np.zeros((1, 7)))
    assert [len(group) for group in groups] == [3, 3, 1]
    assert sorted(np.concatenate(groups)) == list(range(7))
