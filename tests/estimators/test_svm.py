import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize

from tverskyml import StructuredSVMClassifier
from tverskyml.estimators.svm.violation import most_violating, workspace
from tverskyml.loss import TverskyLoss


def all_sets(n_labels):
    return np.array(list(itertools.product([0, 1], repeat=n_labels)))


def set_losses(predictions, y, scenario):
    tp = predictions @ y
    return TverskyLoss(*scenario)(tp, predictions.sum(-1) - tp, y.sum() - tp)


@settings(max_examples=300)
@given(
    st.integers(0, 10**6), st.sampled_from([(1, 1), (10, 1), (1, 10), (0.1, 0.2), (1, 0), (0, 1)])
)
def test_loss_augmented_inference_matches_exhaustive_search(seed, scenario):
    rng = np.random.default_rng(seed)
    n_labels = rng.integers(1, 9)
    y = rng.random(n_labels) < rng.choice([0, 0.3, 0.6, 1])
    scores = np.float32((rng.integers(-6, 4, n_labels) + 5 * y) * rng.choice([0.01, 0.05, 0.3]))
    found = np.empty(n_labels, bool)
    loss = most_violating(scores, y, *map(float, scenario), found, workspace(n_labels))
    sets = all_sets(n_labels)
    assert loss == pytest.approx(set_losses(found.astype(int), y, scenario))
    assert loss + found @ scores == pytest.approx(
        (set_losses(sets, y, scenario) + sets @ scores).max(), abs=1e-6
    )


def test_training_reaches_the_optimum_of_a_general_solver(learnable):
    X, Y = learnable[0][:15, :2], learnable[1][:15, :3]
    model = StructuredSVMClassifier(gamma=2, delta=1, C=2, tol=1e-3, max_iter=10**4, random_state=0)
    model.fit(X, Y)
    rows, sets = model._with_bias(X).toarray().astype(float), all_sets(3)
    # A constraint for each row and set: slack + score(truth) − score(set) ≥ loss.
    margins = np.array(
        [np.outer(x, y - h).ravel() for x, y in zip(rows, Y, strict=True) for h in sets]
    )
    needed = np.concatenate([set_losses(sets, y, (2, 1)) for y in Y])
    constraint = LinearConstraint(np.c_[margins, np.repeat(np.eye(15), 8, axis=0)], lb=needed)
    optimum = minimize(
        lambda v: v[:9] @ v[:9] / 2 + 2 * v[9:].sum(),
        np.r_[np.zeros(9), np.ones(15)],
        constraints=constraint,
    ).fun

    w = model._weights.ravel()
    reached = w @ w / 2 + 2 * (needed - margins @ w).reshape(15, 8).max(1).sum()
    assert model.duality_gap_ < 5e-3
    assert -1e-5 <= (reached - optimum) / reached <= model.duality_gap_ + 1e-5


def test_the_duality_gap_closes(learnable):
    gaps = [
        StructuredSVMClassifier(C=1, tol=0, max_iter=n, random_state=0).fit(*learnable).duality_gap_
        for n in (3, 30, 300)
    ]
    assert gaps[0] > gaps[1] > gaps[2] >= 0
    assert gaps[2] < 0.005
