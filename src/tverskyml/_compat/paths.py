"""Where the names of earlier releases live today.

Pickles, model files, result folders and configs name classes by path. To move a class or a module
that any of them may name, add a line to ``MOVED``.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# A released module or class, and today's path. A class's own line wins over its module's.
MOVED = {
    f"tverskyml.{old}": f"tverskyml.{new}"
    for old, new in {
        "_errors": "_util.errors",
        "_naive_bayes_kernels": "naive_bayes.kernels",
        "datasets.encoding": "features.encoder",
        "datasets.encoding.DateParts": "features.dates.DateParts",
        "datasets.encoding.Indicators": "datasets.indicators.Indicators",
        "datasets.files.roles": "_compat.states",
        "datasets.read._Roles": "_compat.states.Roles",
        "datasets.terms": "features.terms",
        "decoding.thresholds": "decoding.averages",
        "estimators.label_scores": "estimators.decoder",
        "estimators.leaves": "estimators.powerset",
        "estimators.posterior.neighbours": "estimators.posterior.forest",
        "estimators.posterior.repeats": "estimators.posterior.stacked",
        "estimators.posterior.reranked": "_compat.reranked",
        "estimators.posterior.units": "estimators.posterior.examples",
        "estimators.rivals.decoded": "estimators.rivals.wrappers",
        "estimators.rivals.forest": "estimators.rivals.nonlinear",
        "estimators.rivals.multilearn": "estimators.rivals.wrappers",
        "estimators.rivals.neighbours": "estimators.rivals.nonlinear",
        "estimators.rivals.network": "estimators.rivals.nonlinear",
        "estimators.threshold": "estimators.plug_in",
        "metrics.label_sets.TverskyScorer": "metrics.scorer.TverskyScorer",
        "model_file": "tagging.model_file",
        "results.Results": "api.Results",
        "results.results.Results": "api.Results",
        "tagger": "tagging.tagger",
    }.items()
}


def current_path(path: str) -> str:
    """Today's path of a class or a function."""
    module, _, name = path.rpartition(".")
    return MOVED.get(path) or (f"{MOVED[module]}.{name}" if module in MOVED else path)


def install() -> None:
    """Let ``import``, and so pickle and Hydra, follow ``MOVED``."""
    sys.meta_path.insert(0, _OldModules())


class _OldModules:
    """Finds each module that has lost a name, whether or not its file is still there."""

    def __init__(self) -> None:
        classes = {path for path in MOVED if path.rpartition(".")[2].lstrip("_")[0].isupper()}
        self._names = {path.rpartition(".")[0] if path in classes else path for path in MOVED}

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        if name not in self._names:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Forwarding(spec.loader)
        return spec


class _Forwarding(Loader):
    """Runs what is left of a module, and looks its other names up in their new homes."""

    def __init__(self, remainder: Loader | None) -> None:
        self._remainder = remainder

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_moved, module.__name__)
        if self._remainder is not None:
            self._remainder.exec_module(module)


def _moved(module: str, name: str) -> Any:
    home, _, new_name = current_path(f"{module}.{name}").rpartition(".")
    if home == module or name.startswith("__"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(import_module(home), new_name)
