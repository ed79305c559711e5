"""A digest of the code that decides a method's results."""

import ast
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from hydra.utils import get_object

from tverskyml.benchmark.splits import digest

# Import name to distribution. Their versions stand for their source.
_LIBRARIES = {
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "skmultilearn": "scikit-multilearn",
}
_SCORING = "tverskyml.benchmark.evaluation"
_NEVER_FITS = ("tverskyml.analysis", "tverskyml.cli")


def numerical_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("tverskyml", *_LIBRARIES.values())}


def source_files(config: Mapping[str, Any]) -> dict[str, Path]:
    """By module name, the files that define the config's targets, and those that they import.

    Imports are followed through this package, the targets' packages and all that is not
    installed into site-packages.
    """
    pending = [_SCORING]
    for target in _targets(config):
        pending.append(getattr(get_object(target), "__module__", None) or target)
        if not target.startswith("tverskyml."):
            pending.append(target.rpartition(".")[0])  # it may choose what the name stands for
    followed = {_top(name) for name in pending}
    files: dict[str, Path] = {}
    seen = set()
    while pending:
        name = pending.pop()
        if name in seen or name.startswith(_NEVER_FITS):
            continue
        seen.add(name)
        path = _locate(name)
        if path is None or (is_installed(path) and _top(name) not in followed):
            continue
        files[name] = path
        pending += _parse(name, path, path.read_bytes())[1]
        if _top(name) != "tverskyml" and "." in name:
            pending.append(name.rpartition(".")[0])
    return files


def source_digest(config: Mapping[str, Any]) -> str:
    """Changes with the code of ``source_files``, but not with its comments or layout."""
    files = source_files(config)
    return digest({name: _parse(name, path, path.read_bytes())[0] for name, path in files.items()})


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, Mapping):
        if "_target_" in node:
            yield node["_target_"]
            # This is how a config names a function without calling it.
            if node["_target_"].startswith("hydra.utils.get_") and "path" in node:
                yield node["path"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _targets(child)


def _top(module: str) -> str:
    return module.partition(".")[0]


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _locate(module: str) -> Path | None:
    """A module's Python source, found without importing it."""
    top, *rest = module.split(".")
    if top in sys.stdlib_module_names or top in _LIBRARIES or top == "hydra":
        return None
    roots = getattr(sys.modules.get(top), "__path__", None) or [Path(p, top) for p in sys.path]
    for root in roots:
        stem = Path(root, *rest)
        for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if path.is_file():
                return path
    return None


@cache
def _parse(module: str, path: Path, source: bytes) -> tuple[str, list[str]]:
    """The digest of a module's syntax tree, and the modules that it imports."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # an import that never runs may lead to such a file
        return digest(source), []
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{parent}.{alias.name}" for alias in node.names)
            imports += [name if _locate(name) else parent for name in names]
    return digest(ast.dump(tree)), imports
