"""Settings taken from an earlier run: to repeat it, or to run against it."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.config.compose import HOLDOUT_KEYS, compose_settings
from tverskyml.config.groups import Groups
from tverskyml.config.overrides import Overrides
from tverskyml.config.schema import Settings
from tverskyml.datasets.files.options import OPTIONS
from tverskyml.results.folder import read_config, settings_of
from tverskyml.results.plain import PlainResults
from tverskyml.results.records import can_refit, edition_of, find_folder, records_in

_NOT_REPEATED = ("output", "n_jobs", "launcher", "report")
_MAY_CHANGE = (*_NOT_REPEATED, "timeout", "against")
_ESSENTIAL = {"datasets", "dataset_files", "methods", "method_configs", "scenarios", "cv", "seed"}


def repeated(source: Path, overrides: Overrides, groups: Groups) -> Settings:
    """An earlier run's settings, with changes that leave its scores as they are.

    A key that its release lacked keeps its default.
    """
    for key in overrides.typed:
        if key.partition(".")[0] not in _MAY_CHANGE:
            raise UserError(f"--repeat cannot change {key}, only {', '.join(_MAY_CHANGE)}.")
    folder = find_folder(source)
    earlier, path = read_config(folder), folder / "config.yaml"
    current = compose_settings(overrides, groups)
    if (
        not _ESSENTIAL <= earlier.keys()
        or not {"folds", "test", "test_rows"} & earlier["cv"].keys()
    ):
        raise UserError(f"{path} is not the configuration of one finished run.")
    if objects := earlier.get("objects"):
        raise UserError(
            f"{path} rests on Python objects ({listing(objects, 4)}). To repeat the study, run the "
            "code that made it."
        )
    settings: Settings = current | earlier | {"cv": current["cv"] | earlier["cv"], "strict": True}
    files = settings.pop("dataset_files")
    if "against" not in overrides.typed:
        settings["against"] = in_its_edition(settings["against"], folder)
    elif current["against"] is None:  # its rivals are among its methods, and are then fitted
        settings |= {"rivals": None, "refit": False}
    kept = (key for key in _MAY_CHANGE if key in (*overrides.typed, *_NOT_REPEATED))
    return settings | {
        **{key: current[key] for key in kept},
        "datasets": [files.get(name, name) for name in earlier["datasets"]],
        "output": overrides.verbatim.get("output", f"results/{settings['name']}"),
    }


def in_its_edition(against: Any, folder: Path) -> Any:
    """``against``, in the edition that the folder has used if that is no longer the latest."""
    for record in records_in(folder):
        if record["name"] == against and find_folder(edition_of(record)) != find_folder(against):
            latest = edition_of(records_in(find_folder(against))[0])
            warnings.warn(
                f"{folder} keeps its edition, {edition_of(record)}. For the latest, give "
                f"against={latest}.",
                stacklevel=2,
            )
            return edition_of(record)
    return against


def against(
    settings: Settings, rivals: PlainResults, typed: Mapping[str, str], groups: Groups
) -> Settings:
    """The settings with the rivals' datasets, folds and scenarios wherever none were given."""
    given = set(typed)
    if "experiment" in typed:
        plain = compose_settings(Overrides(), groups)
        given |= {key for key, value in plain.items() if settings[key] != value}
    theirs = settings_of(rivals)
    inherited: Settings = {
        key: theirs[key]
        for key in ("datasets", "scenarios", "seed", "preprocessing")
        if key in theirs and not any(each.partition(".")[0] == key for each in given)
    }
    if "cv" not in given:
        changed = {key: value for key, value in settings["cv"].items() if f"cv.{key}" in given}
        # A key that their kind of split lacks asks for another kind.
        was_holdout = theirs.get("cv", {}).get("kind") == "holdout"
        is_recut = changed and was_holdout != bool(given & HOLDOUT_KEYS)
        inherited["cv"] = settings["cv"] | ({} if is_recut else theirs.get("cv", {})) | changed
    if "methods" not in given:
        control = settings["control"] if "control" in given else rivals.view.control
        inherited |= {"methods": [], "method_configs": {}, "control": control}
    settings = settings | inherited
    if settings["refit"]:
        settings |= _with_rivals_as_methods(settings, rivals)
    files = theirs["dataset_files"]
    settings["datasets"] = [files.get(name, name) for name in settings["datasets"]]
    if files and any(Path(source).suffix for source in settings["datasets"]):
        settings |= {key: theirs.get(key) for key in OPTIONS if key not in given}
    return settings


def _with_rivals_as_methods(settings: Settings, rivals: PlainResults) -> Settings:
    configs = {
        name: rivals.methods[name].config for name in rivals.methods if can_refit(rivals, name)
    }
    if others := [name for name in rivals.methods if name not in configs]:
        cause = f"refit=true cannot fit {listing(others)}, for which there is no estimator's config"
        if settings["rivals"]:
            raise UserError(f"{cause}. Leave that out of rivals.")
        warnings.warn(f"{cause}. The others are fitted.", stacklevel=2)
    return {
        "methods": list(dict.fromkeys([*settings["methods"], *configs])),
        "method_configs": configs | settings["method_configs"],
    }
