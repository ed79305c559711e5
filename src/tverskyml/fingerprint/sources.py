"""The source files that some modules rest on, and a digest of their code."""

import ast
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

from tverskyml._util.digest import digest

# Import name to distribution. Their versions stand for their source.
_LIBRARIES = {
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "skmultilearn": "scikit-multilearn",
}
_NEVER_FITS = tuple(
    f"tverskyml.{part}" for part in ("analysis", "api", "cli", "config", "report", "reproduction")
)


def numerical_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("tverskyml", *_LIBRARIES.values())}


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """By module name, the files of these modules and of those that they import.

    Imports are followed through the modules' own packages and through all that is not installed.
    """
    pending = list(modules)
    followed = {top_level(name) for name in pending}
    files: dict[str, Path] = {}
    seen = set()
    while pending:
        name = pending.pop()
        if name in seen or name.startswith(_NEVER_FITS):
            continue
        seen.add(name)
        path = locate(name)
        if path is None or (is_installed(name, path) and top_level(name) not in followed):
            continue
        files[name] = path
        pending += _parse(name, path, path.read_bytes())[1]
        if top_level(name) != "tverskyml" and "." in name:
            pending.append(name.rpartition(".")[0])
    return files


def users_files(files: Mapping[str, Path]) -> dict[str, Path]:
    """Those that are neither ours nor a library's."""
    return {
        name: path
        for name, path in files.items()
        if top_level(name) != "tverskyml" and not is_installed(name, path)
    }


def source_digest(files: Mapping[str, Path]) -> str:
    """Changes with the files' code, but not with their comments, docstrings or layout."""
    return digest({name: _parse(name, path, path.read_bytes())[0] for name, path in files.items()})


def top_level(module: str) -> str:
    return module.partition(".")[0]


def is_installed(module: str, path: Path) -> bool:
    """Whether an installer put the module's file there, wherever that is."""
    root = path.parents[module.count(".") + (path.stem == "__init__")]
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_site or path.relative_to(root).as_posix() in _installed_files(root)


def locate(module: str) -> Path | None:
    """A module's Python source, found without importing it. Numerical libraries have none."""
    top, *rest = module.split(".")
    if top in sys.stdlib_module_names or top in _LIBRARIES or top in ("hydra", "__main__"):
        return None
    roots = getattr(sys.modules.get(top), "__path__", None) or [Path(p, top) for p in sys.path]
    for root in roots:
        stem = Path(root, *rest).absolute()
        for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if path.is_file():
                return path
    return None


@cache
def _installed_files(root: Path) -> frozenset[str]:
    installed = (d for d in metadata.distributions(path=[str(root)]) if d.read_text("RECORD"))
    return frozenset(file.as_posix() for each in installed for file in each.files or ())


@cache
def _parse(module: str, path: Path, source: bytes) -> tuple[str, list[str]]:
    """The digest of a module's code, and the modules that it imports."""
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
            imports += [name if locate(name) else parent for name in names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    return digest(ast.unparse(tree)), imports


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
