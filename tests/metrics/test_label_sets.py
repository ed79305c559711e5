import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk

from tverskyml import metrics

AVERAGES = {"ex": "samples", "ma": "macro", "mi": "micro"}


def random_pair(seed):
    rng = np.random.default_rng(seed)
    shape = (2, rng.integers(2, 12), rng.integers(2, 7))
    return (rng.random(shape) < rng.uniform(0.1, 0.7)).astype(int)


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([0.5, 1, 2]))
def test_criteria_match_scikit_learn(seed, beta):
    y, h = random_pair(seed)
    jaccard = metrics.criteria(y, h, gamma=1, delta=1)
    f_beta = metrics.criteria(y, h, gamma=1 / (1 + beta**2), delta=beta**2 / (1 + beta**2))
    assert len(jaccard) == 11
    assert jaccard["hamming"] == pytest.approx(sk.hamming_loss(y, h))
    assert jaccard["zero_one"] == pytest.approx(sk.zero_one_loss(y, h))
    for prefix, average in AVERAGES.items():
        both = {"average": average, "zero_division": 1}
        assert 1 - jaccard[f"{prefix}_tversky"] == pytest.approx(sk.jaccard_score(y, h, **both))
        assert 1 - f_beta[f"{prefix}_tversky"] == pytest.approx(
            sk.fbeta_score(y, h, beta=beta, **both)
        )
        # scikit-learn has one value for every 0/0; ours is 1 only where both sets are empty.
        both_empty = np.mean(~(y | h).any(axis={"ex": 1, "ma": 0, "mi": None}[prefix]))
        for name, score in (("fdr", sk.precision_score), ("fnr", sk.recall_score)):
            expected = score(y, h, average=average, zero_division=0) + both_empty
            assert 1 - jaccard[f"{prefix}_{name}"] == pytest.approx(expected)
        loss = metrics.tversky_loss(y, h, gamma=1, delta=1, average=average)
        assert loss == jaccard[f"{prefix}_tversky"]


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, pd.DataFrame, np.float32])
def test_every_container_gives_the_same_criteria(form):
    y, h = random_pair(1)
    expected = metrics.criteria(y, h, gamma=2, delta=1)
    assert metrics.criteria(form(y), form(h), gamma=2, delta=1) == expected
    assert metrics.criteria(form(y), h.tolist(), gamma=2, delta=1) == expected


def test_sparse_input_stays_sparse():
    y = sparse.eye(50_000, format="csr")
    tracemalloc.start()
    scores = metrics.criteria(y, y, gamma=1, delta=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores["ex_tversky"] == 0
    assert peak < 50e6  # dense, one matrix is 2.5e9 bytes


@given(st.integers(0, 999), st.booleans())
def test_rank_loss_matches_a_count_of_pairs(seed, normalize):
    y, _ = random_pair(seed)
    scores = np.random.default_rng(seed).integers(0, 4, y.shape)
    expected = []
    for truth, score in zip(y, scores, strict=True):
        pairs = list(itertools.product(score[truth == 1], score[truth == 0]))
        wrong = sum((true < false) + (true == false) / 2 for true, false in pairs)
        expected.append(wrong / len(pairs) if normalize and pairs else wrong)
    assert metrics.rank_loss(y, scores, normalize=normalize) == pytest.approx(np.mean(expected))
    assert metrics.rank_loss(
        sparse.csr_array(y), sparse.csr_array(scores), normalize=normalize
    ) == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(
    ("y_pred", "message"),
    [
        ([[0, 0.7]], "only 0 and 1, but it holds 0.7"),
        ([[0, 2]], "only 0 and 1"),
        ([[0, np.nan]], "only 0 and 1"),
        ([[0, 1, 1]], "shape"),
        ([0, 1], "a column per label"),
        ([["rock", "pop"]], "MultiLabelBinarizer"),
    ],
)
def test_bad_labels_are_refused(y_pred, message):
    with pytest.raises(ValueError, match=message):
        metrics.tversky_loss([[0, 1]], y_pred, gamma=1, delta=1)


def test_scorer_refuses_an_unknown_average_at_once():
    with pytest.raises(ValueError, match="'samples', 'macro' or 'micro'"):
        metrics.make_tversky_scorer(gamma=1, delta=1, average="weighted")
