"""What a worker does with a task: fit, predict and score."""

import time
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from tverskyml._util.arrays import Matrix, are_many_labels, as_csr
from tverskyml._util.errors import describe
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.folds import Folds
from tverskyml.metrics import criteria
from tverskyml.metrics.criterion import ESTIMATE
from tverskyml.study.conventions import (
    checked_scores,
    fill_in,
    follows_scenario,
    gives_probabilities,
    label_matrix,
    own_estimate,
    refits_for_scenario,
    set_scenario,
    stay_sparse,
)
from tverskyml.study.costs import Cost, Meter, peak_memory
from tverskyml.study.features import features_for
from tverskyml.study.fingerprints.loading import loaded_files
from tverskyml.study.fingerprints.opened import noting_reads
from tverskyml.study.fingerprints.parameters import chosen_parameters
from tverskyml.study.inner_folds import follow_folds
from tverskyml.study.machine import hardware
from tverskyml.study.seeding import seeded
from tverskyml.study.tasks import Entry, Failure, Outcome, Recipe, Success, Task
from tverskyml.tagging.features.encoder import encode


def run_task(
    task: Task,
    folds: Folds,
    recipes: Mapping[str, Recipe],
    guard: Callable[[], AbstractContextManager[Any]] = nullcontext,
) -> Generator[Outcome, None, None]:
    """An outcome for every entry. Each method runs under ``guard``, and none stops the others."""
    raw, meter = folds.split(task.fold), Meter()
    fold = _Fold(task, raw, *encode(*raw), recipes, meter)
    # Workers already fill the cores, and a sum's rounding can depend on the number of threads.
    with threadpool_limits(1), parallel_config("sequential"), meter.running():
        for entries in task.by_method():
            with guard():
                yield from fold.run_method(entries)


class _Fit(NamedTuple):
    estimator: Any
    X_test: Matrix
    cost: Cost
    is_random: bool


@dataclass(frozen=True)
class _Fold:
    task: Task
    raw: tuple[Dataset, Dataset]
    train: Dataset
    test: Dataset
    recipes: Mapping[str, Recipe]
    meter: Meter

    def run_method(self, entries: tuple[Entry, ...]) -> Iterator[Outcome]:
        """Fit and predict as seldom as the method allows."""
        fit, before = None, set(loaded_files())
        recipe = self.recipes[entries[0].method]
        for position, entry in enumerate(entries):
            started = time.perf_counter()
            if fit is not None and refits_for_scenario(fit.estimator):
                fit = None
            try:
                with noting_reads(recipe.reads):
                    memory = recipe.memory()
                    if fit is None or follows_scenario(fit.estimator):
                        fit = fit or self._fit(entry)
                        found = self._predict(entry, fit)
                loss = entry.scenario
                scores = criteria(
                    self.test.Y, found.predictions, gamma=loss.gamma, delta=loss.delta
                )
            except (Exception, SystemExit) as error:
                recipe.code.loaded_versions(before)  # the next fold will find them loaded
                fails_alone = self._fails_alone(entry)
                failed = (entry,) if fails_alone else entries[position:]
                yield Failure(failed, describe(error), traceback.format_exc())
                if not fails_alone:
                    return
                fit = None
                continue
            usage = {
                "worker_seconds": time.perf_counter() - started,
                "worker_peak_bytes": int(np.nan_to_num(peak_memory())),
                "hardware": hardware(),
                "memory": memory,
                "versions": recipe.code.loaded_versions(before)
                | recipe.code.read_versions(recipe.reads),
            }
            yield replace(
                found, entry=entry, scores=scores | {**found.scores}, usage=usage | {**found.usage}
            )

    def _fails_alone(self, entry: Entry) -> bool:
        """Whether the method could do better in another scenario."""
        try:
            return follows_scenario(self.recipes[entry.method].make())
        except Exception:
            return False

    def _fit(self, entry: Entry) -> _Fit:
        with seeded(self.task.seed) as has_drawn:
            estimator = self.recipes[entry.method].make()
            takes_seed = fill_in(estimator, seed=self.task.seed, nominal=self.train.nominal)
            set_scenario(estimator, entry.scenario)
            X_train, X_test = features_for(estimator, self.raw, (self.train, self.test))
            Y = self.train.Y
            if are_many_labels(Y.shape[1]) and stay_sparse(estimator):
                Y = as_csr(Y)
            arguments = follow_folds(estimator, self.train, self.task.seed)
            with self.meter.measuring() as cost:
                estimator.fit(X_train, Y.astype(np.int64), **arguments)
            return _Fit(estimator, X_test, cost, takes_seed or has_drawn())

    def _predict(self, entry: Entry, fit: _Fit) -> Success:
        """Its ``scores`` lack the criteria as yet."""
        estimator, X, shape, ranking = fit.estimator, fit.X_test, self.test.Y.shape, None
        set_scenario(estimator, entry.scenario)
        with seeded(self.task.seed) as has_drawn:
            with self.meter.measuring() as cost:
                decision = estimator.decide(X.copy()) if hasattr(estimator, "decide") else None
                output = estimator.predict(X.copy()) if decision is None else decision.labels
            if self.task.label_scores:
                ranking = checked_scores(estimator, X.copy(), shape, entry.method)
            estimate = (
                {ESTIMATE: own_estimate(estimator, entry.method)} if self.task.estimates else {}
            )
            is_random = fit.is_random or has_drawn()
        scores = {
            "fit_seconds": round(fit.cost.seconds, 5),
            "predict_seconds": round(cost.seconds, 5),
            "cpu_seconds": round(fit.cost.cpu_seconds + cost.cpu_seconds, 5),
            "peak_megabytes": round(max(fit.cost.peak_bytes, cost.peak_bytes) / 1e6, 1),
            **estimate,
        }
        if decision is not None:
            scores["expected_loss"] = float(np.mean(decision.risk))
            scores["proved_optimal"] = float(np.mean(decision.risk == decision.lower_bound))
        usage = {"is_random": is_random, "are_probabilities": gives_probabilities(estimator)}
        predictions = label_matrix(output, shape, entry.method)
        return Success(entry, scores, predictions, ranking, chosen_parameters(estimator), usage)
