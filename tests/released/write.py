"""Stores what a user of the installed release might: `python write.py CHECKOUT FOLDER`.

It uses only public names, so it runs under every release. Never write a folder a second time.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import yaml
from hydra.utils import instantiate
from omegaconf import OmegaConf

import tverskyml
from tverskyml.datasets import read_dataset
from tverskyml.metrics import make_tversky_scorer

FEW = {"n_estimators": 3, "n_trees": 3, "n_rules": 3, "n_chains": 2, "max_iter": 3}
STUDY = "datasets=[parcels.csv] labels=tags methods=[br,jansche] cv.folds=2 scenarios=[[2,1]]"


def public_paths(checkout):
    paths = set()
    for file in checkout.glob("conf/**/*.yaml"):
        paths |= set(re.findall(r"tverskyml\.[\w.]+", file.read_text()))
    for section in (checkout / "docs/api.md").read_text("utf-8").split("\n## "):
        for name, module in re.findall(r"`(\w+)`, from `(tverskyml[\w.]*)`", section):
            paths.add(f"{module}.{name}")
        for module in re.findall(r"`from (tverskyml[\w.]*) import", section):
            paths |= {f"{module}.{name}" for name in __import__(module, fromlist=["*"]).__all__}
    return sorted(paths)


def estimators(checkout):
    """Each method's config, and binary relevance on each base."""

    def read(group):
        files = sorted(checkout.glob(f"conf/{group}/*.yaml"))
        return {file.stem: yaml.safe_load(file.read_text()) for file in files}

    bases, methods = read("base"), read("method")
    pairs = {name: (config, bases["naive_bayes"]) for name, config in methods.items()}
    pairs |= {f"br on {name}": (methods["br"], base) for name, base in bases.items()}
    for name, (method, base) in pairs.items():
        if "defaults" not in method:
            config = OmegaConf.create({"base": base, "method": method})
            model = instantiate(config.method, _convert_="all")
            few = {key: FEW.get(key.split("__")[-1]) for key in model.get_params()}
            yield name, model.set_params(**{key: size for key, size in few.items() if size})


def write_table(rng):
    kilos, days = rng.integers(1, 5, 40), rng.integers(10, 14, 40)
    table = {
        "mass": [f"{each}kg" for each in kilos],
        "sent": [f"2024-03-{each}" for each in days],
        "note": [f"the box was left at the {w} door" for w in rng.choice(["front", "back"], 40)],
        "price": rng.normal(size=40).round(2),
        "tags": [
            f"{'heavy' if k > 2 else 'light'};{d % 2}x" for k, d in zip(kilos, days, strict=True)
        ],
    }
    pd.DataFrame(table).to_csv("parcels.csv", index=False)


def command(words):
    subprocess.run([sys.executable, "-m", "tverskyml", *words.split()], check=True)


def main(checkout):
    Path("paths.json").write_text(json.dumps(public_paths(checkout), indent=1) + "\n")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24, 3))
    Y = (X + rng.normal(size=X.shape) > 0).astype(int)
    models = {name: (model.fit(X, Y), X, model.predict(X)) for name, model in estimators(checkout)}
    write_table(rng)
    command(f"run {STUDY} n_jobs=1 report=false output=study")
    Path("study/.lock").unlink(missing_ok=True)
    objects = {
        "dataset": read_dataset("parcels.csv", "tags"),
        "scorer": make_tversky_scorer(gamma=2, delta=1),
    }
    if hasattr(tverskyml, "Tagger"):
        table = pd.read_csv("parcels.csv")
        tagger = tverskyml.Tagger(random_state=0).fit(table.drop(columns="tags"), table["tags"])
        decoder = tverskyml.TverskyDecoder().fit(X, Y)
        rows = table.to_dict("list")
        models["tagger"] = tagger, rows, tagger.predict(table)
        models["decoder"] = decoder, X, decoder.predict(X)
        command("fit parcels.csv --labels tags --missing Unknown -o parcels.model")
        command("predict --model parcels.model parcels.csv --probabilities -o predicted.csv")
    joblib.dump({"models": models, **objects}, "pickles.joblib", compress=("xz", 9))
    shutil.rmtree("__pycache__", ignore_errors=True)


if __name__ == "__main__":
    checkout, folder = (Path(word).resolve() for word in sys.argv[1:])
    folder.mkdir()
    os.chdir(folder)
    main(checkout)
