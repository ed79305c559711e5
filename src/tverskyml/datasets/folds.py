"""Which rows each fold trains and tests on."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, check_cv

from tverskyml._util.arrays import IntArray, as_csr, global_seed
from tverskyml._util.digest import derive_seed, digest
from tverskyml._util.errors import UserError
from tverskyml.datasets.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Folds:
    """A dataset and its folds.

    Attributes:
        tests: for each fold, the rows to test on.
        recipe: how they were chosen, for the record.
        trains: for each fold, the rows to train on. By default, all that it does not test.
        test_set: a second dataset, to which ``tests`` then refers.
    """

    dataset: Dataset
    tests: tuple[IntArray, ...]
    recipe: Mapping[str, Any] = field(default_factory=dict)
    trains: tuple[IntArray, ...] | None = None
    test_set: Dataset | None = None

    @property
    def tested(self) -> Dataset:
        return self.test_set or self.dataset

    def split(self, fold: int) -> tuple[Dataset, Dataset]:
        """The training and test sets."""
        return self.dataset.take(self.train(fold)), self.tested.take(self.tests[fold])

    def train_counts(self, fold: int) -> tuple[IntArray, int]:
        """How many training rows have each label, and how many rows there are."""
        rows = self.train(fold)
        return self.dataset.Y[rows].sum(axis=0, dtype=np.int64), len(rows)

    def checksum(self, fold: int) -> str:
        rows = self.train(fold).tolist(), self.tests[fold].tolist()
        return digest(self.dataset.checksum, self.tested.checksum, rows)

    @cached_property
    def facts(self) -> dict[str, Any]:
        checksum = digest([self.checksum(fold) for fold in range(len(self.tests))])
        split = {**self.recipe, "checksum": checksum}
        own = "in_paper" not in self.dataset.info  # every dataset of the catalog says
        facts = {**self.dataset.facts(), "folds": len(self.tests), "split": split, "own": own}
        if self.trains is not None:
            facts["test_to_train"] = sum(map(len, self.tests)) / sum(map(len, self.trains))
        return facts

    def train(self, fold: int) -> IntArray:
        if self.trains is not None:
            return self.trains[fold]
        return np.delete(np.arange(self.dataset.n_rows), self.tests[fold])


def with_test_set(dataset: Dataset, test_set: Dataset, path: str) -> Folds:
    train, test = np.arange(dataset.n_rows), np.arange(test_set.n_rows)
    return Folds(dataset, (test,), {"kind": "fixed", "test": path}, (train,), test_set)


def from_splitter(dataset: Dataset, splitter: Any, seed: int) -> Folds:
    """The folds of a scikit-learn splitter, which is seeded if it has no seed of its own."""
    kind = type(splitter).__name__
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter = copy.copy(splitter)
        splitter.random_state = derive_seed(seed, dataset.name, "split", 0)
    rows = np.arange(dataset.n_rows)
    try:
        # A copy, or a generator inside it would move on from one run to the next.
        splits = check_cv(copy.deepcopy(splitter)).split(dataset.X, dataset.Y, dataset.groups)
        pairs = [(rows[train], np.unique(rows[test])) for train, test in splits]
    except (ValueError, TypeError, IndexError) as error:
        raise UserError(f"cv: {kind} cannot split {dataset.name}: {error}") from error
    if not pairs or not all(len(part) for pair in pairs for part in pair):
        raise UserError(f"cv: {kind} leaves a fold of {dataset.name} without rows.")
    if any(np.isin(test, train).any() for train, test in pairs):
        message = f"cv: {kind} tests rows of {dataset.name} that it trains on, which flatters."
        warnings.warn(message, stacklevel=2)
    trains, tests = zip(*pairs, strict=True)
    return Folds(dataset, tests, {"kind": kind, "folds": len(tests), "seed": seed}, trains)


def cross_validation(
    dataset: Dataset, count: int, repeats: int, seed: int, *, stratify: bool
) -> Folds:
    """``count`` folds for each repeat. Unless stratified, they keep the dataset's groups whole."""
    groups = dataset.groups
    size, unit = (dataset.n_rows, "rows") if groups is None else (len(set(groups)), "groups")
    if count > size:
        raise UserError(
            f"{dataset.name} has {size} {unit}, too few for {count} folds. Lower cv.folds."
        )
    splitter = _stratified if stratify else _shuffled
    tests = tuple(
        np.sort(rows)
        for repeat in range(repeats)
        for rows in splitter(dataset, count, derive_seed(seed, dataset.name, "split", repeat))
    )
    if not all(len(rows) for rows in tests):
        raise UserError(
            f"{dataset.name}: stratifying into {count} folds leaves one empty. Lower cv.folds."
        )
    kind = "stratified" if stratify else "kfold"
    return Folds(dataset, tests, {"kind": kind, "folds": count, "repeats": repeats, "seed": seed})


def held_out(
    dataset: Dataset, train_rows: Sequence[int] | None, test_rows: int, seed: int
) -> Folds:
    """One test set of up to a third of the rows, and a fold for each size of training set.

    A smaller training set is part of a larger one. None is a single fold with all the other rows.
    """
    if dataset.n_rows < 3:
        raise UserError(f"{dataset.name} has too few rows to hold out a third.")
    rng = np.random.default_rng(derive_seed(seed, dataset.name, "split", 0))
    test, rest = np.split(rng.permutation(dataset.n_rows), [min(test_rows, dataset.n_rows // 3)])
    trains = tuple(np.sort(rest[:size]) for size in train_rows or [len(rest)])
    recipe = {"kind": "holdout", "train_rows": train_rows, "test_rows": test_rows, "seed": seed}
    return Folds(dataset, (np.sort(test),) * len(trains), recipe, trains)


def _shuffled(dataset: Dataset, count: int, seed: int) -> Iterator[IntArray]:
    kfold = KFold if dataset.groups is None else GroupKFold
    splits = kfold(count, shuffle=True, random_state=seed).split(dataset.X, groups=dataset.groups)
    return (test for _, test in splits)


def _stratified(dataset: Dataset, count: int, seed: int) -> Iterator[IntArray]:
    from skmultilearn.model_selection import IterativeStratification

    # The splitter does not shuffle, and it breaks ties with NumPy's global generator.
    order = np.random.default_rng(seed).permutation(dataset.n_rows)
    # It also takes labels in the order that it meets them, where the algorithm asks for the
    # rarest first. So it meets the rows that carry rare labels first.
    Y = as_csr(dataset.Y).astype(int)
    rarity = Y[order].multiply(len(order) - Y.sum(axis=0)).max(axis=1).toarray().ravel()
    order = order[np.argsort(-rarity, kind="stable")]
    with global_seed(seed):
        splits = IterativeStratification(n_splits=count, order=1).split(order, dataset.Y[order])
        return iter([order[test] for _, test in splits])
