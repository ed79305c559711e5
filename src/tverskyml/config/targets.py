"""A method's or a criterion's config, as an object."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hydra.utils import get_object, instantiate

from tverskyml._util.errors import UserError, describe, root_cause
from tverskyml._util.words import listing
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.outside import OutsidePredictions
from tverskyml.metrics import Criterion
from tverskyml.results.schema import Definition

_OUTSIDE_KEYS = ("predictions", "threshold", "inclusive", "partial")


def build_method(name: str, config: Mapping[str, Any]) -> Method | OutsidePredictions:
    if "_target_" in config:
        make = partial(instantiate, dict(config), _convert_="all")
        return Method.from_factory(name, make, config, _modules(config))
    if "predictions" not in config:
        raise UserError(
            f"method {name!r} needs a _target_: the estimator's import path. Or give it "
            "predictions: a folder of predictions made elsewhere."
        )
    threshold = config.get("threshold")
    if unknown := config.keys() - {*_OUTSIDE_KEYS}:
        raise UserError(f"method {name!r} takes {listing(_OUTSIDE_KEYS)}, not {min(unknown)!r}.")
    inclusive, is_partial = (config.get(key, False) for key in ("inclusive", "partial"))
    if not (isinstance(inclusive, bool) and isinstance(is_partial, bool)):
        raise UserError(f"method {name!r}: inclusive and partial must be true or false.")
    if not (threshold is None or (isinstance(threshold, int | float) and 0 <= threshold <= 1)):
        raise UserError(f"method {name!r}: threshold must be from 0 to 1, not {threshold!r}.")
    folder = Path(str(config["predictions"])).expanduser()
    if not folder.is_dir():
        raise UserError(
            f"method {name!r}: there is no folder {folder}. A relative path starts from the "
            "current folder."
        )
    definition = Definition(config, partial=is_partial or None)
    return OutsidePredictions(name, folder, threshold, definition, inclusive)


def build_criterion(name: str, config: Mapping[str, Any]) -> Criterion:
    """``function`` is an import path, or a config that builds a function."""
    config = {"_target_": "tverskyml.metrics.Criterion", **config}
    if config["_target_"] == "tverskyml.metrics.Criterion":
        config.setdefault("name", name)
    if isinstance(config.get("function"), str):
        config["function"] = {"_target_": "hydra.utils.get_object", "path": config["function"]}
    try:
        criterion = instantiate(config, _convert_="all")
    except Exception as error:
        raise UserError(
            f"criterion {name!r} cannot be built: {describe(root_cause(error))}. Its file needs "
            "`function: module.name`, and may set needs and greater_is_better."
        ) from error
    if not isinstance(criterion, Criterion) or criterion.name != name:
        raise UserError(f"criterion/{name}.yaml must describe a Criterion named {name!r}.")
    return criterion


def _modules(node: Any) -> Iterator[str]:
    """The modules that define a config's targets."""
    if isinstance(node, Mapping):
        targets = [node["_target_"]] if "_target_" in node else []
        # This is how a config names a function without calling it.
        if targets and targets[0].startswith("hydra.utils.get_") and "path" in node:
            targets.append(node["path"])
        for target in targets:
            yield getattr(get_object(target), "__module__", None) or target
            if not target.startswith("tverskyml."):
                yield target.rpartition(".")[0]  # it may choose what the name stands for
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _modules(child)
