"""Opens the folders of release 0.1.0. Their tasks hold no rows, so the folds are made again."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml.datasets import Dataset, load_dataset, read_dataset, read_like
from tverskyml.datasets.folds import Folds, cross_validation, with_test_set
from tverskyml.metrics.criterion import PAPER_CRITERIA
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import RowKey
from tverskyml.results.scores_file import rows_of
from tverskyml.results.store import Reference, StoredTask, read_archive


def migrate(
    provenance: dict[str, Any], config: Mapping[str, Any], columns: Collection[str]
) -> None:
    """Add to the provenance what format 2 records there, and format 1 left to the config."""
    if "rank_loss" in columns:
        provenance["criteria"] = {"rank_loss": {"needs": "scores"}}
    cv = config.get("cv") or {}
    kind, repeats = cv.get("kind", "kfold"), cv.get("repeats", 1)
    for name, facts in provenance["datasets"].items():
        facts["own"] = name in config.get("dataset_files", {})
        if kind == "fixed":
            facts["split"] = {"kind": kind, "test": cv["test"]}
        else:
            count, seed = facts.get("folds", 0) // repeats, config.get("seed")
            facts["split"] = {"kind": kind, "folds": count, "repeats": repeats, "seed": seed}


def references(folder: Path, results: PlainResults) -> dict[RowKey, Reference]:
    old = _OldFolder(folder, results)
    return {row: _InOldFolder(old, row) for row in rows_of(results.scores)}


@dataclass(frozen=True, eq=False)
class _OldFolder:
    folder: Path
    results: PlainResults
    _folds: dict[str, Folds | UserError] = field(default_factory=dict)

    @cached_property
    def paths(self) -> dict[RowKey, Path]:
        """Tasks of earlier runs lie there too, so each row is matched by its scores and time."""
        tasks: dict[tuple[Any, ...], dict[str, Path]] = defaultdict(dict)
        for path in sorted(self.folder.glob("tasks/*.npz")):
            with suppress(Exception):  # a damaged task leaves its row without predictions
                record, _ = read_archive(path)
                tasks[_signature(record | record["scores"])][record["method"]] = path
        paths = {}
        scores = self.results.scores
        for row, values in zip(rows_of(scores), scores.to_dict("records"), strict=True):
            # Two methods with one config shared a task, which bears the name of either.
            if alike := tasks.get(_signature(values)):
                paths[row] = alike.get(row.method) or min(alike.values())
        return paths

    def folds(self, name: str) -> Folds:
        if name not in self._folds:
            try:
                self._folds[name] = self._split(self._load(name))
            except UserError as error:
                self._folds[name] = UserError(
                    f"{self.folder} is in format 1, so its predictions on {name} can be matched "
                    f"to rows only with the data at hand: {error}"
                )
        if isinstance(found := self._folds[name], UserError):
            raise found
        return found

    def _load(self, name: str) -> Dataset:
        config = self.results.config
        if name in config["dataset_files"]:
            dataset = read_dataset(
                Path(config["dataset_files"][name]).expanduser(),
                config["labels"],
                id_column=config["id_column"],
                group_column=config["group_column"],
                categorical=config["categorical"] or (),
            )
        else:
            dataset = load_dataset(name, **config["preprocessing"])
        if dataset.checksum != self.results.datasets[name]["checksum"]:
            raise UserError("the data has changed since the run.")
        return dataset

    def _split(self, dataset: Dataset) -> Folds:
        split = self.results.datasets[dataset.name]["split"]
        if split["kind"] == "fixed":
            test_set = read_like(Path(split["test"]).expanduser(), dataset, labelled=True)
            return with_test_set(dataset, test_set, split["test"])
        counts = split["folds"], split["repeats"], split["seed"]
        return cross_validation(dataset, *counts, stratify=split["kind"] == "stratified")


@dataclass(frozen=True)
class _InOldFolder:
    old: _OldFolder
    row: RowKey
    chosen: Mapping[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.old.folder

    @property
    def key(self) -> str | None:
        return self.old.paths[self.row].stem if self.row in self.old.paths else None

    def task(self) -> StoredTask:
        if self.key is None:
            raise UserError(f"{self.old.folder} has no task for {self.row}. Repeat the run.")
        folds = self.old.folds(self.row.dataset)
        record, arrays = read_archive(self.old.paths[self.row])
        rows, predictions = folds.tests[self.row.fold], arrays["predictions"]
        truth = folds.tested.Y[rows]
        # Nothing else vouches for the folds that were made again, or for a separate test file.
        same = truth.shape == predictions.shape
        if not same or abs((truth != predictions).mean() - record["scores"]["hamming"]) > 1e-9:
            raise UserError(
                f"{self.old.folder}: the test rows of {self.row.dataset} are no longer those that "
                "were scored. Restore the data, or repeat the run."
            )
        names = folds.dataset.label_names
        return StoredTask(self.key, self.row, record["scores"], names, rows, truth, predictions)

    def label_scores(self, task: StoredTask) -> None:
        return None


def _signature(values: Mapping[Any, Any]) -> tuple[Any, ...]:
    names = ("dataset", "fold", "gamma", "delta", *PAPER_CRITERIA)
    return (*(values[name] for name in names), round(values["fit_seconds"] * 1e5))
