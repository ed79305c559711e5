"""A study's settings, checked before any work starts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tverskyml._errors import UserError, suggestion
from tverskyml.benchmark.methods import Method
from tverskyml.loss import TverskyLoss


@dataclass(frozen=True)
class Study:
    """``config`` is the resolved configuration; the other fields are read from it."""

    config: Mapping[str, Any]
    methods: tuple[Method, ...]
    scenarios: tuple[TverskyLoss, ...]
    output: Path

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Study":
        _check_values(config)
        scenarios = _scenarios(config["scenarios"])
        methods = tuple(Method(name, config["method_configs"][name]) for name in config["methods"])
        for method in methods:
            method.check()
        return cls(config, methods, scenarios, Path(config["output"]).expanduser())


def check_distinct(key: str, values: Iterable[Hashable]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise UserError(f"{key}: {value!r} appears {count} times. List it once.")


def _check_values(config: Mapping[str, Any]) -> None:
    def require(key: str, valid: bool, wanted: str) -> None:
        if not valid:
            group, _, name = key.rpartition(".")
            found = (config[group] if group else config)[name]
            raise UserError(f"{key} must be {wanted}, but found {found!r}.")

    for key in ("datasets", "methods"):
        require(key, bool(config[key]), "a list of at least one name")
        check_distinct(key, config[key])
    for key in ("strict", "rank_loss", "report"):
        require(key, isinstance(config[key], bool), "true or false")
    require("output", bool(config["output"]), "a folder")
    require("seed", _is_whole(config["seed"], 0), "a whole number, at least 0")
    require("alpha", _is_between(config["alpha"], 0, 1), "between 0 and 1")
    n_jobs = config["n_jobs"]
    require("n_jobs", _is_whole(n_jobs, -1) and n_jobs != 0, "a whole number from 1, or -1")
    if config["control"] not in config["methods"]:
        hint = suggestion(str(config["control"]), config["methods"])
        raise UserError(f"control {config['control']!r} is not one of the methods.{hint}")

    launcher, cv = config["launcher"], config["cv"]
    require("launcher.kind", launcher["kind"] in ("local", "dask"), "local or dask")
    if launcher["kind"] == "dask":
        require("launcher.timeout", _is_between(launcher["timeout"], 0, math.inf), "above 0")
        if find_spec("distributed") is None:
            raise UserError("launcher=dask needs Dask: pip install 'tverskyml[dask]'.")
    kinds = ("kfold", "stratified", "fixed")
    require("cv.kind", cv["kind"] in kinds, "kfold, stratified or fixed")
    if cv["kind"] == "fixed":
        require("cv.test", bool(cv["test"]), "the file to test on")
        require("datasets", len(config["datasets"]) == 1, "one training set with cv=fixed")
    else:
        require("cv.folds", _is_whole(cv["folds"], 2), "a whole number, at least 2")
        require("cv.repeats", _is_whole(cv["repeats"], 1), "a whole number, at least 1")
    if config["group_column"] is not None and cv["kind"] != "kfold":
        raise UserError(f"cv={cv['kind']} cannot keep groups together. Use cv=kfold.")


def _scenarios(pairs: object) -> tuple[TverskyLoss, ...]:
    if not (
        isinstance(pairs, list)
        and pairs
        and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
    ):
        raise UserError(
            f"scenarios must be a list of [gamma,delta] pairs such as [[2,1]], but found {pairs!r}."
        )
    try:
        scenarios = tuple(TverskyLoss(*pair) for pair in pairs)
    except UserError as error:
        raise UserError(f"scenarios: {error}") from None
    check_distinct("scenarios", map(tuple, pairs))
    return scenarios


def _is_whole(value: Any, least: int) -> bool:
    return type(value) is int and value >= least


def _is_between(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low < value < high
