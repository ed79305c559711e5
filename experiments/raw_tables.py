"""From raw tables to tags: reading speed, growth with the rows of text, GoEmotions and Tox21.

Usage: python experiments/raw_tables.py FOLDER [reading] [growth] [goemotions] [tox21]
FOLDER holds goemotions/{train,dev,test}.tsv.gz, goemotions/labels.txt.gz and tox21/tox21.csv.gz.
"""

import gzip
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from common import ONE_THREAD, load_kernels, save, timed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer, Normalizer

from tverskyml.datasets import read_dataset

COMMENTS = ["--columns", "text,tags,id", "--labels", "tags", "--id-column", "id"]
F1 = ["--gamma", "0.5", "--delta", "0.5"]


# A child inherits its parent's peak memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])
"""


def command(*words: object) -> dict[str, float]:
    """Run tverskyml, and return its CPU seconds and its peak memory (on Linux)."""
    arguments = [sys.executable, "-c", MEASURE, sys.executable, "-m", "tverskyml", *map(str, words)]
    usage = subprocess.check_output(arguments, env={**ONE_THREAD, "LOKY_MAX_CPU_COUNT": "1"})
    user, system, peak = map(float, usage.split())
    return {"seconds": user + system, "peak_mib": peak / 1024}


def reading(_: Path, scratch: Path) -> list[dict[str, Any]]:
    rng, path, rows = np.random.default_rng(0), scratch / "big.csv", []
    frame = pd.DataFrame(rng.random((100_000, 50)).round(6)).add_prefix("x")
    labels = pd.DataFrame(rng.integers(0, 2, (100_000, 10))).add_prefix("y")
    quoted = frame.assign(x0=rng.choice(["rock, live", "pop"], 100_000)).mask(frame < 0.01)
    files = {"numbers": (frame, ",", "."), "quotes and gaps": (quoted, ",", ".")}
    for name, (table, sep, decimal) in {**files, "decimal commas": (frame, ";", ",")}.items():
        table.join(labels).to_csv(path, index=False, sep=sep, decimal=decimal)
        theirs = timed(partial(pd.read_csv, path, sep=sep, decimal=decimal), 20)[1]
        ours = timed(partial(read_dataset, path, "y*"), 20)[1]
        rows.append({"file": name, "pandas": theirs, "ours": ours, "ratio": ours / theirs})
    return rows


def growth(folder: Path, scratch: Path) -> list[dict[str, Any]]:
    lines = gzip.decompress((folder / "goemotions/train.tsv.gz").read_bytes()).splitlines(True)
    train, new, rows = scratch / "train.tsv", scratch / "new.tsv", []
    for n in (3_900, 39_000):
        train.write_bytes(b"".join(lines[:n]))
        new.write_bytes(b"".join(lines[-n // 10 :]))
        cost = command("predict", train, new, *COMMENTS, *F1, "-o", scratch / "out.csv")
        rows.append({"rows": n, **cost})
    return rows


def goemotions(folder: Path, scratch: Path) -> list[dict[str, Any]]:
    """The rivals tune their penalty and threshold on the dev file, which ours never sees."""
    paths = [folder / f"goemotions/{part}.tsv.gz" for part in ("train", "dev", "test")]
    frames = [pd.read_csv(path, sep="\t", names=["text", "tags", "id"]) for path in paths]
    binarizer = MultiLabelBinarizer(classes=list(map(str, range(28))))
    Y, Y_dev, Y_test = (binarizer.fit_transform(f["tags"].str.split(",")) for f in frames)
    score = partial(f1_score, average="samples", zero_division=0)

    model, output = scratch / "m.model", scratch / "out.csv"
    names = ["--tag-names", folder / "goemotions/labels.txt.gz"]
    cost = command("fit", paths[0], *COMMENTS, *names, *F1, "-o", model)
    command("predict", "--model", model, paths[2], "-o", output)
    command("evaluate", "--model", model, paths[2])
    ours = score(Y_test, pd.read_csv(output).iloc[:, 1:29])
    rows = [{"method": "tverskyml fit", "f1": ours, **cost}]

    tf_idf = partial(TfidfVectorizer, sublinear_tf=True, min_df=2)
    words = tf_idf(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2))
    letters = tf_idf(analyzer="char_wb", ngram_range=(4, 4))
    vectorizers = {
        "logistic, words": tf_idf(),
        "logistic, our features": make_pipeline(make_union(words, letters), Normalizer()),
    }
    for name, vectorizer in vectorizers.items():
        X = vectorizer.fit_transform(frames[0]["text"])
        held_out, trials = [vectorizer.transform(f["text"]) for f in frames[1:]], []
        for C in (1, 2, 4, 8):
            rival = partial(LogisticRegression, C=C, solver="liblinear", dual=True, tol=0.01)
            models = [rival(random_state=0).fit(X, y) for y in Y.T]
            scores = [np.column_stack([m.predict_proba(Z)[:, 1] for m in models]) for Z in held_out]
            for threshold in np.arange(0.1, 0.55, 0.05):
                dev, test = ((p > threshold) | (p == p.max(axis=1)[:, None]) for p in scores)
                trials.append((score(Y_dev, dev), test))
        rows.append({"method": name, "f1": score(Y_test, max(trials, key=lambda t: t[0])[1])})
    return rows


def tox21(folder: Path, scratch: Path) -> list[dict[str, Any]]:
    """Every fifth row is held out."""
    frame = pd.read_csv(folder / "tox21/tox21.csv.gz")
    train, test, output = scratch / "train.csv", scratch / "test.csv", scratch / "out.csv"
    frame[frame.index % 5 > 0].to_csv(train, index=False)
    frame[::5].to_csv(test, index=False)
    options = ["--labels", "NR-*,SR-*", "--unknown-labels", "--ignore", "ID,Molecule,DSSTox_CID"]
    cost = command("predict", train, test, *options, "--probabilities", "-o", output)
    truth, found = pd.read_csv(test).filter(regex="^[NS]R-"), pd.read_csv(output)
    areas = [
        roc_auc_score(y.dropna(), found[f"{name}_probability"][y.notna()])
        for name, y in truth.items()
    ]
    return [{"mean_auc": np.mean(areas), **cost}]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reading, growth, goemotions, tox21)}
    load_kernels()
    for name in sys.argv[2:] or parts:
        with TemporaryDirectory() as scratch:
            save(pd.DataFrame(parts[name](Path(sys.argv[1]), Path(scratch))), f"tables_{name}")
