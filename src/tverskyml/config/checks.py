"""The settings' values, checked before any work starts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml.config.compose import Settings


def check_values(settings: Settings, *, has_splitter: bool) -> None:
    def require(key: str, valid: bool, wanted: str) -> None:
        if not valid:
            group, _, name = key.rpartition(".")
            found = (settings[group] if group else settings)[name]
            raise UserError(f"{key} must be {wanted}, but found {found!r}.")

    require("datasets", bool(settings["datasets"]), "a list of at least one name")
    for key in ("datasets", "methods"):
        check_distinct(key, settings[key])
    for key in ("strict", "rank_loss", "label_scores", "report"):
        require(key, isinstance(settings[key], bool), "true or false")
    require("output", bool(settings["output"]), "a folder")
    require("seed", _is_whole(settings["seed"], 0), "a whole number, at least 0")
    require("alpha", _is_between(settings["alpha"], 0, 1), "between 0 and 1")
    require("rope", _is_between(settings["rope"], 0, math.inf), "above 0")
    n_jobs, timeout = settings["n_jobs"], settings["timeout"]
    require("n_jobs", _is_whole(n_jobs, -1) and n_jobs != 0, "a whole number from 1, or -1")
    require("timeout", timeout is None or _is_between(timeout, 0, 1e9), "seconds, above 0")

    launcher, cv = settings["launcher"], settings["cv"]
    require("launcher.kind", launcher["kind"] in ("local", "dask"), "local or dask")
    if launcher["kind"] == "dask":
        require("launcher.timeout", _is_between(launcher["timeout"], 0, math.inf), "above 0")
    if has_splitter:
        return
    if "splitter" in cv:
        raise UserError(f"the earlier run's folds came from {cv['splitter']}. Pass that as cv.")
    require("cv.kind", cv["kind"] in ("kfold", "stratified", "fixed"), "kfold, stratified or fixed")
    if cv["kind"] == "fixed":
        require("cv.test", bool(cv["test"]), "the file to test on")
        require("datasets", len(settings["datasets"]) == 1, "one training set with cv=fixed")
    else:
        require("cv.folds", _is_whole(cv["folds"], 2), "a whole number, at least 2")
        require("cv.repeats", _is_whole(cv["repeats"], 1), "a whole number, at least 1")
    if settings["group_column"] is not None and cv["kind"] != "kfold":
        raise UserError(f"cv={cv['kind']} cannot keep groups together. Use cv=kfold.")


def check_distinct(key: str, values: Iterable[Hashable]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            shown = repr(value) if isinstance(value, str) else value
            raise UserError(f"{key}: {shown} appears {count} times. List it once.")


def _is_whole(value: Any, least: int) -> bool:
    return type(value) is int and value >= least


def _is_between(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low < value < high
