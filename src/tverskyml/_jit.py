"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile on first use, to run without the GIL, and keep the result on disk if possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
        with suppress(RuntimeError):  # no folder can be written to
            # This is all that `cache=True` does. No option of numba's forgives a failed write.
            compiled._cache = _ForgivingCache(function)
        return compiled

    return decorate


def helper(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For a function that only kernels may call. It is stored with them, and compiles faster."""
    return njit(nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


class _ForgivingCache(FunctionCache):
    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            # The index is written first, and may now point to an older version's code.
            with suppress(OSError):
                self.flush()
