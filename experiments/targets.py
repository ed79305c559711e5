"""TverskyClassifier and TverskyDecoder against version 0.1 and against per-label rivals.

python experiments/targets.py OLD [PART ...]

The parts are the keys of PARTS. OLD is the src folder of version 0.1, which
`git worktree add ../old 28d9e42` puts at ../old/src. Most of its results, and the rivals', are kept
in results/measurements/cache. GoEmotions and Tox21 are read from their publishers' files, gzipped,
under raw/ in TVERSKYML_DATA_MIRROR.
"""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rivals
from common import DESIGN, HERE, ONE_THREAD, OUTPUT, SCENARIOS, save
from joblib import Memory
from problems import GENERATORS, Problem, goemotions, problem, tox21
from sklearn.metrics import log_loss, roc_auc_score

from tverskyml import TverskyClassifier, TverskyDecoder
from tverskyml.estimators.sharing import shared_estimates
from tverskyml.metrics import tversky_loss

# One of each family: the other corel16k and rcv1 sets would count the same data again.
# Delicious is left out because version 0.1 takes too long to decode it.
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
F1 = {"gamma": 0.5, "delta": 0.5}
NEW = str(HERE.parent / "src")
cached = Memory(OUTPUT / "cache", verbose=0).cache


def contest(source: str, problems: dict[Any, Problem], settings: list, **environment: str) -> dict:
    """Each problem's predictions and CPU seconds, from the version of tverskyml in ``source``."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "exchange.pickle"
        file.write_bytes(pickle.dumps(({name: p[:3] for name, p in problems.items()}, settings)))
        environment = {**ONE_THREAD, "PYTHONPATH": source, **environment}
        subprocess.run([sys.executable, HERE / "contestant.py", file], check=True, env=environment)
        return pickle.loads(file.read_bytes())


def mean_loss(Y: np.ndarray, predictions: list[np.ndarray]) -> float:
    return np.mean(
        [tversky_loss(Y, h, **loss) for h, loss in zip(predictions, LOSSES, strict=True)]
    )


def datasets(old: str) -> list[dict[str, Any]]:
    groups = {"generator": GENERATORS, "design": (*DESIGN, "ohsumed"), "unseen": UNSEEN}
    problems = {name: problem(name) for names in groups.values() for name in names}
    runs = {"new": contest(NEW, problems, LOSSES), "old": cached(contest)(old, problems, LOSSES)}
    return [
        {"group": group, "dataset": name, "training_rows": len(problems[name].Y)}
        | {version: mean_loss(problems[name].Y_test, run[name][0]) for version, run in runs.items()}
        | {f"{version}_seconds": run[name][1] for version, run in runs.items()}
        for group, names in groups.items()
        for name in names
    ]


def decoder(_: str) -> list[dict[str, Any]]:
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


def small(old: str) -> list[dict[str, Any]]:
    """Eight more splits of the datasets on which the first split fell furthest behind."""
    names = ("foodtruck", "miml_birds")
    splits = {(name, seed): problem(name, seed) for name in names for seed in range(1, 9)}
    runs = {"new": contest(NEW, splits, LOSSES), "old": cached(contest)(old, splits, LOSSES)}
    return [
        {"dataset": name, "seed": seed}
        | {version: mean_loss(data.Y_test, run[name, seed][0]) for version, run in runs.items()}
        for (name, seed), data in splits.items()
    ]


def emotions_in_text(source: str) -> list[dict[str, Any]]:
    data, averages = goemotions(), ("samples", "macro", "micro")
    settings = [F1] if source != NEW else [{**F1, "average": average} for average in averages]
    predictions, seconds = contest(source, {"goemotions": data}, settings)["goemotions"]
    return [
        {"average": tuned_for, "cpu_seconds": seconds}
        | {f"{a}_f1": 1 - tversky_loss(data.Y_test, labels, average=a, **F1) for a in averages}
        for tuned_for, labels in zip(averages, predictions, strict=False)
    ]


def unknown_labels(_: str) -> list[dict[str, Any]]:
    X, Y, X_test, Y_test = tox21()
    known, rows = ~np.isnan(Y_test), []
    for unknown, labels in (("left unknown", Y), ("read as 0", np.nan_to_num(Y))):
        p = TverskyClassifier(random_state=0).fit(X, labels).predict_proba(X_test)
        auc = [roc_auc_score(y[k], q[k]) for y, q, k in zip(Y_test.T, p.T, known.T, strict=True)]
        scores = {"auc": np.mean(auc), "log_loss": log_loss(Y_test[known], p[known])}
        rows.append({"unknown": unknown, **scores})
    return rows


def repeats(_: str) -> list[dict[str, Any]]:
    (X, Y, X_test, Y_test), rng, rows = problem("emotions"), np.random.default_rng(0), []
    for copies, counts in (("1", 1), ("2", 2), ("1 to 5", rng.integers(1, 6, len(Y)))):
        model = TverskyClassifier(random_state=0).fit(X.repeat(counts, 0), Y.repeat(counts, 0))
        risk, loss = model.decide(X_test).risk.mean(), 1 - model.score(X_test, Y_test)
        rows.append({"copies": copies, "risk": risk, "loss": loss})
    return rows


def start(old: str) -> list[dict[str, Any]]:
    """Import, compile, fit and predict, with numba's cache empty."""
    rows = []
    for version, source in (("old", old), ("new", NEW)):
        with tempfile.TemporaryDirectory() as empty:
            seconds = contest(source, {}, [], NUMBA_CACHE_DIR=empty)["first_call"]
        rows.append({"version": version, "cpu_seconds": seconds})
    return rows


PARTS = {
    "datasets": datasets,
    "decoder": decoder,
    "small": small,
    "goemotions": lambda _: emotions_in_text(NEW),
    "goemotions_old": emotions_in_text,
    "tox21": unknown_labels,
    "repeats": repeats,
    "start": start,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        save(pd.DataFrame(PARTS[part](sys.argv[1])), f"targets_{part}")
