"""Finds a study's datasets and splits them, and makes do where some cannot be had."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError, suggestion
from tverskyml.datasets import Dataset, load_dataset, read_dataset, read_like
from tverskyml.datasets.arrays import as_dataset
from tverskyml.datasets.catalog.entries import EMBEDDED, DatasetUnavailable, catalog
from tverskyml.datasets.dataset import times_in
from tverskyml.datasets.folds import (
    Folds,
    cross_validation,
    from_splitter,
    held_out,
    in_time,
    with_test_set,
    with_worse_training,
)
from tverskyml.datasets.related import groups_in
from tverskyml.datasets.shift import dealt_anew, shifted
from tverskyml.study.config.settings import Settings


@dataclass(frozen=True)
class Inputs:
    """All by dataset name: its folds, its path if it is a user's file, or why it is missing."""

    folds: dict[str, Folds]
    files: dict[str, str]
    missing: dict[str, str]


def check_names(settings: Settings, config_dir: Path | None, given: Mapping[str, Any]) -> None:
    known = list(catalog(config_dir))
    sources = (given.get(name, name) for name in settings.datasets)
    paths = [source for source in sources if isinstance(source, str) and source not in known]
    for source in paths:
        if Path(source).expanduser().exists():
            continue
        if Path(source).suffix or len(Path(source).parts) > 1:
            raise UserError(f"datasets: there is no file {source}.")
        raise UserError(
            f"unknown dataset {source!r}.{suggestion(source, known)} "
            "`tverskyml datasets` lists them all."
        )
    if not paths and (key := next(iter(settings.reading), None)):
        raise UserError(f"{key} names columns of your own files, but datasets lists no file.")


def load_inputs(
    settings: Settings, config_dir: Path | None, given: Mapping[str, Dataset | str], splitter: Any
) -> Inputs:
    """``given`` holds the datasets that Python passed, or the sources that it gave new names."""
    known = catalog(config_dir)

    def load(source: Dataset | str) -> Dataset:
        if isinstance(source, Dataset):
            return source
        if source in known:
            return load_dataset(source, config_dir=config_dir, **settings.preprocessing)
        dataset = read_dataset(Path(source).expanduser(), **settings.reading)
        return as_dataset(dataset.name, dataset)  # which refuses unknown labels

    datasets: dict[str, Dataset] = {}
    files, missing = {}, {}
    for source in settings.datasets:
        try:
            dataset = replace(load(given[source]), name=source) if source in given else load(source)
        except DatasetUnavailable as error:
            if settings.strict:
                raise
            missing[source] = str(error)
            continue
        if dataset.name in datasets:
            raise UserError(f"two datasets are named {dataset.name!r}. Rename a file.")
        if dataset.weights is not None:
            warnings.warn(f"{dataset.name} weights its rows, which a study ignores.", stacklevel=2)
        datasets[dataset.name] = dataset
        if source not in (*known, *given):
            files[dataset.name] = source
    if missing and set(datasets) <= set(EMBEDDED) and not settings.against:
        for name in EMBEDDED:
            try:
                datasets[name] = datasets.get(name) or load(name)
            except DatasetUnavailable:
                continue  # it comes with an extra that is not installed
    if not datasets:
        raise UserError(f"none of the datasets can be had: {next(iter(missing.values()))}")
    folds = {
        name: with_worse_training(
            _folds(dataset, settings, splitter), settings.seed, **vars(settings.train)
        )
        for name, dataset in datasets.items()
    }
    return Inputs(folds, files, missing)


def _folds(dataset: Dataset, settings: Settings, splitter: Any) -> Folds:
    cv, seed = settings.cv, settings.seed
    count = (cv.prefer_dataset_folds and dataset.info.get("folds")) or cv.folds
    # The catalog's datasets keep their published folds.
    find_copies = cv.find_copies and not dataset.is_from_catalog
    groups = (
        groups_in(dataset, count).numbers if find_copies or dataset.groups is not None else None
    )
    if splitter is not None:
        return from_splitter(dataset, groups, splitter, seed)
    if cv.kind == "fixed":
        test_set = read_like(Path(cv.test).expanduser(), dataset, labelled=True)
        return with_test_set(dataset, groups, test_set, cv.test, find_copies=find_copies)
    if cv.kind == "holdout":
        return held_out(dataset, groups, cv.train_rows, cv.test_rows, seed)
    if cv.kind == "time":
        if dataset.times is None and len(dates := dataset.date_columns()) == 1:
            dataset = replace(dataset, times=times_in(dataset, dates[0]))
        return in_time(dataset, groups, count)
    if cv.kind == "shift":
        folds = shifted(dataset, groups, cv.folds, cv.max_train_rows, cv.max_test_rows, seed)
        return dealt_anew(folds, seed) if cv.shuffled else folds
    stratify = cv.kind == "stratified"
    return cross_validation(dataset, groups, count, cv.repeats, seed, stratify=stratify)
