"""What a worker does with a task: fit, predict and score."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import parallel_config
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from tverskyml._typing import Matrix
from tverskyml.benchmark.adapters import features_for, label_matrix, label_scores
from tverskyml.benchmark.methods import (
    describe,
    follows_scenario,
    refits_for_scenario,
    set_scenario,
)
from tverskyml.benchmark.splits import Folds
from tverskyml.benchmark.tasks import Entry, Failure, Outcome, Result, Task
from tverskyml.datasets.dataset import Dataset
from tverskyml.estimators.sharing import shared_estimates
from tverskyml.metrics import criteria, rank_loss


def run_task(task: Task, folds: Folds) -> list[Outcome]:
    """An outcome for every entry. A method that raises does not stop the others."""
    train, test = folds.split(task.fold)
    # Workers already fill the cores, and a sum's rounding can depend on the number of threads.
    with threadpool_limits(1), parallel_config("sequential"), shared_estimates() as shared:
        fold = _Fold(task, train, test, lambda: time.perf_counter() + shared.saved_seconds)
        return [outcome for entries in task.by_method() for outcome in fold.run_method(entries)]


@dataclass(frozen=True)
class _Fold:
    task: Task
    train: Dataset
    test: Dataset
    clock: Callable[[], float]  # runs as it would if no estimates were shared

    def run_method(self, entries: tuple[Entry, ...]) -> Iterator[Outcome]:
        """Fit and predict as seldom as the method allows."""
        estimator = None
        for position, entry in enumerate(entries):
            started = time.perf_counter()
            fresh = estimator is None or refits_for_scenario(estimator)
            try:
                if fresh:
                    estimator = None
                    estimator, X, fit_seconds = self._fit(entry)
                if fresh or follows_scenario(estimator):
                    predictions, extras = self._predict(entry, estimator, X)
                loss = entry.scenario
                scores = criteria(self.test.Y, predictions, gamma=loss.gamma, delta=loss.delta)
            except (Exception, SystemExit) as error:
                fails_alone = self._fails_alone(entry)
                failed = (entry,) if fails_alone else entries[position:]
                yield Failure(failed, describe(error), traceback.format_exc())
                if not fails_alone:
                    return
                estimator = None
                continue
            row = {**scores, "fit_seconds": fit_seconds, **extras}
            yield Result(entry, row, predictions, time.perf_counter() - started, _peak_memory())

    def _fails_alone(self, entry: Entry) -> bool:
        """Whether the method could do better in another scenario."""
        try:
            return follows_scenario(entry.method.build(seed=0, nominal={}))
        except Exception:
            return False

    def _fit(self, entry: Entry) -> tuple[Any, Matrix, float]:
        """The fitted estimator, the test features in the form that it accepts, and the time."""
        self._seed_global_generator()
        estimator = entry.method.build(seed=self.task.seed, nominal=self.train.nominal)
        set_scenario(estimator, entry.scenario)
        X_train, X_test = features_for(estimator, self.train.X, self.test.X)
        started = self.clock()
        estimator.fit(X_train, self.train.Y.astype(np.int64))
        return estimator, X_test, self.clock() - started

    def _predict(
        self, entry: Entry, estimator: Any, X: Matrix
    ) -> tuple[NDArray[np.uint8], dict[str, float]]:
        """The predictions, and the columns of scores.csv that come with them."""
        self._seed_global_generator()
        set_scenario(estimator, entry.scenario)
        started = self.clock()
        decision = estimator.decide(X.copy()) if hasattr(estimator, "decide") else None
        output = estimator.predict(X.copy()) if decision is None else decision.labels
        extras = {"predict_seconds": self.clock() - started}
        predictions = label_matrix(output, self.test.Y.shape, entry.method.name)
        if self.task.rank_loss:
            scores = label_scores(estimator, X.copy(), self.train.Y, entry.method.name)
            if scores is not None:
                extras["rank_loss"] = float(rank_loss(self.test.Y, scores))
        if decision is not None:
            extras["expected_loss"] = float(np.mean(decision.risk))
            extras["proved_optimal"] = float(np.mean(decision.risk == decision.lower_bound))
        return predictions, extras

    def _seed_global_generator(self) -> None:
        """For libraries that take no ``random_state``, such as scikit-multilearn."""
        np.random.seed(self.task.seed)  # noqa: NPY002


def _peak_memory() -> int:
    """The most bytes that this process has held, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
