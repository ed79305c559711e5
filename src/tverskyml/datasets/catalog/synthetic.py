"""The three problems of Dembczyński's 2013 slides on label dependence.

The slides print results but no generators; these are reconstructions that give close figures.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml.datasets.dataset import Dataset

_GRID_POINTS = 40_000


@dataclass(frozen=True)
class _Problem:
    """x is uniform on a cube; ``conditionals(x, y)`` lists each P(y_i = 1 | x, y_1 … y_i−1)."""

    n_features: int
    n_labels: int
    half_width: float
    conditionals: Callable[[FloatArray, IntArray], list[FloatArray]]


def _independent(x: FloatArray, y: IntArray) -> list[FloatArray]:
    return [expit(x[0] + x[1]), expit(-x[0] + x[1]), expit(x[0] - x[1])]


def _dependent(x: FloatArray, y: IntArray) -> list[FloatArray]:
    return [expit(x[0]), expit(-x[0] - 2 * y[0] + 1), expit(x[0] + 12 * y[0] - 2 * y[1] - 11)]


def _xor(x: FloatArray, y: IntArray) -> list[FloatArray]:
    return [(x[0] > 0).astype(float), (y[0] != (x[1] > 0)).astype(float)]


_PROBLEMS = {
    "independent": _Problem(2, 3, 0.5, _independent),
    "dependent": _Problem(1, 3, 0.5, _dependent),
    "xor": _Problem(2, 2, 1.0, _xor),
}


def generate(problem: str, n_samples: int, seed: int) -> Dataset:
    """A sample of the problem, with its Bayes-optimal losses in ``info["bayes"]``."""
    model, rng = _PROBLEMS[problem], np.random.default_rng(seed)
    X = rng.uniform(-model.half_width, model.half_width, (n_samples, model.n_features))
    label_sets, probabilities = _posterior(model, X)
    drawn = (probabilities.cumsum(axis=1)[:, :-1] <= rng.random((n_samples, 1))).sum(axis=1)
    return Dataset(
        X,
        label_sets[drawn].astype(np.uint8),
        tuple(f"x{i + 1}" for i in range(model.n_features)),
        tuple(f"y{i + 1}" for i in range(model.n_labels)),
        info={"bayes": _bayes_losses(model)},
    )


def _posterior(model: _Problem, X: FloatArray) -> tuple[IntArray, FloatArray]:
    """Every label set, and its probability in each row."""
    label_sets = np.array(list(product((0, 1), repeat=model.n_labels)))
    chains = ((y[:, None], np.array(model.conditionals(X.T, y))) for y in label_sets)
    return label_sets, np.column_stack([np.where(y, p, 1 - p).prod(axis=0) for y, p in chains])


def _bayes_losses(model: _Problem) -> dict[str, float]:
    """The least expected losses, integrated over x by the midpoint rule."""
    steps = round(_GRID_POINTS ** (1 / model.n_features))
    axis = ((np.arange(steps) + 0.5) / steps * 2 - 1) * model.half_width
    grid = np.array(np.meshgrid(*[axis] * model.n_features)).reshape(model.n_features, -1)
    label_sets, probabilities = _posterior(model, grid.T)
    marginals = probabilities @ label_sets
    return {
        "hamming": float(np.minimum(marginals, 1 - marginals).mean()),
        "zero_one": float(1 - probabilities.max(axis=1).mean()),
    }
