"""Which rows each fold trains and tests on."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold, check_cv

from tverskyml._util.arrays import (
    IntArray,
    Matrix,
    as_csr,
    dense,
    dense_unless_huge,
    global_seed,
    summed_by,
)
from tverskyml._util.digest import derive_seed, digest
from tverskyml._util.errors import UserError
from tverskyml._util.words import counted
from tverskyml.classifier.holding_out.folds import with_whole_groups
from tverskyml.classifier.holding_out.times import later_splits
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.related import related_across


class LabelNoise(NamedTuple):
    """Shares of the cells to invert, and to set to 0. A greater share includes a smaller."""

    flipped: float
    hidden: float
    seed: int

    def __call__(self, Y: Matrix, fold: int) -> Matrix:
        rng, Y = np.random.default_rng([self.seed, fold]), dense(Y)
        is_flipped, is_hidden = (
            rng.permutation(Y.size).reshape(Y.shape) < round(share * Y.size)
            for share in (self.flipped, self.hidden)
        )
        return (((Y == 1) ^ is_flipped) & ~is_hidden).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Folds:
    """A dataset and its folds.

    Attributes:
        tests: for each fold, the rows to test on.
        recipe: how they were chosen, for the record.
        trains: for each fold, the rows to train on. By default, all that it does not test.
        test_set: a second dataset, to which ``tests`` then refers.
        groups: a number for each row's group, if any rows are related. Each stays in one fold.
        noise: what is done to the training labels.
    """

    dataset: Dataset
    tests: tuple[IntArray, ...]
    recipe: Mapping[str, Any] = field(default_factory=dict)
    trains: tuple[IntArray, ...] | None = None
    test_set: Dataset | None = None
    groups: IntArray | None = None
    noise: LabelNoise | None = None

    @property
    def tested(self) -> Dataset:
        return self.test_set or self.dataset

    def split(self, fold: int) -> tuple[Dataset, Dataset]:
        """The training and test sets. They have times only where the folds follow those."""
        given = replace(self.dataset, times=self.dataset.times if self._is_in_time else None)
        if given.groups is None:
            given = replace(given, groups=self.groups)
        train = replace(given.take(self.train(fold)), Y=self._train_labels(fold))
        return train, (self.test_set or given).take(self.tests[fold])

    def _train_labels(self, fold: int) -> Matrix:
        Y = dense_unless_huge(self.dataset.Y[self.train(fold)])
        return self.noise(Y, fold) if self.noise else Y

    @property
    def _is_in_time(self) -> bool:
        return self.recipe.get("kind") == "time"

    def train_counts(self, fold: int) -> tuple[IntArray, int]:
        """How many training rows have each label, and how many rows there are."""
        Y = self._train_labels(fold)
        return Y.sum(axis=0, dtype=np.int64), Y.shape[0]

    def checksum(self, fold: int) -> str:
        rows = self.train(fold).tolist(), self.tests[fold].tolist()
        times = [repr(np.asarray(self.dataset.times).tolist())] if self._is_in_time else []
        return digest(self.dataset.checksum, self.tested.checksum, rows, *times, *self.noise or ())

    @cached_property
    def facts(self) -> dict[str, Any]:
        checksum = digest([self.checksum(fold) for fold in range(len(self.tests))])
        split = {**self.recipe, "checksum": checksum}
        own = not self.dataset.is_from_catalog
        facts = {**self.dataset.facts(), "folds": len(self.tests), "split": split, "own": own}
        absent = [np.mean(self.tested.Y[rows].sum(axis=0) == 0) for rows in self.tests]
        facts["absent_labels"] = float(np.mean(absent))
        if self.trains is not None:
            facts["test_to_train"] = sum(map(len, self.tests)) / sum(map(len, self.trains))
        return facts

    def train(self, fold: int) -> IntArray:
        if self.trains is not None:
            return self.trains[fold]
        return np.delete(np.arange(self.dataset.n_rows), self.tests[fold])


def with_worse_training(
    folds: Folds, seed: int, *, share: float, flipped: float, hidden: float
) -> Folds:
    """Each fold keeps a ``share`` of its training rows, group by group. The test rows stay."""
    if (share, flipped, hidden) == (1, 0, 0):
        return folds
    seed = derive_seed(seed, folds.dataset.name, "train")
    group = np.arange(folds.dataset.n_rows) if folds.groups is None else folds.groups
    place = np.random.default_rng(seed).permutation(group.max() + 1)[group]
    trains = (
        np.sort(rows[np.argsort(place[rows], kind="stable")[: max(2, round(share * len(rows)))]])
        for rows in map(folds.train, range(len(folds.tests)))
    )
    return replace(
        folds,
        recipe={**folds.recipe, "train": {"share": share, "flipped": flipped, "hidden": hidden}},
        trains=tuple(trains),
        noise=LabelNoise(flipped, hidden, seed) if flipped or hidden else None,
    )


def with_test_set(
    dataset: Dataset, groups: IntArray | None, test_set: Dataset, path: str, *, find_copies: bool
) -> Folds:
    """The test set is fixed, so training gives up the rows that are related to it."""
    train, test = np.arange(dataset.n_rows), np.arange(test_set.n_rows)
    if find_copies and (is_shared := related_across(dataset, test_set)[0]).any():
        train = train if is_shared.all() else train[~is_shared]
        outcome = "That flatters every method" if is_shared.all() else "No method trains on them"
        warnings.warn(
            f"{dataset.name} has {counted(is_shared.sum(), 'row')} with a copy or a group in "
            f"{path}. {outcome}. cv.find_copies=false takes the files as they are.",
            stacklevel=2,
        )
    return Folds(dataset, (test,), {"kind": "fixed", "test": path}, (train,), test_set, groups)


def from_splitter(dataset: Dataset, groups: IntArray | None, splitter: Any, seed: int) -> Folds:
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
    if groups is not None:
        pairs = with_whole_groups(pairs, groups, derive_seed(seed, dataset.name, "groups"))
    if not pairs or not all(len(part) for pair in pairs for part in pair):
        raise UserError(f"cv: {kind} leaves a fold of {dataset.name} without rows.")
    if any(np.isin(test, train).any() for train, test in pairs):
        message = f"cv: {kind} tests rows of {dataset.name} that it trains on, which flatters."
        warnings.warn(message, stacklevel=2)
    trains, tests = zip(*pairs, strict=True)
    return Folds(
        dataset, tests, {"kind": kind, "folds": len(tests), "seed": seed}, trains, groups=groups
    )


def cross_validation(
    dataset: Dataset,
    groups: IntArray | None,
    count: int,
    repeats: int,
    seed: int,
    *,
    stratify: bool,
) -> Folds:
    """``count`` folds for each repeat, or as many as there are groups."""
    if count > dataset.n_rows:
        raise UserError(
            f"{dataset.name} has {dataset.n_rows} rows, too few for {count} folds. Lower cv.folds."
        )
    if groups is not None and count > groups.max() + 1:
        count = int(groups.max()) + 1
        warnings.warn(
            f"{dataset.name} has only {count} groups, and so as many folds.", stacklevel=2
        )
    splitter = _stratified if stratify else _shuffled
    seeds = (derive_seed(seed, dataset.name, "split", repeat) for repeat in range(repeats))
    tests = tuple(
        np.sort(rows) for each in seeds for rows in splitter(dataset, groups, count, each)
    )
    if not all(len(rows) for rows in tests):
        raise UserError(
            f"{dataset.name}: stratifying into {count} folds leaves one empty. Lower cv.folds."
        )
    kind = "stratified" if stratify else "kfold"
    recipe = {"kind": kind, "folds": count, "repeats": repeats, "seed": seed}
    return Folds(dataset, tests, recipe, groups=groups)


def in_time(dataset: Dataset, groups: IntArray | None, count: int) -> Folds:
    """The rows in ``count`` + 1 periods. Each but the first is tested, after all earlier ones."""
    if dataset.times is None:
        raise UserError(f"cv=time needs times, which {dataset.name} lacks. Name its time_column.")
    splits = list(later_splits(dataset.times, groups, np.linspace(0, 1, count + 2)[1:-1].tolist()))
    if not splits:
        raise UserError(f"no row of {dataset.name} is later than another. Check its times.")
    if len(splits) < count:
        warnings.warn(
            f"the times of {dataset.name} allow {counted(len(splits), 'fold')}.", stacklevel=2
        )
    if n_undated := np.isnan(dataset.times).sum():
        warnings.warn(
            f"folds in time leave out {counted(n_undated, 'row')} of {dataset.name} with no time.",
            stacklevel=2,
        )
    trains, tests = zip(*splits, strict=True)
    return Folds(dataset, tests, {"kind": "time", "folds": len(tests)}, trains, groups=groups)


def held_out(
    dataset: Dataset,
    groups: IntArray | None,
    train_rows: Sequence[int] | None,
    test_rows: int,
    seed: int,
) -> Folds:
    """One test set of up to a third of the rows, and a fold for each size of training set.

    A smaller training set is part of a larger one. None is a single fold with all the other rows.
    """
    if dataset.n_rows < 3:
        raise UserError(f"{dataset.name} has too few rows to hold out a third.")
    rng = np.random.default_rng(derive_seed(seed, dataset.name, "split", 0))
    group = np.arange(dataset.n_rows) if groups is None else groups
    place = np.argsort(rng.permutation(group.max() + 1))[group]
    ends = np.bincount(place).cumsum()[:-1]
    end = ends[abs(ends - min(test_rows, dataset.n_rows // 3)).argmin()]
    test, rest = np.split(np.argsort(place, kind="stable"), [end])
    trains = tuple(np.sort(rest[:size]) for size in train_rows or [len(rest)])
    recipe = {"kind": "holdout", "train_rows": train_rows, "test_rows": test_rows, "seed": seed}
    return Folds(dataset, (np.sort(test),) * len(trains), recipe, trains, groups=groups)


def _shuffled(
    dataset: Dataset, groups: IntArray | None, count: int, seed: int
) -> Iterator[IntArray]:
    kfold = KFold if groups is None else GroupKFold
    names = groups if groups is None or dataset.groups is None else dataset.groups
    splits = kfold(count, shuffle=True, random_state=seed).split(dataset.X, groups=names)
    return (test for _, test in splits)


def _stratified(
    dataset: Dataset, groups: IntArray | None, count: int, seed: int
) -> Iterator[IntArray]:
    """A group counts as one row, which has all of its labels."""
    if groups is None:
        return _spread_labels(dataset.Y, count, seed)
    tests = list(
        _spread_labels(sparse.csr_array(summed_by(groups, as_csr(dataset.Y)) > 0), count, seed)
    )
    if not all(map(len, tests)):
        return _shuffled(dataset, groups, count, seed)
    return (np.flatnonzero(np.isin(groups, test)) for test in tests)


def _spread_labels(labels: Matrix, count: int, seed: int) -> Iterator[IntArray]:
    from skmultilearn.model_selection import IterativeStratification

    # The splitter does not shuffle, and it breaks ties with NumPy's global generator.
    order = np.random.default_rng(seed).permutation(labels.shape[0])
    # It also takes labels in the order that it meets them, where the algorithm asks for the
    # rarest first. So it meets the rows that carry rare labels first.
    Y = as_csr(labels).astype(int)
    rarity = Y[order].multiply(len(order) - Y.sum(axis=0)).max(axis=1).toarray().ravel()
    order = order[np.argsort(-rarity, kind="stable")]
    with global_seed(seed):
        splits = IterativeStratification(n_splits=count, order=1).split(order, labels[order])
        return iter([order[test] for _, test in splits])
