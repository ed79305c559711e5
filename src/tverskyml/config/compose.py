"""From overrides to resolved settings, by Hydra's compose API."""

import warnings
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from tverskyml._util.errors import UserError
from tverskyml.config.groups import MAIN, Groups, one_line_errors
from tverskyml.config.overrides import Overrides
from tverskyml.config.schema import Settings

_GROUPS = ("experiment", "base", "cv", "launcher")
HOLDOUT_KEYS = {"cv.train_rows", "cv.test_rows"}


def compose_settings(
    overrides: Overrides, groups: Groups, sources: Mapping[str, Any] | None = None
) -> Settings:
    """The settings as plain containers, with each method's config under ``method_configs``.

    ``sources`` gives a method's config or that config's name, where it is not the method's own
    name, or None for a method that has no config.
    """
    for key, name in overrides.typed.items():
        if (group := key.partition("@")[0]) in _GROUPS:
            groups.check(group, name)
    with one_line_errors():
        is_holdout = "cv" not in overrides.typed and overrides.typed.keys() & HOLDOUT_KEYS
        config = groups.compose(MAIN, ["cv=holdout"] * bool(is_holdout) + overrides.hydra)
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
        config.method_configs = _method_configs(config, sources, groups)
        criteria = map(str, [*value("criteria"), value("criterion")])
        config.criterion_configs = _criterion_configs(config, criteria, groups)
        settings: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    for key, verbatim in overrides.verbatim.items():
        *parents, name = key.split(".", 1)
        reduce(dict.__getitem__, parents, settings)[name] = verbatim
    for key in ("datasets", "methods", "criteria"):
        settings[key] = [str(name) for name in settings[key]]
    _apply_implied(settings, overrides.typed, groups)
    changed = {key.split(".")[1] for key in overrides.typed if key.startswith("method_configs.")}
    if settings["methods"] and (idle := sorted(changed - set(settings["methods"]))):
        warnings.warn(f"method_configs.{idle[0]} changes a method that is not run.", stacklevel=2)
    return dict(settings)


def _method_configs(config: DictConfig, sources: Mapping[str, Any], groups: Groups) -> Settings:
    """Each method's file, with the changes that ``method_configs`` makes to it."""
    changes: Any = OmegaConf.to_container(config.method_configs)
    for name, change in changes.items():
        if not isinstance(change, dict):
            raise UserError(f"method_configs.{name} must be followed by a parameter: .KEY=VALUE.")
        if name not in sources and change.keys().isdisjoint({"_target_", "predictions"}):
            groups.check("method", name)
    configs = {}
    for name, source in sources.items():
        change = changes.get(name, {})
        if "_target_" in change or (
            "predictions" in change and name not in groups.choices("method", own=True)
        ):
            configs[name] = change
        elif source is not None:
            given = groups.read("method", source) if isinstance(source, str) else source
            configs[name] = _changed(given, change, config, f"method_configs.{name}")
    return configs


def _changed(node: Any, change: Any, config: DictConfig, place: str) -> Any:
    """``node`` with the change merged in, through an interpolation such as ``${base}`` too."""
    refers = isinstance(node, str) and node.startswith("${") and node.endswith("}")
    referent = OmegaConf.select(config, node[2:-1], default=None) if refers else None
    if isinstance(referent, DictConfig) and not (isinstance(change, dict) and "_target_" in change):
        node = OmegaConf.to_container(referent)
    is_model = isinstance(node, dict) and "_target_" in node
    if is_model and isinstance(change, str) and not change.startswith(("${", "passthrough")):
        raise UserError(
            f"{place} must be a model, but found the text {change!r}. To use a base model there, "
            f"write base@{place}={change}."
        )
    if isinstance(change, dict) and isinstance(node, list):
        items = {str(at): item for at, item in enumerate(node)}
        if unknown := [key for key in change if str(key) not in items]:
            raise UserError(f"{place} is a list of {len(node)}, with no item {unknown[0]}.")
        return list(_changed(items, change, config, place).values())
    if isinstance(change, dict) and isinstance(node, dict):
        inner = {k: _changed(node.get(k), v, config, f"{place}.{k}") for k, v in change.items()}
        return node | inner
    return change


def _criterion_configs(config: DictConfig, names: Iterable[str], groups: Groups) -> Settings:
    """The configs of those criteria that have one."""
    changes: Any = OmegaConf.to_container(config.criterion_configs)
    files = groups.choices("criterion")
    return {
        name: _changed(
            groups.read("criterion", name) if name in files else {},
            changes.get(name, {}),
            config,
            f"criterion_configs.{name}",
        )
        for name in names
        if name in files or name in changes
    }


def _apply_implied(settings: Settings, typed: Mapping[str, str], groups: Groups) -> None:
    """Settings that follow from others, unless they were typed too."""
    own_experiment = typed.get("experiment") in groups.choices("experiment", own=True)
    if ("datasets" in typed or own_experiment) and "strict" not in typed:
        settings["strict"] = True
    if "cv.folds" in typed and "cv.prefer_dataset_folds" not in typed:
        settings["cv"]["prefer_dataset_folds"] = False
    left_out = "methods" in typed or settings["control"] in groups.choices("method")
    if settings["control"] not in settings["methods"] and left_out and "control" not in typed:
        settings["control"] = next(iter(settings["methods"]), None)
