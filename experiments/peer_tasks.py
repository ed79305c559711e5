"""The other libraries' side of a comparison. It runs in their environments, without tverskyml.

python peer_tasks.py TASK FOLDER    reads FOLDER/in.npz and writes FOLDER/out.npz
"""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier

Work = Callable[[], dict[str, Any]]


def boomer(X: Any, Y: Any, X_test: Any) -> Work:
    from mlrl.boosting import BoomerClassifier

    model = BoomerClassifier(
        binary_predictor="gfm",
        parallel_rule_refinement="false",
        parallel_statistic_update="false",
        parallel_prediction="false",
    )
    return lambda: dict.fromkeys(("f1", "jaccard"), model.fit(X, Y).predict(X_test))


def xcolumns(X: Any, Y: Any, X_test: Any) -> Work:
    """It has no example-based F1 or Jaccard, so it optimises the micro averages."""
    from xcolumns.frank_wolfe import find_classifier_using_fw

    def micro(weight: float) -> Callable[..., Any]:
        # Its own wrappers for these two measures raise a TypeError in 0.0.2.
        return lambda tp, fp, fn, tn: tp.sum() / (tp + weight * (fp + fn)).sum()

    def work() -> dict[str, Any]:
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
        held_out = np.empty(Y.shape)
        for train, test in KFold(3, shuffle=True, random_state=0).split(Y):
            held_out[test] = model.fit(X[train], Y[train]).predict_proba(X[test])
        marginals = model.fit(X, Y).predict_proba(X_test)
        rules = {
            name: find_classifier_using_fw(Y.astype(float), held_out, micro(weight), 0, seed=0)
            for name, weight in (("f1", 0.5), ("jaccard", 1))
        }
        return {name: rule.predict(marginals, seed=0) for name, rule in rules.items()}

    return work


def f1_maximizer(X: Any, Y: Any, X_test: Any) -> Work:
    from example_wise_f1_maximizer import ExampleWiseF1Maximizer

    model = ExampleWiseF1Maximizer(LogisticRegression(solver="liblinear"))
    return lambda: dict.fromkeys(("f1", "jaccard"), model.fit(X, Y).predict(X_test).toarray())


def decode_f1(joint: Any, empty: Any) -> Work:
    """Only its decoder, on a joint distribution that is already worked out."""
    from example_wise_f1_maximizer.meta_estimator import create_gfm_weight_matrix, gfm

    def work() -> dict[str, Any]:
        weights, labels = create_gfm_weight_matrix(joint.shape[1]), np.zeros(joint.shape[:2], int)
        for row, p, p_empty in zip(labels, joint, empty, strict=True):
            row[gfm(p, p_empty, weights).astype(int)] = 1
        return {"labels": labels}

    return work


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    task, folder = sys.argv[1], Path(sys.argv[2])
    arrays = dict(np.load(folder / "in.npz"))
    if arrays.pop("is_sparse", False):
        arrays |= {name: sparse.csr_matrix(arrays[name]) for name in ("X", "X_test")}
    work = globals()[task](**arrays)
    start = time.process_time()
    np.savez(folder / "out.npz", **work(), seconds=time.process_time() - start)
