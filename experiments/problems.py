"""The problems on which TverskyClassifier is measured, each with one split."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from tverskyml.datasets import load_dataset

GENERATORS = ("rules", "linear")
_MOST_TRAINING_ROWS, _MOST_TEST_ROWS = 4000, 2000


class Problem(NamedTuple):
    X: Any
    Y: np.ndarray
    X_test: Any
    Y_test: np.ndarray


def problem(name: str, seed: int = 0) -> Problem:
    """A generator with 3,000 training rows, or a named dataset split 2:1 and cut to size."""
    if name in GENERATORS:
        X, Y = _generate(name, np.random.default_rng(seed))
        return Problem(X[:3000], Y[:3000], X[3000:], Y[3000:])
    data = load_dataset(name)
    return split(data.X, data.Y, seed)


def split(X: Any, Y: np.ndarray, seed: int = 0) -> Problem:
    test, train = np.split(np.random.default_rng(seed).permutation(len(Y)), [len(Y) // 3])
    train, test = train[:_MOST_TRAINING_ROWS], test[:_MOST_TEST_ROWS]
    return Problem(X[train], Y[train], X[test], Y[test])


def _generate(name: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels that are independent given X, each following its own features."""
    if name == "rules":
        X = rng.normal(size=(5000, 40))
        a, b, c = np.array([rng.choice(40, 3, replace=False) for _ in range(20)]).T
        logits = 6 * (X[:, a] > 0.3) * (X[:, b] > -0.3) + X[:, c] - 4
    else:
        X = rng.normal(size=(5000, 50))
        logits = X @ rng.normal(scale=0.7, size=(50, 30)) - 5
    return X, (rng.random(logits.shape) < expit(logits)).astype(int)
