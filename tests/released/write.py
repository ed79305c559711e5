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
# Only a study feeds them, or they need `peers`.
NOT_STORED = r"tagging\.rivals|rivals\.text|Omikuji|NapkinXC"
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
        if "defaults" not in method and not re.search(NOT_STORED, method["_target_"]):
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


def notes(rng, n_rows, n_tags):
    """A table with a text, a number and a date, in which the first tags grow commoner."""
    tags = [
        {f"t{row % n_tags}", f"t{rng.integers(1 + 3 * row // n_rows)}"} for row in range(n_rows)
    ]
    words = [[f"w{tag}" for tag in sorted(row) if rng.random() < 0.7] for row in tags]
    table = {
        "note": [" ".join([*row, *(f"n{n}" for n in rng.integers(30, size=4))]) for row in words],
        "size": rng.normal(size=n_rows).round(2),
        "day": pd.date_range(end="2024-03-01", periods=n_rows).strftime("%Y-%m-%d"),
    }
    return pd.DataFrame(table), list(map(sorted, tags))


def write_tiny_network(texts):
    """Random weights, so that a fine-tuned model is small enough to keep."""
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizerFast

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(texts).split()))]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=2, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained("bert")
    vocabulary = {word: number for number, word in enumerate(words)}
    BertTokenizerFast(vocab=vocabulary, model_max_length=64).save_pretrained("bert")
    SentenceTransformer("bert", device="cpu").save("tiny", create_model_card=False)
    shutil.rmtree("bert")


def write_taggers(rng):
    """Model files, and the same models pickled beside some rows and all their answers to those."""
    from tverskyml import Promise, Rules, Tagger, TextEncoder

    (X, y), (new, new_tags) = notes(rng, 90, 4), notes(rng, 90, 4)
    numbers = pd.DataFrame(rng.normal(size=(200, 8)).round(2)).add_prefix("x")
    drifting = 3 * numbers + np.linspace(-2, 2, 200)[:, None] + rng.logistic(size=(200, 8)) > 0
    numbers["day"] = pd.date_range(end="2024-03-01", periods=200).strftime("%Y-%m-%d")
    write_tiny_network(X["note"])
    rules = Rules(exclusive=[["t2", "t3"]], implies={"t1": "t0"})
    cases = {
        "rules": (Tagger(rules=rules, average="macro"), pd.concat([X, X[:20]]), y + y[:20]),
        "calibrated": (Tagger(promise=Promise(precision=0.6)), X, y),
        "shortlists": (Tagger(promise=Promise(loss=0.8)), *notes(rng, 520, 510)),
        "numbers": (Tagger(), numbers, drifting.astype(int)),
        "encoder": (Tagger(encoder="all-MiniLM-L6-v2"), X[:30], y[:30]),
        "fine_tuned": (Tagger(encoder=TextEncoder("tiny", fine_tune=True)), X[:30], y[:30]),
    }
    Path("taggers").mkdir()
    for name, (tagger, table, tags) in cases.items():
        tagger.set_params(random_state=0).fit(table, tags)
        if name == "calibrated":
            tagger.calibrate(new, new_tags)
        if name == "fine_tuned":
            tagger.encoder_.set_params(model="tiny")  # in place of its absolute path
        tagger.save(f"taggers/{name}.model")
        rows = table.iloc[np.linspace(0, len(table) - 1, 12, dtype=int)].to_dict("list")
        answers = {
            "predict_tags": tagger.predict_tags(rows),
            "predict_proba": np.asarray(tagger.predict_proba(rows)),
            "estimate": tagger.estimate()["value"].to_dict(),
        }
        joblib.dump((tagger, rows, answers), f"taggers/{name}.joblib", compress=("xz", 9))

    pd.concat([X[:20].assign(tags=list(map(";".join, y[:20])))] * 2).to_csv(
        "twice.csv", index=False
    )
    command(f"run {STUDY.replace('parcels', 'twice')} n_jobs=1 report=false output=twice")
    Path("twice/.lock").unlink(missing_ok=True)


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
    if hasattr(tverskyml, "Promise"):
        write_taggers(rng)
    joblib.dump({"models": models, **objects}, "pickles.joblib", compress=("xz", 9))
    shutil.rmtree("__pycache__", ignore_errors=True)


if __name__ == "__main__":
    checkout, folder = (Path(word).resolve() for word in sys.argv[1:])
    folder.mkdir()
    os.chdir(folder)
    main(checkout)
