"""Where the gain comes from: each posterior under each decoder, on the design datasets."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from common import DESIGN, SCENARIOS, save
from sklearn.model_selection import KFold

from tverskyml import WekaNaiveBayes
from tverskyml.datasets import Dataset, load_dataset
from tverskyml.decoding import decode_exact
from tverskyml.decoding.linear import decode_sizes
from tverskyml.estimators.leaves import Leaves
from tverskyml.estimators.posterior.reranked import NO_RERANKING, RerankedForest
from tverskyml.estimators.powerset import Posterior, Powerset
from tverskyml.estimators.rivals import random_forest
from tverskyml.loss import TverskyLoss
from tverskyml.metrics import tversky_loss


def posteriors(train: Dataset) -> dict[str, Posterior]:
    X, Y = train.X, train.Y.astype(bool)
    ours = RerankedForest(X, Y, random_state=0, n_jobs=None)
    forest_alone = copy.copy(ours)
    forest_alone.coefficients = NO_RERANKING
    return {
        "naive Bayes": Powerset(WekaNaiveBayes(train.nominal), X, Y),
        "random forest": Leaves(random_forest(0), X, Y),
        "our forest alone": forest_alone,
        "default": ours,
    }


def decoded(posterior: Posterior, test: Dataset) -> Iterator[dict[str, Any]]:
    sets, weights = posterior.sets, posterior.weights(test.X)
    size = sets.sum(axis=1)
    sizes = np.unique(size)
    joint = np.stack([weights @ (sets * (size == s)[:, None]) for s in sizes], axis=1)
    cardinality = weights @ (size[:, None] == sizes)
    for gamma, delta in SCENARIOS:
        predictions = {
            "mode": sets[weights.argmax(axis=1)],
            "chord": decode_sizes(joint, cardinality, sizes, TverskyLoss(gamma, delta)),
            "exact": decode_exact(sets, weights, gamma=gamma, delta=delta).labels,
        }
        yield {
            name: tversky_loss(test.Y, h, gamma=gamma, delta=delta)
            for name, h in predictions.items()
        }


if __name__ == "__main__":
    rows = []
    for data in map(load_dataset, DESIGN):
        for train, test in KFold(3, shuffle=True, random_state=0).split(data.Y):
            for name, posterior in posteriors(data.take(train)).items():
                rows += [{"posterior": name, **row} for row in decoded(posterior, data.take(test))]
    save(pd.DataFrame(rows).groupby("posterior", sort=False, as_index=False).mean(), "ablation")
