"""TverskyClassifier against other libraries, on F1 and Jaccard, with CPU time.

python experiments/peers.py [DATASET ...]    needs python3.11 and python3.12 on the PATH
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from common import load_kernels, run_peer, save, timed
from scipy import sparse
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from tverskyml import TverskyClassifier
from tverskyml.datasets import load_dataset
from tverskyml.metrics import tversky_loss

DATASETS = ("emotions", "yeast", "enron", "medical", "scene", "wq", "plantpseaac", "miml_image")
PEERS = {"boomer": "boomer", "xcolumns": "boomer", "f1_maximizer": "f1_maximizer"}


def compare(name: str, folder: Path) -> Iterator[dict[str, Any]]:
    data = load_dataset(name)
    X, X_test, Y, Y_test = train_test_split(data.X, data.Y, test_size=1 / 3, random_state=0)

    def ours() -> dict[str, Any]:
        model = TverskyClassifier(random_state=0).fit(X, Y)
        return {
            "jaccard": model.predict(X_test),
            "f1": model.set_params(gamma=0.5, delta=0.5).predict(X_test),
        }

    predictions, seconds = timed(ours)
    outcomes = {"tverskyml": {**predictions, "seconds": seconds}}
    is_sparse = sparse.issparse(X)
    # The logistic peers need scaled features; trees are indifferent.
    prepare = (lambda X: X.toarray()) if is_sparse else StandardScaler().fit(X).transform
    arrays = {"X": prepare(X), "Y": Y, "X_test": prepare(X_test), "is_sparse": is_sparse}
    for peer, environment in PEERS.items():
        outcomes[peer] = run_peer(environment, peer, folder, **arrays)
    for library, outcome in outcomes.items():
        yield {
            "dataset": name,
            "library": library,
            "f1": 1 - tversky_loss(Y_test, outcome["f1"], gamma=0.5, delta=0.5),
            "jaccard": 1 - tversky_loss(Y_test, outcome["jaccard"], gamma=1, delta=1),
            "cpu_seconds": float(outcome["seconds"]),
        }


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        load_kernels()
        rows = [row for name in sys.argv[1:] or DATASETS for row in compare(name, Path(scratch))]
    save(pd.DataFrame(rows), "peers")
