import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import yaml

from tverskyml._files import spreadsheet_text
from tverskyml.analysis.names import CRITERIA, PAPER_METHODS, PAPER_SCENARIOS


def write_run(
    folder,
    *,
    datasets=10,
    methods=PAPER_METHODS,
    scenarios=PAPER_SCENARIOS,
    folds=3,
    edit=lambda scores: scores,
    facts=None,
    provenance=None,
    **config,
):
    """A made-up result folder, in which earlier methods tend to be better."""
    if isinstance(datasets, int):
        datasets = [f"set{i}" for i in range(datasets)]
    rows = [
        (dataset, fold, *scenario, method)
        for dataset, fold, scenario, method in product(datasets, range(folds), scenarios, methods)
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "fold", "gamma", "delta", "method"])
    rng = np.random.default_rng(0)
    level = 0.3 + 0.01 * scores["method"].map(list(methods).index)
    for column in [*CRITERIA, "fit_seconds", "predict_seconds"]:
        scores[column] = level + rng.uniform(0, 0.1, len(scores))
    scores = edit(scores)
    for column in ("dataset", "method"):
        scores[column] = scores[column].map(spreadsheet_text)

    folder.mkdir(parents=True, exist_ok=True)
    scores.to_csv(folder / "scores.csv", index=False)
    config = {
        "name": "paper",
        "scenarios": [list(scenario) for scenario in scenarios],
        "datasets": list(datasets),
        "methods": list(methods),
        "method_configs": {method: {"_target_": f"made_up.{method}"} for method in methods},
        "control": "proposed",
        "alpha": 0.05,
        "seed": 0,
        "base": {"_target_": "tverskyml.WekaNaiveBayes"},
        "cv": {"folds": folds},
        **config,
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    common = {"n_samples": 1200, "n_features": 30, "n_labels": 6, "cardinality": 1.5}
    common |= {"density": 0.25, "distinct_label_sets": 20, "folds": folds, "checksum": "abc"}
    provenance = {
        "format_version": 1,
        "command": "tverskyml run",
        "commit": None,
        "versions": {"numpy": "2.0"},
        "hardware": {"cpu": "made up", "cores": 2},
        "seconds": {"tasks": 12.34},
        "datasets": {name: common | (facts or {}).get(name, {}) for name in datasets},
        "missing_datasets": {},
        "failures": [],
        **(provenance or {}),
    }
    (folder / "provenance.json").write_text(json.dumps(provenance))
    return folder


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    def make(folder=None, **options):
        return write_run(folder or tmp_path_factory.mktemp("run"), **options)

    return make
