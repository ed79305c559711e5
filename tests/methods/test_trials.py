"""Rivals tune themselves on splits of the study's own kind, and say what loss they expect."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tverskyml.classifier.base_models.logistic import fit_weights
from tverskyml.methods.rivals.constant import BestConstant
from tverskyml.methods.rivals.linear import DecodedLogistic, LogisticThreshold
from tverskyml.methods.rivals.rankers import LinearSvmThreshold, Ranker
from tverskyml.methods.rivals.text import EncoderLogistic
from tverskyml.metrics import tversky_loss


def loss_of(model, X, Y):
    return tversky_loss(Y, model.predict(X), gamma=1, delta=1)


def test_groups_keep_an_estimate_honest():
    """A term gives each group away, and its labels are pure chance."""
    groups = np.arange(600) // 6
    X, Y = sparse.csr_array(np.eye(100)[groups]), np.random.default_rng(0).random((100, 4)) < 0.4
    Y, model = Y[groups], LinearSvmThreshold(random_state=0)
    assert model.fit(X[:300], Y[:300]).estimate() < 0.25
    model.fit(X[:300], Y[:300], groups=groups[:300])
    assert model.estimate() == pytest.approx(loss_of(model, X[300:], Y[300:]), abs=0.1)


@pytest.mark.parametrize("model", [BestConstant(), LinearSvmThreshold(random_state=0)], ids=repr)
def test_times_let_recent_rows_win(model):
    """The first label gives way to the second, in the same rows."""
    times = np.random.default_rng(0).permutation(1000)
    X, Y = sparse.csr_array(np.ones((1000, 1))), np.c_[times < 550, times >= 550]
    assert loss_of(model.fit(X, Y), X[times > 900], Y[times > 900]) >= 0.5
    assert loss_of(model.fit(X, Y, times=times), X[times > 900], Y[times > 900]) == 0


@pytest.mark.parametrize("kind", [BestConstant, LogisticThreshold, DecodedLogistic])
def test_an_estimate_is_near_the_loss_on_rows_that_are_alike(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    Y = X + rng.normal(size=X.shape) > 0
    model = kind().fit(X[:1000], Y[:1000]).set_params(gamma=3)
    suffered = tversky_loss(Y[1000:], model.predict(X[1000:]), gamma=3, delta=1)
    assert model.estimate() == pytest.approx(suffered, abs=0.03)


def test_weighted_logistic_regression_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(400, 3)).astype(np.float32), rng.exponential(size=400)
    y = X[:, 0] * np.sign(weights - 1) + rng.normal(size=400) > 0
    reference = LogisticRegression(C=0.1).fit(X, y, weights)
    assert_allclose(
        fit_weights(X, y[:, None], 0.1, row_weights=weights)[:-1].T, reference.coef_, atol=0.01
    )


def test_each_layer_of_the_encoder_gets_its_own_penalty():
    """The embedding alone is best, but not at the penalty that suits the middle layer."""

    class Known(Ranker):
        _SEARCH, _STOPS_WHEN_WORSE = EncoderLogistic._SEARCH, True

        def _train(self, X, Y, weights, seed, C, middle_layer):
            loss = abs(np.log(C / 64)) + 0.1 if middle_layer else abs(np.log(C / 4))
            return lambda X: np.full((len(X), 2), (1 + loss) / 10)

        def _trial_loss(self, scores, truth):
            return scores.mean()

    chosen = Known(random_state=0).fit(np.eye(10), np.eye(10, 2, dtype=int)).best_params_
    assert (chosen["C"], chosen["middle_layer"]) == (4, False)
