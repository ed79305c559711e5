"""Each decoder against a search of all 2^L predictions."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tverskyml.decoding import decode_exact, decode_independent, decode_linear

SEEDS = st.integers(0, 10**6)
SCENARIOS = st.one_of(
    st.sampled_from([(1, 1), (10, 10), (10, 1), (1, 10), (1000, 1000)]),
    st.sampled_from([(0.5, 0.5), (0.2, 0.8), (0.1, 0.2), (0.02, 0.6)]),
    st.sampled_from([(1, 0), (0, 1), (3, 0), (0, 3), (0.3, 0), (0, 0.3)]),
)


def all_sets(n_labels):
    return np.array(list(itertools.product([0, 1], repeat=n_labels)))


def losses(predictions, truths, gamma, delta):
    """predictions × truths, from the definition."""
    tp = predictions @ truths.T
    fp, fn = predictions.sum(1)[:, None] - tp, truths.sum(1) - tp
    errors = gamma * fp + delta * fn
    with np.errstate(invalid="ignore"):
        return np.where(tp + errors > 0, errors / (tp + errors), fp + fn > 0)


def random_posterior(seed, most_labels):
    """Label sets with repeats and empty sets, and three rows of weights with ties and zeros."""
    rng = np.random.default_rng(seed)
    n_labels, n_sets = rng.integers(1, most_labels + 1), rng.integers(1, 40)
    sets = (rng.random((n_sets, n_labels)) < rng.uniform(0, 0.9, n_labels)).astype(int)
    sets[rng.random(n_sets) < 0.1] = 0
    weights = np.stack([rng.random(n_sets), np.ones(n_sets), rng.integers(0, 3, n_sets)])
    weights[:, 0] += weights.sum(1) == 0
    return sets, weights / weights.sum(1, keepdims=True)


def joint_and_cardinality(sets, weights):
    has_size = np.eye(sets.shape[1] + 1)[sets.sum(1)]
    return np.einsum("rm,ml,ms->rls", weights, sets, has_size), weights @ has_size


def risk(predictions, sets, weights, gamma, delta):
    return (losses(predictions, sets, gamma, delta) * weights).sum(1)


def least_risk(sets, weights, gamma, delta):
    return (losses(all_sets(sets.shape[1]), sets, gamma, delta) @ weights.T).min(0)


def chord_loss(prediction, truth, gamma, delta):
    """The line through the loss at the least and the greatest possible TP."""
    k, s, tp = prediction.sum(), truth.sum(), prediction @ truth
    if k == 0 or s == 0:
        return float(k + s > 0)
    low, high = max(0, k + s - len(truth)), min(k, s)
    at_low, at_high = (1 - t / (t + gamma * (k - t) + delta * (s - t)) for t in (low, high))
    return at_low if low == high else at_low + (at_high - at_low) * (tp - low) / (high - low)


@given(SEEDS, SCENARIOS)
def test_linear_decoder_minimises_its_chord_objective(seed, scenario):
    sets, weights = random_posterior(seed, 5)
    gamma, delta = scenario

    def objective(predictions):
        return np.array([[chord_loss(h, y, gamma, delta) for y in sets] for h in predictions])

    found = decode_linear(*joint_and_cardinality(sets, weights), gamma=gamma, delta=delta)
    least = (objective(all_sets(sets.shape[1])) @ weights.T).min(0)
    assert (objective(found) * weights).sum(1) == pytest.approx(least, abs=1e-10)


@given(SEEDS, st.sampled_from([0, 0.1, 0.5, 0.9, 1]))
def test_linear_decoder_is_exact_for_f_measures(seed, gamma):
    sets, weights = random_posterior(seed, 8)
    found = decode_linear(*joint_and_cardinality(sets, weights), gamma=gamma, delta=1 - gamma)
    assert risk(found, sets, weights, gamma, 1 - gamma) == pytest.approx(
        least_risk(sets, weights, gamma, 1 - gamma), abs=1e-10
    )


def test_ties_go_to_fewer_labels_and_lower_indices():
    joint, cardinality = joint_and_cardinality(np.eye(3, dtype=int), np.full((1, 3), 1 / 3))
    assert decode_linear(joint, cardinality, gamma=1, delta=1).tolist() == [[1, 0, 0]]
    assert decode_independent([[0.9, 0.9]], gamma=1, delta=0).tolist() == [[1, 0]]


@given(SEEDS, SCENARIOS)
def test_independent_decoder_matches_exhaustive_search(seed, scenario):
    rng = np.random.default_rng(seed)
    p = rng.random((4, rng.integers(1, 8))) ** rng.integers(1, 5)
    p[0] = rng.choice([0, 1e-30, 0.5, 1], p.shape[1])
    sets = all_sets(p.shape[1])
    weights = np.where(sets, p[:, None], 1 - p[:, None]).prod(2)
    found = decode_independent(p, gamma=scenario[0], delta=scenario[1])
    assert risk(found, sets, weights, *scenario) == pytest.approx(
        least_risk(sets, weights, *scenario), abs=1e-10
    )


def test_independent_decoder_loses_nothing_by_cutting_tails():
    p = np.sort(np.random.default_rng(0).random(90) ** 2)[::-1]

    def counts(part):
        return np.polynomial.polynomial.polyfromroots(1 - 1 / part) * np.prod(part)

    def utility(k):
        a, b = np.arange(k + 1)[:, None], np.arange(len(p) - k + 1)
        return counts(p[:k]) @ (a / (a + 2 * (k - a) + 3 * b)) @ counts(p[k:])

    best = max(range(1, len(p)), key=utility)
    assert decode_independent([p], gamma=2, delta=3).sum() == best


@settings(max_examples=400)
@given(SEEDS, SCENARIOS)
def test_exact_decoder_matches_exhaustive_search(seed, scenario):
    sets, weights = random_posterior(seed, 12)
    decision = decode_exact(sets, weights, gamma=scenario[0], delta=scenario[1], max_nodes=10**5)
    least = least_risk(sets, weights, *scenario)
    assert risk(decision.labels, sets, weights, *scenario) == pytest.approx(least, abs=1e-10)
    assert decision.risk == pytest.approx(least, abs=1e-10)
    assert (decision.risk == decision.lower_bound).all()


@settings(max_examples=300)
@given(SEEDS, SCENARIOS, st.sampled_from([1, 2, 5, 20]))
def test_a_small_budget_keeps_every_promise(seed, scenario, max_nodes):
    sets, weights = random_posterior(seed, 12)
    loss = {"gamma": scenario[0], "delta": scenario[1]}
    decision = decode_exact(sets, weights, max_nodes=max_nodes, **loss)
    assert decision.risk == pytest.approx(
        risk(decision.labels, sets, weights, *scenario), abs=1e-10
    )
    assert (decision.lower_bound <= least_risk(sets, weights, *scenario) + 1e-10).all()
    assert (decision.lower_bound <= decision.risk).all()

    paper = decode_linear(*joint_and_cardinality(sets, weights), **loss)
    assert (decision.risk <= risk(paper, sets, weights, *scenario) + 1e-10).all()
    merged = weights @ (sets[:, None] == sets).all(2)
    for row, mass in enumerate(merged):
        modes = sets[mass > mass.max() - 1e-12]
        assert decision.risk[row] <= risk(modes, sets, weights[row], *scenario).max() + 1e-10


def random_limits(seed, n_labels):
    """The limits as arguments, and every prediction that keeps within them."""
    least, most = np.sort(np.random.default_rng([seed, 1]).integers(0, n_labels + 1, 2))
    sizes = all_sets(n_labels).sum(1)
    allowed = all_sets(n_labels)[(least <= sizes) & (sizes <= most)]
    return {"min_labels": least, "max_labels": most}, allowed


@settings(max_examples=300)
@given(SEEDS, SCENARIOS, st.sampled_from([1, 10**5]))
def test_exact_decoder_under_limits_matches_exhaustive_search(seed, scenario, max_nodes):
    sets, weights = random_posterior(seed, 10)
    limits, allowed = random_limits(seed, sets.shape[1])
    loss = {"gamma": scenario[0], "delta": scenario[1]}
    labels, found, bound = decode_exact(sets, weights, max_nodes=max_nodes, **limits, **loss)
    least = (losses(allowed, sets, *scenario) @ weights.T).min(0)
    assert np.isin(labels.sum(1), allowed.sum(1)).all()
    assert found == pytest.approx(risk(labels, sets, weights, *scenario), abs=1e-10)
    assert (bound <= least + 1e-10).all()
    if max_nodes > 1:
        assert found == pytest.approx(least, abs=1e-10)
        assert (found == bound).all()


@given(SEEDS, SCENARIOS)
def test_independent_decoder_under_limits_matches_exhaustive_search(seed, scenario):
    rng = np.random.default_rng(seed)
    p = rng.random((4, rng.integers(1, 8))) ** rng.integers(1, 5)
    p[0] = rng.choice([0, 0.5, 1], p.shape[1])
    sets, (limits, allowed) = all_sets(p.shape[1]), random_limits(seed, p.shape[1])
    weights = np.where(sets, p[:, None], 1 - p[:, None]).prod(2)
    found = decode_independent(p, gamma=scenario[0], delta=scenario[1], **limits)
    assert np.isin(found.sum(1), allowed.sum(1)).all()
    assert risk(found, sets, weights, *scenario) == pytest.approx(
        (losses(allowed, sets, *scenario) @ weights.T).min(0), abs=1e-10
    )


@pytest.mark.parametrize(
    ("least", "most", "message"),
    [(-1, None, "min_labels must"), (1.5, 2, "whole"), (2, 1, "max_labels must"), (3, 9, "only 2")],
)
def test_impossible_limits_are_refused(least, most, message):
    with pytest.raises(ValueError, match=message):
        decode_exact([[0, 1]], [[1]], gamma=1, delta=1, min_labels=least, max_labels=most)


def test_an_exhausted_budget_shows_as_a_gap():
    sets = np.random.default_rng(0).random((200, 40)) < 0.4
    decision = decode_exact(sets, np.ones((1, 200)), gamma=10, delta=10, max_nodes=1)
    assert decision.lower_bound[0] < decision.risk[0]


def test_weights_may_be_sparse_and_of_any_scale_and_are_left_alone():
    sets, weights = random_posterior(3, 8)
    scaled = sparse.csr_matrix(weights * 1e308)
    decision = decode_exact(sparse.coo_array(sets), scaled, gamma=1, delta=1)
    assert decision.risk == pytest.approx(least_risk(sets, weights, 1, 1))
    assert (scaled.toarray() == weights * 1e308).all()


def test_the_slides_worked_example_near_zero_one_loss():
    sets = [[0, 0, 0, 0], [0, 1, 1, 1], [1, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0]]
    weights = [[0.30, 0.17, 0.18, 0.17, 0.18]]
    assert decode_exact(sets, weights, gamma=1e6, delta=1e6).labels.tolist() == [[0, 0, 0, 0]]
    jaccard = decode_exact(sets, weights, gamma=1, delta=1)
    assert jaccard.labels.tolist() == [[1, 1, 1, 1]]
    assert jaccard.risk[0] == pytest.approx(0.3 + 0.7 / 4)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([[1, 1], [1, -1]], "row 1 holds -1"),
        ([[np.nan, 1]], "row 0 holds nan"),
        ([[np.inf, 1]], "finite"),
        ([[1, 1], [0, 0]], "row 1 of weights is all zero"),
        ([[1, 1, 1]], "a column for each row of label_sets"),
        ([1, 1], "rows × 2"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        decode_exact([[0, 1], [1, 1]], weights, gamma=1, delta=1)


def test_other_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="max_nodes"):
        decode_exact([[1]], [[1]], gamma=1, delta=1, max_nodes=0)
    with pytest.raises(ValueError, match="label_sets must hold only 0 and 1"):
        decode_exact([[2]], [[1]], gamma=1, delta=1)
    with pytest.raises(ValueError, match="probabilities from 0 to 1"):
        decode_independent([[0.5, 1.2]], gamma=1, delta=1)
    with pytest.raises(ValueError, match="shapes"):
        decode_linear(np.zeros((1, 3, 3)), np.zeros((1, 4)), gamma=1, delta=1)
