"""What the peers share that run apart, on exported folds. It does not import tverskyml."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

SCENARIOS = ((1, 1), (10, 10), (10, 1), (1, 10), (0.5, 0.5))
THRESHOLDS = 1 / (1 + np.exp(-np.linspace(-7, 5, 49)))

Ways = Mapping[str, np.ndarray]  # the predictions of each way to decide, by its name
# From the training rows and the test rows' features: the truth of held-out training rows, the
# ways' predictions for those and for the test rows, and whatever else was tuned.
Peer = Callable[[Any, np.ndarray, Any], tuple[np.ndarray, Ways, Ways, Mapping[str, Any]]]


def thresholded(chances: np.ndarray) -> dict[str, np.ndarray]:
    top, ways = np.eye(chances.shape[1], dtype=bool)[chances.argmax(axis=1)], {}
    for threshold in THRESHOLDS:
        ways[f"above {threshold:.4g}"] = chances > threshold
        ways[f"above {threshold:.4g}, and the top label"] = (chances > threshold) | top
    return ways


def loss(truth: np.ndarray, labels: np.ndarray, gamma: float, delta: float) -> float:
    errors = gamma * (labels > truth).sum(axis=1) + delta * (labels < truth).sum(axis=1)
    total = (labels * truth).sum(axis=1) + errors
    return float(np.mean(errors / np.where(total > 0, total, 1)))


def predict(peer: Peer, folder: Path, output: Path, only_folds: Iterable[int] | None) -> None:
    """Write a file for each fold. Held-out rows choose the way to decide in each scenario."""
    labels = pd.read_csv(folder / "labels.csv", index_col="row")
    folds, Y = pd.read_csv(folder / "folds.csv"), labels.to_numpy(np.uint8)
    if (folder / "features.svm").exists():
        X = load_svmlight_file(folder / "features.svm", multilabel=True, zero_based=True)[0]
    else:
        X = pd.read_csv(folder / "features.csv", index_col="row").to_numpy()
    for fold in only_folds or np.unique(folds["fold"]).tolist():
        if (path := output / folder.name / f"fold_{fold}.csv").exists():
            continue
        test = folds.loc[folds["fold"] == fold, "row"].to_numpy()
        train = np.delete(np.arange(len(Y)), test)
        if (folder / "training.csv").exists():
            train = pd.read_csv(folder / "training.csv").query("fold == @fold")["row"].to_numpy()
        truth, trials, final, tuned = peer(X[train], Y[train], X[test])
        tables = []
        with (output / "chosen.jsonl").open("a") as chosen:
            for gamma, delta in SCENARIOS:
                losses = {way: loss(truth, each, gamma, delta) for way, each in trials.items()}
                best, scenario = min(losses, key=losses.get), {"gamma": gamma, "delta": delta}
                cells = pd.DataFrame(final[best].astype(np.uint8), columns=labels.columns)
                tables.append(cells.assign(row=test, **scenario))
                place = {"dataset": folder.name, "fold": fold, **scenario}
                print(json.dumps({**place, **tuned, "rule": best}), file=chosen)
        path.parent.mkdir(exist_ok=True)
        pd.concat(tables).to_csv(partial := path.with_suffix(".partial"), index=False)
        partial.replace(path)  # so that a second run finds no file that was cut short


def main(
    peer: Peer,
    datasets: str = "*",
    most_labels: float = np.inf,
    only_folds: Iterable[int] | None = None,
) -> None:
    """The arguments are the export's folder and the output's. A second run resumes."""
    exported, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    for folder in sorted(exported.glob(datasets)):
        if pd.read_csv(folder / "labels.csv", index_col="row", nrows=0).shape[1] <= most_labels:
            started = time.process_time()
            predict(peer, folder, output, only_folds)
            print(f"{folder.name}: {time.process_time() - started:.0f} CPU s", flush=True)
