import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from tverskyml.loss import TverskyLoss
from tverskyml.metrics import criteria
from tverskyml.metrics.intervals import ratio_interval, with_intervals


@given(st.integers(1, 200), st.floats(0, 1))
def test_single_marks_get_clopper_and_pearsons_interval(n, share):
    errors = (np.arange(n) < share * n).astype(float)
    expected = binomtest(int(errors.sum()), n).proportion_ci()
    assert ratio_interval(errors, np.ones(n))[1:] == pytest.approx(expected, abs=1e-6)


def test_ten_labels_that_always_agree_count_as_one():
    errors = (np.arange(50) < 7).astype(float)
    one = ratio_interval(errors, np.ones(50))
    assert ratio_interval(10 * errors, np.full(50, 10.0)) == pytest.approx(one)


def draw(rng, n_rows):
    truth = rng.random((n_rows, 6)) < rng.beta(1, 2, (n_rows, 1))
    return truth, truth ^ (rng.random(truth.shape) < rng.beta(1, 4, (n_rows, 1)))


def estimated(truth, predicted, weight=None):
    weight = np.ones(len(truth)) if weight is None else weight
    return with_intervals(sparse.csr_array(truth * 1.0), predicted, weight, TverskyLoss(2, 1))


def test_the_values_are_the_studys_and_scikit_learns():
    rng = np.random.default_rng(0)
    (truth, predicted), weight = draw(rng, 200), rng.random(200)
    found = estimated(truth, predicted, weight)["value"]
    for prefix, average in {"ma": "macro", "mi": "micro"}.items():
        scores = precision_recall_fscore_support(
            truth, predicted, average=average, sample_weight=weight
        )
        names = [f"{prefix}_{name}" for name in ("precision", "recall", "f1")]
        assert found[names].tolist() == pytest.approx(scores[:3])
    partly = np.where((rng.random(truth.shape) < 0.3) & (np.arange(6) > 0), np.nan, truth)
    found = estimated(partly, predicted, weight)["value"]
    expected = criteria(partly, predicted, gamma=2, delta=1, sample_weight=weight)
    for name in ("ex_tversky", "ma_tversky", "mi_tversky", "hamming", "zero_one"):
        assert found[name] == pytest.approx(expected[name])


def test_the_intervals_cover_about_95_percent_of_the_time():
    rng = np.random.default_rng(0)
    true = estimated(*draw(rng, 100_000))["value"]
    tables = [estimated(*draw(rng, 200)) for _ in range(150)]
    covered = np.mean([(each["low"] <= true) & (true <= each["high"]) for each in tables], axis=0)
    assert covered.min() > 0.88
    assert 0.93 < covered.mean() < 0.975
