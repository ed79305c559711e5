"""A digest of a Python object as it is in memory: its state, its code, and what that code reads.

A pickle's bytes would not do: they change from one process to the next.
"""

import dis
import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tverskyml._util.digest import digest
from tverskyml.fingerprint.code import Code
from tverskyml.fingerprint.sources import is_users, locate, plain_path, top_level

_PLAIN = (Number, str, tuple, list, dict, set, frozenset, np.ndarray, ModuleType, property)
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


class Essence:
    """What decides an object's behaviour.

    Attributes:
        digest: of its state, and of the loaded code of its classes and functions.
        homeless: by module, digests of the definitions that another process cannot import.
    """

    def __init__(self, value: Any) -> None:
        self._modules: list[str] = []
        self._strings: set[str] = set()
        self.homeless: dict[str, list[str]] = {}
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest = self._of(value)
        self._seen.clear()

    def code(self, more_modules: Iterable[str] = ()) -> Code:
        """Where the source files start that matter as well."""
        modules = [*self._modules, *more_modules]
        home = next(filter(is_users, modules), "")
        is_own = bool(self.homeless or home)
        return Code(frozenset(modules), frozenset(self._strings if is_own else ()), is_own, home)

    def _of(self, value: Any) -> str:
        if type(value) is str:
            self._strings.add(value)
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
            self._modules.append(value.__name__)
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
        self._modules.append(module)
        if named and _is_library(module):
            return module, name
        is_importable = named and _is_importable(module)
        found = self._of(_code_and_data(value, _is_plain if is_importable else lambda _: True))
        if not is_importable and not _is_library(module):
            self.homeless.setdefault(module, []).append(found)
        if isinstance(value, FunctionType):
            self._modules.extend(_operands(value.__code__, "IMPORT_NAME"))
        return name, found


def _is_library(module: str) -> bool:
    is_known = module in sys.builtin_module_names or locate(module) is not None
    return is_known and not is_users(module)


def _is_plain(value: Any) -> bool:
    """A file's other objects, such as a generator or a log, may differ in every process."""
    return callable(value) or isinstance(value, _PLAIN)


def _is_importable(module: str) -> bool:
    """Whether a new process would find it. A loader such as pytest's can put it anywhere."""
    path = locate(module)
    specs = (finder.find_spec(top_level(module), None) for finder in sys.meta_path)
    if path is None or (spec := next(filter(None, specs), None)) is None:
        return False
    places = spec.submodule_search_locations or [str(spec.origin)]
    return any(path.is_relative_to(plain_path(place)) for place in places)


def _code_and_data(value: Any, counts: Callable[[Any], bool]) -> Any:
    if isinstance(value, type):
        # Python keeps notes of its own under such names, and adds to them as the class is used.
        members = vars(value).items()
        kept = {k: v for k, v in members if callable(v) or not k.startswith(("__", "_abc_"))}
        return value.__bases__, {name: each for name, each in kept.items() if counts(each)}
    enclosed = []
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            enclosed.append(cell.cell_contents)
    used = _operands(value.__code__, "LOAD_GLOBAL", "LOAD_NAME")
    reached = {name: value.__globals__[name] for name in used if name in value.__globals__}
    for name, module in list(reached.items()):
        if isinstance(module, ModuleType) and is_users(module.__name__):
            read = filter(vars(module).__contains__, _operands(value.__code__, *_ATTRIBUTE))
            reached |= {f"{name}.{each}": vars(module)[each] for each in read}
    reached = {name: each for name, each in reached.items() if counts(each)}
    return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, reached


def _operands(code: CodeType, *operations: str) -> Iterator[str]:
    """The names that these operations use, in the code and in the functions inside it."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in operations:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _operands(constant, *operations)
