"""Folds whose test rows come later or from new groups, and the same folds shuffled."""

from dataclasses import replace

import numpy as np

from tverskyml._util.arrays import IntArray
from tverskyml._util.digest import derive_seed
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.folds import Folds, cross_validation, in_time


def shifted(
    dataset: Dataset, groups: IntArray | None, count: int, max_train: int, max_test: int, seed: int
) -> Folds:
    """By the dataset's times, or else by its groups.

    A side with too many rows keeps those nearest to the cut in time, or some of its groups.
    """
    rng = np.random.default_rng(derive_seed(seed, dataset.name, "shift"))
    if dataset.times is not None:
        folds, place = in_time(dataset, groups, count), dataset.times
    elif dataset.groups is not None and groups is not None:
        folds = cross_validation(dataset, groups, count, 1, seed, stratify=False)
        place = rng.permutation(groups.max() + 1)[groups]
    else:
        raise UserError(
            f"cv=shift needs times, or two groups with several rows, and {dataset.name} has "
            "neither. Check its time_column or its group_column."
        )

    def in_order(rows: IntArray) -> IntArray:
        rows = rng.permutation(rows)  # so that the file's order breaks no tie
        return rows[np.argsort(place[rows], kind="stable")]

    trains = map(folds.train, range(len(folds.tests)))
    return replace(
        folds,
        trains=tuple(np.sort(in_order(rows)[-max_train:]) for rows in trains),
        tests=tuple(np.sort(in_order(rows)[:max_test]) for rows in folds.tests),
        recipe={**folds.recipe, "max_train_rows": max_train, "max_test_rows": max_test},
    )


def dealt_anew(folds: Folds, seed: int) -> Folds:
    """Each fold has the same rows and sizes, but chance decides which rows it tests."""
    rng = np.random.default_rng(derive_seed(seed, folds.dataset.name, "shuffled"))
    tests, trains = zip(
        *(
            map(np.sort, np.split(rng.permutation(np.r_[test, folds.train(fold)]), [len(test)]))
            for fold, test in enumerate(folds.tests)
        ),
        strict=True,
    )
    dataset = replace(folds.dataset, groups=None, times=None)
    return Folds(dataset, tests, {**folds.recipe, "kind": "shuffled"}, trains)
