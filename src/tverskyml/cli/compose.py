"""From KEY=VALUE words to a resolved configuration, by Hydra's compose API."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from tverskyml._errors import UserError, suggestion
from tverskyml._files import CONF_DIR
from tverskyml.cli.overrides import OPEN_KEYS, Overrides, sort_overrides

_GROUPS = ("experiment", "base", "cv", "launcher")


def compose_config(
    words: Sequence[str], config_dir: Path | None = None, repeat: Path | None = None
) -> dict[str, Any]:
    """The settings as plain containers, with each method's config under ``method_configs``.

    Makes the Python modules in ``config_dir`` importable.
    """
    overrides = sort_overrides(words)
    folders = [CONF_DIR, *_own_folders(config_dir)]
    for group in _GROUPS:
        if group in overrides.typed:
            _check_choice(group, overrides.typed[group], folders)
    with _one_line_errors():
        groups = [word for word in overrides.hydra if word.partition("=")[0] in _GROUPS]
        config = _compose("config.yaml", folders, groups)
        if "experiment" in config:
            raise UserError("an experiment's file must start with the line `# @package _global_`.")
        keys = list(_keys(OmegaConf.to_container(config)))
        _check_keys(keys, _built_in_keys())
        _check_keys(overrides.typed, keys)
        if overrides.hydra != groups:
            config = _compose("config.yaml", folders, overrides.hydra)
        if repeat is not None:
            return _repeat(repeat, overrides, config)
        OmegaConf.set_struct(config, False)
        methods = overrides.verbatim.get("methods", config.methods)
        config.method_configs = _method_configs(config, methods, folders)
        resolved = _plain(config)
    _apply_verbatim(resolved, overrides)
    _apply_implied(resolved, overrides.typed, folders)
    return resolved


def _compose(name: str, folders: Sequence[Path], words: Sequence[str] = ()) -> DictConfig:
    """Hydra looks for the first file in one folder only, and for its defaults in all."""
    home = _home(name, folders)
    others = json.dumps([str(folder) for folder in folders if folder != home], ensure_ascii=False)
    with initialize_config_dir(str(home), version_base="1.3"):
        return compose(name, [f"hydra.searchpath={others}", *words])


def _repeat(folder: Path, overrides: Overrides, typed: DictConfig) -> dict[str, Any]:
    """An earlier run's settings, with changes that leave its scores as they are."""
    allowed = ("output", "n_jobs", "launcher", "report")
    for key in overrides.typed:
        if key.partition(".")[0] not in allowed:
            raise UserError(f"--repeat cannot change {key}, only {', '.join(allowed)}.")
    path = folder / "config.yaml"
    config = yaml.safe_load(path.read_bytes())
    if not isinstance(config, dict) or not {*typed, "dataset_files"} <= config.keys():
        raise UserError(f"{path} is not the configuration of a finished run.")
    files = config.pop("dataset_files")
    current = _plain(typed)
    return config | {
        "datasets": [files.get(name, name) for name in config["datasets"]],
        "strict": True,
        "output": overrides.verbatim.get("output", f"results/{config['name']}"),
        **{key: current[key] for key in ("n_jobs", "launcher", "report")},
    }


def _own_folders(config_dir: Path | None) -> list[Path]:
    if config_dir is None:
        return []
    if not config_dir.is_dir():
        raise UserError(f"--config-dir: there is no folder {config_dir}.")
    for path in sorted(config_dir.glob("*/*.yaml")):
        if (CONF_DIR / path.relative_to(config_dir)).exists():
            raise UserError(
                f"{path} has the name of a built-in config, which would win. Rename it."
            )
    folder = config_dir.resolve()
    sys.path += [str(path) for path in (folder / "method", folder) if str(path) not in sys.path]
    return [folder]


def _choices(group: str, folders: Sequence[Path]) -> list[str]:
    return sorted(path.stem for folder in folders for path in folder.glob(f"{group}/*.yaml"))


def _check_choice(group: str, name: str, folders: Sequence[Path]) -> None:
    known = _choices(group, folders)
    if name not in known:
        raise UserError(
            f"unknown {group} {name!r}.{suggestion(name, known)} Choose from {', '.join(known)}, "
            f"or write {group}/{name}.yaml in your --config-dir."
        )


def _keys(node: Any, prefix: str = "") -> Iterator[str]:
    for key, child in node.items() if isinstance(node, dict) else ():
        yield f"{prefix}{key}"
        yield from _keys(child, f"{prefix}{key}.")


def _built_in_keys() -> list[str]:
    """The keys of config.yaml, and of every choice of cv and launcher."""
    keys = list(_keys(yaml.safe_load((CONF_DIR / "config.yaml").read_bytes())))
    for path in (*CONF_DIR.glob("cv/*.yaml"), *CONF_DIR.glob("launcher/*.yaml")):
        keys += _keys(yaml.safe_load(path.read_bytes()), f"{path.parent.name}.")
    return keys


def _check_keys(keys: Iterable[str], known: Iterable[str]) -> None:
    known = [*_GROUPS, *known]
    for key in keys:
        if key not in known and not key.startswith(OPEN_KEYS):
            raise UserError(
                f"unknown key {key!r}.{suggestion(key, known)} `tverskyml run --show` lists them."
            )


def _method_configs(
    config: DictConfig, methods: Sequence[str], folders: Sequence[Path]
) -> dict[str, Any]:
    """Each method's file, with the changes that ``method_configs`` makes to it."""
    changes: Any = OmegaConf.to_container(config.method_configs)
    configs = {}
    for name in map(str, methods):
        change = changes.get(name, {})
        if "_target_" in change:
            configs[name] = change
            continue
        _check_choice("method", name, folders)
        configs[name] = OmegaConf.merge(_method_file(name, folders), change)
    for name, change in changes.items():
        if "_target_" not in change:
            _check_choice("method", name, folders)
    return configs


def _method_file(name: str, folders: Sequence[Path]) -> Any:
    relative = f"method/{name}.yaml"
    path = _home(relative, folders) / relative
    config = OmegaConf.load(path)
    if not isinstance(config, DictConfig):
        raise UserError(f"{path} must hold keys and values, such as _target_: module.Class.")
    if "defaults" in config:  # composing takes a tenth of a second
        config = _compose(relative, folders).get("method", config)
    return OmegaConf.to_container(config)


def _home(name: str, folders: Sequence[Path]) -> Path:
    return next(folder for folder in folders if (folder / name).exists())


def _plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)


def _apply_verbatim(config: dict[str, Any], overrides: Overrides) -> None:
    for key, value in overrides.verbatim.items():
        *groups, name = key.split(".")
        reduce(dict.__getitem__, groups, config)[name] = value
    for key in ("datasets", "methods"):
        config[key] = [str(name) for name in config[key]]


def _apply_implied(config: dict[str, Any], typed: Mapping[str, str], folders: list[Path]) -> None:
    """Settings that follow from others, unless they were typed too."""
    own_experiment = typed.get("experiment") in _choices("experiment", folders[1:])
    if ("datasets" in typed or own_experiment) and "strict" not in typed:
        config["strict"] = True
    if "cv.folds" in typed and "cv.prefer_dataset_folds" not in typed:
        config["cv"]["prefer_dataset_folds"] = False
    left_out = "methods" in typed or config["control"] in _choices("method", folders)
    if config["control"] not in config["methods"] and left_out and "control" not in typed:
        config["control"] = next(iter(config["methods"]), None)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        summary = str(error).split("\n\n")[0].partition("See https://")[0]
        raise UserError(f"the configuration is wrong: {' '.join(summary.split())}") from error
