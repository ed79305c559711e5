"""TverskyClassifier and TverskyDecoder against per-label rivals.

python experiments/classifier.py [datasets] [decoder] [repeats]

The rivals' scores are kept in results/measurements/cache.
"""

import sys
import time
from typing import Any

import numpy as np
import pandas as pd
import rivals
from common import DESIGN, OUTPUT, SCENARIOS, load_kernels, save
from joblib import Memory
from problems import GENERATORS, problem

from tverskyml import TverskyClassifier, TverskyDecoder
from tverskyml.estimators.sharing import shared_estimates
from tverskyml.metrics import tversky_loss

# One of each family: the other corel16k and rcv1 sets would count the same data again.
UNSEEN = (
    *("bibtex", "chd_49", "corel16k001", "corel5k", "foodtruck", "genbase"),
    *("gpositivepseaac", "langlog", "miml_birds", "miml_image", "miml_reuters", "plantpseaac"),
    *("rcv1subset1", "reutersk500", "scene", "sf2", "slashdot", "stackex_chess", "tmc2007_500"),
    *("viruspseaac", "wq"),
)
# The boosted rival is slow on wide data.
NARROW = ("chd_49", "foodtruck", "miml_image", "miml_reuters", "sf2", "wq")
FOR_RIVAL = {
    rivals.boosted: (*GENERATORS, *NARROW),
    rivals.logistic: (*GENERATORS, *NARROW, "plantpseaac", "scene", "slashdot", "tmc2007_500"),
}

LOSSES = [{"gamma": gamma, "delta": delta} for gamma, delta in SCENARIOS]
cached = Memory(OUTPUT / "cache", verbose=0).cache


def mean_loss(Y: np.ndarray, predictions: list[np.ndarray]) -> float:
    return np.mean(
        [tversky_loss(Y, h, **loss) for h, loss in zip(predictions, LOSSES, strict=True)]
    )


def datasets() -> list[dict[str, Any]]:
    groups = {"generator": GENERATORS, "design": (*DESIGN, "ohsumed"), "unseen": UNSEEN}
    rows = []
    for group, names in groups.items():
        for name in names:
            data, started = problem(name), time.process_time()
            model = TverskyClassifier(random_state=0).fit(data.X, data.Y)
            predictions = [model.set_params(**LOSSES[0]).predict(data.X_test)]
            seconds = time.process_time() - started
            predictions += [model.set_params(**loss).predict(data.X_test) for loss in LOSSES[1:]]
            found = {"loss": mean_loss(data.Y_test, predictions), "seconds": seconds}
            rows.append({"group": group, "dataset": name, "training_rows": len(data.Y), **found})
    return rows


def decoder() -> list[dict[str, Any]]:
    rows = []
    for model, names in FOR_RIVAL.items():
        for name in names:
            data = problem(name)
            scores = cached(model)(data)
            fitted = TverskyDecoder(random_state=0).fit(scores[0], data.Y)
            rules = {
                rule: [rivals.thresholded(scores, data.Y, top, **loss) for loss in LOSSES]
                for rule, top in (("always_top", (True,)), ("top_if_better", (True, False)))
            }
            with shared_estimates():
                rules["decoder"] = [fitted.set_params(**loss).predict(scores[1]) for loss in LOSSES]
            losses = {rule: mean_loss(data.Y_test, labels) for rule, labels in rules.items()}
            rows.append({"model": model.__name__, "dataset": name, **losses})
    return rows


def repeats() -> list[dict[str, Any]]:
    (X, Y, X_test, Y_test), rng, rows = problem("emotions"), np.random.default_rng(0), []
    for copies, counts in (("1", 1), ("2", 2), ("1 to 5", rng.integers(1, 6, len(Y)))):
        model = TverskyClassifier(random_state=0).fit(X.repeat(counts, 0), Y.repeat(counts, 0))
        risk, loss = model.decide(X_test).risk.mean(), 1 - model.score(X_test, Y_test)
        rows.append({"copies": copies, "risk": risk, "loss": loss})
    return rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (datasets, decoder, repeats)}
    load_kernels()
    for name in sys.argv[1:] or parts:
        save(pd.DataFrame(parts[name]()), f"classifier_{name}")
