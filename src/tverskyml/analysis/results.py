"""Read a result folder, and refuse one that cannot be trusted."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from tverskyml._errors import UserError
from tverskyml._files import spreadsheet_text
from tverskyml.analysis.names import CRITERIA, Scenario

FORMAT_VERSION = 1
KEY = ["dataset", "fold", "gamma", "delta", "method"]
SECONDS = ["fit_seconds", "predict_seconds"]
_OPTIONAL = ["rank_loss", "expected_loss", "proved_optimal"]
_REPEAT = "Repeat the run to write it again."


@dataclass(frozen=True, eq=False)
class Results:
    """A run's three files. ``datasets`` leaves out those that the run could not load."""

    config: dict[str, Any]
    provenance: dict[str, Any]
    scores: pd.DataFrame
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    scenarios: tuple[Scenario, ...]

    def facts(self, dataset: str) -> dict[str, Any]:
        return self.provenance["datasets"].get(dataset, {})


def load_results(folder: Path) -> Results:
    """The configuration, provenance and scores in ``folder``."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder. Give the output folder of `tverskyml run`.")
    provenance = _mapping(folder / "provenance.json", json.loads)
    if (version := provenance.get("format_version")) != FORMAT_VERSION:
        raise UserError(
            f"{folder / 'provenance.json'}: unknown format version {version!r}; this release "
            f"reads version {FORMAT_VERSION}. Upgrade tverskyml, or repeat the run."
        )
    for key, kind in {"datasets": dict, "missing_datasets": dict, "failures": list}.items():
        if not isinstance(provenance.setdefault(key, kind()), kind):
            raise UserError(f"{folder / 'provenance.json'}: {key!r} is damaged. {_REPEAT}")
    config = _mapping(folder / "config.yaml", yaml.safe_load)
    try:
        scenarios = tuple(Scenario(float(g), float(d)) for g, d in config["scenarios"])
        methods = tuple(map(str, config["methods"]))
        named = map(str, config["datasets"])
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{folder / 'config.yaml'}: it must list scenarios, datasets and methods. {_REPEAT}"
        ) from error
    datasets = tuple(name for name in named if name not in provenance["missing_datasets"])
    scores = _scores(folder / "scores.csv", datasets, methods, scenarios)
    if scores.empty and not provenance["failures"]:
        raise UserError(f"{folder / 'scores.csv'}: it holds no scores. {_REPEAT}")
    return Results(config, provenance, scores, datasets, methods, scenarios)


def _parsed(path: Path, parse: Callable[[Path], Any]) -> Any:
    try:
        return parse(path)
    except FileNotFoundError:
        raise UserError(
            f"{path} is missing: a report needs config.yaml, provenance.json and scores.csv. "
            "If the run was interrupted, repeat its command to finish it."
        ) from None
    except (OSError, ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{path}: cannot be read ({cause}). {_REPEAT}") from error


def _mapping(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    content = _parsed(path, lambda path: parse(path.read_text(encoding="utf-8")))
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected names and their values. {_REPEAT}")
    return content


def _scores(
    path: Path, datasets: tuple[str, ...], methods: tuple[str, ...], scenarios: tuple[Scenario, ...]
) -> pd.DataFrame:
    # As text, or a dataset named NA or 007 would lose its name.
    text = _parsed(path, lambda path: pd.read_csv(path, dtype=str, keep_default_na=False))
    required = [*KEY, *CRITERIA, *SECONDS]
    if lacking := [column for column in required if column not in text]:
        raise UserError(f"{path}: the column {lacking[0]!r} is missing. {_REPEAT}")

    def refuse(wrong: pd.Series, columns: list[str], cause: str) -> None:
        if wrong.any():
            row = int(np.argmax(wrong))
            found = ", ".join(f"{column} {text[column].iloc[row]!r}" for column in columns)
            raise UserError(f"{path}, line {row + 2}: {found} {cause}. {_REPEAT}")

    scores = pd.DataFrame(index=text.index)
    for column, names in {"dataset": datasets, "method": methods}.items():
        scores[column] = text[column].map({spreadsheet_text(name): name for name in names})
        refuse(scores[column].isna(), [column], "is not in config.yaml")
    for column in [c for c in (*required, *_OPTIONAL) if c in text and c not in scores]:
        scores[column] = text[column].map(_number).astype(float)
        excused = (text[column] == "") & (column in _OPTIONAL)
        refuse(~np.isfinite(scores[column]) & ~excused, [column], "is not a number")
    known = pd.MultiIndex.from_frame(scores[["gamma", "delta"]]).isin(scenarios)
    refuse(pd.Series(~known), ["gamma", "delta"], "is not a scenario in config.yaml")
    refuse(scores.duplicated(KEY), KEY, "occurs twice")
    # Sorted, so that sums do not depend on the order in which the tasks finished.
    return scores.sort_values(KEY, ignore_index=True)


def _number(text: str) -> float:
    try:
        return float(text)
    except (TypeError, ValueError):
        return np.nan
