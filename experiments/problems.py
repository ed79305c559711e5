"""The problems on which TverskyClassifier is measured, each with one split."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from tverskyml.datasets import load_dataset

GENERATORS = ("rules", "linear")
_MOST_TRAINING_ROWS, _MOST_TEST_ROWS = 4000, 2000


class Problem(NamedTuple):
    X: Any
    Y: np.ndarray
    X_test: Any
    Y_test: np.ndarray


def problem(name: str, seed: int = 0) -> Problem:
    """A generator with 3,000 training rows, or a named dataset split 2:1 and cut to size."""
    if name in GENERATORS:
        X, Y = _generate(name, np.random.default_rng(seed))
        return Problem(X[:3000], Y[:3000], X[3000:], Y[3000:])
    data = load_dataset(name)
    return split(data.X, data.Y, seed)


def split(X: Any, Y: np.ndarray, seed: int = 0) -> Problem:
    test, train = np.split(np.random.default_rng(seed).permutation(len(Y)), [len(Y) // 3])
    train, test = train[:_MOST_TRAINING_ROWS], test[:_MOST_TEST_ROWS]
    return Problem(X[train], Y[train], X[test], Y[test])


def goemotions(part: str = "test") -> Problem:
    """The whole training file against ``part``, as TF-IDF of words and word pairs."""
    train, test = (
        pd.read_csv(_raw(f"goemotions/{name}.tsv.gz"), sep="\t", header=None, dtype=str)
        for name in ("train", part)
    )
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(train[0])
    labels = MultiLabelBinarizer(classes=[str(label) for label in range(28)])
    Y, Y_test = (labels.fit_transform(table[1].str.split(",")) for table in (train, test))
    return Problem(words.transform(train[0]), Y, words.transform(test[0]), Y_test)


def tox21() -> Problem:
    """TF-IDF of the SMILES strings' character 1- to 4-grams, split 2:1. Y holds NaN."""
    table = pd.read_csv(_raw("tox21/tox21.csv.gz")).sample(frac=1, random_state=0)
    test, train = table[: len(table) // 3], table[len(table) // 3 :]
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), min_df=3, lowercase=False)
    Y, Y_test = (part.filter(regex="^(NR|SR)-").to_numpy(float) for part in (train, test))
    return Problem(grams.fit_transform(train.SMILES), Y, grams.transform(test.SMILES), Y_test)


def _generate(name: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels that are independent given X, each following its own features."""
    if name == "rules":
        X = rng.normal(size=(5000, 40))
        a, b, c = np.array([rng.choice(40, 3, replace=False) for _ in range(20)]).T
        logits = 6 * (X[:, a] > 0.3) * (X[:, b] > -0.3) + X[:, c] - 4
    else:
        X = rng.normal(size=(5000, 50))
        logits = X @ rng.normal(scale=0.7, size=(50, 30)) - 5
    return X, (rng.random(logits.shape) < expit(logits)).astype(int)


def _raw(name: str) -> Path:
    return Path(os.environ["TVERSKYML_DATA_MIRROR"]) / "raw" / name
