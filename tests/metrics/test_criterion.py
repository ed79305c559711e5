"""Every built-in criterion against scikit-learn, and the rule for each 0/0."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from tverskyml import metrics
from tverskyml._util.errors import UserError
from tverskyml.metrics import Criterion
from tverskyml.metrics.criterion import BUILT_IN, PAPER_CRITERIA, as_criteria, evaluate
from tverskyml.metrics.loss import TverskyLoss

AVERAGES = {"ex": "samples", "ma": "macro", "mi": "micro"}
JACCARD = TverskyLoss(1, 1)


def fold(seed):
    """No row or label is all true or all false, so no rule for 0/0 comes into play."""
    rng = np.random.default_rng(seed)
    truth, labels = (rng.random((2, 12, 5)) < 0.4).astype(int)
    for matrix in (truth, labels):
        matrix[np.arange(12), np.arange(12) % 5] = 1
        matrix[np.arange(12), (np.arange(12) + 1) % 5] = 0
    return truth, labels, rng.normal(size=truth.shape) + truth


def values(truth, labels, scores):
    outputs = {"labels": np.array(labels), "scores": np.array(scores)}
    outputs["probabilities"] = expit(outputs["scores"])
    return {
        name: evaluate(criterion, np.array(truth), outputs[criterion.needs], JACCARD)
        for name, criterion in BUILT_IN.items()
        # These need the training labels, or a method's estimate, and have tests of their own.
        if not name.startswith(("psp", "estimate"))
    }


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_every_built_in_criterion_matches_scikit_learn(seed):
    truth, labels, scores = fold(seed)
    expected = {
        "hamming": sk.hamming_loss(truth, labels),
        "zero_one": sk.zero_one_loss(truth, labels),
        "ma_auc": sk.roc_auc_score(truth, scores, average="macro"),
        "mi_auc": sk.roc_auc_score(truth, scores, average="micro"),
        "average_precision": sk.label_ranking_average_precision_score(truth, scores),
        "one_error": 1 - sk.precision_score(truth, np.eye(5)[scores.argmax(1)], average="samples"),
        "coverage": sk.coverage_error(truth, scores),
        "rank_loss": sk.label_ranking_loss(truth, scores),
    }
    cells, chances = truth.ravel(), expit(scores).ravel()
    true, predicted = calibration_curve(cells, chances, n_bins=10)
    sizes = np.histogram(chances, np.linspace(0, 1, 11))[0]
    expected["ece"] = np.average(abs(true - predicted), weights=sizes[sizes > 0])
    expected["brier"] = sk.brier_score_loss(cells, chances)
    expected["log_loss"] = sk.log_loss(cells, chances)
    for k in (1, 3, 5):
        best = np.argsort(np.argsort(-scores)) < k
        expected[f"ndcg_at_{k}"] = sk.ndcg_score(truth, scores, k=k)
        expected[f"precision_at_{k}"] = sk.precision_score(truth, best, average="samples")
        expected[f"recall_at_{k}"] = sk.recall_score(truth, best, average="samples")
    for prefix, average in AVERAGES.items():
        for name in ("f1", "jaccard", "precision", "recall"):
            score = getattr(sk, f"{name}_score")(truth, labels, average=average)
            expected[f"{prefix}_{name}"] = score
            expected |= {f"ma_{name}_all_labels": score} if prefix == "ma" else {}
        for loss, name in {"fdr": "precision", "fnr": "recall", "tversky": "jaccard"}.items():
            expected[f"{prefix}_{loss}"] = 1 - expected[f"{prefix}_{name}"]
    assert values(truth, labels, scores) == pytest.approx(expected)


def test_each_built_in_criterion_prefers_the_truth_in_its_stated_direction():
    truth, labels, scores = fold(0)
    perfect, flawed = values(truth, truth, 60 * truth - 30), values(truth, labels, scores)
    for name in perfect.keys() - {"precision_at_5", "recall_at_5"}:  # there are only five labels
        assert perfect[name] != flawed[name]
        assert (perfect[name] > flawed[name]) == BUILT_IN[name].greater_is_better


def test_ties_in_scores_match_scikit_learn_or_share_the_row():
    truth, labels, scores = fold(1)
    scores = scores.round()
    found = values(truth, labels, scores)
    assert found["ma_auc"] == pytest.approx(sk.roc_auc_score(truth, scores))
    assert found["coverage"] == pytest.approx(sk.coverage_error(truth, scores))
    precision = sk.label_ranking_average_precision_score(truth, scores)
    assert found["average_precision"] == pytest.approx(precision)
    assert values([[1, 0, 0]], [[0, 0, 0]], [[2, 2, 1]])["one_error"] == 0.5


def test_the_rules_for_zero_over_zero():
    empty = values([[0, 0]], [[0, 0]], [[0.2, 0.1]])
    assert [empty[f"ex_{name}"] for name in ("f1", "jaccard", "precision", "recall")] == [1] * 4
    ranked = ["ma_auc", "mi_auc", "average_precision", "one_error", "coverage", "rank_loss"]
    assert [empty[name] for name in ranked] == [0.5, 0.5, 1, 1, 0, 0]
    assert values([[1, 0]], [[0, 0]], [[1, 0]])["ex_precision"] == 0
    assert values([[0, 0]], [[1, 0]], [[1, 0]])["ex_recall"] == 0
    assert values([[1, 0], [0, 0]], [[0, 0]] * 2, [[2, 1], [1, 2]])["ma_auc"] == 1


def test_our_macro_scores_leave_out_absent_labels_and_the_papers_count_them():
    found = values([[1, 0, 0, 0], [0, 0, 0, 0]], [[0, 1, 0, 0]] * 2, np.zeros((2, 4)))
    assert [found[f"ma_{name}"] for name in ("f1", "jaccard", "precision", "recall")] == [0] * 4
    assert found["ma_f1_all_labels"] == 1 - found["ma_tversky"] == 0.5


@pytest.mark.parametrize("name", ["brier", "log_loss"])
def test_the_zeros_of_sparse_probabilities_count(name):
    truth, labels, scores = fold(5)
    chances, theirs = (
        expit(scores) * labels,
        {"brier": sk.brier_score_loss, "log_loss": sk.log_loss},
    )
    found = BUILT_IN[name].function(sparse.csr_array(truth), sparse.csr_array(chances))
    assert found == pytest.approx(theirs[name](truth.ravel(), chances.ravel()))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_whole_weight_counts_as_that_many_copies_of_the_row(form):
    truth, labels, scores = fold(2)
    weights = np.arange(12) % 4
    copies = np.repeat(np.arange(12), weights)
    found = metrics.criteria(form(truth), form(labels), gamma=2, delta=1, sample_weight=weights)
    assert found == pytest.approx(metrics.criteria(truth[copies], labels[copies], gamma=2, delta=1))
    assert metrics.rank_loss(form(truth), scores, sample_weight=weights) == pytest.approx(
        sk.label_ranking_loss(truth, scores, sample_weight=weights)
    )


@pytest.mark.parametrize("weights", [[1], [-1, 1], [0, 0], [np.nan, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(UserError, match="sample_weight must"):
        metrics.tversky_loss(np.eye(2), np.eye(2), gamma=1, delta=1, sample_weight=weights)


@pytest.mark.parametrize(
    "form", [np.array, np.ndarray.tolist, sparse.csr_array, lambda y: pd.DataFrame(y, dtype="Int8")]
)
def test_unknown_cells_are_left_out(form):
    truth, labels, scores = fold(3)
    # A row and a label of which nothing is known change no criterion.
    padded = np.pad(truth.astype(float), 1, constant_values=np.nan)
    outputs = {"labels": np.pad(labels, 1, constant_values=1), "scores": np.pad(scores, 1)}
    outputs["probabilities"] = np.pad(expit(scores), 1, constant_values=(0, 0.5))
    for name, expected in values(truth, labels, scores).items():
        criterion = BUILT_IN[name]
        scenario = {"gamma": 1, "delta": 1} if name in PAPER_CRITERIA else {}
        found = criterion.function(form(padded), outputs[criterion.needs], **scenario)
        assert found == pytest.approx(expected), name


def test_scattered_unknown_cells_match_scikit_learn_on_the_known_ones():
    truth, labels, _ = fold(4)
    known = np.random.default_rng(0).random(truth.shape) < 0.7
    found = metrics.criteria(np.where(known, truth, np.nan), labels, gamma=1, delta=1)
    assert found["hamming"] == pytest.approx(sk.hamming_loss(truth[known], labels[known]))
    assert 1 - found["mi_tversky"] == pytest.approx(sk.jaccard_score(truth[known], labels[known]))


def test_the_table_by_label_matches_scikit_learn():
    truth, labels, _ = fold(5)
    table = metrics.by_label(truth, labels, gamma=0.5, delta=0.5, names=list("abcde"))
    precision, recall, f1, support = sk.precision_recall_fscore_support(truth, labels)
    np.testing.assert_allclose(table, np.transpose([support, precision, recall, 1 - f1]))
    assert "".join(table.index) == "abcde"


def test_a_function_gets_the_scenario_if_it_asks_and_cannot_spoil_the_arrays():
    def cost(truth, labels, gamma, delta):
        difference = labels - truth
        truth[:] = 0
        return gamma * (difference > 0).sum() + delta * (difference < 0).sum()

    truth, labels = np.uint8([[1, 1, 0]]), np.uint8([[0, 0, 1]])
    assert evaluate(Criterion("cost", cost), truth, labels, TverskyLoss(10, 1)) == 12
    assert truth.sum() == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Criterion("a b", len), "letters, digits and underscores"),
        (lambda: Criterion("a", 3), "function must be"),
        (lambda: Criterion("a", len, needs="proba"), "needs must be"),
        (lambda: as_criteria(["ma_f"]), "Did you mean 'ma_f1'"),
        (lambda: as_criteria([len]), "pass Criterion"),
        (lambda: as_criteria([Criterion("hamming", len)]), "two different criteria"),
        (lambda: evaluate(Criterion("a", lambda y, h: y), *fold(0)[:2], JACCARD), "one number"),
        (lambda: evaluate(Criterion("a", lambda y, h: np.nan), *fold(0)[:2], JACCARD), "nan"),
        (lambda: evaluate(Criterion("a", lambda y: 0), *fold(0)[:2], JACCARD), "'a' raised Type"),
    ],
)
def test_a_bad_criterion_is_named(make, message):
    with pytest.raises(UserError, match=message):
        make()
