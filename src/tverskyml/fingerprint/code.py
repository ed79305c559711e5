"""The code that a method runs on: ours, the libraries' and the user's.

A result is stored with a record of what its process had loaded, and is reused only while every
line of that record still holds. The record gives a version or a digest under each of these names:

- a library, such as ``numpy`` or ``lightgbm``;
- a module of ours, such as ``tverskyml.estimators.svm``, which stands for all that it imports;
- a file of the user's, such as ``./lib/helper.py``, from the folder of the method's own module.
"""

import hashlib
import os
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from tverskyml.fingerprint import sources
from tverskyml.fingerprint.sources import (
    LOADED,
    file_digest,
    is_users,
    locate,
    plain_path,
    reach,
    top_level,
)
from tverskyml.results.compatibility import code_changes

# Every method rests on these. By import name, the distribution whose version stands for its code.
_NUMERICAL = {
    "tverskyml": "tverskyml",
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "skmultilearn": "scikit-multilearn",
}
# Our own use of these changes no score.
_PLUMBING = {"joblib", "pandas", "threadpoolctl", "tqdm"}
_NEVER_FITS = ("_compat", "analysis", "api", "cli", "config", "report", "reproduction", "results")

# Files that a library loaded for some method, as pickle may. Once loaded, they can serve any
# method without a trace, so they count for all that run the user's code.
_UNEXPLAINED: set[Path] = set()


@dataclass(frozen=True)
class Code:
    """Where the code of a method or a criterion starts.

    Attributes:
        modules: those that define its classes and functions.
        named: the user's modules that the strings in its parameters and in its code name.
        is_own: whether any of it is the user's, be it only a class in a notebook.
        has_loader: whether that code may load files under names that it computes.
        home: the user's module from whose folder paths start, so that a project may be moved or
            copied with its results. With none, they start from the working folder.
    """

    modules: frozenset[str] = frozenset()
    named: frozenset[str] = frozenset()
    is_own: bool = False
    has_loader: bool = False
    home: str = ""

    def files(self, *, by_strings: bool) -> dict[str, Path]:
        """The user's files that it can lead to, by module name."""
        named = self.named if by_strings else ()
        return reach([*self.modules, *named], is_users, by_strings=by_strings)[0]

    def planned(self) -> dict[str, str]:
        """The record's lines for our code and the libraries, as far as imports foretell them."""
        return _versions(reach(self.modules, is_users)[1], only_loaded=False)

    def loaded(self, before: Collection[Path]) -> dict[str, str]:
        """This process's record. ``before`` is what ``LOADED`` held when the method began."""
        named = self.files(by_strings=True)
        new = filter(sources.is_users_file, LOADED.keys() - before)
        _UNEXPLAINED.update(unexplained := set(new) - set(named.values()))
        if self.has_loader or any(map(sources.has_loader, named.values())):
            unexplained = set(filter(sources.is_users_file, list(LOADED)))
        elif self.is_own:
            unexplained = _UNEXPLAINED
        imported = (name for path in unexplained for name in sources.imported_by(path))
        files, others = reach([*self.modules, *named, *imported], is_users)
        paths = unexplained | {path for name, path in files.items() if name in sys.modules}
        return _versions(others, only_loaded=True) | {
            self._name(path): file_digest(path, as_loaded=True)[:12] for path in sorted(paths)
        }

    def changes(self, record: Mapping[str, str], *, as_loaded: bool) -> list[str]:
        """How a record differs from the code that a fit would use now.

        A fit in this process uses files ``as_loaded``, and one in a worker reads them anew.
        """

        def now(name: str) -> str:
            if name.startswith("./"):
                return file_digest(plain_path(self._folder() / name), as_loaded=as_loaded)[:12]
            return _version(name, as_loaded)

        return code_changes(record, {name: now(name) for name in record})

    def _folder(self) -> Path:
        return sources.root_of(self.home, path) if (path := locate(self.home)) else Path.cwd()

    def _name(self, path: Path) -> str:
        with suppress(ValueError):  # on Windows, another drive
            path = Path(os.path.relpath(path, self._folder()))
        return f"./{path.as_posix()}"


def numerical_versions() -> dict[str, str]:
    return {name: _library_version(name) for name in _NUMERICAL.values()}


def _versions(modules: Collection[str], *, only_loaded: bool) -> dict[str, str]:
    """The record's lines for modules that are not the user's."""
    # `from tverskyml import X` may mean any of our estimators.
    ours = {"tverskyml.__init__" if name == "tverskyml" else name for name in modules}
    ours = set(filter(_may_fit, ours))
    behind_ours = {top_level(library) for name in ours for library in _ours(name)[1]} - _PLUMBING
    libraries = {*map(top_level, modules), *behind_ours} - {*_NUMERICAL, "hydra"}
    libraries = set(filter(_library_file, libraries - sys.stdlib_module_names))
    found = libraries & sys.modules.keys() if only_loaded else libraries
    return numerical_versions() | {name: _version(name, True) for name in sorted({*ours, *found})}


def _version(name: str, as_loaded: bool) -> str:
    if name.startswith("tverskyml."):
        return sources.files_digest(_ours(name)[0], as_loaded=as_loaded)[:12]
    return _library_version(name)


def _may_fit(module: str) -> bool:
    return module.startswith("tverskyml.") and module.split(".")[1] not in _NEVER_FITS


@cache
def _ours(module: str) -> tuple[dict[str, Path], set[str]]:
    return reach([module], _may_fit)


def _library_file(name: str) -> Path | None:
    with suppress(ImportError, ValueError):
        if name != "__main__" and (spec := find_spec(name)) and spec.has_location:
            return Path(str(spec.origin))
    return None


@cache
def _library_version(name: str) -> str:
    """With a digest of its source, since `pip install .` changes that under the same version."""
    version = next((each.version for each in metadata.distributions(name=name)), "")
    if name in _NUMERICAL.values() or (path := _library_file(name)) is None:
        return version or "not installed"
    files = sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]
    return f"{version}+{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:8]}"
