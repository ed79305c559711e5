"""Which rows each fold tests on."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

from tverskyml._errors import UserError
from tverskyml._typing import IntArray
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.encoding import encode


@dataclass(frozen=True, eq=False)
class Folds:
    """A dataset, and for each fold the rows to test on, or a test set of its own."""

    dataset: Dataset
    tests: tuple[IntArray | Dataset, ...]

    def split(self, fold: int) -> tuple[Dataset, Dataset]:
        """The training and test sets, with text categories learnt from the training rows."""
        test = self.tests[fold]
        if isinstance(test, Dataset):
            return encode(self.dataset, test)
        train = np.delete(np.arange(len(self.dataset.Y)), test)
        return encode(self.dataset.take(train), self.dataset.take(test))

    def checksum(self, fold: int) -> str:
        test = self.tests[fold]
        return digest(
            self.dataset.checksum, test.checksum if isinstance(test, Dataset) else test.tolist()
        )


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()


def derive_seed(*identity: object) -> int:
    """A seed below 2³¹ that depends on ``identity`` alone."""
    return int(digest(*identity), 16) % 2**31


def cross_validation(
    dataset: Dataset, count: int, repeats: int, seed: int, *, stratify: bool
) -> Folds:
    """``count`` folds for each repeat. Unless stratified, they keep the dataset's groups whole."""
    groups = dataset.groups
    size, unit = (len(dataset.Y), "rows") if groups is None else (len(set(groups)), "groups")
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
    return Folds(dataset, tests)


def _shuffled(dataset: Dataset, count: int, seed: int) -> Iterator[IntArray]:
    kfold = KFold if dataset.groups is None else GroupKFold
    splits = kfold(count, shuffle=True, random_state=seed).split(dataset.Y, groups=dataset.groups)
    return (test for _, test in splits)


def _stratified(dataset: Dataset, count: int, seed: int) -> Iterator[IntArray]:
    from skmultilearn.model_selection import IterativeStratification

    # The splitter does not shuffle, and it breaks ties with NumPy's global generator.
    order = np.random.default_rng(seed).permutation(len(dataset.Y))
    # It also takes labels in the order that it meets them, where the algorithm asks for the
    # rarest first. So it meets the rows that carry rare labels first.
    rarest = np.where(dataset.Y[order], dataset.Y.sum(axis=0), len(order)).min(axis=1)
    order = order[np.argsort(rarest, kind="stable")]
    np.random.seed(seed)  # noqa: NPY002
    splits = IterativeStratification(n_splits=count, order=1).split(order, dataset.Y[order])
    return (order[test] for _, test in splits)
