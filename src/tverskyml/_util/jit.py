"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

# numba's type stubs leave out the options that skip unused wrappers, so they go in a mapping.
_OPTIONS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile on first use, to run without the GIL, and keep the result on disk if possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(**_OPTIONS, **options)(function)
        with suppress(RuntimeError):  # no folder can be written to
            # This is all that `cache=True` does. No option of numba's forgives a failed write.
            compiled._cache = _ForgivingCache(function)
        return compiled

    return decorate


def helper(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For a function that only kernels may call. It is stored with them, and compiles faster."""
    options["no_cpython_wrapper"] = True
    return njit(**_OPTIONS, **options)


class _ForgivingCache(FunctionCache):
    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            # The index is written first, and may now point to an older version's code.
            with suppress(OSError):
                self.flush()
