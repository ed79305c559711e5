"""A quick start: scikit-learn takes seconds to import, and --help needs none of it."""

import atexit
import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any


def on_demand(package: str, homes: Mapping[str, str]) -> tuple[Any, Any]:
    """A package's ``__getattr__`` and ``__dir__``.

    ``homes`` gives each name's module, or "" where the name is a submodule's.
    """

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name] or name}")
        return getattr(module, name) if homes[name] else module

    return find, lambda: list(homes)


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For a process of our own. Searching its imports for garbage would cost a second in all."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
