"""BOOMER's predictions for the leaderboard. It needs an older scikit-learn, so it runs apart:

    tverskyml export experiment=leaderboard output=results/leaderboard_export
    python3.12 -m venv .peers/boomer && .peers/boomer/bin/pip install mlrl-boomer==0.15.6 pandas
    .peers/boomer/bin/python experiments/boomer.py results/leaderboard_export results/boomer

It learns its default 1,000 rules. For each scenario, a fifth of the training rows chooses how they
predict: by its F-measure maximiser, by its closest known label set, or by a threshold with or
without the top label. It is then fitted again on all the training rows.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlrl.boosting import BoomerClassifier
from sklearn.datasets import load_svmlight_file
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import train_test_split

SCENARIOS = ((1, 1), (10, 10), (10, 1), (1, 10), (0.5, 0.5))
THRESHOLDS = 1 / (1 + np.exp(-np.linspace(-7, 5, 49)))


def candidates(X: Any, Y: Any, X_new: Any) -> dict[Any, np.ndarray]:
    """The predictions of each way to decide."""
    # BOOMER stops at the first rule whose sampled features are all constant.
    varying = VarianceThreshold().fit(X)
    X, X_new = varying.transform(X), varying.transform(X_new)
    model = BoomerClassifier(
        binary_predictor="gfm",
        prediction_format="dense",
        random_state=1,
        parallel_rule_refinement="false",
        parallel_statistic_update="false",
        parallel_prediction="false",
    ).fit(X, Y)
    found: dict[Any, np.ndarray] = {"gfm": model.predict(X_new)}
    found["example-wise"] = model.set_params(binary_predictor="example-wise").predict(X_new)
    chances = model.set_params(probability_predictor="output-wise").predict_proba(X_new)
    top = np.eye(Y.shape[1], dtype=bool)[chances.argmax(axis=1)]
    for threshold in THRESHOLDS:
        found[threshold, "alone"] = chances > threshold
        found[threshold, "with the top label"] = (chances > threshold) | top
    return found


def loss(truth: np.ndarray, labels: np.ndarray, gamma: float, delta: float) -> float:
    errors = gamma * (labels > truth).sum(axis=1) + delta * (labels < truth).sum(axis=1)
    total = (labels & truth).sum(axis=1) + errors
    return float(np.mean(errors / np.where(total > 0, total, 1)))


def predict(folder: Path) -> pd.DataFrame:
    labels = pd.read_csv(folder / "labels.csv", index_col="row")
    folds, Y = pd.read_csv(folder / "folds.csv"), labels.to_numpy(np.uint8)
    if (folder / "features.svm").exists():
        X = load_svmlight_file(folder / "features.svm", multilabel=True, zero_based=True)[0]
    else:
        X = pd.read_csv(folder / "features.csv", index_col="row").to_numpy()
    tables = []
    for _, tested in folds.groupby("fold"):
        test = tested["row"].to_numpy()
        train = np.delete(np.arange(len(Y)), test)
        inner, held_out = train_test_split(train, test_size=0.2, random_state=0)
        trials = candidates(X[inner], Y[inner], X[held_out])
        final = candidates(X[train], Y[train], X[test])
        for gamma, delta in SCENARIOS:
            losses = {way: loss(Y[held_out], h, gamma, delta) for way, h in trials.items()}
            best = final[min(losses, key=losses.__getitem__)].astype(np.uint8)
            keys = tested.assign(gamma=gamma, delta=delta)
            tables.append(keys.join(pd.DataFrame(best, tested.index, labels.columns)))
    return pd.concat(tables)


if __name__ == "__main__":
    exported, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    for folder in sorted(exported.iterdir(), key=lambda each: (each / "labels.csv").stat().st_size):
        if not (path := output / f"{folder.name}.csv").exists():
            started = time.process_time()
            predict(folder).to_csv(path, index=False)
            print(f"{folder.name}: {time.process_time() - started:.0f} CPU s", flush=True)
