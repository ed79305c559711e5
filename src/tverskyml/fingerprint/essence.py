"""A digest of a Python object that covers code with no file, such as a notebook's.

A pickle's bytes would not do: they change from one process to the next.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tverskyml._util.digest import digest
from tverskyml.fingerprint.sources import is_installed, locate, top_level


class Essence:
    """What decides an object's behaviour.

    Attributes:
        digest: of its state, and of the loaded code of its classes and functions.
        modules: those whose source files matter as well.
        homeless: by module, digests of the definitions that another process cannot import.
    """

    def __init__(self, value: Any) -> None:
        self.modules: set[str] = set()
        self.homeless: dict[str, list[str]] = {}
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest = self._of(value)
        self._seen.clear()

    def _of(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, str):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"  # held, or its id could be used again
            self._seen[id(value)] = value, digest(type(value).__name__, self._parts(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if kind is bytes:
            return hashlib.sha256(value).hexdigest()
        if kind in (list, tuple):
            return [self._of(item) for item in value]
        if kind in (set, frozenset):
            return sorted(map(self._of, value))
        if kind is dict:
            return self._of(list(value.items()))
        if kind is CodeType:
            return self._of((value.co_code, value.co_consts, value.co_names, value.co_varnames))
        if isinstance(value, ModuleType):
            self._follow(value.__name__)
            return value.__name__
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, property):
            return self._of((value.fget, value.fset))
        if callable(wrapped := getattr(value, "__wrapped__", None)):  # a static or cached function
            return self._of(wrapped)
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:  # a lock or an open file, which has no state to compare
            return kind.__qualname__
        return [self._of(list(part) if isinstance(part, Iterator) else part) for part in recipe]

    def _definition(self, value: Any) -> Any:
        module, name = str(value.__module__), value.__qualname__
        named = "<" not in name  # neither a lambda nor local to a function
        if named and _is_library(module):
            if hasattr(value, "fit") or top_level(module) == "tverskyml":
                self.modules.add(module)
            return module, name
        importable = named and _is_importable(module)
        self._follow(module)
        # A file holds its own constants, but it may have been edited since it was loaded.
        found = self._of(_code(value) if importable else _code_and_data(value))
        if not importable and not _is_library(module):
            self.homeless.setdefault(module, []).append(found)
        if isinstance(value, FunctionType):
            for imported in _operands(value.__code__, "IMPORT_NAME"):
                self._follow(imported)
        return name, found

    def _follow(self, module: str) -> None:
        path = locate(module) if module else None
        if path and (top_level(module) == "tverskyml" or not is_installed(module, path)):
            self.modules.add(module)


def _is_library(module: str) -> bool:
    if top_level(module) in (*sys.stdlib_module_names, "tverskyml"):
        return True
    file = getattr(sys.modules.get(module), "__file__", None)
    return module != "__main__" and file is not None and is_installed(module, Path(file).absolute())


def _is_importable(module: str) -> bool:
    """Whether a new process would find it. A loader such as pytest's can put it anywhere."""
    path = locate(module)
    specs = (finder.find_spec(top_level(module), None) for finder in sys.meta_path)
    if path is None or (spec := next(filter(None, specs), None)) is None:
        return False
    places = spec.submodule_search_locations or [str(spec.origin)]
    return any(path.is_relative_to(Path(place).absolute()) for place in places)


def _code(value: Any) -> Any:
    if isinstance(value, FunctionType):
        return value.__code__
    return value.__bases__, [each for each in vars(value).values() if type(each) is FunctionType]


def _code_and_data(value: Any) -> Any:
    if isinstance(value, type):
        # Python keeps notes of its own under such names, and adds to them as the class is used.
        members = vars(value).items()
        kept = {k: v for k, v in members if callable(v) or not k.startswith(("__", "_abc_"))}
        return value.__bases__, kept
    enclosed = []
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            enclosed.append(cell.cell_contents)
    used = _operands(value.__code__, "LOAD_GLOBAL", "LOAD_NAME")
    reached = {name: value.__globals__[name] for name in used if name in value.__globals__}
    return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, reached


def _operands(code: CodeType, *operations: str) -> Iterator[str]:
    """The names that these operations use, in the code and in the functions inside it."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in operations:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _operands(constant, *operations)
