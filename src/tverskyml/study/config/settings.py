"""A study's settings: every key, its type, and the values that it may take.

``conf/config.yaml`` gives the defaults, apart from those of the reading options.
"""

# ruff: noqa: RUF009 - these calls make fields, not shared defaults

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any, get_origin

from hydra.core.config_store import ConfigStore
from omegaconf import MISSING, OmegaConf, ValidationError

from tverskyml._util.errors import UserError, suggestion
from tverskyml.datasets.reading.options import OPTIONS

Values = dict[str, Any]  # settings as a config holds them, before they are checked


def _must_be(wanted: str, test: Callable[[Any], Any] = lambda value: True, **default: Any) -> Any:
    return field(metadata={"wanted": wanted, "test": test}, **default)


def _whole(least: int, **default: Any) -> Any:
    return _must_be(f"a whole number, at least {least}", lambda value: value >= least, **default)


def _one_of(*choices: str, **default: Any) -> Any:
    return _must_be(f"{', '.join(choices[:-1])} or {choices[-1]}", choices.__contains__, **default)


def _switch(**default: Any) -> Any:
    return _must_be("true or false", **default)


def _above_0(**default: Any) -> Any:
    return _must_be("above 0", lambda value: 0 < value < math.inf, **default)


def _are_sizes(value: Any) -> bool:
    is_list = OmegaConf.is_list(value) and len(value) > 0
    return value is None or (is_list and all(type(size) is int and size > 0 for size in value))


@dataclass(kw_only=True)
class SplitSettings:
    """``cv``. Each kind's config has only its own keys, and the others keep these defaults."""

    kind: str = _one_of("kfold", "stratified", "holdout", "fixed", "time", "shift", default="kfold")
    folds: int = _whole(2, default=5)
    repeats: int = _whole(1, default=1)
    prefer_dataset_folds: bool = _switch(default=False)
    find_copies: bool = _switch(default=True)
    train_rows: Any = _must_be(
        "a list of whole numbers such as [300,3000], or null", _are_sizes, default=None
    )
    test_rows: int = _whole(1, default=3000)
    test: Any = None
    max_train_rows: int = _whole(2, default=6000)
    max_test_rows: int = _whole(1, default=3000)
    shuffled: bool = _switch(default=False)


@dataclass(kw_only=True)
class TrainSettings:
    share: float = _must_be("above 0, and at most 1", lambda value: 0 < value <= 1, default=1)
    flipped: float = _must_be("from 0 to 1", lambda value: 0 <= value <= 1, default=0)
    hidden: float = _must_be("from 0 to 1", lambda value: 0 <= value <= 1, default=0)


@dataclass(kw_only=True)
class LauncherSettings:
    kind: str = _one_of("local", "dask", "slurm")
    backend: str | None = _must_be("the name of one of joblib's", default=None)
    address: str | None = None
    timeout: float = _above_0(default=0)
    jobs: int = _whole(1, default=1)
    cluster: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Settings:
    name: str
    output: str
    datasets: list[str]
    preprocessing: dict[str, Any]
    methods: list[str]
    method_configs: dict[str, Any]
    scenarios: Any
    against: str | None
    rivals: Any
    refit: bool = _switch()
    criteria: list[str]
    criterion_configs: dict[str, Any]
    rank_loss: bool = _switch()
    label_scores: bool = _switch()
    seed: int = _whole(0)
    seeds: int = _whole(1)
    strict: bool = _switch()
    report: Any = _must_be("true, false or all", lambda value: value in (True, False, "all"))
    control: str | None
    criterion: str
    alpha: float = _must_be("between 0 and 1", lambda value: 0 < value < 1)
    rope: float = _above_0()
    display_names: dict[str, str]
    n_jobs: int = _must_be("a whole number from 1, or -1", lambda value: value == -1 or value > 0)
    timeout: float | None = _must_be("seconds, above 0", lambda v: v is None or 0 < v < 1e9)
    base: Any
    cv: SplitSettings
    train: TrainSettings
    launcher: LauncherSettings
    reading: dict[str, Any]
    """The options for a user's files that were given."""
    variants: dict[str, Any]
    """What a sweep has varied in each method."""
    swept: dict[str, Any]
    """What it has set in this study, which is one of several in a folder."""
    values: Values
    """All of the above as config.yaml holds it."""


_NO_KEYS = ("reading", "variants", "swept", "values")
_KINDS = {
    "": Settings,
    "cv.": SplitSettings,
    "train.": TrainSettings,
    "launcher.": LauncherSettings,
}


def _schema(kind: type) -> type:
    """For Hydra and OmegaConf, which convert the keys that have a rule, and refuse unknown ones."""
    containers: dict[Any, Any] = {list: list[Any], dict: dict[Any, Any]}
    keys = [
        (f.name, f.type if f.metadata else containers.get(get_origin(f.type), Any), MISSING)
        for f in fields(kind)
        if f.name not in _NO_KEYS
    ]
    return make_dataclass("Schema", keys)


_READING = [(n, bool | None if o["parse"] is bool else Any, None) for n, o in OPTIONS.items()]
_SCHEMAS = {prefix: _schema(kind) for prefix, kind in _KINDS.items()}
_RULES = {
    prefix + each.name: each.metadata
    for prefix, kind in _KINDS.items()
    for each in fields(kind)
    if each.name not in _NO_KEYS
}
ConfigStore.instance().store(
    "tverskyml_schema", make_dataclass("Schema", _READING, bases=(_SCHEMAS[""],))
)


def unknown_key(key: str) -> UserError:
    hint = suggestion(key, {*_RULES, *OPTIONS, "experiment"} - {key})
    return UserError(f"unknown key {key!r}.{hint} `tverskyml run --show` lists them.")


def wrong_value(key: str, value: Any, wanted: str = "") -> UserError:
    wanted = wanted or dict(_RULES.get(key, {})).get("wanted", "of another type")
    return UserError(f"{key} must be {wanted}, but found {value!r}.")


def checked(settings: Values, *, has_splitter: bool) -> Settings:
    """Values from Python and from an earlier run have not passed through Hydra."""
    cv = {} if has_splitter else settings["cv"]
    if "splitter" in cv:
        raise UserError(f"the earlier run's folds came from {cv['splitter']}. Pass that as cv.")
    groups = {"cv.": cv, "train.": settings["train"], "launcher.": settings["launcher"]}
    for prefix, values in {"": settings, **groups}.items():
        typed = OmegaConf.structured(_SCHEMAS[prefix])
        for key, value in values.items():
            if (rule := _RULES.get(prefix + key)) is None and prefix:
                raise unknown_key(prefix + key)
            if rule:
                with suppress(ValidationError):
                    typed[key] = value
                if OmegaConf.is_missing(typed, key) or not rule["test"](typed[key]):
                    raise wrong_value(prefix + key, value)
                values[key] = value if OmegaConf.is_config(typed[key]) else typed[key]
    for key, wanted in {"datasets": "a list of at least one name", "output": "a folder"}.items():
        if not settings[key]:
            raise wrong_value(key, settings[key], wanted)
    for key in ("datasets", "methods"):
        check_distinct(key, settings[key])
    for key in ("rivals", "refit"):
        if settings[key] and settings["against"] is None:
            raise UserError(f"{key} needs a study to run against, such as against=leaderboard.")
    if cv.get("kind") == "fixed" and not cv["test"]:
        raise wrong_value("cv.test", cv["test"], "the file to test on")
    if cv.get("kind") == "fixed" and len(settings["datasets"]) > 1:
        raise wrong_value("datasets", settings["datasets"], "one training set with cv=fixed")
    known = {key: value for key, value in settings.items() if key in _RULES}
    known |= {prefix[:-1]: _KINDS[prefix](**values) for prefix, values in groups.items()}
    known["name"] = str(known["name"])
    reading = {key: settings[key] for key in OPTIONS if settings[key] is not None}
    sweep = {key: settings.get(key, {}) for key in ("variants", "swept")}
    return Settings(**known, **sweep, reading=reading, values=settings)


def check_distinct(key: str, values: Iterable[Hashable]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            shown = repr(value) if isinstance(value, str) else value
            raise UserError(f"{key}: {shown} appears {count} times. List it once.")
