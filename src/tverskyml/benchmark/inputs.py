"""Finds a study's datasets, and makes do where some cannot be had."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tverskyml._errors import UserError, suggestion
from tverskyml.benchmark.splits import Folds, cross_validation
from tverskyml.datasets.catalog.entries import EMBEDDED, DatasetUnavailable, catalog, load_dataset
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.read import read_dataset, read_like


@dataclass(frozen=True)
class Inputs:
    """All by dataset name: its folds, its path if it is a user's file, or why it is missing."""

    folds: dict[str, Folds]
    files: dict[str, str]
    missing: dict[str, str]


def load_inputs(config: Mapping[str, Any], config_dir: Path | None) -> Inputs:
    known = catalog(config_dir)
    _check_names(config, list(known))

    def load(name: str) -> Dataset:
        return load_dataset(name, config_dir=config_dir, **config["preprocessing"])

    datasets: dict[str, Dataset] = {}
    files, missing = {}, {}
    for source in config["datasets"]:
        try:
            dataset = load(source) if source in known else _read(source, config)
        except DatasetUnavailable as error:
            if config["strict"]:
                raise
            missing[source] = str(error)
            continue
        if dataset.name in datasets:
            raise UserError(f"two datasets are named {dataset.name!r}. Rename a file.")
        datasets[dataset.name] = dataset
        if source not in known:
            files[dataset.name] = source
    if missing and set(datasets) <= set(EMBEDDED):
        for name in EMBEDDED:
            try:
                datasets[name] = datasets.get(name) or load(name)
            except DatasetUnavailable:
                continue  # it comes with an extra that is not installed
    folds = {
        name: _folds(dataset, config, None if name in files else known[name].get("folds"))
        for name, dataset in datasets.items()
    }
    return Inputs(folds, files, missing)


def missing_notice(inputs: Inputs) -> str:
    return (
        f"Missing {len(inputs.missing)} of the study's datasets: {', '.join(inputs.missing)}.\n"
        f"  The first: {next(iter(inputs.missing.values()))}\n"
        "  To get them, run again with a network and without TVERSKYML_OFFLINE, or point "
        "TVERSKYML_DATA_MIRROR at a folder that holds them.\n"
        f"  Running on: {', '.join(inputs.folds)}."
    )


def _check_names(config: Mapping[str, Any], known: list[str]) -> None:
    paths = [source for source in config["datasets"] if source not in known]
    for source in paths:
        if Path(source).expanduser().exists():
            continue
        if Path(source).suffix or len(Path(source).parts) > 1:
            raise UserError(f"datasets: there is no file {source}.")
        raise UserError(
            f"unknown dataset {source!r}.{suggestion(source, known)} "
            "`tverskyml datasets` lists them all."
        )
    for key in ("labels", "id_column", "group_column", "categorical"):
        if config[key] is not None and not paths:
            raise UserError(f"{key} names columns of your own files, but datasets lists no file.")


def _read(path: str, config: Mapping[str, Any]) -> Dataset:
    return read_dataset(
        Path(path).expanduser(),
        config["labels"],
        id_column=config["id_column"],
        group_column=config["group_column"],
        categorical=config["categorical"] or (),
    )


def _folds(dataset: Dataset, config: Mapping[str, Any], own_count: int | None) -> Folds:
    cv = config["cv"]
    if cv["kind"] == "fixed":
        return Folds(dataset, (read_like(Path(cv["test"]).expanduser(), dataset, labelled=True),))
    count = own_count if own_count and cv["prefer_dataset_folds"] else cv["folds"]
    return cross_validation(
        dataset, count, cv["repeats"], config["seed"], stratify=cv["kind"] == "stratified"
    )
