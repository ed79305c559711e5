"""Settings come in layers, each over the last: defaults, experiment, earlier run, typed words.

Hydra composes all but the earlier run, which is one to repeat or to run against.
"""

import warnings
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from tverskyml._util.errors import UserError
from tverskyml._util.words import listing
from tverskyml.datasets.reading.options import OPTIONS
from tverskyml.results.folder import read_config, settings_of
from tverskyml.results.records import can_refit, find_folder, records_in
from tverskyml.results.results import Results
from tverskyml.study.config.groups import MAIN, Groups, one_line_errors
from tverskyml.study.config.overrides import Overrides
from tverskyml.study.config.settings import Values
from tverskyml.study.config.targets import (
    criterion_configs,
    method_configs,
    refuse_scenarios_weight,
)

_GROUPS = ("experiment", "base", "cv", "launcher")
HOLDOUT_KEYS = {"cv.train_rows", "cv.test_rows"}
# A key that only one kind of split has asks for that kind.
_OWN_KEYS = {
    "holdout": HOLDOUT_KEYS,
    "shift": {"cv.max_train_rows", "cv.max_test_rows", "cv.shuffled"},
}
_INHERITED = ("datasets", "scenarios", "seed", "preprocessing", "train")
_MERGED = ("cv.", "method_configs.")
_NOT_REPEATED = ("output", "n_jobs", "launcher", "report")
_MAY_CHANGE = (*_NOT_REPEATED, "timeout", "against")
_ESSENTIAL = {"datasets", "dataset_files", "methods", "method_configs", "scenarios", "cv", "seed"}


def compose_settings(
    overrides: Overrides, groups: Groups, sources: Mapping[str, Any] | None = None
) -> Values:
    """The settings as plain containers, with each method's config under ``method_configs``.

    ``sources`` gives a method's config or that config's name, where it is not the method's own
    name, or None for a method that has no config.
    """
    for key, name in overrides.typed.items():
        if (group := key.partition("@")[0]) in _GROUPS:
            groups.check(group, name)
    with one_line_errors():
        implied = [
            f"cv={kind}" for kind, keys in _OWN_KEYS.items() if overrides.typed.keys() & keys
        ]
        config = groups.compose(MAIN, implied[:1] * ("cv" not in overrides.typed) + overrides.hydra)
        if "cv.test" in overrides.typed and "test" not in config.cv:
            raise UserError("cv.test names the file to test on, so it needs cv=fixed.")
        OmegaConf.set_struct(config, False)

        def value(key: str) -> Any:
            return overrides.verbatim.get(key, config[key])

        if value("against") is not None and config.name == "paper":
            config.name = f"against_{Path(str(value('against'))).name}"
        config.name = overrides.verbatim.get("name", config.name)
        methods = dict.fromkeys(map(str, value("methods")))
        sources = {name: (sources or {}).get(name, name) for name in methods}
        config.method_configs = method_configs(config, sources, groups)
        criteria = map(str, [*value("criteria"), value("criterion")])
        config.criterion_configs = criterion_configs(config, criteria, groups)
        settings: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    for key, verbatim in overrides.verbatim.items():
        *parents, name = key.split(".", 1)
        reduce(dict.__getitem__, parents, settings)[name] = verbatim
    for key in ("datasets", "methods", "criteria"):
        settings[key] = [str(name) for name in settings[key]]
    _apply_implied(settings, overrides.typed, groups)
    for key in overrides.typed:
        refuse_scenarios_weight(key, settings)
    changed = {key.split(".")[1] for key in overrides.typed if key.startswith("method_configs.")}
    if settings["methods"] and (idle := sorted(changed - set(settings["methods"]))):
        warnings.warn(f"method_configs.{idle[0]} changes a method that is not run.", stacklevel=2)
    return dict(settings)


def _apply_implied(settings: Values, typed: Mapping[str, str], groups: Groups) -> None:
    """Values that follow from others, unless they were typed too."""
    own_experiment = typed.get("experiment") in groups.choices("experiment", own=True)
    if ("datasets" in typed or own_experiment) and "strict" not in typed:
        settings["strict"] = True
    if "cv.folds" in typed and "cv.prefer_dataset_folds" not in typed:
        settings["cv"]["prefer_dataset_folds"] = False
    left_out = "methods" in typed or settings["control"] in groups.choices("method")
    if settings["control"] not in settings["methods"] and left_out and "control" not in typed:
        settings["control"] = next(iter(settings["methods"]), None)


def repeated(source: Path, overrides: Overrides, groups: Groups) -> Values:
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
    settings: Values = current | earlier | {"cv": current["cv"] | earlier["cv"], "strict": True}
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
        if record.name == against and find_folder(str(record)) != find_folder(against):
            latest = records_in(find_folder(against))[0]
            warnings.warn(
                f"{folder} keeps its edition, {record}. For the latest, give against={latest}.",
                stacklevel=2,
            )
            return str(record)
    return against


def against(own: Values, rivals: Results, typed: Mapping[str, str], groups: Groups) -> Values:
    """Lay the rivals' datasets, folds and scenarios under what the user has chosen in ``own``."""
    chosen, theirs = _chosen_keys(own, typed, groups), settings_of(rivals)
    earlier = {key: theirs[key] for key in _INHERITED if key in theirs}
    earlier["cv"] = _inherited_split(own["cv"], theirs.get("cv", {}), chosen)
    if "methods" not in chosen:
        earlier |= {"methods": [], "method_configs": {}, "control": rivals.view.control}
    # A typed key of preprocessing chooses that whole group.
    whole = {key.partition(".")[0] for key in chosen if not key.startswith(_MERGED)}
    settings = own | earlier | {key: own[key] for key in whole if key in earlier}

    if settings["refit"]:
        settings |= _with_rivals_as_methods(settings, rivals)
    files = theirs["dataset_files"]
    settings["datasets"] = [files.get(name, name) for name in settings["datasets"]]
    if files and any(Path(source).suffix for source in settings["datasets"]):
        settings |= {key: theirs.get(key) for key in OPTIONS if key not in chosen}
    return settings


def _chosen_keys(own: Values, typed: Mapping[str, str], groups: Groups) -> set[str]:
    """Those that were typed, and those that a typed experiment changes."""
    usual = compose_settings(Overrides(), groups) if "experiment" in typed else own
    return {*typed, *(key for key, value in usual.items() if own[key] != value)}


def _inherited_split(own: Values, theirs: Values, chosen: set[str]) -> Values:
    typed = {key: value for key, value in own.items() if f"cv.{key}" in chosen}
    # A key that their kind of split lacks, such as cv.folds after a holdout, asks for another kind.
    is_other_kind = typed and (theirs.get("kind") == "holdout") != bool(chosen & HOLDOUT_KEYS)
    is_other_kind = is_other_kind or (own.get("kind") == "shift" and theirs.get("kind") != "shift")
    return own | ({} if is_other_kind else theirs) | typed


def _with_rivals_as_methods(settings: Values, rivals: Results) -> Values:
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
